"""The integer programming solvers SCIP and HiGHS, through OR-Tools."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from ortools.linear_solver import pywraplp

from satclass.errors import SolverError
from satclass.model.cnf import Cnf
from satclass.solvers.base import Solver, SolveStatus


class _IntegerProgram(Solver):
    _name: str
    _parameters: str

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        super().__init__(seed, proof_stream)
        self._engine = pywraplp.Solver.CreateSolver(self._name)
        self._engine.SetSolverSpecificParametersAsString(self._parameters.format(seed=seed))
        self._columns: list[pywraplp.Variable] = []

    def _load_clauses(self, clauses: Cnf) -> None:
        engine, columns = self._engine, self._columns
        columns += [engine.BoolVar("") for _ in range(len(columns), self.variable_count + 1)]
        for coefficients, lower_bound in clauses.to_inequalities():
            row = engine.RowConstraint(lower_bound, engine.infinity(), "")
            for variable, coefficient in coefficients.items():
                row.SetCoefficient(columns[variable], coefficient)

    def solve(self, conflict_budget: int | None = None) -> SolveStatus:
        parameters = pywraplp.MPSolverParameters()
        parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0.0)
        parameters.SetIntegerParam(parameters.INCREMENTALITY, parameters.INCREMENTALITY_OFF)
        status_code = self._engine.Solve(parameters)
        if status_code not in (self._engine.OPTIMAL, self._engine.INFEASIBLE):
            raise SolverError(f"{self._name} stopped with the status {status_code}")
        return SolveStatus.SAT if status_code == self._engine.OPTIMAL else SolveStatus.UNSAT

    def maximize(
        self, literals: np.ndarray, weights: np.ndarray, on_model: Callable[[np.ndarray], None]
    ) -> bool:
        # These solvers report no solution until the end, so a timeout would leave none.
        if self.solve() is SolveStatus.UNSAT:
            return False
        on_model(self.get_model())
        objective = self._engine.Objective()
        coefficients = np.bincount(np.abs(literals), np.sign(literals) * weights)
        for column, coefficient in zip(self._columns, coefficients.tolist(), strict=False):
            objective.SetCoefficient(column, coefficient)
        objective.SetMaximization()
        if self.solve() is SolveStatus.UNSAT:
            raise SolverError(f"{self._name} reported INFEASIBLE for a formula with a known model")
        on_model(self.get_model())
        return True

    def get_model(self) -> np.ndarray:
        return np.array([column.solution_value() > 0.5 for column in self._columns])

    def close(self) -> None:
        self._columns.clear()
        del self._engine


class Scip(_IntegerProgram):
    _name = "SCIP"
    _parameters = "randomization/randomseedshift = {seed}"


class Highs(_IntegerProgram):
    _name = "HIGHS"
    _parameters = "output_flag=false\nmip_rel_gap=0\nrandom_seed={seed}"
