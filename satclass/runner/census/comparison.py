"""The largest difference of each ordered pair of measures, over a census."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from satclass import checker
from satclass.checker.conditions import serialize_number
from satclass.errors import BadInput, CheckFailed
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef, Number
from satclass.model.evaluation import normalize_number
from satclass.model.question import Question
from satclass.model.relations import is_at_most
from satclass.runner.census.batch import ClassBatch, get_cost
from satclass.runner.census.generation import Symmetries
from satclass.runner.census.plan import CensusPlan, select_symmetries
from satclass.runner.census.selection import list_bounding_measures

Pair = tuple[MeasureRef, MeasureRef]
_MAX_MACHINE_BOUND = np.iinfo(np.int16).max


@dataclass(frozen=True)
class Relation:
    """What a census shows about the inequality left <= right."""

    left: str
    right: str
    #: Whether the proved inequalities imply it on any number of points.
    is_proved: bool
    #: The numbers of points on which every class was compared.
    points: tuple[int, ...] = ()
    #: The class with the largest positive left - right, then the fewest points and concepts.
    witness: ConceptClass | None = None
    #: The witness's values of `left` and `right`.
    values: tuple[Number, Number] = 0, 0

    @property
    def gap(self) -> Number:
        """The largest left - right, or 0 if it is never positive."""
        return normalize_number(self.values[0] - self.values[1])

    @property
    def holds(self) -> bool | None:
        """Whether left <= right on `points`. None if the timeout left no result."""
        return self.witness is None if self.points or self.is_proved else None

    def to_json(self) -> dict[str, Any]:
        values = dict(zip((self.left, self.right), map(serialize_number, self.values), strict=True))
        return {
            "left": self.left,
            "right": self.right,
            "holds": self.holds,
            "proved": self.is_proved,
            "points": list(self.points),
            "gap": None if self.witness is None else serialize_number(self.gap),
            "witness": None if self.witness is None else self.witness.rows,
            "measures": None if self.witness is None else values,
        }


def create_relations(measures: Sequence[MeasureRef], use_relations: bool) -> dict[Pair, Relation]:
    return {
        (left, right): Relation(str(left), str(right), use_relations and is_at_most(left, right))
        for left, right in permutations(measures, 2)
    }


def iterate_comparisons(
    questions: Sequence[Question], measures: Sequence[MeasureRef], use_relations: bool
) -> Iterator[dict[Pair, Relation]]:
    """Yield all relations after each census. `questions` have increasing numbers of points.

    Pairs that fewer symmetries preserve get a census of their own, so they do not slow the others.
    """
    relations, tasks = create_relations(measures, use_relations), []
    for question in questions:
        pairs_by_group: dict[Symmetries, list[Pair]] = {}
        for pair in relations:
            pairs_by_group.setdefault(select_symmetries(question, pair), []).append(pair)
        for pairs in pairs_by_group.values():
            columns = list(dict.fromkeys(measure for pair in pairs for measure in pair))
            (plan := CensusPlan(question, columns, use_relations)).require_feasible()
            tasks.append((plan, pairs))
    tasks.sort(key=lambda task: (task[0].question.point_count, -task[0].group_order))
    has_class = False
    for plan, pairs in tasks:
        open_pairs = [pair for pair in pairs if not relations[pair].is_proved]
        for _, batch, indices, _ in plan.iterate_selections():
            if len(indices):
                has_class = True
                _BatchComparison(batch, indices, open_pairs, relations, use_relations).update()
        for pair in pairs:
            points = (*relations[pair].points, plan.question.point_count)
            relations[pair] = replace(relations[pair], points=points)
        yield relations
    if not has_class:
        raise BadInput(f"there is no class {questions[-1]}, so every inequality holds vacuously")


class _BatchComparison:
    """Evaluates a measure only on the classes whose bounds leave room for a larger gap."""

    def __init__(
        self,
        batch: ClassBatch,
        indices: np.ndarray,
        pairs: list[Pair],
        relations: dict[Pair, Relation],
        use_relations: bool,
    ) -> None:
        self._batch, self._indices, self._pairs = batch, indices, pairs
        self._relations, self._use_relations = relations, use_relations
        self._lower: dict[MeasureRef, np.ndarray] = {}
        self._upper: dict[MeasureRef, np.ndarray] = {}
        for measure in sorted(dict.fromkeys(item for pair in pairs for item in pair), key=get_cost):
            max_value = measure.spec.max_value(batch.point_count, measure.size)
            is_small = max_value <= _MAX_MACHINE_BOUND
            self._lower[measure] = np.zeros(len(indices), np.int16 if is_small else object)
            self._upper[measure] = self._lower[measure] + (max_value if is_small else np.inf)

    def update(self) -> None:
        for measure in self._lower:
            sources = list_bounding_measures([measure]) if self._use_relations else []
            for source in (*sorted(sources, key=get_cost), measure):
                if len(rows := self._find_open_rows(measure)):
                    self._evaluate(source, rows)
        for left, right in self._pairs:
            gaps = self._lower[left] - self._upper[right]
            if gaps[row := int(gaps.argmax())] > self._relations[left, right].gap:
                witness = self._batch.get_class(self._indices[row])
                values = (
                    self._check_value(left, row, witness),
                    self._check_value(right, row, witness),
                )
                self._relations[left, right] = replace(
                    self._relations[left, right], witness=witness, values=values
                )

    def _find_open_rows(self, measure: MeasureRef) -> np.ndarray:
        is_open = np.zeros(len(self._indices), bool)
        for left, right in self._pairs:
            if measure in (left, right):
                is_open |= self._upper[left] - self._lower[right] > self._relations[left, right].gap
        return np.flatnonzero(is_open & (self._lower[measure] < self._upper[measure]))

    def _evaluate(self, source: MeasureRef, rows: np.ndarray) -> None:
        values = self._batch.get_values(source, self._indices[rows])
        for measure in self._lower if self._use_relations else [source]:
            if is_at_most(source, measure):
                self._lower[measure][rows] = np.maximum(self._lower[measure][rows], values)
            if is_at_most(measure, source):
                self._upper[measure][rows] = np.minimum(self._upper[measure][rows], values)

    def _check_value(self, measure: MeasureRef, row: int, witness: ConceptClass) -> Number:
        (value,) = self._lower[measure][[row]].tolist()
        if not measure.declaration:
            checked_value = checker.compute_value(str(measure), witness.rows)
            if checked_value != value:
                raise CheckFailed(
                    f"the census has {measure}={value} on {' '.join(witness.rows)}, "
                    f"but the checker computes {checked_value}"
                )
        return value
