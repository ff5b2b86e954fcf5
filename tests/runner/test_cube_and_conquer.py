"""Cube and conquer with small conflict budgets and real processes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import satclass as sc
from satclass.checker import CheckError
from satclass.checker.proofs import check_lrat_tree
from satclass.decoder import store
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.model.cnf import TRUE, Cnf
from satclass.model.question import Question, SolverOptions
from satclass.runner import tuning
from satclass.runner.cube_and_conquer import driver
from satclass.runner.cube_and_conquer.checkpoint import (
    CheckpointEntry,
    CheckpointFiles,
    CubeCheckpoint,
)
from satclass.runner.cube_and_conquer.cube_queue import CubeQueue
from satclass.runner.cube_and_conquer.forking_solver import ForkingSolver
from satclass.runner.cube_and_conquer.problem import CubeProblem
from satclass.solvers.base import SolveStatus
from satclass.solvers.pysat_backend import Cadical
from satclass.util.append_log import AppendLog
from satclass.util.process import ChildProcess, send_message

QUESTION = ("vcd<=2, tsmin>=4", 8)
BUDGETS = (2, 2)
FORK_DEPTH = 0.1  # one fork, even on a chain
#: Runs the CLI, and stops taking cubes after the fourth checkpoint entry while the pause file
#: exists, so that a test interrupts it at the same stage on any machine. It prints each cube
#: that it finishes.
SCRIPT = f"""
import os, sys, time
from satclass.cli import main
from satclass.runner import tuning
from satclass.runner.cube_and_conquer.cube_queue import CubeQueue

tuning.ROOT_CONFLICTS, tuning.CUBE_CONFLICTS = {BUDGETS}
tuning.FORK_DEPTH = {FORK_DEPTH}
finish_cube, entries = CubeQueue.finish_cube, []

def finish_and_pause(queue, entry):
    finish_cube(queue, entry)
    entries.append(entry)
    print("finished", entry.cube, file=sys.stderr, flush=True)
    while len(entries) >= 4 and os.path.exists(os.path.join(sys.argv[2], "pause")):
        time.sleep(0.02)

CubeQueue.finish_cube = finish_and_pause
sys.exit(main(["search", "{QUESTION[0]}", "-n", "{QUESTION[1]}", *sys.argv[1:]]))
"""


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    monkeypatch.setattr(tuning, "ROOT_CONFLICTS", BUDGETS[0])
    monkeypatch.setattr(tuning, "CUBE_CONFLICTS", BUDGETS[1])
    monkeypatch.setattr(tuning, "FORK_DEPTH", FORK_DEPTH)


@pytest.fixture(scope="module")
def reference_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    finished_cubes = wait_for_finished_cubes(start_search(directory, "--jobs", 1))
    return load_single_record(directory), finished_cubes


@pytest.fixture(scope="module")
def reference(reference_run):
    return reference_run[0]


def wait_for_finished_cubes(process):
    lines = process.communicate()[1].decode().splitlines()
    assert process.returncode == 0, lines
    return sorted(line for line in lines if line.startswith("finished"))


def start_search(directory, *options, **popen_options):
    command = [sys.executable, "-c", SCRIPT, "--out", directory, *map(str, options)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **popen_options
    )


@contextmanager
def start_paused_search(directory, *options):
    """Yield a search once it has paused with open cubes."""
    directory.mkdir(exist_ok=True)
    (directory / "pause").touch()
    with start_search(directory, *options) as process:
        try:
            wait_until(lambda: len(read_checkpoint(directory)) >= 4)
            yield process
        finally:
            process.kill()
            (directory / "pause").unlink(missing_ok=True)


def load_single_record(directory):
    (path,) = directory.glob("*.json")
    return store.load_record(path)


def read_checkpoint(directory):
    return [
        entry
        for path in directory.glob("checkpoints/*.journal")
        for entry in AppendLog(path).read_new_entries()
    ]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def test_tree_is_stored_and_verified(reference):
    assert reference.evidence == "proof" and len(reference.refutation.list_cubes()) > 8
    (check,) = sc.verify(reference.path)
    assert check and "cubes" in check.detail


@pytest.mark.parametrize("tree", ["5 0", "5 0 0 0", "5 5 0 0 0", "-5 0 0", "999999999 0 0", ""])
def test_verify_rejects_invalid_tree(reference, tmp_path, tree):
    data = reference.to_json()
    data["refutation"]["tree"] = tree
    (tmp_path / "edited.json").write_text(json.dumps(data))
    assert sc.verify(tmp_path)[0].outcome == "failed"


def test_add_clauses_flushes_complete_proof_lines(tmp_path):
    """The last unit makes CaDiCaL write a lemma for each of the others, before it solves."""
    units = Cnf(5001, np.arange(2, 5002), np.ones(5000, dtype=int))
    with (tmp_path / "proof").open("w+b") as trace, Cadical(0, trace) as solver:
        solver.add_clauses(units.finalize())
        assert (tmp_path / "proof").read_bytes().endswith(b" 0\n")


def create_problem(clauses, variable_count, cutoffs=()):
    cnf = Cnf(variable_count, np.concatenate(clauses), np.array(list(map(len, clauses))))
    parts = {cutoff: cnf.drop_variables_up_to(cutoff) for cutoff in cutoffs} | {TRUE: cnf}
    return CubeProblem(parts, "cadical", 0, True, (5, 6, 7))


def create_random_clauses(seed, variable_count=16, clause_count=150):
    generator = np.random.default_rng(seed)
    variables = np.arange(2, variable_count + 1)
    return [
        generator.choice(variables, 4, replace=False) * generator.choice([-1, 1], 4)
        for _ in range(clause_count)
    ]


def conquer(problem, jobs=1):
    def run():
        options, root_solver = SolverOptions(jobs=jobs), ForkingSolver(problem, ())
        return driver.conquer_cubes(problem, CubeCheckpoint(None), options, root_solver)

    with ChildProcess(run, lambda message: None) as child:
        return child.result()


def list_models(clauses, variable_count):
    rows = (np.arange(1 << variable_count)[:, None] * 2 >> np.arange(variable_count + 1)) & 1 > 0
    for clause in [np.array([TRUE]), *clauses]:
        rows = rows[(rows[:, abs(clause)] == (clause > 0)).any(axis=1)]
    return rows.tolist()


@pytest.fixture
def tiny_budgets(monkeypatch):
    monkeypatch.setattr(tuning, "ROOT_CONFLICTS", 1)
    monkeypatch.setattr(tuning, "CUBE_CONFLICTS", 3)
    monkeypatch.setattr(tuning, "FAILED_LITERAL_CONFLICTS", 1)
    monkeypatch.setattr(tuning, "FORK_DEPTH", 2)


def test_forked_solver_agrees_with_enumeration_for_any_jobs(tiny_budgets):
    statuses, split_count = set(), 0
    for seed in range(10):
        clauses = create_random_clauses(seed, clause_count=160)
        problem = create_problem(clauses, 16, cutoffs=[2] * (seed % 2))
        result, parallel_result = conquer(problem), conquer(problem, jobs=3)
        models = list_models(clauses, 16)
        assert (result.status is SolveStatus.SAT) == bool(models)
        if models:
            assert result.model.tolist() == parallel_result.model.tolist()
            assert [False, *result.model.tolist()[1:]] in models
        assert result.tree == parallel_result.tree
        statuses.add(result.status)
        split_count += len(result.tree) > 3
    assert len(statuses) == 2 and split_count > 1


def claim_empty_clause(monkeypatch):
    """Replace each segment of the proof by an empty clause that cites itself."""
    read_trace = ForkingSolver._read_trace

    def read_corrupted_trace(solver):
        lines = read_trace(solver)
        clause_id, *_ = lines[0].split()
        return [b"%s 0 %s 0\n" % (clause_id, clause_id)]

    monkeypatch.setattr(ForkingSolver, "_read_trace", read_corrupted_trace)


def negate_unit_clauses(monkeypatch):
    """Make each side refute the other's cube."""
    add_unit = Cadical.add_unit
    monkeypatch.setattr(Cadical, "add_unit", lambda solver, literal: add_unit(solver, -literal))


def report_unsat_without_proof(monkeypatch):
    solve = Cadical.solve

    def solve_wrongly(solver, budget):
        status = solve(solver, budget)
        return SolveStatus.UNSAT if budget == tuning.CUBE_CONFLICTS else status

    monkeypatch.setattr(Cadical, "solve", solve_wrongly)


@pytest.mark.parametrize(
    "corrupt", [claim_empty_clause, negate_unit_clauses, report_unsat_without_proof]
)
def test_corrupted_forked_proof_is_rejected(tiny_budgets, monkeypatch, corrupt):
    problem = create_problem(create_random_clauses(0, clause_count=200), 16)
    assert conquer(problem).status is SolveStatus.UNSAT
    corrupt(monkeypatch)
    with pytest.raises((sc.CheckFailed, sc.SolverError), match="proof"):
        conquer(problem)


def test_proof_tree_shares_lemmas_only_with_descendants():
    clauses = [[2, 3], [2, -3]]
    root, false_side = ((), 0, [b"3 2 0 1 2 0\n"]), ((-2,), 4, [b"5 0 4 3 0\n"])
    assert check_lrat_tree(clauses, None, [root, false_side, ((2,), 4, [])]) == {(-2,)}
    for segments in [
        [root, false_side, ((2,), 6, [b"7 0 4 3 0\n"])],  # the unit clause of its sibling
        [root, ((-3,), 4, [b"5 -3 0 4 0\n"]), ((3,), 4, [b"6 0 4 5 0\n"])],  # and its lemma
        [root, ((-2,), 4, []), ((2, 3), 6, [b"7 0 4 3 0\n"])],  # the wrong parent
        [((), 0, [b"3 4 0 0\n"]), ((-4,), 4, [b"5 0 4 3 0\n"])],  # a RAT lemma
        [false_side],
    ]:
        with pytest.raises(CheckError):
            check_lrat_tree(clauses, None, segments)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_witness_of_split_formula_is_independent_of_jobs(tiny_budgets, tmp_path, seed):
    options = {"encoding": "lattice", "seed": seed}
    records = [
        sc.search("vcd<=2, tsmin>=3", 5, jobs=jobs, out=tmp_path / str(jobs), **options)
        for jobs in (1, 2)
    ]
    assert records[0].measures["tsmin"] == 3 and records[0] == records[1]


def test_verify_rejects_split_refutation_of_satisfiable_question():
    record, question = sc.search("vcd<=2, tsmin>=3", 4), Question.parse("vcd<=2, tsmin>=3", 5)
    config = select_config(question, SolverOptions())
    refutation = replace(record.refutation, config=config, tree=(40, 0, 41, 0, 0))
    (check,) = sc.verify(replace(record, question=question, refutation=refutation))
    assert check.outcome == "failed" and "has a model" in check.detail


@pytest.mark.parametrize("order", [1, -1])
def test_selected_satisfiable_cube_is_independent_of_completion_order(order):
    queue = CubeQueue(CubeCheckpoint(None))
    queue.finish_cube(CheckpointEntry((), (2, 3, 0, 0, 3, 0, 0), 0.0, (0, 1, 2, 3)))
    cubes = list(iter(queue.take_cube, None))
    accepted_cubes = [cube for cube in cubes[::order] if queue.discard_from(cube)]
    assert accepted_cubes[-1] == cubes[0] and not queue


def test_model_of_cube_refuted_in_checkpoint_raises():
    queue = CubeQueue(CubeCheckpoint(None))
    queue.finish_cube(CheckpointEntry((), (2, 0, 0), 0.0, (0, 1)))
    queue.finish_cube(CheckpointEntry((2,), (0,), 0.0, ()))
    with pytest.raises(sc.SolverError, match="lists it as refuted"):
        queue.discard_from((2,))


def test_formula_without_symmetry_breaking_is_split(tmp_path):
    record = sc.search("vcd<=2, tsmin>=4", 5, breaking=False, out=tmp_path)
    assert record.evidence == "proof" and len(record.refutation.list_cubes()) > 1
    assert sc.verify(tmp_path)


def test_new_checkout_resumes_and_repeats_no_cube(reference_run, tmp_path):
    with start_paused_search(tmp_path, "--jobs", 1) as process:
        process.kill()
    with next(tmp_path.glob("checkpoints/*.journal")).open("ab") as stream:
        stream.write(b"\n00000000 [[1],[0")
    shutil.rmtree(tmp_path / "proofs")
    previous_cubes = [f"finished {tuple(entry[0])}" for entry in read_checkpoint(tmp_path)]
    finished_cubes = sorted(previous_cubes + wait_for_finished_cubes(start_search(tmp_path)))
    assert (load_single_record(tmp_path), finished_cubes) == reference_run
    assert [path.suffix for path in tmp_path.rglob("*") if path.is_file()] == [".json"]


def test_release_checkpoint_is_copied_to_committable_directory(tmp_path):
    files = CheckpointFiles(tmp_path, "0" * 64, with_proof=True)
    AppendLog(files.release_path).append([[], [2, 0, 0], 1.0], [[-2], [0], 1.0])
    with CubeCheckpoint(files).leases:
        files.release_path.unlink()
    assert list(iter(CubeQueue(CubeCheckpoint(files)).take_cube, None)) == [(2,)]


def test_verify_ignores_checkpoint(tmp_path):
    """The checkpoint claims that a satisfiable formula is refuted, and `search` trusts it."""
    options = SolverOptions("lattice")
    question = Question.parse("vcd<=2, tsmin>=3", 5)
    encoding = encode_question(question, select_config(question, options), presolve=True)
    digest = CubeProblem.from_encoding(encoding, options)[0].cnf.finalize().digest
    log = AppendLog(CheckpointFiles(tmp_path, digest, with_proof=True).path)
    log.append([[], [40, 0, 0], 1.0, []])
    assert sc.search("vcd<=2, tsmin>=3", 5, encoding="lattice", out=tmp_path).status == "unsat"
    log.append([[], [40, 0, 0], 1.0, []])
    assert sc.verify(tmp_path)[0].outcome == "failed"


def test_killed_worker_is_replaced(reference, tmp_path, monkeypatch):
    solve_cube, marker_path = driver._solve_cube, tmp_path / "killed"

    def kill_first_worker(*arguments):
        with suppress(FileExistsError):
            marker_path.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return solve_cube(*arguments)

    monkeypatch.setattr(driver, "_solve_cube", kill_first_worker)
    messages = []
    sc.search(*QUESTION, jobs=2, out=tmp_path, progress=messages.append)
    assert any("SIGKILL" in message for message in messages)
    assert load_single_record(tmp_path) == reference


def test_full_disk_leaves_checkpoint_valid(reference, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    with start_paused_search(tmp_path) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    previous_entries = read_checkpoint(tmp_path)
    assert start_search(tmp_path, preexec_fn=limit_file_size).wait() not in (0, 3)
    assert read_checkpoint(tmp_path)[: len(previous_entries)] == previous_entries and not list(
        tmp_path.glob("*.json")
    )
    assert sc.search(*QUESTION, out=tmp_path) == reference


def test_concurrent_runs_divide_cubes(reference_run, tmp_path):
    with start_paused_search(tmp_path, "--jobs", 2) as first_process:
        second_process = start_search(tmp_path, "--jobs", 1)
        wait_until(lambda: len(read_checkpoint(tmp_path)) > 4)
        (tmp_path / "pause").unlink()
        first_cubes, second_cubes = map(wait_for_finished_cubes, (first_process, second_process))
    assert (load_single_record(tmp_path), sorted(first_cubes + second_cubes)) == reference_run
    assert second_cubes and not read_checkpoint(tmp_path)


def test_killed_run_releases_its_lease(tmp_path):
    files = CheckpointFiles(tmp_path, "0" * 64, with_proof=True)

    def hold_root():
        queue = CubeQueue(CubeCheckpoint(files))
        send_message(queue.take_cube())
        time.sleep(600)

    taken_cubes, queue = [], CubeQueue(CubeCheckpoint(files))
    with ChildProcess(hold_root, taken_cubes.append) as child:
        child.receive()
        assert taken_cubes == [()] and queue.take_cube() is None
    assert queue.take_cube() == ()


def test_dry_run_stops_after_estimate(cli, monkeypatch):
    monkeypatch.setattr(tuning, "SAMPLED_CUBES_PER_GENERATION", 1)
    result = cli("search", QUESTION[0], "-n", QUESTION[1], "--dry-run", "--jobs", 1)
    estimate = load_single_record(Path("results")).estimate
    assert result.status == 3 and "on one core" in result.out
    assert estimate.sampled and estimate.open > 0 and estimate.seconds_left > 0


@contextmanager
def start_dask(*arguments):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
    process = subprocess.Popen([*command, "--no-dashboard"], stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def test_commands_use_dask_cluster_and_survive_killed_worker(reference, tmp_path, cli):
    scheduler_path, output_directory = tmp_path / "scheduler", tmp_path / "out"
    listen_options = (
        "--port",
        0,
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        scheduler_path,
    )
    with start_dask("scheduler", *listen_options):
        address = json.loads(
            wait_until(lambda: scheduler_path.exists() and scheduler_path.read_text())
        )["address"]
        worker = ("worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
        with (
            start_dask(*worker) as killed_worker,
            start_dask(*worker),
            start_paused_search(output_directory, "--scheduler", address) as process,
        ):
            killed_worker.kill()
            (output_directory / "pause").unlink()
            assert process.wait() == 0, process.stderr.read()
            bundle_directory, hunt = tmp_path / "bundle", ("hunt", "vcd<=2, tsmin>=3", "-n", 5)
            for command in [
                ("verify", reference.path),
                ("bundle", reference.path, "--out", bundle_directory),
                hunt,
            ]:
                task_count = count_dask_tasks(address)
                assert cli(*command, "--scheduler", address).status == 0
                assert count_dask_tasks(address) > task_count + 2
    assert load_single_record(output_directory) == reference
    assert "stored proof accepted" in sc.verify(bundle_directory)[0].detail
    assert load_single_record(Path("results")).witness == sc.hunt(hunt[1], 5).witness


def count_dask_tasks(address):
    """Ask from a child process, so that this one gets no Dask threads."""
    import distributed

    def query_scheduler():
        with distributed.Client(address) as client:
            return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    with ChildProcess(query_scheduler) as child:
        return child.result()


@pytest.mark.parametrize("command", [("verify", "."), ("hunt", "vcd<=2, tsmin>=3", "-n", 5)])
def test_invalid_scheduler_address_exits_2(cli, command):
    sc.search("vcd>=1", 1, out=".")
    result = cli(*command, "--scheduler", "unknown-scheme://")
    assert result.status == 2 and "Dask scheduler" in result.err
