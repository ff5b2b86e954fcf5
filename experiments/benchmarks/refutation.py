"""Long refutations: against one unsplit call with its proof check, and on one core and on two.

The baseline is the whole lattice with plain lex-leader, in CaDiCaL with its default settings.
With `--against DIRECTORY` it is instead another checkout of satclass, compared in processor time.
"""

import gc
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from experiments.benchmarks.timing import SATCLASS, format_comparison, time_command
from satclass.decoder.proof import check_proof_lines
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.encoder.symmetry_breaking.generators import list_breakable_symmetries
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.question import Question, SolverOptions
from satclass.reports.tables import render_table
from satclass.solvers import pysat_backend
from satclass.solvers.solve import solve_cnf
from satclass.util.timing import get_cpu_seconds

ROWS = [("vcd<=2, tsmin>=4", "9"), ("vcd<=3, tsmin>=6", "9")]
SCALING_QUESTION = ROWS[1]
TIMEOUT_SECONDS = 200


def run_baseline(conditions: str, point_count: str) -> None:
    question = Question.parse(conditions, int(point_count))
    config = select_config(question, SolverOptions("lattice"))
    assert config.symmetry_breaking is not None
    symmetries = tuple(list_breakable_symmetries(question))
    breaking = replace(config.symmetry_breaking, symmetries=symmetries, smallest_levels=())
    config = replace(config, symmetry_breaking=breaking)
    clauses = (
        TseitinEncoder(encode_question(question, config).circuit).encode_new_clauses().finalize()
    )
    pysat_backend.CADICAL_OPTIONS.clear()
    gc.disable()
    proof_lines = solve_cnf(clauses, with_proof=True).proof_lines
    assert proof_lines is not None
    check_proof_lines(clauses, "lrat", proof_lines)


def time_search(checkout: Path, conditions: str, point_count: str) -> float:
    """Return the processor seconds of a whole search with the package in `checkout`."""
    command = [*SATCLASS, "search", conditions, "--points", point_count, "--jobs", "1"]
    environment, start_seconds = os.environ | {"PYTHONPATH": str(checkout)}, get_cpu_seconds()
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(command, cwd=directory, env=environment, check=True, capture_output=True)
    return get_cpu_seconds() - start_seconds


def compare_checkouts(baseline_checkout: Path) -> None:
    cells = [["question", "satclass", "baseline", "ratio"]]
    for conditions, point_count in ROWS:
        seconds, baseline_seconds = (
            time_search(checkout, conditions, point_count)
            for checkout in (Path(__file__).parents[2], baseline_checkout.resolve())
        )
        times = format_comparison(seconds, baseline_seconds, float("inf"))
        cells.append([f"{conditions} on {point_count} points", *times])
    print(render_table(cells))


def main() -> None:
    cells = [["question", "satclass", "baseline", "ratio", "memory of a worker"]]
    for conditions, point_count in ROWS:
        command = [*SATCLASS, "search", conditions, "--points", point_count]
        satclass_time = time_command([*command, "--jobs", "2"], check=True)
        baseline_time = time_command(
            [sys.executable, "-m", __spec__.name, conditions, point_count], timeout=TIMEOUT_SECONDS
        )
        if baseline_time.status and not baseline_time.timed_out:
            raise SystemExit("the baseline failed")
        times = format_comparison(satclass_time.seconds, baseline_time.seconds, TIMEOUT_SECONDS)
        cells.append(
            [f"{conditions} on {point_count} points", *times, f"{satclass_time.megabytes:.0f} MB"]
        )
        print(render_table(cells[:1] + cells[-1:]), file=sys.stderr)
    print(render_table(cells))
    command = [
        *SATCLASS,
        "search",
        SCALING_QUESTION[0],
        "--points",
        SCALING_QUESTION[1],
        "--encoding",
        "lattice",
    ]
    one_job, two_jobs = (time_command([*command, "--jobs", jobs], check=True) for jobs in "12")
    print(
        f"{SCALING_QUESTION[0]} on {SCALING_QUESTION[1]} points: "
        f"{one_job.seconds:.0f} s with one job, {two_jobs.seconds:.0f} s with two, "
        f"{one_job.seconds / two_jobs.seconds:.2f}x, {two_jobs.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            main()
        case ["--against", checkout]:
            compare_checkouts(Path(checkout))
        case arguments:
            run_baseline(*arguments)
