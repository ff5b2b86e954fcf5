"""Tokenization of delimited text, such as CSV, into a grid."""

import csv
import re

from satclass.errors import BadInput
from satclass.io.grid import Grid, is_majority, take_sample, trim_grid

_DELIMITERS = "\t;,|&"
# A delimiter or a colon between quotation marks is part of a cell.
_NAMED_LINE = re.compile(r'\s*+((?>"[^"]*"|[^,;\t|:=])++)\s*+[:=|]([^:=|]*)')
_BLANK_LINE = re.compile(r'(?>[ \t;,|]|"\s*"(?!"))*+"?')


def parse_delimited(text: str, is_ragged: bool) -> Grid:
    """Split lines at whitespace or at one delimiter, after an optional "name:" prefix.

    The delimiter must occur in most lines, or in any line if `is_ragged`.
    """
    all_lines = text.split("\n")
    line_numbers = [
        number for number, line in enumerate(all_lines, 1) if not _BLANK_LINE.fullmatch(line)
    ]
    lines = [all_lines[number - 1] for number in line_numbers]
    if not is_majority([_NAMED_LINE.fullmatch(line) for line in take_sample(lines)]):
        return _split_lines(lines, line_numbers, is_ragged)
    matches = [_NAMED_LINE.fullmatch(line) for line in lines]
    unnamed_lines = [
        (match[2].strip() or "{}") if match else line
        for match, line in zip(matches, lines, strict=True)
    ]
    grid = _split_lines(unnamed_lines, line_numbers, is_ragged)
    name_cells = {
        number: [match[1].strip()]
        for number, match in zip(line_numbers, matches, strict=True)
        if match
    }
    # A named line without values, such as "c1: ,", is a row.
    rows = dict.fromkeys(name_cells, ()) | dict(zip(grid.line_numbers, grid.rows, strict=True))
    grid.line_numbers = sorted(rows)
    grid.rows = [[*name_cells.get(number, ()), *rows[number]] for number in grid.line_numbers]
    grid.has_name_cells = is_majority([":" in line or "=" in line for line in take_sample(lines)])
    return grid


def _detect_delimiter(lines: list[str], is_ragged: bool) -> str:
    is_frequent, sample = (any, lines) if is_ragged else (is_majority, take_sample(lines))
    unquoted_lines = [re.sub(r'"[^"]*"', "q", line).strip().rstrip(",;") for line in sample]
    for delimiter in _DELIMITERS:
        if is_frequent([delimiter in line for line in unquoted_lines]):
            return delimiter
    return ""


def _split_lines(lines: list[str], line_numbers: list[int], is_ragged: bool) -> Grid:
    delimiter = _detect_delimiter(lines, is_ragged)
    if delimiter == ",":
        lines = [line.rstrip("; ") for line in lines]
    content = "".join(lines)
    if '"' in content:
        rows, line_numbers = _split_quoted_lines(lines, line_numbers, delimiter)
    elif delimiter:
        rows = [line.split(delimiter) for line in lines]
    else:
        rows = [line.rstrip().strip(",;").split() for line in lines]
    if delimiter and (" " in content or not content.replace(delimiter, "").isprintable()):
        rows = [list(map(str.strip, row)) for row in rows]
    return trim_grid(Grid(list(rows), line_numbers, delimiter=delimiter))


def _split_quoted_lines(
    lines: list[str], line_numbers: list[int], delimiter: str
) -> tuple[list[list[str]], list[int]]:
    """Return the rows and their first line numbers. A quoted cell may span lines."""
    csv_lines = (line + " " if delimiter else line.strip().strip(",;") for line in lines)
    reader = csv.reader(csv_lines, delimiter=delimiter or " ", skipinitialspace=True)
    rows, row_line_numbers, start = [], [], 0
    try:
        for row in reader:
            rows.append(list(map(str.strip, row)))
            row_line_numbers.append(line_numbers[start])
            stop = reader.line_num
            if stop > start + 1 and "".join(lines[start:stop]).count('"') % 2:
                raise BadInput(f"line {line_numbers[start]} has an unclosed quotation mark")
            start = stop
    except csv.Error as error:
        raise BadInput(f"line {line_numbers[start]}: {error}") from None
    return rows, row_line_numbers
