"""The measures of many classes, as one table."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from satclass.errors import BadInput
from satclass.io.read import read_classes
from satclass.measures import Measurement
from satclass.measures.api import MeasureRequest, measure_each, parse_name
from satclass.model.concept_class import ConceptClass
from satclass.reports.tables import render_table
from satclass.util.timing import create_deadline

DEFAULT_NAMES = ("vcd", "dual-vcd", "tsmin", "td", "rtd", "ldim", "edim", "sdim", "tdim")
#: The label of a class, the class, and its measurement for each name.
MeasuredClass = tuple[str, ConceptClass, dict[str, Measurement]]


def read_labelled_classes(
    sources: Iterable[Any], **read_options: Any
) -> list[tuple[str, ConceptClass]]:
    """Return each class of each file, or each given class, with a label for its row."""
    labelled = []
    for index, source in enumerate(sources, 1):
        if not isinstance(source, str | Path):
            labelled.append((str(index), ConceptClass.from_any(source)))
            continue
        classes = read_classes(source, **read_options)
        for number, concepts in enumerate(classes, 1):
            labelled.append((f"{source}#{number}" if len(classes) > 1 else str(source), concepts))
    return labelled


def measure_classes(
    labelled: list[tuple[str, ConceptClass]],
    requests: dict[str, MeasureRequest],
    timeout: float | None,
) -> Iterator[MeasuredClass]:
    """Measure each class, with an equal share of the time that remains."""
    deadline = create_deadline(timeout)
    for index, (label, concepts) in enumerate(labelled):
        seconds = deadline and max(deadline - time.monotonic(), 1e-9) / (len(labelled) - index)
        results = measure_each(concepts, list(requests.values()), seconds)
        yield label, concepts, dict(zip(requests, results, strict=True))


def format_measure_table(measured: list[MeasuredClass], format: str) -> str:
    def format_cell(result: Measurement) -> str:
        return f"{result.lower} to {result.upper}" if result.value is None else str(result.value)

    names = [name for name in measured[0][2] if name != "concepts"]
    cells = [["class", "concepts", "points", *names]]
    for label, concepts, results in measured:
        values = (format_cell(results[name]) for name in names)
        cells.append([label, str(len(concepts)), str(concepts.points), *values])
    return render_table(cells, format)


def measure_table(
    sources: Iterable[Any],
    measures: str | Iterable[str] = DEFAULT_NAMES,
    format: str = "markdown",
    timeout: float | None = None,
) -> str:
    """Return a table with a row for each class and a column for each measure.

    Args:
        sources: Classes, or paths of files. A record of `all` gives a row for each of its classes.
        measures: The names of measures and properties, as a list or separated by commas.
        format: "markdown", "latex" or "csv".
        timeout: Seconds for all classes together. An unfinished measure shows its proven bounds.

    Returns:
        The text of the table. A property is 1 if it holds, and 0 otherwise.

    Raises:
        BadInput: There is no class, or a file, a name or `format` is invalid.

    >>> print(measure_table([["00", "01"], ["0", "1"]], "vcd", "csv"), end="")
    class,concepts,points,vcd
    1,2,2,1
    2,2,1,1
    """
    names = map(str.strip, measures.split(",")) if isinstance(measures, str) else measures
    requests = {name: parse_name(name) for name in names}
    labelled = read_labelled_classes([sources] if isinstance(sources, str | Path) else sources)
    if not labelled:
        raise BadInput("sources is empty: expected at least one class")
    return format_measure_table(list(measure_classes(labelled, requests, timeout)), format)
