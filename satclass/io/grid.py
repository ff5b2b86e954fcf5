"""The data structures that the parsers share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeVar

from satclass.errors import BadInput
from satclass.model.matrix_conversion import Matrix

T = TypeVar("T")
#: A bit string is stored as a `str`, with one character for each cell.
Row = Sequence[str]
_SAMPLE_SIZE = 25
_MAX_QUOTED_LENGTH = 30
_MAX_LISTED_RANGES = 4


class NamedMatrix(NamedTuple):
    """A matrix of labels, with its names and the notes for the summary."""

    matrix: Matrix
    row_names: Sequence[str] | None = None
    column_names: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


@dataclass
class Grid:
    """Rows of text cells."""

    rows: list[Row]
    #: The position of each row in the file, counted in `unit`s from 1.
    line_numbers: Sequence[int]
    unit: str = "line"
    #: The cell delimiter; "" for whitespace.
    delimiter: str = ""
    #: The rows are list items, so title, header and row-name detection is disabled.
    is_list: bool = False
    #: The syntax, such as "name: 0 1", shows that the first cell of each row is its name.
    has_name_cells: bool = False
    #: The rows were split from bit strings.
    has_bit_strings: bool = False
    row_names: Sequence[str] | None = None
    column_names: Sequence[str] | None = None
    #: The line number and the cells of each line that was skipped as a title.
    titles: tuple[tuple[int, Row], ...] = ()
    #: The other parts of the file that are not data, such as "header: line 1".
    notes: tuple[str, ...] = ()

    def locate_row(self, row_index: int) -> str:
        return f"{self.unit} {self.line_numbers[row_index]}"

    def list_notes(self) -> tuple[str, ...]:
        return (*describe_lines("title", (number for number, _ in self.titles)), *self.notes)


def describe_lines(role: str, line_numbers: Iterable[int]) -> tuple[str, ...]:
    """Return a note such as ("comments: lines 1-3, 7",), or () if `line_numbers` is empty."""
    numbers = sorted(set(line_numbers))
    if not numbers:
        return ()
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in group] for _, group in groups]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    if len(ranges) > _MAX_LISTED_RANGES:
        ranges[_MAX_LISTED_RANGES:] = [f"... {len(numbers)} in total"]
    return (f"{role}: line{'s' * (len(numbers) > 1)} {', '.join(ranges)}",)


def quote_cell(cell: str) -> str:
    """Return `cell` quoted and truncated for an error message."""
    return repr(cell if len(cell) <= _MAX_QUOTED_LENGTH else cell[: _MAX_QUOTED_LENGTH - 3] + "...")


def take_sample(items: Sequence[T]) -> Sequence[T]:
    """Return evenly spaced items, starting from the last, which is never a title."""
    return items[:: -(len(items) // _SAMPLE_SIZE + 1)]


def is_majority(flags: Sequence[object]) -> bool:
    return 2 * sum(map(bool, flags)) > len(flags)


def trim_grid(grid: Grid) -> Grid:
    """Remove the empty rows, and the empty columns at both sides, in place."""
    if not all(map(any, grid.rows)):
        numbered_rows = zip(grid.line_numbers, grid.rows, strict=True)
        grid.line_numbers = [number for number, row in numbered_rows if any(row)]
        grid.rows = list(filter(any, grid.rows))
    if grid.rows and not (grid.rows[-1][0] and grid.rows[-1][-1]):
        start = min(_count_leading_empty_cells(row) for row in grid.rows)
        stop = max(len(row) - _count_leading_empty_cells(row[::-1]) for row in grid.rows)
        grid.rows = [row[start:stop] for row in grid.rows]
    return grid


def _count_leading_empty_cells(row: Row) -> int:
    return next(index for index, cell in enumerate(row) if cell)


@contextmanager
def translate_parser_errors(format_name: str) -> Iterator[None]:
    """Convert a library's exception to BadInput. The libraries raise many unrelated types."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"invalid {format_name} data: {ascii(str(error))[1:-1][:200]}") from None
