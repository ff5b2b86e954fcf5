"""Subcubes, in numpy blocks.

A subcube fixes the labels of some points; its *level* is how many. It is stored as two numbers:
`mask` has a bit for each fixed point and `value` has their labels. Point 1 is the highest bit, so
a concept is a subcube of level n whose value is its row read in binary.
"""

from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Any

import numpy as np

MAX_FORMULA_POINTS = 62


def count_subcubes(point_count: int, level: int) -> int:
    return comb(point_count, level) << level


@cache
def list_subsets(point_count: int, size: int) -> np.ndarray:
    """The masks of all sets of `size` points, ascending."""
    if size == 0 or size > point_count:
        return np.zeros(int(size == 0), dtype=np.int64)
    with_top = list_subsets(point_count - 1, size - 1) | 1 << (point_count - 1)
    return np.concatenate([list_subsets(point_count - 1, size), with_top])


@cache
def _create_byte_patterns() -> np.ndarray:
    """Entry 256 * mask + value: the bits of one byte under a mask, packed together."""
    mask, value = np.arange(256, dtype=np.uint8)[:, None], np.arange(256, dtype=np.uint8)
    packed: np.ndarray = np.zeros((256, 256), dtype=np.uint8)
    for bit in reversed(range(8)):
        is_fixed = mask >> bit & 1
        packed = packed << is_fixed | (value >> bit & is_fixed)
    return packed.ravel().astype(np.int64)


def _split_bits(mask: np.ndarray, count: int) -> np.ndarray:
    """The `count` set bits of each mask, lowest first, along a new last axis."""
    bits = np.empty((*mask.shape, count), dtype=np.int64)
    for index in range(count):
        bits[..., index] = lowest = mask & -mask
        mask = mask ^ lowest
    return bits


@dataclass(frozen=True)
class Subcubes:
    """An array of subcubes of one level. `mask` broadcasts to the shape of `value`."""

    point_count: int
    level: int
    mask: np.ndarray
    value: np.ndarray

    @classmethod
    def from_positions(cls, point_count: int, level: int, positions: np.ndarray) -> "Subcubes":
        """The inverse of `get_positions`."""
        masks, ranks = list_subsets(point_count, level), positions >> level
        value = positions
        if level < point_count:
            bits, value = _split_bits(masks, level), np.zeros(positions.shape, dtype=np.int64)
            for index in range(level):
                value |= bits[ranks, index] * (positions >> index & 1)
        return cls(point_count, level, masks[ranks], value.astype(np.int64, copy=False))

    @classmethod
    def from_level(cls, point_count: int, level: int) -> "Subcubes":
        return cls.from_positions(point_count, level, np.arange(count_subcubes(point_count, level)))

    @classmethod
    def containing(cls, point_count: int, level: int, concepts: Any) -> "Subcubes":
        """For each concept, every subcube of the level that contains it, along a new last axis."""
        masks = list_subsets(point_count, level)
        return cls(
            point_count, level, masks, np.asarray(concepts, dtype=np.int64)[..., None] & masks
        )

    @classmethod
    def from_concepts(cls, point_count: int, concepts: Any) -> "Subcubes":
        return cls(
            point_count,
            point_count,
            np.array((1 << point_count) - 1),
            np.asarray(concepts, np.int64),
        )

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, selection: Any) -> "Subcubes":
        mask = np.broadcast_to(self.mask, self.value.shape)
        return Subcubes(self.point_count, self.level, mask[selection], self.value[selection])

    def to_strings(self) -> list[str]:
        """Each subcube of a flat array, written as in 01*1."""
        bits = 1 << np.arange(self.point_count)[::-1]
        labels = np.where(self[:].mask[:, None] & bits, self.value[:, None] & bits > 0, 2)
        return np.array(["0", "1", "*"])[labels].view(f"U{self.point_count}").ravel().tolist()

    def get_subset_ranks(self) -> np.ndarray:
        """Return the index of each mask in `list_subsets`."""
        return np.searchsorted(list_subsets(self.point_count, self.level), self.mask)

    def get_patterns(self) -> np.ndarray:
        """The fixed labels alone, as a number below 2^level."""
        if self.level == self.point_count:
            return self.value
        table = _create_byte_patterns()
        packed = table[(self.mask & 255) << 8 | self.value & 255]
        for shift in range(8, self.point_count, 8):
            below = np.bitwise_count(self.mask & (1 << shift) - 1)
            packed |= table[(self.mask >> shift & 255) << 8 | self.value >> shift & 255] << below
        return packed

    def get_positions(self) -> np.ndarray:
        """Return the index of each subcube in its level, ordered by mask and then by value."""
        return self.get_subset_ranks() << self.level | self.get_patterns()

    def get_parents(self) -> "Subcubes":
        """With each fixed point set free, along a new last axis."""
        mask = self.mask[..., None] ^ _split_bits(self.mask, self.level)
        return Subcubes(self.point_count, self.level - 1, mask, self.value[..., None] & mask)

    def get_neighbors(self) -> "Subcubes":
        """With the label of each fixed point flipped, in the order of `get_parents`."""
        value = self.value[..., None] ^ _split_bits(self.mask, self.level)
        return Subcubes(self.point_count, self.level, self.mask[..., None], value)

    def get_siblings(self) -> "Subcubes":
        """Every pattern on the same points; entry F flips the fixed points that are bits of F."""
        value = self.value[..., None]
        for bit in np.moveaxis(_split_bits(self.mask, self.level), -1, 0):
            value = np.concatenate([value, value ^ bit[..., None]], axis=-1)
        return Subcubes(self.point_count, self.level, self.mask[..., None], value)

    def get_children(self) -> "Subcubes":
        """With one more point fixed: two new last axes, the free point and its label."""
        free = _split_bits(self.mask ^ (1 << self.point_count) - 1, self.point_count - self.level)[
            ..., None
        ]
        value = self.value[..., None, None] | free * np.arange(2)
        return Subcubes(self.point_count, self.level + 1, self.mask[..., None, None] | free, value)
