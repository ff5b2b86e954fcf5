"""Processor seconds for compression, stars, queries and the one-inclusion graph.

Usage: python -m experiments.benchmarks.further_measures [TIMEOUT]. A value that is not found within
TIMEOUT seconds is shown as its bounds. The last column is the whole command on Warmuth's class.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import satclass as sc
from experiments.benchmarks.timing import SATCLASS
from satclass.util.timing import get_cpu_seconds

NAMES = ["lsc", "usc", "hollow-star", "min-sdim", "xtd", "mq", "sdl", "positive-nctd"]
NAMES += ["projected-rtd", "strong-vcd", "max-degree", "min-degree", "degeneracy", "corners"]


def time_measure(concepts: sc.ConceptClass, name: str, timeout: float) -> str:
    start_seconds = get_cpu_seconds()
    result = sc.measure(concepts, name, timeout)
    if result.value is None:
        return f"{result.lower} to {result.upper}"
    return f"{result.value} in {get_cpu_seconds() - start_seconds:.2f} s"


def time_command(path: Path, name: str) -> str:
    start_seconds = get_cpu_seconds()
    subprocess.run([*SATCLASS, "measure", path, "-m", name], check=True, capture_output=True)
    return f"{get_cpu_seconds() - start_seconds:.2f} s"


def main(timeout: str = "5") -> None:
    classes = {
        "Warmuth's, 10 x 5": sc.families.warmuth(),
        "C0, 100 x 12": sc.families.c0(),
        "intervals, 466 x 30": sc.families.intervals(30),
        "random, 1000 x 24": sc.families.random(1000, 24),
    }
    print("| measure |", " | ".join(classes), "| command |\n" + "|---" * (len(classes) + 2) + "|")
    with tempfile.TemporaryDirectory() as directory:
        sc.write_class(sc.families.warmuth(), path := Path(directory, "warmuth.txt"))
        for name in NAMES:
            cells = [time_measure(concepts, name, float(timeout)) for concepts in classes.values()]
            print(f"| {name} |", " | ".join([*cells, time_command(path, name)]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
