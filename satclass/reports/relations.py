"""`relations`: every ordered pair of measures on all small classes, as a table or a diagram."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satclass.errors import BadInput, create_unknown_name_error
from satclass.model.conditions import MeasureRef
from satclass.model.question import SolverOptions
from satclass.reports import tables
from satclass.runner.census.api import parse_columns, parse_questions
from satclass.runner.census.comparison import Relation, create_relations, iterate_comparisons
from satclass.util.process import ChildProcess, send_message
from satclass.util.progress import ProgressCallback, ignore_progress
from satclass.util.timing import create_deadline

DEFAULT_MEASURES = "vcd,tsmin,td,rtd,ldim,edim,sdim,tdim"
DEFAULT_POINTS = "1..5"
BINARY_FORMATS = "png", "pdf"
FORMATS = (*tables.FORMATS, "svg", *BINARY_FORMATS)
_FORMAT_BY_SUFFIX = {"md": "markdown", "tex": "latex"}


@dataclass(frozen=True)
class Relations:
    """The result of `relations`. `result["rtd", "vcd"]` is the `Relation` for rtd <= vcd."""

    measures: tuple[str, ...]
    #: The conditions that restrict the classes.
    conditions: tuple[str, ...]
    pairs: tuple[Relation, ...]
    #: False if the timeout expired. Each pair has the numbers of points that were finished.
    is_complete: bool

    def __getitem__(self, names: tuple[str, str]) -> Relation:
        return {(pair.left, pair.right): pair for pair in self.pairs}[names]

    def summary(self) -> dict[str, Any]:
        """Return the keys of `relations --json`."""
        return {
            "measures": list(self.measures),
            "conditions": list(self.conditions),
            "complete": self.is_complete,
            "pairs": [pair.to_json() for pair in self.pairs],
        }

    def describe_domain(self) -> list[str]:
        """Return sentences that say which classes were compared."""
        widest = max((pair.points for pair in self.pairs), key=len)
        sentences = [f"All classes on {_describe_points(widest)}{self._describe_conditions()}"]
        reach = {
            name: max((pair.points for pair in self.pairs if pair.left == name), key=len)
            for name in self.measures
        }
        for points in sorted(set(reach.values()) - {widest}, key=len, reverse=True):
            names = ", ".join(name for name in self.measures if reach[name] == points)
            sentences.append(f"Only on {_describe_points(points)}: {names}")
        return sentences + ["Incomplete: timeout exceeded"] * (not self.is_complete)

    def _describe_conditions(self) -> str:
        return f" with {', '.join(self.conditions)}" if self.conditions else ""

    def render(self, format: str = "markdown") -> bytes:
        """Return the table as markdown, latex or csv, or the diagram as svg, png or pdf."""
        format = select_format(format, None)
        if format in tables.FORMATS:
            return self.table(format).encode()
        from satclass.reports.relations_diagram import draw_diagram

        canvas = draw_diagram(self.measures, self.pairs, self.describe_domain())
        if format == "svg":
            return canvas.render_svg().encode()
        return canvas.render_png() if format == "png" else canvas.render_pdf()

    def table(self, format: str = "markdown") -> str:
        """Return a row for each pair. In Markdown and LaTeX a matrix of the gaps comes first."""
        header = ["left", "right", "left<=right", "searched", "gap", "values", "witness"]
        rows = tables.render_table([header, *map(self._create_row, self.pairs)], format)
        if format == "csv":
            return rows
        entries = {(pair.left, pair.right): _format_entry(pair) for pair in self.pairs}
        matrix = [
            [left, *(entries.get((left, right), "") for right in self.measures)]
            for left in self.measures
        ]
        legend = (
            "An entry is the largest value of its row minus its column. If that is never positive, "
            "it is P where the inequality is proved, and 0 where it holds on the classes searched"
        )
        caption = ". ".join([*self.describe_domain(), legend]) + "."
        caption = f"% {caption}" if format == "latex" else caption
        return (
            f"{caption}\n\n{tables.render_table([['', *self.measures], *matrix], format)}\n{rows}"
        )

    def _create_row(self, pair: Relation) -> list[str]:
        searched = _describe_points(pair.points) + self._describe_conditions()
        if pair.witness is None:
            answer = "proved" if pair.is_proved else "holds" if pair.holds else "unknown"
            return [pair.left, pair.right, answer, searched, "", "", ""]
        values = f"{pair.values[0]} > {pair.values[1]}"
        witness = f"{{{' '.join(pair.witness.rows)}}}"
        return [pair.left, pair.right, "false", searched, str(pair.gap), values, witness]

    def __repr__(self) -> str:
        return f"<relations of {', '.join(self.measures)}. {'. '.join(self.describe_domain())}>"


def _format_entry(pair: Relation) -> str:
    return "P" if pair.is_proved else "?" if pair.holds is None else str(pair.gap)


def _describe_points(counts: tuple[int, ...]) -> str:
    if len(counts) > 2 and counts[-1] - counts[0] == len(counts) - 1:
        return f"{counts[0]} to {counts[-1]} points"
    return f"{' or '.join(map(str, counts)) or 'no'} point{'s' * (counts != (1,))}"


def select_format(format: str | None, path: Path | None) -> str:
    """Return `format`, or else that of the suffix of `path`, or else "markdown"."""
    suffix = path.suffix[1:].lower() if path else ""
    name = (format or _FORMAT_BY_SUFFIX.get(suffix, suffix) or "markdown").lower()
    if name not in FORMATS:
        raise create_unknown_name_error("format", name, FORMATS)
    return name


def relations(
    measures: str | Iterable[str] | None = None,
    points: int | str | Iterable[int] | None = None,
    *,
    where: str | Iterable[str] = "",
    relations: bool = True,
    timeout: float | None = None,
    progress: ProgressCallback | None = None,
) -> Relations:
    """Find the largest difference of each ordered pair of measures over all small classes.

    Args:
        measures: Two or more names. The default is vcd, tsmin, td, rtd, ldim, edim, sdim and tdim.
        points: A number of points up to 6, or a range. The default is "1..5".
        where: Conditions that restrict the classes.
        relations: Whether to assume the proved inequalities. With False they are tested too.
        timeout: Seconds after which the numbers of points that are finished are returned.
        progress: A function that receives progress messages, such as `print`.

    Returns:
        A result with `pairs`, `table(format)` and `render(format)`. Each pair has `holds`, `gap`
        and `witness`, which has the fewest points and then concepts among those with that gap.

    Raises:
        BadInput: An argument is invalid, or no class meets `where`.
        TooLarge: The estimated size of a census exceeds its limit.
        CheckFailed: The checker rejected a witness, or the orbit count failed.

    >>> result = relations("vcd,td", points="1..3")
    >>> result["td", "vcd"].gap, result["td", "vcd"].witness.rows
    (2, ['000', '001', '010', '100'])
    """
    columns = parse_columns(DEFAULT_MEASURES if measures is None else measures)
    measure_refs = [column for column in columns if isinstance(column, MeasureRef)]
    if not 2 <= len(measure_refs) == len(columns):
        names = ", ".join(map(str, columns))
        raise BadInput(f"relations needs two or more measures, and no property, got {names!r}")
    parsed = parse_questions(where, DEFAULT_POINTS if points is None else points)
    questions = sorted(set(parsed), key=lambda question: question.point_count)
    deadline = create_deadline(SolverOptions(timeout=timeout).timeout)
    pairs, is_complete = tuple(create_relations(measure_refs, relations).values()), False

    def send_results() -> None:
        for results in iterate_comparisons(questions, measure_refs, relations):
            send_message(tuple(results.values()))

    def handle_message(message: Any) -> None:
        nonlocal pairs
        if isinstance(message, str):
            (progress or ignore_progress)(message)
        else:
            pairs = message

    with suppress(TimeoutError), ChildProcess(send_results, handle_message) as child:
        child.result(deadline)
        is_complete = True
    conditions = tuple(map(str, questions[0].conditions))
    return Relations(tuple(map(str, measure_refs)), conditions, pairs, is_complete)
