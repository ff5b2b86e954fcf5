"""Finding a class with no group named, and how fast groups are decided."""

import resource
import time
from itertools import chain

from experiments.benchmarks.timing import SATCLASS, time_command
from satclass.model.question import Question, SolverOptions
from satclass.reports.tables import render_table
from satclass.runner.group_search.bounded_search import (
    load_kernels,
    search_under_group,
    solve_under_group,
)
from satclass.runner.group_search.candidates import Candidate, GroupEquivalence, rank_groups
from satclass.runner.group_search.orbit_filter import filter_orbits
from satclass.runner.group_search.sources import create_builtin_source


def list_groups(point_count: int, batch_count: int, min_order: int) -> list[Candidate]:
    generated = chain.from_iterable(
        create_builtin_source(0).create_batch(point_count, index, True)
        for index in range(batch_count)
    )
    return [
        candidate
        for candidate in rank_groups(generated, GroupEquivalence())
        if candidate.order >= min_order
    ]


def main() -> None:
    load_kernels()
    cells = [["command", "seed 0", "seed 1", "seed 2"]]
    for command_name, conditions, point_count in [
        ("hunt", "vcd<=3, tsmin>=5", "12"),
        ("search", "vcd<=3, tsmin>=5", "12"),
        ("hunt", "vcd<=4, tsmin>=6", "10"),
        ("search", "vcd<=4, tsmin>=6", "10"),
    ]:
        command = [*SATCLASS, command_name, conditions, "--points", point_count, "--timeout", "60"]
        runs = (time_command([*command, "--seed", str(seed)]) for seed in range(3))
        times = ("not found" if run.status else f"{run.seconds:.1f} s" for run in runs)
        cells.append([f'{command_name} "{conditions}" --points {point_count}', *times])
    print(render_table(cells))

    question, candidates = Question.parse("vcd<=3, tsmin>=5", 12), list_groups(12, 6, 24)
    for name, decide, sample in [
        (
            "backtracking",
            lambda group_question: search_under_group(
                group_question, SolverOptions(), 0, use_kernels=True
            ),
            candidates,
        ),
        (
            "presolve and CaDiCaL",
            lambda group_question: solve_under_group(group_question, SolverOptions(), 0),
            candidates[::10],
        ),
    ]:
        start_seconds = time.process_time()
        outcomes = [decide(question.with_group(candidate.group)) for candidate in sample]
        seconds = time.process_time() - start_seconds
        verdicts, rate = [outcome.verdict for outcome in outcomes], len(sample) / seconds
        work_seconds = sum(outcome.work_seconds for outcome in outcomes)
        decided_count = sum(verdict in ("class", "ruled out") for verdict in verdicts)
        print(
            f"12 points, {name}: {rate:.0f} groups a second; "
            f"{decided_count} of {len(sample)} decided; "
            f"{seconds / work_seconds:.2f} processor seconds per work second"
        )

    large_candidates, durations = list_groups(24, 1, 200)[:10], []
    for candidate in large_candidates:
        start_seconds = time.process_time()
        filter_orbits(candidate.group, 5, 10**6)
        durations.append(time.process_time() - start_seconds)
    print(
        f"24 points, vcd 4: presolve takes {min(durations):.2f} to {max(durations):.2f} s a group"
    )
    print(f"Peak memory, on Linux: {resource.getrusage(0).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
