"""Boxes, lines and text below a caption, written as SVG or PDF, or painted as PNG.

Pillow paints the PNG: it starts in a tenth of the time that matplotlib takes.
"""

import io
from base64 import b64encode
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from importlib.util import find_spec
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from satclass.util.text import replace_control_characters

if TYPE_CHECKING:
    from satclass.reports.pdf_page import PdfPage

EMPTY_COLOUR = "#f3f5f8"
TEXT_COLOUR, GREY, WHITE, FILL_COLOUR, MARK_COLOUR = (
    "#111111",
    "#555f6b",
    "#ffffff",
    "#b9d3ee",
    "#c2570c",
)
_FONT_SIZE, _LINE_HEIGHT, _MARGIN, _MAX_NAME_LENGTH = 13, 19, 12, 24
#: The distance from the baseline to the bottom of a line of text.
_DESCENT = 5
#: A PNG has two pixels per unit, unless it would then exceed this many pixels.
_MAX_HIGH_DPI_PIXELS = 4_000_000
_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}


def _get_font_path() -> Path:
    """Return the font that matplotlib ships, without importing matplotlib."""
    package: Any = find_spec("matplotlib")
    return Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"


@cache
def _load_font(scale: int) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(_get_font_path(), _FONT_SIZE * scale)


@lru_cache(maxsize=1024)
def get_text_width(text: str) -> int:
    return ceil(_load_font(2).getlength(text) / 2)


def truncate_name(name: str) -> str:
    return replace_control_characters(
        name if len(name) <= _MAX_NAME_LENGTH else name[: _MAX_NAME_LENGTH - 1] + "…"
    )


@lru_cache(maxsize=1024)
def _render_text_mask(text: str, scale: int) -> Any:
    from PIL import Image, ImageDraw

    image = Image.new("L", (get_text_width(text) * scale + 2, _LINE_HEIGHT * scale))
    ImageDraw.Draw(image).text((0, image.height / 2), text, 255, _load_font(scale), "lm")
    return image


def _encode_png(image: Any) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3)
    return stream.getvalue()


@dataclass(frozen=True)
class _Shape:
    """A shape that extends from (x, y) to (to_x, to_y)."""

    x: float
    y: float
    to_x: float
    to_y: float
    colour: str

    def get_pixel_box(self, scale: int) -> list[int]:
        return [
            round((coordinate + _MARGIN) * scale)
            for coordinate in (self.x, self.y, self.to_x, self.to_y)
        ]

    @property
    def frame(self) -> str:
        width, height = self.to_x - self.x, self.to_y - self.y
        return f'x="{self.x:g}" y="{self.y:g}" width="{width:g}" height="{height:g}"'


@dataclass(frozen=True)
class _Box(_Shape):
    radius: int

    def render_svg(self) -> str:
        corners = f' rx="{self.radius}"' if self.radius else ""
        return f'<rect {self.frame}{corners} fill="{self.colour}"/>'

    def draw_pixels(self, image: Any, draw: Any, scale: int) -> None:
        x, y, to_x, to_y = self.get_pixel_box(scale)
        draw.rounded_rectangle((x, y, to_x - 1, to_y - 1), self.radius * scale, self.colour)

    def draw_pdf(self, page: "PdfPage") -> None:
        page.add_box((self.x, self.y, self.to_x, self.to_y), self.colour, self.radius)


class _Line(_Shape):
    def render_svg(self) -> str:
        ends = f"M{self.x:g} {self.y:g}L{self.to_x:g} {self.to_y:g}"
        return f'<path d="{ends}" stroke="{self.colour}"/>'

    def draw_pixels(self, image: Any, draw: Any, scale: int) -> None:
        draw.line(self.get_pixel_box(scale), self.colour, scale)

    def draw_pdf(self, page: "PdfPage") -> None:
        page.add_line((self.x, self.y, self.to_x, self.to_y), self.colour)


@dataclass(frozen=True)
class _Text(_Shape):
    text: str
    #: The SVG text-anchor, or "up" for vertical text.
    anchor: str

    def render_svg(self) -> str:
        if self.anchor == "up":
            position = f'transform="translate({self.to_x - _DESCENT:g} {self.to_y:g}) rotate(-90)"'
        else:
            x = self.x + _ANCHORS[self.anchor] * (self.to_x - self.x)
            position = f'x="{x:g}" y="{self.to_y - _DESCENT:g}" text-anchor="{self.anchor}"'
        return f'<text {position} fill="{self.colour}">{escape(self.text)}</text>'

    def draw_pixels(self, image: Any, draw: Any, scale: int) -> None:
        mask = _render_text_mask(self.text, scale)
        rotated_mask = mask.rotate(90, expand=True) if self.anchor == "up" else mask
        image.paste(self.colour, tuple(self.get_pixel_box(scale)[:2]), rotated_mask)

    def draw_pdf(self, page: "PdfPage") -> None:
        if self.anchor == "up":
            page.add_text(self.to_x - _DESCENT, self.to_y, self.text, self.colour, angle=90)
        else:
            page.add_text(self.x, self.to_y - _DESCENT, self.text, self.colour, angle=0)


@dataclass(frozen=True)
class _Raster(_Shape):
    pixels: Any

    def render_svg(self) -> str:
        data = b64encode(_encode_png(self.pixels)).decode()
        style = 'style="image-rendering:pixelated"'
        return f'<image {self.frame} {style} href="data:image/png;base64,{data}"/>'

    def draw_pixels(self, image: Any, draw: Any, scale: int) -> None:
        x, y, to_x, to_y = self.get_pixel_box(scale)
        image.paste(self.pixels.resize((to_x - x, to_y - y)), (x, y))

    def draw_pdf(self, page: "PdfPage") -> None:
        page.add_image(self.x, self.to_y, self.pixels)


class Canvas:
    """Coordinates increase rightwards and downwards from the corner below the caption."""

    def __init__(self, caption: list[str]) -> None:
        self._title = replace_control_characters(". ".join(caption))
        self._shapes: list[_Box | _Line | _Text | _Raster] = []
        self._top = 0
        for number, line in enumerate(caption):
            self.add_text(
                0,
                (number + 0.5) * _LINE_HEIGHT,
                replace_control_characters(line),
                TEXT_COLOUR,
                "start",
            )
        self._top = len(caption) * _LINE_HEIGHT + 6 if caption else 0

    def _get_centred_box(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float]:
        return x - width / 2, self._top + y - height / 2, x + width / 2, self._top + y + height / 2

    def add_box(
        self, x: float, y: float, width: float, height: float, colour: str, radius: int = 0
    ) -> None:
        """Add a box centred on (x, y)."""
        self._shapes.append(_Box(*self._get_centred_box(x, y, width, height), colour, radius))

    def add_line(self, x: float, y: float, to_x: float, to_y: float, colour: str) -> None:
        self._shapes.append(_Line(x, self._top + y, to_x, self._top + to_y, colour))

    def add_text(self, x: float, y: float, text: str, colour: str, anchor: str = "middle") -> None:
        width = get_text_width(text)
        frame = self._get_centred_box(x + (0.5 - _ANCHORS[anchor]) * width, y, width, _LINE_HEIGHT)
        self._shapes.append(_Text(*frame, colour, text, anchor))

    def add_vertical_text(self, x: float, y: float, text: str, colour: str) -> None:
        """Add text that runs upwards from (x, y)."""
        frame = self._get_centred_box(
            x, y - get_text_width(text) / 2, _LINE_HEIGHT, get_text_width(text)
        )
        self._shapes.append(_Text(*frame, colour, text, "up"))

    def add_raster(
        self, cells: np.ndarray, colours: list[str], cell_width: int, cell_height: int
    ) -> None:
        """Add `cells`, which are indices into `colours`, as an image."""
        from PIL import Image

        # Enlarged here, because some viewers blur an image that they enlarge.
        pixels = Image.fromarray(cells.repeat(cell_height, axis=0).repeat(cell_width, axis=1))
        pixels.putpalette(bytes.fromhex("".join(colours).replace("#", "")))
        corner = pixels.width, self._top + pixels.height
        self._shapes.append(_Raster(0, self._top, *corner, WHITE, pixels))

    def _get_size(self) -> tuple[int, int]:
        right = max(max(shape.x, shape.to_x) for shape in self._shapes)
        bottom = max(max(shape.y, shape.to_y) for shape in self._shapes)
        return ceil(right) + 2 * _MARGIN, ceil(bottom) + 2 * _MARGIN

    def render_svg(self) -> str:
        width, height = self._get_size()
        page = _Box(-_MARGIN, -_MARGIN, width - _MARGIN, height - _MARGIN, WHITE, 0)
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" '
            f'font-family="DejaVu Sans, Helvetica, Arial, sans-serif" font-size="{_FONT_SIZE}">'
        )
        shapes = (shape.render_svg() for shape in [page, *self._shapes])
        titles = [f"<title>{escape(self._title)}</title>"] if self._title else []
        return "\n".join([opening, *titles, *shapes, "</svg>\n"])

    def render_pdf(self) -> bytes:
        from satclass.reports.pdf_page import PdfPage

        page = PdfPage(self._get_size(), _MARGIN, _get_font_path(), _FONT_SIZE)
        for shape in self._shapes:
            shape.draw_pdf(page)
        return page.to_bytes()

    def render_png(self) -> bytes:
        from PIL import Image, ImageDraw

        width, height = self._get_size()
        scale = 2 if 4 * width * height <= _MAX_HIGH_DPI_PIXELS else 1
        image = Image.new("RGB", (width * scale, height * scale), WHITE)
        draw = ImageDraw.Draw(image)
        for shape in self._shapes:
            shape.draw_pixels(image, draw, scale)
        return _encode_png(image)
