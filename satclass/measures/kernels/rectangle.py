"""Finding a rectangle: literals on distinct points, and rows that have all of them.

The points are in cyclic order. By the cycle lemma, any `length` of `point_count` points include one
from which the i-th next is at most i * point_count / length positions ahead, for every i. The
search takes only such steps, which divides its work by a power of `length`.
"""

from typing import Any, NamedTuple

import numpy as np

from satclass.measures.kernels.bit_ops import ABSENT, FOUND, STOPPED, charge_steps
from satclass.measures.kernels.executor import Layout, create_word_indices
from satclass.util.jit import bit_count


class Workspace(NamedTuple):
    words: Any
    #: For each point, twice around the cycle: the rows with label 1.
    columns: Any
    based: bool
    #: Each literal must also have a *private* row, which has all the other literals but not it.
    star: bool
    #: At index i: the number of rows that must have any i + 1 of the literals.
    min_rows: Any
    #: For each level: the rows with the earlier literals, their count, and the next literal to try.
    subclasses: Any
    sizes: Any
    next_literals: Any
    #: For each level: 1 once it has passed `_has_enough_points`.
    is_checked: Any
    #: For each level and each earlier literal of a star: its private rows.
    private_rows: Any


def create_workspace(
    layout: Layout, matrix: np.ndarray, based: bool, star: bool, min_rows: np.ndarray
) -> Workspace:
    columns = layout.pack_sets(np.vstack([matrix.T, matrix.T]))
    all_rows = layout.pack_sets(np.ones_like(matrix.T[:1]))[0]
    subclasses = layout.zeros(len(min_rows), len(all_rows))
    sizes, next_literals, is_checked = (layout.zeros(len(min_rows)) for _ in range(3))
    subclasses[0], sizes[0] = all_rows, len(matrix)
    level_count = len(min_rows) if star else 1
    private_rows = layout.zeros(level_count, level_count, len(all_rows))
    inputs = create_word_indices(len(all_rows)), columns, based, star, layout.array(min_rows)
    return Workspace(*inputs, subclasses, sizes, next_literals, is_checked, private_rows)


def run_task(first_point: int, control: Any, s: Workspace) -> int:
    """Search for `len(s.min_rows)` literals, of which the first is on `first_point`."""
    point_count, length = len(s.columns) // 2, len(s.min_rows)
    level, s.next_literals[0], s.is_checked[0] = 0, 2 * first_point, 1
    while level >= 0:
        last_point = first_point + level * point_count // length
        if charge_steps(
            control, (3 + len(s.words)) * (last_point + 2 - s.next_literals[level] // 2)
        ):
            return STOPPED
        literal, size = _find_next_literal(s, level, s.next_literals[level], last_point)
        # Most levels have no literal at all, so the longer scan comes second.
        if literal < 0 or not (
            s.is_checked[level]
            or _has_enough_points(s, level, literal, first_point + point_count - 1, control)
        ):
            level -= 1
            continue
        if level + 1 == length:
            return FOUND
        s.next_literals[level], s.next_literals[level + 1] = literal + 1, (literal | 1) + 1
        column, complement = s.columns[literal >> 1], (literal & 1) - 1
        for word in range(len(s.words)):
            s.subclasses[level + 1][word] = s.subclasses[level][word] & (column[word] ^ complement)
        s.is_checked[level], s.is_checked[level + 1], s.sizes[level + 1] = 1, 0, size
        if not s.star or _filter_private_rows(s, level, column, complement, control):
            level += 1
    return ABSENT


def _filter_private_rows(
    s: Workspace, level: int, column: Any, complement: int, control: Any
) -> bool:
    """Compute the next level's private rows; return False if some literal has none."""
    charge_steps(control, (level + 1) * (2 + len(s.words)))
    for index in range(level + 1):
        # The new literal's private rows are those that it removes from the subclass.
        rows = s.private_rows[level][index] if index < level else s.subclasses[level]
        mask, remaining = complement if index < level else ~complement, 0
        for word in range(len(s.words)):
            s.private_rows[level + 1][index][word] = kept = rows[word] & (column[word] ^ mask)
            remaining |= kept
        if not remaining:
            return False
    return True


def _has_enough_points(
    s: Workspace, level: int, literal: int, last_point: int, control: Any
) -> bool:
    """Test that enough points from `literal` on could come next, as each remaining one could."""
    for _ in range(len(s.min_rows) - level - 1):
        start = (literal | 1) + 1
        literal = _find_next_literal(s, level, start, last_point)[0]
        charge_steps(control, 8 + len(s.words) * (max(literal, start) - start))
        if literal < 0:
            return False
    return True


def _find_next_literal(s: Workspace, level: int, start: int, last_point: int) -> tuple[int, int]:
    """Return the first literal from `start` that enough rows have (or -1), and their count."""
    subclass, size, min_size = s.subclasses[level], s.sizes[level], s.min_rows[level]
    for point in range(start >> 1, last_point + 1):
        column, one_count = s.columns[point], 0
        for word in range(len(s.words)):
            one_count += bit_count(subclass[word] & column[word])
        if size - one_count >= min_size and 2 * point >= start:
            return 2 * point, size - one_count
        if one_count >= min_size and not s.based:
            return 2 * point + 1, one_count
    return -1, 0
