"""Drawing primitives for a one-page vector PDF. Importing this module loads matplotlib."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D

_POINTS_PER_INCH = 72
#: Publishers reject Type 3 fonts, which matplotlib embeds by default.
_TRUETYPE = {"pdf.fonttype": 42}


class PdfPage(Artist):
    """A page whose unit is the point, and whose y-axis points downwards from inside the margin.

    It calls the renderer directly. That is faster than an artist for each shape, and text is never
    parsed as mathematics.
    """

    def __init__(self, size: tuple[int, int], margin: int, font: Path, font_size: int) -> None:
        super().__init__()
        self._size = size
        self._to_page = Affine2D().scale(1, -1).translate(margin, size[1] - margin)
        self._font = FontProperties(fname=font, size=font_size)
        self._operations: list[tuple[str, Callable[[Any, Any], None]]] = []

    def add_box(self, box: Sequence[float], colour: str, radius: int) -> None:
        """Fill `box`, which is (x, y, to_x, to_y)."""
        x, y, to_x, to_y = box
        corners: Any = (
            BoxStyle("round", pad=0, rounding_size=radius) if radius else BoxStyle("square", pad=0)
        )
        self._add_outline(corners(x, y, to_x - x, to_y - y, 1), colour, is_filled=True)

    def add_line(self, ends: Sequence[float], colour: str) -> None:
        """Join the points in `ends`, which is (x, y, to_x, to_y)."""
        self._add_outline(Outline(np.reshape(ends, (2, 2))), colour, is_filled=False)

    def _add_outline(self, outline: Outline, colour: str, is_filled: bool) -> None:
        def draw_outline(renderer: Any, context: Any) -> None:
            context.set_linewidth(0 if is_filled else 1)
            fill = to_rgba(colour) if is_filled else None
            renderer.draw_path(context, outline, self._to_page, fill)

        self._operations.append((colour, draw_outline))

    def add_text(self, x: float, y: float, text: str, colour: str, angle: int) -> None:
        """Add `text`, whose baseline starts at (x, y)."""
        x, y = self._to_page.transform((x, y))

        def draw_text(renderer: Any, context: Any) -> None:
            renderer.draw_text(context, x, y, text, self._font, angle, ismath=False)

        self._operations.append((colour, draw_text))

    def add_image(self, x: float, y: float, image: Any) -> None:
        """Add a Pillow image with its lower left corner at (x, y), and one pixel for each point."""
        x, y = self._to_page.transform((x, y))
        pixels = np.array(image.convert("RGBA"))[::-1]
        self._operations.append(
            ("black", lambda renderer, context: renderer.draw_image(context, x, y, pixels))
        )

    def draw(self, renderer: Any) -> None:
        for colour, operation in self._operations:
            context = renderer.new_gc()
            context.set_foreground(colour)
            operation(renderer, context)
            context.restore()

    def to_bytes(self) -> bytes:
        """Return the file. It depends on neither the date nor the user's matplotlib settings."""
        stream = io.BytesIO()
        with style.context(["default", _TRUETYPE]):
            width, height = (length / _POINTS_PER_INCH for length in self._size)
            figure = Figure(figsize=(width, height))
            figure.add_artist(self)
            figure.savefig(
                stream, format="pdf", dpi=_POINTS_PER_INCH, metadata={"CreationDate": None}
            )
        return stream.getvalue()
