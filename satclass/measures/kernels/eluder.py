"""Finding an eluder sequence: narrowing the class by literals that each drop some rows.

Two facts cut the search. A part never does better than a part that contains it, and one row costs
any sequence at most one step, so a literal that drops a single row is always right.
"""

from typing import Any, NamedTuple

import numpy as np

from satclass.measures.kernels.bit_ops import ABSENT, FOUND, STOPPED, charge_steps
from satclass.measures.kernels.executor import Layout, create_word_indices
from satclass.util.jit import bit_count

_MULTIPLIER, _MASK = 0x5851F42D4C957F2D, 2**62 - 1


class Workspace(NamedTuple):
    words: Any
    #: For each literal, the rows that have it.
    sides: Any
    #: How many literals a point has: one if the base is fixed.
    labels: int
    target_length: int
    #: For each level: the rows left, and the distinct ways to split them, largest part first.
    subclasses: Any
    moves: Any
    sizes: Any
    counts: Any
    tried: Any
    #: Parts by their hash, each with a length that it is known not to have (0 if unused).
    failed: Any
    too_long: Any
    selected: Any


def create_workspace(
    layout: Layout, sides: np.ndarray, labels: int, target_length: int, slots: int
) -> Workspace:
    sets, everything = layout.pack_sets(sides), layout.pack_sets(np.ones_like(sides[:1]))[0]
    subclasses = layout.zeros(target_length + 1, len(everything))
    subclasses[0] = everything
    return Workspace(
        create_word_indices(len(everything)),
        sets,
        labels,
        target_length,
        subclasses,
        moves=layout.zeros(target_length + 1, len(sides), dtype=np.int32),
        sizes=layout.zeros(target_length + 1, len(sides), dtype=np.int32),
        counts=layout.zeros(target_length + 1),
        tried=layout.zeros(target_length + 1),
        failed=layout.zeros(slots, len(everything)),
        too_long=layout.zeros(slots, dtype=np.int32),
        selected=layout.zeros(target_length + 1),
    )


def run_task(first: int, control: Any, s: Workspace) -> int:
    """Is there a sequence that starts with this literal? It is left in `selected`."""
    for literal in range(len(s.sides)):
        s.moves[0][literal] = literal
    s.counts[0], s.selected[0] = len(s.sides), first
    level = 0
    while True:
        if level + 1 == s.target_length:
            return FOUND
        if _enter_level(s, level + 1, control):
            level += 1
        if charge_steps(control, 10):
            return STOPPED
        while level > 0 and not _select_next_move(s, level, control):
            _cache_failure(s, level)
            level -= 1
        if level == 0:
            return ABSENT


def _hash_subclass(s: Workspace, subclass: Any) -> int:
    key = 0
    for word in range(len(s.words)):
        key = (
            key + (subclass[word] & _MASK) % 2147483647 + (subclass[word] >> 62)
        ) * _MULTIPLIER & _MASK
    return (key >> 20) % len(s.too_long)


def _cache_failure(s: Workspace, level: int) -> None:
    subclass = s.subclasses[level]
    slot = _hash_subclass(s, subclass)
    s.too_long[slot] = s.target_length - level
    for word in range(len(s.words)):
        s.failed[slot][word] = subclass[word]


def _enter_level(s: Workspace, level: int, control: Any) -> bool:
    """Restrict by the selected literal and list the next moves. False if pruned."""
    subclass, above, side = (
        s.subclasses[level],
        s.subclasses[level - 1],
        s.sides[s.selected[level - 1]],
    )
    needed, size, difference = s.target_length - level, 0, 0
    for word in range(len(s.words)):
        subclass[word] = above[word] & side[word]
        size += bit_count(subclass[word])
    slot = _hash_subclass(s, subclass)
    for word in range(len(s.words)):
        difference |= subclass[word] ^ s.failed[slot][word]
    if size <= needed or (not difference and 0 < s.too_long[slot] <= needed):
        return False
    s.counts[level] = s.tried[level] = 0
    slack = s.counts[level - 1] - needed * s.labels
    for literal in s.moves[level - 1][: s.counts[level - 1]]:
        charge_steps(control, 6 + len(s.words) + s.counts[level] // 2)
        slack -= not _insert_move(s, level, literal, size)
        if slack < 0:
            return False
    return True


def _insert_move(s: Workspace, level: int, literal: int, subclass_size: int) -> bool:
    """Insert the literal in order, unless it splits nothing or repeats an earlier one."""
    subclass, side, moves, sizes = (
        s.subclasses[level],
        s.sides[literal],
        s.moves[level],
        s.sizes[level],
    )
    size = 0
    for word in range(len(s.words)):
        size += bit_count(subclass[word] & side[word])
    if size == 0 or size == subclass_size:
        return False
    index = s.counts[level]
    while index > 0 and sizes[index - 1] < size:
        index -= 1
    for equal in range(index - 1, -1, -1):
        if sizes[equal] > size:
            break
        if _is_subset(s, subclass, side, s.sides[moves[equal]]):
            return False
    for later in range(s.counts[level], index, -1):
        moves[later], sizes[later] = moves[later - 1], sizes[later - 1]
    moves[index], sizes[index] = literal, size
    s.counts[level] += 1
    return True


def _is_subset(s: Workspace, subclass: Any, side: Any, other: Any) -> bool:
    for word in range(len(s.words)):  # noqa: SIM110
        if subclass[word] & side[word] & ~other[word]:
            return False
    return True


def _select_next_move(s: Workspace, level: int, control: Any) -> bool:
    """Choose the level's next move whose part is within no earlier one's."""
    subclass, moves, sizes = s.subclasses[level], s.moves[level], s.sizes[level]
    subclass_size = 0
    for word in range(len(s.words)):
        subclass_size += bit_count(subclass[word])
    end = 1 if sizes[0] == subclass_size - 1 else s.counts[level]
    for position in range(s.tried[level], end):
        if sizes[position] < s.target_length - level:
            break
        larger = 0
        while larger < position and not _is_subset(
            s, subclass, s.sides[moves[position]], s.sides[moves[larger]]
        ):
            larger += 1
        charge_steps(control, 3 * larger)
        if larger == position:
            s.tried[level], s.selected[level] = position + 1, moves[position]
            return True
    return False
