"""NumPy, Matrix Market, MATLAB and xlsx files, parsed by numpy, SciPy and openpyxl."""

import csv
import io
import re
from typing import Any

import numpy as np

from satclass.errors import BadInput, TooLarge
from satclass.io.cell_values import is_text
from satclass.io.grid import translate_parser_errors
from satclass.model.matrix_conversion import convert_to_dense, require_size, require_sparse_size
from satclass.util.text import decode_text

ZIP_SIGNATURE = b"PK\x03\x04"
_NUMPY_SIGNATURE = b"\x93NUMPY"
_MATLAB_SIGNATURE = re.compile(rb"MATLAB [0-9.]+ MAT-file")
_MATRIX_MARKET_SIGNATURE = re.compile(r"\s*%%MatrixMarket", re.IGNORECASE)
_NUMERIC_KINDS = "biuf"
#: A larger matrix from a sparse file stays a scipy.sparse matrix.
MAX_DENSE_ENTRIES = 2**20


def parse_array(data: bytes, suffix: str) -> tuple[Any, tuple[str, ...]] | None:
    """Return the array and the notes for the summary, or None if `data` has another format."""
    notes: tuple[str, ...]
    if data.startswith(_NUMPY_SIGNATURE):
        with translate_parser_errors(".npy"):
            array, notes = np.load(io.BytesIO(data), allow_pickle=False), ()
    # A version 4 MAT-file has no signature. MATLAB also saves text with this suffix.
    elif _MATLAB_SIGNATURE.match(data) or (suffix == ".mat" and b"\0" in data[:4]):
        array, variable_name = _parse_matlab(data)
        notes = ("format: MATLAB", f"variable: {variable_name!r}")
    # Without its NUL bytes and byte-order mark, the UTF-16 signature is ASCII.
    elif _MATRIX_MARKET_SIGNATURE.match(data[:80].replace(b"\0", b"").decode("ascii", "ignore")):
        array, notes = _parse_matrix_market(decode_text(data)), ("format: Matrix Market",)
    else:
        return None
    if array.ndim not in (1, 2) or array.dtype.kind not in _NUMERIC_KINDS + "U":
        raise BadInput(f"expected a matrix of real numbers, got {array.dtype}{array.shape}")
    return array, notes


def _convert_small_to_dense(matrix: Any) -> Any:
    """Only an array may be a table with names or an edge list, which has two columns."""
    row_count, column_count = matrix.shape
    is_large = row_count * column_count > MAX_DENSE_ENTRIES and column_count > 2
    return matrix if is_large else convert_to_dense(matrix)


def _parse_matrix_market(text: str) -> Any:
    from scipy.io import mminfo, mmread

    lines = [" ".join(line.split()) for line in text.lstrip().splitlines()]
    data = "\n".join([*lines, ""]).encode()
    with translate_parser_errors("Matrix Market"):
        row_count, column_count, entry_count, layout, field, _ = mminfo(io.BytesIO(data))
        (require_sparse_size if layout == "coordinate" else require_size)(row_count, column_count)
        # SciPy ignores the characters after a valid prefix, so it would read "0,5" as 0.
        value = {"pattern": "", "integer": r"[-+]?[0-9]+", "complex": r"\S+\s+\S+"}.get(
            field, r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
        )
        indices = r"[0-9]+\s+[0-9]+" + r"\s+" * bool(value) if layout == "coordinate" else ""
        entry_pattern = re.compile(indices + value)
        entries = [pair for pair in enumerate(lines, 1) if pair[1] and pair[1][0] != "%"][1:]
        for line_number, line in entries:
            if not entry_pattern.fullmatch(line):
                raise BadInput(f"line {line_number} is not a Matrix Market {field} entry")
        if layout == "coordinate" and entry_count != len(entries):
            raise BadInput(f"the header declares {entry_count} entries, but {len(entries)} follow")
        if not row_count or not column_count:
            raise BadInput("the matrix is empty")
        array = _convert_small_to_dense(mmread(io.BytesIO(data)))
    # SciPy sums repeated entries, but a pattern has no values.
    return (array != 0).astype(np.uint8) if field == "pattern" else array


def _parse_matlab(data: bytes) -> tuple[Any, str]:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        raise BadInput("MAT-file version 7.3 is not supported: save the matrix with -v7")
    with translate_parser_errors("MATLAB"):
        variables = whosmat(io.BytesIO(data))
        shapes = {
            name: shape
            for name, shape, matlab_class in variables
            if matlab_class not in ("char", "cell", "struct", "object", "function")
        }
        # Scalars beside a matrix are parameters, such as its size.
        names = [name for name, shape in shapes.items() if shape != (1, 1)] or list(shapes)
        if len(names) != 1:
            raise BadInput(f"expected one numeric matrix, got {len(names)}: {names}")
        shape = shapes[names[0]]
        is_sparse = (names[0], shape, "sparse") in variables
        (require_sparse_size if is_sparse else require_size)(*shape[:2])
        matrix = loadmat(io.BytesIO(data), variable_names=names)[names[0]]
        return _convert_small_to_dense(matrix), names[0]


def convert_workbook(data: bytes, max_bytes: int) -> tuple[str, tuple[str, ...]]:
    """Return the only data sheet as tab-separated text, and the notes for the summary."""
    import zipfile

    with translate_parser_errors("xlsx"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            raise BadInput("the zip archive is not an xlsx workbook: save the table as xlsx or CSV")
        if sum(member.file_size for member in members) > max_bytes:
            raise TooLarge(f"the uncompressed workbook exceeds {max_bytes // 2**20} MB")
        sheets = _load_sheets(data, use_cached_values=False)
        names = [name for name, rows in sheets.items() if not _is_prose(rows)] or list(sheets)
        if len(names) != 1:
            raise BadInput(f"expected one sheet with data, got {len(names)}: {names}")
        sheet_name, rows = names[0], sheets.pop(names[0])
        if formulas := [cell for row in rows for cell in row if cell.data_type == "f"]:
            rows = _load_sheets(data, use_cached_values=True).get(sheet_name, [])
            evaluated = {cell.coordinate for row in rows for cell in row if cell.value is not None}
            for cell in formulas:
                if cell.coordinate not in evaluated:
                    raise BadInput(f"cell {cell.coordinate} has a formula without a stored value")
    column_count = max(map(len, rows))
    stream = io.StringIO()
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(
        [*map(_format_cell, row), *[""] * (column_count - len(row))] for row in rows
    )
    return stream.getvalue(), (
        f"sheet: {sheet_name!r}",
        *(f"ignored: sheet {name!r}" for name in sheets),
    )


def _is_prose(rows: list[Any]) -> bool:
    """Return whether each row is at most one cell of text, as on a sheet of instructions."""
    texts = [list(filter(None, map(_format_cell, row))) for row in rows]
    return all(
        len(row) == 1 and is_text(row[0]) and re.match(r"[^\W\d]{2}|\w \w\w", row[0])
        for row in filter(None, texts)
    )


def _load_sheets(data: bytes, use_cached_values: bool) -> dict[str, list[Any]]:
    """Return the rows of each non-empty sheet."""
    import warnings

    from openpyxl import load_workbook

    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # The warnings concern styles and extensions.
        workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=use_cached_values)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs store a range that omits rows.
            rows = list(sheet.iter_rows())
            if any(cell.value is not None for row in rows for cell in row):
                sheets[sheet.title] = rows
    return sheets


def _format_cell(cell: Any) -> str:
    if cell.value is None:
        return ""
    # The number format 00000 displays the integer 11 as the bit string 00011.
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))
    return " ".join(str(cell.value).split())
