"""Moving a chain of smallest subcubes to a fixed position. See encodings/symmetry.md.

The *smallest* of some subcubes is the non-empty one with the fewest non-constant points, and among
those the one with the fewest concepts.
"""

from collections.abc import Sequence

import numpy as np

from satclass.encoder.cardinality import encode_sorted
from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.model.cnf import FALSE
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes


def _get_first_subcube(point_count: int, level: int) -> Subcubes:
    """Return the subcube that labels the first `level` points 1, as an array of length 1."""
    mask = np.array([2**level - 1 << point_count - level])
    return Subcubes(point_count, level, mask, mask)


def fixes_first_subcubes(
    symmetry: SignedPermutation, point_count: int, levels: Sequence[int]
) -> bool:
    subcubes = (_get_first_subcube(point_count, level) for level in levels)
    return all(symmetry(first).to_strings() == first.to_strings() for first in subcubes)


def require_smallest_subcubes(representation: Representation, levels: Sequence[int]) -> None:
    """Require that the first subcube of each level is the smallest within the previous one."""
    outer_mask = 0
    for level in levels:
        subcubes = representation.list_subcubes(level)
        mask = int(_get_first_subcube(representation.point_count, level).mask[0])
        _require_smallest(representation, subcubes[subcubes.value & outer_mask == outer_mask], mask)
        outer_mask = mask


def _require_smallest(representation: Representation, subcubes: Subcubes, first_mask: int) -> None:
    """Require that the subcube with ones on `first_mask` is non-empty, that no non-empty one has
    fewer non-constant points, and that none holds a proper part of its concepts.
    """
    circuit, first_index = representation.circuit, np.flatnonzero(subcubes.value == first_mask)
    first = subcubes[first_index.repeat(len(subcubes))]
    is_nonempty = representation.get_nonempty_literals(subcubes)[:, None]
    circuit.add_constraint(is_nonempty[first_index])
    exceeds_first = _get_difference_literals(representation, subcubes, first)
    for lacks_concept in _get_difference_literals(representation, first, subcubes).T:
        clauses = np.column_stack([-is_nonempty, -lacks_concept, exceeds_first])
        circuit.add_constraint(circuit.add_or(clauses))
    is_split = circuit.add_and(representation.get_nonempty_literals(subcubes.get_children()))
    split_counts = encode_sorted(circuit, is_split)
    circuit.add_constraint(
        circuit.add_or_elementwise(-is_nonempty, -split_counts[first_index], split_counts)
    )


def _get_difference_literals(
    representation: Representation, left: Subcubes, right: Subcubes
) -> Literals:
    """Return, for each pair and each point that `right` fixes, a literal for "a concept in `left`
    has the other label there". Both arrays are flat, and have a mask for each entry.
    """
    bits = right.mask[:, None] ^ right.get_parents().mask
    labels, mask, value = ~right.value[:, None] & bits, left.mask[:, None], left.value[:, None]
    is_nonempty = representation.get_nonempty_literals(left)[:, None]
    literals = np.where(value & bits == labels, is_nonempty, FALSE)
    is_free = mask & bits == 0
    children = Subcubes(left.point_count, left.level + 1, mask | bits, value | labels)
    literals[is_free] = representation.get_nonempty_literals(children[is_free])
    return literals
