"""Cuts: the clauses that are added only once a solution needs them. See encodings/cuts.md."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from satclass.encoder.order_encoding import Atom, list_atoms
from satclass.errors import CheckFailed
from satclass.model.conditions import Comparison, Condition
from satclass.model.evaluation import requires_negative_value
from satclass.model.question import Question


@dataclass(frozen=True)
class CounterexampleClause:
    """The atom is true of this class, and so of those that monotonicity and invariance add."""

    atom: Atom
    rows: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.atom} in {' '.join(self.rows)}"


@dataclass(frozen=True)
class RestrictionClause:
    """If the class on these points alone reaches the atom's bound, the whole class does."""

    atom: Atom
    #: Counted from 0.
    points: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.atom} on {' '.join(str(point + 1) for point in self.points)}"


@dataclass(frozen=True)
class BlockingClause:
    """This class is isomorphic to one that is listed already."""

    rows: tuple[str, ...]

    def __str__(self) -> str:
        return f"not in {' '.join(self.rows)}"


@dataclass(frozen=True)
class FilterClause:
    """This class violates a filter, and so do those that monotonicity and invariance add."""

    #: The index of the condition in `Question.filters`.
    filter_index: int
    rows: tuple[str, ...]

    def __str__(self) -> str:
        return f"filter-{self.filter_index + 1} in {' '.join(self.rows)}"


@dataclass(frozen=True)
class EmptyClause:
    """Every class violates this filter, since no measure is negative."""

    filter_index: int

    def __str__(self) -> str:
        return f"filter-{self.filter_index + 1} negative"


Cut = CounterexampleClause | RestrictionClause | BlockingClause | FilterClause | EmptyClause


def list_empty_clauses(filters: Sequence[Condition]) -> list[EmptyClause]:
    return [
        EmptyClause(index)
        for index, condition in enumerate(filters)
        if requires_negative_value(condition)
    ]


def get_violation_closure(condition: Condition) -> tuple[bool, bool]:
    """Return whether a violation extends to all superclasses, and whether to all subclasses."""
    if not isinstance(condition, Comparison) or len(condition.measures) > 1:
        return False, False
    (inequality, *others), (measure,) = condition.to_inequalities(), condition.measures
    if others or not measure.spec.monotone:
        return False, False
    return inequality.larger.measure is None, inequality.smaller.measure is None


def parse_cuts(
    texts: tuple[str, ...], question: Question, encodes_filters: bool = False
) -> list[Cut]:
    """Parse the cuts of a configuration. Raise CheckFailed if one is invalid for `question`."""
    if not texts:
        return []
    atoms = {str(atom.negate()): atom.negate() for atom in list_atoms(question, encodes_filters)}
    filter_indices = {f"filter-{index + 1}": index for index in range(len(question.filters))}
    empty_clauses = {str(clause): clause for clause in list_empty_clauses(question.filters)}
    patterns = {"in": f"[01]{{{question.point_count}}}", "on": "[1-9][0-9]?"}

    def parse_cut(text: str) -> Cut | None:
        subject, preposition, *words = [*text.split(), "", ""][: max(len(text.split()), 3)]
        pattern = patterns.get(preposition, "(?!)")
        if not all(re.fullmatch(pattern, word) for word in words) or len(set(words)) < len(words):
            return None
        if preposition == "on":
            atom, points = atoms.get(subject), tuple(int(word) - 1 for word in words)
            if atom and atom.positive and atom.measure.spec.monotone_in_points:
                is_valid = max(points) < question.point_count
                return RestrictionClause(atom, points) if is_valid else None
        elif subject == "not" and question.is_enumerating:
            return BlockingClause(tuple(words))
        elif subject in filter_indices:
            return FilterClause(filter_indices[subject], tuple(words))
        elif subject in atoms:
            return CounterexampleClause(atoms[subject], tuple(words))
        return None

    cuts = []
    for text in texts:
        if (cut := empty_clauses.get(text) or parse_cut(text)) is None:
            raise CheckFailed(f"invalid record: the cut {text[:40]!r} does not apply")
        cuts.append(cut)
    return cuts
