"""The loop that solves a growing formula until a model needs no further clause."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Self

import numpy as np

from satclass import measures
from satclass.decoder.user_measures import ConditionEvaluator, check_declarations
from satclass.decoder.verify import evaluate_atom
from satclass.decoder.witness import decode_model
from satclass.encoder.circuit import Circuit
from satclass.encoder.config import EncodingConfig
from satclass.encoder.constraint_encoder import needs_evaluator
from satclass.encoder.encode import Encoding
from satclass.encoder.lazy_clauses import (
    CounterexampleClause,
    Cut,
    FilterClause,
    RestrictionClause,
    get_violation_closure,
)
from satclass.encoder.order_encoding import Atom
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import Condition, list_measures
from satclass.model.question import SolverOptions
from satclass.runner import tuning
from satclass.solvers import get_backend
from satclass.solvers.base import SolveResult, SolveStatus
from satclass.solvers.solve import get_solver_name
from satclass.util.process import send_message
from satclass.util.timing import RateLimiter


class LazySolver:
    """An incremental solver for a growing circuit. It produces no proof."""

    def __init__(self, circuit: Circuit, solver_name: str, seed: int) -> None:
        self._backend = get_backend(solver_name)
        self._solver = self._backend.open(seed)
        self._tseitin = TseitinEncoder(circuit, linear=self._backend.is_linear)

    def solve(
        self, add_violated_clauses: Callable[[np.ndarray], bool], conflict_budget: int | None = None
    ) -> SolveResult:
        """Solve until the callback adds nothing. A model is an assignment of the circuit."""
        while conflict_budget is None or conflict_budget > 0:
            self._solver.add_clauses(self._tseitin.encode_new_clauses().finalize())
            status = self._solver.solve(conflict_budget if self._backend.supports_budget else None)
            if status is not SolveStatus.SAT:
                return SolveResult(status)
            assignment = self._tseitin.to_assignment(self._solver.get_model())
            if not add_violated_clauses(assignment):
                return SolveResult(status, assignment)
            conflict_budget = conflict_budget and conflict_budget - tuning.CONFLICTS_PER_CEGAR_ROUND
        return SolveResult(SolveStatus.UNKNOWN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._solver.close()


class CegarLoop(LazySolver):
    """Counterexample-guided refinement of an incomplete encoding. It produces no proof."""

    def __init__(self, encoding: Encoding, solver_options: SolverOptions) -> None:
        self._encoding = encoding
        super().__init__(encoding.circuit, get_solver_name(solver_options), solver_options.seed)
        self._random = Random(solver_options.seed)
        self._cuts: list[str] = []
        self._evaluator = ConditionEvaluator(encoding.question)
        self._progress_limiter = RateLimiter(tuning.PROGRESS_INTERVAL_SECONDS)

    @property
    def config(self) -> EncodingConfig:
        """The configuration of the current formula, including the cuts added so far."""
        config = self._encoding.config
        return replace(config, cuts=(*config.cuts, *self._cuts))

    def add_cut(self, cut: Cut) -> None:
        assert self._encoding.constraint_encoder is not None
        if isinstance(cut, FilterClause) and len(self._cuts) < tuning.DECLARATION_TEST_CUT_COUNT:
            check_declarations(self._encoding.question, [cut.rows])
        self._encoding.constraint_encoder.add_cut(cut)
        self._cuts.append(str(cut))

    def find_assignment(self, conflict_budget: int | None = None) -> SolveResult:
        return self.solve(self._add_cuts, conflict_budget)

    def find_class(self, conflict_budget: int | None = None) -> ConceptClass | SolveStatus:
        """Return an unchecked class, or else UNSAT or UNKNOWN."""
        result = self.find_assignment(conflict_budget)
        return result.status if result.model is None else decode_model(self._encoding, result.model)

    def _add_cuts(self, assignment: np.ndarray) -> bool:
        cuts = self._find_violated_cuts(assignment)
        for cut in cuts:
            self.add_cut(cut)
        if self._progress_limiter.is_due():
            send_message(f"{len(self._cuts)} cuts so far")
        return bool(cuts)

    def _find_violated_cuts(self, assignment: np.ndarray) -> list[Cut]:
        encoder = self._encoding.constraint_encoder
        if encoder is None or encoder.is_complete:
            return []
        concepts = self._encoding.representation.decode(assignment)
        cuts = [
            cut
            for atom, literal in encoder.lazy_literals.items()
            if assignment[abs(literal)] == (literal > 0)
            for cut in create_cuts(atom, concepts, self._random)
        ]
        if not cuts:
            for index, condition in enumerate(encoder.filters):
                if not self._evaluator.evaluate(condition, concepts):
                    return [FilterClause(index, tuple(self._generalize(condition, concepts)))]
        return cuts

    def _generalize(self, condition: Condition, concepts: ConceptClass) -> ConceptClass:
        """Shrink or grow a class that violates a filter, within the domain of its measure."""
        can_shrink, can_grow = get_violation_closure(condition)

        def is_violation(other: ConceptClass) -> bool:
            is_in_domain = self._evaluator.is_in_domain(list_measures(condition)[0], other)
            return is_in_domain and not self._evaluator.evaluate(condition, other)

        if can_shrink or can_grow:
            return _find_extreme_class(concepts, can_shrink, is_violation, self._random)
        return concepts


def find_unchecked_class(
    encoding: Encoding, solver_options: SolverOptions, conflict_budget: int | None
) -> ConceptClass | SolveStatus:
    """Return an unchecked class, or else UNSAT (without a proof) or UNKNOWN."""
    with CegarLoop(encoding, solver_options) as loop:
        return loop.find_class(conflict_budget)


def create_cuts(claim: Atom, concepts: ConceptClass, random: Random) -> list[Cut]:
    """Return cuts that exclude `concepts` and similar classes, or none if `claim` is true."""
    if evaluate_atom(claim, concepts):
        return []
    fact = claim.negate()
    if needs_evaluator(claim):
        return [
            CounterexampleClause(fact, tuple(_generalize_counterexample(fact, concepts, random)))
        ]
    point_sets = (
        _find_witness_points(fact, concepts, random) for _ in range(tuning.RESTRICTIONS_PER_ROUND)
    )
    return [RestrictionClause(fact, points) for points in dict.fromkeys(point_sets)]


def _generalize_counterexample(fact: Atom, concepts: ConceptClass, random: Random) -> ConceptClass:
    """For a monotone measure, return a minimal or maximal class of which `fact` is true."""
    if not fact.measure.spec.monotone:
        return concepts

    def is_true(other: ConceptClass) -> bool:
        with suppress(TimeoutError):
            return evaluate_atom(fact, other, measures.QUICK_CHECK_STEPS)
        return False

    return _find_extreme_class(concepts, fact.positive, is_true, random)


def _find_extreme_class(
    concepts: ConceptClass, shrink: bool, predicate: Callable[[ConceptClass], bool], random: Random
) -> ConceptClass:
    """Delete concepts, or else add some, for as long as `predicate` stays true."""
    point_count, codes = concepts.points, set(concepts.codes)
    if not shrink and point_count > tuning.MAX_GENERALIZED_POINTS:
        return concepts

    def is_valid(toggled_codes: list[int]) -> bool:
        rows = codes.symmetric_difference(toggled_codes)
        return bool(rows) and predicate(ConceptClass.from_codes(rows, point_count))

    changes = sorted(codes if shrink else set(range(2**point_count)) - codes)
    random.shuffle(changes)
    toggled_codes = set(_find_maximal_subset(changes, is_valid))
    return ConceptClass.from_codes(sorted(codes ^ toggled_codes), point_count)


def _find_witness_points(fact: Atom, concepts: ConceptClass, random: Random) -> tuple[int, ...]:
    """Return a small set of points on which `concepts` reaches the bound of `fact`."""
    order = random.sample(range(concepts.points), concepts.points)
    shuffled = ConceptClass(concepts.matrix[:, order])
    points = measures.find_witness_points(
        shuffled, fact.measure.restrict(order, len(order)), fact.bound
    )
    return tuple(sorted(order[point] for point in points or range(len(order))))


def _find_maximal_subset(
    changes: Sequence[int], is_valid: Callable[[list[int]], bool]
) -> list[int]:
    """Return a maximal subset of `changes` that is valid, by greedy bisection."""
    accepted: list[int] = []
    pending_chunks = [changes]
    while pending_chunks:
        chunk = pending_chunks.pop()
        if is_valid([*accepted, *chunk]):
            accepted += chunk
        elif len(chunk) > 1:
            pending_chunks += [chunk[len(chunk) // 2 :], chunk[: len(chunk) // 2]]
    return accepted
