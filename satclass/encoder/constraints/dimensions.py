"""Constraints for the built-in measures. The proofs are in encodings/."""

import numpy as np

from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.symmetry.subcubes import Subcubes, list_subsets


def encode_concepts_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if concepts >= `bound`."""
    literals, weights = representation.get_count_literals()
    return encode_at_least(representation.circuit, literals, bound, weights)


def encode_vcd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if vcd >= `bound`.

    vcd >= `bound` if every pattern occurs on some set of `bound` points.
    """
    circuit = representation.circuit
    patterns = representation.list_point_sets(bound).get_siblings()
    is_shattered = circuit.add_and(representation.get_nonempty_literals(patterns))
    return circuit.add_or(is_shattered)


def encode_patterns_at_least(representation: Representation, bound: int, size: int) -> Literals:
    """Return a literal that is true if and only if some `size` points have >= `bound` patterns."""
    circuit = representation.circuit
    point_sets = representation.list_point_sets(min(size, representation.point_count))
    occurs = representation.get_nonempty_literals(point_sets.get_siblings())
    return circuit.add_or(encode_at_least(circuit, occurs, bound))


def encode_ldim_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if ldim >= `bound`.

    A subcube of level `bound` has a mistake tree if it is non-empty. A subcube of a lower level has
    one if both children on some free point do. ldim >= `bound` if the whole cube has one.
    """
    circuit = representation.circuit
    has_tree = representation.get_nonempty_literals(representation.list_subcubes(bound))
    for level in reversed(range(bound)):
        children = representation.get_indices(representation.list_subcubes(level).get_children())
        has_tree = circuit.add_or(circuit.add_and(has_tree[children]))
    return has_tree[0]


def encode_tsmin_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if tsmin >= `bound`.

    tsmin >= `bound` if no subcube of level `bound` - 1 contains exactly one concept.
    """
    circuit, subcubes = representation.circuit, representation.list_subcubes(bound - 1)
    return circuit.add_and(
        circuit.add_or_elementwise(
            -representation.get_nonempty_literals(subcubes),
            representation.get_multiple_concept_literals(subcubes),
        )
    )


def encode_td_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if td >= `bound`.

    td >= `bound` if, for some concept, every subcube of level `bound` - 1 that contains it also
    contains a second concept.
    """
    circuit, point_count = representation.circuit, representation.point_count
    concepts = representation.list_subcubes(point_count)
    samples = representation.get_indices(
        Subcubes.containing(point_count, bound - 1, concepts.value)
    )
    is_ambiguous = representation.get_multiple_concept_literals(
        representation.list_subcubes(bound - 1)
    )
    is_unteachable = circuit.add_and(is_ambiguous[samples])
    is_present = representation.get_nonempty_literals(concepts)
    return circuit.add_or(circuit.add_and_elementwise(is_present, is_unteachable))


def encode_rtd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that implies rtd >= `bound`, and is satisfiable whenever that holds.

    rtd >= `bound` if some non-empty subclass, which the solver selects, has tsmin >= `bound`.
    """
    subclass = representation.create_subclass()
    return representation.circuit.add_and_elementwise(
        subclass.get_nonempty_literals(subclass.list_subcubes(0))[0],
        encode_tsmin_at_least(subclass, bound),
    )


def encode_edim_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if edim >= `bound`.

    A subcube is reachable if its points can be fixed one at a time with the opposite label realized
    at every step. edim >= `bound` if a subcube of level `bound` is reachable.
    """
    circuit = representation.circuit
    reachable = representation.get_base_literals(representation.list_subcubes(0))
    for level in range(1, bound + 1):
        subcubes = representation.list_subcubes(level)
        by_last_point = circuit.add_and_elementwise(
            reachable[representation.get_indices(subcubes.get_parents())],
            representation.get_nonempty_literals(subcubes.get_neighbors()),
        )
        reachable = circuit.add_and_elementwise(
            representation.get_base_literals(subcubes), circuit.add_or(by_last_point)
        )
    return circuit.add_or(reachable)


def encode_sdim_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if sdim >= `bound`.

    sdim >= `bound` if a subcube of level `bound` contains a base and all of its neighbors are
    non-empty.
    """
    subcubes = representation.list_subcubes(bound)
    star = np.column_stack(
        [
            representation.get_base_literals(subcubes),
            representation.get_nonempty_literals(subcubes.get_neighbors()),
        ]
    )
    return representation.circuit.add_or(representation.circuit.add_and(star))


def encode_tdim_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if tdim >= `bound`.

    A pattern is reachable from a base if the points on which they differ can be flipped one at a
    time through patterns that occur. tdim >= `bound` if, on some `bound` points, the complement of
    a base is reachable.
    """
    circuit, starts = representation.circuit, representation.list_subcubes(bound)
    patterns = starts.get_siblings()
    reachable = np.empty(patterns.value.shape, dtype=np.int32)
    reachable[:, 0] = representation.get_base_literals(starts)
    for step_count in range(1, bound + 1):
        flipped = list_subsets(bound, step_count)
        with_one_cleared = flipped[:, None] & ~(1 << np.arange(bound))
        predecessors = with_one_cleared[with_one_cleared != flipped[:, None]].reshape(
            -1, step_count
        )
        occurs = representation.get_nonempty_literals(patterns[:, flipped])
        reachable[:, flipped] = circuit.add_and_elementwise(
            occurs, circuit.add_or(reachable[:, predecessors])
        )
    return circuit.add_or(reachable[:, -1])
