"""An incremental SAT solver in this process, for callers that check a deadline between slices."""

from typing import Self


class SlicedSolver:
    """Glucose with native cardinality constraints. Use it as a context manager."""

    def __init__(self) -> None:
        from pysat.solvers import Gluecard4

        self._solver = Gluecard4()
        self.add_clause = self._solver.add_clause
        self.add_at_most = self._solver.add_atmost
        self.set_phases = self._solver.set_phases
        self.get_model = self._solver.get_model

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._solver.delete()

    def get_propagation_count(self) -> int:
        return self._solver.accum_stats()["propagations"]

    def solve_limited(self, max_conflicts: int, max_propagations: int) -> bool | None:
        """Return whether the clauses are satisfiable, or None if a limit is reached first."""
        self._solver.conf_budget(max_conflicts)
        self._solver.prop_budget(max_propagations)
        # Otherwise PySAT installs its own SIGINT handler, and leaves the signal blocked.
        return self._solver.solve_limited(expect_interrupt=True)
