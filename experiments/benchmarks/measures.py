"""`satclass measure` on shuffled classes: as a command, against the checker, and at large sizes."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import satclass as sc
from experiments.benchmarks.timing import SATCLASS, format_comparison, time_call, time_command
from satclass import checker
from satclass.reports.tables import render_table

MEASURE_NAMES = ["vcd", "tsmin", "td", "rtd", "ldim", "edim", "sdim", "tdim"]
TIMEOUT_SECONDS, LARGE_CLASS_TIMEOUT_SECONDS = 10, 2  # seconds


def shuffle_class(concepts: sc.ConceptClass) -> np.ndarray:
    generator = np.random.default_rng(0)
    matrix = generator.permutation(generator.permutation(concepts.matrix), axis=1)
    return matrix ^ generator.integers(2, size=concepts.points, dtype=np.uint8)


def time_commands(directory: Path) -> None:
    c0, warmuth = sc.families.c0(), sc.families.warmuth()
    cells = [["class", "measures", "time", "memory"]]
    for name, matrix, measures in [
        ("C0", shuffle_class(c0), ",".join(MEASURE_NAMES)),
        ("C0 x Warmuth", shuffle_class(c0 * warmuth), "vcd,tsmin,rtd,sdim,edim"),
        ("the same minus one row", shuffle_class(c0 * warmuth)[1:], "vcd,tsmin,rtd,sdim,edim"),
        ("C0 x C0", shuffle_class(c0 * c0), "vcd,tsmin,rtd"),
        ("the same minus one row", shuffle_class(c0 * c0)[1:], "vcd,tsmin,rtd"),
    ]:
        sc.write_class(matrix, path := directory / f"{len(matrix)}.txt")
        timing = time_command(
            [*SATCLASS, "measure", str(path), "-m", measures, "--timeout", "60"], check=True
        )
        cells.append([name, measures, f"{timing.seconds:.2f} s", f"{timing.megabytes:.0f} MB"])
    print(render_table(cells))


def compare_with_checker() -> None:
    cells = [["measure", "random class", "satclass", "checker", "ratio"]]
    shapes: dict[str, tuple[Any, ...]] = {
        "vcd": (300, 24),
        "tsmin": (600, 20),
        "ldim": (1500, 24, 0.15),
        "tdim": (40, 9),
    }
    for name in MEASURE_NAMES:
        shape = shapes.get(name, (400, 20) if name in ("td", "rtd") else (60, 14))
        concepts = sc.families.random(*shape)
        for _ in range(2):  # so that numba and the kernel are loaded
            sc.measure(concepts, name)
        satclass_time = time_call(partial(sc.measure, concepts, name), TIMEOUT_SECONDS)
        baseline_time = time_call(
            partial(checker.compute_value, name, concepts.rows), TIMEOUT_SECONDS
        )
        cells.append(
            [
                name,
                "{} x {}".format(*shape),
                *format_comparison(satclass_time, baseline_time, TIMEOUT_SECONDS),
            ]
        )
    print(render_table(cells))


def time_large_classes(directory: Path) -> None:
    edges = directory / "graph.txt"
    np.savetxt(edges, np.random.default_rng(0).integers(5000, size=(10_000, 2)), "%d")
    classes = {
        "100 x 20": sc.families.random(100, 20),
        "2,000 x 24": sc.families.random(2000, 24),
        "200 x 200": sc.families.random(200, 200),
        "200 x 200, 3% ones": sc.families.random(200, 200, 0.03),
        "30 x 5,000": sc.families.random(30, 5000),
        "graph, 5,000 vertices": sc.read_class(edges, form="edges"),
    }
    cells = [["random class", *MEASURE_NAMES, "nctd"]]
    for label, concepts in classes.items():
        cells.append([label])
        for name in cells[0][1:]:
            start_time = time.perf_counter()
            measurement = sc.measure(concepts, name, timeout=LARGE_CLASS_TIMEOUT_SECONDS)
            seconds = time.perf_counter() - start_time
            exact = f"{measurement.value} in {seconds:.2g} s"
            cells[-1].append(
                f"{measurement.lower} to {measurement.upper}"
                if measurement.value is None
                else exact
            )
            if seconds > 2 * LARGE_CLASS_TIMEOUT_SECONDS:
                print(f"{name} of {label} exceeded its timeout: {seconds:.1f} s", file=sys.stderr)
    print(render_table(cells))


def time_hard_measures() -> None:
    """Time nctd of Paley tournaments, and print the intervals of edim and sdim at the timeout."""
    cells = [["class", "measure", "bounds", "time"]]
    cases = [(f"Paley {order}", create_paley_tournament(order), "nctd") for order in (31, 43)]
    for density in (0.5, 0.03):
        concepts = sc.families.random(200, 200, density)
        cases += [(f"200 x 200, density {density}", concepts, name) for name in ("edim", "sdim")]
    for label, concepts, name in cases:
        start_time = time.perf_counter()
        result = sc.measure(shuffle_class(concepts), name, timeout=TIMEOUT_SECONDS)
        seconds = time.perf_counter() - start_time
        cells.append([label, name, f"{result.lower} to {result.upper}", f"{seconds:.2g} s"])
    print(render_table(cells))


def create_paley_tournament(order: int) -> sc.ConceptClass:
    differences = np.subtract.outer(range(order), range(order)) % order
    return sc.ConceptClass(np.isin(differences, np.arange(1, order) ** 2 % order))


def time_cold_starts(directory: Path) -> None:
    """Time commands with an empty numba cache, and again with the cache that this filled."""
    sc.write_class(sc.families.random(2000, 24), class_path := directory / "class.txt")
    sc.write_class(sc.families.random(400, 17), small_path := directory / "small.txt")
    (table_path := directory / "table.csv").write_text(str(sc.families.relu(1, 7)))
    cells = [["command", "empty cache", "filled cache"]]
    for label, arguments in {
        "measure": ["measure", str(small_path)],
        "census": ["census", "--points", "5", "-m", "vcd,rtd"],
        "measure -m vcd": ["measure", str(class_path), "-m", "vcd"],
        "measure -m rtd": ["measure", str(class_path), "-m", "rtd"],
        "measure --scale": ["measure", str(table_path), "--scale", "0.25", "-m", "tdim"],
        "hunt": ["hunt", "vcd<=3, tsmin>=5", "--points", "16", "--timeout", "120"],
    }.items():
        cache_directory = tempfile.mkdtemp(dir=directory)
        command = ["env", f"NUMBA_CACHE_DIR={cache_directory}", *SATCLASS, *arguments]
        cells.append([label, *(f"{time_command(command).seconds:.1f} s" for _ in range(2))])
    print(render_table(cells))


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        time_commands(
            Path(directory)
        )  # first, as a command's peak memory is at least this process's
        time_cold_starts(Path(directory))
        compare_with_checker()
        time_hard_measures()
        time_large_classes(Path(directory))


if __name__ == "__main__":
    main()
