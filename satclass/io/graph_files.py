"""graph6, sparse6, GML and GraphML files, parsed by NetworkX."""

import re
from typing import Any

from satclass.errors import BadInput
from satclass.io.grid import NamedMatrix, translate_parser_errors
from satclass.io.sets_and_edges import create_adjacency_matrix
from satclass.model.matrix_conversion import require_sparse_size

_SUFFIXES = {".g6": "graph6", ".s6": "sparse6", ".gml": "GML", ".graphml": "GraphML"}
_SIGNATURES = {
    "graph6": re.compile(r"\s*+>>graph6<<"),
    "sparse6": re.compile(r"\s*+(>>sparse6<<|(:[?-~]++\s*+)++\Z)"),
    "digraph6": re.compile(r"\s*+(>>digraph6<<|(&[?-~]++\s*+)++\Z)"),
    "GML": re.compile(r"(\s*+(#|Creator\b|Version\b).*+)*+\s*+graph\s*+\[\s*+[A-Za-z#]"),
    "GraphML": re.compile(r"(\s*+<[?!][^>]*+>)*+\s*+<graphml\b"),
}
_GRAPH6_LINES = re.compile(r"\s*+([?-~]++[ \t]*+(\n\s*+|\Z))++\Z")
_GRAPH6_OFFSET = ord("?")


def detect_graph_format(text: str, suffix: str) -> str | None:
    """Return the name of the graph format of `text`, or None."""
    for format_name, signature in _SIGNATURES.items():
        if signature.match(text):
            return format_name
    if _GRAPH6_LINES.match(text) and all(map(_has_graph6_length, text.split())):
        return "graph6"
    return _SUFFIXES.get(suffix)


def parse_graph(text: str, format_name: str) -> NamedMatrix:
    """Return the adjacency matrix of the only graph in `text`. Attributes are ignored."""
    import networkx

    with translate_parser_errors(format_name):
        if format_name == "GML":
            graph = networkx.parse_gml(text, label=None)
        elif format_name == "GraphML":
            _require_one_graph(len(re.findall(r"<graph[\s>/]", text)))
            graph = networkx.parse_graphml(text)
        else:
            graph = _parse_graph6_line(text, format_name)
    if graph.is_directed():
        for source, target in graph.edges():
            if not graph.has_edge(target, source):
                raise BadInput(
                    f"the graph is directed: the edge from {source!r} to {target!r} has no "
                    "reverse. For out-neighbourhoods, supply the adjacency matrix without --from"
                )
    names = [str(data.get("label", data.get("name", node))) for node, data in graph.nodes.items()]
    matrix = create_adjacency_matrix(list(graph), graph.edges())
    return NamedMatrix(matrix, names, names, (f"format: {format_name}",))


def _parse_graph6_line(text: str, format_name: str) -> Any:
    import networkx

    if format_name == "digraph6":
        raise BadInput("digraph6 is not supported: supply the adjacency matrix without --from")
    lines = re.sub(">>(graph|sparse)6<<", "", text).split()
    _require_one_graph(len(lines))
    if not re.fullmatch(":?[?-~]+", lines[0]):
        raise BadInput(f"invalid {format_name} data: a character is outside the range ? to ~")
    vertex_count, _ = _decode_vertex_count(lines[0].removeprefix(":"))
    require_sparse_size(vertex_count, vertex_count)
    parse = networkx.from_sparse6_bytes if lines[0][0] == ":" else networkx.from_graph6_bytes
    return parse(lines[0].encode())


def _require_one_graph(graph_count: int) -> None:
    if graph_count != 1:
        raise BadInput(f"the file has {graph_count} graphs, and exactly one is required")


def _decode_vertex_count(line: str) -> tuple[int, int]:
    """Return the vertex count and the length of its encoding, without building the graph."""
    start, stop = (2, 8) if line.startswith("~~") else (1, 4) if line.startswith("~") else (0, 1)
    digits = reversed(line[start:stop].encode())
    return sum((digit - _GRAPH6_OFFSET) << 6 * index for index, digit in enumerate(digits)), stop


def _has_graph6_length(line: str) -> bool:
    vertex_count, prefix_length = _decode_vertex_count(line)
    pair_count = vertex_count * (vertex_count - 1) // 2
    return vertex_count > 0 and len(line) == prefix_length + (pair_count + 5) // 6
