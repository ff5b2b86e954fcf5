"""Formats whose first line declares their sizes: DIMACS, PACE, METIS and hMETIS."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satclass.errors import BadInput
from satclass.io.grid import NamedMatrix, describe_lines, quote_cell
from satclass.io.sets_and_edges import create_adjacency_matrix
from satclass.model.matrix_conversion import require_sparse_size
from satclass.model.sparse_matrix import SparseMatrix

METIS_SUFFIXES = (".graph", ".metis")
HMETIS_SUFFIXES = (".hgr", ".hmetis")
_COMMENT = re.compile(r"[ \t]*+(?:[%#]|c(?!\S))")
_COMMENT_LINES = rf"(?:\s*+{_COMMENT.pattern}.*+)*+\s*+"
_PROBLEM_LINE = re.compile(
    rf"{_COMMENT_LINES}p[ \t]++([a-z]{{2}}\w*+)([ \t]++[0-9]{{1,9}}){{2}}(?!\S)"
)
_COUNT_LINE = re.compile(rf"{_COMMENT_LINES}([0-9]{{1,9}}[ \t]*+){{2,4}}+(\n|\Z)")
_HYPERGRAPH_PROBLEMS = ("hs", "htd")


class _Line(NamedTuple):
    number: int
    tokens: list[str]

    def parse_integers(self, start: int = 0) -> list[int]:
        for token in self.tokens[start:]:
            if not token.isdecimal() or len(token) > 18:
                raise BadInput(
                    f"line {self.number}: {quote_cell(token)} is not a non-negative integer"
                )
        return list(map(int, self.tokens[start:]))

    def parse_vertices(self, vertex_count: int, start: int = 0, step: int = 1) -> list[int]:
        vertices = self.parse_integers(start)[::step]
        for vertex in vertices:
            if not 1 <= vertex <= vertex_count:
                raise BadInput(f"line {self.number}: vertex {vertex} is not in 1..{vertex_count}")
        return vertices


def detect_problem_format(text: str) -> str | None:
    """Return "PACE" for a hypergraph or "DIMACS" for a graph with a "p" line, else None."""
    match = _PROBLEM_LINE.match(text)
    if not match:
        return None
    if match[1] in ("cnf", "wcnf"):
        raise BadInput("the file is a DIMACS CNF formula, not a class")
    return "PACE" if match[1] in _HYPERGRAPH_PROBLEMS else "DIMACS"


def parse_dimacs(text: str) -> NamedMatrix:
    """Return the adjacency matrix of a DIMACS or PACE graph."""
    header, lines, notes = _split_lines(text, "DIMACS")
    vertex_count, edge_count = map(int, header.tokens[2:4])
    require_sparse_size(vertex_count, vertex_count)
    edges = []
    for line in lines:
        edges.append(line.parse_vertices(vertex_count, start=line.tokens[0] == "e"))
        if len(edges[-1]) != 2:
            raise BadInput(f"line {line.number} has {len(edges[-1])} vertices, and an edge has 2")
    # Published files count an edge once or twice, and list it once or twice.
    if len(edges) != 2 * edge_count and 2 * len(edges) != edge_count:
        _require_count(header, edge_count, len(edges), "edges")
    return NamedMatrix(create_adjacency_matrix(range(1, vertex_count + 1), edges), notes=notes)


def parse_pace_hypergraph(text: str) -> NamedMatrix:
    """Return the incidence matrix of a "p hs" or "p htd" file, with a row for each hyperedge."""
    header, lines, notes = _split_lines(text, "PACE")
    vertex_count, edge_count = map(int, header.tokens[2:4])
    _require_count(header, edge_count, len(lines), "hyperedges")
    has_edge_ids = header.tokens[1] == "htd"
    names = [line.tokens[0] for line in lines] if has_edge_ids else None
    matrix = _create_incidence_matrix(lines, vertex_count, start=has_edge_ids)
    return NamedMatrix(matrix, names, notes=notes)


def parse_hmetis(text: str) -> NamedMatrix:
    """Return the incidence matrix of an hMETIS file, with a row for each hyperedge."""
    header, lines, notes = _split_lines(text, "hMETIS")
    counts = header.parse_integers()
    if len(counts) not in (2, 3) or counts[2:] not in ([], [0], [1], [10], [11]):
        raise BadInput(f"line {header.number}: expected the hMETIS header 'EDGES VERTICES [FMT]'")
    edge_count, vertex_count, flags = [*counts, 0][:3]
    has_vertex_weights, has_edge_weights = divmod(flags, 10)
    _require_count(header, edge_count + vertex_count * has_vertex_weights, len(lines), "lines")
    matrix = _create_incidence_matrix(lines[:edge_count], vertex_count, start=has_edge_weights)
    return NamedMatrix(matrix, notes=(*notes, "ignored: weights") if flags else notes)


def parse_metis(text: str) -> NamedMatrix:
    """Return the adjacency matrix of a METIS file. A blank line is an isolated vertex."""
    header, lines, notes = _split_lines(text, "METIS", keep_blank_lines=True)
    counts = header.parse_integers()
    if not 2 <= len(counts) <= 4 or not re.fullmatch("[01]{1,3}", str([*counts, 0][2])):
        raise BadInput(
            f"line {header.number}: expected the METIS header 'VERTICES EDGES [FMT [NCON]]'"
        )
    vertex_count, edge_count, flags, weight_count = [*counts, 0, 0][:4]
    has_sizes, has_vertex_weights, has_edge_weights = map(int, f"{flags:03}")
    while len(lines) > vertex_count and not lines[-1].tokens:
        lines.pop()
    _require_count(header, vertex_count, len(lines), "vertices")
    start = has_sizes + has_vertex_weights * max(weight_count, 1)
    matrix = _create_incidence_matrix(lines, vertex_count, start, step=1 + has_edge_weights)
    for source, target in matrix.list_asymmetric_pairs()[:1]:
        raise BadInput(
            f"line {lines[source].number} lists vertex {target + 1}, "
            f"but line {lines[target].number} does not list vertex {source + 1}"
        )
    _require_count(header, edge_count, int(np.less_equal(*matrix.nonzero()).sum()), "edges")
    return NamedMatrix(matrix, notes=(*notes, "ignored: weights") if flags else notes)


def parse_if_consistent(
    parse: Callable[[str], NamedMatrix], text: str, header: bool | None, is_ambiguous: bool
) -> NamedMatrix | None:
    """Return `parse(text)`, or None if `text` is not valid in that format.

    `is_ambiguous` is true if `text` is also a valid plain list. Then `header` must be true.
    """
    try:
        result = parse(text)
    except BadInput:
        return None
    if is_ambiguous and not header:
        line_number = _split_lines(text, "")[0].number
        format_name = result.notes[0].removeprefix("format: ")
        raise BadInput(
            f"line {line_number} is the {format_name} header or a data row: "
            "use --header or --no-header"
        )
    return result


def has_count_line(text: str) -> bool:
    """Return whether the first line after the comments has 2 to 4 integers."""
    return bool(_COUNT_LINE.match(text))


def _split_lines(
    text: str, format_name: str, keep_blank_lines: bool = False
) -> tuple[_Line, list[_Line], tuple[str, ...]]:
    """Return the header, the data lines, and the notes for the summary."""
    lines: list[_Line] = []
    comment_lines = []
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        if _COMMENT.match(line):
            comment_lines.append(number)
        elif (tokens := line.split()) or (keep_blank_lines and lines):
            lines.append(_Line(number, tokens))
    if not lines:
        raise BadInput(f"the {format_name} file has no header")
    notes = (f"format: {format_name}", f"header: line {lines[0].number}")
    return lines[0], lines[1:], (*notes, *describe_lines("comments", comment_lines))


def _require_count(header: _Line, expected: int, actual: int, noun: str) -> None:
    if actual != expected:
        raise BadInput(f"line {header.number} declares {expected} {noun}, but {actual} follow")


def _create_incidence_matrix(
    lines: list[_Line], vertex_count: int, start: int, step: int = 1
) -> SparseMatrix:
    require_sparse_size(len(lines), vertex_count)
    rows = [
        [vertex - 1 for vertex in line.parse_vertices(vertex_count, start, step)] for line in lines
    ]
    return SparseMatrix.from_lists(rows, vertex_count)
