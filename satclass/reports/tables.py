"""Records as a table, in Markdown, LaTeX or CSV. Every cell is text in each of them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from satclass.errors import BadInput, create_unknown_name_error
from satclass.util.text import escape_latex, escape_spreadsheet, replace_control_characters

if TYPE_CHECKING:
    from satclass.decoder.record import Record

Cells = list[list[str]]


def _render_markdown(cells: Cells) -> str:
    special = r"([\\|`*\[\]]|<(?=[A-Za-z/!?]))"
    cells = [[re.sub(special, r"\\\1", cell) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rows = [cells[0], ["-" * width for width in widths], *cells[1:]]
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def _render_latex(cells: Cells) -> str:
    header, *body = (" & ".join(map(escape_latex, row)) + r" \\" for row in cells)
    opening = rf"\begin{{tabular}}{{{'l' * len(cells[0])}}}"
    return "\n".join([opening, header + r" \hline", *body, r"\end{tabular}", ""])


def _render_csv(cells: Cells) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(escape_spreadsheet, row) for row in cells)
    return text.getvalue()


FORMATS: dict[str, Callable[[Cells], str]] = {
    "markdown": _render_markdown,
    "latex": _render_latex,
    "csv": _render_csv,
}


def render_table(cells: Cells, format: str = "markdown") -> str:
    """Return `cells`, whose first row is the header, as text in `format`."""
    if format not in FORMATS:
        raise create_unknown_name_error("format", format, FORMATS)
    return FORMATS[format]([[replace_control_characters(cell) for cell in row] for row in cells])


def table(source: str | Path | Iterable[Record], format: str = "markdown") -> str:
    """Format records as a table.

    Args:
        source: records, or the path of a record file or of a directory of them.
        format: "markdown", "latex" or "csv".

    Returns:
        The table, with one row for each record. Columns that are empty throughout are omitted.

    Raises:
        BadInput: `format` is unknown, or the path contains no records.

    >>> table([], "csv")
    'answer\\n'
    """
    records = _load_records(Path(source)) if isinstance(source, str | Path) else list(source)
    rows = [_create_row(record) for record in records]
    columns = [name for name in rows[0] if any(row[name] for row in rows)] if rows else ["answer"]
    return render_table([columns, *([row[name] for name in columns] for row in rows)], format)


def _load_records(source: Path) -> list[Record]:
    from satclass.decoder import store

    records = list(map(store.load_named_record, store.list_record_paths(source)))
    if not records:
        raise BadInput(f"{source} contains no records")

    def get_sort_key(record: Record) -> tuple[str, str, int]:
        directory = record.path.parent if record.path else ""
        return str(directory), str(record.notes.get("row", "")).zfill(9), record.points

    return sorted(records, key=get_sort_key)


def _create_row(record: Record) -> dict[str, str]:
    question, notes = record.question, record.notes
    answer = {"sat": "yes", "unsat": "no", "unknown": "unknown"}[record.status]
    answer = record.describe_value() if question.goal and record.status == "sat" else answer
    if "isomorphic" in notes and record.witness is not None:
        from satclass.classes.family_registry import is_isomorphic_to_family

        negation = (
            "" if is_isomorphic_to_family(record.witness, str(notes["isomorphic"])) else "not "
        )
        answer += f", {negation}isomorphic to {notes['isomorphic']}"
    evidence = [record.evidence, record.refutation_evidence]
    evidence += [f"evaluator of {name}" for name in record.evaluators]
    source = f" ({notes['source']})" if "source" in notes else ""
    return {
        "name": str(notes.get("name", "")),
        "conditions": ", ".join(map(str, question.conditions)),
        "points": str(record.points if record.status == "sat" else question.point_count or "any"),
        "symmetry": str(question.group),
        "contains": f"{len(question.contains)} given concepts" if question.contains else "",
        "goal": str(question.goal or ""),
        "answer": f"{answer}, among {record.scope}" if record.scope else answer,
        "evidence": ", ".join(dict.fromkeys(filter(None, evidence))),
        "concepts": str(record.measures.get("concepts", "")),
        "still needs": _format_remaining_time(record),
        "tried": "" if record.settled else "; ".join(map(str, notes.get("tried", ())[-1:])),
        "expected": f"{notes['expect']}{source}" if "expect" in notes else "",
    }


def _format_remaining_time(record: Record) -> str:
    estimate = None if record.settled else record.estimate
    return f"{estimate.time_left} on one core" if estimate and estimate.seconds_left else ""
