"""Optimization, enumeration and user-defined measures."""

import json

import pytest

import satclass as sc
from satclass.decoder import store
from satclass.model import measure_registry


@pytest.fixture(autouse=True)
def restore_registry():
    with measure_registry.register_temporarily({}):
        yield
    measure_registry._USER_FUNCTIONS.clear()


def verify_after_edit(record, edit):
    """Apply `edit` to the JSON of `record`, and return the outcome of verifying it."""
    data = json.loads(record.path.read_text())
    edit(data)
    record.path.write_text(json.dumps(data))
    return sc.verify(record.path)[0].outcome


@pytest.mark.parametrize(
    "points, expected, expected_with_base", [(1, 2, 3), (2, 5, 11), (3, 21, 79)]
)
def test_counts_of_classes(points, expected, expected_with_base):
    assert sc.search("", points, all=True).count == expected
    assert sc.search("edim@zeros>=0", points, all=True).count == expected_with_base


@pytest.mark.parametrize(
    "conditions, points, count",
    [("", 4, 401), ("rtd>=2", 4, 366), ("tsmin>=2", 4, 330), ("vcd<=2, tsmin>=3", 5, 1)],
)
def test_enumeration_matches_expected_counts(conditions, points, count):
    streamed = []
    record = sc.search(conditions, points, all=True, on_class=streamed.append)
    assert (record.count, record.refutation_evidence) == (count, "proof")
    assert tuple(streamed) == record.witnesses


def test_verify_rejects_missing_or_duplicate_witness(tmp_path):
    def drop_witness(data):
        data["witnesses"].pop()
        data["count"] -= 1

    def repeat_witness(data):
        data["witnesses"].append(data["witnesses"][0])
        data["count"] += 1

    for edit in (drop_witness, repeat_witness):
        record = sc.search("vcd<=1", 3, all=True, out=tmp_path / edit.__name__)
        assert verify_after_edit(record, edit) == "failed"


def test_verify_rejects_false_optimum(tmp_path):
    def lower_optimum(data):
        data["witness"].pop()
        data["measures"]["concepts"] = data["optimum"] = data["unbeaten"] = 4
        data["interval"] = [4, 4]

    record = sc.search("vcd<=1", 4, maximize="concepts", out=tmp_path)
    assert record.optimum == 5
    assert verify_after_edit(record, lower_optimum) == "failed"


def test_minimize_skips_sizes_excluded_by_symmetry():
    assert sc.search("concepts>=3", 5, symmetry="rotation", minimize="concepts").optimum == 5


def test_timeout_keeps_incumbent_and_resumes(cli, tmp_path):
    command = ["search", "uniform-3, vcd<=2", "-n", 8, "--maximize", "concepts", "--json"]
    command.append("--no-breaking")  # keeps the optimum out of reach
    for timeout in (1, 4, 16):  # on a loaded machine, a short timeout expires before any witness
        result = cli(*command, "--timeout", timeout)
        if (answer := json.loads(result.out))["witness"]:
            break
    assert (result.status, answer["status"], answer["optimum"]) == (3, "sat", None)
    assert answer["interval"][0] == len(answer["witness"])
    result = cli(*command, "--timeout", 2 * timeout)
    assert result.status == 3, result.err
    resumed_answer = json.loads(result.out)
    assert resumed_answer["interval"][0] >= answer["interval"][0]
    assert len(store.list_record_paths(tmp_path)) == 1


def test_two_goals_are_refused(cli):
    assert cli("search", "vcd<=1", "-n", 2, "--all", "--minimize", "rtd").status == 2


@pytest.mark.parametrize("monotone", [False, True])
def test_maximize_user_defined_measure(monotone, tmp_path):
    def count_edges(concepts):
        codes = concepts.codes
        return sum((first ^ second).bit_count() == 1 for first in codes for second in codes) // 2

    sc.register_measure("edges", count_edges, monotone=monotone, invariant=monotone)
    record = sc.search("vcd<=1", 3, maximize="edges", out=tmp_path)
    assert (record.optimum, record.evaluators) == (3, ["edges"])
    assert "evaluator of edges" in record.sentence()
    assert sc.verify(tmp_path)
    measure_registry._USER_FUNCTIONS.clear()
    assert sc.verify(tmp_path)[0].outcome == "not checked"


def test_non_invariant_measure_disables_symmetry_breaking():
    sc.register_measure("first", lambda concepts: min(concepts.codes))
    assert sc.search("first==5, concepts<=1", 3).witness.rows == ["101"]


def test_verify_rejects_false_counterexample(tmp_path):
    def add_false_cut(data):
        data["refutation"]["cuts"].append(f"nctd<2 in {rows}")

    rows = " ".join(format(code, "03b") for code in range(8))
    record = sc.search("nctd>=2, concepts<=4", 3, out=tmp_path)
    assert record.status == "unsat"
    assert verify_after_edit(record, add_false_cut) == "failed"


@pytest.mark.parametrize(
    "conditions, points, expected",
    [("vcd<=2", 7, 1 + 7 + 21), ("patterns-3<=6", 6, 1 + 6 + 9), ("patterns-2<=3, vcd<=2", 4, 5)],
)
def test_max_concepts_match_sauer_and_mantel_bounds(conditions, points, expected):
    record = sc.search(conditions, points, maximize="concepts")
    assert (record.optimum, record.refutation.config.reductions) == (expected, ("shifted-down",))
