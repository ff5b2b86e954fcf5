"""`search` by census: the answers, the rule that selects it, and its records."""

import json
from pathlib import Path

import pytest
from jsonschema import validate

import satclass as sc
from satclass.model.question import SolverOptions
from satclass.runner.census import routing, tuning

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/record.schema.json").read_text())


def count_components(concepts):
    remaining, component_count = set(concepts.codes), 0
    while remaining:
        stack, component_count = [remaining.pop()], component_count + 1
        while stack:
            code = stack.pop()
            neighbors = {other for other in remaining if (code ^ other).bit_count() == 1}
            remaining -= neighbors
            stack += neighbors
    return component_count


@pytest.mark.parametrize(
    "conditions, options",
    [
        ("nctd>=2, concepts<=4", {}),
        ("tsmin>vcd", {}),
        ("vcd<=1", {"maximize": "concepts"}),
        ("td>=2", {"minimize": "concepts", "contains": ["011", "101"]}),
        ("not ample", {"maximize": "ldim - edim@ones"}),
        ("vcd>3", {"minimize": "rtd"}),
        ("intersection-closed", {"all": True}),
        ("concepts<=4", {"all": True, "contains": ["000", "011"]}),
        ("lowest>=3, vcd<=1", {"all": True}),
        ("concepts>=3", {"maximize": "lowest"}),
    ],
)
def test_census_agrees_with_solver(conditions, options, tmp_path):
    sc.register_measure("lowest", lambda concepts: min(concepts.codes))
    expected = sc.search(conditions, 3, **options)
    record = sc.search(conditions, 3, encoding="census", out=tmp_path, **options)
    assert (record.status, record.optimum) == (expected.status, expected.optimum)
    assert record.count == expected.count and record.settled
    assert record.refutation_evidence == (expected.refutation and "census")
    validate(json.loads(record.path.read_text()), SCHEMA)
    assert sc.verify(tmp_path)


def test_slow_evaluator_selects_census_and_bundle_refuses(tmp_path):
    sc.register_measure("components", count_components, invariant=True)
    record = sc.check("components<=8", 4).record
    assert (record.evidence, record.evaluators) == ("census", ["components"])
    assert "census" in record.sentence() and sc.verify(record)
    assert sc.search("components>8", 4).evidence == "census"
    assert sc.search("", 4, maximize="components").optimum == 8
    with pytest.raises(sc.BadInput, match="--encoding lattice"):
        sc.bundle(record, tmp_path)


def test_quick_refutation_with_evaluator_keeps_its_proof():
    assert sc.search("nctd>=2, concepts<=2", 5).evidence == "proof"


@pytest.mark.parametrize(
    "conditions, expected_budget", [("nctd<=1", None), ("nctd>=2", tuning.PROBE_CONFLICTS)]
)
def test_direct_constraint_is_left_to_solver(conditions, expected_budget):
    question = sc.search(conditions, 4).question
    assert routing.get_probe_budget(question, SolverOptions()) == expected_budget


def test_long_list_selects_census():
    streamed = []
    record = sc.search("edim@zeros>=0, concepts<=6", 4, all=True, on_class=streamed.append)
    assert record.count == sc.census(4, "edim@zeros>=0, concepts<=6").count > 500
    assert record.refutation_evidence == "census" and tuple(streamed) == record.witnesses
    assert sc.verify(record)


def test_list_limit_error_names_census_command(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_LISTED_CLASSES", 600)
    with pytest.raises(sc.TooLarge, match='census --points 5 --where "vcd<=2" -o'):
        sc.search("vcd<=2", 5, all=True)


def test_verify_rejects_false_census_records(tmp_path):
    def get_outcome(record, **changes):
        path = tmp_path / "record.json"
        path.write_text(json.dumps(record.to_json() | changes))
        return sc.verify(path)[0]

    listing = sc.search("vcd<=1", 3, all=True, encoding="census")
    witnesses = [witness.rows for witness in listing.witnesses[:-1]]
    assert "but there are" in get_outcome(listing, witnesses=witnesses, count=len(witnesses)).detail
    refuted, satisfiable = (sc.search(f"vcd>={k}", 3, encoding="census").to_json() for k in (4, 3))
    false_claim = {key: satisfiable[key] for key in ("question", "question_hash")}
    assert "is one" in get_outcome(sc.Record.from_json(refuted), **false_claim).detail
    assert get_outcome(sc.Record.from_json(refuted), evidence="proof").outcome == "failed"


@pytest.mark.parametrize("options", [{"points": "any"}, {"points": 4, "symmetry": "rotation"}])
def test_forced_census_refuses_unsupported_question(options):
    with pytest.raises(sc.BadInput, match="census"):
        sc.search("vcd<=1", encoding="census", **options)
