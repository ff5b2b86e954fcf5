"""Finding a shattered set of a given size in a sparse matrix.

The first point of a set is its rarest one. The few rows that have 1 there, the *local* rows, must
shatter the other points, which is a small search on bit sets. The remaining rows must shatter them
too: each keeps its pattern on the chosen points, so that adding a point costs that point's weight.
With r points still to choose, every pattern needs 2^r rows on either side.
"""

from typing import Any, NamedTuple

import numpy as np

from satclass.measures.kernels.bit_ops import ABSENT, FOUND, STOPPED, charge_steps
from satclass.measures.kernels.executor import Compiled, Layout
from satclass.model.sparse_matrix import SparseMatrix
from satclass.util.jit import bit_count


class Workspace(NamedTuple):
    #: The matrix by rows and by columns. The columns are in ascending order of weight.
    row_starts: Any
    row_points: Any
    column_starts: Any
    column_rows: Any
    size: int
    batch: int
    #: For each point: in how many local rows it is, and the offset of its bit set in `local_bits`.
    overlaps: Any
    offsets: Any
    local_bits: Any
    #: Scratch: the points with a positive overlap, and a histogram for sorting them.
    neighbours: Any
    histogram: Any
    #: Bit sets of local rows, as a binary heap: the cells of level l are 2^l to 2^(l + 1) - 1.
    cells: Any
    sizes: Any
    #: For each row, its pattern on the chosen points, with the first point as bit 0. For each
    #: pattern, its number of rows.
    patterns: Any
    pattern_counts: Any
    #: For each level: its candidates, how many there are, and how many have been tried.
    candidates: Any
    counts: Any
    tried: Any
    selected: Any


def create_workspace(layout: Layout, transpose: SparseMatrix, size: int, batch: int) -> Workspace:
    point_count, row_count = transpose.shape
    rows, max_weight = transpose.T, int(transpose.row_weights[-1])
    arrays = rows.starts, rows.indices, transpose.starts, transpose.indices
    # Threads share these arrays, which `layout.array` would copy.
    row_starts, row_points, column_starts, column_rows = (
        arrays if layout is Compiled else map(layout.array, arrays)
    )
    return Workspace(
        row_starts,
        row_points,
        column_starts,
        column_rows,
        size,
        batch,
        overlaps=layout.zeros(point_count, dtype=np.int32),
        offsets=layout.zeros(point_count),
        # A later point has at least as many ones as there are local rows.
        local_bits=layout.zeros(len(rows.indices) // 64 + point_count),
        neighbours=layout.zeros(point_count, dtype=np.int32),
        histogram=layout.zeros(max_weight + 2),
        cells=layout.zeros(2**size * (max_weight // 64 + 1) // 2 + max_weight),
        sizes=layout.zeros(2**size),
        patterns=layout.zeros(row_count, dtype=np.int32),
        pattern_counts=layout.zeros(2**size),
        candidates=layout.zeros(size, point_count, dtype=np.int32),
        counts=layout.zeros(size),
        tried=layout.zeros(size),
        selected=layout.zeros(size),
    )


def estimate_steps(transpose: SparseMatrix, first: int, last: int) -> int:
    """Return the steps that listing the candidates takes, for the points `first` to `last`."""
    rows = transpose.indices[transpose.starts[first] : transpose.starts[last + 1]]
    later_rows = transpose.indices[transpose.starts[last + 1] :]
    counts, later_counts = (
        np.bincount(r, minlength=transpose.column_count) for r in (rows, later_rows)
    )
    return 3 * int(counts @ (counts // 2 + later_counts + 1))


def run_task(last: int, control: Any, s: Workspace) -> int:
    """Try a batch of first points, from `last` down. A shattered set is left in `selected`."""
    for first in range(last, max(last - s.batch, -1), -1):
        if charge_steps(control, _list_candidates(s, first)):
            return STOPPED
        if s.counts[0] >= s.size - 1:
            charge_steps(control, _fill_local_bits(s, first))
            status = _search_local_rows(s, first, control)
            if status != ABSENT:
                return status
    return ABSENT


def _get_weight(s: Workspace, point: int) -> int:
    return s.column_starts[point + 1] - s.column_starts[point]


def _list_candidates(s: Workspace, first: int) -> int:
    """List the points that split the local rows, least evenly first. Returns the steps taken."""
    weight, min_rows = _get_weight(s, first), 1 << s.size - 2
    neighbour_count = steps = 0
    for entry in range(s.column_starts[first], s.column_starts[first + 1]):
        row = s.column_rows[entry]
        position = s.row_starts[row + 1] - 1
        while s.row_points[position] > first:
            point = s.row_points[position]
            if s.overlaps[point] == 0:
                s.neighbours[neighbour_count] = point
                neighbour_count += 1
            s.overlaps[point] += 1
            position -= 1
        steps += s.row_starts[row + 1] - position
    for smaller_side in range(weight // 2 + 2):
        s.histogram[smaller_side] = 0
    count = 0
    for index in range(neighbour_count):
        point = s.neighbours[index]
        smaller_side = min(s.overlaps[point], weight - s.overlaps[point])
        s.overlaps[point] = 0
        if smaller_side >= min_rows:
            s.neighbours[count], s.offsets[point] = point, smaller_side
            s.histogram[smaller_side + 1] += 1
            count += 1
    for smaller_side in range(weight // 2):
        s.histogram[smaller_side + 1] += s.histogram[smaller_side]
    for index in range(count):
        point = s.neighbours[index]
        s.candidates[0][s.histogram[s.offsets[point]]] = point
        s.histogram[s.offsets[point]] += 1
    s.counts[0] = count
    return 3 * (steps + neighbour_count)


def _fill_local_bits(s: Workspace, first: int) -> int:
    """Store the local rows of each candidate, and the cell of them all. Returns the steps taken."""
    weight, steps = _get_weight(s, first), 0
    word_count = (weight + 63) >> 6
    for word in range(s.counts[0] * word_count):
        s.local_bits[word] = 0
    for word in range(word_count):
        s.cells[word_count + word] = 0
    for index in range(s.counts[0]):
        s.overlaps[s.candidates[0][index]] = 1
        s.offsets[s.candidates[0][index]] = index * word_count
    for index in range(weight):
        row, word, bit = (
            s.column_rows[s.column_starts[first] + index],
            index >> 6,
            1 << (index & 63),
        )
        s.cells[word_count + word] |= bit
        position = s.row_starts[row + 1] - 1
        while s.row_points[position] > first:
            point = s.row_points[position]
            if s.overlaps[point]:
                s.local_bits[s.offsets[point] + word] |= bit
            position -= 1
        steps += s.row_starts[row + 1] - position
    for index in range(s.counts[0]):
        s.overlaps[s.candidates[0][index]] = 0
    s.sizes[1] = weight
    return 3 * steps + s.counts[0] * word_count


def _search_local_rows(s: Workspace, first: int, control: Any) -> int:
    """At level l, the points `selected[: l + 1]` are chosen."""
    word_count = (_get_weight(s, first) + 63) >> 6
    s.selected[0], s.tried[0], s.pattern_counts[0] = first, 0, len(s.patterns)
    level, status = -1, ABSENT
    is_entering = True
    while is_entering or level >= 0:
        if is_entering:
            level += 1
            charge_steps(control, _get_weight(s, s.selected[level]))
            if not _add_point(s, level):
                s.counts[level] = 0
            elif level + 1 == s.size:
                status = FOUND
            is_entering = False
        elif status != ABSENT or s.counts[level] - s.tried[level] < max(s.size - 1 - level, 1):
            _remove_point(s, level)
            level -= 1
        else:
            s.selected[level + 1] = s.candidates[level][s.tried[level]]
            s.tried[level] += 1
            s.counts[level + 1] = s.tried[level + 1] = 0
            if level + 2 < s.size and charge_steps(
                control, _filter_candidates(s, level, word_count)
            ):
                status = STOPPED
            is_entering = status == ABSENT and s.counts[level + 1] >= s.size - level - 2
            if level + 2 == s.size and charge_steps(control, 1):
                status, is_entering = STOPPED, False
    return status


def _add_point(s: Workspace, level: int) -> bool:
    """Add the chosen point to each row's pattern. Returns whether each pattern has enough rows."""
    point, bit = s.selected[level], 1 << level
    for pattern in range(bit, 2 * bit):
        s.pattern_counts[pattern] = 0
    for entry in range(s.column_starts[point], s.column_starts[point + 1]):
        row = s.column_rows[entry]
        s.patterns[row] |= bit
        s.pattern_counts[s.patterns[row]] += 1
    min_count = len(s.patterns)
    for pattern in range(bit):
        s.pattern_counts[pattern] -= s.pattern_counts[pattern + bit]
        min_count = min(min_count, s.pattern_counts[pattern], s.pattern_counts[pattern + bit])
    return min_count >= 1 << s.size - 1 - level


def _remove_point(s: Workspace, level: int) -> None:
    point, bit = s.selected[level], 1 << level
    for entry in range(s.column_starts[point], s.column_starts[point + 1]):
        s.patterns[s.column_rows[entry]] ^= bit
    for pattern in range(bit):
        s.pattern_counts[pattern] += s.pattern_counts[pattern + bit]


def _filter_candidates(s: Workspace, level: int, word_count: int) -> int:
    """Split the cells by the next chosen point, and keep the later candidates that split them all.

    Returns the steps taken.
    """
    offset, start = s.offsets[s.selected[level + 1]], 2 << level
    smallest = start
    for cell in range(start >> 1, start):
        whole, half, inside = cell * word_count, 2 * cell * word_count, 0
        for word in range(word_count):
            bits = s.cells[whole + word] & s.local_bits[offset + word]
            s.cells[half + word] = bits
            s.cells[half + word_count + word] = s.cells[whole + word] ^ bits
            inside += bit_count(bits)
        s.sizes[2 * cell], s.sizes[2 * cell + 1] = inside, s.sizes[cell] - inside
        child = 2 * cell + (2 * inside > s.sizes[cell])
        if s.sizes[child] < s.sizes[smallest]:
            smallest = child
    min_rows, count, steps = 1 << s.size - level - 3, 0, start
    for position in range(s.tried[level], s.counts[level]):
        point = s.candidates[level][position]
        offset, seen = s.offsets[point], 0
        while seen < start:
            cell, inside = smallest ^ seen, 0
            for word in range(word_count):
                inside += bit_count(s.cells[cell * word_count + word] & s.local_bits[offset + word])
            if inside < min_rows or s.sizes[cell] - inside < min_rows:
                break
            seen += 1
        steps += seen + 1
        if seen == start:
            s.candidates[level + 1][count] = point
            count += 1
    s.counts[level + 1] = count
    return steps * (3 + 2 * word_count)
