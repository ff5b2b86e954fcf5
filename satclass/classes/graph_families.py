"""Balls in an undirected graph."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from typing import Annotated, Any

import numpy as np

from satclass.classes.bitmasks import pack_mask, unpack_masks
from satclass.classes.bliss import import_graph_type
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.matrix_conversion import pack_rows, require_size, sort_naturally

#: An undirected graph. On the command line it is a file.
Graph = Annotated[Any, "graph"]


def graph_balls(graph: Graph, radius: int | None = None) -> ConceptClass:
    """The balls of an undirected graph: of every radius from 0, or of one radius.

    The points are the vertices, and each edge has length 1.

    Args:
        graph: Edges as pairs, where a 1-tuple adds a vertex; a mapping from each vertex to its
            neighbours; a NetworkX graph; or the result of `read_class(path, form="edges")`.
        radius: The radius of all balls. None selects every radius.

    Returns:
        The distinct balls. Each is named B(centre,radius), after its first centre.

    Raises:
        BadInput: `graph` is empty, directed or malformed, or `radius` is negative.
        TooLarge: The class exceeds the size limits.

    >>> graph_balls([("a", "b"), ("b", "c")], radius=1).rows
    ['110', '111', '011']
    """
    if radius is not None and radius < 0:
        raise BadInput(f"radius must be >= 0, got {radius}")
    is_class = isinstance(graph, ConceptClass)
    names, edges = _parse_neighbourhoods(graph) if is_class else _parse_edges(graph)
    network = import_graph_type()(len(names), edges)
    ball_names: dict[int, str] = {}
    for centre, name in enumerate(names):
        distances = np.array(network.distances(centre)[0])
        eccentricity = int(distances[np.isfinite(distances)].max())
        for ball_radius in range(eccentricity + 1) if radius is None else [radius]:
            mask = pack_mask(distances <= min(ball_radius, eccentricity))
            ball_names.setdefault(mask, f"B({name},{ball_radius})")
        require_size(len(ball_names), len(names))
    return ConceptClass(unpack_masks(ball_names, len(names)), ball_names.values(), names)


def _parse_neighbourhoods(neighbourhoods: ConceptClass) -> tuple[list[str], list[list[int]]]:
    """Return the vertices and edges of a symmetric matrix whose equal rows were merged."""
    # By symmetry, the i-th distinct column belongs to the vertices that share the i-th row.
    indices: dict[bytes, int] = {}
    rows = [indices.setdefault(key, len(indices)) for key in pack_rows(neighbourhoods.matrix.T)]
    require_size(len(rows), len(rows))
    if len(indices) == len(neighbourhoods):
        adjacency = neighbourhoods.matrix[rows]
        if (adjacency == adjacency.T).all():
            return neighbourhoods.column_names, np.argwhere(np.triu(adjacency, 1)).tolist()
    raise BadInput("graph must be undirected, but its adjacency matrix is not symmetric")


def _parse_edges(graph: Any) -> tuple[list[str], list[list[int]]]:
    """Return the vertex names, and the edges as pairs of indices."""
    if isinstance(graph, str | bytes | PathLike) or not isinstance(graph, Iterable):
        raise BadInput(f'graph must list edges, got {graph!r}: use read_class(path, form="edges")')
    if hasattr(graph, "is_directed") and graph.is_directed():
        raise BadInput("graph must be undirected: use graph.to_undirected()")
    graph = getattr(graph, "adj", graph)
    if isinstance(graph, Mapping):
        edges: list[tuple[Any, ...]] = [(vertex,) for vertex in graph]
        edges += [(vertex, other) for vertex in graph for other in _parse_vertices(graph[vertex])]
    else:
        edges = list(map(_parse_vertices, graph))
    for edge in edges:
        if not 1 <= len(edge) <= 2:
            raise BadInput(f"an edge must have 2 vertices, got {edge!r}")
    names = sort_naturally({str(vertex) for edge in edges for vertex in edge})
    if not names:
        raise BadInput("graph must have at least one vertex")
    if len(names) != len({vertex for edge in edges for vertex in edge}):
        raise BadInput(
            "graph has distinct vertices that print equally, or the reverse: 1, '1', 1.0"
        )
    require_size(len(names), len(names))
    indices = {name: index for index, name in enumerate(names)}
    return names, [[indices[str(vertex)] for vertex in edge] for edge in edges if len(edge) == 2]


def _parse_vertices(vertices: Any) -> tuple[Any, ...]:
    if isinstance(vertices, Iterable) and not isinstance(vertices, str):
        vertices = tuple(vertices)
        if all(isinstance(vertex, Hashable) for vertex in vertices):
            return vertices
    raise BadInput(f"an edge or a neighbourhood must list vertices, got {vertices!r}")
