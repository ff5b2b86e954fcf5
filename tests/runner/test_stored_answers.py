"""Stale records, false declarations, edited bundles and I/O errors."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import satclass as sc
from satclass.decoder import store
from satclass.model import measure_registry
from satclass.runner import tuning
from satclass.runner.group_search import tasks
from satclass.util.process import ChildProcess
from satclass.util.timing import create_deadline

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def restore_registry():
    with measure_registry.register_temporarily({}):
        yield


def get_max_weight(concept_class):
    return concept_class.matrix.sum(axis=1).max()


def write_experiment(directory, body):
    (directory / "experiment.toml").write_text(f"[[question]]\n{body}")
    return directory / "experiment.toml"


def edit_json(path, edit):
    data = json.loads(path.read_text())
    edit(data)
    path.write_text(json.dumps(data))


def test_run_checks_a_changed_witness_file(tmp_path):
    experiment = write_experiment(tmp_path, 'conditions = "vcd>=1"\nwitness = "class.txt"')
    (tmp_path / "class.txt").write_text("00\n01\n")
    assert sc.run(experiment, tmp_path)[0].measures["vcd"] == 1
    (tmp_path / "class.txt").write_text("00\n01\n10\n11\n")
    assert sc.run(experiment, tmp_path)[0].measures["vcd"] == 2
    (tmp_path / "class.txt").write_text("00\n")
    with pytest.raises(sc.CheckFailed):
        sc.run(experiment, tmp_path)


@pytest.mark.parametrize("goal", ["", 'maximize = "custom"'])
@pytest.mark.parametrize("values", [(0, 5), (5, 0)])
def test_run_solves_again_after_a_measure_is_redefined(tmp_path, goal, values):
    experiment = write_experiment(tmp_path, f'conditions = "custom>=1"\npoints = 2\n{goal}')
    for value in values:
        sc.register_measure("custom", lambda concept_class, value=value: value)
        assert sc.run(experiment, tmp_path)[0].status == ("sat" if value else "unsat")


@pytest.mark.parametrize("suffix", [".json", ".txt"])
def test_edited_witness_is_rejected_and_not_reused(tmp_path, suffix):
    experiment = write_experiment(tmp_path, 'conditions = "vcd<=2, tsmin>=3"\npoints = 5')
    (record,) = sc.run(experiment, tmp_path)
    path = record.path.with_suffix(suffix)
    path.write_text(path.read_text().replace(record.witness.rows[0], "11111", 1))
    assert sc.verify(record.path)[0].outcome == "failed"
    (second,) = sc.run(experiment, tmp_path)
    assert second.path != record.path and sc.verify(second.path)


def test_run_replaces_a_solver_only_answer_when_a_proof_is_requested(tmp_path):
    experiment = write_experiment(tmp_path, 'conditions = "vcd<=1, tsmin>=2"\npoints = 3')
    assert sc.run(experiment, tmp_path, proof=False)[0].evidence == "solver-only"
    assert sc.run(experiment, tmp_path)[0].evidence == "proof"


@pytest.mark.parametrize("point_count", [3, 6])
@pytest.mark.parametrize(
    "function, fact", [(get_max_weight, "invariant"), (lambda rows: min(rows.codes), "monotone")]
)
def test_false_declaration_is_refused(function, fact, point_count):
    sc.register_measure("custom", function, **{fact: True})
    with pytest.raises(sc.BadInput, match=f"custom is declared {fact}, but"):
        sc.search("custom<=0", point_count)


def test_verify_compares_the_declaration_with_the_registered_one(tmp_path):
    sc.register_measure("custom", len, invariant=True)
    assert sc.search("custom<=0", 2, out=tmp_path).status == "unsat" and sc.verify(tmp_path)
    sc.register_measure("custom", len)
    (check,) = sc.verify(tmp_path)
    assert check.outcome == "failed" and "invariant=False" in check.detail


def drop_last_witness(data):
    data["witnesses"].pop()
    data["count"] -= 1


def repeat_witness(data):
    data["witnesses"].append([row[::-1] for row in data["witnesses"][-1]])
    data["count"] += 1


@pytest.mark.parametrize(
    "options, name, edit",
    [
        ({"maximize": "concepts"}, "record.json", lambda data: data.update(optimum=7)),
        ({"maximize": "concepts"}, "record.json", lambda data: data.update(interval=[4, 9])),
        ({"all": True}, "record.json", lambda data: data.update(count=3)),
        ({"all": True}, "record.json", drop_last_witness),
        ({"all": True}, "record.json", repeat_witness),
        ({}, "witness.txt", lambda text: text + "111\n101\n010\n"),
        ({}, "README.txt", lambda text: text.replace("vcd<=1", "vcd<=0", 1)),
        ({}, "README.txt", lambda text: text.replace(". ", ". It is the only one. ", 1)),
    ],
)
def test_bundle_rejects_an_edited_claim(tmp_path, options, name, edit):
    bundle = sc.bundle(sc.search("vcd<=1", 3, **options), tmp_path / "bundle")
    (bundle / "SHA256SUMS").write_text("")
    command = [sys.executable, "-S", bundle / "check.py"]
    assert subprocess.run(command, capture_output=True).returncode == 0 and sc.verify(bundle)
    if name == "record.json":
        count = len(json.loads((bundle / name).read_text()).get("witnesses", ()))
        edit_json(bundle / name, edit)
        new_count = len(json.loads((bundle / name).read_text()).get("witnesses", ()))
        readme = (bundle / "README.txt").read_text()
        (bundle / "README.txt").write_text(readme.replace(f"ly {count}", f"ly {new_count}"))
    else:
        (bundle / name).write_text(edit((bundle / name).read_text()))
    assert subprocess.run(command, capture_output=True).stderr.startswith(b"REJECTED")
    assert sc.verify(bundle)[0].outcome == "failed"


@pytest.mark.parametrize("conditions", ["", "edim@zeros>=0", "down-closed"])
def test_bundle_accepts_each_notion_of_isomorphism(tmp_path, conditions):
    bundle = sc.bundle(sc.search(conditions, 3, all=True), tmp_path / "bundle")
    assert (
        subprocess.run([sys.executable, bundle / "check.py"], capture_output=True).returncode == 0
    )


@pytest.mark.parametrize("command", ["search", "hunt"])
def test_unwritable_output_is_refused_before_the_search(cli, command):
    Path("file").touch()
    result = cli(command, "vcd<=3, tsmin>=5", "-n", 9, "--out", "file/results")
    assert result.status == 2 and "cannot write to the output directory" in result.err


def test_answer_is_printed_if_saving_fails(cli, monkeypatch):
    def raise_disk_full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    for point_count, status in ((4, "unsat"), (5, "sat")):
        result = cli("search", "vcd<=2, tsmin>=3", "-n", point_count, "--json")
        assert (result.status, json.loads(result.out)["status"]) == (2, status)
        assert "No space left" in result.err


def test_dry_run_is_not_reported_as_a_timeout(monkeypatch):
    monkeypatch.setattr(tuning, "ROOT_CONFLICTS", 20)
    monkeypatch.setattr(tuning, "CUBE_CONFLICTS", 60)
    monkeypatch.setattr(tuning, "SAMPLED_CUBES_PER_GENERATION", 0)
    sentence = sc.search("vcd<=3, tsmin>=5", 7, dry_run=True).sentence()
    assert "dry run" in sentence and "timeout" not in sentence


def test_fork_waits_for_another_threads_import(tmp_path, monkeypatch):
    source = "import sys, time\nsys.import_started.set()\ntime.sleep(0.3)\nVALUE = 7\n"
    (tmp_path / "slow_module.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "import_started", threading.Event(), raising=False)
    threading.Thread(target=__import__, args=["slow_module"]).start()
    sys.import_started.wait()
    with ChildProcess(lambda: __import__("slow_module").VALUE) as child:
        assert child.result(create_deadline(20)) == 7


def test_group_search_error_is_not_reported_as_a_timeout(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_DIRECT_FIRST_LITERALS", 0)
    monkeypatch.setattr(tasks.GenerateGroupsTask, "run", lambda self: 1 / 0)
    for function in (sc.search, sc.hunt):
        with pytest.raises(sc.SolverError, match="ZeroDivisionError"):
            function("vcd<=3, tsmin>=5", 9, timeout=30)


def test_figure3_table_has_one_record_for_each_row_and_finds_c0():
    records = list(map(store.load_record, store.list_record_paths(ROOT / "results/figure3")))
    assert len(records) == 7
    assert any(
        record.witness and sc.isomorphic(record.witness, sc.families.c0()) for record in records
    )
    assert "yes, isomorphic to c0" in sc.table(records)
