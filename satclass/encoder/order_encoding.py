"""Conditions as clauses over atoms "measure >= bound". See encodings/conditions.md."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

from satclass.errors import TooLarge
from satclass.model.conditions import (
    Comparison,
    Inequality,
    MeasureRef,
    Operation,
    Property,
    list_measures,
    list_properties,
)
from satclass.model.evaluation import decide_condition
from satclass.model.question import Question
from satclass.model.relations import is_at_most

_MAX_CLAUSES_PER_CONDITION = 5000
_MAX_BOXES_PER_CONDITION = 100_000


@dataclass(frozen=True)
class Atom:
    """measure >= bound, or its negation."""

    measure: MeasureRef
    bound: int
    positive: bool

    def negate(self) -> "Atom":
        return replace(self, positive=not self.positive)

    def __str__(self) -> str:
        return f"{self.measure}{'>=' if self.positive else '<'}{self.bound}"


AtomClause = list[Atom | Property]
#: A range of values for each measure and property of a condition.
_Box = dict[Any, tuple[int, int]]


@lru_cache(maxsize=64)
def list_atom_clauses(question: Question, encodes_filters: bool = False) -> list[AtomClause]:
    """Return clauses that are equivalent to the conditions, apart from the filters by default."""
    conditions = (question if encodes_filters else question.without_filters()).conditions
    clauses: list[AtomClause] = [
        [condition] for condition in conditions if isinstance(condition, Property)
    ]
    for condition in conditions:
        if isinstance(condition, Comparison):
            for inequality in condition.to_inequalities():
                clauses += _iterate_linear_clauses(inequality, question)
        elif isinstance(condition, Operation):
            clauses += _list_expression_clauses(condition, question)
    return clauses


def list_atoms(question: Question, encodes_filters: bool = False) -> list[Atom]:
    clauses = list_atom_clauses(question, encodes_filters)
    return list(dict.fromkeys(a for clause in clauses for a in clause if isinstance(a, Atom)))


def list_conflicting_atoms(question: Question) -> list[tuple[Atom, Atom]]:
    """Return the pairs of atoms that no class meets together, by order or by a proved relation."""
    atoms = list_atoms(question)
    return [
        (reached, unreached)
        for reached, unreached in product(atoms, repeat=2)
        if reached.positive and not unreached.positive and reached.bound >= unreached.bound
        if is_at_most(reached.measure, unreached.measure)
    ]


def _iterate_linear_clauses(inequality: Inequality, question: Question) -> Iterator[AtomClause]:
    """Each value that the smaller side reaches forces a value on the larger side."""
    larger, smaller = inequality.larger.measure, inequality.smaller.measure
    max_smaller = question.get_range(smaller)[1] if smaller else 0
    # Values that a constant bound excludes need no clause here.
    if larger and smaller and (upper_bound := question.get_upper_bound(smaller)) is not None:
        max_smaller = min(max_smaller, upper_bound)
    smaller_value = max(inequality.get_max_smaller(0) + 1, 0)
    for _ in range(_MAX_CLAUSES_PER_CONDITION):
        if smaller_value > max_smaller:
            return
        min_larger = inequality.get_min_larger(smaller_value)
        premise: AtomClause = (
            [Atom(smaller, smaller_value, False)] if smaller and smaller_value else []
        )
        if larger is None or min_larger > question.get_range(larger)[1]:
            yield premise
            return
        yield [*premise, Atom(larger, min_larger, True)]
        smaller_value = inequality.get_max_smaller(min_larger) + 1
    raise _create_size_error(inequality)


def _create_size_error(condition: object) -> TooLarge:
    return TooLarge(f"{condition} has too many cases: bound its measures above by numbers")


def _list_expression_clauses(condition: Operation, question: Question) -> list[AtomClause]:
    """Cover the values that violate `condition` with boxes, and exclude each box by a clause."""
    ranges: _Box = {replace(leaf, negated=False): (0, 1) for leaf in list_properties(condition)}
    for measure in list_measures(condition):
        # The constant bounds are conditions of their own, so no value outside them matters.
        max_value, upper_bound = question.get_range(measure)[1], question.get_upper_bound(measure)
        max_value = max_value if upper_bound is None else min(max_value, upper_bound)
        ranges[measure] = question.get_lower_bound(measure), max_value
    if any(lower > upper for lower, upper in ranges.values()):
        return []

    def decide(box: _Box) -> bool | None:
        return decide_condition(condition, lambda leaf: box.get(leaf) or question.get_range(leaf))

    excluded: list[_Box] = []
    pending = [ranges]
    for _ in range(_MAX_BOXES_PER_CONDITION):
        if not pending:
            return [_exclude_box(box, ranges) for box in excluded]
        box = pending.pop()
        if (holds := decide(box)) is None:
            open_leaves = (leaf for leaf, (lower, upper) in box.items() if lower < upper)
            leaf = min(open_leaves, key=lambda leaf: ranges[leaf][1] - ranges[leaf][0])
            lower, upper = box[leaf]
            middle = (lower + upper) // 2
            pending += [box | {leaf: (middle + 1, upper)}, box | {leaf: (lower, middle)}]
        elif not holds and not any(_contains(other, box) for other in reversed(excluded)):
            box = _enlarge_box(box, ranges, decide)
            excluded = [other for other in excluded if not _contains(box, other)] + [box]
            if len(excluded) > _MAX_CLAUSES_PER_CONDITION:
                break
    raise _create_size_error(condition)


def _contains(outer: _Box, inner: _Box) -> bool:
    return all(
        outer[leaf][0] <= low and high <= outer[leaf][1] for leaf, (low, high) in inner.items()
    )


def _enlarge_box(box: _Box, ranges: _Box, decide: Callable[[_Box], bool | None]) -> _Box:
    """Move each side outward by bisection while the whole box still violates the condition."""
    for leaf, side in product(box, (0, 1)):
        target = ranges[leaf][side]
        step = target - box[leaf][side]
        while step:
            ends = list(box[leaf])
            ends[side] += step
            if abs(step) <= abs(target - box[leaf][side]) and (
                decide(larger := box | {leaf: (ends[0], ends[1])}) is False
            ):
                box = larger
            else:
                step = step // 2 if step > 0 else -(-step // 2)
    return box


def _exclude_box(box: _Box, ranges: _Box) -> AtomClause:
    clause: AtomClause = []
    for leaf, (lower, upper) in box.items():
        is_property = isinstance(leaf, Property)
        if lower > ranges[leaf][0]:
            clause.append(replace(leaf, negated=True) if is_property else Atom(leaf, lower, False))
        if upper < ranges[leaf][1]:
            clause.append(leaf if is_property else Atom(leaf, upper + 1, True))
    return clause
