"""An optimum is a witness, and a refutation of the question that asks for a better one."""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from satclass.decoder.record import Record
from satclass.decoder.witness import create_witness_record, decode_model
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.encoder.lazy_clauses import list_empty_clauses
from satclass.encoder.reductions import get_sufficient_point_count
from satclass.encoder.size_estimate import estimate_size
from satclass.encoder.tseitin import TseitinEncoder
from satclass.errors import TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import CONCEPTS, Number
from satclass.model.construction import Construction
from satclass.model.evaluation import evaluate_bounds, is_integer_valued, requires_negative_value
from satclass.model.question import Question
from satclass.runner import tuning
from satclass.runner.census import answers, routing
from satclass.runner.pipeline import create_unverified_refutation, refute_with_cuts
from satclass.runner.portfolio import decide
from satclass.solvers import get_backend
from satclass.solvers.solve import get_solver_name
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS
from satclass.util.process import send_message
from satclass.util.timing import RateLimiter

logger = logging.getLogger(__name__)


def optimize(start: Record, directory: Path | None = None) -> Record:
    """Resume from `start`, and send the parent a record whenever a bound improves."""
    if start.solver_options.encoding == routing.CENSUS:
        return answers.solve_by_census(start, answers.create_plan(start))
    optimizer = _Optimizer(start, directory)
    question, solver = start.question, get_backend(get_solver_name(start.solver_options))
    if start.solution is not None:
        optimizer.set_incumbent(start.solution)
    if (
        solver.is_linear
        and optimizer.counts_concepts
        and 0 < question.point_count <= MAX_FORMULA_POINTS
    ):
        optimizer.solve_with_objective()
    if optimizer.record.solution is None:
        # Asking for a positive value first lets reductions that need a lower bound apply.
        optimizer.try_bound(None if question.is_minimizing else 0)
    if optimizer.record.solution is None and not optimizer.record.settled:
        optimizer.try_bound(None)
    if optimizer.record.solution is None:
        return optimizer.record
    if start.solver_options.timeout and solver.supports_budget:
        optimizer.improve_incumbent(tuning.QUICK_CONFLICTS)
        if not optimizer.record.settled and optimizer.has_integer_objective:
            optimizer.tighten_bound()
    optimizer.improve_incumbent(None)
    return optimizer.record


class _Optimizer:
    def __init__(self, start: Record, directory: Path | None) -> None:
        self.record = start
        self._question, self._solver_options, self._directory = (
            start.question,
            start.solver_options,
            directory,
        )
        self._direction = -1 if start.question.is_minimizing else 1
        self._progress_limiter = RateLimiter(tuning.BOUND_PROGRESS_INTERVAL_SECONDS)
        self.counts_concepts = start.question.objective == CONCEPTS
        self.has_integer_objective = is_integer_valued(start.question.objective or 0)

    def try_bound(self, value: Number | None, conflict_budget: int | None = None) -> None:
        """Decide whether a class has an objective better than `value`, and record the result."""
        if self.record.settled or self._try_refuting_negative(value):
            return
        if self._try_probe_and_census(value):
            return
        answer = self._decide_bound(value, conflict_budget)
        logger.debug("objective better than %s: %s", value, answer.status)
        self._apply_answer(answer, value)

    def _try_refuting_negative(self, value: Number | None) -> bool:
        """Return whether only a negative user-defined measure could improve on the incumbent.

        A condition of the user's is never refuted this way, so that it can expose such a value.
        """
        question = self._question.with_objective_bound(value)
        is_negative = any(map(requires_negative_value, question.filters))
        if not is_negative or self.record.solution is None or question.has_any_points:
            return False
        config = select_config(question, self._solver_options)
        cuts = tuple(map(str, list_empty_clauses(config.reduce(question).filters)))
        config = replace(config, cuts=cuts)
        answer = refute_with_cuts(question, config, self._solver_options, self._directory)
        self._apply_answer(answer, value)
        return True

    def _try_probe_and_census(self, value: Number | None) -> bool:
        """Return whether a short search decided `value`, or else a census found the optimum."""
        question = self._question.with_objective_bound(value)
        if not (budget := routing.get_probe_budget(question, self._solver_options)):
            return False
        if (answer := self._decide_bound(value, budget)).settled:
            self._apply_answer(answer, value)
        elif plan := answers.create_automatic_plan(self.record):
            self.record = answers.solve_by_census(self.record, plan)
        else:
            return False
        return True

    def _decide_bound(self, value: Number | None, conflict_budget: int | None) -> Record:
        return decide(
            self._question.with_objective_bound(value),
            self._solver_options,
            self._directory,
            conflict_budget,
        )

    def _apply_answer(self, answer: Record, value: Number | None) -> None:
        if answer.solution is not None:
            self.set_incumbent(answer.solution)
        elif answer.refutation:
            self._update_record(refutation=answer.refutation, proved_bound=value)
        elif "tried" in answer.notes:
            self._update_record(notes=self.record.notes | {"tried": answer.notes["tried"]})

    def set_incumbent(self, witness: ConceptClass | Construction) -> None:
        checked_record = create_witness_record(self._question, self._solver_options, witness)
        self._update_record(
            witness=checked_record.witness,
            measures=checked_record.measures,
            construction=checked_record.construction,
            bounds=checked_record.bounds,
        )

    def improve_incumbent(self, conflict_budget: int | None) -> None:
        """Improve the incumbent until it is optimal or `conflict_budget` is exhausted.

        The concept count has too many values to enumerate, so its stride doubles after a success.
        """
        stride, growth = 1, 2 if self.counts_concepts else 1
        while stride and not self.record.settled:
            previous_value = self._get_incumbent_value()
            stride = min(stride, int(abs(self._get_proved_limit() - previous_value))) or 1
            self.try_bound(
                previous_value + self._direction * (stride - 1),
                conflict_budget if stride == 1 else tuning.QUICK_CONFLICTS,
            )
            stride = (
                stride * growth if self._get_incumbent_value() != previous_value else stride // 2
            )

    def tighten_bound(self) -> None:
        """Refute easy distant values by bisection, so that a timeout leaves a short interval."""
        unrefuted_value = self._get_incumbent_value()
        for _ in range(tuning.MAX_BOUND_PROBES):
            if abs(self._get_proved_limit() - unrefuted_value) < 2:
                return
            value = (self._get_proved_limit() + unrefuted_value) // 2
            with suppress(TooLarge):
                if self._is_small(self._question.with_objective_bound(value)):
                    self.try_bound(value, tuning.QUICK_CONFLICTS)
            if self.record.proved_bound != value:
                unrefuted_value = (
                    self._get_incumbent_value()
                    if self._question.is_better(self._get_incumbent_value(), value)
                    else value
                )

    def _is_small(self, question: Question) -> bool:
        if question.has_any_points:
            question = question.with_points(get_sufficient_point_count(question) or 0)
        config = select_config(question, self._solver_options)
        size = estimate_size(config.reduce(question), config)
        return size.literal_count <= tuning.MAX_BOUND_PROBE_LITERALS

    def solve_with_objective(self) -> None:
        """Optimize the concept count with a solver that supports an objective function."""
        question, solver_options = self._question, self._solver_options
        loosest_question = question.with_objective_bound(
            2**question.point_count + 1 if question.is_minimizing else 0
        )
        encoding = encode_question(
            loosest_question, select_config(loosest_question, solver_options), presolve=True
        )
        if not encoding.is_complete:
            return
        literals, weights = encoding.representation.get_count_literals()
        tseitin = TseitinEncoder(encoding.circuit, linear=True)
        clauses = tseitin.encode_new_clauses(self._direction * literals).finalize()
        with get_backend(get_solver_name(solver_options)).open(solver_options.seed) as solver:
            solver.add_clauses(clauses)
            is_feasible = solver.maximize(
                tseitin.to_solver_literals(self._direction * literals),
                weights,
                lambda model: self._offer_witness(
                    decode_model(encoding, tseitin.to_assignment(model))
                ),
            )
        if is_feasible:
            stricter_question = question.with_objective_bound(self._get_incumbent_value())
            stricter_encoding = encode_question(
                stricter_question, select_config(stricter_question, solver_options), presolve=True
            )
            self._update_record(
                refutation=create_unverified_refutation(stricter_encoding, solver_options),
                proved_bound=self._get_incumbent_value(),
            )

    def _offer_witness(self, witness: ConceptClass) -> None:
        if self.record.objective_value is None or self._question.is_better(
            len(witness), self.record.objective_value
        ):
            self.set_incumbent(witness)

    def _get_incumbent_value(self) -> Any:
        assert self.record.objective_value is not None
        return self.record.objective_value

    def _get_proved_limit(self) -> Any:
        """Return a value that no class improves on."""
        if self.record.proved_bound is not None:
            return self.record.proved_bound
        question = self._question
        if not self.has_integer_objective:
            return self._get_incumbent_value() + self._direction
        return evaluate_bounds(question.objective or 0, question.get_range)[
            not question.is_minimizing
        ]

    def _update_record(self, **changes: object) -> None:
        self.record = replace(self.record, **changes)  # type: ignore[arg-type]
        send_message(self.record)
        if (
            self.record.solution is not None
            and not self.record.settled
            and self._progress_limiter.is_due()
        ):
            send_message(f"{self._question.objective} is {self.record.describe_value()}")
