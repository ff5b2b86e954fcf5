"""The VC dimension, and the maximum number of patterns on a given number of points."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from satclass.measures import bitset, subcube_dp, tuning
from satclass.measures.base import SampleSearch, get_halving_bounds
from satclass.measures.certificates import Certificate, format_names, get_names
from satclass.measures.kernels import shattering, sparse_shattering
from satclass.measures.kernels.executor import Job
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sparse_table import SparseTable
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.matrix_conversion import list_distinct_rows, take_columns


class _PatternSearch(SampleSearch):
    uses_kernel = True
    #: No set that starts with an earlier literal exceeds the lower bound.
    _start = 0

    def _find_points(self, size: int, min_patterns: int) -> int:
        """Store `size` points with >= `min_patterns` patterns; return the count, or 0."""
        points = (
            self._find_by_dp
            if subcube_dp.should_use_pattern_dp(self.table)
            else self._find_by_search
        )(size, min_patterns)
        if not points:
            return 0
        self.literals = [2 * point for point in points]
        return len(set(bitset.pack_integers(self.table.matrix[:, points])))

    @cached_property
    def _counts(self) -> tuple[np.ndarray, np.ndarray]:
        present = subcube_dp.create_indicator(np.array(self.table.rows), self.table.column_count)
        sizes = np.bitwise_count(np.arange(len(present)))
        return sizes, subcube_dp.count_patterns(present, self.deadline)

    def _find_by_dp(self, size: int, min_patterns: int) -> list[int]:
        sizes, counts = self._counts
        best = int((counts * (sizes == size)).argmax())
        return list(bitset.iterate_bits(best)) if counts[best] >= min_patterns else []

    def _find_by_search(self, size: int, min_patterns: int) -> list[int]:
        table = self.table
        job = Job(
            shattering.run_task,
            lambda layout: shattering.create_workspace(layout, table.matrix, size, min_patterns),
            size * (table.column_count + min_patterns),
            self.deadline,
        )
        result = job.find_first(
            table.skip_symmetric_literals(
                range(self._start, 2 * table.column_count, 2), any_label=True
            )
        )
        if result is None:
            return []
        self._start = result[0]
        return list(map(int, result[1].selected[:size]))

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        points = sorted(cls.get_points(searches))
        rows = _select_patterns(take_columns(concepts.stored_matrix, points))
        return {
            "points": get_names(concepts.column_names, points),
            "concepts": get_names(concepts.row_names, rows),
        }


def _select_patterns(matrix: np.ndarray) -> list[int]:
    """Return the index of one row for each pattern, in the binary order of the patterns."""
    return bitset.find_distinct_rows(matrix[:, ::-1])[0].tolist()


class VcDimension(_PatternSearch):
    legend: ClassVar[str | None] = "every pattern occurs on these points"
    accepts_sparse = True

    def __init__(self, table: ReducedMatrix) -> None:
        max_row_weight, max_column_weight = table.get_max_weights()
        # A shattered point has label 1 in half of the patterns, and one pattern is all ones.
        super().__init__(
            table, min(table.max_halvings, max_column_weight.bit_length(), max_row_weight)
        )

    def test_bound(self, k: int) -> None:
        table = self.table
        if (
            self._find_sparse_points(table, k)
            if isinstance(table, SparseTable)
            else self._find_points(k, 2**k)
        ):
            self.lower = k
        else:
            self.upper = k - 1

    def _find_sparse_points(self, table: SparseTable, size: int) -> bool:
        """Store `size` shattered points, or return False. `_start` counts from the last point."""
        last = table.column_count - 1 - self._start
        if size > self.upper:
            return False
        if size == 1:
            self.literals = [2 * last]
            return True
        first = int(table.transpose.row_weights.searchsorted(2 ** (size - 1)))
        batch = 1 + max(last - first, 0) // tuning.SPARSE_SHATTERING_TASKS
        tasks = range(last, first - 1, -batch)
        early_count = 1 + len(tasks) // tuning.SPARSE_EARLY_TASK_RATIO
        job = Job(
            sparse_shattering.run_task,
            lambda layout: sparse_shattering.create_workspace(layout, table.transpose, size, batch),
            len(table.transpose.indices),
            self.deadline,
        )
        result = job.find_first(tasks[:early_count])
        if result is None and (tasks := tasks[early_count:]):
            # A set is usually found early. Now all tasks are likely to run, so their cost is known.
            job.min_steps += sparse_shattering.estimate_steps(table.transpose, first, tasks[0])
            result = job.find_first(tasks)
        if result is None:
            return False
        points = list(map(int, result[1].selected))
        self.literals = [2 * point for point in points]
        self._start = table.column_count - 1 - points[0]
        return True

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"shattered points {format_names(certificate['points'])}"

    @classmethod
    def select_witness_points(cls, searches: Sequence[Self], bound: int) -> Sequence[int] | None:
        return cls.get_points(searches)[:bound]


class DualVcDimension(VcDimension):
    legend = None

    @classmethod
    def create_searches(cls, concepts: ConceptClass, ref: MeasureRef) -> list[Self]:
        if concepts.sparse is not None:
            distinct_columns = concepts.sparse.T.take_rows(list_distinct_rows(concepts.sparse.T))
            return [cls(SparseTable(distinct_columns.T))]
        columns = concepts.matrix.T
        return [cls(ReducedMatrix.from_matrix(columns[bitset.find_distinct_rows(columns)[0]]))]

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return 0, min(concepts.points.bit_length() - 1, len(concepts))

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        rows = sorted(cls.get_points(searches))
        points = _select_patterns(take_columns(concepts.stored_matrix.T, rows))
        return {
            "concepts": get_names(concepts.row_names, rows),
            "points": get_names(concepts.column_names, points),
        }

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"shattered concepts {format_names(certificate['concepts'])}"

    @classmethod
    def select_witness_points(cls, searches: Sequence[Self], bound: int) -> Sequence[int] | None:
        return None


class Patterns(_PatternSearch):
    def __init__(self, table: ReducedMatrix, size: int) -> None:
        self._size = min(size, table.column_count, table.row_count - 1)
        super().__init__(table, min(2**self._size, table.row_count))
        self.lower = 1

    def test_bound(self, k: int) -> None:
        if count := self._find_points(self._size, k):
            self.lower = count
        else:
            self.upper = k - 1

    @classmethod
    def create_searches(cls, concepts: ConceptClass, ref: MeasureRef) -> list[Self]:
        return [cls(ReducedMatrix.from_matrix(concepts.matrix), ref.size or 0)]

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return 1, min(ref.spec.max_value(concepts.points, ref.size), len(concepts))

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"on points {format_names(certificate['points'])}"

    @classmethod
    def select_witness_points(cls, searches: Sequence[Self], bound: int) -> Sequence[int] | None:
        return cls.get_points(searches)
