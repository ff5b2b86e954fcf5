"""Cube and conquer: a cube that exhausts its budget is split, until every leaf is refuted.

Budgets count conflicts, so the result depends on neither the clock nor the number of workers.
"""

import logging
from collections import Counter
from collections.abc import Callable
from functools import partial

from satclass.decoder.refutation import Cube, ProgressEstimate
from satclass.errors import SolverError
from satclass.model.question import SolverOptions
from satclass.runner import tuning
from satclass.runner.cube_and_conquer.checkpoint import CheckpointEntry, CubeCheckpoint
from satclass.runner.cube_and_conquer.cube_queue import CubeQueue
from satclass.runner.cube_and_conquer.forking_solver import ForkingSolver
from satclass.runner.cube_and_conquer.problem import CubeProblem
from satclass.runner.executor import create_executor
from satclass.solvers.base import SolveResult, SolveStatus
from satclass.util.process import count_cores, send_message
from satclass.util.timing import create_deadline

logger = logging.getLogger(__name__)

_Outcome = CheckpointEntry | SolveResult


def conquer_cubes(
    problem: CubeProblem,
    checkpoint: CubeCheckpoint,
    solver_options: SolverOptions,
    root_solver: ForkingSolver | None = None,
    on_progress: Callable[[ProgressEstimate], None] = send_message,
) -> SolveResult:
    """Return the model of the first satisfiable cube in the queue's order, or the refuted tree.

    Each worker checks the proof of its own cube. `root_solver` has tried the empty cube.
    """
    queue, model_result = CubeQueue(checkpoint), None
    loss_counts: Counter[Cube] = Counter()
    with create_executor(partial(_solve_cube, problem), solver_options) as executor:

        def record_outcome(cube: Cube, get_outcome: Callable[[], _Outcome]) -> None:
            nonlocal model_result
            try:
                outcome = get_outcome()
            except SolverError as error:
                loss_counts[cube] += 1
                if loss_counts[cube] == tuning.MAX_ATTEMPTS_PER_CUBE:
                    raise
                send_message(f"{error}: restarting its cube")
                return executor.start(cube)
            if isinstance(outcome, CheckpointEntry):
                logger.debug("cube %s: %d open leaves", cube, len(outcome.open_indices))
                queue.finish_cube(outcome)
            elif queue.discard_from(cube):
                model_result = outcome

        while True:
            while executor.has_capacity and (cube := queue.take_cube()) is not None:
                if root_solver and not cube:
                    # No other cube is open yet, so the root's forks may use every job.
                    jobs = solver_options.jobs or count_cores()
                    record_outcome(cube, partial(root_solver.finish, jobs))
                else:
                    executor.start(cube)
            if not queue:
                return model_result or SolveResult(SolveStatus.UNSAT, tree=queue.get_tree())
            on_progress(queue.estimate_progress())
            # With a free worker, poll for the cubes that another run adds or releases.
            is_polling = executor.has_capacity and queue.has_leased_cubes
            try:
                cube, future = executor.wait_for_next(
                    create_deadline(tuning.LEASE_POLL_SECONDS if is_polling else None)
                )
            except TimeoutError:
                continue
            record_outcome(cube, future.result)


def _solve_cube(problem: CubeProblem, cube: Cube) -> _Outcome:
    with ForkingSolver(problem, cube) as solver:
        return solver.finish()
