"""Reading of classes and real-valued tables. docs/files.md lists the formats."""

import io
import json
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from satclass.errors import BadInput, TooLarge, create_unknown_name_error
from satclass.io import (
    FORMS,
    GRAPH_FORMS,
    counted_lists,
    graph_files,
    latex,
    matrix_files,
    nested_lists,
    sets_and_edges,
)
from satclass.io.bit_strings import split_bit_strings
from satclass.io.cell_values import is_index_sequence, parse_labels, parse_numbers
from satclass.io.comments import remove_comments
from satclass.io.delimited import parse_delimited
from satclass.io.grid import Grid, NamedMatrix, describe_lines
from satclass.io.header_detection import TableLayout
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction
from satclass.model.function_class import FunctionClass
from satclass.model.matrix_conversion import convert_to_dense, convert_to_matrix, convert_to_sparse
from satclass.util.text import decode_text

Source = str | PathLike[str] | bytes
MAX_BYTES = 2**29
_BLOCK_BYTES = 2**20
_TABLE_FORMS = (None, "bits", "matrix")
#: A UTF-8 byte-order mark and comment lines.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:# [^\r\n]*\r?\n)*")
_NETWORKX_ATTRIBUTES = re.compile(r"(?<=\S) \{('.*)?\}$", re.MULTILINE)


class _Document(NamedTuple):
    """The decoded content of a file: text, or the array or scipy.sparse matrix that it stores."""

    content: Any
    suffix: str
    notes: tuple[str, ...] = ()


def read_class(
    source: Source,
    *,
    transpose: bool = False,
    header: bool | None = None,
    row_names: bool | None = None,
    form: str | None = None,
    width: int | None = None,
    close: str | None = None,
) -> ConceptClass:
    """Read a concept class from a file, or the witness from a record.

    Args:
        source: A path, "-" for standard input, or the content as bytes. It may be gzip data.
        transpose: Whether the file has a column for each concept.
        header: Whether the first row names the columns. None detects it.
        row_names: Whether the first column names the rows. None detects it.
        form: "sets", "ints", "edges", "closed-edges", "bits" or "matrix". None reads a table.
        width: The number of points, if `form` is "sets" or "ints".
        close: A group, such as "rotation". The images of the rows under it are added.

    Returns:
        The class. Its `summary()` names the title, header, row names and comments of the file.

    Raises:
        BadInput: The content is invalid or ambiguous, or has several classes.
        TooLarge: The file or the class exceeds a size limit.
        OSError: The file cannot be opened.

    >>> read_class(b"{000, 011}").rows
    ['000', '011']
    >>> read_class(b"x,y\\n0,1\\n1,1").summary()
    '2 concepts on 2 points (header: line 1)'
    """
    with _prefix_errors(source):
        data = read_bytes(source)
        if form is not None and form not in FORMS:
            raise create_unknown_name_error("form", form, FORMS)
        if width is not None and (form not in ("sets", "ints") or width < 1):
            raise BadInput(f"--width must be >= 1 and requires --from sets or ints, got {width}")
        result = None if form or header or row_names else _parse_uniform_lines(data)
        if form in GRAPH_FORMS and not header and not _has_format_suffix(source):
            result = sets_and_edges.parse_integer_edges(data)
        if result is None and (construction := _parse_construction(data)):
            result = NamedMatrix(construction.expand().matrix, None, None, ())
        if result is None:
            document = _decode_document(data, source)
            result = _parse_graph_or_hypergraph(document, form, header, width)
            result = result or _parse_rows(document, form, header, row_names, width)
        matrix, concept_names, point_names, notes = result
        if form == "closed-edges" and isinstance(matrix, np.ndarray):
            np.fill_diagonal(matrix, 1)
        elif form == "closed-edges":
            matrix = convert_to_sparse(matrix).add_ones(*np.diag_indices(len(matrix)))
        if transpose:
            matrix, concept_names, point_names = matrix.T, point_names, concept_names
        concepts = ConceptClass(
            matrix, _drop_default_names(concept_names), _drop_default_names(point_names)
        )
        if close:
            from satclass.classes.operations import closure

            concepts = closure(concepts, close)
        concepts.source_notes = notes
        return concepts


def read_class_or_construction(source: Source, **options: Any) -> ConceptClass | Construction:
    """Like `read_class`, but return the construction in a file without expanding it."""
    with _prefix_errors(source):
        data = read_bytes(source)
        if not options and (construction := _parse_construction(data)):
            return construction
    return read_class(data if str(source) == "-" else source, **options)


def _parse_construction(data: bytes) -> Construction | None:
    with suppress(UnicodeError, json.JSONDecodeError, RecursionError):
        document = json.loads(data) if b"{" in data[:64] else None
        if isinstance(document, dict) and isinstance(document.get("construction"), dict):
            return Construction(document["construction"])
    return None


def read_classes(source: Source, **options: Any) -> list[ConceptClass]:
    """Read every class of a record that `--all` wrote, or the single class of any other file.

    Args:
        source: As for `read_class`.
        **options: The keyword arguments of `read_class`, applied to each class.

    Returns:
        The classes, in the order of the file.

    Raises:
        BadInput, TooLarge, OSError: As for `read_class`.

    >>> [concepts.rows for concepts in read_classes(b'{"witnesses": [["00"], ["01", "10"]]}')]
    [['00'], ['01', '10']]
    """
    with _prefix_errors(source):
        data = read_bytes(source)
        content = _decode_document(data, source).content
        if isinstance(content, str) and (witnesses := nested_lists.list_witnesses(content)):
            return [read_class(json.dumps(rows).encode(), **options) for rows in witnesses]
    return [read_class(data if str(source) == "-" else source, **options)]


def read_table(
    source: Source,
    *,
    transpose: bool = False,
    header: bool | None = None,
    row_names: bool | None = None,
    **options: Any,
) -> FunctionClass:
    """Read a table of real numbers exactly, with a row for each function.

    Args:
        source: A path, "-" for standard input, or the content as bytes. It may be gzip data.
        transpose: Whether the file has a column for each function.
        header: Whether the first row names the columns. None detects it.
        row_names: Whether the first column names the rows. None detects it.
        **options: `form`, `width` and `close`, as for `read_class`.

    Returns:
        The table, with `Fraction` values. Equal rows are retained.

    Raises:
        BadInput: A cell is not a finite number, or the content is invalid or ambiguous.
        TooLarge: The file exceeds the size limit.
        OSError: The file cannot be opened.

    >>> read_table(b"0.1 1/3").rows
    [(Fraction(1, 10), Fraction(1, 3))]
    """
    form = options.get("form")
    if form not in _TABLE_FORMS or any(value for key, value in options.items() if key != "form"):
        concepts = read_class(
            source, transpose=transpose, header=header, row_names=row_names, **options
        )
        table = FunctionClass(
            concepts.matrix.tolist(), concepts.given_row_names, concepts.given_column_names
        )
        table.source_notes = concepts.source_notes
        return table
    with _prefix_errors(source):
        document = _decode_document(read_bytes(source), source)
        if format_name := _detect_format(document, header):
            raise _create_form_error(format_name)
        grid = _extract_values(document, form, TableLayout(header, row_names, is_real_valued=True))
        rows: Any = parse_numbers(grid)
        names = [_drop_default_names(grid.row_names), _drop_default_names(grid.column_names)]
        if transpose:
            rows, names = zip(*rows, strict=True), names[::-1]
        table = FunctionClass(rows, *names)
        table.source_notes = grid.list_notes()
        return table


def read_bytes(source: Source) -> bytes:
    """Return the content of `source`, decompressed if it is gzip data."""
    if isinstance(source, bytes):
        data = source
    elif str(source) == "-":
        data = _read_limited(sys.stdin.buffer)
    else:
        with open(source, "rb") as stream:
            data = _read_limited(stream)
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip

    try:
        return _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"invalid gzip data: {error}") from None


def _read_limited(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    blocks = []
    while block := stream.read(_BLOCK_BYTES):
        blocks.append(block)
        if len(blocks) * _BLOCK_BYTES > MAX_BYTES:
            raise TooLarge(f"the file exceeds the limit of {MAX_BYTES // 2**20} MB")
    return b"".join(blocks)


@contextmanager
def _prefix_errors(source: Source) -> Iterator[None]:
    """Prefix the message of a BadInput with the file name."""
    try:
        yield
    except BadInput as error:
        if isinstance(source, bytes):
            raise
        name = "standard input" if str(source) == "-" else source
        raise type(error)(f"{name}: {error}") from None


def _drop_default_names(names: Sequence[str] | None) -> Sequence[str] | None:
    """Return None if `names` is 1, 2, 3, ..., which is the default."""
    return None if not names or (names[0] == "1" and is_index_sequence(names)) else names


def _parse_uniform_lines(data: bytes) -> NamedMatrix | None:
    """Fast path for equally long lines of 0 and 1 with at most one delimiter. Otherwise None."""
    preamble = _PREAMBLE.match(data)
    comment_count = preamble[0].count(b"\n") if preamble else 0
    data = data[preamble.end() if preamble else 0 :].rstrip() + b"\n"
    data = data.replace(b"\r\n", b"\n") if b"\r" in data else data
    line_length = data.find(b"\n") + 1
    if line_length < 6 or len(data) % line_length:  # A short first line may be the header "0,1".
        return None
    lines = np.frombuffer(data, dtype=np.uint8).reshape(-1, line_length)
    step = 2 if data[1] in b" \t,;" else 1
    labels = lines[:, :-1:step] - np.uint8(ord("0"))
    has_delimiters = step == 1 or (lines[:, 1:-1:2] == data[1]).all()
    if labels.max() > 1 or not has_delimiters or (lines[:, -1] != ord("\n")).any():
        return None
    return NamedMatrix(labels, notes=describe_lines("comments", range(1, comment_count + 1)))


def _get_suffix(source: Source) -> str:
    name = "" if isinstance(source, bytes) else Path(source).name.lower()
    return Path(name.removesuffix(".gz")).suffix


def _has_format_suffix(source: Source) -> bool:
    """Return whether the suffix would identify a graph or hypergraph format for lines of pairs."""
    return bool(_detect_format(_Document("1 2", _get_suffix(source)), None))


def _decode_document(data: bytes, source: Source) -> _Document:
    suffix = _get_suffix(source)
    if parsed := matrix_files.parse_array(data, suffix):
        return _Document(parsed[0], suffix, parsed[1])
    if data.startswith(matrix_files.ZIP_SIGNATURE):
        text, notes = matrix_files.convert_workbook(data, MAX_BYTES)
        return _Document(text, suffix, notes)
    text = decode_text(data)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _Document(text, suffix)


def _detect_format(document: _Document, header: bool | None) -> str | None:
    """Return the graph or hypergraph format that the signature or the suffix identifies."""
    text, suffix, _ = document
    if not isinstance(text, str):
        return None
    format_name = counted_lists.detect_problem_format(text)
    format_name = format_name or graph_files.detect_graph_format(text, suffix)
    if format_name or header is False:
        return format_name
    if suffix in counted_lists.HMETIS_SUFFIXES:
        return "hMETIS"
    is_metis = suffix in counted_lists.METIS_SUFFIXES and counted_lists.has_count_line(text)
    return "METIS" if is_metis else None


def _create_form_error(format_name: str) -> BadInput:
    if format_name in ("PACE", "hMETIS"):
        return BadInput(f"the file is a hypergraph in {format_name} format: use --from sets")
    return BadInput(
        f"the file is a graph in {format_name} format: use --from edges or --from closed-edges"
    )


def _parse_graph_or_hypergraph(
    document: _Document, form: str | None, header: bool | None, width: int | None
) -> NamedMatrix | None:
    """Return the matrix of a file in a graph or hypergraph format, or None for any other file."""
    text = document.content
    if not isinstance(text, str):
        return _convert_adjacency_matrix(text, document.notes) if form in GRAPH_FORMS else None
    format_name = _detect_format(document, header)
    if format_name is None:
        result = _parse_unmarked_metis(text, form, header)
    elif format_name in ("PACE", "hMETIS"):
        if form not in (None, "sets"):
            raise _create_form_error(format_name)
        is_pace = format_name == "PACE"
        result = (counted_lists.parse_pace_hypergraph if is_pace else counted_lists.parse_hmetis)(
            text
        )
    elif form not in GRAPH_FORMS:
        raise _create_form_error(format_name)
    elif format_name == "DIMACS":
        result = counted_lists.parse_dimacs(text)
    elif format_name == "METIS":
        result = counted_lists.parse_metis(text)
    else:
        result = graph_files.parse_graph(text, format_name)
    if result and width and width != (point_count := result.matrix.shape[1]):
        raise BadInput(f"the header declares {point_count} points, and --width is {width}")
    return result


def _parse_unmarked_metis(text: str, form: str | None, header: bool | None) -> NamedMatrix | None:
    """Parse an hMETIS or METIS file that has no identifying suffix, or return None."""
    if header is False or not counted_lists.has_count_line(text):
        return None
    if form == "sets":
        is_ambiguous = not text.lstrip().startswith("%")
        return counted_lists.parse_if_consistent(
            counted_lists.parse_hmetis, text, header, is_ambiguous
        )
    if form in GRAPH_FORMS:
        is_ambiguous = not re.search(r"^[ \t]*+([0-9]++[ \t]++){2}[0-9]", text, re.MULTILINE)
        return counted_lists.parse_if_consistent(
            counted_lists.parse_metis, text, header, is_ambiguous
        )
    return None


def _convert_adjacency_matrix(array: Any, notes: tuple[str, ...]) -> NamedMatrix | None:
    """Return the graph of the non-zero entries, or None if `array` is an edge list."""
    if array.dtype.kind == "U" or array.ndim == 1:
        return None
    values = array[array != 0] if isinstance(array, np.ndarray) else array.tocsr().data
    is_binary = bool(((values == 0) | (values == 1)).all())
    # A .npy array with two columns is always an edge list; it has no format note.
    if array.shape[1] == 2 and not (notes and is_binary):
        return None
    if array.shape[0] != array.shape[1] or not np.isfinite(values).all():
        raise BadInput(f"an adjacency matrix must be square and finite, got shape {array.shape}")
    matrix = array != 0
    if (matrix != matrix.T).sum():
        rows, columns = matrix.nonzero()
        if (rows < columns).any() and (rows > columns).any():
            raise BadInput("the matrix is not symmetric: omit --from to read its rows as concepts")
        matrix, notes = matrix + matrix.T, (*notes, "triangular matrix symmetrized")
    matrix = matrix.view(np.uint8) if isinstance(matrix, np.ndarray) else convert_to_sparse(matrix)
    return NamedMatrix(matrix, notes=notes if is_binary else (*notes, "ignored: weights"))


def _parse_rows(
    document: _Document,
    form: str | None,
    header: bool | None,
    row_names: bool | None,
    width: int | None,
) -> NamedMatrix:
    if not isinstance(document.content, str) and not (form or header or row_names):
        is_array = isinstance(document.content, np.ndarray)
        convert = convert_to_matrix if is_array else convert_to_sparse
        return NamedMatrix(convert(document.content), notes=document.notes)
    if form in _TABLE_FORMS:
        grid = _extract_values(document, form, TableLayout(header, row_names, is_real_valued=False))
        return NamedMatrix(parse_labels(grid), grid.row_names, grid.column_names, grid.list_notes())
    if form == "sets" and "format: Matrix Market" in document.notes:
        raise BadInput("the file is a matrix: omit --from to read its rows as concepts")
    grid = _tokenize_document(document, form)
    if form in GRAPH_FORMS:
        return sets_and_edges.parse_edges(grid, header)
    parse = sets_and_edges.parse_sets if form == "sets" else sets_and_edges.parse_integer_codes
    return parse(grid, header, row_names, width)


def _extract_values(document: _Document, form: str | None, layout: TableLayout) -> Grid:
    grid = _tokenize_document(document, form)
    is_textual = isinstance(document.content, str) or document.content.dtype.kind == "U"
    if form or (is_textual and not layout.is_named_csv(grid)):
        grid = split_bit_strings(grid, form, layout.row_names, layout.is_real_valued)
    return layout.extract_values(grid)


def _tokenize_document(document: _Document, form: str | None) -> Grid:
    if isinstance(document.content, str):
        grid = _tokenize_text(document.content, form)
    else:
        array = convert_to_dense(document.content).astype(str)
        rows = (array[:, None] if array.ndim == 1 else array).tolist()
        grid = Grid(rows, range(1, len(rows) + 1), unit="row", is_list=True)
    if not grid.rows:
        raise BadInput("the file has no rows")
    grid.notes = (*document.notes, *grid.notes)
    return grid


def _tokenize_text(text: str, form: str | None) -> Grid:
    if latex.is_latex(text):
        return latex.parse_latex(text)
    has_sets = form == "sets" or form in GRAPH_FORMS
    text, comment_lines = remove_comments(text, has_sets, prefix="%" if has_sets else "")
    if form in GRAPH_FORMS:
        text = _NETWORKX_ATTRIBUTES.sub("", text)
    if nested_lists.is_nested_list(text):
        grid = nested_lists.parse_nested_list(text, has_sets)
    else:
        grid = parse_delimited(text, is_ragged=form == "sets")
    grid.notes = (*grid.notes, *describe_lines("comments", comment_lines))
    return grid
