"""A matrix of labels, some of them marked: as text, as a LaTeX tabular and as a drawing."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

import numpy as np

from satclass.model.concept_class import ConceptClass
from satclass.reports.canvas import (
    EMPTY_COLOUR,
    FILL_COLOUR,
    GREY,
    MARK_COLOUR,
    TEXT_COLOUR,
    Canvas,
    get_text_width,
    truncate_name,
)
from satclass.util.text import escape_latex, replace_control_characters

#: A larger matrix is drawn as coloured cells, without digits or names.
MAX_LABELLED_CELLS = 5000
#: Appended to the name of the base concept.
BASE_SUFFIX = " (base)"
_CELL_SIZE, _GAP, _RASTER_SIDE, _MIN_RASTER_SIDE = 24, 8, 1000, 240
#: The colours of 0, 1, a marked 0 and a marked 1.
_FILLS = [EMPTY_COLOUR, FILL_COLOUR, "#ffe3b3", "#ffc266"]
_RASTER_FILLS = [EMPTY_COLOUR, "#2b5d94", "#ffc266", MARK_COLOUR]


@dataclass(frozen=True)
class MatrixFigure:
    labels: np.ndarray
    marks: np.ndarray
    row_names: list[str]
    column_names: list[str]
    caption: list[str]
    #: A note for each row, or an empty list.
    notes: list[str] = field(default_factory=list)
    #: The letters that LaTeX puts before the numbers of rows and of columns that have no names.
    letters: tuple[str, str] = ("", "")

    @classmethod
    def from_class(cls, concepts: ConceptClass) -> "MatrixFigure":
        letters = (
            "" if concepts.given_row_names else "c",
            "" if concepts.given_column_names else "x",
        )
        marks = np.zeros(concepts.matrix.shape, dtype=bool)
        names = concepts.row_names, concepts.column_names
        return cls(
            concepts.matrix,
            marks,
            *names,
            [concepts.summary(include_source_notes=False)],
            letters=letters,
        )

    def with_rows(self, rows: list[int]) -> "MatrixFigure":
        names = [self.row_names[row] for row in rows]
        return replace(self, labels=self.labels[rows], marks=self.marks[rows], row_names=names)

    @property
    def _cell_types(self) -> np.ndarray:
        return self.labels + 2 * self.marks.view(np.uint8)

    def _format_rows(self, cell_texts: list[list[str]], separator: str) -> list[str]:
        """Return each row as text. `cell_texts[column][cell_type]` is the text of a cell."""
        table, columns = np.array(cell_texts, dtype=object), np.arange(len(cell_texts))
        return [separator.join(table[columns, row].tolist()) for row in self._cell_types]

    def render_text(self) -> str:
        """Return plain text, with marked labels in brackets."""
        marked = bool(self.marks.any())
        cells = [" 0 ", " 1 ", "[0]", "[1]"] if marked else ["0", "1"]
        headers = [replace_control_characters(name) + " " * marked for name in self.column_names]
        widths = [max(_get_display_width(header), len(cells[0])) for header in headers]
        rows = self._format_rows([[cell.rjust(width) for cell in cells] for width in widths], " ")
        rows.insert(0, " ".join(map(_pad_left, headers, widths)))
        names = ["", *map(replace_control_characters, self.row_names)]
        margin = max(map(_get_display_width, names))
        notes = ["", *(self.notes or [""] * len(self.labels))]
        lines = (
            f"{_pad_left(name, margin)} {row}  {note}".rstrip()
            for name, row, note in zip(names, rows, notes, strict=True)
        )
        return "\n".join([*map(replace_control_characters, self.caption), *lines, ""])

    def render_latex(self) -> str:
        """A tabular that needs no package. Marks are underlined, and notes are comments."""
        width = len(self.column_names)
        rows = self._format_rows([["0", "1", r"\underline{0}", r"\underline{1}"]] * width, " & ")
        notes = [f" % {note}" for note in self.notes] or [""] * len(rows)
        headers = (format_latex_name(name, self.letters[1]) for name in self.column_names)
        lines = [
            *(f"% {replace_control_characters(line)}" for line in self.caption),
            rf"\begin{{tabular}}{{r|*{{{width}}}{{c}}}}",
            rf" & {' & '.join(headers)} \\ \hline",
            *(
                rf"{format_latex_name(name, self.letters[0])} & {row} \\{note}"
                for name, row, note in zip(self.row_names, rows, notes, strict=True)
            ),
            r"\end{tabular}",
        ]
        return "\n".join([*lines, ""])

    def create_canvas(self) -> Canvas:
        canvas = Canvas(self.caption)
        if self.labels.size > MAX_LABELLED_CELLS:
            # Cells are whole pixels, and a thin matrix is stretched across.
            side = max(1, _RASTER_SIDE // max(self.labels.shape))
            cell_height, cell_width = (
                max(side, min(_CELL_SIZE, _MIN_RASTER_SIDE // n)) for n in self.labels.shape
            )
            canvas.add_raster(self._cell_types, _RASTER_FILLS, cell_width, cell_height)
            return canvas
        names, headers = (
            list(map(truncate_name, self.row_names)),
            list(map(truncate_name, self.column_names)),
        )
        left, max_header_width = (
            max(map(get_text_width, names)) + _GAP,
            max(map(get_text_width, headers)),
        )
        is_vertical = max_header_width > 1.5 * _CELL_SIZE
        step, top = (
            (_CELL_SIZE, max_header_width + _GAP)
            if is_vertical
            else (max(_CELL_SIZE, max_header_width + 6), _CELL_SIZE)
        )
        for column, header in enumerate(headers):
            x = left + (column + 0.5) * step
            if is_vertical:
                canvas.add_vertical_text(x, top - _GAP, header, GREY)
            else:
                canvas.add_text(x, top / 2, header, GREY)
        for row, (name, cell_types) in enumerate(
            zip(names, self._cell_types.tolist(), strict=True)
        ):
            y = top + (row + 0.5) * _CELL_SIZE
            canvas.add_text(left - _GAP, y, name, GREY, "end")
            for column, cell_type in enumerate(cell_types):
                _draw_cell(canvas, left + (column + 0.5) * step, y, step, cell_type)
            if self.notes:
                canvas.add_text(
                    left + len(headers) * step + _GAP, y, self.notes[row], GREY, "start"
                )
        return canvas


def _draw_cell(canvas: Canvas, x: float, y: float, width: float, cell_type: int) -> None:
    canvas.add_box(x, y, width - 1, _CELL_SIZE - 1, _FILLS[cell_type])
    canvas.add_text(x, y, "01"[cell_type & 1], TEXT_COLOUR)
    if cell_type > 1:
        canvas.add_line(x - 5, y + 8, x + 5, y + 8, TEXT_COLOUR)


def format_latex_name(name: str, letter: str) -> str:
    """x_1 is set as mathematics, and so is a number after the letter. All else is text."""
    if name.endswith(BASE_SUFFIX):
        return format_latex_name(name.removesuffix(BASE_SUFFIX), letter) + BASE_SUFFIX
    if match := re.fullmatch("([A-Za-z])_([0-9]+)", f"{letter}_{name}" if letter else name):
        return f"${match[1]}_{{{match[2]}}}$"
    return escape_latex(replace_control_characters(name))


def _get_display_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _pad_left(text: str, width: int) -> str:
    return " " * (width - _get_display_width(text)) + text
