"""The search over orbit representatives, for symmetric classes on up to hundreds of points.

It finds classes and never proves that none exists. See encodings/covers.md.
"""

from collections.abc import Iterator
from itertools import count, islice
from random import Random

import numpy as np

from satclass.checker import samples
from satclass.decoder.record import Record
from satclass.decoder.witness import check_witness, create_witness_record
from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.circuit import Circuit, Literals, create_constants
from satclass.encoder.entry_matrix import (
    create_orbit_entries,
    decode_entries,
    forbid_shattered_sets,
    list_columns,
)
from satclass.encoder.representations import MatrixRepresentation
from satclass.errors import CheckFailed
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.construction import CoveredClass
from satclass.model.question import Question, SolverOptions
from satclass.runner.cegar import LazySolver
from satclass.runner.group_search import tuning
from satclass.solvers.base import SolveStatus
from satclass.solvers.solve import get_solver_name
from satclass.symmetry.group import Group
from satclass.symmetry.permutation import SignedPermutation
from satclass.util.process import ProcessPool, send_message

#: A group, and the numbers of representatives of the class and of its cover.
_Case = tuple[Group, int, int]


def search_representatives(
    question: Question, solver_options: SolverOptions, round_count: int | None
) -> Record:
    """Try more representatives and larger budgets in each round, until a class is found."""
    groups = [question.group]
    if question.group.is_trivial:
        groups = list(list_translation_groups(question.point_count))
    exhausted: set[_Case] = set()
    for round_index in islice(count(), round_count):
        conflicts = tuning.REPRESENTATIVE_CONFLICTS * 3**round_index
        cases = [
            case
            for case in _iterate_cases(question, groups, tuning.REPRESENTATIVE_ORBITS + round_index)
            if case not in exhausted
        ]

        def solve_case(case: _Case, conflicts: int = conflicts) -> ConceptClass | SolveStatus:
            return RepresentativeSearch(question, *case).solve(solver_options, conflicts)

        with ProcessPool(solver_options.jobs) as pool:
            for case, result in zip(cases, pool.map_in_order(solve_case, cases), strict=True):
                if isinstance(result, ConceptClass):
                    return create_witness_record(
                        question, solver_options, result, found_under=str(case[0])
                    )
                if result == "unsat":
                    exhausted.add(case)
        description = (
            f"up to {tuning.REPRESENTATIVE_ORBITS + round_index} orbit representatives under "
            f"{len(groups)} groups, with {conflicts} conflicts each "
            f"({len(exhausted)} cases reported unsat without a proof)"
        )
        record = Record(question, solver_options, notes={"tried": [description]})
        send_message(record)
        send_message(f"no class from {description}")
    return record


def _iterate_cases(
    question: Question, groups: list[Group], max_orbit_count: int
) -> Iterator[_Case]:
    for orbit_count in range(1, max_orbit_count + 1):
        cover_counts = range(1, orbit_count + 1) if question.needs_cover else range(1)
        for cover_count in [orbit_count] if question.needs_pair else cover_counts:
            yield from ((group, orbit_count, cover_count) for group in groups)


def list_translation_groups(point_count: int) -> Iterator[Group]:
    """Yield each Z_a x Z_b with at most four orbits, all regular, from the largest order down."""
    for orbit_count in range(1, min(point_count, 4) + 1):
        order, remainder = divmod(point_count, orbit_count)
        for row_count in range(order if not remainder else 0, 0, -1):
            if order % row_count**2 == 0:
                grid = np.arange(1, point_count + 1).reshape(orbit_count, row_count, -1)
                axes = [axis for axis in (1, 2) if grid.shape[axis] > 1]
                shifts = (np.roll(grid, -1, axis).ravel().tolist() for axis in axes)
                yield Group(point_count, tuple(map(SignedPermutation.from_images, shifts)))


class RepresentativeSearch:
    """The classes that are a union of `orbit_count` orbits of `group`, which may coincide."""

    def __init__(self, question: Question, group: Group, orbit_count: int, cover_count: int):
        self._question, self._circuit = question, Circuit()
        self._concepts = create_orbit_entries(self._circuit, group, orbit_count)
        self._cover = create_orbit_entries(self._circuit, group, cover_count)
        self._orbit_count, self._cover_count = orbit_count, cover_count
        self._agreements: dict[tuple[int, int], tuple[Literals, Literals]] = {}
        self._min_tsmin = question.get_lower_bound(MeasureRef("tsmin"))
        for name, entries in (("concepts", self._concepts), ("cover-size", self._cover)):
            limit = question.get_upper_bound(MeasureRef(name))
            if limit is not None and limit < len(entries):
                is_new_row = MatrixRepresentation(self._circuit, entries).get_count_literals()[0]
                self._circuit.add_constraint(-encode_at_least(self._circuit, is_new_row, limit + 1))
        for row in question.contains:
            signs = create_constants([label == "1" for label in row])
            self._circuit.add_constraint(
                self._circuit.add_or(self._circuit.add_and(self._concepts * signs))
            )
        if question.needs_pair:
            self._circuit.add_constraint(self._compare_rows(self._concepts, self._cover)[1])

    def solve(
        self, solver_options: SolverOptions, conflicts: int | None
    ) -> ConceptClass | SolveStatus:
        """Return a class that the checker accepts, or "unsat" or "unknown"."""
        self._random = Random(solver_options.seed)
        with LazySolver(
            self._circuit, get_solver_name(solver_options), solver_options.seed
        ) as solver:
            result = solver.solve(self._add_violated_clauses, conflicts)
        return result.status if result.model is None else self._decode(result.model)

    def _decode(self, assignment: np.ndarray) -> ConceptClass:
        matrix = decode_entries(self._concepts, assignment)
        if self._question.needs_cover:
            return CoveredClass(matrix, decode_entries(self._cover, assignment))
        return ConceptClass(matrix)

    def _compare_rows(self, source: Literals, target: Literals) -> tuple[Literals, Literals]:
        """For each representative of `source` and row of `target`: equal labels, and distinct."""
        if (key := (id(source), id(target))) not in self._agreements:
            circuit, representatives = self._circuit, source[: self._orbit_count, None]
            is_equal = circuit.add_and_elementwise(
                circuit.add_or_elementwise(-representatives, target),
                circuit.add_or_elementwise(representatives, -target),
            )
            self._agreements[key] = is_equal, -circuit.add_and(is_equal)
        return self._agreements[key]

    def _add_violated_clauses(self, assignment: np.ndarray) -> bool:
        question, concepts, cover = self._question, self._concepts, self._cover
        limits = [("cover-vcd", [cover]), ("vcd", [concepts])]
        is_violated = self._add_teaching_clauses(concepts, cover, assignment)
        if question.needs_pair:
            is_violated |= self._add_teaching_clauses(cover, concepts, assignment)
            limits = [("pair-common-vcd", [concepts, cover]), *limits, ("vcd", [cover])]
            limits.append(("pair-vcd", [np.vstack([concepts, cover])]))
        # Clauses on larger sets are far longer, so they wait until the smaller sets are right.
        for name, matrices in limits:
            limit = question.get_upper_bound(MeasureRef(name))
            if limit is not None and forbid_shattered_sets(
                self._circuit, matrices, limit, assignment, self._random
            ):
                return True
        return is_violated or self._block_if_rejected(assignment)

    def _add_teaching_clauses(
        self, entries: Literals, cover: Literals, assignment: np.ndarray
    ) -> bool:
        """Exclude teaching sets below the bound on tsmin, and uncovered ones of that size."""
        circuit, point_count = self._circuit, self._question.point_count
        rows = ConceptClass(decode_entries(entries, assignment)).codes
        cover_rows = ConceptClass(decode_entries(cover, assignment)).codes if len(cover) else []
        is_equal, is_distinct = self._compare_rows(entries, entries)
        is_violated = False
        for index, representative in enumerate(
            decode_entries(entries[: self._orbit_count], assignment)
        ):
            (concept,) = ConceptClass(representative[None]).codes
            teaching_sets = []
            if self._min_tsmin:
                candidates = samples.iterate_teaching_sets(concept, rows, self._min_tsmin - 1)
                teaching_sets = list(islice(candidates, tuning.TEACHING_SETS_PER_REFINEMENT))
            if cover_rows and not teaching_sets:
                candidates = samples.iterate_teaching_sets(concept, rows, self._min_tsmin)
                labelled = ((points, concept & points) for points in candidates)
                uncovered = samples.iterate_uncovered(labelled, cover_rows, point_count)
                teaching_sets = [
                    points for points, _ in islice(uncovered, tuning.TEACHING_SETS_PER_REFINEMENT)
                ]
            for points in teaching_sets:
                columns, is_violated = list_columns(points, point_count), True
                agrees = circuit.add_and(is_equal[index][:, columns])
                clause = [circuit.add_and_elementwise(agrees, is_distinct[index])]
                if len(columns) == self._min_tsmin:
                    clause.append(
                        circuit.add_and(self._compare_rows(entries, cover)[0][index][:, columns])
                    )
                circuit.add_constraint(circuit.add_or(np.concatenate(clause)))
        return is_violated

    def _block_if_rejected(self, assignment: np.ndarray) -> bool:
        """Any other condition is left to the checker, and excludes only this assignment."""
        try:
            check_witness(self._question, self._decode(assignment))
        except CheckFailed:
            variables = np.vstack(
                [self._concepts[: self._orbit_count], self._cover[: self._cover_count]]
            ).ravel()
            self._circuit.add_constraint(
                self._circuit.add_or(variables * create_constants(~assignment[variables]))
            )
            return True
        return False
