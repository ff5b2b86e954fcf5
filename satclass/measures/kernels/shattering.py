"""Finding a given number of points on which many patterns occur.

The points chosen so far cut the rows into cells. With r points still to choose, a cell gives at
most 2^r patterns, and no more than it has rows. A point stays a candidate while that is enough.
"""

from typing import Any, NamedTuple

import numpy as np

from satclass.measures import tuning
from satclass.measures.kernels.bit_ops import ABSENT, FOUND, STOPPED, charge_steps
from satclass.measures.kernels.executor import Layout
from satclass.util.jit import bit_count


class Workspace(NamedTuple):
    columns: Any
    size: int
    min_patterns: int
    #: The cells of all levels, and their sizes. Those of a level begin at `starts[level]`.
    cells: Any
    sizes: Any
    starts: Any
    #: For each level: its candidates, how many there are, and how many have been tried.
    candidates: Any
    counts: Any
    tried: Any
    selected: Any
    #: Columns of this many words or more are screened on the non-zero words of one small cell.
    min_screened_words: int
    #: For each level: its smallest cell.
    smallest_cells: Any
    #: Scratch: the indices and the values of those words.
    screen_indices: Any
    screen_words: Any


def create_workspace(layout: Layout, matrix: np.ndarray, size: int, min_patterns: int) -> Workspace:
    row_count, column_count = matrix.shape
    everything = layout.pack_sets(np.ones((1, row_count), np.uint8))[0]
    total = 1 + sum(min(2**level, row_count) for level in range(size))
    cells, sizes = layout.zeros(total, len(everything)), layout.zeros(total)
    starts = layout.zeros(size + 2)
    cells[0], sizes[0], starts[1] = everything, row_count, 1
    return Workspace(
        layout.pack_sets(matrix.T),
        size,
        min_patterns,
        cells,
        sizes,
        starts,
        candidates=layout.zeros(size + 1, column_count),
        counts=layout.zeros(size + 1),
        tried=layout.zeros(size + 1),
        selected=layout.zeros(size + 1),
        min_screened_words=tuning.MIN_SCREENED_WORDS,
        smallest_cells=layout.zeros(size + 1),
        screen_indices=layout.zeros(len(everything)),
        screen_words=layout.zeros(len(everything)),
    )


def run_task(literal: int, control: Any, s: Workspace) -> int:
    """Is there such a set whose first point is this literal's? It is left in `selected`."""
    first, slack = literal // 2, _compute_slack(s, 0)
    if _compute_loss(s, 0, first, 0, slack, control) > slack:
        return ABSENT
    for point in range(first, len(s.columns)):
        s.candidates[0][point - first] = point
    s.counts[0], s.tried[0] = len(s.columns) - first, 0
    level = 0
    while level > 0 or s.tried[0] == 0:
        if s.counts[level] - s.tried[level] < s.size - level:
            if level == 0:
                break
            level -= 1
            continue
        s.selected[level] = s.candidates[level][s.tried[level]]
        s.tried[level] += 1
        if level + 1 == s.size:
            return FOUND
        source, start = level, s.tried[level]
        if len(s.columns[0]) >= s.min_screened_words:
            if charge_steps(control, _screen_candidates(s, level)):
                return STOPPED
            if s.counts[level + 1] < s.size - level - 1:
                continue
            source, start = level + 1, 0
        if charge_steps(control, _split_cells(s, level)):
            return STOPPED
        level += 1
        _filter_candidates(s, level, source, start, control)
    return ABSENT


def _split_cells(s: Workspace, level: int) -> int:
    """Cut each cell by the chosen point. Returns the steps taken."""
    column = s.columns[s.selected[level]]
    end = s.starts[level + 1]
    for cell in range(s.starts[level], s.starts[level + 1]):
        whole = s.cells[cell]
        for flip in range(0, -2, -1):
            half, size = s.cells[end], 0
            for word in range(len(column)):
                half[word] = whole[word] & (column[word] ^ flip)
                size += bit_count(half[word])
            s.sizes[end] = size
            end += size > 0
    s.starts[level + 2] = end
    return (end - s.starts[level + 1]) * (2 + len(column))


def _screen_candidates(s: Workspace, level: int) -> int:
    """List the later candidates that pass on half of the smallest cell. Returns the steps taken.

    That half has few non-zero words, and most chosen points fail before any cell is split.
    """
    cell, column = s.cells[s.smallest_cells[level]], s.columns[s.selected[level]]
    word_count = size = 0
    for word in range(len(column)):
        if cell[word] & column[word]:
            s.screen_indices[word_count] = word
            s.screen_words[word_count] = cell[word] & column[word]
            size += bit_count(s.screen_words[word_count])
            word_count += 1
    slack, capacity = _compute_slack(s, level), 1 << min(s.size - level - 1, 40) - 1
    count, steps = 0, len(column)
    for position in range(s.tried[level], s.counts[level]):
        point = s.candidates[level][position]
        inside = seen = 0
        for index in range(word_count):
            inside += bit_count(s.screen_words[index] & s.columns[point][s.screen_indices[index]])
            seen += bit_count(s.screen_words[index])
            steps += 2
            if inside >= capacity and seen - inside >= capacity:
                break
        if _count_lost_patterns(size, inside, capacity) <= slack:
            s.candidates[level + 1][count] = point
            count += 1
    s.counts[level + 1] = count
    return steps


def _filter_candidates(s: Workspace, level: int, source: int, start: int, control: Any) -> None:
    """Keep the candidates of level `source`, from index `start`, that lose few enough patterns."""
    smallest = s.starts[level]
    for cell in range(smallest, s.starts[level + 1]):
        if s.sizes[cell] < s.sizes[smallest]:
            smallest = cell
    slack, needed = _compute_slack(s, level), s.size - level
    count, end, s.smallest_cells[level] = 0, s.counts[source], smallest
    for position in range(start, end):
        if count + end - position < needed:
            break
        point = s.candidates[source][position]
        if _compute_loss(s, level, point, smallest, slack, control) <= slack:
            s.candidates[level][count] = point
            count += 1
    s.counts[level], s.tried[level] = count, 0


def _compute_slack(s: Workspace, level: int) -> int:
    capacity, total = 1 << min(s.size - level, 40), 0
    for cell in range(s.starts[level], s.starts[level + 1]):
        total += min(s.sizes[cell], capacity)
    return total - s.min_patterns


def _compute_loss(s: Workspace, level: int, point: int, cell: int, slack: int, control: Any) -> int:
    """How many patterns choosing the point rules out, counting from this cell, up to `slack`."""
    column, capacity = s.columns[point], 1 << min(s.size - level, 40) - 1
    start, end = s.starts[level], s.starts[level + 1]
    loss = seen = 0
    while loss <= slack and seen < end - start:
        rows, size, inside = s.cells[cell], s.sizes[cell], 0
        for word in range(len(column)):
            inside += bit_count(rows[word] & column[word])
        loss += _count_lost_patterns(size, inside, capacity)
        cell = cell + 1 if cell + 1 < end else start
        seen += 1
    charge_steps(control, 3 + seen * (3 + len(column)))
    return loss


def _count_lost_patterns(size: int, inside: int, capacity: int) -> int:
    """A cell of `size` rows is split, and each half gives at most `capacity` patterns."""
    return min(size, 2 * capacity) - min(inside, capacity) - min(size - inside, capacity)
