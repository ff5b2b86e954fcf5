"""Constraints on the one-inclusion graph. See encodings/one-inclusion.md for the proofs."""

import numpy as np

from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.model.cnf import TRUE


def _get_graph(representation: Representation) -> tuple[Literals, np.ndarray]:
    """Return the literal of each orbit of concepts, and the orbit indices of its neighbors."""
    concepts = representation.list_subcubes(representation.point_count)
    neighbors = representation.get_indices(concepts.get_neighbors())
    return representation.get_nonempty_literals(concepts), neighbors


def encode_max_degree_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if some concept has `bound` neighbors."""
    circuit, (is_present, neighbors) = representation.circuit, _get_graph(representation)
    has_degree = encode_at_least(circuit, is_present[neighbors], bound)
    return circuit.add_or(circuit.add_and_elementwise(is_present, has_degree))


def encode_min_degree_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if every concept has `bound` neighbors."""
    circuit, (is_present, neighbors) = representation.circuit, _get_graph(representation)
    has_degree = encode_at_least(circuit, is_present[neighbors], bound)
    return circuit.add_and(circuit.add_or_elementwise(-is_present, has_degree))


def encode_degeneracy_by_subclass(representation: Representation, bound: int) -> Literals:
    """Return a literal that implies degeneracy >= `bound`, and is satisfiable if that holds."""
    subclass = representation.create_subclass()
    return representation.circuit.add_and_elementwise(
        subclass.get_nonempty_literals(subclass.list_subcubes(0))[0],
        encode_min_degree_at_least(subclass, bound),
    )


def encode_degeneracy_by_peeling(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if degeneracy >= `bound`.

    Each round removes the concepts with fewer than `bound` neighbors. Some concept must remain.
    """
    circuit, (remains, neighbors) = representation.circuit, _get_graph(representation)
    for _ in range(len(remains)):
        has_degree = encode_at_least(circuit, remains[neighbors], bound)
        remains = circuit.add_and_elementwise(remains, has_degree)
    return circuit.add_or(remains)


def encode_strong_vcd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if the class contains a subcube with `bound` free
    points. It contains a subcube if it contains all of its children."""
    circuit, point_count = representation.circuit, representation.point_count
    is_inside = representation.get_nonempty_literals(representation.list_subcubes(point_count))
    for level in reversed(range(point_count - bound, point_count)):
        children = representation.get_indices(representation.list_subcubes(level).get_children())
        is_inside = circuit.add_and(is_inside[children].reshape(len(children), -1))
    return circuit.add_or(is_inside)


def encode_corners_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if the class has at least `bound` corners.

    A concept is a corner if flipping any set of points on which it has neighbors gives a concept.
    """
    circuit, point_count = representation.circuit, representation.point_count
    flipped = representation.get_nonempty_literals(
        representation.list_subcubes(point_count).get_siblings()
    )
    bits = 1 << np.arange(point_count)
    is_flipped = np.arange(2**point_count)[:, None] & bits > 0
    has_edges = circuit.add_and(np.where(is_flipped, flipped[:, None, bits], TRUE))
    is_corner = circuit.add_and(circuit.add_or_elementwise(-has_edges, flipped))
    return encode_at_least(circuit, is_corner, bound, representation.action.concepts.sizes)
