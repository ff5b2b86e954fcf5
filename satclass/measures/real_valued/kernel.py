"""The inner loops of the search for a sequence, which run interpreted or compiled by numba.

Any subsequence of an eluder, star or threshold sequence is one too. So the search selects sets of
points, and orders a set only to test it. Points not yet selected are *open*: in a test, a
function's cost for them is the total of its lowest costs among the candidates.

Arrays have a column for each function. The interpreter gets them as lists, which it indexes faster.
"""

from typing import Any, NamedTuple

from satclass.util.jit import declare_int32

ELUDER, STAR, THRESHOLD = 0, 1, 2
FOUND, EXHAUSTED, PAUSED = 0, 1, 2
_MASK_BITS = 60


class Costs(NamedTuple):
    sequence_type: int
    cost: Any
    #: The maximum total cost with which a function supports a point; negative if it is not large.
    #: The last row, here and in `cost`, is for an open point.
    limit: Any
    budget: Any
    #: For each step of a test: each function's cost on the points not yet removed.
    total_cost: Any
    #: For each step of a threshold test: the minimum of `limit` over the removed points.
    step_limit: Any
    #: Row k: the k+1-th lowest cost among the candidates, and the total of the k lowest.
    min_costs: Any
    tail: Any
    #: At how many candidates each function is large.
    large_count: Any
    #: The indices in `selected` that the last test removed, in order; `size` means an open point.
    removed: Any
    present: Any
    #: The number of threshold tests, then a lossy hash table of their states, in 3 cells each.
    visited: Any


class Stack(NamedTuple):
    """For each depth: the selected point, the candidates, their count, and the current index."""

    selected: Any
    candidates: Any
    sizes: Any
    cursors: Any
    #: The cost of each function on the points above this depth.
    prefix_cost: Any


@declare_int32("count", "min_count")
def count_supporters(costs: Costs, step: int, point: int, open_count: int, min_large: int) -> int:
    """Count the functions that are large at `point`, within budget with `open_count` points."""
    total, tail, cost = costs.total_cost[step], costs.tail[open_count], costs.cost[point]
    limit, count = costs.limit[point], 0
    if min_large == 0 and costs.sequence_type != THRESHOLD:  # the most frequent case
        for f in range(len(cost)):
            count += total[f] + tail[f] - cost[f] <= limit[f]
    else:
        step_limit, large_count = costs.step_limit[step], costs.large_count
        min_count = min_large  # a 32-bit copy, since the argument has 64 bits
        for f in range(len(cost)):
            rest = total[f] + tail[f] - cost[f]
            is_large = large_count[f] >= min_count
            count += (rest <= limit[f]) & (rest <= step_limit[f]) & is_large
    return count


def add_rows(target: Any, first: Any, second: Any) -> None:
    for f in range(len(target)):
        target[f] = first[f] + second[f]


def remove_point(costs: Costs, step: int, point: int) -> None:
    following, total, cost = costs.total_cost[step + 1], costs.total_cost[step], costs.cost[point]
    for f in range(len(cost)):
        following[f] = total[f] - cost[f]


def require_large(costs: Costs, step: int, point: int) -> None:
    """Restrict the supporters of the later steps to functions that are large at `point`."""
    following, current = costs.step_limit[step + 1], costs.step_limit[step]
    limit = costs.limit[point]
    for f in range(len(limit)):
        following[f] = current[f] if current[f] < limit[f] else limit[f]


def fill_row(row: Any, value: Any) -> None:
    for index in range(len(row)):
        row[index] = value


def is_star(costs: Costs, selected: Any, size: int, open_count: int) -> bool:
    if (
        open_count
        and count_supporters(costs, 0, len(costs.cost) - 1, open_count - 1, 1) < open_count
    ):
        return False
    for index in range(size):
        costs.removed[index] = index
        if not count_supporters(costs, 0, selected[index], open_count, 0):
            return False
    return True


def is_eluder(costs: Costs, selected: Any, size: int, open_count: int) -> bool:
    """Greedily remove any point that can come last. This needs no backtracking."""
    fill_row(costs.present, True)
    step, remaining_open = 0, open_count
    while step < size or remaining_open:
        # If an open point is last, so many open points come from it on, each with its own function.
        if (
            remaining_open
            and count_supporters(costs, step, len(costs.cost) - 1, remaining_open - 1, 1)
            > open_count - remaining_open
        ):
            remaining_open -= 1
            continue
        index = 0
        while index < size and not (
            costs.present[index]
            and count_supporters(costs, step, selected[index], remaining_open, 0)
        ):
            index += 1
        if index == size:
            return False
        costs.present[index], costs.removed[step] = False, index
        remove_point(costs, step, selected[index])
        step += 1
    return True


def is_threshold(costs: Costs, selected: Any, size: int, open_count: int) -> bool:
    """Like `is_eluder` with backtracking: a function must be large at all removed points."""
    fill_row(costs.present, True)
    costs.visited[0] += 1
    step, remaining_open, index = 0, open_count, 0
    while step < size + open_count:
        if index > size:
            if not step:
                return False
            step -= 1
            index = costs.removed[step]
            remaining_open += index == size
            costs.present[index] = True
        elif remaining_open if index == size else costs.present[index]:
            point, next_open = (
                (len(costs.cost) - 1, remaining_open - 1)
                if index == size
                else (selected[index], remaining_open)
            )
            costs.present[index] = False
            if count_supporters(
                costs, step, point, next_open, open_count - next_open
            ) and mark_visited(costs, size, next_open):
                costs.removed[step] = index
                remove_point(costs, step, point)
                require_large(costs, step, point)
                step, remaining_open, index = step + 1, next_open, 0
                continue
            costs.present[index] = True
        index += 1
    return True


def mark_visited(costs: Costs, size: int, remaining_open: int) -> bool:
    """Record the state of this test; return False only if it was visited before."""
    if size > _MASK_BITS:
        return True
    mask = 0
    for index in range(size):
        mask = 2 * mask + (1 if costs.present[index] else 0)
    visited = costs.visited
    slot = 1 + 3 * ((mask + 977 * remaining_open) % (len(visited) // 3))
    seen = (
        visited[slot] == visited[0]
        and visited[slot + 1] == mask
        and visited[slot + 2] == remaining_open
    )
    visited[slot], visited[slot + 1], visited[slot + 2] = visited[0], mask, remaining_open
    return not seen


def is_extendable(costs: Costs, stack: Stack, size: int, open_count: int) -> bool:
    """Whether `open_count` candidates might complete the selection. Exact if that is 0."""
    add_rows(costs.total_cost[0], stack.prefix_cost[size], costs.tail[0])
    if costs.sequence_type == STAR:
        return is_star(costs, stack.selected, size, open_count)
    if costs.sequence_type == ELUDER:
        return is_eluder(costs, stack.selected, size, open_count)
    return is_threshold(costs, stack.selected, size, open_count)


def update_open_costs(
    costs: Costs, stack: Stack, depth: int, included_from: int, open_count: int
) -> None:
    """Add the later candidates to the open costs, except those from `included_from` on."""
    if included_from < 0:
        included_from = stack.sizes[depth]
        for k in range(open_count):
            fill_row(costs.min_costs[k], costs.budget + 1)
        fill_row(costs.large_count, 0)
    large_count, carry = costs.large_count, costs.min_costs[open_count]
    for position in range(stack.cursors[depth] + 1, included_from):
        point = stack.candidates[depth][position]
        cost, limit = costs.cost[point], costs.limit[point]
        for f in range(len(cost)):
            large_count[f] += limit[f] >= 0
            carry[f] = cost[f]
        for k in range(open_count):  # an insertion sort for each function
            row = costs.min_costs[k]
            for f in range(len(row)):
                first, second = row[f], carry[f]
                row[f] = first if first < second else second
                carry[f] = second if first < second else first
    for k in range(open_count):
        add_rows(costs.tail[k + 1], costs.tail[k], costs.min_costs[k])


def select_point(costs: Costs, stack: Stack, index: int, point: int) -> None:
    stack.selected[index] = point
    add_rows(stack.prefix_cost[index + 1], stack.prefix_cost[index], costs.cost[point])


def filter_candidates(costs: Costs, stack: Stack, depth: int, size: int, open_count: int) -> int:
    """List the later candidates that are compatible with the `size` selected points. Return their
    count, or -1 if the selection itself cannot be completed.

    The first iteration tests the selection alone: one call of the test compiles faster than two.
    """
    kept = 0
    for position in range(stack.cursors[depth], stack.sizes[depth]):
        added_count = 1 if position > stack.cursors[depth] else 0
        if added_count:
            stack.candidates[depth + 1][kept] = point = stack.candidates[depth][position]
            select_point(costs, stack, size, point)
        is_compatible = is_extendable(costs, stack, size + added_count, open_count - added_count)
        if not (added_count or is_compatible):
            return -1
        kept += added_count if is_compatible else 0
        if not open_count or kept + stack.sizes[depth] - position - 1 < open_count:
            break
    return kept


def advance_search(
    costs: Costs, stack: Stack, length: int, depth: int, max_moves: int
) -> tuple[int, int]:
    """Continue depth first for `max_moves`. Return the outcome and the depth to resume at."""
    included_from = -1
    for _ in range(max_moves):
        if not stack.cursors[depth]:
            depth, included_from = depth - 1, -1
            if depth < 0:
                return EXHAUSTED, depth
            continue
        stack.cursors[depth] -= 1
        later, open_count = stack.sizes[depth] - stack.cursors[depth] - 1, length - depth - 1
        if later == open_count or not open_count:  # Nothing is left to choose.
            open_count = 0
        else:
            update_open_costs(costs, stack, depth, included_from, open_count)
            included_from = stack.cursors[depth] + 1
        for index in range(depth, length - open_count):
            point = stack.candidates[depth][stack.cursors[depth] + index - depth]
            select_point(costs, stack, index, point)
        kept = filter_candidates(costs, stack, depth, length - open_count, open_count)
        if kept == open_count == 0:
            return FOUND, depth
        if kept >= open_count:
            depth, included_from = depth + 1, -1
            stack.sizes[depth], stack.cursors[depth] = kept, kept - open_count + 1
    return PAUSED, depth
