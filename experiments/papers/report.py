"""Statements, their checks, and the report on them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure

import satclass as sc
from satclass.reports.plots import serialize_figure
from satclass.reports.tables import render_table
from satclass.util.atomic_write import open_atomically

OUTPUT_DIRECTORY = Path("results/papers")
FAILED = "FAILED"


class StatementError(Exception):
    """A computed value contradicts the statement."""


def require_all(*conditions: object) -> None:
    if not all(conditions):
        raise StatementError(
            f"requirement {[bool(condition) for condition in conditions].index(False) + 1} is false"
        )


@dataclass(frozen=True)
class Statement:
    label: str
    text: str
    #: Describes what it computed, or raises StatementError. None if nothing is finite.
    check: Callable[[], str] | None
    correction: str = ""

    def evaluate(self) -> list[str]:
        """Run the check, and return the statement's row of the report."""
        if self.check is None:
            return [self.label, self.text, "", "no finite content"]
        verdict = (
            f"holds as corrected: {self.correction}" if self.correction else "holds as printed"
        )
        try:
            return [self.label, self.text, self.check(), verdict]
        except (StatementError, sc.SatclassError) as error:
            return [self.label, self.text, str(error), FAILED]


@dataclass
class Paper:
    title: str
    statements: list[Statement] = field(default_factory=list)
    #: The caption of each plot that its checks draw, by name.
    plots: dict[str, str] = field(default_factory=dict)

    def register_check(self, label: str, text: str, correction: str = "") -> Callable[..., None]:
        return lambda check: self.statements.append(Statement(label, text, check, correction))

    def register_statement(self, label: str, text: str) -> None:
        self.statements.append(Statement(label, text, None))

    def render_section(self, rows: Iterable[list[str]]) -> Iterator[str]:
        yield f"## {self.title}\n"
        yield render_table([["where", "statement", "computed", "verdict"], *rows])
        yield from (f"![{caption}]({name}.png)\n" for name, caption in self.plots.items())


def save_plot(name: str, figure: Figure) -> None:
    with open_atomically(OUTPUT_DIRECTORY / f"{name}.png") as stream:
        stream.write(serialize_figure(figure, "png"))


@cache
def list_small_classes() -> tuple[sc.ConceptClass, ...]:
    """Return one class of each type on 4 points, which includes padded smaller classes."""
    return sc.search("", 4, all=True).witnesses


def create_random_classes(
    class_count: int, concept_count: int, point_count: int
) -> list[sc.ConceptClass]:
    densities = (0.15, 0.3, 0.5)
    return [
        sc.families.random(concept_count, point_count, densities[k % 3], k)
        for k in range(class_count)
    ]
