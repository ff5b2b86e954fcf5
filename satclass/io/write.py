"""Serialization of classes in formats that `read_class` and `read_table` accept."""

import io
import json
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from satclass.errors import BadInput, create_unknown_name_error
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction
from satclass.model.exact_numbers import format_number
from satclass.model.function_class import FunctionClass
from satclass.model.matrix_conversion import make_names_unique
from satclass.util.atomic_write import open_atomically
from satclass.util.text import escape_spreadsheet, replace_control_characters


def _encode_rows(matrix: np.ndarray, delimiter: str = "") -> bytes:
    step = 1 + len(delimiter)
    line_length = matrix.shape[1] * step + (not delimiter)
    characters = np.full((len(matrix), line_length), ord(delimiter or "\n"), dtype=np.uint8)
    characters[:, :-1:step] = matrix + np.uint8(ord("0"))
    characters[:, -1] = ord("\n")
    return characters.tobytes()


def _encode_bits(concepts: ConceptClass) -> bytes:
    return _encode_rows(concepts.matrix)


def _encode_csv(concepts: ConceptClass) -> bytes:
    return _encode_named_csv(
        concepts, _encode_rows(concepts.matrix, ",").decode().splitlines(keepends=True)
    )


def _encode_real_csv(table: FunctionClass) -> bytes:
    if not (table.given_row_names or table.given_column_names):
        return f"{table}\n".encode()
    return _encode_named_csv(
        table, [",".join(map(format_number, row)) + "\n" for row in table.rows]
    )


def _encode_named_csv(table: ConceptClass | FunctionClass, lines: list[str]) -> bytes:
    """The empty first header cell tells the reader that row 1 and column 1 are names."""
    header = ",".join(["", *_format_csv_names(table.column_names)])
    body = map("{},{}".format, _format_csv_names(table.row_names), lines)
    return f"{header}\n{''.join(body)}".encode()


def _format_csv_names(names: list[str]) -> list[str]:
    """Return single-line cells that are non-empty and distinct, as the reader requires."""
    lines = (
        name if name.isalnum() else " ".join(replace_control_characters(name).split())
        for name in names
    )
    unique_names = make_names_unique(map(escape_spreadsheet, lines), len(names), "csv") or []
    return list(map(_quote_csv_cell, unique_names))


def _quote_csv_cell(name: str) -> str:
    return name if name.isalnum() else '"{}"'.format(name.replace('"', '""'))


def _encode_json(concepts: ConceptClass) -> bytes:
    names = {"row_names": concepts.given_row_names, "column_names": concepts.given_column_names}
    data = {"rows": concepts.rows} | {key: value for key, value in names.items() if value}
    return f"{json.dumps(data, indent=1)}\n".encode()


def _encode_npy(concepts: ConceptClass) -> bytes:
    stream = io.BytesIO()
    np.save(stream, concepts.matrix)
    return stream.getvalue()


FORMATS: dict[str, Callable[[ConceptClass], bytes]] = {
    "bits": _encode_bits,
    "csv": _encode_csv,
    "json": _encode_json,
    "npy": _encode_npy,
}


def serialize_class(concepts: Any, format: str | None = None) -> bytes:
    """Serialize `concepts`. The default `format` is "bits", or "csv" with names or real values."""
    if isinstance(concepts, FunctionClass):
        if format not in (None, "csv"):
            raise BadInput(f"a real-valued class requires format csv, got {format!r}")
        return _encode_real_csv(concepts)
    if format == "expression":
        return f"{Construction.from_class(concepts)}\n".encode()
    concepts = (
        concepts.expand() if isinstance(concepts, Construction) else ConceptClass.from_any(concepts)
    )
    has_names = concepts.given_row_names or concepts.given_column_names
    format = format or ("csv" if has_names else "bits")
    if format not in FORMATS:
        raise create_unknown_name_error("format", format, FORMATS)
    return FORMATS[format](concepts)


def write_class(
    concepts: Any, path: str | PathLike[str], format: str | None = None, overwrite: bool = False
) -> None:
    """Write a class to a file atomically.

    Args:
        concepts: A `ConceptClass`, any value that its constructor accepts, or a `FunctionClass`.
        path: The output file. The suffix .gz compresses it.
        format: "bits", "csv", "json", "npy" or "expression". None selects by the suffix of
            `path`, and otherwise "bits", or "csv" for a class with names or real values.
        overwrite: Whether to replace an existing file that has different content.

    Returns:
        None.

    Raises:
        BadInput: `format` is invalid for `concepts`, `path` is not a regular file, or it has
            different content and `overwrite` is false.
        OSError: The file cannot be written.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as directory:
    ...     write_class(["00", "01"], path := Path(directory, "class.txt"))
    ...     path.read_text().split()
    ['00', '01']
    """
    path = Path(path)
    is_gzip = path.suffix.lower() == ".gz"
    suffix = (Path(path.stem) if is_gzip else path).suffix.lower()[1:]
    data = serialize_class(concepts, format or (suffix if suffix in FORMATS else None))
    if is_gzip:
        import gzip

        data = gzip.compress(data, compresslevel=6, mtime=0)
    write_bytes(path, data, overwrite)


def write_bytes(path: Path, data: bytes, overwrite: bool) -> None:
    """Write `data` atomically. A file with different content is replaced only if `overwrite`."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a regular file")
    try:
        with open_atomically(path, replace=overwrite) as stream:
            stream.write(data)
    except FileExistsError:
        if path.read_bytes() != data:
            raise BadInput(f"{path} exists with different content: use --overwrite") from None
