"""Orderly generation by concept count, with a completeness check. See encodings/census.md.

The representative of a type is the class whose sorted list of codes is lexicographically least.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from satclass.errors import CheckFailed
from satclass.model.conditions import MeasureRef, Property
from satclass.runner.census import tuning
from satclass.runner.census.batch import ClassBatch, Leaf, encode_mask, unpack_masks
from satclass.runner.census.selection import Selector, apply_selectors, is_hereditary
from satclass.util.jit import bit_count, compile_kernel, count_trailing_zeros


class Symmetries(NamedTuple):
    """The signed permutations that preserve some measures and sets of rows."""

    point_count: int
    allows_permutations: bool
    allows_flips: bool
    #: The masks of the sets of rows that must be mapped to themselves.
    fixed_masks: frozenset[int]

    @classmethod
    def from_leaves(
        cls, leaves: Sequence[Leaf], point_count: int, contains: Iterable[str] = ()
    ) -> "Symmetries":
        """Permuting points preserves every built-in measure and property, apart from its base."""
        measures = [leaf for leaf in leaves if isinstance(leaf, MeasureRef)]
        properties = [leaf for leaf in leaves if isinstance(leaf, Property)]
        variant_measures = [measure for measure in measures if not measure.spec.invariant]
        bases = filter(None, (measure.get_base_row(point_count) for measure in measures))
        row_sets = filter(None, [list(contains), *([base] for base in bases)])
        return cls(
            point_count,
            not any(measure.declaration for measure in variant_measures),
            not variant_measures and all(leaf.spec.survives_flips for leaf in properties),
            frozenset(encode_mask(int(row, 2) for row in rows) for rows in row_sets),
        )

    def create_table(self) -> np.ndarray:
        """Return the image of each code (rows) under each group element (columns)."""
        points, codes = range(self.point_count), np.arange(2**self.point_count)
        orders = np.array(list(permutations(points)) if self.allows_permutations else [points])
        permuted = ((codes[:, None] >> np.array(points) & 1) @ (1 << orders.T)).astype(np.uint8)
        flips = (codes if self.allows_flips else codes[:1]).astype(np.uint8)
        table = permuted[codes[:, None] ^ flips].reshape(len(codes), -1)
        for mask in self.fixed_masks:
            table = table[:, list_images(mask, table) == mask]
        return np.ascontiguousarray(table)

    def __str__(self) -> str:
        if not self.allows_permutations:
            return "with no two classes identified"
        flips = " and flipping labels" * self.allows_flips
        return f"up to permuting points{flips}" + ", with each base fixed" * bool(self.fixed_masks)


def list_images(mask: int, table: np.ndarray) -> np.ndarray:
    codes = [code for code in range(len(table)) if mask >> code & 1]
    return np.bitwise_or.reduce(1 << table[codes].astype(np.int64))


class Level(NamedTuple):
    """One class of each type with `concept_count` concepts, in lexicographic order."""

    concept_count: int
    masks: np.ndarray
    orbit_sizes: np.ndarray


def iterate_levels(table: np.ndarray, pruners: Sequence[Selector]) -> Iterator[Level]:
    """Yield the non-empty levels of the classes that `pruners` accept.

    Raises:
        CheckFailed: The two counts of the pairs (class, class with one more concept) differ.
    """
    level = Level(0, np.zeros(1, np.int64), np.ones(1, np.int32))
    blocks = _split_into_blocks(table)
    # A vector register holds twice as many 32-bit masks.
    images = np.zeros(blocks.shape, np.int64 if len(table) > 32 else np.int32)
    while len((level := _extend_level(level, blocks, pruners, images)).masks):
        yield level


def _split_into_blocks(table: np.ndarray) -> np.ndarray:
    """Return `table` by code, block and element. Block k maps code k to 0, or else is the only one.

    If every code can be mapped to 0, a representative contains 0. Only the blocks of its concepts
    can then give an image that is smaller or equal.
    """
    preimages = table.argmin(axis=0)
    is_transitive = table.min(axis=1).max() == 0 and len(set(np.bincount(preimages))) == 1
    ordered = table[:, np.argsort(preimages, kind="stable")]
    return np.ascontiguousarray(ordered).reshape(len(table), len(table) if is_transitive else 1, -1)


def _extend_level(
    level: Level, table: np.ndarray, pruners: Sequence[Selector], images: np.ndarray
) -> Level:
    point_count, concept_count = len(table).bit_length() - 1, level.concept_count + 1
    mask_parts, size_parts, upward_count, downward_count = [], [], 0, 0
    for start in range(0, len(level.masks), tuning.PARENTS_PER_BATCH):
        window = slice(start, start + tuning.PARENTS_PER_BATCH)
        parents = level.masks[window]
        is_extension = find_neighbors(parents, point_count, pruners, is_adding=True)
        upward_count += int(is_extension.sum(axis=1) @ level.orbit_sizes[window])
        masks = np.empty(np.count_nonzero(is_extension), np.int64)
        sizes = np.empty(len(masks), np.int32)
        arguments = parents, is_extension, table, images, masks, sizes
        child_count = compile_kernel(_list_children, arguments)(*arguments)
        masks, sizes = masks[:child_count].copy(), sizes[:child_count].copy()
        downward_count += int(count_parents(masks, concept_count, point_count, pruners) @ sizes)
        mask_parts.append(masks)
        size_parts.append(sizes)
    if upward_count != downward_count:
        raise CheckFailed(
            f"the census is incomplete at {concept_count} concepts: the previous level has "
            f"{upward_count} extensions, but the orbits account for {downward_count}"
        )
    return Level(concept_count, np.concatenate(mask_parts), np.concatenate(size_parts))


def find_neighbors(
    masks: np.ndarray, point_count: int, pruners: Sequence[Selector], is_adding: bool
) -> np.ndarray:
    """Return, for each class and code, whether `pruners` accept adding, or else deleting, it."""
    is_neighbor = unpack_masks(masks, point_count) != is_adding
    if pruners:
        rows, codes = np.nonzero(is_neighbor)
        accepted = apply_selectors(pruners, ClassBatch(masks[rows] ^ 1 << codes, point_count))
        is_neighbor[:] = False
        is_neighbor[rows[accepted], codes[accepted]] = True
    return is_neighbor


def count_parents(
    masks: np.ndarray, concept_count: int, point_count: int, pruners: Sequence[Selector]
) -> np.ndarray:
    """Return, for each accepted class, how many of its concepts can be deleted."""
    pruners = [pruner for pruner in pruners if not all(map(is_hereditary, pruner.leaves))]
    if concept_count == 1 or not pruners:
        return np.full(len(masks), concept_count, np.int64)
    return find_neighbors(masks, point_count, pruners, is_adding=False).sum(axis=1)


def _list_children(
    parents: np.ndarray,
    is_extension: np.ndarray,
    table: np.ndarray,
    images: np.ndarray,
    masks: np.ndarray,
    orbit_sizes: np.ndarray,
) -> int:
    """Write the representatives that extend a parent by a larger code, and return their number.

    `images[k]` holds the images of the first k concepts of `loaded`, so parents share prefixes.
    """
    child_count, loaded = 0, 0
    for index in range(len(parents)):
        parent = parents[index]
        for code in range(len(table)):
            if parent >> code or not is_extension[index, code]:
                continue
            if loaded != parent:
                _load_images(parent, loaded, table, images)
                loaded = parent
            child = parent | 1 << code
            order = _count_automorphisms(child, images[bit_count(parent)], table[code])
            if order > 0:
                masks[child_count], orbit_sizes[child_count] = child, table[0].size // order
                child_count += 1
    return child_count


def _load_images(mask: int, loaded: int, table: np.ndarray, images: np.ndarray) -> None:
    remaining = mask & -(1 << count_trailing_zeros(mask ^ loaded))
    while remaining:
        depth, code = bit_count(mask ^ remaining), count_trailing_zeros(remaining)
        for block in range(table.shape[1]):
            # No extension of this prefix has a smaller code that `mask` lacks.
            if table.shape[1] == 1 or block > code or mask >> block & 1:
                source, target = images[depth, block], images[depth + 1, block]
                code_images = table[code, block]
                for element in range(len(source)):
                    target[element] = _add_code(source, code_images, element)
        remaining &= remaining - 1


def _add_code(images: np.ndarray, code_images: np.ndarray, element: int) -> int:
    """The bound on the shift lets the compiler keep the word size of `images`."""
    shift = np.int64(code_images[element]) & np.iinfo(images.dtype).bits - 1
    return images.dtype.type(images[element] | 1 << shift)


def _count_automorphisms(child: int, parent_images: np.ndarray, code_images: np.ndarray) -> int:
    """Return 0 if an image is smaller: if the lowest code in which they differ is the image's."""
    word = parent_images.dtype.type
    order, blocks = word(0), child if len(code_images) > 1 else 1
    while blocks:
        block, smaller = count_trailing_zeros(blocks), word(0)
        parent_block, code_block = parent_images[block], code_images[block]
        for element in range(len(code_block)):
            image = _add_code(parent_block, code_block, element)
            difference = word(image ^ child)
            smaller = word(smaller | difference & -difference & image)
            order = word(order + (difference == 0))
        if smaller:
            return 0
        blocks &= blocks - 1
    return order
