"""A real-valued class: a finite table of exact numbers, a row for each function."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Set
from fractions import Fraction
from functools import cached_property
from typing import Any

from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass, format_summary
from satclass.model.exact_numbers import format_number, parse_fraction
from satclass.util.text import format_count


class FunctionClass:
    """A finite table of exact numbers, with a row for each function and a column for each point.

    Duplicate rows stay, so that row numbers match the input. No measure counts them.

    Args:
        rows: Rows of numbers or their text, an array or a DataFrame. The keys of a mapping are the
            row names.
        row_names: A name for each function.
        column_names: A name for each point.

    Raises:
        BadInput: `rows` is empty or ragged, a cell is not a finite number, or the number of names
            is wrong.

    >>> FunctionClass([[0, 0.1], ["1/3", 2]]).rows[0]
    (Fraction(0, 1), Fraction(1, 10))
    """

    #: The explicit names, or None. `row_names` and `column_names` fill in numbers.
    given_row_names: list[str] | None
    given_column_names: list[str] | None
    #: The parts of the source file that were not data, such as "header: line 1".
    source_notes: tuple[str, ...] = ()

    def __init__(
        self,
        rows: Iterable[Any],
        row_names: Iterable[Any] | None = None,
        column_names: Iterable[Any] | None = None,
    ) -> None:
        if isinstance(rows, FunctionClass):
            row_names = row_names or rows.given_row_names
            column_names = column_names or rows.given_column_names
        elif isinstance(rows, ConceptClass):
            row_names, column_names = rows.row_names, rows.column_names
            rows = rows.matrix.tolist()
        elif isinstance(rows, Mapping):
            row_names, rows = list(rows), rows.values()
        elif isinstance(rows, str) or not isinstance(rows, Iterable):
            raise BadInput(
                f"rows must be a collection of rows, got {type(rows).__name__}: "
                "use read_table to read a file"
            )
        elif hasattr(rows, "itertuples") and hasattr(rows, "columns"):
            row_names, column_names = _get_axis_labels(rows.index), _get_axis_labels(rows.columns)  # type: ignore[attr-defined]
            rows = zip(*(column.to_numpy() for _, column in rows.items()), strict=True)  # type: ignore[attr-defined]
        self.rows = [_parse_row(row, row_number) for row_number, row in enumerate(rows, 1)]
        if not self.rows or not self.rows[0]:
            raise BadInput("rows is empty: a class needs at least one function and one point")
        for row_number, row in enumerate(self.rows, 1):
            if len(row) != self.points:
                raise BadInput(
                    f"row {row_number} has {len(row)} values, and row 1 has {self.points}"
                )
        self.given_row_names = _validate_names(row_names, len(self), "functions")
        self.given_column_names = _validate_names(column_names, self.points, "points")

    @classmethod
    def from_function(
        cls, function: Callable[[Any, Any], Any], parameters: Iterable[Any], points: Iterable[Any]
    ) -> "FunctionClass":
        """Return the table of `function(parameter, point)`, with a row for each parameter.

        Pass Fractions, not floats, so that rounding inside `function` does not break ties.
        """
        points = list(points)
        return cls([function(parameter, point) for point in points] for parameter in parameters)

    @property
    def points(self) -> int:
        """The number of points."""
        return len(self.rows[0])

    @cached_property
    def row_names(self) -> list[str]:
        return self.given_row_names or [str(index + 1) for index in range(len(self))]

    @cached_property
    def column_names(self) -> list[str]:
        return self.given_column_names or [str(index + 1) for index in range(self.points)]

    @cached_property
    def levels(self) -> list[Fraction]:
        """The values that occur, in increasing order."""
        return sorted({cell for row in self.rows for cell in row})

    def summary(self) -> str:
        """Return text such as "10 functions on 5 points (2 repeated rows)"."""
        distinct_count = len(set(self.rows))
        notes = (
            [format_count(len(self) - distinct_count, "repeated row")]
            if distinct_count < len(self)
            else []
        )
        notes += self.source_notes
        return format_summary(format_count(distinct_count, "function"), self.points, notes)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Any:
        return iter(self.rows)

    def __str__(self) -> str:
        """Return CSV with a header and row names, so that no number is parsed as a name."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["function", *(f"x{index + 1}" for index in range(self.points))])
        writer.writerows(
            [f"f{row_number}", *map(format_number, row)]
            for row_number, row in enumerate(self.rows, 1)
        )
        return text.getvalue().rstrip()

    def __repr__(self) -> str:
        return f"<FunctionClass: {self.summary()}>"


def _parse_row(row: Any, row_number: int) -> tuple[Fraction, ...]:
    if (
        not isinstance(row, Iterable)
        or isinstance(row, Set)
        or (isinstance(row, str) and not set(row) <= {"0", "1"})
    ):
        raise BadInput(f"row {row_number} must be a sequence of numbers, got {type(row).__name__}")
    return tuple(
        parse_fraction(cell, f"row {row_number}, column {column_number}")
        for column_number, cell in enumerate(row, 1)
    )


def _get_axis_labels(index: Any) -> list[Any] | None:
    """Return a DataFrame's axis labels, or None for the default 0, 1, ..."""
    return None if list(index) == list(range(len(index))) else list(index)


def _validate_names(
    input_names: Iterable[Any] | None, expected_count: int, noun: str
) -> list[str] | None:
    names = None if input_names is None else [str(name) for name in input_names]
    if names is not None and len(names) != expected_count:
        raise BadInput(f"expected names for {expected_count} {noun}, got {len(names)}")
    return names
