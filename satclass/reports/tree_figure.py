"""A Littlestone tree: a point at each inner node, a label on each edge, a concept at each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from satclass.errors import TooLarge
from satclass.reports.canvas import EMPTY_COLOUR, FILL_COLOUR, Canvas
from satclass.reports.diagram import NODE_HEIGHT, Diagram, Edge, Node, get_node_width
from satclass.reports.matrix_figure import format_latex_name
from satclass.util.text import replace_control_characters

MAX_DRAWN_DEPTH = 9
#: A deeper tree grows to the right, because its leaves would not fit side by side on a page.
_MAX_TOP_DOWN_DEPTH = 4
_LEAF_GAP, _LEVEL_GAP = 14, 44


@dataclass(frozen=True)
class TreeFigure:
    #: The tree of an ldim certificate: {"concept": name}, or {"point": name, "0": tree, "1": tree}.
    tree: dict[str, Any]
    caption: list[str]
    #: The letters before the numbers of concepts and of points that have no names.
    letters: tuple[str, str]

    def render_text(self) -> str:
        """Return a line for each node, indented by its depth, after the label of its edge."""
        lines = list(self.caption)
        for path, role, name in _iterate_nodes(self.tree):
            edge = f"{'  ' * len(path)}{path[-1]}: " if path else ""
            lines.append(f"{edge}{role} {name}")
        return "\n".join([*map(replace_control_characters, lines), ""])

    def render_latex(self) -> str:
        return self._create_diagram().render_latex()

    def create_canvas(self) -> Canvas:
        return self._create_diagram().create_canvas()

    def _create_diagram(self) -> Diagram:
        nodes = {
            path: self._create_node(role, name) for path, role, name in _iterate_nodes(self.tree)
        }
        depth = max(map(len, nodes))
        if depth > MAX_DRAWN_DEPTH:
            raise TooLarge(
                f"a drawn tree has depth at most {MAX_DRAWN_DEPTH}, got {depth}: use --format text"
            )
        # Each node is centred on its leaves: the offset counts leaves, from the first one.
        offsets = [(int(path or "0", 2) + 0.5) * 2 ** (depth - len(path)) - 0.5 for path in nodes]
        levels = list(map(len, nodes))
        node_size = np.array(
            [max(get_node_width(node.name) for node in nodes.values()), NODE_HEIGHT]
        )
        if depth <= _MAX_TOP_DOWN_DEPTH:
            positions = np.column_stack([offsets, levels]) * np.add(
                node_size, (_LEAF_GAP, _LEVEL_GAP)
            )
        else:
            positions = np.column_stack([levels, offsets]) * np.add(
                node_size, (2 * _LEVEL_GAP, _LEAF_GAP)
            )
        indices = {path: index for index, path in enumerate(nodes)}
        edges = [Edge(indices[path[:-1]], indices[path], path[-1], 0.5) for path in nodes if path]
        return Diagram(list(nodes.values()), positions + node_size / 2, edges, self.caption)

    def _create_node(self, role: str, name: str) -> Node:
        is_point = role == "point"
        letter = self.letters[is_point]
        colour = FILL_COLOUR if is_point else EMPTY_COLOUR
        return Node(letter + name, format_latex_name(name, letter), colour, has_border=is_point)


def _iterate_nodes(tree: dict[str, Any], path: str = "") -> Iterator[tuple[str, str, str]]:
    """Yield each node in preorder: the labels on its path, "point" or "concept", and its name."""
    role = "point" if "point" in tree else "concept"
    yield path, role, tree[role]
    for label in "01" if role == "point" else "":
        yield from _iterate_nodes(tree[label], path + label)
