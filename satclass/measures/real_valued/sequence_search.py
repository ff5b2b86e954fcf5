"""The search for an eluder, star or threshold sequence of a given length, in integers.

A function is *large* at some points, and has a *cost* at every point. It supports a point at which
it is large if its total cost on the constrained points is at most the budget, and at most its cost
at that point. At one scale the first condition implies the second, which prunes a range of scales.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline, is_inline, load_kernel
from satclass.measures.real_valued import kernel
from satclass.util.jit import is_numba_imported

# Integers of this many bits are exact in the single-precision floats that add fastest.
_EXACT_BITS = 23
_remaining_interpreted_seconds = tuning.MAX_INTERPRETED_SECONDS


def generate_sequences(
    sequence_type: int,
    large: np.ndarray,
    cost: np.ndarray,
    budget: int,
    length: int,
    deadline: float,
    rounded: bool,
) -> Iterator[list[int]]:
    """Each set of points that has a sequence, in the order of that sequence.

    The arrays have a row for each function. Rounding the costs down adds false positives.
    """
    shift = max(0, budget.bit_length() + (length + 1).bit_length() - _EXACT_BITS) * rounded
    cost = np.where(cost > budget, (budget >> shift) + 1, cost >> shift)
    cost = cost.astype(np.float32 if rounded else object)
    # Points with the highest cost come first, because they prune the most.
    order = np.argsort(-cost.sum(axis=0), kind="stable")
    costs = _create_costs(sequence_type, large.T[order], cost.T[order], budget >> shift, length)
    selected, sizes, cursors = np.zeros((3, length + 1), np.int64)
    candidates = np.tile(np.arange(len(order)), (length + 1, 1))
    stack = kernel.Stack(selected, candidates, sizes, cursors, np.zeros_like(costs.total_cost))
    sizes[0], cursors[0] = len(order), len(order) - length + 1
    for indices in _run_search(costs, stack, length, deadline):
        yield order[indices].tolist()


def _create_costs(
    sequence_type: int, large: np.ndarray, cost: np.ndarray, budget: int, length: int
) -> kernel.Costs:
    points, function_count = cost.shape
    column_count = function_count + -function_count % tuning.SIMD_LANE_COUNT * (
        function_count > tuning.SIMD_LANE_COUNT
    )
    costs, limits = np.zeros((2, points + 1, column_count), cost.dtype)
    costs[:points, :function_count] = cost
    limits[:] = -1
    np.copyto(limits[:points, :function_count], np.minimum(cost, budget), where=large)
    limits[points, :function_count] = budget
    total_cost, step_limit, min_costs, tail = np.zeros((4, length + 1, column_count), cost.dtype)
    step_limit[:] = budget
    entry_count = min(tuning.THRESHOLD_CACHE_ENTRIES, length << length)
    return kernel.Costs(
        sequence_type,
        costs,
        limits,
        cost.dtype.type(budget),
        total_cost,
        step_limit,
        min_costs,
        tail,
        large_count=np.zeros(column_count, np.int32),
        removed=np.zeros(length + 1, np.int64),
        present=np.zeros(length + 1, bool),
        visited=np.zeros(1 + 3 * entry_count * (sequence_type == kernel.THRESHOLD), np.int64),
    )


def _run_search(
    costs: kernel.Costs, stack: kernel.Stack, length: int, deadline: float
) -> Iterator[list[int]]:
    """Yield the sequences. Start interpreted, and continue compiled once that is faster."""
    global _remaining_interpreted_seconds
    cell_count, is_exact = costs.cost.size, costs.cost.dtype == object
    state: Any = costs, stack
    advance: Any = kernel.advance_search
    max_moves, outcome, depth = 0, kernel.PAUSED, 0
    while outcome != kernel.EXHAUSTED:
        check_deadline(deadline)
        is_interpreted = is_exact or (
            cell_count <= tuning.MAX_INTERPRETED_CELLS
            and (_remaining_interpreted_seconds > 0 or is_inline())
        )
        if is_interpreted and not max_moves:
            state, max_moves = (_convert_to_lists(costs), _convert_to_lists(stack)), 5
        elif not is_interpreted and advance is kernel.advance_search:
            if max_moves:
                state = _copy_to_arrays(state[0], costs), _copy_to_arrays(state[1], stack)
            tests = length**2 if costs.sequence_type == kernel.THRESHOLD else length
            max_moves = 1 + tuning.OPERATIONS_PER_SLICE // (cell_count * length * tests)
            advance = load_kernel(advance, (*state, length, depth, max_moves), deadline)
            _remaining_interpreted_seconds = 0
        start_time = time.thread_time()
        outcome, depth = advance(*state, length, depth, max_moves)
        if not is_inline():
            # Once numba is imported, loading the kernel from the cache takes milliseconds.
            weight = tuning.IMPORTED_NUMBA_SPEEDUP if is_numba_imported() else 1
            _remaining_interpreted_seconds -= weight * (time.thread_time() - start_time)
        if outcome == kernel.FOUND:
            yield [state[1].selected[index] for index in state[0].removed[:length][::-1]]


def _convert_to_lists(arrays: Any) -> Any:
    return arrays._make(
        field.tolist() if isinstance(field, np.ndarray | np.generic) else field for field in arrays
    )


def _copy_to_arrays(lists: Any, arrays: Any) -> Any:
    for values, array in zip(lists, arrays, strict=True):
        if isinstance(array, np.ndarray):
            array[...] = values
    return arrays


# The sequences at one base, over a range of scales.
#
# Values are integers here, so a scale matters only through its *level*, the floor of its
# square: a gap is large if its square exceeds the level, and squares may add up to the level.


@dataclass(frozen=True)
class Witness:
    """A sequence that is valid at every level from `lowest` to `highest`."""

    base: int
    points: list[int]
    rows: list[int]
    lowest: int
    highest: int

    def __len__(self) -> int:
        return len(self.points)


class Gaps:
    """The squared differences between each function and one base."""

    def __init__(self, sequence_type: int, squares: np.ndarray, base: int, deadline: float) -> None:
        self.sequence_type, self.squares = sequence_type, squares
        self.base, self.deadline = base, deadline

    @cached_property
    def critical_levels(self) -> np.ndarray:
        """The levels just below a square. A witness stays valid up to the next such level."""
        squares = np.sort(self.squares, axis=None)  # `np.unique` would import numpy.ma
        return squares[np.append(True, squares[1:] != squares[:-1])] - 1

    @cached_property
    def _distinct_points(self) -> np.ndarray:
        """One point for each column of squares. No sequence has two points with equal columns."""
        is_exact = self.squares.dtype == object
        keys = [tuple(column) if is_exact else column.tobytes() for column in self.squares.T]
        return np.array(sorted({key: point for point, key in list(enumerate(keys))[::-1]}.values()))

    def find_highest(self, length: int, low: int, high: int) -> Witness | None:
        """A sequence at least this long, at the highest level from low to high that has one."""
        if low > high:
            return None
        if low == high:
            return self._bisect_levels(length, [high])
        levels = self.critical_levels
        between = levels[(levels >= low) & (levels < high)].tolist()
        return self._bisect_levels(length, [*between, high])

    def _bisect_levels(self, length: int, levels: list[int]) -> Witness | None:
        """The lowest level's large gaps with the highest's budget rule out all levels at once."""
        low, high, half = levels[0], levels[-1], len(levels) // 2
        for points in self._generate_candidates(length, low, high):
            if witness := self.create_witness(points, high):
                return witness
            if half:
                return self._bisect_levels(length, levels[half:]) or self._bisect_levels(
                    length, levels[:half]
                )
            # Rounding made these points a false positive, or put them in the wrong order.
            if exact := next(self._generate_candidates(length, low, high, points), None):
                return self.create_witness(exact, high)
        return None

    def _generate_candidates(
        self, length: int, low: int, budget: int, point_subset: list[int] | None = None
    ) -> Iterator[list[int]]:
        """Search all points with rounded costs, or only `point_subset` with exact costs."""
        check_deadline(self.deadline)
        large = self.squares > low
        points = self._distinct_points if point_subset is None else np.array(point_subset)
        points = points[large[:, points].any(axis=0)]
        rows = np.flatnonzero(large.any(axis=1))
        if min(len(rows), len(points)) >= length:
            cost, large = (array[rows][:, points] for array in (self.squares, large))
            search = generate_sequences(
                self.sequence_type, large, cost, budget, length, self.deadline, not point_subset
            )
            yield from (points[indices].tolist() for indices in search)

    def create_witness(self, points: list[int], level: int) -> Witness | None:
        """Select the function of minimum cost for each point; None if one exceeds `level`."""
        squares = self.squares[:, points]
        if self.sequence_type == kernel.STAR:
            total_cost = squares.sum(axis=1)[:, None] - squares
        else:
            total_cost = squares.cumsum(axis=1) - squares
        if self.sequence_type == kernel.THRESHOLD:
            squares = np.minimum.accumulate(squares[:, ::-1], axis=1)[:, ::-1]
        total_cost = np.where(squares > level, total_cost, level + 1)
        cell_indices = total_cost.argmin(axis=0), np.arange(len(points))
        lowest, highest = int(total_cost[cell_indices].max()), int(squares[cell_indices].min()) - 1
        if lowest > level:
            return None
        return Witness(self.base, points, cell_indices[0].tolist(), lowest, highest)
