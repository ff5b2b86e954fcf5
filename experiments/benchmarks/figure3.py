"""Figure 3's hard rows: satclass with its proof checked, against the paper's formula with no proof.

If a baseline exceeds its timeout, its ratio is a lower bound.
"""

import sys
from pathlib import Path

from pysat.solvers import Cadical195, Glucose4

from experiments.benchmarks.timing import SATCLASS, time_command
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.question import Question, SolverOptions
from satclass.reports.tables import render_table

PLAIN = "paper's formula, Glucose"
LEX_LEADER = "paper's formula with lex-leader, CaDiCaL"
# vcd, tsmin, points, symmetry, baseline, timeout in seconds
ROWS = [
    (2, 4, 7, "", PLAIN, 90),
    (3, 5, 7, "", LEX_LEADER, 60),
    (3, 6, 8, "", LEX_LEADER, 60),
    (3, 5, 12, "rotation", PLAIN, 60),
]


def run_baseline(conditions: str, point_count: str, symmetry: str, name: str) -> None:
    """Solve the paper's formula with the solver's default settings."""
    question = Question.parse(conditions, int(point_count), symmetry)
    config = select_config(question, SolverOptions("paper", breaking=name == LEX_LEADER))
    clauses = (
        TseitinEncoder(encode_question(question, config).circuit).encode_new_clauses().finalize()
    )
    print((Cadical195 if name == LEX_LEADER else Glucose4)(bootstrap_with=clauses).solve())


def main() -> None:
    cells = [["vcd, tsmin, points", "satclass", "memory", "baseline", "its time", "ratio"]]
    for vcd, tsmin, point_count, symmetry, name, timeout in ROWS:
        conditions = f"vcd<={vcd}, tsmin>={tsmin}"
        command = [
            *SATCLASS,
            "search",
            conditions,
            "--points",
            str(point_count),
            "--symmetry",
            symmetry,
        ]
        satclass_time = time_command(command, repeat_count=5)
        script = [sys.executable, "-m", __spec__.name, conditions, str(point_count), symmetry, name]
        baseline_time = time_command(script, timeout=timeout)
        if satclass_time.status != 0 or (baseline_time.status != 0 and not baseline_time.timed_out):
            raise SystemExit(f"a command failed: {command}")
        over = "over " if baseline_time.timed_out else ""
        cells.append(
            [
                f"{vcd}, {tsmin}, {point_count}" + (f" under {symmetry}" if symmetry else ""),
                f"{satclass_time.seconds:.2f} s",
                f"{satclass_time.megabytes:.0f} MB",
                name,
                f"over {timeout} s (timeout)" if over else f"{baseline_time.seconds:.1f} s",
                f"{over}{baseline_time.seconds / satclass_time.seconds:.1f}x",
            ]
        )
    print(render_table(cells))
    experiment = Path(__file__).parents[1] / "figure3.toml"
    table_timing = time_command([*SATCLASS, "run", str(experiment)], repeat_count=3)
    print(f"The whole table: {table_timing.seconds:.1f} s, peak {table_timing.megabytes:.0f} MB")


if __name__ == "__main__":
    run_baseline(*sys.argv[1:]) if sys.argv[1:] else main()
