"""Constraints that remove teachable concepts in rounds. See encodings/teaching.md for the proof."""

from math import comb

import numpy as np

from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.symmetry.subcubes import list_subsets


def _count_rounds(level: int, bound: int) -> int:
    """Return how many patterns on `level` points can be taught with fewer than `bound` points."""
    return sum(comb(level, size) for size in range(bound))


def estimate_peeling_cost(level: int, bound: int) -> float:
    """Return the literals for each subcube of `level`."""
    return _count_rounds(level, bound) * comb(level, bound - 1) * (2.0 ** (level - bound + 1) + 3)


def _encode_peeling(representation: Representation, level: int, bound: int) -> Literals:
    """Return a literal that is true if and only if rtd >= `bound` on some `level` points."""
    circuit, patterns = representation.circuit, representation.list_subcubes(level)
    flips = np.arange(1, 2**level)
    outside_flips = [flips[flips & points == 0] for points in list_subsets(level, bound - 1)]
    # By pattern and set of `bound` - 1 points: the other patterns that agree with it there.
    consistent = representation.get_indices(patterns.get_siblings())[:, np.array(outside_flips)]
    remains = representation.get_nonempty_literals(patterns)
    for _ in range(min(_count_rounds(level, bound), len(remains))):
        is_ambiguous = circuit.add_or(remains[consistent])
        remains = circuit.add_and(np.column_stack([remains, is_ambiguous]))
    return circuit.add_or(remains)


def encode_rtd_by_peeling(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if rtd >= `bound`."""
    return _encode_peeling(representation, representation.point_count, bound)


def encode_projected_rtd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if projected-rtd >= `bound`."""
    levels = range(bound, representation.point_count + 1)
    return representation.circuit.add_or(
        [_encode_peeling(representation, level, bound) for level in levels]
    )
