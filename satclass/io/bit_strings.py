"""Concepts written as bit strings, such as 00011 or ---++."""

import re
from collections.abc import Sequence
from dataclasses import replace

from satclass.errors import BadInput
from satclass.io.cell_values import is_index_sequence, is_label, normalize_cell
from satclass.io.grid import Grid, Row, is_majority, take_sample

# The wildcards of a partial concept are accepted here, so that they are reported as invalid labels.
_BITS = re.compile(r"[01*?][01*? ]*|[-+*?][-+*? ]*")


def _is_bits(cell: str) -> bool:
    return bool(_BITS.fullmatch(normalize_cell(cell)))


def _is_bit_string(cell: str) -> bool:
    return len(cell) > 1 and _is_bits(cell)


def split_bit_strings(
    grid: Grid, form: str | None, row_names: bool | None, is_real_valued: bool
) -> Grid:
    """Return `grid` with one cell for each label if its rows are bit strings, else unchanged."""
    if form == "bits":
        grid = _flatten_to_rows(grid)
    sample = take_sample(grid.rows)
    bit_rows = [row for row in sample if row and _has_bit_strings(row)]
    if not bit_rows or (is_real_valued and _may_be_numbers(bit_rows)):
        return grid
    # Below invalid strings or many titles, a final "000" is a bit string and not the label 0.
    last_row = sample[0]
    ends_with_bit_string = (
        bit_rows[0] is last_row
        and not is_real_valued
        and len(last_row) <= 2
        and (len(last_row[-1]) > 2 or is_label(last_row[-1]))
    )
    if 2 * len(bit_rows) < len(sample) and not ends_with_bit_string:
        return grid
    has_multiple = is_majority([len(row) > 1 and _is_bits(row[0]) for row in bit_rows])
    if has_multiple and not form and row_names is None:
        column = [row[0] for row in grid.rows if row and _has_bit_strings(row)]
        is_numbered = is_index_sequence(column) and not is_label(column[-1])
        row_names = grid.has_name_cells or is_numbered or None
    if has_multiple and not (form or row_names or grid.is_list):
        if len(bit_rows) > 1:
            raise BadInput(
                "the lines have several bit strings: use --from bits if each string is a concept, "
                "--from matrix if each line is one, or --row-names if the first string is a name"
            )
        return split_bit_strings(grid, "bits", row_names, is_real_valued)
    has_names = bool(row_names) or (row_names is None and not has_multiple and len(bit_rows[0]) > 1)
    point_count = sum(len(cell.replace(" ", "")) for cell in bit_rows[0][has_names:])
    rows = [_split_row(row, has_names, point_count) for row in grid.rows]
    return replace(grid, rows=rows, has_name_cells=has_names, has_bit_strings=True)


def _has_bit_strings(row: Row) -> bool:
    """A first cell such as 10 may be a row number, so it counts only if it is zero-padded."""
    cells = row[1:] or row
    is_padded = len(row[0]) > 2 and row[0].startswith("0") and _is_bits(row[0])
    return (is_padded or max(map(len, cells)) > 1) and all(map(_is_bits, cells))


def _may_be_numbers(rows: Sequence[Row]) -> bool:
    """In a real-valued table, "10 11" is two numbers. A single string or "011" is not a number."""
    strings = [cell for row in rows for cell in row if _is_bit_string(cell)]
    return len(rows[0]) > 1 and all(cell[0] == "1" and cell.isdecimal() for cell in strings)


def _flatten_to_rows(grid: Grid) -> Grid:
    """Return a grid with one row for each string. Leading lines without bit strings are titles."""
    token_rows = [
        re.findall(r"[^\s,;]+", " ".join(row))
        if grid.is_list or any(map(_is_bit_string, row))
        else row
        for row in grid.rows
    ]
    start = next((index for index, row in enumerate(token_rows) if any(map(_is_bits, row))), 0)
    numbered_rows = list(zip(grid.line_numbers, token_rows, strict=True))
    return Grid(
        [[token] for row in token_rows[start:] for token in row],
        [number for number, row in numbered_rows[start:] for _ in row],
        grid.unit,
        is_list=True,
        titles=(*grid.titles, *numbered_rows[:start]),
        notes=grid.notes,
    )


def _split_row(row: Row, has_name: bool, point_count: int) -> Row:
    """A corrupt bit string is split too, so that it is reported and not skipped as a title."""
    start = int(has_name and len(row) > 1)
    string = "".join(row[start:]).replace(" ", "")
    if string.strip("01"):
        label_count = sum(map(_is_bits, string))
        if label_count < len(string) and (
            2 * label_count < max(len(string), point_count) or len(string) > point_count + 2
        ):
            return row
    return [row[0], *string] if start else string
