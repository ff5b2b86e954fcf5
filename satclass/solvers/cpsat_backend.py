"""CP-SAT, through OR-Tools."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from ortools.sat.python import cp_model

from satclass.errors import SolverError
from satclass.model.cnf import Cnf
from satclass.solvers.base import Solver, SolveStatus

_STATUS: dict[str, SolveStatus] = {
    "OPTIMAL": SolveStatus.SAT,
    "FEASIBLE": SolveStatus.SAT,
    "INFEASIBLE": SolveStatus.UNSAT,
    "UNKNOWN": SolveStatus.UNKNOWN,
}


class _ModelCallback(cp_model.CpSolverSolutionCallback):
    def __init__(self, on_model: Callable[[np.ndarray], None]) -> None:
        super().__init__()
        self._on_model = on_model

    def on_solution_callback(self) -> None:
        self._on_model(np.array(list(self.response_proto.solution), dtype=bool))


class CpSat(Solver):
    """Our variable v is CP-SAT's variable v, and its negation is written -v - 1 there."""

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        super().__init__(seed, proof_stream)
        self._model = cp_model.CpModel()
        self._engine = cp_model.CpSolver()

    def _load_clauses(self, clauses: Cnf) -> None:
        proto = self._model.proto
        for _ in range(len(proto.variables), self.variable_count + 1):
            proto.variables.add().domain.extend((0, 1))
        literals = clauses.literals - (clauses.literals < 0)
        for clause in Cnf(clauses.variable_count, literals, clauses.widths):
            proto.constraints.add().bool_or.literals.extend(clause)
        for row in clauses.rows:
            negated = row.literals < 0
            constraint = proto.constraints.add()
            constraint.enforcement_literal.append(row.condition - (row.condition < 0))
            constraint.linear.vars.extend(np.abs(row.literals).tolist())
            constraint.linear.coeffs.extend(np.where(negated, -row.weights, row.weights).tolist())
            lower_bound = row.min_weight - int(row.weights[negated].sum())
            constraint.linear.domain.extend((lower_bound, int(row.weights.sum())))

    def solve(self, conflict_budget: int | None = None) -> SolveStatus:
        return _STATUS[self._run_engine(conflict_budget)]

    def maximize(
        self, literals: np.ndarray, weights: np.ndarray, on_model: Callable[[np.ndarray], None]
    ) -> bool:
        objective = self._model.proto.objective  # which CP-SAT minimises
        objective.vars.extend(np.abs(literals).tolist())
        objective.coeffs.extend((-np.sign(literals) * weights).tolist())
        if (status_name := self._run_engine(None, _ModelCallback(on_model))) == "FEASIBLE":
            raise SolverError("CP-SAT stopped with status=FEASIBLE, before proving optimality")
        if status_name == "OPTIMAL":
            on_model(self.get_model())
        return status_name == "OPTIMAL"

    def _run_engine(
        self, conflict_budget: int | None, callback: _ModelCallback | None = None
    ) -> str:
        self._engine = cp_model.CpSolver()
        self._engine.parameters.catch_sigint_signal = False
        self._engine.parameters.random_seed = self.seed
        if conflict_budget is not None:
            self._engine.parameters.max_number_of_conflicts = conflict_budget
            self._engine.parameters.num_workers = 1
        status_name = self._engine.status_name(self._engine.solve(self._model, callback))
        if status_name not in _STATUS or (status_name == "UNKNOWN" and conflict_budget is None):
            raise SolverError(f"CP-SAT stopped with the status {status_name}")
        return status_name

    def get_model(self) -> np.ndarray:
        return np.array(list(self._engine.response_proto.solution), dtype=bool)

    def close(self) -> None:
        del self._model, self._engine
