"""Constraints on every set of points that follow from the prefix of the lex-leader.

Each is proved in encodings/symmetry.md, and is sound only for the stated variable order.
"""

from collections.abc import Sequence

import numpy as np

from satclass.encoder import tuning
from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.circuit import Literals, add_lex_at_most
from satclass.encoder.representations import Representation
from satclass.model.cnf import FALSE, TRUE
from satclass.symmetry.subcubes import Subcubes


def require_first_set(representation: Representation, first_patterns: Literals, level: int) -> None:
    """Add the constraints for an order that starts with the patterns on the first point set."""
    circuit = representation.circuit
    circuit.add_constraint(
        circuit.add_or_elementwise(
            -circuit.add_or(first_patterns[: len(first_patterns) // 2]),
            _encode_no_redundant_point(representation),
        )
    )
    patterns = representation.get_nonempty_literals(
        representation.list_point_sets(level).get_siblings()
    )
    left_indices, right_indices = np.triu_indices(len(first_patterns), 1)
    for distance in range(1, level + 1) if level <= tuning.MAX_PATTERN_PAIR_LEVEL else ():
        is_at_distance = np.bitwise_count(left_indices ^ right_indices) == distance
        either_occurs = circuit.add_or_elementwise(
            patterns[:, left_indices[is_at_distance]], patterns[:, right_indices[is_at_distance]]
        )
        prefix_occurs = circuit.add_and(first_patterns[1 : 2**distance])
        circuit.add_constraint(
            circuit.add_or_elementwise(-prefix_occurs, circuit.add_and(either_occurs.ravel()))
        )


def list_sunflowers(point_count: int, level: int, petals: Sequence[int]) -> list[Subcubes]:
    """Return sunflowers for `level` and below, lowest level first.

    The sunflower at `level` - i has `petals[i]` children of one subcube, each on a different point,
    and all labels are 1. The cores lie in the first point set, where the rest of the order starts.
    Any choice of points is sound; this one gave the fastest refutations.
    """
    bits, sunflowers = 1 << np.arange(point_count)[::-1], []
    for depth, petal_count in enumerate(petals):
        core = bits[depth + 1 : level] if depth else bits[: level - 1]
        petal_bits = np.concatenate([bits[depth::-1], bits[level:]]) if depth else bits[level - 1 :]
        masks = core.sum() | petal_bits[:petal_count]
        sunflowers.append(Subcubes(point_count, level - depth, masks, masks))
    return sunflowers[::-1]


def require_sunflowers(representation: Representation, sunflowers: Sequence[Subcubes]) -> None:
    """Add the constraints for an order that starts with the petals of `sunflowers`."""
    circuit = representation.circuit
    prefix = np.concatenate(
        [representation.get_nonempty_literals(sunflower) for sunflower in sunflowers]
    )
    start = 0
    for sunflower in sunflowers:
        children = representation.get_nonempty_literals(
            representation.list_subcubes(sunflower.level - 1).get_children()
        )
        is_constant = -circuit.add_and(children)
        for petal_count in range(1, len(sunflower) + 1):
            sunflower_exists = circuit.add_or(encode_at_least(circuit, is_constant, petal_count))
            if sunflower.level == petal_count == 1:
                sunflower_exists = -_encode_no_redundant_point(representation)
            # The leading pair makes the comparison apply only if `sunflower_exists` is true.
            left = np.append(sunflower_exists, prefix[: start + petal_count])
            right = np.repeat([TRUE, FALSE], [1 + start, petal_count])
            add_lex_at_most(circuit, left[None], right[None])
        start += len(sunflower)


def _encode_no_redundant_point(representation: Representation) -> Literals:
    """Return a literal for "no point is constant, and no two points are equal or opposite"."""
    circuit = representation.circuit
    pairs = representation.get_nonempty_literals(representation.list_point_sets(2).get_siblings())
    is_independent = circuit.add_or_elementwise(pairs[:, :2], pairs[:, :1:-1])
    has_label = representation.get_nonempty_literals(representation.list_subcubes(1))
    return circuit.add_and(np.concatenate([has_label, is_independent.ravel()]))
