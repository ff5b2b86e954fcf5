"""The no-clash teaching dimension, by counting and by SAT.

A variable says that a concept's set has a point. Two concepts do not clash if they differ on a
point of either set. Most pairs never clash, so a pair's clause is added only once it is needed.
If the search is slow, it is first restricted to teachers that are invariant under automorphisms.
"""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property, partial
from itertools import combinations
from math import comb, inf
from typing import Any

import numpy as np

from satclass.errors import SolverError
from satclass.measures import bitset, tuning
from satclass.measures.anytime import (
    InlineBudgetExceeded,
    check_deadline,
    get_deadline,
    get_remaining_steps,
    is_inline,
)
from satclass.measures.certificates import Certificate
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sat_slices import solve_slice
from satclass.measures.teaching import RecursiveTeachingDimension, TeacherSearch
from satclass.solvers.sliced import SlicedSolver
from satclass.util.process import ChildProcess

_UNDECIDED = ...  # a singleton that survives pickling


class NoClashDimension(TeacherSearch):
    legend = "the marked teaching sets do not clash"

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, min(table.max_halvings, (table.column_count + 1) // 2))
        self._pairs: list[tuple[int, int]] = []

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return "a teaching set for each concept, with no clash"

    def complete_witness(self) -> None:
        """Neither a teacher by pairs nor a recursive teacher has a clash."""
        if self.teacher is None and self.upper < self.table.max_halvings:
            self._set_teacher(
                dict(
                    enumerate(_create_pair_teaching_set(row, self.table) for row in self.table.rows)
                )
            )
        elif self.teacher is None:
            recursive = RecursiveTeachingDimension(self.table)
            recursive.deadline = self.deadline
            recursive.complete_witness()
            self._set_teacher(recursive.teacher or {})

    def test_bound(self, k: int) -> None:
        max_size = k - 1
        too_few_samples = comb(self.table.column_count, max_size) << max_size < self.table.row_count
        if too_few_samples or self._is_too_dense(max_size) or not (sets := self._solve(max_size)):
            self.lower = k
        else:
            self._set_teacher(dict(enumerate(sets)))

    @cached_property
    def _neighbours(self) -> list[tuple[int, int]]:
        """The pairs that differ on one point."""
        row_index = {row: index for index, row in enumerate(self.table.rows)}
        return [
            (index, row_index[below])
            for row, index in row_index.items()
            for point in bitset.iterate_bits(row)
            if (below := row ^ 1 << point) in row_index
        ]

    def _is_too_dense(self, max_size: int) -> bool:
        """Refute `max_size` by counting: each pair of neighbours needs a point in one set."""
        edges = np.array(self._neighbours, int).reshape(-1, 2)
        while len(edges):
            overloaded = np.bincount(edges.ravel()) > max_size
            kept_edges = overloaded[edges].all(axis=1)
            if kept_edges.all():
                break
            edges = edges[kept_edges]
        return len(edges) > max_size * len(np.unique(edges))

    def _solve(self, max_size: int) -> list[int] | None:
        if self.table.column_count <= tuning.MAX_SLICED_POINTS or get_remaining_steps() < inf:
            return self._race_solvers(max_size)
        with ChildProcess(lambda: self._race_solvers(max_size)) as child:
            return child.result(self.deadline)

    def _race_solvers(self, max_size: int) -> list[int] | None:
        """Run Glucose, and if that is slow CP-SAT beside it, which counts far better.

        If both can find teaching sets, the solver that needs less work wins. Work is counted in
        propagations and CP-SAT's deterministic time, so wall-clock time does not choose the sets.
        """
        can_use_cp_sat = self.table.row_count * self.table.matrix.size <= tuning.MAX_CP_SAT_LITERALS
        pairs: list[tuple[int, int]] = []
        max_propagations = tuning.GLUCOSE_ONLY_PROPAGATIONS if get_remaining_steps() == inf else inf
        with closing(self._solve_with_glucose(max_size, pairs)) as slices:
            answer = _run_slices(slices, max_propagations)
            if answer is _UNDECIDED:
                if is_inline():
                    raise InlineBudgetExceeded
                if sets := self._find_invariant_teacher(max_size):
                    return sets
                if can_use_cp_sat:
                    return self._race_cp_sat(max_size, slices)
                answer = _run_slices(slices, inf)
        self._pairs += pairs  # After a race, their number would depend on timing.
        return answer

    @cached_property
    def _cell_orbits(self) -> list[np.ndarray]:
        from satclass.measures.cell_orbits import list_cell_orbits

        return list_cell_orbits(self.table.matrix, self.deadline)[: tuning.MAX_TRIED_SUBGROUPS]

    def _find_invariant_teacher(self, max_size: int) -> list[int] | None:
        """Return teaching sets that a subgroup permutes like the concepts. None proves nothing."""
        for orbit_minima in self._cell_orbits:
            with closing(self._solve_with_glucose(max_size, [], orbit_minima)) as slices:
                if isinstance(sets := _run_slices(slices, tuning.PROPAGATIONS_PER_SUBGROUP), list):
                    return sets
        return None

    def _race_cp_sat(self, max_size: int, slices: Iterator[Any]) -> list[int] | None:
        with ChildProcess(partial(_solve_with_cp_sat, self.table, max_size, inf)) as cp_sat:
            for answer, propagation_count in slices:
                glucose_work = propagation_count / tuning.PROPAGATIONS_PER_DETERMINISTIC_SECOND
                cp_sat_answer, cp_sat_work = _poll_result(cp_sat)
                if answer is None or cp_sat_answer is None:
                    return None
                if cp_sat_work < glucose_work:
                    return cp_sat_answer
                if answer is not _UNDECIDED:
                    break
        if cp_sat_answer is _UNDECIDED:  # It may yet finish with less work than Glucose needed.
            with ChildProcess(
                partial(_solve_with_cp_sat, self.table, max_size, glucose_work)
            ) as cp_sat:
                cp_sat_answer, cp_sat_work = cp_sat.result(self.deadline)
        return cp_sat_answer if cp_sat_work < glucose_work else answer

    def _solve_with_glucose(
        self,
        max_size: int,
        added_pairs: list[tuple[int, int]],
        orbit_minima: np.ndarray | None = None,
    ) -> Generator[Any, None, None]:
        """After each slice, yield the teaching sets, None or _UNDECIDED, and the propagations.

        Cells with equal `orbit_minima` share a variable, which restricts the teachers.
        """
        cells = np.arange(self.table.matrix.size).reshape(self.table.matrix.shape)
        minima = cells if orbit_minima is None else orbit_minima
        with SlicedSolver() as solver:
            # The first row of an orbit of rows holds the minima of its cells.
            for row in np.flatnonzero(minima[:, 0] == cells[:, 0]):
                check_deadline(self.deadline)
                solver.add_at_most((cells[row] + 1).tolist(), max_size)
                for point in np.flatnonzero(minima[row] != cells[row]):
                    solver.add_clause([-int(minima[row, point]) - 1, int(cells[row, point]) + 1])
            solver.set_phases(list(range(1, cells.size + 1)))
            pairs, variables = self._neighbours + self._pairs, (minima + 1).ravel().tolist()
            while True:
                for pair in pairs:
                    check_deadline(self.deadline)
                    separators = _list_separators(self.table, pair)
                    solver.add_clause([variables[cell] for cell in separators])
                while (answer := solve_slice(solver, self.deadline)) is None:
                    yield _UNDECIDED, solver.get_propagation_count()
                if not answer:
                    yield None, solver.get_propagation_count()
                    return
                sets = bitset.pack_integers(np.array(solver.get_model())[minima] > 0)
                pairs = list(self._find_clashes(sets))
                added_pairs += pairs
                yield (_UNDECIDED if pairs else sets), solver.get_propagation_count()

    def _find_clashes(self, sets: list[int]) -> Iterator[tuple[int, int]]:
        rows, sides = self.table.rows, self.table.sides
        for concept, (row, points) in enumerate(zip(rows, sets, strict=True)):
            check_deadline(self.deadline)
            earlier = (1 << concept) - 1
            for point in bitset.iterate_bits(points):
                earlier &= sides[2 * point + (row >> point & 1)]
            conflict_rows = (
                item for item in bitset.iterate_bits(earlier) if not (row ^ rows[item]) & sets[item]
            )
            yield from zip([concept] * tuning.MAX_CLASHES_PER_CONCEPT, conflict_rows, strict=False)


def _run_slices(slices: Iterator[Any], max_propagations: float) -> Any:
    """Return the first answer, or _UNDECIDED once the solver has made `max_propagations`."""
    return next(
        answer for answer, count in slices if answer is not _UNDECIDED or count >= max_propagations
    )


def _create_pair_teaching_set(row: int, table: ReducedMatrix) -> int:
    """One point of each pair: the first if their labels are equal, and else the second."""
    firsts = range(0, table.column_count, 2)
    return sum(
        1 << min(x + ((row >> x ^ row >> x + 1) & 1), table.column_count - 1) for x in firsts
    )


def _list_separators(table: ReducedMatrix, pair: tuple[int, ...]) -> list[int]:
    """Return the 0-based variables of which any one prevents a clash of `pair`."""
    points = list(bitset.iterate_bits(table.rows[pair[0]] ^ table.rows[pair[1]]))
    return [concept * table.column_count + point for concept in pair for point in points]


def _poll_result(cp_sat: ChildProcess[tuple[Any, float]]) -> tuple[Any, float]:
    with suppress(TimeoutError):
        return cp_sat.result(get_deadline(0.001))
    return _UNDECIDED, inf


def _solve_with_cp_sat(table: ReducedMatrix, max_size: int, max_work: float) -> tuple[Any, float]:
    """Return the teaching sets, None if there are none, or _UNDECIDED; and the work done."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    variables = [model.new_bool_var("") for _ in range(table.matrix.size)]
    for first in range(0, len(variables), table.column_count):
        model.add(sum(variables[first : first + table.column_count]) == max_size)
    for pair in combinations(range(table.row_count), 2):
        model.add_bool_or([variables[item] for item in _list_separators(table, pair)])
    solver.parameters.num_workers, solver.parameters.catch_sigint_signal = 1, False
    # The linear relaxation of all clauses, with its cuts, is what Glucose lacks.
    solver.parameters.linearization_level, solver.parameters.cp_model_presolve = 2, False
    solver.parameters.max_deterministic_time = max_work
    status = solver.status_name(solver.solve(model))
    if status == "UNKNOWN":
        return _UNDECIDED, inf
    if status == "INFEASIBLE":
        return None, inf
    if status != "OPTIMAL":
        raise SolverError(f"CP-SAT stopped with the status {status}")
    selected = np.array(list(map(solver.value, variables))).reshape(table.matrix.shape)
    return bitset.pack_integers(selected), solver.response_proto.deterministic_time
