"""The Hasse diagram of the inequalities that hold, with the larger measure above."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from satclass.reports.canvas import (
    FILL_COLOUR,
    MARK_COLOUR,
    TEXT_COLOUR,
    Canvas,
    get_text_width,
    truncate_name,
)
from satclass.runner.census.comparison import Relation

_LAYER_HEIGHT, _BOX_HEIGHT, _BOX_PADDING, _DASH_LENGTH = 70, 24, 16, 5
_LEGEND = (
    "A line joins a measure to a larger one above. Solid: proved. Dashed and =: on these classes"
)


class Edge(NamedTuple):
    smaller: int
    larger: int
    is_proved: bool


def list_nodes_and_edges(
    measures: Sequence[str], pairs: Sequence[Relation]
) -> tuple[list[list[str]], list[Edge]]:
    """Return the sets of measures that are equal, and the inequalities that no others imply.

    Pairs may have been searched on different points, so a chain implies an inequality only if its
    links were searched as far.
    """
    relations = {(pair.left, pair.right): pair for pair in pairs if pair.holds}

    def get_strength(left: str, right: str) -> int:
        pair = relations.get((left, right))
        return 0 if pair is None else len(pair.points) + 1

    nodes: list[list[str]] = []
    for name in measures:
        equal_nodes = (
            node
            for node in nodes
            if get_strength(name, node[0])
            and get_strength(node[0], name)
            and all(
                ((name, other) in relations) == ((node[0], other) in relations)
                and ((other, name) in relations) == ((other, node[0]) in relations)
                for other in measures
                if other not in (name, node[0])
            )
        )
        if node := next(equal_nodes, None):
            node.append(name)
        else:
            nodes.append([name])
    strength = np.array(
        [
            [min(get_strength(left, right) for left in lower for right in upper) for upper in nodes]
            for lower in nodes
        ]
    )
    strict = np.where(strength.T > 0, 0, strength)
    edges = [
        Edge(
            int(smaller),
            int(larger),
            all(relations[names].is_proved for names in product(nodes[smaller], nodes[larger])),
        )
        for smaller, larger in zip(*np.nonzero(strength), strict=True)
        if np.minimum(strict[smaller], strict[:, larger]).max() < strength[smaller, larger]
    ]
    # Two nodes may be equal only on the points of one. A line between them must be a proved one.
    return nodes, [edge for edge in edges if edge.is_proved or strict[edge.smaller, edge.larger]]


def _compute_layout(node_count: int, edges: list[Edge]) -> tuple[np.ndarray, list[list[int]]]:
    """Return the positions of the nodes and then of the bends, and the route of each edge.

    The bends are vertices of their own, because igraph 1.0 misplaces those in `edge_routing`.
    """
    import igraph

    graph = igraph.Graph(node_count, [(edge.larger, edge.smaller) for edge in edges], directed=True)
    layers = [round(y) for _, y in graph.layout_sugiyama().coords]
    routes: list[list[int]] = []
    for edge in edges:
        top, bottom = edge.larger, edge.smaller
        if layers[top] >= layers[bottom]:  # in a cycle, a line would state the converse
            routes.append([])
            continue
        bend_layers = range(layers[top] + 1, layers[bottom])
        routes.append([top, *range(len(layers), len(layers) + len(bend_layers)), bottom])
        layers += bend_layers
    segments = [segment for route in routes for segment in pairwise(route)]
    layout = igraph.Graph(len(layers), segments, directed=True).layout_sugiyama(layers=layers)
    positions = np.array(layout.coords)
    # igraph may put a bend on a node, which would show a false inequality.
    for left, right in pairwise(np.lexsort(positions.T)):
        if layers[left] == layers[right]:
            positions[right, 0] = max(positions[right, 0], positions[left, 0] + 1)
    return positions, routes


def draw_diagram(measures: Sequence[str], pairs: Sequence[Relation], caption: list[str]) -> Canvas:
    nodes, edges = list_nodes_and_edges(measures, pairs)
    labels = [" = ".join(map(truncate_name, node)) for node in nodes]
    widths = [get_text_width(label) + _BOX_PADDING for label in labels]
    positions, routes = _compute_layout(len(nodes), edges)
    positions = (positions - positions.min(axis=0)) * (max(widths) + _BOX_PADDING, _LAYER_HEIGHT)
    positions += max(widths) / 2, _BOX_HEIGHT
    canvas = Canvas([*caption, _LEGEND])
    for edge, route in zip(edges, routes, strict=True):
        for start, end in pairwise(positions[route]):
            _add_segment(canvas, start, end, edge.is_proved)
    for label, width, (x, y) in zip(labels, widths, positions.tolist(), strict=False):
        canvas.add_box(x, y, width, _BOX_HEIGHT, FILL_COLOUR, radius=6)
        canvas.add_text(x, y, label, TEXT_COLOUR)
    return canvas


def _add_segment(canvas: Canvas, start: np.ndarray, end: np.ndarray, is_solid: bool) -> None:
    dash_count = 1 if is_solid else max(int(np.hypot(*(end - start)) / _DASH_LENGTH / 2), 1)
    for x, y, to_x, to_y in np.linspace(start, end, 2 * dash_count).reshape(-1, 4).tolist():
        canvas.add_line(x, y, to_x, to_y, TEXT_COLOUR if is_solid else MARK_COLOUR)
