"""Conditions on a batch of classes. Measures are evaluated, cheapest first, until one decides."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from satclass.errors import TooLarge
from satclass.model.conditions import (
    CONCEPTS,
    Condition,
    Expression,
    MeasureRef,
    Number,
    Property,
    list_measures,
    list_properties,
)
from satclass.model.evaluation import Bounds, decide_condition
from satclass.model.measure_registry import MEASURE_SPECS, UNBOUNDED
from satclass.model.question import Question
from satclass.model.relations import is_at_most
from satclass.runner.census import tuning
from satclass.runner.census.batch import ClassBatch, Leaf, get_cost, has_kernel, is_user_defined

#: Deleting the concept with the largest code preserves these, though deleting another may not.
_PREFIX_CLOSED_PROPERTIES = ("down-closed", "intersection-closed")

Values = tuple[Number, ...]


def list_leaves(*expressions: Condition | Expression) -> list[Leaf]:
    properties = (replace(leaf, negated=False) for leaf in list_properties(*expressions))
    return sorted([*list_measures(*expressions), *dict.fromkeys(properties)], key=get_cost)


def list_bounding_measures(leaves: Iterable[Leaf]) -> list[MeasureRef]:
    """Return the much cheaper measures that a proved inequality relates to one of `leaves`."""
    plain_specs = {name: spec for name, spec in MEASURE_SPECS.items() if not spec.takes_size}
    candidates = [MeasureRef(name) for name, spec in plain_specs.items() if not spec.declaration]
    measures = [leaf for leaf in leaves if isinstance(leaf, MeasureRef)]
    return [
        candidate
        for candidate in filter(has_kernel, candidates)
        if any(
            get_cost(candidate) * tuning.MIN_BOUND_SPEEDUP <= get_cost(measure)
            and (is_at_most(candidate, measure) or is_at_most(measure, candidate))
            for measure in measures
        )
    ]


def _decide_within(
    condition: Condition, question: Question, bounds: Mapping[Leaf, Bounds]
) -> bool | None:
    """Decide `condition` from `bounds`. Any other leaf has its whole range."""
    with suppress(TooLarge):  # a power of the end of a range, which no class need reach
        return decide_condition(
            condition, lambda leaf: bounds.get(leaf) or question.get_range(leaf)
        )
    return None


def can_hold_from(question: Question, concept_count: int) -> bool:
    """Return False only if no class with at least `concept_count` concepts meets the conditions."""
    bounds: dict[Leaf, Bounds] = {CONCEPTS: (concept_count, 2**question.point_count)}
    return concept_count <= 2**question.point_count and all(
        _decide_within(condition, question, bounds) is not False
        for condition in question.without_filters().conditions
    )


class Selector:
    """A decision tree. `decide` receives the values of the first few of `leaves`."""

    def __init__(self, leaves: list[Leaf], decide: Callable[[Values], bool | None]) -> None:
        self.leaves, self._decide = leaves, cache(decide)
        self.cost = sum(map(get_cost, leaves))

    def select(self, batch: ClassBatch, indices: np.ndarray) -> np.ndarray:
        """Return those of the ascending `indices` whose classes are accepted."""
        is_accepted = np.zeros(len(batch.masks), bool)
        nodes: list[tuple[Values, np.ndarray]] = [((), indices)]
        while nodes:
            known_values, members = nodes.pop()
            if (outcome := self._decide(known_values)) is not None:
                is_accepted[members] = outcome
                continue
            values = batch.get_values(self.leaves[len(known_values)], members)
            if values.dtype == object:
                distinct_values = list(set(values))
            else:
                distinct_values = np.flatnonzero(np.bincount(values)).tolist()
            nodes += [
                ((*known_values, value), members[values == value]) for value in distinct_values
            ]
        return np.flatnonzero(is_accepted)


def create_filters(question: Question, use_relations: bool) -> list[Selector]:
    """Return a selector for each condition. Those that call a user's function come last."""
    selectors = [
        _create_filter(condition, question, use_relations) for condition in question.conditions
    ]
    return sorted(selectors, key=lambda item: (any(map(is_user_defined, item.leaves)), item.cost))


def _create_filter(condition: Condition, question: Question, use_relations: bool) -> Selector:
    own_leaves = list_leaves(condition)
    bounding_measures = list_bounding_measures(own_leaves) if use_relations else []
    leaves = sorted(dict.fromkeys([*own_leaves, *bounding_measures]), key=get_cost)

    def decide(values: Values) -> bool | None:
        known_values = dict(zip(leaves, values, strict=False))
        bounds: dict[Leaf, Bounds] = {leaf: (value, value) for leaf, value in known_values.items()}
        unknown_leaves = [leaf for leaf in own_leaves if leaf not in known_values]
        if not unknown_leaves:
            return decide_condition(
                condition, lambda leaf: bounds.get(leaf) or question.get_range(leaf)
            )
        # A user's measure may be a fraction or exceed any bound, so only its value decides.
        if any(map(is_user_defined, unknown_leaves)):
            return None
        for leaf in unknown_leaves if use_relations else ():
            bounds[leaf] = _derive_bounds(leaf, known_values, question)
        return _decide_within(condition, question, bounds)

    return Selector(leaves, decide)


def _derive_bounds(leaf: Leaf, known_values: Mapping[Leaf, Number], question: Question) -> Bounds:
    lower: Number
    upper: Number
    lower, upper = question.get_range(leaf)
    for other, value in known_values.items():
        if isinstance(leaf, MeasureRef) and isinstance(other, MeasureRef):
            lower = max(lower, value) if is_at_most(other, leaf) else lower
            upper = min(upper, value) if is_at_most(leaf, other) else upper
    return lower, upper


def create_pruners(question: Question) -> list[Selector]:
    """Return selectors, cheapest first, that reject a class only if every extension fails too."""
    conditions = question.without_filters().conditions
    pruners = filter(None, (_create_pruner(condition, question) for condition in conditions))
    return sorted(pruners, key=lambda pruner: pruner.cost)


def _create_pruner(condition: Condition, question: Question) -> Selector | None:
    def is_ruled_out(values: Mapping[Leaf, Number]) -> bool:
        bounds: dict[Leaf, Bounds] = {
            leaf: (0, value) if isinstance(leaf, Property) else (value, question.get_range(leaf)[1])
            for leaf, value in values.items()
        }
        return _decide_within(condition, question, bounds) is False

    extremes = {
        leaf: 0 if isinstance(leaf, Property) else question.get_range(leaf)[1]
        for leaf in list_leaves(condition)
        if has_kernel(leaf) and _is_monotone(leaf) and question.get_range(leaf)[1] < UNBOUNDED
    }
    if not is_ruled_out(extremes):
        return None
    # Omitting a leaf only prunes less. Keep those that suffice alone, or that the others need.
    leaves = [
        leaf
        for leaf, extreme in extremes.items()
        if is_ruled_out({leaf: extreme})
        or not is_ruled_out({other: value for other, value in extremes.items() if other != leaf})
    ]
    if leaves in ([], [CONCEPTS]):  # `can_hold_from` covers the concept count
        return None
    return Selector(leaves, partial(_decide_extensible, leaves, is_ruled_out))


def _decide_extensible(
    leaves: list[Leaf], is_ruled_out: Callable[[Mapping[Leaf, Number]], bool], values: Values
) -> bool | None:
    if is_ruled_out(dict(zip(leaves, values, strict=False))):
        return False
    return True if len(values) == len(leaves) else None


def _is_monotone(leaf: Leaf) -> bool:
    return is_hereditary(leaf) or leaf.name in _PREFIX_CLOSED_PROPERTIES


def is_hereditary(leaf: Leaf) -> bool:
    """Return whether deleting any concept preserves a property, or never raises a measure."""
    if isinstance(leaf, Property):
        return leaf.spec.survives_deleting_concepts
    return leaf.spec.monotone


def apply_selectors(
    selectors: Iterable[Selector], batch: ClassBatch, indices: np.ndarray | None = None
) -> np.ndarray:
    """Return the indices, by default among all of `batch`, that every selector accepts."""
    indices = np.arange(len(batch.masks)) if indices is None else indices
    for selector in selectors:
        indices = selector.select(batch, indices)
    return indices
