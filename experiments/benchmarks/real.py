"""Scale-sensitive dimensions of 200 functions on 20 points, and the checker as a baseline."""

import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import satclass as sc
from experiments.benchmarks.timing import SATCLASS, format_comparison, time_call, time_command
from satclass.checker import real_valued
from satclass.reports.tables import render_table

TIMEOUT_SECONDS = 5


def create_tables(function_count: int, point_count: int) -> dict[str, np.ndarray]:
    generator = np.random.default_rng(0)
    products = (
        generator.normal(size=(function_count, 4)) @ generator.normal(size=(4, point_count)) / 4
    )
    uniform = generator.random((function_count, point_count))
    tables = {"uniform": uniform, "linear": products, "ReLU": np.maximum(products, 0)}
    return {name: table.round(2) for name, table in tables.items()}


def time_long_thresholds() -> None:
    """Time tdim of a ReLU table with 108 distinct functions on 15 points."""
    table, cells = sc.families.relu(1, 7), [["scale", "tdim of relu 1 7", "time"]]
    for scale in ("0.7", "0.5", "0.35", "0.25", "0.2"):  # The first call also loads numba.
        start_time = time.process_time()
        value = sc.measure_scaled(table, "tdim", scale).value
        cells.append([scale, str(value), f"{time.process_time() - start_time:.2g} s"])
    print(render_table(cells))


def main() -> None:
    time_long_thresholds()
    cells = [["200 x 20", "scale", "edim and sdim at one base", "over all bases"]]
    with tempfile.TemporaryDirectory() as directory:
        for name, table in create_tables(200, 20).items():
            np.savetxt(path := Path(directory) / f"{name}.csv", table, "%.2f", ",")
            for scale_text in ("0.1", "0.5"):
                command = [
                    *SATCLASS,
                    "measure",
                    str(path),
                    "--scale",
                    scale_text,
                    "--timeout",
                    "30",
                ]
                runs = (
                    time_command([*command, "-m", measure_names])
                    for measure_names in ("edim@row1,sdim@row1", "edim,sdim")
                )
                times = (
                    f"{run.seconds:.1f} s" + ", bounds only" * bool(run.status) for run in runs
                )
                cells.append([name, scale_text, *times])
    print(render_table(cells))
    cells = [["60 x 12, uniform", "satclass", "checker", "ratio"]]
    function_class, scale = sc.FunctionClass(create_tables(60, 12)["uniform"]), Fraction(1, 2)
    for name in ("edim", "sdim", "tdim"):
        sc.measure_scaled(function_class, name, scale, True)
        satclass_time = time_call(
            partial(sc.measure_scaled, function_class, name, scale, True), TIMEOUT_SECONDS
        )
        baseline_time = time_call(
            partial(real_valued.compute_scaled_value, name, function_class.rows, scale**2, True),
            TIMEOUT_SECONDS,
        )
        cells.append([name, *format_comparison(satclass_time, baseline_time, TIMEOUT_SECONDS)])
    print(render_table(cells))


if __name__ == "__main__":
    main()
