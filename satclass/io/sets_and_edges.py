"""Concepts given as sets of points, as integer codes, or as the neighbourhoods of an edge list."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from satclass.errors import BadInput
from satclass.io.cell_values import is_number, is_text, normalize_cell, parse_number
from satclass.io.grid import Grid, NamedMatrix, Row, describe_lines, quote_cell
from satclass.model.matrix_conversion import (
    convert_to_matrix,
    create_incidence_matrix,
    require_size,
    require_sparse_size,
    sort_naturally,
)
from satclass.model.sparse_matrix import SparseMatrix

_EDGE_HEADERS = {("source", "target"), ("from", "to"), ("node1", "node2"), ("src", "dst")}
_VERTEX = rb"(?:[1-9][0-9]{0,17}+|0)"
#: Group 1 is the comments and group 2 the delimiter, which must not change.
_INTEGER_EDGES = re.compile(
    rb"((?:(?:#(?: [ -~\t]*+)?|%%(?!%%)[ -~\t]*+)\r?\n)*+)(?=[0-9]++([ \t,]))"
    rb"(?:%b\2%b(?:\r?\n|\Z))++\n*+" % (_VERTEX, _VERTEX)
)
#: Vertex numbers up to this multiple of the input's length are renumbered through a table.
_MAX_LOOKUP_RATIO = 4
_INTEGER_CODE = re.compile("[0-9]{1,4000}|0x[0-9a-f]+|0b[01]+", re.IGNORECASE | re.ASCII)


def parse_sets(
    grid: Grid, header: bool | None, row_names: bool | None, point_count: int | None
) -> NamedMatrix:
    """Return the incidence matrix of the rows of `grid`."""
    if not grid.is_list:
        # A blank line may have been intended as the empty set, which is written {}.
        grid = replace(grid, notes=(*grid.notes, *_describe_gaps(grid)))
    grid = _extract_names(grid, header, row_names)
    _reject_missing_values(grid)
    points = grid.column_names
    if point_count:
        require_sparse_size(len(grid.rows), point_count)
        points = _list_positions(grid.rows, point_count)
    matrix, column_names = create_incidence_matrix(grid.rows, points)
    return NamedMatrix(matrix, grid.row_names, column_names, grid.list_notes())


def parse_integer_codes(
    grid: Grid, header: bool | None, row_names: bool | None, point_count: int | None
) -> NamedMatrix:
    """Return the binary expansion of each cell of `grid`, most significant bit first."""
    grid = _extract_names(grid, header, row_names)
    for line_number, cells in grid.titles:
        if any(map(_INTEGER_CODE.fullmatch, cells)):
            raise BadInput(f"line {line_number} has both text and integers")
    codes = [_parse_code(cell, grid, index) for index, row in enumerate(grid.rows) for cell in row]
    bit_count = max(codes, default=0).bit_length()
    if point_count and point_count < bit_count:
        raise BadInput(f"the largest number has {bit_count} bits, and --width is {point_count}")
    point_count = point_count or max(bit_count, 1)
    require_size(len(codes), point_count)
    matrix = convert_to_matrix([format(code, f"0{point_count}b") for code in codes])
    return NamedMatrix(matrix, grid.row_names, None, grid.list_notes())


def parse_edges(grid: Grid, header: bool | None) -> NamedMatrix:
    """Return the adjacency matrix of an edge list. A row with one vertex adds that vertex."""
    first_row = grid.rows[0]
    if header is None and tuple(cell.lower() for cell in first_row[:2]) in _EDGE_HEADERS:
        header = True
    for index, row in enumerate(grid.rows):
        if index and row and not row[0]:
            raise BadInput(f"{grid.locate_row(index)} has no first vertex")
    # Below a header, further columns are attributes. Without one, they may be more neighbours.
    if header and len(first_row) > 2:
        grid.rows = [row[:2] if len(row) == len(first_row) else row for row in grid.rows]
        grid.notes = (*grid.notes, "ignored: columns after 2")
    grid = _split_members(grid)
    vertex_count = None if header is False or grid.is_list else _get_declared_size(grid.rows)
    edges = _skip_titles(grid, header)
    for index, row in enumerate(edges.rows):
        if not 1 <= len(row) <= 2:
            raise BadInput(f"{edges.locate_row(index)} has {len(row)} cells, and an edge has 2")
    if header is None and not grid.is_list and _get_declared_size(edges.rows):
        raise BadInput(
            f"{edges.locate_row(0)} is the vertex and edge counts, or an edge: "
            "use --header or --no-header"
        )
    if all(len(row) == 1 for row in edges.rows):
        raise BadInput(f"the file has no edges: {edges.locate_row(0)} has one vertex")
    _reject_missing_values(edges)
    vertices = set().union(*edges.rows)
    if vertex_count and all(map(str.isdecimal, vertices)):
        require_sparse_size(vertex_count, vertex_count)
        if vertices <= set(positions := _list_positions(edges.rows, vertex_count)):
            vertices = set(positions)
    names = sort_naturally(vertices)
    matrix = create_adjacency_matrix(names, (row for row in edges.rows if len(row) > 1))
    return NamedMatrix(matrix, names, names, edges.list_notes())


def parse_integer_edges(data: bytes) -> NamedMatrix | None:
    """Fast path for comments followed by lines of two integers. Otherwise None."""
    if not (match := _INTEGER_EDGES.fullmatch(data)):
        return None
    ends = np.fromstring(data[match.end(1) :].replace(b",", b" "), np.int64, sep=" ")
    if len(ends) // 2 - 1 in ends[:2]:  # The first line may be a header with the sizes.
        return None
    vertices = np.sort(ends)
    vertices = vertices[np.append(True, vertices[1:] != vertices[:-1])]
    if vertices[-1] < _MAX_LOOKUP_RATIO * len(ends):
        lookup = np.zeros(vertices[-1] + 1, np.int32)
        lookup[vertices] = np.arange(len(vertices))
        ends = lookup[ends]
    else:
        ends = vertices.searchsorted(ends)
    matrix = create_symmetric_matrix(len(vertices), ends.reshape(-1, 2))
    names = list(map(str, vertices.tolist()))
    notes = describe_lines("comments", range(1, match[1].count(b"\n") + 1))
    return NamedMatrix(matrix, names, names, notes)


def create_adjacency_matrix(
    vertices: Sequence[object], edges: Iterable[Sequence[object]]
) -> SparseMatrix:
    """Return the symmetric 0/1 matrix of `edges`, with rows in the order of `vertices`."""
    require_sparse_size(len(vertices), len(vertices))
    indices = {vertex: index for index, vertex in enumerate(vertices)}
    ends = np.fromiter((indices[vertex] for edge in edges for vertex in edge[:2]), np.int32)
    return create_symmetric_matrix(len(vertices), ends.reshape(-1, 2))


def create_symmetric_matrix(vertex_count: int, edges: np.ndarray) -> SparseMatrix:
    """Return the adjacency matrix of `edges`, each of which is a row of two vertex indices."""
    require_sparse_size(vertex_count, vertex_count)
    shape = vertex_count, vertex_count
    return SparseMatrix.from_pairs(edges.ravel(), edges[:, ::-1].ravel(), shape)


def _list_positions(rows: Sequence[Row], count: int) -> list[str]:
    start = int(not any("0" in row for row in rows))
    return [str(position) for position in range(start, start + count)]


def _get_declared_size(rows: Sequence[Row]) -> int | None:
    """Return the vertex count if the first row is consistent with "VERTICES EDGES"."""
    if len(rows) < 3 or list(rows[0][1:]) != [str(len(rows) - 1)]:
        return None
    if not re.fullmatch("[0-9]{1,9}", rows[0][0]):
        return None
    vertex_count, vertices = int(rows[0][0]), set().union(*rows[1:])
    is_upper_bound = all(
        re.fullmatch("[0-9]{1,9}", vertex) and int(vertex) <= vertex_count for vertex in vertices
    )
    is_consistent = len(vertices) == vertex_count or (
        is_upper_bound and len(vertices) < vertex_count
    )
    return vertex_count if is_consistent else None


def _describe_gaps(grid: Grid) -> tuple[str, ...]:
    first, last = grid.line_numbers[0], grid.line_numbers[-1]
    if last - first < len(grid.rows):
        return ()
    return describe_lines("without a set", set(range(first, last)).difference(grid.line_numbers))


def _skip_titles(grid: Grid, header: bool | None, has_names: bool = False) -> Grid:
    """Remove the header, and the lines of text above rows that are all numeric."""
    rows, start = grid.rows, 0
    if header is not False and not grid.is_list:
        is_numeric = [all(map(str.isdecimal, row[has_names:])) for row in rows]
        start = is_numeric.index(True) if any(is_numeric) else 0
        if not all(is_numeric[start:]) or not any(rows[start:]):
            start = 0
        mixed_indices = [index for index in range(start) if any(map(str.isdecimal, rows[index]))]
        if mixed_indices and (not header or mixed_indices[-1]):
            raise BadInput(
                f"{grid.locate_row(mixed_indices[-1])} has both text and numbers: start a title "
                "or a note with '# '"
                + ", or use --no-header if every word names a point"
                * (not header)
            )
    start = max(start, bool(header))
    if not rows[start:]:
        raise BadInput("the file has a header but no data rows")
    titles = list(zip(grid.line_numbers, rows[:start], strict=False))[bool(header) :]
    return replace(
        grid,
        rows=list(rows[start:]),
        line_numbers=grid.line_numbers[start:],
        row_names=grid.row_names and grid.row_names[start:],
        titles=(*grid.titles, *titles),
        notes=(f"header: {grid.locate_row(0)}", *grid.notes) if header else grid.notes,
    )


def _split_members(grid: Grid) -> Grid:
    members = {cell: _split_cell(cell) for cell in set().union(*grid.rows)}
    rows = [[member for cell in row for member in members[cell]] for row in grid.rows]
    return replace(grid, rows=list(rows))


def _split_cell(cell: str) -> list[str]:
    """A cell may be empty, or have several integers, or an integer formatted as 4.0."""
    text = normalize_cell(cell)
    if re.fullmatch(r"[0-9\s,;]*|\{\}|\N{EMPTY SET}", text):
        return re.findall("[0-9]+", text)
    number = parse_number(text) if re.fullmatch(r"[0-9.]+([eE][+-][0-9]{1,2})?", text) else None
    return [str(number) if number is not None and number.denominator == 1 else cell]


def _reject_missing_values(grid: Grid) -> None:
    """Among numbered points, NaN is a missing value and not a name."""
    non_integers = {cell for cell in set().union(*grid.rows) if not cell.isdecimal()}
    if non_integers and not any(is_text(cell) or is_number(cell) for cell in non_integers):
        index = next(index for index, row in enumerate(grid.rows) if non_integers.intersection(row))
        raise BadInput(f"{grid.locate_row(index)} has a missing value instead of a point")


def _extract_names(grid: Grid, header: bool | None, row_names: bool | None) -> Grid:
    """Remove titles and names. Column 1 has names if it is distinct text followed by numbers."""
    for line_number, cells in grid.titles:
        if sum(map(str.isdecimal, cells)) > 1:
            raise BadInput(f"line {line_number} has numbers outside the brackets")
    grid = _split_members(grid)
    if row_names is None and grid.has_name_cells:
        row_names = True
    elif row_names is None and not grid.is_list:
        rows = grid.rows[1:] or grid.rows
        members = [cell for row in rows for cell in row[1:]]
        texts = {row[0] for row in rows if row and not row[0].isdecimal()}
        row_names = bool(members) and len(texts) == len(rows) and "".join(members).isdecimal()
    grid = _skip_titles(grid, header, bool(row_names))
    if not row_names:
        return grid
    if header is None and len(grid.rows[0]) == 1 and not grid.is_list:
        raise BadInput(
            f"{grid.locate_row(0)} is a title or a named empty set: use --header or --no-header"
        )
    return replace(
        grid,
        rows=[row[1:] for row in grid.rows],
        row_names=[row[0] if row else "" for row in grid.rows],
        notes=("row names: column 1", *grid.notes),
    )


def _parse_code(cell: str, grid: Grid, row_index: int) -> int:
    if not _INTEGER_CODE.fullmatch(cell):
        location = grid.locate_row(row_index)
        raise BadInput(f"{location}: {quote_cell(cell)} is not a non-negative integer")
    return int(cell, 10 if cell.isdecimal() else 0)
