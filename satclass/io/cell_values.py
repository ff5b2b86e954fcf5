"""Classification of cells, and conversion of a grid to labels or exact numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain

import numpy as np

from satclass.errors import BadInput
from satclass.io.grid import Grid, Row, is_majority, quote_cell
from satclass.model.exact_numbers import parse_fraction
from satclass.model.matrix_conversion import require_size

_KEYWORDS = {"true": 1, "false": 0, "yes": 1, "no": 0, "+": 1, "-": -1}
_DASHES = dict.fromkeys(map(ord, "\N{MINUS SIGN}\N{EN DASH}\N{HYPHEN}"), "-")
_MISSING = re.compile(r"|[+-]?(nan|inf|infinity)|#?n/?a|<na>|null|none|#[a-z/0]+[!?]|[?*]", re.I)
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+(e[+-]?[0-9]+)?", re.I)
_THOUSANDS_COMMA = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_NOT_A_LABEL = "is not a label (0 or 1, -1 or +1, FALSE or TRUE)"


def normalize_cell(cell: str) -> str:
    """Replace full-width characters and typographic dashes with ASCII."""
    if cell.isascii():
        return cell
    characters = (unicodedata.normalize("NFKC", char) if char > "\uff00" else char for char in cell)
    return "".join(characters).translate(_DASHES)


@lru_cache(maxsize=4096)
def parse_number(cell: str) -> Fraction | None:
    """Return the exact value of `cell`, or None if it is not a number."""
    text = normalize_cell(cell)
    if text.lower() in _KEYWORDS:
        return Fraction(_KEYWORDS[text.lower()])
    if "_" in text:  # Fraction would parse the name 1_2 as 12.
        return None
    try:
        return parse_fraction(
            text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text, ""
        )
    except BadInput:
        return None


def is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def is_label(cell: str) -> bool:
    if cell.isdecimal() and cell.isascii():  # Fast path for a header with thousands of integers.
        return cell.lstrip("0") in ("", "1")
    return parse_number(cell) in (0, 1, -1)


def is_text(cell: str) -> bool:
    """Return whether `cell` is neither a number nor a missing-value marker."""
    return not cell.isdecimal() and not is_number(cell) and not _MISSING.fullmatch(cell)


def is_index_sequence(cells: Sequence[str]) -> bool:
    """Return whether `cells` is 0, 1, 2, ... or 1, 2, 3, ..."""
    start = int(bool(cells) and cells[0] == "1")
    return bool(cells) and all(cell == str(number) for number, cell in enumerate(cells, start))


def parse_labels(grid: Grid) -> np.ndarray:
    """Return the 0/1 matrix of `grid`, or raise BadInput for the first invalid cell or row."""
    bits = _parse_binary_digits(grid)
    bits = _parse_general_labels(grid) if bits is None else bits
    shape = _get_shape(grid, "labels")
    require_size(*shape)
    return bits.reshape(shape)


def _parse_binary_digits(grid: Grid) -> np.ndarray | None:
    """Fast path. Return None unless every cell is "0" or "1"."""
    text = "".join(map("".join, grid.rows)).encode("ascii", "replace")
    bits = np.frombuffer(text, dtype=np.uint8) - np.uint8(ord("0"))
    has_one_character_cells = len(text) == sum(map(len, grid.rows)) and all(map(all, grid.rows))
    return bits if has_one_character_cells and bits.max(initial=0) <= 1 else None


def _parse_general_labels(grid: Grid) -> np.ndarray:
    cells = set().union(*grid.rows)
    if not all(map(is_label, cells)):
        row_index, column_index = _find_cell(grid, lambda cell: not is_label(cell))
        message = _format_cell_error(grid, row_index, column_index, _NOT_A_LABEL)
        hint = _suggest_option(grid, grid.rows[row_index][column_index], cells)
        raise BadInput(f"{message}; {hint}" if hint else message)
    if {0, -1} <= set(map(parse_number, cells)):
        counts = Counter(map(parse_number, chain.from_iterable(grid.rows)))
        rarer_label = min((-1, 0), key=lambda label: counts[Fraction(label)])
        indices = _find_cell(grid, lambda cell: parse_number(cell) == rarer_label)
        reason = "is a third label: the file has both 0 and -1"
        raise BadInput(_format_cell_error(grid, *indices, reason))
    bit_by_cell = {cell: int(parse_number(cell) == 1) for cell in cells}
    data = bytes(map(bit_by_cell.__getitem__, chain.from_iterable(grid.rows)))
    return np.frombuffer(data, dtype=np.uint8)


def parse_numbers(grid: Grid) -> list[list[Fraction]]:
    """Return the exact values of `grid`, or raise BadInput for the first invalid cell or row."""
    parsed = {cell: parse_number(cell) for cell in set().union(*grid.rows)}
    numbers = {cell: number for cell, number in parsed.items() if number is not None}
    errors = dict.fromkeys(parsed.keys() - numbers, "is not a finite number")
    if errors := errors or _find_ambiguous_numbers(parsed):
        row_index, column_index = _find_cell(grid, errors.__contains__)
        reason = errors[grid.rows[row_index][column_index]]
        raise BadInput(_format_cell_error(grid, row_index, column_index, reason))
    _get_shape(grid, "values")
    return [list(map(numbers.__getitem__, row)) for row in grid.rows]


def _find_ambiguous_numbers(cells: Collection[str]) -> dict[str, str]:
    """Map each cell that has two interpretations among `cells` to its error message."""
    errors = {}
    comma_cells = [cell for cell in cells if "," in cell]
    if comma_cells and (
        all(map(_THOUSANDS_COMMA.fullmatch, comma_cells)) or any("." in cell for cell in cells)
    ):
        reason = "has a decimal comma or a thousands separator: use a decimal point only"
        errors = dict.fromkeys(comma_cells, reason)
    dashes = [cell for cell in cells if normalize_cell(cell) == "-"] if len(cells) > 2 else []
    return errors | dict.fromkeys(dashes, "is the label -1 or a missing value: write the number")


def _find_cell(grid: Grid, predicate: Callable[[str], bool]) -> tuple[int, int]:
    return next(
        (row_index, column_index)
        for row_index, row in enumerate(grid.rows)
        for column_index, cell in enumerate(row)
        if predicate(cell)
    )


def _format_cell_error(grid: Grid, row_index: int, column_index: int, reason: str) -> str:
    names, cell = grid.column_names or (), grid.rows[row_index][column_index]
    column_number = column_index + 1 + bool(grid.row_names)
    column = quote_cell(names[column_index]) if column_index < len(names) else column_number
    problem = f"{quote_cell(cell)} {reason}" if cell else "the cell is empty"
    return f"{grid.locate_row(row_index)}, column {column}: {problem}"


def _suggest_option(grid: Grid, invalid_cell: str, cells: set[str]) -> str:
    """Return a hint, or "". It names an option only if all of `grid` is valid under it."""
    if invalid_cell in ("*", "?"):
        return "partial classes are not supported"
    if not invalid_cell:
        return ""
    rows = grid.rows
    invalid_indices = [index for index, row in enumerate(rows) if not all(map(is_label, row))]
    is_rectangular = len(set(map(len, rows))) == 1
    if (
        invalid_indices == [0]
        and len(rows) > 1
        and is_rectangular
        and is_majority([not is_label(cell) for cell in rows[0]])
        and not (grid.column_names or grid.is_list)
    ):
        return "if the line names the columns, use --header"
    if len(invalid_indices) == 1 < len(rows) and not (
        is_number(invalid_cell) and not invalid_cell.isdecimal()
    ):
        return ""
    if (
        is_rectangular
        and not (grid.row_names or grid.has_bit_strings)
        and all(row[1:] and all(map(is_label, row[1:])) for row in rows)
    ):
        return "if the first column names the rows, use --row-names"
    if not all(map(is_number, cells)) or grid.has_bit_strings:
        return ""
    if all(map(str.isdecimal, cells)):
        if not "".join(cells).strip("01"):
            return ""
        if any(len(cell) > 1 and cell.startswith("0") for cell in cells):
            return "multiclass labels are not supported"
        if max(map(len, rows)) == 1:
            return "if each number encodes a concept in binary, use --from ints"
        if hint := suggest_list_form(rows):
            return hint
    return "if the values are real numbers, use `measure --scale`" if is_rectangular else ""


def suggest_list_form(rows: Sequence[Row]) -> str:
    """Return a hint that names --from sets or --from edges, or "" if `rows` are not sets."""
    members = [list(filter(None, row)) for row in rows]
    max_length = max(map(len, members))
    if max_length < 2 or any(len(set(row)) < len(row) for row in members):
        return ""
    edges_hint = ", or --from edges if it is an edge" * (max_length == 2)
    return f"use --from sets if each row lists a concept's points{edges_hint}"


def _get_shape(grid: Grid, noun: str) -> tuple[int, int]:
    lengths = list(map(len, grid.rows))
    column_count = Counter(lengths).most_common(1)[0][0]
    for row_index, length in enumerate(lengths):
        if length != column_count:
            reference = grid.locate_row(lengths.index(column_count))
            raise BadInput(
                f"{grid.locate_row(row_index)} has {length} {noun}, "
                f"and {reference} has {column_count}"
            )
    if not column_count:
        raise BadInput(f"the rows have no {noun}")
    return len(lengths), column_count
