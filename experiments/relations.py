"""Compare all exact built-in measures, and write the table and the diagram to results/relations."""

from dataclasses import replace
from pathlib import Path

import satclass as sc
from satclass.checker.registry import DEFINITIONS
from satclass.model.conditions import MeasureRef
from satclass.model.measure_registry import MEASURE_SPECS
from satclass.runner.census.batch import has_kernel

OUTPUT_DIRECTORY = Path("results/relations")
FILE_FORMATS = {"table.md": "markdown", "table.csv": "csv", "diagram.svg": "svg"}


def main() -> None:
    measures = [
        MeasureRef(name, 3 if spec.takes_size else None)
        for name, spec in MEASURE_SPECS.items()
        if spec.subject == "class" and DEFINITIONS[name].compute_value
    ]
    # On 5 points the others are interpreted, or have 30 times as many types.
    fast_measures = [item for item in measures if has_kernel(item) and item.spec.invariant]
    result = sc.relations(map(str, measures), "1..4", progress=print)
    wider_result = sc.relations(map(str, fast_measures), "1..5", progress=print)
    pairs = {(pair.left, pair.right): pair for pair in (*result.pairs, *wider_result.pairs)}
    result = replace(result, pairs=tuple(pairs.values()))
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    for name, output_format in FILE_FORMATS.items():
        (OUTPUT_DIRECTORY / name).write_bytes(result.render(output_format))


if __name__ == "__main__":
    main()
