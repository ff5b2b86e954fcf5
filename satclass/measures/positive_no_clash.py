"""The no-clash teaching dimension with positive examples only, by SAT with lazy clauses."""

from collections.abc import Iterator
from itertools import count, islice
from math import comb

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.bitset import iterate_bits
from satclass.measures.certificates import Certificate
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sat_slices import solve_slice
from satclass.measures.subsearch import UnreducedSearch
from satclass.measures.teaching import Teacher, TeacherSearch
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.solvers.sliced import SlicedSolver


class PositiveNoClashDimension(UnreducedSearch, TeacherSearch):
    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table)
        self._set_teacher(dict(enumerate(table.rows)))
        self._pairs: list[tuple[int, int]] = []

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return 0, concepts.points

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return "a set of positive examples for each concept, with no clash"

    def test_bound(self, k: int) -> None:
        set_count = sum(comb(self.table.column_count, size) for size in range(k))
        if set_count >= self.table.row_count and (teacher := self._solve(k - 1)):
            self._set_teacher(teacher)
        else:
            self.lower = k

    def _solve(self, max_size: int) -> Teacher | None:
        rows, counter = self.table.rows, count(1)
        with SlicedSolver() as solver:
            variables = []
            for row in rows:
                check_deadline(self.deadline)
                variables.append(dict(zip(iterate_bits(row), counter, strict=False)))
                if row.bit_count() > max_size:
                    solver.add_at_most(list(variables[-1].values()), max_size)
            solver.set_phases(list(range(1, next(counter))))
            pairs = self._pairs
            while True:
                for pair in pairs:
                    check_deadline(self.deadline)
                    separators = (
                        variables[concept][point]
                        for concept, other in (pair, pair[::-1])
                        for point in iterate_bits(rows[concept] & ~rows[other])
                    )
                    solver.add_clause(list(separators))
                while (is_satisfiable := solve_slice(solver, self.deadline)) is None:
                    pass
                if not is_satisfiable:
                    return None
                model = set(solver.get_model())
                sets = [sum(1 << x for x, item in v.items() if item in model) for v in variables]
                if not (pairs := list(self._find_clashes(sets))):
                    return dict(enumerate(sets))
                self._pairs += pairs

    def _find_clashes(self, sets: list[int]) -> Iterator[tuple[int, int]]:
        rows, columns = self.table.rows, self.table.columns
        for concept, points in enumerate(sets):
            check_deadline(self.deadline)
            earlier = (1 << concept) - 1
            for point in iterate_bits(points):
                earlier &= columns[point]
            clashing = (
                other for other in iterate_bits(earlier) if not sets[other] & ~rows[concept]
            )
            for other in islice(clashing, tuning.MAX_CLASHES_PER_CONCEPT):
                yield concept, other
