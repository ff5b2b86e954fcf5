"""Detection of titles, the header and row names in a table.

A line is skipped only if it cannot be a data row, valid or corrupt. An ambiguous line is an error.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from satclass.errors import BadInput
from satclass.io.cell_values import (
    is_index_sequence,
    is_label,
    is_number,
    is_text,
    normalize_cell,
    parse_number,
    suggest_list_form,
)
from satclass.io.grid import Grid, Row, is_majority, take_sample

#: Header cells that mark a column of row names.
_INDEX_HEADERS = {"", "#", "id", "index", "name", "row", "concept", "function", "unnamed: 0"}
#: Header cells that may mark a column of coordinates.
_COORDINATE_HEADERS = {"x", "t", "time", "point", "input", "theta", "parameter"}
_TOTAL_NAMES = {"total", "totals", "grand total", "sum"}
#: Labels, and the symbols that commonly denote an undefined label.
_PARTIAL_LABELS = "01+-*?xX._"
_NUMBER_DECORATIONS = "$%~\N{EURO SIGN}\N{POUND SIGN}\N{ALMOST EQUAL TO}"
_TOKEN = re.compile(r"""[^\s;:=|"'(){}[\]]+""")


@dataclass(frozen=True)
class TableLayout:
    """The user's options. None means that the property is detected."""

    header: bool | None
    row_names: bool | None
    is_real_valued: bool

    @property
    def is_value(self) -> Callable[[str], bool]:
        return is_number if self.is_real_valued else is_label

    def is_named_csv(self, grid: Grid) -> bool:
        """Return whether `grid` has the layout that `write_class` gives to a class with names.

        The first cell is empty, and the other cells of row 1 and of column 1 are distinct names.
        They may look like labels or bit strings, so their content is not inspected.
        """
        if self.is_real_valued or False in (self.header, self.row_names) or grid.delimiter != ",":
            return False
        header, sample = grid.rows[0], take_sample(grid.rows[1:])
        return (
            bool(sample)
            and not header[0]
            and all(len(row) == len(header) > 1 and set(row[1:]) <= {"0", "1"} for row in sample)
            and len(set(header)) == len(header)
            and len({row[0] for row in grid.rows}) == len(grid.rows)
        )

    def extract_values(self, grid: Grid) -> Grid:
        """Return the grid of values, with the titles and names moved to their own fields."""
        if grid.has_name_cells and self.row_names is None:
            return replace(self, row_names=True).extract_values(grid)
        if grid.is_list:
            has_header, start = bool(self.header), int(bool(self.header))
        elif self.is_named_csv(grid):
            has_header, start = True, 1
        else:
            has_header, start = self._find_header(grid)
        header, rows = grid.rows[start - 1] if has_header else None, grid.rows[start:]
        if not rows:
            raise BadInput("the file has a header but no data rows")
        notes = [f"header: {grid.locate_row(start - 1)}"] if has_header else []
        row_names = grid.row_names and grid.row_names[start:]
        column_count = _get_modal_length(rows)
        if self.row_names or (
            not grid.is_list and self._has_name_column(grid, rows, header, column_count)
        ):
            row_names, rows = [row[0] if row else "" for row in rows], [row[1:] for row in rows]
            header = header and header[len(header) == column_count :]
            column_count -= 1
            notes.append("row names: column 1")
            if row_names[-1].lower().rstrip(":") in _TOTAL_NAMES:
                raise BadInput(f"{grid.locate_row(-1)} is a row of totals: delete or rename it")
        titles = zip(grid.line_numbers, grid.rows[: start - has_header], strict=False)
        values = replace(
            grid,
            rows=rows,
            line_numbers=grid.line_numbers[start:],
            row_names=row_names,
            column_names=header if header and len(header) == column_count else grid.column_names,
            titles=(*grid.titles, *titles),
            notes=(*notes, *grid.notes),
        )
        self._validate_titles(values, column_count)
        if header and not self.header and grid.rows[start - 1][0] and any(map(is_text, header)):
            self._validate_header(grid, start - 1, column_count)
        return values

    def _validate_titles(self, grid: Grid, column_count: int) -> None:
        # With --header, the last title is the header if it does not have a cell for each column.
        titles = grid.titles[:-1] if self.header and not grid.column_names else grid.titles
        min_count = column_count - (column_count > 3)
        for line_number, cells in titles:
            if self._contains_data(cells, min_count, grid.has_bit_strings):
                raise BadInput(
                    f"line {line_number} has both values and text: if it is a row, start its "
                    "note with '# '; if it is a title, start the line with '# '"
                )

    def _validate_header(self, grid: Grid, row_index: int, column_count: int) -> None:
        if self._contains_data(grid.rows[row_index], column_count, grid.has_bit_strings):
            raise BadInput(
                f"{grid.locate_row(row_index)} has both values and text: if it is a row, correct "
                "it or start its note with '# '; if it names the columns, use --header"
            )

    def _contains_data(self, cells: Row, min_count: int, has_bit_strings: bool) -> bool:
        """Return whether `cells` has `min_count` consecutive values, or such a bit string."""
        text = normalize_cell(cells if isinstance(cells, str) else " ".join(cells))
        tokens = [
            token
            for word in _TOKEN.findall(text)
            for token in ([word] if self.is_value(word) else word.split(","))
        ]
        partial_tokens = [token for token in tokens if not token.strip(_PARTIAL_LABELS)]
        if has_bit_strings:
            # A much longer run of dashes or dots is decoration.
            if any(min_count <= len(token) <= min_count + 2 for token in partial_tokens):
                return True
            bit_runs = groupby(tokens, lambda token: not token.strip("01"))
            return any(is_bits and len("".join(run)) >= min_count for is_bits, run in bit_runs)
        if len(tokens) == len(partial_tokens) >= min_count and any(map(is_label, tokens)):
            return True
        if len(tokens) >= max(min_count, 3) and any(map(set(tokens).issubset, ("YN", "TF"))):
            return True
        runs = groupby(tokens, lambda token: self.is_value(token.strip(_NUMBER_DECORATIONS)))
        return any(is_value and len(list(run)) >= min_count for is_value, run in runs)

    def _find_header(self, grid: Grid) -> tuple[bool, int]:
        """Return whether there is a header, and the index of the first data row, below it."""
        rows, sample = grid.rows, take_sample(grid.rows)
        value_rows = [
            row for row in sample if row[1:] and not any(map(is_text, take_sample(row[1:])))
        ]
        are_representative = 2 * len(value_rows) >= len(sample) or grid.has_bit_strings
        row_length = _get_modal_length(value_rows if value_rows and are_representative else rows)
        has_names = is_majority([is_text(row[0]) for row in value_rows]) or bool(self.row_names)
        for start, first_row in enumerate(rows):  # noqa: B007
            if self._is_data_row(first_row, row_length, has_names):
                break
        else:
            noun = "numbers" if self.is_real_valued else "labels"
            hint = suggest_list_form(rows) if len(rows) > 1 else ""
            message = f"no line consists of {noun}, starting at {grid.locate_row(0)}"
            raise BadInput(f"{message}; {hint}" if hint else message)
        if self.header is False:
            return False, start
        # A header may omit the cell above the row names.
        may_omit_corner = has_names or (
            is_index_sequence([row[0] for row in rows[start:]]) and not is_label(rows[-1][0])
        )
        candidates = [
            index
            for index, row in enumerate(rows[:start])
            if (len(row) == row_length and any(row[row_length > 1 :]))
            or (may_omit_corner and len(row) == row_length - 1)
        ]
        text_index = max(
            reversed(candidates), key=lambda index: len(set(rows[index]) - {""}), default=None
        )
        # With --header, text above bit strings is the header, whatever its number of cells.
        is_requested_header = self.header and (
            not start
            or (
                text_index is None
                and not isinstance(first_row, str)
                and len(set(first_row)) == len(first_row)
            )
        )
        if is_requested_header or self._is_numeric_header(
            grid, start, row_length, has_names, text_index is not None
        ):
            return True, start + 1
        return (False, start) if text_index is None else (True, text_index + 1)

    def _is_data_row(self, row: Row, row_length: int, has_names: bool) -> bool:
        """Return whether `row` is a data row, possibly corrupt, and not a title or text header."""
        cells = row[1:] if has_names and is_text(row[0]) else row
        text_count, value_count = sum(map(is_text, cells)), sum(map(self.is_value, cells))
        if not text_count:
            nonempty_cells = list(filter(None, cells))
            # "Figure 2" and "rows,10" are titles, also above named rows.
            is_caption = len(cells) < len(row) and row_length > 2 and len(nonempty_cells) == 1
            return is_label(nonempty_cells[0]) if is_caption else bool(nonempty_cells)
        if not value_count:
            return False
        if len(row) == row_length and (self.is_value(row[0]) or has_names) and text_count == 1:
            return bool(row[0])
        cell_count = max(row_length - has_names, text_count + value_count)
        return bool(row[0]) and 2 * value_count >= cell_count

    def _is_numeric_header(
        self, grid: Grid, row_index: int, row_length: int, has_names: bool, has_text_header: bool
    ) -> bool:
        """Return whether the first numeric row is a header. Raise BadInput if it is ambiguous."""
        row, later_rows = grid.rows[row_index], grid.rows[row_index + 1 :]
        if not later_rows:
            return False
        column = [later_row[0] for later_row in later_rows]
        if len(row) == row_length - 1:
            has_non_label = has_names or not all(map(is_label, [*row, *take_sample(column)]))
            has_name_column = has_names or is_index_sequence(column)
            return is_index_sequence(row) and has_name_column and has_non_label
        if not row[0]:
            has_non_value = self._are_names(row[1:]) or self._are_names(column)
            return has_non_value and len(set(row)) == len(row) and not has_text_header
        has_name = is_text(row[0])
        has_index_header = has_name and row[0].lower() in _INDEX_HEADERS
        if has_name and row[0][-1].isdecimal() and not has_index_header:
            return False  # A row name such as c1.
        ambiguity = BadInput(
            f"{grid.locate_row(row_index)} is a numeric header or a data row: "
            "use --header or --no-header"
        )
        numbers = row[1:] if has_name else row
        may_be_coordinates = (
            has_name
            and not has_text_header
            and (has_index_header or (self.is_real_valued and _is_strictly_monotonic(numbers)))
            and not _are_consecutive_letters(row[0], column[0])
        )
        if not is_index_sequence(numbers) or len(numbers) < 2:
            if has_index_header and not has_text_header and len(set(row)) == len(row) > 3:
                return True
            if may_be_coordinates:
                raise ambiguity
            return False
        if has_index_header or not all(map(self.is_value, numbers)):
            return True
        if (
            has_text_header
            or grid.delimiter not in (",", ";", "\t")
            or (has_names and not numbers[2:])
        ):
            if may_be_coordinates:
                raise ambiguity
            return False
        # pandas numbers the columns from 0, and formats all values identically.
        cells = set().union(*later_rows)
        if not any(map(str.isdecimal, cells)) or (not self.is_real_valued and "-1" in cells):
            if self.is_real_valued and not has_name and not all("." in cell for cell in cells):
                raise ambiguity
            return True
        if not self.is_real_valued and list(row) in map(list, later_rows):
            return True
        if row[0] == "1" and row_length < 3:
            return False
        raise ambiguity

    def _are_names(self, cells: Row) -> bool:
        return is_index_sequence(cells) or not all(map(self.is_value, cells))

    def _has_name_column(
        self, grid: Grid, rows: list[Row], header: Row | None, row_length: int
    ) -> bool:
        """Return whether column 1 has row names. Raise BadInput if it is ambiguous."""
        if self.row_names is False or row_length < 2:
            return False
        column = [row[0] for row in rows]
        distinct_count = len(set(column))
        corner = header[0].lower() if header and len(header) == row_length else None
        if corner == "" or (corner in _INDEX_HEADERS and distinct_count == len(column)):
            return True
        # Two symbols in a longer column are unsupported labels, not names.
        if distinct_count <= 2 < len(column):
            return False
        sample = take_sample(column)
        if is_majority(list(map(is_text, sample))):
            return True
        if not self.is_real_valued:
            non_label_count = sum(not is_label(cell) for cell in sample)
            are_ids = all(map(str.isdecimal, column)) and distinct_count == len(column)
            return are_ids and non_label_count > (not is_index_sequence(column))
        if is_index_sequence(column):
            if header and corner is None:
                return True
            is_ambiguous = bool(header or grid.delimiter)
        else:
            is_ambiguous = (
                header is not None
                and corner in _COORDINATE_HEADERS
                and not _are_consecutive_letters(header[0], header[1])
                and _is_strictly_monotonic(column)
            )
        if is_ambiguous and len(column) > 2:
            raise BadInput("column 1 has row names or values: use --row-names or --no-row-names")
        return False


def _is_strictly_monotonic(cells: Row) -> bool:
    numbers = [number for number in map(parse_number, cells) if number is not None]
    directions = {(second > first) - (second < first) for first, second in pairwise(numbers)}
    return len(numbers) == len(cells) and directions in ({1}, {-1})


def _are_consecutive_letters(first: str, second: str) -> bool:
    return len(first) == len(second) == 1 and ord(second) == ord(first) + 1


def _get_modal_length(rows: Sequence[Row]) -> int:
    """Return the most common row length. A tie selects the later row, which is not a title."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]
