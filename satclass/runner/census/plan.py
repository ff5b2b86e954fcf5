"""The symmetries, pruning and estimated cost of one census, and the classes that it selects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np

from satclass.checker.registry import DEFINITIONS
from satclass.decoder.user_measures import check_declarations
from satclass.errors import BadInput, TooLarge
from satclass.model.conditions import MeasureRef
from satclass.model.question import Goal, Question
from satclass.runner import tuning as runner_tuning
from satclass.runner.census import tuning
from satclass.runner.census.batch import ClassBatch, Leaf, encode_mask, has_kernel, is_user_defined
from satclass.runner.census.generation import (
    Symmetries,
    count_parents,
    find_neighbors,
    iterate_levels,
)
from satclass.runner.census.kernels import MAX_POINTS
from satclass.runner.census.selection import (
    Selector,
    apply_selectors,
    can_hold_from,
    create_filters,
    create_pruners,
    list_leaves,
)
from satclass.util.process import send_message
from satclass.util.progress import ProgressUpdate
from satclass.util.timing import RateLimiter


class Estimate(NamedTuple):
    #: Nominal processor time, without that of measures that have no kernel.
    seconds: float
    type_count: float


class Selection(NamedTuple):
    """The classes of `batch` at `indices` meet the conditions."""

    concept_count: int
    batch: ClassBatch
    indices: np.ndarray
    orbit_sizes: np.ndarray


def select_symmetries(question: Question, columns: Sequence[Leaf] = ()) -> Symmetries:
    """Return the group of a census. Raise BadInput if it cannot evaluate `question`."""
    leaves = [*list_leaves(*question.conditions, question.objective or 0), *columns]
    if not 1 <= question.point_count <= MAX_POINTS:
        point_count = question.point_count or "any"
        raise TooLarge(f"a census needs 1 to {MAX_POINTS} points, got {point_count}")
    if not question.group.is_trivial:
        raise BadInput(f"a census does not support --symmetry, got {question.group}")
    for leaf in leaves:
        if isinstance(leaf, MeasureRef) and not leaf.declaration:
            leaf.get_base_row(question.point_count)
            if leaf.spec.subject != "class" or not DEFINITIONS[leaf.name].compute_value:
                raise BadInput(f"a census needs exact measures of one class, got {leaf}")
    return Symmetries.from_leaves(leaves, question.point_count, question.contains)


class CensusPlan:
    """The census of the classes that meet the conditions of `question`.

    Its symmetries also preserve the objective and `columns`, so that those are constant on a type.
    """

    def __init__(
        self, question: Question, columns: Sequence[Leaf] = (), use_relations: bool = True
    ) -> None:
        self.question, self._columns = question, columns
        self.symmetries = select_symmetries(question, columns)
        self.table = self.symmetries.create_table()
        self.group_order = self.table.shape[1]
        self.is_compiled = all(
            map(has_kernel, [*question.measures, *question.properties, *columns])
        )
        self._use_relations = use_relations
        self.set_conditions(question)
        # A pruner is tested on every extension of every type, so a weak one is not worth its cost.
        pruners = create_pruners(question)
        options = [pruners[:count] for count in range(len(pruners) + 1)]
        self.estimate, self.pruners = min(
            ((self._estimate_cost(option), option) for option in options), key=lambda pair: pair[0]
        )

    def set_conditions(self, question: Question) -> None:
        """Select by the conditions of `question` from now on. They must imply the plan's own."""
        self.filters = create_filters(question, self._use_relations)
        self._max_concept_count = sum(
            can_hold_from(question, count + 1) for count in range(2**question.point_count)
        )

    @property
    def is_feasible(self) -> bool:
        seconds, type_count = self.estimate
        return seconds <= tuning.MAX_NOMINAL_SECONDS and type_count <= tuning.MAX_TYPE_COUNT

    def require_feasible(self) -> None:
        if not self.is_feasible:
            raise TooLarge(
                f"a census on {self.question.point_count} points would generate about "
                f"{self.estimate.type_count:.1e} types ({self.symmetries}) in about "
                f"{self.estimate.seconds:.1e} s, but the limits are {tuning.MAX_TYPE_COUNT:.0e} "
                f"types and {tuning.MAX_NOMINAL_SECONDS} s: use fewer points, or an upper bound "
                "on concepts, vcd or another monotone measure"
            )

    def iterate_selections(self) -> Iterator[Selection]:
        """Yield one class of each type that meets the conditions, by increasing concept count."""
        self.require_feasible()
        for column in self._columns:
            if is_user_defined(column):
                assert isinstance(column, MeasureRef)
                check_declarations(replace(self.question, goal=Goal("maximize", column)))
        check_declarations(self.question)
        point_count, generated_count = self.question.point_count, 0
        required_mask = encode_mask(int(row, 2) for row in self.question.contains)
        limiter = RateLimiter(runner_tuning.PROGRESS_INTERVAL_SECONDS)
        batch_size = tuning.CLASSES_PER_BATCH
        batch_size = batch_size if self.is_compiled else tuning.CLASSES_PER_INTERPRETED_BATCH
        for level in iterate_levels(self.table, self.pruners):
            for start in range(0, len(level.masks), batch_size):
                batch = ClassBatch(level.masks[start : start + batch_size], point_count)
                indices = np.flatnonzero(batch.masks & required_mask == required_mask)
                indices = apply_selectors(self.filters, batch, indices)
                yield Selection(
                    level.concept_count, batch, indices, level.orbit_sizes[start + indices]
                )
                generated_count += len(batch.masks)
                if limiter.is_due():
                    text = f"census: {generated_count} types, up to {level.concept_count} concepts"
                    total = max(self.estimate.type_count, generated_count)
                    send_message(ProgressUpdate(text, generated_count, total))
            if level.concept_count >= self._max_concept_count:
                return

    def _estimate_cost(self, pruners: Sequence[Selector]) -> Estimate:
        type_count = self._estimate_class_count(pruners) / self.group_order
        extension_cost = sum(tuning.EXTENSION_NANOSECONDS + pruner.cost for pruner in pruners)
        nanoseconds = (
            tuning.TYPE_NANOSECONDS
            + tuning.GROUP_ELEMENT_NANOSECONDS * self.group_order
            + extension_cost * len(self.table)
            + sum(item.cost for item in self.filters if all(map(has_kernel, item.leaves)))
        )
        return Estimate(type_count * nanoseconds / 1e9, type_count)

    def _estimate_class_count(self, pruners: Sequence[Selector]) -> float:
        """Apply the double count to a seeded sample of each level, in place of the whole level."""
        concept_counts = range(1, self._max_concept_count + 1)
        if not pruners:
            return sum(comb(len(self.table), count) for count in concept_counts)
        random, point_count = np.random.default_rng(0), self.question.point_count
        sample, level_size, total = np.zeros(1, np.int64), 1.0, 0.0
        for count in concept_counts:
            rows, codes = np.nonzero(find_neighbors(sample, point_count, pruners, is_adding=True))
            if not len(rows):
                break
            children = sample[rows] | 1 << codes
            weights = 1 / count_parents(children, count, point_count, pruners)
            level_size *= float(weights.sum()) / len(sample)
            total += level_size
            sample = random.choice(children, tuning.ESTIMATE_SAMPLE_SIZE, p=weights / weights.sum())
        return total
