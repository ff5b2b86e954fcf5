"""Finding a teaching set: a few points that hit the concept's difference from each other row.

The rows are listed nearest first. The search branches on the points of a smallest difference, and
gives up where more differences are disjoint than it has points left.
"""

from typing import Any, NamedTuple

import numpy as np

from satclass.measures.kernels.bit_ops import ABSENT, FOUND, STOPPED, charge_steps, get_lowest_bit
from satclass.measures.kernels.executor import Layout, create_word_indices
from satclass.util.jit import bit_count

#: The maximum number of rows recorded as the reason why a concept cannot be taught.
MAX_CONFLICTS = 63
_SCANNED_PER_POINT = 12


class Results(NamedTuple):
    """For each target: its teaching set and that set's size (-1 for none), or its conflicts."""

    sets: np.ndarray
    sizes: np.ndarray
    #: A size below which it has no teaching set.
    lower_bounds: np.ndarray
    #: Row indices, and their count at the last index. While they all remain, so does the failure.
    conflicts: np.ndarray


class Request(NamedTuple):
    """The concepts to teach, `batch` of them in a task, each with at most `max_size` points."""

    target_rows: np.ndarray
    batch: int
    max_size: int
    stop_at_first: bool
    results: Results


class Workspace(NamedTuple):
    words: Any
    rows: Any
    active_rows: Any
    target_rows: Any
    batch: int
    max_size: int
    stop_at_first: bool
    results: Results
    #: For each level: the rows not yet hit, and how many they are.
    consistent_rows: Any
    counts: Any
    #: For each level, by word: the points that may be used, and those still to branch on.
    allowed: Any
    branches: Any
    selected: Any
    #: Scratch: a set of points, the rows' distances, and a histogram of those.
    used: Any
    distances: Any
    histogram: Any
    #: The iteration in which each row was last a conflict; the last entry is the current one.
    stamps: Any


def create_workspace(
    layout: Layout, rows: Any, column_count: int, active_rows: np.ndarray, request: Request
) -> Workspace:
    words, levels = len(rows[0]), request.max_size + 1
    return Workspace(
        create_word_indices(words),
        rows,
        layout.array(active_rows),
        *request._replace(target_rows=layout.array(request.target_rows)),
        consistent_rows=layout.zeros(levels, len(active_rows), dtype=np.int32),
        counts=layout.zeros(levels),
        allowed=layout.zeros(levels, words),
        branches=layout.zeros(levels, words),
        selected=layout.zeros(levels),
        used=layout.zeros(words),
        distances=layout.zeros(len(active_rows), dtype=np.int32),
        histogram=layout.zeros(column_count + 2, dtype=np.int32),
        stamps=layout.zeros(len(rows) + 1),
    )


def run_task(first: int, control: Any, s: Workspace) -> int:
    """Fill in the results for one batch of target rows."""
    for target in range(first, min(first + s.batch, len(s.target_rows))):
        s.stamps[-1] += 1
        size = _find_teaching_set(s, target, control)
        if charge_steps(control, 0):
            return STOPPED
        s.results.sizes[target] = size
        for level in range(size):
            s.results.sets[target, level] = s.selected[level]
        if size >= 0 and s.stop_at_first:
            return FOUND
    return ABSENT


def _find_teaching_set(s: Workspace, target: int, control: Any) -> int:
    target_row = s.rows[s.target_rows[target]]
    s.results.conflicts[target, MAX_CONFLICTS] = 0
    charge_steps(control, _sort_by_distance(s, target_row))
    for word in range(len(s.words)):
        s.allowed[0][word] = -1
    if s.counts[0] == 0:
        return 0
    s.results.lower_bounds[target] = lower_bound = _count_disjoint(s, target)
    if lower_bound > s.max_size:
        return -1
    if s.max_size == 1:
        return 1 if _select_last_point(s, target, 0, 0, 0, 0) else -1
    _choose_branches(s, target, 0)
    level = 0
    while level >= 0 and not charge_steps(control, 16):
        word, bit = _take_next_branch(s, target_row, level)
        if bit == 0:
            level -= 1
        elif level + 2 == s.max_size and _has_agreeing_row(s, target_row, level, word, bit):
            if _select_last_point(s, target, level, level + 1, word, bit):
                return s.max_size
        elif _filter_rows(s, target_row, level, word, bit) == 0:
            return level + 1
        else:
            level += 1
            charge_steps(control, s.counts[level - 1] + _choose_branches(s, target, level))
    return -1


def _sort_by_distance(s: Workspace, target_row: Any) -> int:
    """A counting sort by distance. Returns the steps taken."""
    rows, histogram, distances, active_rows, consistent_rows = (
        s.rows,
        s.histogram,
        s.distances,
        s.active_rows,
        s.consistent_rows[0],
    )
    for distance in range(len(histogram)):
        histogram[distance] = 0
    for position in range(len(active_rows)):
        row, distance = rows[active_rows[position]], 0
        for word in range(len(s.words)):
            distance += bit_count(row[word] ^ target_row[word])
        distances[position] = distance
        histogram[distance + 1] += 1
    histogram[1] = 0  # the concept itself is not listed
    for distance in range(1, len(histogram)):
        histogram[distance] += histogram[distance - 1]
    for position in range(len(active_rows)):
        if distances[position]:
            consistent_rows[histogram[distances[position]]] = active_rows[position]
            histogram[distances[position]] += 1
    s.counts[0] = len(active_rows) - 1
    return len(active_rows) * (2 + len(target_row)) + len(histogram)


def _count_disjoint(s: Workspace, target: int) -> int:
    """Disjoint differences need a point each."""
    target_row, used, count = s.rows[s.target_rows[target]], s.used, 0
    for word in range(len(s.words)):
        used[word] = 0
    for other_row in s.consistent_rows[0][
        : min(s.counts[0], _SCANNED_PER_POINT * len(s.histogram))
    ]:
        row, shared = s.rows[other_row], 0
        for word in range(len(s.words)):
            shared |= (row[word] ^ target_row[word]) & used[word]
            if shared:
                break
        if not shared:
            count += 1
            if count <= s.max_size + 1:
                _record_conflict(s, target, other_row)
            for word in range(len(s.words)):
                used[word] |= row[word] ^ target_row[word]
    return count


def _choose_branches(s: Workspace, target: int, level: int) -> int:
    """Take a smallest difference, or nothing if too many are disjoint. Returns the steps taken."""
    target_row, allowed, used = s.rows[s.target_rows[target]], s.allowed[level], s.used
    remaining = s.max_size - level
    for word in range(len(s.words)):
        used[word] = s.branches[level][word] = 0
    nearest = disjoint = 0
    min_size = len(s.histogram)
    scanned = min(s.counts[level], _SCANNED_PER_POINT * remaining)
    for other_row in s.consistent_rows[level][:scanned]:
        row, size, shared = s.rows[other_row], 0, 0
        for word in range(len(s.words)):
            difference = (row[word] ^ target_row[word]) & allowed[word]
            size += bit_count(difference)
            shared |= difference & used[word]
        if size < min_size:
            nearest, min_size = other_row, size
        if not shared:
            _record_conflict(s, target, other_row)
            disjoint += 1
            if disjoint > remaining or size == 0:
                return scanned * (1 + len(target_row))
            for word in range(len(s.words)):
                used[word] |= (row[word] ^ target_row[word]) & allowed[word]
    _record_conflict(s, target, nearest)
    for word in range(len(s.words)):
        s.branches[level][word] = (s.rows[nearest][word] ^ target_row[word]) & allowed[word]
    return scanned * (1 + len(target_row))


def _take_next_branch(s: Workspace, target_row: Any, level: int) -> tuple[int, int]:
    """Choose a point, first where the concept has the rarer label. Later branches leave it out."""
    branches = s.branches[level]
    for others in range(0, -2, -1):
        for word in range(len(s.words)):
            points = branches[word] & (target_row[word] | others)
            if points:
                bit = points & -points
                branches[word] ^= bit
                s.allowed[level][word] ^= bit
                s.selected[level] = 64 * word + get_lowest_bit(bit)
                return word, bit
    return 0, 0


def _has_agreeing_row(s: Workspace, target_row: Any, level: int, word: int, bit: int) -> bool:
    for other_row in s.consistent_rows[level][: s.counts[level]]:
        if not (s.rows[other_row][word] ^ target_row[word]) & bit:
            return True
    return False


def _filter_rows(s: Workspace, target_row: Any, level: int, word: int, bit: int) -> int:
    """List the rows that the point misses, and count them."""
    rows, following, label, count = s.rows, s.consistent_rows[level + 1], target_row[word] & bit, 0
    for other_row in s.consistent_rows[level][: s.counts[level]]:
        following[count] = other_row
        count += rows[other_row][word] & bit == label
    s.counts[level + 1] = count
    for other_word in range(len(s.words)):
        s.allowed[level + 1][other_word] = s.allowed[level][other_word]
    return count


def _select_last_point(
    s: Workspace, target: int, level: int, index: int, word: int, bit: int
) -> bool:
    """Choose one last point that hits all of the level's rows that `bit` misses."""
    target_row, common = s.rows[s.target_rows[target]], s.used
    for other_word in range(len(s.words)):
        common[other_word] = s.allowed[level][other_word]
    for other_row in s.consistent_rows[level][: s.counts[level]]:
        row = s.rows[other_row]
        if (row[word] ^ target_row[word]) & bit:
            continue
        lost = remaining = 0
        for other_word in range(len(s.words)):
            lost |= common[other_word] & ~(row[other_word] ^ target_row[other_word])
            common[other_word] &= row[other_word] ^ target_row[other_word]
            remaining |= common[other_word]
        if lost:
            _record_conflict(s, target, other_row)
        if not remaining:
            return False
    for other_word in range(len(s.words)):
        if common[other_word]:
            s.selected[index] = 64 * other_word + get_lowest_bit(common[other_word])
    return True


def _record_conflict(s: Workspace, target: int, other_row: int) -> None:
    if s.stamps[other_row] != s.stamps[-1]:
        s.stamps[other_row] = s.stamps[-1]
        count = s.results.conflicts[target, MAX_CONFLICTS]
        s.results.conflicts[target, min(count, MAX_CONFLICTS - 1)] = other_row
        s.results.conflicts[target, MAX_CONFLICTS] = count + 1
