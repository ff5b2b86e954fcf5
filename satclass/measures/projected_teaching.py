"""The largest rtd of a restriction. It is at least vcd, and at most ldim and min-sdim."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from satclass.measures import tuning
from satclass.measures.base import Search, get_halving_bounds
from satclass.measures.bitset import find_distinct_rows
from satclass.measures.certificates import Certificate, format_names, get_names
from satclass.measures.labelling_search import MinimumStarNumber
from satclass.measures.littlestone import LittlestoneDimension
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.subsearch import create_subsearch, decide_bound
from satclass.measures.teaching import RecursiveTeachingDimension
from satclass.measures.vc import VcDimension
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef


class ProjectedTeachingDimension(Search):
    certifies_checkpoints = False  # The checker recomputes a tsmin.

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, table.max_halvings)
        self._vcd, self._min_sdim = VcDimension(table), MinimumStarNumber(table)
        #: On these columns, these rows have tsmin `lower`; None while that is not exact.
        self._witness: tuple[list[int], np.ndarray] | None = [], np.zeros(1, int)

    def test_bound(self, k: int) -> None:
        self._vcd.deadline = self.deadline
        if decide_bound(self._vcd, k):
            self._test_restriction([literal // 2 for literal in self._vcd.literals], k)
            return
        if self._test_restriction(list(range(self.table.column_count)), k):
            return
        self._min_sdim.deadline = self.deadline
        is_wide = self.table.column_count > tuning.MAX_ENUMERATED_RESTRICTION_POINTS
        if is_wide and not decide_bound(self._min_sdim, k):
            self.upper = k - 1
            return
        # The columns that are kept, and the index among them of the first that may be deleted.
        pending = [(list(range(self.table.column_count)), 0)]
        while pending:
            columns, start = pending.pop()
            matrix = self.table.matrix[:, columns]
            matrix = matrix[find_distinct_rows(matrix)[0]]
            if decide_bound(create_subsearch(LittlestoneDimension, matrix, self.deadline), k):
                if self._test_restriction(columns, k):
                    return
                pending += [(columns[:i] + columns[i + 1 :], i) for i in range(start, len(columns))]
        self.upper = k - 1

    def _test_restriction(self, columns: list[int], k: int) -> bool:
        rows = find_distinct_rows(self.table.matrix[:, columns])[0]
        matrix = self.table.matrix[rows][:, columns]
        search = create_subsearch(RecursiveTeachingDimension, matrix, self.deadline)
        if not decide_bound(search, k):
            return False
        self._witness, self.lower = None, k
        search.raise_lower_bound()
        self._witness, self.lower = (columns, rows[search.hardest]), search.lower
        return True

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        points: list[int] = []
        is_selected = np.ones(len(concepts), bool)
        for search in searches:
            if search._witness is None:
                return None
            points += search.table.column_indices[search._witness[0]].tolist()
            is_selected &= np.isin(search.table.row_indices, search._witness[1])
        return {
            "points": get_names(concepts.column_names, sorted(points)),
            "concepts": get_names(concepts.row_names, np.flatnonzero(is_selected).tolist()),
        }

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"the restriction to points {format_names(certificate['points'])}"
