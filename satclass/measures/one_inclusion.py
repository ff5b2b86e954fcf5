"""Degrees, subcubes and corners of the one-inclusion graph, which joins concepts at distance 1.

Repeating a point deletes edges, so none of these measures uses a reduced matrix.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from satclass.measures import bitset
from satclass.measures.anytime import check_deadline
from satclass.measures.base import DirectAlgorithm, get_halving_bounds
from satclass.measures.certificates import Certificate, format_names, get_names
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.subsearch import UnreducedSearch
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef


def _find_neighbors(matrix: np.ndarray, deadline: float) -> np.ndarray:
    """Return, by row and point, the row that differs on that point alone, or -1."""
    codes = np.array(bitset.pack_integers(matrix), np.int64 if matrix.shape[1] < 63 else object)
    order = np.argsort(codes)
    sorted_codes, neighbors = codes[order], np.full(matrix.shape, -1, np.int32)
    for point, column in enumerate(matrix[order].T):
        check_deadline(deadline)
        rare_indices = np.flatnonzero(column == (2 * np.count_nonzero(column) < len(column)))
        targets = sorted_codes[rare_indices] ^ 1 << point
        indices = np.searchsorted(sorted_codes, targets) % len(codes)
        is_edge = sorted_codes[indices] == targets
        rows, other_rows = order[rare_indices[is_edge]], order[indices[is_edge]]
        neighbors[rows, point], neighbors[other_rows, point] = other_rows, rows
    return neighbors


class _GraphAlgorithm(DirectAlgorithm):
    checks_deadline = True


class MaxDegree(_GraphAlgorithm):
    _select_row: ClassVar[Callable[..., Any]] = staticmethod(np.argmax)

    @classmethod
    def solve(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float
    ) -> tuple[int, Certificate]:
        has_edge = _find_neighbors(concepts.matrix, deadline) >= 0
        row = int(cls._select_row(has_edge.sum(axis=1)))
        points = get_names(concepts.column_names, np.flatnonzero(has_edge[row]).tolist())
        return len(points), {"concept": concepts.row_names[row], "points": points}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        points = format_names(certificate["points"])
        return f"concept {certificate['concept']} has neighbors on points {points}"


class MinDegree(MaxDegree):
    shows = "upper"
    _select_row = staticmethod(np.argmin)


class Degeneracy(_GraphAlgorithm):
    @classmethod
    def solve(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float
    ) -> tuple[int, Certificate]:
        neighbors = _find_neighbors(concepts.matrix, deadline)
        degrees, is_active = (neighbors >= 0).sum(axis=1), np.ones(len(concepts), bool)
        while is_active.any():
            core, degree = np.flatnonzero(is_active), int(degrees[is_active].min())
            removed = core[degrees[core] == degree]
            while len(removed):
                check_deadline(deadline)
                is_active[removed] = False
                adjacent = neighbors[removed]
                rows, counts = np.unique(adjacent[adjacent >= 0], return_counts=True)
                degrees[rows] -= counts
                removed = rows[is_active[rows] & (degrees[rows] <= degree)]
        return degree, {"concepts": get_names(concepts.row_names, core.tolist())}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"the minimum degree of the subclass {format_names(certificate['concepts'])}"


class Corners(_GraphAlgorithm):
    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return 0, len(concepts)

    @classmethod
    def solve(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float
    ) -> tuple[int, Certificate]:
        """A concept is a corner if the class contains the subcube that its edges span."""
        codes = bitset.pack_integers(concepts.matrix)
        directions = bitset.pack_integers(_find_neighbors(concepts.matrix, deadline) >= 0)
        directions_by_code = dict(zip(codes, directions, strict=True))

        @cache
        def is_inside(anchor: int, points: int) -> bool:
            check_deadline(deadline)
            subset = points
            while subset and directions_by_code.get(anchor ^ subset, 0) & points == points:
                subset = subset - 1 & points
            return not subset and (not points or anchor in directions_by_code)

        rows = [
            row
            for row, (code, points) in enumerate(directions_by_code.items())
            if is_inside(code & ~points, points)
        ]
        return len(rows), {"concepts": get_names(concepts.row_names, rows)}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"concepts {format_names(certificate['concepts'])}"


class StrongVcDimension(UnreducedSearch):
    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, table.max_halvings)
        self._row = 0
        self._points: list[int] = []

    def test_bound(self, k: int) -> None:
        neighbors = _find_neighbors(self.table.matrix, self.deadline)
        anchors = np.flatnonzero((neighbors >= 0).sum(axis=1) >= k)
        if subcube := next(self._iterate_subcubes(neighbors, anchors, [], k), None):
            (self._row, self._points), self.lower = subcube, k
        else:
            self.upper = k - 1

    def _iterate_subcubes(
        self, neighbors: np.ndarray, anchors: np.ndarray, points: list[int], missing_count: int
    ) -> Iterator[tuple[int, list[int]]]:
        """Each anchor is the all-ones vertex of a subcube whose free points are `points`."""
        check_deadline(self.deadline)
        if not missing_count:
            yield int(anchors[0]), points
            return
        start = points[-1] + 1 if points else 0
        is_anchor = np.zeros(self.table.row_count + 1, bool)  # Index -1 stands for no neighbor.
        is_anchor[anchors] = True
        is_paired = is_anchor[neighbors[anchors, start:]] & (self.table.matrix[anchors, start:] > 0)
        offsets = np.flatnonzero(is_paired.sum(axis=0) >= 1 << missing_count - 1).tolist()
        for offset in offsets[: max(len(offsets) - missing_count + 1, 0)]:
            paired, longer = anchors[is_paired[:, offset]], [*points, start + offset]
            yield from self._iterate_subcubes(neighbors, paired, longer, missing_count - 1)

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        (search,) = searches
        points = get_names(concepts.column_names, search._points)
        return {"concept": concepts.row_names[search._row], "points": points}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        points = format_names(certificate["points"])
        return f"the subcube at concept {certificate['concept']} with free points {points}"
