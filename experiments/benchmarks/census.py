"""The census against listing by the solver, and `relations` against measuring class by class."""

import random
from collections.abc import Callable

import satclass as sc
from experiments.benchmarks.timing import SATCLASS, time_command
from satclass.reports.relations import DEFAULT_MEASURES
from satclass.reports.tables import render_table
from satclass.util.timing import get_cpu_seconds

SOLVER_TIMEOUT_SECONDS = 10
SAMPLE_SIZE = 200
TYPE_COUNT = 1_228_157


def measure_cpu_seconds(call: Callable[[], object]) -> float:
    start_seconds = get_cpu_seconds()
    call()
    return get_cpu_seconds() - start_seconds


def run_command(*arguments: str) -> list[str]:
    timings = []
    seconds = measure_cpu_seconds(
        lambda: timings.append(time_command([*SATCLASS, *arguments], check=True))
    )
    return [" ".join(arguments), f"{seconds:.1f} s", f"{timings[0].megabytes:.0f} MB"]


def extrapolate_solver() -> str:
    classes: list[sc.ConceptClass] = []
    options = {"encoding": "lattice", "timeout": SOLVER_TIMEOUT_SECONDS, "on_class": classes.append}
    seconds = measure_cpu_seconds(lambda: sc.search("", 5, all=True, **options))
    return f"the solver: {seconds / len(classes) * TYPE_COUNT:.0f} s, from {len(classes)} types"


def extrapolate_measures() -> str:
    masks = random.Random(0).sample(range(1, 2**32), SAMPLE_SIZE)
    classes = [[f"{code:05b}" for code in range(32) if mask >> code & 1] for mask in masks]
    functions = [getattr(sc, name) for name in DEFAULT_MEASURES.split(",")]
    seconds = measure_cpu_seconds(lambda: [call(rows) for rows in classes for call in functions])
    return f"one class at a time: {seconds / SAMPLE_SIZE * TYPE_COUNT:.0f} s, from {SAMPLE_SIZE}"


def main() -> None:
    # Fill the cache of compiled kernels.
    sc.relations(points=5, where="concepts<=3", relations=False)
    sc.census(6, "down-closed, concepts<=3")
    rows = [
        ["command", "processor time", "memory", "baseline, extrapolated"],
        [*run_command("census", "-n", "5"), extrapolate_solver()],
        [*run_command("census", "-n", "5", "-m", "vcd,rtd", "-o", "all.csv"), ""],
        [*run_command("census", "-n", "6", "--where", "down-closed"), ""],
        [*run_command("census", "-n", "6", "--where", "concepts<=8"), ""],
        [*run_command("relations", "-n", "1..5"), extrapolate_measures()],
        [*run_command("search", "vcd<=2,concepts<=9", "-n", "5", "--all"), ""],
    ]
    print(render_table(rows))


if __name__ == "__main__":
    main()
