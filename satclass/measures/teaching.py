"""Teaching sets, and the dimensions tsmin, td and rtd."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from satclass.measures import subcube_dp, tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.base import SampleSearch, Search, get_halving_bounds
from satclass.measures.bitset import iterate_bits
from satclass.measures.certificates import Certificate, compare_with_sample, format_names, get_names
from satclass.measures.kernels import hitting_set
from satclass.measures.kernels.executor import Job, Layout
from satclass.measures.kernels.hitting_set import MAX_CONFLICTS
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sparse_table import SparseTable
from satclass.measures.sparse_teaching import SparseTeachingSetFinder
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

# Finding teaching sets in a table: by the subcube DP if it has few points, else by search.

#: For some rows of a table, a set of its points: a code, or a list if the table is sparse.
Teacher = dict[int, Any]


class TeachingSetFinder:
    """Finds teaching sets with respect to `active_rows`, within its search's deadline."""

    def __init__(self, search: Search) -> None:
        self._search, self._table = search, search.table
        self._rows: dict[Layout, Any] = {}
        self._set_active_rows(np.arange(self._table.row_count))

    def _set_active_rows(self, active_rows: np.ndarray) -> None:
        """Set `active_rows`, and clear the results that depend on them."""
        self.active_rows = active_rows
        self._lower_bounds = np.zeros(self._table.row_count, int)
        self._smallest: np.ndarray | None = None

    def find_teaching_sets(
        self, target_rows: np.ndarray, max_size: int, stop_at_first: bool = False
    ) -> Teacher:
        """Return a teaching set of at most `max_size` points for each target row that has one.

        `stop_at_first` requires all rows as targets: the first teachable one is least in its orbit.
        """
        check_deadline(self._search.deadline)
        if max_size == 0:
            return dict.fromkeys(target_rows.tolist() if len(self.active_rows) == 1 else [], 0)
        if subcube_dp.should_use_teaching_dp(self._table):
            return self._find_by_dp(target_rows, max_size)
        return self._find_by_search(
            target_rows[self._lower_bounds[target_rows] <= max_size], max_size, stop_at_first
        )

    def remove_teachable_rows(self, active_rows: np.ndarray, max_size: int) -> Iterator[Teacher]:
        """Repeatedly yield and remove the rows with a teaching set of at most `max_size`."""
        if not np.array_equal(active_rows, self.active_rows):
            self._set_active_rows(active_rows)
        removed = np.zeros(self._table.row_count, bool)
        target_rows = active_rows
        if not subcube_dp.should_use_teaching_dp(self._table):
            self._conflicts[:, MAX_CONFLICTS] = MAX_CONFLICTS + 1
        while len(target_rows) and (new_teacher := self.find_teaching_sets(target_rows, max_size)):
            yield new_teacher
            removed[list(new_teacher)] = True
            self._set_active_rows(self.active_rows[~removed[self.active_rows]])
            target_rows = (
                self.active_rows
                if subcube_dp.should_use_teaching_dp(self._table)
                else self._get_unblocked_rows(removed)
            )

    def _get_unblocked_rows(self, removed: np.ndarray) -> np.ndarray:
        """Return the rows that had a conflict with a row that is now removed."""
        counts = self._conflicts[self.active_rows, MAX_CONFLICTS]
        conflict_rows = self._conflicts[
            self.active_rows, : min(counts.max(initial=0), MAX_CONFLICTS)
        ]
        unblocked = removed[conflict_rows] & (np.arange(conflict_rows.shape[1]) < counts[:, None])
        return self.active_rows[unblocked.any(axis=1) | (counts > MAX_CONFLICTS)]

    @cached_property
    def _conflicts(self) -> np.ndarray:
        return np.zeros((self._table.row_count, MAX_CONFLICTS + 1), np.int32)

    @cached_property
    def _codes(self) -> np.ndarray:
        return np.array(self._table.rows)

    def _find_by_dp(self, target_rows: np.ndarray, max_size: int) -> Teacher:
        if self._smallest is None:
            present = subcube_dp.create_indicator(
                self._codes[self.active_rows], self._table.column_count
            )
            self._smallest = subcube_dp.compute_teaching_sets(present)[self._codes]
        sets = self._smallest[target_rows]
        new_teacher = np.bitwise_count(sets) <= max_size
        return dict(zip(target_rows[new_teacher].tolist(), sets[new_teacher].tolist(), strict=True))

    def _find_by_search(
        self, target_rows: np.ndarray, max_size: int, stop_at_first: bool
    ) -> Teacher:
        table, count = self._table, len(target_rows)
        if not count:
            return {}
        sets, sizes, lower_bounds, conflicts = results = hitting_set.Results(
            np.zeros((count, max_size), np.int32),
            np.full(count, -1),
            np.zeros(count, int),
            np.zeros((count, MAX_CONFLICTS + 1), np.int32),
        )
        steps = len(self.active_rows) * (3 + table.column_count // 64)
        batch = max(1, min(tuning.TEACHING_STEPS_PER_BATCH // steps, count // 32))
        request = hitting_set.Request(target_rows, batch, max_size, stop_at_first, results)

        def create_workspace(layout: Layout) -> hitting_set.Workspace:
            if layout not in self._rows:
                self._rows[layout] = layout.pack_sets(table.matrix)
            return hitting_set.create_workspace(
                layout, self._rows[layout], table.column_count, self.active_rows, request
            )

        job = Job(
            hitting_set.run_task,
            create_workspace,
            (count + max_size) * steps,
            self._search.deadline,
        )
        job.find_first(
            table.skip_symmetric_batches(target_rows, batch)
            if stop_at_first
            else range(0, count, batch)
        )
        self._lower_bounds[target_rows], self._conflicts[target_rows] = lower_bounds, conflicts
        indices = np.flatnonzero(sizes >= 0)[: 1 if stop_at_first else None].tolist()
        codes = (
            sum(1 << point for point in sets[index, : sizes[index]].tolist()) for index in indices
        )
        return dict(zip(target_rows[indices].tolist(), codes, strict=True))


# The smallest teaching set, the teaching dimension and the recursive teaching dimension.


def _create_finder(search: Search) -> TeachingSetFinder | SparseTeachingSetFinder:
    if isinstance(search.table, SparseTable):
        return SparseTeachingSetFinder(search, search.table)
    return TeachingSetFinder(search)


def _list_points(points: int | list[int]) -> list[int]:
    return points if isinstance(points, list) else list(iterate_bits(points))


def _get_max_size(teacher: Teacher) -> int:
    are_lists = isinstance(next(iter(teacher.values()), 0), list)
    get_size: Any = len if are_lists else int.bit_count
    return max(map(get_size, teacher.values()), default=0)


class SmallestTeachingSet(SampleSearch):
    shows = "upper"
    legend = "a teaching set of one concept is marked"
    accepts_sparse = uses_kernel = True

    def __init__(self, table: ReducedMatrix) -> None:
        self.literals = table.find_halving_set()
        super().__init__(table, len(self.literals))
        if isinstance(table, SparseTable):
            # This saves a pass over the rows: the halving set has one point if any set does.
            self.lower = min(self.upper, 2)

    @cached_property
    def _finder(self) -> TeachingSetFinder | SparseTeachingSetFinder:
        return _create_finder(self)

    def test_bound(self, k: int) -> None:
        all_rows = np.arange(self.table.row_count)
        new_teacher = self._finder.find_teaching_sets(all_rows, k - 1, stop_at_first=True)
        if not new_teacher:
            self.lower = k
            return
        concept = min(new_teacher, key=lambda row: len(_list_points(new_teacher[row])))
        points = _list_points(new_teacher[concept])
        labels = self.table.get_labels(concept, points)
        self.literals = [2 * point + label for point, label in zip(points, labels, strict=True)]
        self.upper = len(self.literals)

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        _, row = compare_with_sample(concepts, cls.get_sample(searches))
        points = get_names(concepts.column_names, sorted(cls.get_points(searches)))
        return {"concept": concepts.row_names[row], "points": points}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        points = format_names(certificate["points"])
        return f"teaching set {points} for concept {certificate['concept']}"


class TeacherSearch(Search):
    """A search whose witness is a set of points for each row."""

    shows = "upper"
    certifies_checkpoints = False
    #: Once it is known: a teacher within the upper bound, in teaching order.
    teacher: Teacher | None = None

    def complete_witness(self) -> None:
        if self.teacher is None:
            self.test_bound(self.upper + 1)

    def _set_teacher(self, teacher: Teacher) -> None:
        self.teacher, self.upper = teacher, _get_max_size(teacher)

    def _list_teaching_sets(self) -> list[list[int]]:
        """Return this factor's part of the teaching set of each concept of the product."""
        columns = self.table.column_indices.tolist()
        sets = {
            row: [columns[index] for index in _list_points(points)]
            for row, points in (self.teacher or {}).items()
        }
        return [sets[row] for row in self.table.row_indices.tolist()]

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        if len(concepts) > tuning.MAX_TEACHING_CERTIFICATE_ROWS or any(
            search.teacher is None for search in searches
        ):
            return None
        factor_sets = zip(*(search._list_teaching_sets() for search in searches), strict=True)
        sets = (get_names(concepts.column_names, sorted(chain(*parts))) for parts in factor_sets)
        teaching_sets = dict(zip(concepts.row_names, sets, strict=True))
        return {"teaching_sets": teaching_sets} | cls._get_extra_fields(concepts, searches)

    @classmethod
    def _get_extra_fields(cls, concepts: ConceptClass, searches: Sequence[Self]) -> Certificate:
        return {}


class _IncrementalSearch(TeacherSearch):
    """Each test tries only the rows that smaller sets have failed to teach."""

    accepts_sparse = uses_kernel = True

    def __init__(self, table: ReducedMatrix, upper: int) -> None:
        super().__init__(table, upper)
        self._finder = _create_finder(self)
        self.hardest = np.arange(table.row_count)
        self._easier: Teacher = {}

    def _record_result(self, k: int, new_teacher: Teacher) -> None:
        if len(new_teacher) == len(self.hardest):
            self._set_teacher(self._easier | new_teacher)
            return
        self.lower = k
        if new_teacher:
            self._easier |= new_teacher
            self.hardest = np.array(
                [row for row in self.hardest.tolist() if row not in new_teacher]
            )

    @classmethod
    def _list_hardest(cls, concepts: ConceptClass, searches: Sequence[Self]) -> list[str]:
        is_hardest = np.all([np.isin(s.table.row_indices, s.hardest) for s in searches], axis=0)
        return get_names(concepts.row_names, np.flatnonzero(is_hardest).tolist())


class TeachingDimension(_IncrementalSearch):
    """Each of the `hardest` rows needs `lower` points or more."""

    legend = "a teaching set of each concept is marked"
    supports_orbits = True
    #: No size was skipped, so each set found is a smallest one.
    smallest = True

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, min(table.column_count, table.row_count - 1))

    def test_bound(self, k: int) -> None:
        new_teacher = self._finder.find_teaching_sets(self.hardest, k - 1)
        self.smallest &= _get_max_size(new_teacher) <= self.lower
        self._record_result(k, new_teacher)

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return 0, min(concepts.shape)

    @classmethod
    def _get_extra_fields(cls, concepts: ConceptClass, searches: Sequence[Self]) -> Certificate:
        smallest = all(search.smallest for search in searches)
        return {"hardest": cls._list_hardest(concepts, searches)[:1], "smallest": smallest}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"a teaching set for each concept; {certificate['hardest'][0]} is among the hardest"


class RecursiveTeachingDimension(_IncrementalSearch):
    """The `hardest` rows are a subclass whose tsmin is `lower` or more."""

    legend = "in teaching order; the marks tell each concept from all below it"

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, table.max_halvings)

    def test_bound(self, k: int) -> None:
        new_teacher: Teacher = {}
        for new_sets in self._finder.remove_teachable_rows(self.hardest, k - 1):
            new_teacher |= new_sets
        self._record_result(k, new_teacher)

    @classmethod
    def _get_extra_fields(cls, concepts: ConceptClass, searches: Sequence[Self]) -> Certificate:
        """A product is taught in the lexicographic order of its factors' teaching orders."""
        positions = [np.argsort(list(s.teacher or ()))[s.table.row_indices] for s in searches]
        order = get_names(concepts.row_names, np.lexsort(positions[::-1]).tolist())
        return {"order": order, "hardest": cls._list_hardest(concepts, searches)}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"a teaching order; the hardest subclass is {format_names(certificate['hardest'])}"
