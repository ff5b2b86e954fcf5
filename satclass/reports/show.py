"""`show`: a class, a certificate or a graph, in the terminal, in LaTeX or as a picture."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from satclass.errors import BadInput, create_unknown_name_error
from satclass.io.write import write_bytes
from satclass.model.concept_class import ConceptClass
from satclass.reports import certificate_figure
from satclass.reports.canvas import Canvas
from satclass.reports.inclusion_graph import InclusionGraph
from satclass.symmetry.group import Group

#: Each format, with its file extension.
FORMATS = {"text": ".txt", "latex": ".tex", "svg": ".svg", "png": ".png", "pdf": ".pdf"}


class Figure(Protocol):
    @property
    def caption(self) -> list[str]: ...
    def render_text(self) -> str: ...
    def render_latex(self) -> str: ...
    def create_canvas(self) -> Canvas: ...


@dataclass(frozen=True)
class Picture:
    """A figure that prints as text, and that a notebook displays as SVG."""

    figure: Figure
    #: The lines of the caption, also if the figure omits them.
    caption: list[str]

    def text(self) -> str:
        return self.figure.render_text()

    def latex(self) -> str:
        return self.figure.render_latex()

    def svg(self) -> str:
        return self.figure.create_canvas().render_svg()

    def png(self) -> bytes:
        return self.figure.create_canvas().render_png()

    def pdf(self) -> bytes:
        return self.figure.create_canvas().render_pdf()

    def to_bytes(self, format: str) -> bytes:
        if format not in FORMATS:
            raise create_unknown_name_error("format", format, FORMATS)
        content = getattr(self, format)()
        return content if isinstance(content, bytes) else content.encode()

    def save(
        self, path: str | PathLike[str], format: str | None = None, overwrite: bool = False
    ) -> None:
        """Write the picture to `path`. The default `format` follows from its extension."""
        path = Path(path)
        format = format or {suffix: name for name, suffix in FORMATS.items()}.get(
            path.suffix.lower()
        )
        if not format:
            raise BadInput(
                f"unknown extension in path {path}: use {', '.join(FORMATS.values())} or --format"
            )
        write_bytes(path, self.to_bytes(format), overwrite)

    def __repr__(self) -> str:
        return self.text().rstrip("\n")

    def _repr_svg_(self) -> str:
        return self.svg()


def show(
    concepts: Any,
    measure: str | None = None,
    *,
    orbits: str | Group | None = None,
    graph: bool = False,
    caption: bool = True,
    timeout: float | None = None,
) -> Picture:
    """Draw a class: its matrix, a measure's certificate, or its one-inclusion graph.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        measure: the measure whose certificate is marked in the matrix; ldim has a tree.
        orbits: a group, of whose orbits one concept each is shown; "all" for the automorphisms.
        graph: draw the one-inclusion graph instead of the matrix.
        caption: whether the figure starts with its caption.
        timeout: the time limit for `measure` in seconds; None for no limit.

    Returns:
        A picture with the methods `text`, `latex`, `svg`, `png`, `pdf` and `save`.

    Raises:
        BadInput: an argument is invalid, `measure` has no figure, or the options conflict.

    >>> show(["00", "01"])
    2 concepts on 2 points
      1 2
    1 0 0
    2 0 1
    """
    input_class = ConceptClass.from_any(concepts)
    if graph and (measure or orbits):
        raise BadInput(f"graph excludes measure and orbits, got {measure=}, {orbits=}")
    figure = (
        InclusionGraph.from_class(input_class)
        if graph
        else certificate_figure.create_figure(input_class, measure, orbits, timeout)
    )
    return Picture(figure if caption else replace(figure, caption=[]), figure.caption)
