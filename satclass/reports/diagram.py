"""Named nodes at given positions, joined by labelled edges: as TikZ and as a drawing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satclass.reports.canvas import (
    GREY,
    MARK_COLOUR,
    TEXT_COLOUR,
    WHITE,
    Canvas,
    get_text_width,
    truncate_name,
)
from satclass.util.text import escape_latex, replace_control_characters

NODE_HEIGHT = 22
_UNITS_PER_CM = 45


class Node(NamedTuple):
    name: str
    latex_name: str
    colour: str
    has_border: bool = True


class Edge(NamedTuple):
    source: int
    target: int
    label: str
    #: The position of the label, from 0 at the source to 1 at the target. None omits the label.
    label_fraction: float | None


def get_node_width(name: str) -> int:
    return get_text_width(truncate_name(name)) + 10


@dataclass(frozen=True)
class Diagram:
    nodes: list[Node]
    #: The centre of each node, in canvas units.
    positions: np.ndarray
    edges: list[Edge]
    caption: list[str]

    def render_latex(self) -> str:
        """Return a TikZ picture."""
        lines = [f"% {replace_control_characters(line)}" for line in self.caption]
        lines += [r"% Needs \usepackage{tikz}", r"\begin{tikzpicture}"]
        for index, (x, y) in enumerate(self.positions / _UNITS_PER_CM):
            node = self.nodes[index]
            style = "[draw, rounded corners]" * node.has_border
            lines.append(rf"\node{style} (c{index}) at ({x:.2f}, {-y:.2f}) {{{node.latex_name}}};")
        for source, target, text, fraction in self.edges:
            name = escape_latex(text)
            label = rf"node[pos={fraction}, fill=white, inner sep=1pt] {{\scriptsize {name}}} "
            lines.append(rf"\draw (c{source}) -- {label if fraction else ''}(c{target});")
        return "\n".join([*lines, r"\end{tikzpicture}", ""])

    def create_canvas(self) -> Canvas:
        canvas, positions = Canvas(self.caption), self.positions
        for edge in self.edges:
            (x, y), (to_x, to_y) = positions[edge.source], positions[edge.target]
            canvas.add_line(x, y, to_x, to_y, GREY)
        for source, target, text, fraction in self.edges:
            if fraction:
                x, y = positions[source] + fraction * (positions[target] - positions[source])
                label = truncate_name(text)
                canvas.add_box(x, y, get_text_width(label) + 4, 14, WHITE)
                canvas.add_text(x, y, label, MARK_COLOUR)
        for (x, y), node in zip(positions, self.nodes, strict=True):
            canvas.add_box(x, y, get_node_width(node.name), NODE_HEIGHT, node.colour, radius=6)
            canvas.add_text(x, y, truncate_name(node.name), TEXT_COLOUR)
        return canvas
