"""The eluder dimension, the star number and the threshold dimension."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from math import comb, inf
from typing import Self

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import (
    check_deadline,
    get_remaining_steps,
    limit_steps,
    split_deadline,
)
from satclass.measures.base import SampleSearch
from satclass.measures.certificates import Certificate, compare_with_sample, format_names, get_names
from satclass.measures.kernels import eluder, star_threshold
from satclass.measures.kernels.executor import Interpreted, Job, Layout
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sequence_bounds import bound_star_number, is_refuted_by_rectangles
from satclass.measures.sequence_heuristics import (
    find_greedy_sequence,
    find_sequence_by_beam_search,
    generate_stars,
)
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

# Eluder and threshold sequences, by trying each set of points that is large enough.
#
# Where a sequence needs nearly all points, that is far faster than extending prefixes.
# A *pattern* is a row with the other points cleared. Each test gives the points as single bits,
# from the last of the sequence to the first, or None.

ProjectionTest = Callable[[set[int], int, tuple[int, ...]], list[int] | None]


def should_use_projection_search(table: ReducedMatrix, test: ProjectionTest, length: int) -> bool:
    set_count, row_count = comb(table.column_count, length), table.row_count
    if (
        test is order_threshold
        and 2 * length > table.column_count
        and 2 * set_count <= row_count**2
    ):
        return True  # Extending tries every order of a set, and more rows prune less.
    steps = 1 + row_count // tuning.ELUDER_ROWS_PER_STEP * (
        test is order_eluder and not table.based
    )
    return set_count * row_count * steps <= tuning.MAX_PROJECTION_ROWS


def search_projections(
    table: ReducedMatrix, test: ProjectionTest, length: int, deadline: float
) -> list[int] | None:
    """The literals of a sequence of this length, if there is one."""
    for points in combinations([1 << point for point in range(table.column_count)], length):
        check_deadline(deadline)
        mask = sum(points)
        patterns = {row & mask for row in table.rows}
        for base in [0] if table.based else _list_bases(patterns, mask, test):
            check_deadline(deadline)
            if backwards := test(patterns, base, points):
                return [2 * bit.bit_length() - 2 + (base & bit > 0) for bit in backwards[::-1]]
    return None


def _list_bases(patterns: set[int], mask: int, test: ProjectionTest) -> Iterable[int]:
    """A threshold read backwards is one around the complement of its base."""
    if test is order_threshold:
        return [base for base in patterns if base < base ^ mask in patterns]
    return patterns


def order_threshold(patterns: set[int], base: int, points: tuple[int, ...]) -> list[int] | None:
    """A shortest path leads from the base to its complement."""
    end = base ^ sum(points)
    paths: list[tuple[int, list[int]]] = [(base, [])]
    visited = set()
    while paths:
        pattern, flipped = paths.pop()
        if pattern == end:
            return flipped
        for bit in points:
            if (
                (pattern ^ end) & bit
                and (step := pattern ^ bit) in patterns
                and step not in visited
            ):
                visited.add(step)
                paths.append((step, [*flipped, bit]))
    return None


def order_eluder(patterns: set[int], base: int, points: tuple[int, ...]) -> list[int] | None:
    """Any point at which the base has a neighbour can come last, and is then left out."""
    backwards: list[int] = []
    remaining = sum(points)
    while last := [bit for bit in points if bit & remaining and base & remaining ^ bit in patterns]:
        backwards += last
        remaining -= sum(last)
        patterns = {pattern & remaining for pattern in patterns}
    return None if remaining else backwards


class SequenceSearch(SampleSearch):
    """An eluder, star or threshold dimension."""

    #: The test for a whole set of points, if that can be faster than extending prefixes.
    projection_test: ProjectionTest | None = None
    uses_kernel = True
    star = False
    _is_initialized = False

    @property
    def _is_large(self) -> bool:
        """Whether the exact search is unlikely to finish, unless the class is very regular."""
        return min(self.table.matrix.shape) >= tuning.MIN_HEURISTIC_SIDE

    def raise_lower_bound(self) -> None:
        self._initialize_bounds()
        super().raise_lower_bound()

    def _run_until(self, deadline: float) -> None:
        """Interrupt a slow search for the rectangle bound, which never affects the witness."""
        if self._is_large and deadline < inf:
            with suppress(TimeoutError):
                self.deadline = deadline
                self._initialize_bounds()
                self.deadline = split_deadline(deadline, tuning.TIME_FRACTION_BEFORE_RECTANGLES)
                self.raise_lower_bound()
            with suppress(TimeoutError):
                self._refute_by_rectangles(split_deadline(deadline, tuning.RECTANGLE_TIME_FRACTION))
        super()._run_until(deadline)

    def _initialize_bounds(self) -> None:
        """On a large table, run the heuristics if a fixed number of exact steps is not enough."""
        if self._is_large and not self._is_initialized and get_remaining_steps() == inf:
            self._is_initialized = True
            with suppress(TimeoutError), limit_steps(tuning.STEPS_BEFORE_HEURISTICS):
                super().raise_lower_bound()
            if self.lower < self.upper:
                self._run_heuristics()

    def _run_heuristics(self) -> None:
        """Tighten the bounds with a fixed amount of work, so that the witness is reproducible."""

    def _update_witness(self, literals: list[int]) -> None:
        if len(literals) > self.lower:
            self.lower, self.literals = len(literals), literals
            self.on_progress()

    def _refute_by_rectangles(self, deadline: float) -> None:
        unrefuted_length = self.lower
        while unrefuted_length < self.upper:
            length = self.upper - (self.upper - unrefuted_length) // 4
            if is_refuted_by_rectangles(self.table, length, self.star, deadline):
                self.upper = length - 1
                self.on_progress()
            else:
                unrefuted_length = length

    def test_bound(self, k: int) -> None:
        table, test = self.table, self.projection_test
        if test and should_use_projection_search(table, test, k):
            sequence = search_projections(table, test, k, self.deadline)
        else:
            sequence = self._search_sequence(k)
        if sequence:
            self.lower, self.literals = len(sequence), sequence
        else:
            self.upper = k - 1

    @abstractmethod
    def _search_sequence(self, k: int) -> list[int] | None:
        """The literals of a sequence of k points or more, if there is one."""

    @staticmethod
    @abstractmethod
    def _is_step(difference_count: np.ndarray, suffix_length: np.ndarray) -> np.ndarray:
        """Return which rows are valid for the first point where they differ from the base."""

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return 0, min(concepts.matrix.shape)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        differs, base_index = compare_with_sample(concepts, cls.get_sample(searches))
        base = ref.get_base_row(concepts.points) or concepts.rows[base_index]
        rows = []
        if length := differs.shape[1]:
            first = differs.argmax(axis=1)
            steps = np.flatnonzero(cls._is_step(differs.sum(axis=1), length - first))
            rows = steps[np.unique(first[steps], return_index=True)[1]].tolist()
        names = concepts.row_names
        return {
            "base": base,
            "base_concept": names[concepts.rows.index(base)] if base in concepts.rows else None,
            "points": get_names(concepts.column_names, cls.get_points(searches)),
            "concepts": get_names(names, rows),
        }

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        name = certificate["base_concept"]
        base = "the given base" if name is None else f"concept {name}"
        return f"points {format_names(certificate['points'], '()')}, around {base}"

    @classmethod
    def select_witness_points(cls, searches: Sequence[Self], bound: int) -> Sequence[int] | None:
        return cls.get_points(searches)[:bound]


# The eluder dimension: the longest chain of restrictions of the class, one literal at a time.
#
# Each literal must drop some concept and keep some. Any remaining concept can be the base, so
# one search covers all bases.


class EluderDimension(SequenceSearch):
    legend = "an eluder sequence; the marks differ from the base"
    projection_test = staticmethod(order_eluder)

    @staticmethod
    def _is_step(difference_count: np.ndarray, suffix_length: np.ndarray) -> np.ndarray:
        return difference_count > 0

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, table.max_sequence_length)
        self.literals = find_greedy_sequence(table)
        self.lower = len(self.literals)

    def _run_heuristics(self) -> None:
        self._update_witness(find_sequence_by_beam_search(self.table, self.lower, self.deadline))

    def _search_sequence(self, k: int) -> list[int] | None:
        table, literals = self.table, self.table.literals
        sides = table.labels.T[literals]

        def create_workspace(layout: Layout) -> eluder.Workspace:
            max_slots = (
                4096
                if layout is Interpreted
                else tuning.ELUDER_CACHE_BYTES // (12 + table.row_count // 8)
            )
            slots = min(max_slots, 3 ** min(table.column_count, 20) // 8 + 1)
            return eluder.create_workspace(layout, sides, 2 - table.based, k, slots)

        job = Job(eluder.run_task, create_workspace, 10 * k * len(sides), self.deadline)
        first_literals = table.skip_symmetric_literals(_list_first_literals(table))
        result = job.find_first(map(literals.index, first_literals))
        return [literals[index] for index in result[1].selected[:k]] if result else None


def _list_first_literals(table: ReducedMatrix) -> list[int]:
    """Literals, those that keep the most rows first; only one, if it drops a single row."""
    sizes = {literal: table.sides[literal].bit_count() for literal in table.literals}
    ordered = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return ordered[:1] if sizes[ordered[0]] == table.row_count - 1 else ordered


# The star number and the threshold dimension.


class _CellSearch(SequenceSearch):
    #: No sequence that starts with an earlier literal exceeds the lower bound.
    _start = 0

    def _search_sequence(self, k: int) -> list[int] | None:
        table = self.table
        job = Job(
            star_threshold.run_task,
            lambda layout: star_threshold.create_workspace(
                layout, table.labels, table.based, self.star, k
            ),
            table.row_count * (8 * k + table.column_count // 8),
            self.deadline,
        )
        result = job.find_first(
            table.skip_symmetric_literals(
                literal for literal in table.literals if literal >= self._start
            )
        )
        if result is None:
            return None
        self._start, selected = result[0], result[1].selected
        return list(map(int, selected[: selected[-1]]))


class StarNumber(_CellSearch):
    legend = "a star; the marks differ from the base"
    star = True

    @staticmethod
    def _is_step(difference_count: np.ndarray, suffix_length: np.ndarray) -> np.ndarray:
        return difference_count == 1

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, table.max_sequence_length)

    def _run_heuristics(self) -> None:
        if np.count_nonzero(self.table.matrix) > tuning.MAX_STAR_HEURISTIC_ONES:
            return
        stars = generate_stars(self.table, self.deadline)
        self._update_witness(next(stars, []))
        self.upper = min(self.upper, bound_star_number(self.table, self.deadline))
        self.on_progress()
        while self.lower < self.upper and (star := next(stars, None)):
            self._update_witness(star)


class ThresholdDimension(_CellSearch):
    legend = "a threshold; the marks differ from the base"
    projection_test = staticmethod(order_threshold)

    @staticmethod
    def _is_step(difference_count: np.ndarray, suffix_length: np.ndarray) -> np.ndarray:
        return difference_count == suffix_length

    def __init__(self, table: ReducedMatrix) -> None:
        # The middle point of a threshold has each label about k/2 times, and its ends are k apart.
        max_column_weight = max(map(int.bit_count, table.columns), default=0)
        max_row_weight = max(map(int.bit_count, table.rows))
        super().__init__(
            table,
            min(
                table.max_sequence_length,
                (2 - table.based) * min(max_column_weight, max_row_weight),
            ),
        )
