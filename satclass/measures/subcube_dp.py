"""Dynamic programming over all 3^n subcubes, which is faster than a search on few points.

An array has an axis for each point, whose indices mean label 0, label 1 and not fixed.
"""

from collections.abc import Callable

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline, consume_steps
from satclass.measures.reduced_matrix import ReducedMatrix


def should_use_pattern_dp(table: ReducedMatrix) -> bool:
    """Whether `count_patterns` is likely to be faster than a search."""
    return _should_use_dp(table, tuning.MAX_PATTERN_DP_POINTS, tuning.PATTERN_DP_COST_RATIO)


def should_use_teaching_dp(table: ReducedMatrix) -> bool:
    """Whether `compute_teaching_sets` is likely to be faster than a search."""
    max_points = tuning.MAX_TEACHING_DP_POINTS
    uncached_points = max(min(table.column_count, max_points) - tuning.TEACHING_DP_CACHED_POINTS, 0)
    cost_ratio = tuning.TEACHING_DP_COST_RATIO / tuning.TEACHING_DP_RATIO_DECAY**uncached_points
    return _should_use_dp(table, max_points, cost_ratio)


def _should_use_dp(table: ReducedMatrix, max_points: int, cost_ratio: float) -> bool:
    return table.column_count <= tuning.SMALL_DP_POINTS or (
        table.column_count <= max_points
        and 3**table.column_count <= cost_ratio * table.row_count**2
    )


def create_indicator(codes: np.ndarray, point_count: int) -> np.ndarray:
    """1 at the code of each concept."""
    present = np.zeros(1 << point_count, np.uint8)
    present[codes] = 1
    return present


def count_patterns(present: np.ndarray, deadline: float) -> np.ndarray:
    """For the code of each set of points, how many patterns occur on it."""
    point_count = len(present).bit_length() - 1
    if point_count > tuning.MAX_DP_BLOCK_POINTS:
        check_deadline(deadline)
        low, high = present.reshape(2, -1)
        included_counts = count_patterns(low, deadline) + count_patterns(high, deadline)
        return np.concatenate([count_patterns(low | high, deadline), included_counts])
    counts = _fold_subcubes(present, np.bitwise_or).astype(np.uint16)
    for point in range(point_count):
        view = counts.reshape(1 << point, 3, -1)
        counts = np.empty((1 << point, 2, view.shape[2]), np.uint16)
        counts[:, 0] = view[:, 2]
        np.add(view[:, 0], view[:, 1], out=counts[:, 1])
    return counts.ravel().astype(np.int32)


def compute_teaching_sets(present: np.ndarray) -> np.ndarray:
    """For the code of each concept, the code of a smallest teaching set."""
    point_count = len(present).bit_length() - 1
    counts = _fold_subcubes(present, _add_saturating)
    # A cost is a set's size followed by its code; subcubes with several concepts cost the most.
    costs = np.left_shift(counts >> 1, 30, dtype=np.int32)
    for point in range(point_count):
        view = costs.reshape(1 << point, 3, -1)
        costs = view[:, :2] + ((1 << point_count) + (1 << point_count - 1 - point))
        np.minimum(costs, view[:, 2:], out=costs)
    return costs.ravel() & (1 << point_count) - 1


def _add_saturating(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    np.minimum(first + second, 2, out=out)


def _fold_subcubes(present: np.ndarray, combine: Callable[..., object]) -> np.ndarray:
    """The last point goes first, so that the large steps work on long runs."""
    consume_steps(3 ** (len(present).bit_length() - 1) // tuning.SUBCUBES_PER_STEP)
    values, run = present, 1
    for _ in range(len(present).bit_length() - 1):
        view = values.reshape(-1, 2, run)
        values = np.empty((len(view), 3, run), np.uint8)
        values[:, :2] = view
        combine(view[:, 0], view[:, 1], out=values[:, 2])
        run *= 3
    return values
