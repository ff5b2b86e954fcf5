"""Measures of a class on at most 6 points, given as a 64-bit mask. See encodings/census.md.

Bit c of a mask is set if the concept with code c is in the class. A point set is a code too. Each
kernel takes (mask, point_count, parameter, scratch), where `parameter` is the K of name-K, or the
code of a base, or else -1. It works on all 2^point_count labellings at once, one in each bit.
"""

import numpy as np

from satclass.util.jit import bit_count, count_trailing_zeros

MAX_POINTS = 6
#: Returned by a kernel that reached its step limit.
UNDECIDED = -1
SCRATCH_SHAPE = 72, 64
#: The backtracking for nctd has a heavy tail, so it restarts with a growing step limit.
_NO_CLASH_ATTEMPTS, _NO_CLASH_STEPS_PER_ATTEMPT = 24, 60

# Rows of `scratch`. The first two are indexed by the set of free points of a subcube.
_NONEMPTY, _MULTIPLE, _CURRENT, _PREVIOUS, _DOMAINS = range(5)

_CODES = range(2**MAX_POINTS)
#: For each point set, the codes that are disjoint from it.
_DISJOINT = np.array(
    [sum(1 << code for code in _CODES if not code & points) for points in _CODES], np.uint64
).view(np.int64)
#: For each k, the codes with k ones.
_LAYERS = np.array(
    [sum(1 << code for code in _CODES if code.bit_count() == k) for k in range(MAX_POINTS + 1)],
    np.uint64,
).view(np.int64)


def get_full_mask(point_count: int) -> int:
    return -1 if point_count == MAX_POINTS else (1 << (1 << point_count)) - 1


def _flip_point(mask: int, point: int) -> int:
    """`point` is a code with one bit. `zeros` also clears the sign bits that >> copies."""
    zeros = _DISJOINT[point]
    return (mask & zeros) << point | (mask >> point) & zeros


def _fill_subcubes(mask: int, point_count: int, scratch: np.ndarray) -> None:
    """Set bit h of entry `free` if a concept, or two, agree with h outside the points `free`."""
    scratch[_NONEMPTY, 0], scratch[_MULTIPLE, 0] = mask, 0
    for index in range(point_count):
        point = 1 << index
        for free in range(point):
            nonempty, multiple = scratch[_NONEMPTY, free], scratch[_MULTIPLE, free]
            flipped = _flip_point(nonempty, point)
            scratch[_NONEMPTY, free + point] = nonempty | flipped
            scratch[_MULTIPLE, free + point] = (
                multiple | _flip_point(multiple, point) | nonempty & flipped
            )


def count_concepts(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    return bit_count(mask)


def compute_vcd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    full, value = get_full_mask(point_count), 0
    for free in range(1 << point_count):
        if scratch[_NONEMPTY, free] == full:
            value = max(value, point_count - bit_count(free))
    return value


def count_patterns(mask: int, point_count: int, size: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    free_count, value = max(point_count - size, 0), 0
    for free in range(1 << point_count):
        if bit_count(free) == free_count:
            value = max(value, bit_count(scratch[_NONEMPTY, free]) >> free_count)
    return value


def compute_dual_vcd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    """Three concepts would need 8 points."""
    points, value = (1 << point_count) - 1, 0
    for first in range(1, points):
        if mask >> first & 1:
            value = 1
            for second in range(1, first):
                is_crossing = first & second and first & ~second and second & ~first
                if mask >> second & 1 and is_crossing and first | second != points:
                    return 2
    return value


def _select_specified(point_count: int, size: int, scratch: np.ndarray) -> int:
    """Return the labellings for which some `size` points leave at most one concept."""
    specified, free_sets = 0, _LAYERS[point_count - size] & get_full_mask(point_count)
    while free_sets:
        specified |= ~scratch[_MULTIPLE, count_trailing_zeros(free_sets)]
        free_sets &= free_sets - 1
    return specified


def compute_tsmin(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    size = 0
    while not mask & _select_specified(point_count, size, scratch):
        size += 1
    return size


def _compute_specifying_size(targets: int, point_count: int, scratch: np.ndarray) -> int:
    size = 0
    while targets & ~_select_specified(point_count, size, scratch):
        size += 1
    return size


def compute_td(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    return _compute_specifying_size(mask, point_count, scratch)


def compute_xtd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    return _compute_specifying_size(get_full_mask(point_count), point_count, scratch)


def compute_rtd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    """Return the larger of rtd and `parameter`."""
    size = max(parameter, 0)
    while mask:
        _fill_subcubes(mask, point_count, scratch)
        while not mask & _select_specified(point_count, size, scratch):
            size += 1
        mask &= ~_select_specified(point_count, size, scratch)
    return size


def compute_projected_rtd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    """A deleted point is made constant, which gives the same rtd."""
    value = compute_vcd(mask, point_count, parameter, scratch)
    for free in range(1 << point_count):
        scratch[_CURRENT, free] = scratch[_NONEMPTY, free] & _DISJOINT[free]
    for free in range(1 << point_count):
        if point_count - bit_count(free) > value:
            value = compute_rtd(scratch[_CURRENT, free], point_count, value, scratch)
    return value


def _select_split(free: int, scratch: np.ndarray) -> int:
    """Return the subcubes that a free point splits into two that are both in row _CURRENT."""
    split, remaining = 0, free
    while remaining:
        point = remaining & -remaining
        halves = scratch[_CURRENT, free ^ point]
        split |= halves & _flip_point(halves, point)
        remaining ^= point
    return split


def compute_ldim(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    points, depth = (1 << point_count) - 1, -1
    for free in range(points + 1):
        scratch[_CURRENT, free] = scratch[_NONEMPTY, free]
    while scratch[_CURRENT, points]:
        depth += 1
        for free in range(points, -1, -1):
            scratch[_CURRENT, free] = _select_split(free, scratch)
    return depth


def compute_mq(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    points, depth = (1 << point_count) - 1, 0
    for free in range(points + 1):
        scratch[_CURRENT, free] = ~scratch[_MULTIPLE, free]
    while not scratch[_CURRENT, points] & 1:
        depth += 1
        for free in range(points, -1, -1):
            scratch[_CURRENT, free] |= _select_split(free, scratch)
    return depth


def compute_sdl(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    """_CURRENT has the subcubes that need at most `mistakes`, and _PREVIOUS one mistake fewer."""
    _fill_subcubes(mask, point_count, scratch)
    points, mistakes = (1 << point_count) - 1, -1
    for free in range(points + 1):
        scratch[_CURRENT, free] = ~scratch[_NONEMPTY, free]
    while not scratch[_CURRENT, points] & 1:
        mistakes += 1
        for free in range(points + 1):
            learnable, remaining = ~scratch[_MULTIPLE, free], free
            while remaining:
                point = remaining & -remaining
                mistaken = _flip_point(scratch[_PREVIOUS, free ^ point], point)
                predicted = scratch[_CURRENT, free ^ point] & mistaken
                learnable |= predicted | _flip_point(predicted, point)
                remaining ^= point
            scratch[_PREVIOUS, free], scratch[_CURRENT, free] = scratch[_CURRENT, free], learnable
    return mistakes


def compute_edim(mask: int, point_count: int, base: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    points, value = (1 << point_count) - 1, 0
    scratch[_CURRENT, 0] = mask if base < 0 else 1 << base
    for fixed in range(1, points + 1):
        bases, remaining, nonempty = 0, fixed, scratch[_NONEMPTY, points ^ fixed]
        while remaining:
            point = remaining & -remaining
            bases |= scratch[_CURRENT, fixed ^ point] & _flip_point(nonempty, point)
            remaining ^= point
        scratch[_CURRENT, fixed] = bases
        if bases:
            value = max(value, bit_count(fixed))
    return value


def _select_star_centers(fixed: int, point_count: int, scratch: np.ndarray) -> int:
    centers = get_full_mask(point_count)
    nonempty = scratch[_NONEMPTY, (1 << point_count) - 1 - fixed]
    while fixed:
        centers &= _flip_point(nonempty, fixed & -fixed)
        fixed &= fixed - 1
    return centers


def compute_sdim(mask: int, point_count: int, base: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    bases, value = mask if base < 0 else 1 << base, 0
    for fixed in range((1 << point_count) - 1, 0, -1):
        if bit_count(fixed) > value and bases & _select_star_centers(fixed, point_count, scratch):
            value = bit_count(fixed)
    return value


def compute_hollow_star(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    points, value = (1 << point_count) - 1, 0
    for fixed in range(points, 0, -1):
        empty = ~scratch[_NONEMPTY, points ^ fixed]
        if bit_count(fixed) > value and empty & _select_star_centers(fixed, point_count, scratch):
            value = bit_count(fixed)
    return value


def compute_min_sdim(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_subcubes(mask, point_count, scratch)
    for size in range(point_count, 0, -1):
        centers = 0
        for fixed in range(1 << point_count):
            if bit_count(fixed) == size:
                centers |= _select_star_centers(fixed, point_count, scratch)
        if centers == get_full_mask(point_count):
            return size
    return 0


def compute_tdim(mask: int, point_count: int, base: int, scratch: np.ndarray) -> int:
    """On the points `fixed`, the differences from the base must contain a full chain of sets."""
    _fill_subcubes(mask, point_count, scratch)
    points, value = (1 << point_count) - 1, 0
    scratch[_CURRENT, 0] = mask if base < 0 else 1 << base
    for fixed in range(points, 0, -1):
        if bit_count(fixed) <= value:
            continue
        scratch[_PREVIOUS, 0] = scratch[_NONEMPTY, points ^ fixed]
        difference = fixed & -fixed
        while difference:
            point = difference & -difference
            realized = _flip_point(scratch[_PREVIOUS, difference ^ point], point)
            bases, remaining = 0, difference
            while remaining:
                bases |= scratch[_CURRENT, difference ^ remaining & -remaining]
                remaining &= remaining - 1
            scratch[_PREVIOUS, difference] = realized
            scratch[_CURRENT, difference] = bases & realized
            difference = (difference - fixed) & fixed
        if scratch[_CURRENT, fixed]:
            value = bit_count(fixed)
    return value


def compute_strong_vcd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    """A subcube is inside the class if it is empty in the complement."""
    full, value = get_full_mask(point_count), 0
    _fill_subcubes(full & ~mask, point_count, scratch)
    for free in range(1 << point_count):
        if scratch[_NONEMPTY, free] != full:
            value = max(value, bit_count(free))
    return value


def count_corners(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    """A concept is a corner if the subcube that its edges span is inside the class."""
    _fill_subcubes(get_full_mask(point_count) & ~mask, point_count, scratch)
    corner_count = 0
    for code in range(1 << point_count):
        free = 0
        for index in range(point_count):
            free |= (mask >> (code ^ 1 << index) & 1) << index
        corner_count += ~scratch[_NONEMPTY, free] >> code & 1
    return corner_count


def _fill_degrees(mask: int, point_count: int, scratch: np.ndarray) -> None:
    """Set entry k of row _CURRENT to the concepts of degree >= k."""
    scratch[_CURRENT, 0] = mask
    for index in range(point_count):
        neighbors = _flip_point(mask, 1 << index)
        scratch[_CURRENT, index + 1] = 0
        for degree in range(index, -1, -1):
            scratch[_CURRENT, degree + 1] |= scratch[_CURRENT, degree] & neighbors


def compute_max_degree(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_degrees(mask, point_count, scratch)
    degree = point_count
    while not scratch[_CURRENT, degree]:
        degree -= 1
    return degree


def compute_min_degree(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    _fill_degrees(mask, point_count, scratch)
    degree = point_count
    while scratch[_CURRENT, degree] != mask:
        degree -= 1
    return degree


def compute_degeneracy(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    value = 0
    while mask and value < point_count:
        value = max(value, compute_min_degree(mask, point_count, parameter, scratch))
        mask = scratch[_CURRENT, min(value + 1, point_count)]
    return value


def _propagate_no_clash(mask: int, changed: int, row: int, scratch: np.ndarray) -> bool:
    """Where no set of one concept meets a difference, keep the other's sets that do."""
    while changed:
        code = count_trailing_zeros(changed)
        changed &= changed - 1
        domain, others = scratch[row, code], mask & ~(1 << code)
        while others:
            other = count_trailing_zeros(others)
            others &= others - 1
            missing = _DISJOINT[code ^ other]
            if not domain & ~missing and scratch[row, other] & missing:
                scratch[row, other] &= ~missing
                if not scratch[row, other]:
                    return False
                changed |= 1 << other
    return True


def _select_branch(
    mask: int, point_count: int, row: int, seed: int, scratch: np.ndarray
) -> tuple[int, int]:
    """Return the concept with the fewest sets, or -1, and its set that the fewest others miss."""
    best_code, min_size = -1, 65
    for index in range(1 << point_count):
        code = (index * (2 * seed + 1) + 11 * seed) & (1 << point_count) - 1
        if mask >> code & 1 and 1 < bit_count(scratch[row, code]) < min_size:
            best_code, min_size = code, bit_count(scratch[row, code])
    if best_code < 0:
        return -1, 0
    # A difference counts only while the other concept may still miss it.
    differences = 0
    for code in range(1 << point_count):
        if mask >> code & 1 and scratch[row, code] & _DISJOINT[code ^ best_code]:
            differences |= 1 << (code ^ best_code)
    best_points, min_cost, domain = 0, 1 << 30, scratch[row, best_code]
    while domain:
        points = count_trailing_zeros(domain)
        domain &= domain - 1
        missed = differences & _DISJOINT[points]
        cost = bit_count(missed) + 4 * bit_count(missed & _LAYERS[1])
        cost += seed * (points + 7 * row) * 40_503 >> 7 & 1
        if cost < min_cost:
            best_points, min_cost = points, cost
    return best_code, best_points


def _can_cover_edges(mask: int, point_count: int, row: int, scratch: np.ndarray) -> bool:
    """Each edge needs its point in the set of one of its ends, so count what the sets can hold."""
    surplus = 0
    for code in range(1 << point_count):
        if not mask >> code & 1:
            continue
        edges = 0
        for index in range(point_count):
            edges |= (mask >> (code ^ 1 << index) & 1) << index
        capacity, domain = 0, scratch[row, code]
        while domain:
            capacity = max(capacity, bit_count(count_trailing_zeros(domain) & edges))
            domain &= domain - 1
        surplus += 2 * capacity - bit_count(edges)
    return surplus >= 0


def _assign_teaching_sets(mask: int, point_count: int, attempt: int, scratch: np.ndarray) -> int:
    """Return 1 if each concept can take a set from row _DOMAINS without a clash, 0 or UNDECIDED."""
    row, changed = _DOMAINS, mask
    for _ in range(_NO_CLASH_STEPS_PER_ATTEMPT * (attempt + 1)):
        if _propagate_no_clash(mask, changed, row, scratch) and _can_cover_edges(
            mask, point_count, row, scratch
        ):
            code, points = _select_branch(mask, point_count, row, attempt, scratch)
            if code < 0:
                return 1
            for other in range(1 << point_count):
                scratch[row + 1, other] = scratch[row, other]
            scratch[row, code] &= ~(1 << points)
            scratch[row + 1, code] = 1 << points
            changed = scratch[_CURRENT, row - _DOMAINS] = 1 << code
            row += 1
        elif row == _DOMAINS:
            return 0
        else:
            row -= 1
            changed = scratch[_CURRENT, row - _DOMAINS]
    return UNDECIDED


def _compute_no_clash(mask: int, point_count: int, is_positive: bool, scratch: np.ndarray) -> int:
    """A larger set never adds a clash, so each concept takes as many points as it may."""
    max_size = point_count if is_positive else compute_rtd(mask, point_count, -1, scratch)
    points, sample_count, binomial = (1 << point_count) - 1, 1, 1
    for size in range(max_size):
        if size:
            binomial = binomial * (point_count - size + 1) // size
            sample_count = sample_count + binomial if is_positive else binomial << size
        if sample_count < bit_count(mask):
            continue
        for code in range(points + 1):
            allowed = code if is_positive else points
            subsets = _DISJOINT[(1 << MAX_POINTS) - 1 - allowed]
            scratch[_DOMAINS, code] = subsets & _LAYERS[min(size, bit_count(allowed))]
        outcome, attempt = UNDECIDED, 0
        while outcome == UNDECIDED and attempt < _NO_CLASH_ATTEMPTS:
            outcome = _assign_teaching_sets(mask, point_count, attempt, scratch)
            attempt += 1
        if outcome != 0:
            return UNDECIDED if outcome == UNDECIDED else size
    return max_size


def compute_nctd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    return _compute_no_clash(mask, point_count, False, scratch)


def compute_positive_nctd(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> int:
    return _compute_no_clash(mask, point_count, True, scratch)


def is_maximum(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> bool:
    sauer_bound = 0
    for size in range(compute_vcd(mask, point_count, parameter, scratch) + 1):
        sauer_bound += bit_count(_LAYERS[size] & get_full_mask(point_count))
    return bit_count(mask) == sauer_bound


def is_maximal(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> bool:
    """Each absent concept must have the only missing pattern on some vcd + 1 points."""
    free_count = point_count - compute_vcd(mask, point_count, parameter, scratch) - 1
    full, blocked = get_full_mask(point_count), mask
    for free in range(1 << point_count):
        missing = full & ~scratch[_NONEMPTY, free]
        if bit_count(free) == free_count and bit_count(missing) == 1 << free_count:
            blocked |= missing
    return blocked == full


def is_ample(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> bool:
    _fill_subcubes(mask, point_count, scratch)
    shattered_count = 0
    for free in range(1 << point_count):
        shattered_count += scratch[_NONEMPTY, free] == get_full_mask(point_count)
    return shattered_count == bit_count(mask)


def is_intersection_closed(
    mask: int, point_count: int, parameter: int, scratch: np.ndarray
) -> bool:
    _fill_subcubes(mask, point_count, scratch)
    points = (1 << point_count) - 1
    for code in range(points + 1):
        if (
            mask >> code & 1
            and scratch[_NONEMPTY, points ^ code] & _DISJOINT[points ^ code] & ~mask
        ):
            return False
    return True


def is_down_closed(mask: int, point_count: int, parameter: int, scratch: np.ndarray) -> bool:
    missing = 0
    for index in range(point_count):
        missing |= _flip_point(mask, 1 << index) & _DISJOINT[1 << index] & ~mask
    return missing == 0


def is_uniform(mask: int, point_count: int, size: int, scratch: np.ndarray) -> bool:
    return size <= point_count and mask & ~_LAYERS[size] == 0
