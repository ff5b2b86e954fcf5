"""`census`: list one class of each isomorphism type, with the values of some measures."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from satclass.checker.conditions import serialize_number
from satclass.errors import BadInput
from satclass.measures.api import parse_name
from satclass.model.concept_class import ConceptClass
from satclass.model.condition_parser import parse_conditions
from satclass.model.conditions import CONCEPTS, Property
from satclass.model.question import Question, SolverOptions
from satclass.runner.census import tuning
from satclass.runner.census.batch import Leaf, decode_mask
from satclass.runner.census.plan import CensusPlan, select_symmetries
from satclass.runner.request import parse_point_counts
from satclass.util.atomic_write import open_atomically
from satclass.util.process import ChildProcess, send_message
from satclass.util.progress import ProgressCallback, ignore_progress
from satclass.util.text import escape_spreadsheet, format_count
from satclass.util.timing import create_deadline


@dataclass(frozen=True, eq=False)
class Census:
    """One class of each type, by increasing concept count. Indexing gives a `ConceptClass`."""

    question: Question
    #: Which classes count as the same type, in words.
    equivalence: str
    #: False if the timeout expired. The classes are then a prefix of the complete list.
    is_complete: bool
    #: For each type, an unsigned integer in which bit c is set if the concept c is in the class.
    masks: np.ndarray
    #: For each type, the number of classes that it has.
    orbit_sizes: np.ndarray
    #: An array for "concepts" and for each requested measure. A property is 0 or 1.
    values: dict[str, np.ndarray]

    @property
    def count(self) -> int | None:
        """The number of types, or None if the census is incomplete."""
        return len(self) if self.is_complete else None

    @property
    def labelled_count(self) -> int | None:
        """The number of classes with no two identified, or None if the census is incomplete."""
        return int(self.orbit_sizes.sum(dtype=np.int64)) if self.is_complete else None

    def __len__(self) -> int:
        return len(self.masks)

    def __getitem__(self, index: int) -> ConceptClass:
        return decode_mask(self.masks[index], self.question.point_count)

    def __iter__(self) -> Iterator[ConceptClass]:
        return (decode_mask(mask, self.question.point_count) for mask in self.masks)

    def count_by_values(self) -> list[dict[str, Any]]:
        """Return the number of types for each combination of the requested measures' values.

        If none was requested, the concept count takes their role.
        """
        names = list(self.values)[1:] or list(self.values)
        counts: Counter[tuple[Any, ...]] = Counter()
        for window in self._iterate_windows():
            counts.update(zip(*(self.values[name][window].tolist() for name in names), strict=True))
        return [
            {"values": dict(zip(names, map(serialize_number, key), strict=True)), "count": count}
            for key, count in sorted(counts.items())
        ]

    def sentence(self) -> str:
        """Return the count in English."""
        subject = f"{format_count(len(self), 'type')} of class {self.question}, {self.equivalence}"
        if not self.is_complete:
            return f"At least {subject}. Incomplete: timeout exceeded."
        return f"{subject}. Their orbits have {self.labelled_count} classes in all."

    def __repr__(self) -> str:
        return f"<{self.sentence()}>"

    def summary(self) -> dict[str, Any]:
        """Return the keys of `census --json`."""
        return {
            "points": self.question.point_count,
            "conditions": list(map(str, self.question.conditions)),
            "equivalence": self.equivalence,
            "complete": self.is_complete,
            "count": self.count,
            "labelled_count": self.labelled_count,
            "distribution": self.count_by_values(),
        }

    def write_csv(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write a row for each type: its concepts between spaces, its orbit size and its values.

        Raises:
            BadInput: The census is incomplete, or `path` exists and `overwrite` is false.
        """
        if not self.is_complete:
            raise BadInput(f"the census is incomplete, so {path} is not written: raise the timeout")
        require_csv_path(Path(path), overwrite)
        with open_atomically(Path(path), replace=overwrite) as stream:
            stream.write(_encode_csv([map(escape_spreadsheet, ["class", "orbit", *self.values])]))
            for window in self._iterate_windows():
                columns = (
                    array[window].tolist() for array in (self.orbit_sizes, *self.values.values())
                )
                classes = _format_masks(self.masks[window], self.question.point_count)
                stream.write(_encode_csv(zip(classes, *columns, strict=True)))

    def _iterate_windows(self) -> Iterator[slice]:
        size = tuning.CLASSES_PER_BATCH
        return (slice(start, start + size) for start in range(0, len(self), size))


def require_csv_path(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() != ".csv" or (path.exists() and not path.is_file()):
        raise BadInput(f"the output of a census must be a .csv file, got {path}")
    if path.exists() and not overwrite:
        raise BadInput(f"{path} exists: use --overwrite")


def _encode_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    """Quote the text cells, so that readers which honour quotes keep a row's leading zeros."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode()


def _format_masks(masks: np.ndarray, point_count: int) -> Iterator[str]:
    columns = []
    for offset in range(0, 2**point_count, 8):
        texts = [
            "".join(f" {offset + bit:0{point_count}b}" for bit in range(8) if byte >> bit & 1)
            for byte in range(256)
        ]
        columns.append(np.array(texts, object)[masks >> np.uint64(offset) & np.uint64(255)])
    return ("".join(parts)[1:] for parts in zip(*columns, strict=True))


def parse_columns(measures: str | Iterable[str]) -> list[Leaf]:
    """Parse names of measures and properties, in a list or between commas, without repeats."""
    text = measures if isinstance(measures, str) else ",".join(measures)
    columns = list(dict.fromkeys(map(parse_name, filter(str.strip, text.split(",")))))
    for column in columns:
        if isinstance(column, Property) and column.negated:
            raise BadInput(f"expected a measure or a property without 'not', got {column}")
    return columns


def parse_questions(where: str | Iterable[str], points: Any) -> list[Question]:
    """A census evaluates its conditions, so they may name measures that are not searchable."""
    conditions = parse_conditions(where)
    return [
        replace(Question.parse("", point_count), conditions=conditions)
        for point_count in parse_point_counts(points)
    ]


def census(
    points: int | str,
    where: str | Iterable[str] = "",
    measures: str | Iterable[str] = (),
    *,
    relations: bool = True,
    timeout: float | None = None,
    progress: ProgressCallback | None = None,
) -> Census:
    """List one class of each isomorphism type on at most 6 points.

    Two classes have the same type if permuting points and flipping labels maps one to the other.
    Only the maps that preserve every named measure and property count: see docs/census.md.

    Args:
        points: The number of points.
        where: Conditions that the classes must meet, such as "vcd<=2".
        measures: The measures and properties to evaluate on each class.
        relations: Whether proved inequalities between measures may replace evaluations.
        timeout: Seconds after which the classes found so far are returned.
        progress: A function that receives progress messages, such as `print`.

    Returns:
        A sequence of the classes, with `count`, `values`, `orbit_sizes` and `write_csv`.

    Raises:
        BadInput: An argument is invalid, or a user-defined measure contradicts its declaration.
        TooLarge: The estimated number of types or time exceeds its limit.
        CheckFailed: The orbit count shows that the list is incomplete.

    >>> result = census(4, where="tsmin>=2", measures="vcd")
    >>> result.count, result[0].rows, int(result.values["vcd"][0])
    (330, ['0000', '0001', '0010', '0011'], 2)
    """
    question, *other_questions = parse_questions(where, points)
    if other_questions:
        raise BadInput(f"a census takes one number of points, got {points!r}")
    columns = list(dict.fromkeys([CONCEPTS, *parse_columns(measures)]))
    symmetries = select_symmetries(question, columns)
    deadline = create_deadline(SolverOptions(timeout=timeout).timeout)
    parts = [
        [np.zeros(0, np.int64), np.zeros(0, np.int32), *(np.zeros(0, np.int16) for _ in columns)]
    ]

    def handle_message(message: Any) -> None:
        (progress or ignore_progress)(message) if isinstance(message, str) else parts.append(
            message
        )

    is_complete, task = False, partial(_send_selections, question, columns, relations)
    with suppress(TimeoutError), ChildProcess(task, handle_message) as child:
        child.result(deadline)
        is_complete = True
    masks, orbit_sizes, *arrays = map(np.concatenate, zip(*parts, strict=True))
    values = dict(zip(map(str, columns), arrays, strict=True))
    return Census(
        question, str(symmetries), is_complete, masks.view(np.uint64), orbit_sizes, values
    )


def _send_selections(question: Question, columns: list[Leaf], use_relations: bool) -> None:
    plan = CensusPlan(question, columns, use_relations)
    for _, batch, indices, orbit_sizes in plan.iterate_selections():
        arrays = [batch.get_values(column, indices) for column in columns]
        send_message([batch.masks[indices], orbit_sizes, *arrays])
