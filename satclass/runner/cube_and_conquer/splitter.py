"""Choosing the variable on which a cube is split. The choice affects speed, not soundness."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import dropwhile, filterfalse

import numpy as np

from satclass.decoder.refutation import Cube
from satclass.runner import tuning
from satclass.solvers.pysat_backend import Cadical


def select_split(
    solver: Cadical,
    cube: Cube,
    branching_order: Sequence[int],
    read_lemmas: Callable[[], Iterable[bytes]],
) -> tuple[int, Sequence[int]]:
    """Return a variable for `solver`, which has `cube`, and the branching order of both sides.

    It is the first of `branching_order` that is not implied, or else the most frequent one in the
    lemmas. A variable that is implied here is implied on both sides, so they skip it.
    """
    assigned_variables, is_implied = set(map(abs, cube)), partial(_is_implied, solver)
    unassigned_variables = filterfalse(assigned_variables.__contains__, branching_order)
    if candidates := list(dropwhile(is_implied, unassigned_variables)):
        return candidates[0], candidates[1:]
    ranked_variables = _rank_by_occurrence(read_lemmas(), solver.variable_count)
    candidates = list(filterfalse(assigned_variables.__contains__, ranked_variables))
    free_variables = filterfalse(is_implied, candidates[: tuning.MAX_FAILED_LITERAL_PROBES])
    return next(free_variables, candidates[0]), ()


def _is_implied(solver: Cadical, variable: int) -> bool:
    """Return whether a short probe refutes one of the two literals of `variable`."""
    return any(
        solver.is_refuted([literal], tuning.FAILED_LITERAL_CONFLICTS)
        for literal in (-variable, variable)
    )


def _rank_by_occurrence(lemmas: Iterable[bytes], variable_count: int) -> list[int]:
    """Return all variables, by decreasing product of their sign counts in `lemmas`."""
    literals = np.array(b" ".join(lemmas).split(), dtype=np.int64)
    positive, negative = (
        np.bincount(signed[signed > 0], minlength=variable_count + 1)
        for signed in (literals, -literals)
    )
    return (np.argsort(-((positive + 1) * (negative + 1))[2:], kind="stable") + 2).tolist()
