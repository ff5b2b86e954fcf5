"""The single call that solves a complete formula with any back end."""

import logging
import tempfile
import time

from satclass.model.cnf import Cnf
from satclass.model.question import SolverOptions
from satclass.solvers import get_backend
from satclass.solvers.base import SolveResult, SolveStatus

logger = logging.getLogger(__name__)

DEFAULT_SOLVER = "cadical"


def get_solver_name(solver_options: SolverOptions) -> str:
    return DEFAULT_SOLVER if solver_options.solver == "auto" else solver_options.solver


def solve_cnf(
    cnf: Cnf,
    solver_name: str = DEFAULT_SOLVER,
    *,
    seed: int = 0,
    conflict_budget: int | None = None,
    with_proof: bool = False,
) -> SolveResult:
    """Solve a finalized formula. Call it in a child process, since it cannot be interrupted."""
    backend = get_backend(solver_name)
    with tempfile.TemporaryFile() as proof_file:
        with_proof = with_proof and backend.proof_format is not None
        with backend.open(seed, proof_file if with_proof else None) as solver:
            start_seconds = time.process_time()
            solver.add_clauses(cnf)
            status = solver.solve(conflict_budget if backend.supports_budget else None)
            seconds = time.process_time() - start_seconds
            logger.debug("%s on %d clauses: %s in %.3f s", solver_name, len(cnf), status, seconds)
            if status is SolveStatus.SAT:
                return SolveResult(status, solver.get_model())
        if status is SolveStatus.UNKNOWN or not with_proof:
            return SolveResult(status)
        proof_file.seek(0)
        return SolveResult(status, proof_lines=proof_file.readlines())
