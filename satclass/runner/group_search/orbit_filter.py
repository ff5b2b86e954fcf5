"""The first step of presolve, compiled: one pass over all concepts with one bit of memory for each.

It equals `presolve.filter_unshattering_orbits`, but enumerates each orbit inside the kernel,
because an orbit index for all concepts is too large on 26 points.
"""

import numpy as np

from satclass.encoder.presolve import (
    MAX_PATTERN_POINTS,
    CandidateOrbits,
    get_pattern_dtype,
    shuffle_masks,
)
from satclass.runner.group_search import tuning
from satclass.symmetry.group import Group
from satclass.symmetry.orbits import SubcubeAction
from satclass.util.jit import compile_kernel

_NO_POINT = 31  # a bit that no concept has


def filter_orbits(
    group: Group, size: int, max_orbits: int, allowed_concepts: np.ndarray | None = None
) -> CandidateOrbits | None:
    """Return the orbits that shatter no set of `size` points; None if they exceed `max_orbits`.

    `allowed_concepts`, if given, must be a union of orbits.
    """
    point_count, half = group.point_count, group.point_count // 2
    masks = shuffle_masks(SubcubeAction(group).list_set_representatives(size))
    point_indices = np.full((len(masks), MAX_PATTERN_POINTS), _NO_POINT, dtype=np.uint32)
    point_indices[:, :size] = np.nonzero(masks[:, None] >> np.arange(point_count) & 1)[1].reshape(
        -1, size
    )
    half_codes = np.arange(1 << point_count - half)
    generator_tables = np.empty((len(group.generators), 2, len(half_codes)), dtype=np.uint32)
    for table, generator in zip(generator_tables, group.generators, strict=True):
        table[:] = generator.map_concepts(np.stack([half_codes % (1 << half), half_codes << half]))
        table[1] ^= table[1, 0]  # the flips are applied once, with the low half
    concepts = np.empty(
        min(1 << point_count, tuning.MAX_FILTERED_CONCEPTS) + len(generator_tables), dtype=np.uint32
    )
    sizes = np.empty(
        min(max_orbits, 1 << point_count, tuning.MAX_FILTERED_WORDS // len(masks)), dtype=np.int64
    )
    missing = np.empty((len(sizes), len(masks)), dtype=np.uint64)
    visited = np.zeros((1 << point_count) // 8 + 1, dtype=np.uint8)
    if allowed_concepts is not None:
        np.bitwise_or.at(
            visited, allowed_concepts >> 3, (1 << (allowed_concepts & 7)).astype(np.uint8)
        )
        visited = ~visited
    all_patterns = np.uint64((1 << (1 << size)) - 1)
    arguments = (
        point_count,
        generator_tables,
        point_indices,
        all_patterns,
        visited,
        concepts,
        sizes,
        missing,
    )
    count = compile_kernel(_filter_orbits, arguments)(*arguments)
    if count < 0:
        return None
    remaining_concepts = concepts[: sizes[:count].sum()].astype(np.int64)
    return CandidateOrbits(
        remaining_concepts, sizes[:count], missing[:count].astype(get_pattern_dtype(size))
    )


def _filter_orbits(
    point_count: int,
    generator_tables: np.ndarray,
    point_indices: np.ndarray,
    all_patterns: np.uint64,
    visited: np.ndarray,
    concepts: np.ndarray,
    sizes: np.ndarray,
    missing: np.ndarray,
) -> int:
    """Fill `concepts`, `sizes` and `missing`. Return the orbit count, or -1 on overflow."""
    half, count, start = point_count // 2, 0, 0
    for first in range(1 << point_count):
        if visited[first >> 3] >> (first & 7) & 1:
            continue
        if count == len(sizes):
            return -1
        visited[first >> 3] |= 1 << (first & 7)
        concepts[start], index, end = first, start, start + 1
        while index < end:
            if end + len(generator_tables) > len(concepts):
                return -1
            low, high = concepts[index] & (1 << half) - 1, concepts[index] >> half
            for generator_index in range(len(generator_tables)):
                concepts[end] = image = (
                    generator_tables[generator_index, 0, low]
                    ^ generator_tables[generator_index, 1, high]
                )
                end += 1 - (visited[image >> 3] >> (image & 7) & 1)
                visited[image >> 3] |= 1 << (image & 7)
            index += 1
        for set_index in range(len(point_indices)):
            missing[count, set_index] = all_patterns ^ _collect_patterns(
                concepts[start:end], point_indices[set_index]
            )
            if missing[count, set_index] == 0:
                break
        else:
            sizes[count], count, start = end - start, count + 1, end
    return count


def _collect_patterns(concepts: np.ndarray, point_indices: np.ndarray) -> np.uint64:
    """Return a bit for each pattern that occurs on `point_indices`."""
    patterns = np.uint64(0)
    for index in range(len(concepts)):
        pattern = 0
        for bit in range(MAX_PATTERN_POINTS):
            pattern |= (concepts[index] >> point_indices[bit] & 1) << bit
        patterns |= np.uint64(1) << np.uint64(pattern)
    return patterns
