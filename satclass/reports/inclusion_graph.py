"""The one-inclusion graph: two concepts are adjacent if they differ at exactly one point."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from math import sqrt
from typing import Any

import numpy as np

from satclass.classes.bliss import import_graph_type
from satclass.errors import TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.reports.canvas import FILL_COLOUR, Canvas
from satclass.reports.diagram import NODE_HEIGHT, Diagram, Edge, Node, get_node_width
from satclass.util.text import escape_latex, format_count, replace_control_characters

MAX_DRAWN_CONCEPTS = 500
#: With more edges, their points are left out of a drawing.
_MAX_LABELLED_EDGES = 100
#: A concept without a name is shown by its labels, up to this many.
_MAX_NAME_BITS = 12
_GAP = 24
_LABEL_FRACTIONS = np.array([0.5, 0.42, 0.58, 0.34, 0.66])


@dataclass(frozen=True)
class InclusionGraph:
    names: list[str]
    points: list[str]
    #: The row with label 0, the row with label 1, and the point where they differ.
    edges: list[tuple[int, int, int]]
    caption: list[str]

    @classmethod
    def from_class(cls, concepts: ConceptClass) -> "InclusionGraph":
        by_bits = not concepts.given_row_names and concepts.points <= _MAX_NAME_BITS
        names = (
            concepts.rows if by_bits else list(map(replace_control_characters, concepts.row_names))
        )
        points = list(map(replace_control_characters, concepts.column_names))
        codes, last = concepts.codes, concepts.points - 1
        row_index = {code: row for row, code in enumerate(codes)}
        edges = sorted(
            (row_index[lower], upper, point)
            for upper, point in np.argwhere(concepts.matrix).tolist()
            if (lower := codes[upper] ^ 1 << (last - point)) in row_index
        )
        legend = f"The one-inclusion graph has {format_count(len(edges), 'edge')}"
        return cls(names, points, edges, [concepts.summary(include_source_notes=False), legend])

    def render_text(self) -> str:
        edges = (
            f"{self.names[a]} -- {self.names[b]}  at {self.points[x]}" for a, b, x in self.edges
        )
        connected_rows = {row for edge in self.edges for row in edge[:2]}
        isolated_names = (name for row, name in enumerate(self.names) if row not in connected_rows)
        return "\n".join([*self.caption, *edges, *isolated_names, ""])

    def render_latex(self) -> str:
        return self._create_diagram().render_latex()

    def create_canvas(self) -> Canvas:
        return self._create_diagram().create_canvas()

    def _create_diagram(self) -> Diagram:
        edges = [
            Edge(source, target, self.points[point], fraction)
            for (source, target, point), fraction in zip_longest(
                self.edges, self._select_label_fractions()
            )
        ]
        nodes = [Node(name, escape_latex(name), FILL_COLOUR) for name in self.names]
        return Diagram(nodes, self._positions, edges, self.caption)

    def _select_label_fractions(self) -> list[float]:
        """Return the position of each label along its edge: 0.5, unless that is occupied."""
        occupied, fractions = self._positions, []
        for source, target, _ in self.edges if len(self.edges) <= _MAX_LABELLED_EDGES else ():
            candidates = occupied[source] + _LABEL_FRACTIONS[:, None] * (
                occupied[target] - occupied[source]
            )
            clearance = np.linalg.norm(candidates[:, None] - occupied, axis=2).min(axis=1)
            best = np.minimum(clearance, NODE_HEIGHT).argmax()
            occupied = np.vstack([occupied, candidates[best]])
            fractions.append(_LABEL_FRACTIONS[best])
        return fractions

    @cached_property
    def _positions(self) -> np.ndarray:
        """The node positions. Components are laid out separately, and packed in rows by size."""
        if len(self.names) > MAX_DRAWN_CONCEPTS:
            raise TooLarge(
                f"a drawing has at most {MAX_DRAWN_CONCEPTS} concepts, got {len(self.names)}: "
                "use --format text"
            )
        graph = import_graph_type()(len(self.names), [edge[:2] for edge in self.edges])
        component = np.array(graph.connected_components())
        components = [np.flatnonzero(component == index) for index in range(component.max() + 1)]
        node = np.array([max(map(get_node_width, self.names)), NODE_HEIGHT])
        positions = np.zeros((len(self.names), 2))
        for rows in components:
            positions[rows] = _compute_layout(graph.induced_subgraph(rows.tolist())) * (
                node[0] + 2 * _GAP
            )
        sizes = [positions[rows].max(axis=0) + node + _GAP for rows in components]
        width = max(400, 1.3 * sqrt(sum(size.prod() for size in sizes)))
        x = y = bottom = 0.0
        for rows, size in sorted(
            zip(components, sizes, strict=True), key=lambda part: -len(part[0])
        ):
            if x and x + size[0] > width:
                x, y = 0.0, bottom
            positions[rows] += node / 2 + (x, y)
            x, bottom = x + size[0], max(bottom, y + size[1])
        return positions.round()


def _compute_layout(graph: Any) -> np.ndarray:
    """Kamada and Kawai's layout of a connected graph, on its long side. An edge is about 1."""
    if not graph.ecount():
        return np.zeros((1, 2))
    # A fixed start gives the same picture each time.
    start = np.random.default_rng(0).random((graph.vcount(), 2)) * sqrt(graph.vcount())
    positions = np.array(graph.layout_kamada_kawai(seed=start.tolist()))
    positions -= positions.mean(axis=0)
    positions = positions @ np.linalg.svd(positions, full_matrices=False).Vh.T
    source, target = np.array(graph.get_edgelist()).T
    positions /= np.median(np.linalg.norm(positions[source] - positions[target], axis=1))
    return (positions - positions.min(axis=0)) * max(
        1, np.log2(graph.ecount() / graph.vcount() + 1)
    )
