"""Upper bounds on the lengths of eluder sequences and stars, from relaxations."""

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.kernels import rectangle
from satclass.measures.kernels.executor import Job
from satclass.measures.reduced_matrix import ReducedMatrix

#: The denominator of the weights that are checked in integers.
_WEIGHT_UNIT = 2**20


def is_refuted_by_rectangles(
    table: ReducedMatrix, length: int, is_star: bool, deadline: float
) -> bool:
    """Return True only if there is no eluder sequence (or no star) of `length` points.

    The base and the last `length` - i concepts of a sequence agree on its first i points. A star is
    a sequence in every order of its points.
    """
    if is_star:
        if length**2 * table.row_count > tuning.MAX_PRIVATE_ROW_BITS:
            return False
        return not _has_rectangle(table, np.arange(length, 0, -1), True, deadline)
    point_counts = (1 + int((length - 1) * part) for part in tuning.RECTANGLE_POINT_FRACTIONS)
    return not all(
        _has_rectangle(table, np.full(count, length - count + 1), False, deadline)
        for count in point_counts
    )


def _has_rectangle(table: ReducedMatrix, min_rows: np.ndarray, star: bool, deadline: float) -> bool:
    job = Job(
        rectangle.run_task,
        lambda layout: rectangle.create_workspace(
            layout, table.matrix, table.based, star, min_rows
        ),
        table.matrix.size // 8,
        deadline,
    )
    return job.find_first(range(table.column_count)) is not None


def bound_star_number(table: ReducedMatrix, deadline: float) -> int:
    """Return an upper bound on the star number that is close for a sparse table.

    If the base of a star has label 1 at one of its points, the star is no larger than that column's
    weight. Any other star is an induced matching among the ones.
    """
    max_weight = 0 if table.based else int(table.matrix.sum(axis=0, dtype=np.int64).max())
    rows, columns = np.nonzero(table.matrix)
    return max(max_weight, _bound_induced_matching(rows, columns, deadline))


def _bound_induced_matching(rows: np.ndarray, columns: np.ndarray, deadline: float) -> int:
    """Bound an induced matching among the cells (`rows`, `columns`) by linear programming duality.

    The *cross* of a cell is the cells in its row or column. It holds at most one cell of the
    matching. So the total of any weights that add up to 1 or more on every cross is a bound.
    """

    def sum_crosses(weights: np.ndarray) -> np.ndarray:
        totals = -weights
        for lines in (rows, columns):
            line_totals = np.zeros(lines.max() + 1, weights.dtype)
            np.add.at(line_totals, lines, weights)
            totals += line_totals[lines]
        return totals

    # The primal-dual hybrid gradient method. Its rounding errors affect only the bound's quality.
    step_sizes = 1 / sum_crosses(np.ones(len(rows)))
    matching, weights = step_sizes.copy(), step_sizes.copy()
    for _ in range(min(tuning.MAX_LP_ITERATIONS, tuning.MAX_LP_CELL_UPDATES // len(rows))):
        check_deadline(deadline)
        previous = matching
        matching = np.maximum(matching + step_sizes * (1 - sum_crosses(weights)), 0)
        weights = np.maximum(weights + step_sizes * (sum_crosses(2 * matching - previous) - 1), 0)
    # Make the weights feasible in integers: scale them up, and add what a cross still lacks.
    totals = []
    for factor in (1, 1.003, 1.01, 1.03, 1.1):
        integers = np.ceil(weights.clip(0, 1) * factor * _WEIGHT_UNIT).astype(np.int64)
        totals.append(integers.sum() + np.maximum(_WEIGHT_UNIT - sum_crosses(integers), 0).sum())
    return int(min(totals)) // _WEIGHT_UNIT
