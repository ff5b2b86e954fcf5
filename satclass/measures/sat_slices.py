"""SAT solving in slices short enough for timeouts, step limits and Ctrl-C to take effect."""

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline, consume_steps, get_remaining_steps
from satclass.solvers.sliced import SlicedSolver


def solve_slice(solver: SlicedSolver, deadline: float) -> bool | None:
    """Return whether the clauses are satisfiable, or None if one slice does not decide it."""
    check_deadline(deadline)
    step_cost, initial_count = tuning.STEPS_PER_PROPAGATION, solver.get_propagation_count()
    max_propagations = min(tuning.PROPAGATIONS_PER_SLICE, get_remaining_steps() / step_cost + 1)
    is_satisfiable = solver.solve_limited(tuning.CONFLICTS_PER_SLICE, int(max_propagations))
    consume_steps(step_cost * (solver.get_propagation_count() - initial_count))
    return is_satisfiable
