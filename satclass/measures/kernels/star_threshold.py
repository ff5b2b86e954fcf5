"""Finding a star or a threshold, at all bases at once.

The base's labels are chosen with the points. Cell 0, the centre, holds the rows that agree with all
of them. Each step splits a new cell off the centre, and narrows the older cells to the rows that
agree with the new literal (a star) or differ from it (a threshold). No cell may become empty.
"""

from typing import Any, NamedTuple

import numpy as np

from satclass.measures.kernels.bit_ops import ABSENT, FOUND, STOPPED, charge_steps, get_lowest_bit
from satclass.measures.kernels.executor import Layout, create_word_indices
from satclass.util.jit import bit_count


class Workspace(NamedTuple):
    words: Any
    star: bool
    target_length: int
    #: By word and then by row: the literals that a row has, and those that keep it in an old cell.
    has: Any
    keeps: Any
    #: By word: the literals that the base may have, and all those with label 0.
    allowed: Any
    evens: Any
    #: For each level: its rows, cell after cell, and where each cell ends.
    rows: Any
    ends: Any
    #: For each level, by word: the literals that may come later, and those not yet tried next.
    possible: Any
    untried: Any
    #: The literals found, and their count at the last index.
    selected: Any


def create_workspace(
    layout: Layout, labels: np.ndarray, based: bool, star: bool, target_length: int
) -> Workspace:
    """`labels` has a column for each literal. A find is extended greedily, up to some depth."""
    row_count, literals = labels.shape
    depth = min(2 * target_length + 8, row_count, literals // 2 + 1)
    has = layout.pack_sets_by_word(labels)
    even = np.arange(literals) % 2 == 0
    allowed, evens = layout.pack_sets(np.array([even | (not based), even]))
    rows = layout.zeros(depth + 1, row_count, dtype=np.int32)
    ends = layout.zeros(depth + 1, depth + 1, dtype=np.int32)
    rows[0], ends[0][0] = layout.array(np.arange(row_count)), row_count
    keeps = has if star else layout.pack_sets_by_word(labels ^ 1)
    possible, untried = (layout.zeros(depth + 1, len(has)) for _ in range(2))
    selected = layout.zeros(depth + 1)
    inputs = create_word_indices(len(has)), star, target_length, has, keeps, allowed, evens
    return Workspace(*inputs, rows, ends, possible, untried, selected)


def run_task(first: int, control: Any, s: Workspace) -> int:
    """Is there a sequence that starts with this literal? A star's literals are taken in order."""
    _initialize_root(s, first)
    level, deepest = 0, len(s.selected) - 1
    while level >= 0:
        needed = s.target_length - level
        word = _find_next_word(s, level, needed) if level < deepest else -1
        if word < 0:
            if needed <= 0:
                s.selected[deepest] = level
                return FOUND
            level -= 1
            continue
        bit = s.untried[level][word] & -s.untried[level][word]
        s.untried[level][word] ^= bit
        s.selected[level] = 64 * word + get_lowest_bit(bit)
        if s.star:
            s.possible[level][word] ^= bit
        if charge_steps(control, 6 + s.ends[level][0]):
            return STOPPED
        if _split_centre(s, level, word, bit) >= needed:
            charge_steps(control, (s.ends[level][level] + 4 * level) * (1 + len(s.words)))
            level += _filter_cells(s, level, word, bit)
    return ABSENT


def _initialize_root(s: Workspace, first: int) -> None:
    first_word = min(first // 64, len(s.words) - 1)
    bit = 1 << first - 64 * first_word
    for word in range(len(s.words)):
        later = -1 if word > first_word or not s.star else -bit if word == first_word else 0
        s.possible[0][word] = s.allowed[word] & later
        s.untried[0][word] = bit if word == first_word else 0


def _find_next_word(s: Workspace, level: int, needed: int) -> int:
    """The first word with an untried literal; -1 if none has, or if too few points are left."""
    points, first_untried = 0, -1
    for word in range(len(s.words)):
        possible = s.possible[level][word]
        points += bit_count((possible | possible >> 1) & s.evens[word])
        if first_untried < 0 and s.untried[level][word]:
            first_untried = word
    return first_untried if points >= needed else -1


def _split_centre(s: Workspace, level: int, word: int, bit: int) -> int:
    """Make the next level's centre and its newest cell. Returns the size of the centre."""
    rows, following, has = s.rows[level], s.rows[level + 1], s.has[word]
    end = s.ends[level][0]
    front, back = 0, end - 1
    for row in rows[:end]:
        following[front] = following[back] = row  # both, so that compiled code need not branch
        agrees = has[row] & bit != 0
        front += agrees
        back -= 1 - agrees
    s.ends[level + 1][0], s.ends[level + 1][1] = front, end
    return front


def _filter_cells(s: Workspace, level: int, word: int, bit: int) -> bool:
    """Make the next level's older cells and candidates. False if it cannot be completed."""
    rows, following, keeps = s.rows[level], s.rows[level + 1], s.keeps[word]
    ends, new_ends = s.ends[level], s.ends[level + 1]
    possible, needed = s.possible[level + 1], s.target_length - level - 1
    _select_splitting_literals(s, level + 1)
    end = new_ends[1]
    for cell in range(1, level + 2):
        if cell > 1:
            for row in rows[ends[cell - 2] : ends[cell - 1]]:
                following[end] = row
                end += keeps[row] & bit != 0
            new_ends[cell] = end
        if not _has_surviving_row(s, following[new_ends[cell - 1] : end], possible, needed):
            return False
    for other_word in range(len(s.words)):
        s.untried[level + 1][other_word] = possible[other_word]
    return True


def _select_splitting_literals(s: Workspace, level: int) -> None:
    """Start from the parent's literals at whose points the centre has both labels."""
    centre = s.rows[level][: s.ends[level][0]]
    for word in range(len(s.words)):
        possible, has = s.possible[level - 1][word], s.has[word]
        some, every = 0, -1
        if possible:
            for row in centre:
                some |= has[row]
                every &= has[row]
        s.possible[level][word] = possible & some & ~every


def _has_surviving_row(s: Workspace, cell: Any, possible: Any, needed: int) -> bool:
    """Does some row of the cell survive enough of the literals? Drops those that none survives."""
    if len(s.words) == 1:  # With one word, a row that cannot last is cheap to disregard.
        keeps, candidates, some = s.keeps[0], possible[0], 0
        for row in cell:
            kept = keeps[row] & candidates
            some |= kept if bit_count(kept) >= needed else 0
        possible[0] = some
        return some != 0 or needed <= 0
    count = 0
    for word in range(len(s.words)):
        if possible[word]:
            keeps, some = s.keeps[word], 0
            for row in cell:
                some |= keeps[row]
            possible[word] &= some
            count += bit_count(possible[word])
    return count >= needed
