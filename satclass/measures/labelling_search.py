"""Extrema over all labellings of the points: xtd and the minimum star number.

A SAT solver proposes a labelling. If it fails, a small sample of it explains why, and a clause
excludes every labelling that contains that sample.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np

from satclass.measures import bitset
from satclass.measures.anytime import check_deadline
from satclass.measures.base import Search
from satclass.measures.certificates import Certificate
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sat_slices import solve_slice
from satclass.measures.sequence_dimensions import StarNumber
from satclass.measures.subsearch import create_subsearch, decide_bound
from satclass.measures.vc import VcDimension
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.solvers.sliced import SlicedSolver


class _LabellingSearch(Search):
    certifies_checkpoints = False  # The checker repeats the search at the labelling.

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, min(table.column_count, table.row_count - 1))
        self._labelling: int | None = None
        #: The clauses of all tests so far, each the negation of a sample.
        self._clauses: list[list[int]] = []

    def _find_labelling(
        self, clauses: Iterable[list[int]], find_points: Callable[[int], Sequence[int] | None]
    ) -> int | None:
        """Return a labelling that satisfies `clauses`, and for which `find_points` gives None."""
        with SlicedSolver() as solver:
            solver.set_phases([-point - 1 for point in range(self.table.column_count)])
            for clause in clauses:
                solver.add_clause(clause)
            while (is_satisfiable := solve_slice(solver, self.deadline)) is not False:
                if is_satisfiable:
                    labelling = sum(1 << item - 1 for item in solver.get_model() if item > 0)
                    if (points := find_points(labelling)) is None:
                        return labelling
                    clause = [-x - 1 if labelling >> x & 1 else x + 1 for x in points]
                    self._clauses.append(clause)
                    solver.add_clause(clause)
        return None

    def _format_labelling(self, concepts: ConceptClass) -> str:
        """Return the labelling on all points. A redundant point agrees with its copy."""
        first_row = self.table.matrix[0]
        differences = [
            (self._labelling or 0) >> x & 1 != label for x, label in enumerate(first_row)
        ]
        columns = bitset.pack_integers((concepts.matrix ^ concepts.matrix[0]).T)
        flipped = {
            columns[point] for point in self.table.column_indices[np.array(differences, bool)]
        }
        labels = zip(concepts.matrix[0].tolist(), columns, strict=True)
        return "".join(str(label ^ (column in flipped)) for label, column in labels)


class ExtendedTeachingDimension(_LabellingSearch):
    def test_bound(self, k: int) -> None:
        clauses = [clause for clause in self._clauses if len(clause) < k]
        labelling = self._find_labelling(clauses, lambda row: self._find_specifying_set(row, k - 1))
        if labelling is None:
            self.upper = k - 1
            return
        self._labelling, self.lower = labelling, k
        while self.lower < self.upper and self._find_specifying_set(labelling, self.lower) is None:
            self.lower += 1

    def _find_specifying_set(self, labelling: int, max_size: int) -> list[int] | None:
        """Return at most `max_size` points on which at most one row agrees with `labelling`."""
        table = self.table
        differing = [table.sides[2 * x + (~labelling >> x & 1)] for x in range(table.column_count)]
        pending: list[tuple[list[int], int, list[int]]] = [
            ([], table.all_rows, list(range(table.column_count)))
        ]
        while pending:
            check_deadline(self.deadline)
            points, consistent, candidates = pending.pop()
            if not (others := consistent & consistent - 1):
                return points
            gains = sorted(((consistent & differing[x]).bit_count(), x) for x in candidates)[::-1]
            if sum(gain for gain, _ in gains[: max_size - len(points)]) < others.bit_count():
                continue
            # One of any two consistent rows must be excluded.
            pair = consistent ^ others | others & -others
            candidates = [x for gain, x in gains if gain and not differing[x] & pair]
            for _, point in reversed(gains):
                if differing[point] & pair:
                    pending.append(([*points, point], consistent & ~differing[point], candidates))
                    candidates = [*candidates, point]
        return None

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        (search,) = searches
        return {"labelling": search._format_labelling(concepts), "size": search.lower}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"at the labelling {_abbreviate(certificate['labelling'])}"


class MinimumStarNumber(_LabellingSearch):
    shows = "upper"

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table)
        self._vcd = VcDimension(table)

    def _create_star_search(self, base: int) -> StarNumber:
        row = "".join(str(base >> point & 1) for point in range(self.table.column_count))
        return create_subsearch(StarNumber, self.table.matrix, self.deadline, row)

    def _set_base(self, base: int) -> None:
        search = self._create_star_search(base)
        search.raise_lower_bound()
        self._labelling, self.upper = base, search.lower

    def complete_witness(self) -> None:
        if self._labelling is None:
            self._set_base(self.table.rows[0])

    def test_bound(self, k: int) -> None:
        def find_star(base: int) -> list[int] | None:
            search = self._create_star_search(base)
            return StarNumber.get_points([search])[:k] if decide_bound(search, k) else None

        self._vcd.deadline = self.deadline
        clauses = [clause for clause in self._clauses if len(clause) >= k]
        # A shattered set is a star at every base.
        if decide_bound(self._vcd, k) or (base := self._find_labelling(clauses, find_star)) is None:
            self.lower = k
        else:
            self._set_base(base)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        (search,) = searches
        return None if search._labelling is None else {"base": search._format_labelling(concepts)}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"at the base {_abbreviate(certificate['base'])}"


def _abbreviate(row: str) -> str:
    return row if len(row) <= 64 else f"{row[:60]}..."
