"""Each back end on questions of several kinds, as whole commands with no proof."""

from experiments.benchmarks.timing import SATCLASS, time_command
from satclass.reports.tables import render_table
from satclass.solvers import BACKENDS

TIMEOUT_SECONDS = 3
QUESTIONS = [
    ["vcd<=3, tsmin>=5", "-n", "7"],
    ["vcd<=3, tsmin>=4", "-n", "7"],
    ["sdim<=3, tdim<=3", "-n", "12", "--maximize", "edim"],
    ["uniform-3, vcd<=2", "-n", "6", "--maximize", "concepts"],
    ["vcd<=2", "-n", "6", "--maximize", "concepts"],
    ["tsmin>=3", "-n", "6", "--minimize", "concepts"],
]


def main() -> None:
    cells = [["question", "auto", *BACKENDS]]
    for question in QUESTIONS:
        command = [*SATCLASS, "search", *question, "--no-proof", "--solver"]
        runs = (
            time_command([*command, solver], timeout=TIMEOUT_SECONDS) for solver in cells[0][1:]
        )
        times = (
            f"over {TIMEOUT_SECONDS}" if run.timed_out else f"{run.seconds:.1f}" for run in runs
        )
        cells.append([" ".join(question), *times])
    print(render_table(cells))


if __name__ == "__main__":
    main()
