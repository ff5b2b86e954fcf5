import json
import os
import shutil
import time
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random

import brute
import pytest

import satclass as sc
from satclass.decoder.witness import check_witness
from satclass.model.question import Question, SolverOptions
from satclass.runner.group_search import sources, tasks, tuning
from satclass.runner.group_search.bounded_search import (
    iterate_antipodal_centers,
    search_under_group,
)
from satclass.runner.group_search.candidates import (
    GroupEquivalence,
    compute_fingerprint,
    rank_groups,
)
from satclass.runner.group_search.scheduler import GroupSearch, find_symmetric_class
from satclass.runner.group_search.solution_pool import SolutionPool
from satclass.runner.group_search.state import GroupSearchState
from satclass.symmetry.group import Group
from satclass.symmetry.permutation import SignedPermutation
from satclass.util.process import ChildProcess

WARMUTH, UNSATISFIABLE = "vcd<=2, tsmin>=3", "vcd<=1, tsmin>=2"


@cache
def list_groups(point_count, source=None, batch_count=2):
    source = source or sources.create_builtin_source(0)
    groups = chain.from_iterable(
        source.create_batch(point_count, item, True) for item in range(batch_count)
    )
    return [item.group for item in rank_groups(groups, GroupEquivalence())]


@pytest.mark.parametrize("use_kernels", [False, True])
@pytest.mark.parametrize("conditions", [WARMUTH, "vcd<=2, rtd>=2, concepts<=6", "vcd<=3, tsmin>=3"])
def test_group_verdict_matches_enumeration(conditions, use_kernels):
    for group in list_groups(4)[:25]:
        question = Question.parse(conditions, 4).with_group(group)
        expected = {"sat": "class", "unsat": "ruled out"}[brute.compute_status(question)]
        assert search_under_group(question, SolverOptions(), 3, use_kernels).verdict == expected, (
            group
        )


@pytest.mark.parametrize("conditions, point_count", [(WARMUTH, 6), ("vcd<=3, tsmin>=4", 7)])
def test_backtracking_matches_solver(conditions, point_count):
    verdicts = set()
    for group in list_groups(point_count)[:60]:
        question = Question.parse(conditions, point_count).with_group(group)
        outcome = search_under_group(question, SolverOptions(), 3, use_kernels=True)
        assert outcome.verdict == search_under_group(question, SolverOptions(), 3).verdict, group
        if outcome.witness is not None:
            check_witness(question, outcome.witness)
        verdicts.add(outcome.verdict)
    assert verdicts == {"class", "ruled out"}


def test_fingerprint_is_conjugation_invariant():
    random, groups = Random(0), list_groups(8)
    for group in groups[:40]:
        images = [point * random.choice([1, -1]) for point in random.sample(range(1, 9), 8)]
        renaming = SignedPermutation.from_images(images)
        conjugate = Group(8, tuple(generator.conjugate(renaming) for generator in group.generators))
        assert compute_fingerprint(conjugate) == compute_fingerprint(group)
    assert {len(group.list_point_orbits()) == 1 for group in groups} == {False, True}


def test_search_finds_vcd_3_tsmin_5_without_symmetry_option():
    record = sc.search("vcd<=3, tsmin>=5", 12, timeout=120)
    assert (record.measures["vcd"], record.measures["tsmin"]) == (3, 5)


def test_hunt_stores_witness_and_automorphisms(cli):
    output = json.loads(cli("hunt", WARMUTH, "-n", 5, "--json").out)
    assert output["automorphisms"]["order"] == sc.automorphisms(sc.families.warmuth()).order
    assert sc.isomorphic(output["witness"], sc.families.warmuth()) and sc.verify(output["record"])


def test_hunt_minimizes_with_group_file(tmp_path):
    (groups := tmp_path / "groups.txt").write_text("(1,2,3,4,5)(6,-6)\n(1,2,3,4,5)\n")
    assert sc.hunt(WARMUTH, "4..6", groups=groups, minimize="points").witness.points == 5
    assert len(sc.hunt(WARMUTH, 6, groups=groups, minimize="concepts").witness) == 10


def test_hunt_reports_unknown_and_resumes(cli):
    Path("groups.txt").write_text("# two groups\n(1,2,3,4)\nGroup([ (1,2), (3,4) ])\n")
    command = ("hunt", UNSATISFIABLE, "-n", 4, "--groups", "groups.txt")
    assert cli(*command).status == 3
    (log,) = Path("results/proofs").glob("*.log")
    assert GroupSearchState.load_all(Path("results"))[0].count_verdicts()["ruled out"] == 2
    assert cli(*command).status == 3 and log.read_text().count('"tried"') == 2
    assert cli("hunted", "results", "--each").out.count("| ruled out") == 2


@pytest.mark.parametrize("text, hint", [("(1,2)\n(1,9)\n", "line 2"), ("# none\n", "no group")])
def test_invalid_group_file_exits_2(cli, text, hint):
    Path("groups.txt").write_text(text)
    result = cli("hunt", UNSATISFIABLE, "-n", 4, "--groups", "groups.txt")
    assert result.status == 2 and hint in result.err


@pytest.mark.skipif(not shutil.which("gap"), reason="GAP is not installed")
def test_gap_source_has_all_transitive_groups(monkeypatch):
    monkeypatch.setattr(sources, "_query_gap", cache(sources._query_gap))  # GAP starts slowly.
    groups = list_groups(5, sources.create_gap_source(0), batch_count=1)
    unsigned_groups = (
        group
        for group in groups
        if not any(generator.flips_labels for generator in group.generators)
    )
    orders = {group.min_order for group in unsigned_groups if len(group.list_point_orbits()) == 1}
    assert orders == {5, 10, 20, 60, 120}
    assert sc.hunt(WARMUTH, 5, groups="gap", jobs=1).status == "sat"


def test_antipodal_centers_match_enumeration():
    center_count = 0
    for group in sources.create_builtin_source(0).create_batch(6, 0, True):
        permutations = [generator.map_all_concepts().tolist() for generator in group.generators]
        differences = [
            tuple(generator[row] ^ row for generator in permutations) for row in range(64)
        ]
        actual = [differences[row] for row in iterate_antipodal_centers(group)]
        assert sorted(actual) == sorted(
            {difference for difference in differences if set(difference) <= {0, 63}}
        )
        center_count += len(actual)
    assert center_count > 10


def test_antipodal_restriction_finds_witness():
    question = Question.parse(
        "vcd<=3, tsmin>=5", 12, "(1,2,3,4,5)(6,7,8,9,10); (1,6)(2,7)(3,8)(4,9)(5,10)(11,12)"
    )
    witness = search_under_group(question, SolverOptions(), 1, use_kernels=True).witness
    assert witness is not None and check_witness(question, witness)["tsmin"] == 5


def run_search(jobs, max_work_seconds):
    question = Question.parse("vcd<=2, tsmin>=2", 5)
    solver_options = SolverOptions(jobs=jobs, seed=1)
    solutions = SolutionPool(solver_options, find_all=True)
    search = GroupSearch([question], solver_options, solutions=solutions)
    records = chain.from_iterable(search.run_steps(max_work_seconds=max_work_seconds))
    witnesses = [(record.witness.rows, record.notes) for record in records]
    return witnesses, search.initial_states[5].trials, search.work_seconds


def test_result_is_independent_of_jobs_timing_and_lost_workers(monkeypatch, tmp_path):
    monkeypatch.setattr(tuning, "MIN_PENDING_TASKS", 4)
    monkeypatch.setattr(tuning, "CLASSICAL_GROUPS_PER_BATCH", 4)
    monkeypatch.setattr(tuning, "GENERATION_WORK_SECONDS_PER_POINT", 0.03)
    monkeypatch.setattr(tuning, "MAX_LOCAL_SEARCH_GROUPS", 1)
    expected = run_search(1, 1.5)
    assert len(expected[0]) > 1
    run = tasks.SolveGroupsTask.run

    def run_with_faults(task):
        if not (marker := tmp_path / "crashed").exists():
            marker.touch()
            os._exit(1)
        time.sleep(0.3 * (os.getpid() % 2))
        return run(task)

    monkeypatch.setattr(tasks.SolveGroupsTask, "run", run_with_faults)
    assert run_search(4, 1.5) == expected


def test_work_budget_ends_search_after_solving_groups():
    question = Question.parse("vcd<=2, tsmin>=4", 9)
    search = GroupSearch([question], SolverOptions())
    assert not any(search.run_steps(max_work_seconds=1))
    assert 0.9 < search.work_seconds < 1.3 and len(search.initial_states[9].completed_trials) > 30
    assert find_symmetric_class([question], SolverOptions(), 0) is None


def test_concurrent_search_skips_leased_groups_and_batches(tmp_path):
    question = Question.parse("vcd<=2, tsmin>=4", 8)

    def list_pending_work(search):
        work = set()
        for task in (pending.task for pending in search._pending):
            if isinstance(task, tasks.SolveGroupsTask):
                work |= {candidate.key for candidate in task.candidates}
            else:
                work.add(task.batch_index)
        return work

    def schedule_tasks():
        """Return the work that a new run takes first, and the generator that holds its leases."""
        search = GroupSearch([question], SolverOptions(jobs=1), directory=tmp_path)
        search._wait_for_output = raise_timeout
        steps = search.run_steps()
        next(steps), next(steps)
        return list_pending_work(search), steps

    def raise_timeout(*arguments):
        raise TimeoutError

    def run_in_child():
        with ChildProcess(lambda: schedule_tasks()[0]) as child:
            return child.result()

    state = GroupSearchState.from_question(question, tmp_path)
    for index in range(3):
        task = tasks.GenerateGroupsTask(state, sources.create_builtin_source(0), index)
        task.apply_result(task.run()[0])
    first_work, steps = schedule_tasks()
    second_work = run_in_child()
    assert {type(key) for key in first_work} == {int, str}
    assert second_work and not first_work & second_work
    steps.close()
    assert run_in_child() == first_work
