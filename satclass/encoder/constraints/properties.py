"""The table of property constraints. See encodings/properties.md for the proofs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.model.conditions import Property
from satclass.symmetry.subcubes import Subcubes, list_subsets


def _encode_shattered(representation: Representation, size: int) -> Literals:
    """Return a literal for each set of `size` points that is true if the set is shattered."""
    if size > representation.point_count:
        return np.zeros(0, dtype=np.int32)
    patterns = Subcubes.from_level(representation.point_count, size)
    occurs = representation.get_nonempty_literals(patterns)
    return representation.circuit.add_and(occurs.reshape(-1, 2**size))


def _encode_strongly_shattered(representation: Representation) -> list[Literals]:
    """Return, by size, a literal for each set of points that is true if the class contains a
    subcube whose free points are that set."""
    circuit, point_count = representation.circuit, representation.point_count
    is_full = representation.get_nonempty_literals(representation.list_subcubes(point_count))
    by_size = []
    for level in reversed(range(point_count + 1)):
        if level < point_count:
            children = representation.list_subcubes(level).get_children()
            is_child_full = is_full[representation.get_indices(children)]
            is_full = circuit.add_and(is_child_full.reshape(len(is_child_full), -1))
        indices = representation.get_indices(Subcubes.from_level(point_count, level))
        by_size.append(circuit.add_or(is_full[indices].reshape(-1, 2**level))[::-1])
    return by_size


def encode_ample(representation: Representation) -> Literals:
    """Return a literal that is true if and only if every shattered set is strongly shattered."""
    circuit, sizes = representation.circuit, range(representation.point_count + 1)
    shattered = np.concatenate([_encode_shattered(representation, size) for size in sizes])
    strongly_shattered = np.concatenate(_encode_strongly_shattered(representation))
    return circuit.add_and(circuit.add_or_elementwise(-shattered, strongly_shattered))


def encode_maximum(representation: Representation) -> Literals:
    """Return a literal that is true if and only if the class is maximum.

    It is if, for some d, no d + 1 points are shattered and every d points are strongly shattered.
    """
    circuit, cases = representation.circuit, []
    for size, strongly_shattered in enumerate(_encode_strongly_shattered(representation)):
        shattered = _encode_shattered(representation, size + 1)
        cases.append(circuit.add_and(np.concatenate([strongly_shattered, -shattered])))
    return circuit.add_or(cases)


def encode_maximal(representation: Representation) -> Literals:
    """Return a literal that is true if and only if the class is maximal.

    It is if, for some d, no d + 1 points are shattered, and adding any absent concept would
    shatter some d + 1 points.
    """
    circuit, point_count = representation.circuit, representation.point_count
    concepts = representation.list_subcubes(point_count)
    is_present = representation.get_nonempty_literals(concepts)
    cases = [circuit.add_and(is_present)]
    for size in range(1, point_count + 1):
        patterns = representation.list_subcubes(size).get_siblings()
        siblings_occur = circuit.add_and(representation.get_nonempty_literals(patterns)[:, 1:])
        samples = representation.get_indices(Subcubes.containing(point_count, size, concepts.value))
        cannot_be_added = circuit.add_or(np.column_stack([is_present, siblings_occur[samples]]))
        shattered = _encode_shattered(representation, size)
        cases.append(circuit.add_and(np.concatenate([cannot_be_added, -shattered])))
    return circuit.add_or(cases)


def encode_intersection_closed(representation: Representation) -> Literals:
    """Return a literal that is true if and only if the class is intersection-closed.

    It is if a set of points is a concept whenever, for each point outside the set, some concept
    includes the set and omits that point.
    """
    circuit, point_count, clauses = representation.circuit, representation.point_count, []
    for level in range(point_count):
        masks = list_subsets(point_count, level)
        children = Subcubes(point_count, level, masks, masks).get_children()
        is_omitted = representation.get_nonempty_literals(children[:, :, 0])
        concepts = Subcubes.from_concepts(point_count, masks)
        is_present = representation.get_nonempty_literals(concepts)
        clauses.append(circuit.add_or(np.column_stack([is_present, -is_omitted])))
    return circuit.add_and(np.concatenate(clauses))


def encode_down_closed(representation: Representation) -> Literals:
    """Return a literal that is true if and only if clearing any 1 of a concept gives a concept."""
    circuit, point_count = representation.circuit, representation.point_count
    concepts = np.arange(2**point_count)[:, None]
    upper, lower = (
        representation.get_nonempty_literals(Subcubes.from_concepts(point_count, codes))
        for codes in (concepts, concepts & ~(1 << np.arange(point_count)))
    )
    return circuit.add_and(circuit.add_or_elementwise(-upper, lower).ravel())


def _estimate_lattice_cost(point_count: int) -> dict[int, float]:
    return {level: 4 * (point_count - level + 1) for level in range(point_count + 1)}


def _estimate_maximal_cost(point_count: int) -> dict[int, float]:
    return {level: 2**level + 2 ** (point_count - level) for level in range(point_count + 1)}


@dataclass(frozen=True)
class PropertyConstraint:
    """The encoding of one property."""

    #: (representation) -> a literal for the property. One written name-K also takes K.
    encode: Callable[..., Literals]
    #: point_count -> literals per subcube, for each level that the constraint reads.
    estimate_cost: Callable[[int], dict[int, float]]


PROPERTY_CONSTRAINTS: dict[str, PropertyConstraint] = {
    "maximum": PropertyConstraint(encode_maximum, _estimate_lattice_cost),
    "maximal": PropertyConstraint(encode_maximal, _estimate_maximal_cost),
    "ample": PropertyConstraint(encode_ample, _estimate_lattice_cost),
    "intersection-closed": PropertyConstraint(encode_intersection_closed, _estimate_lattice_cost),
    "down-closed": PropertyConstraint(
        encode_down_closed, lambda point_count: {point_count: 2 * point_count}
    ),
    "uniform": PropertyConstraint(
        lambda representation, size: representation.encode_uniform(size), lambda point_count: {}
    ),
}


def encode_property(representation: Representation, condition: Property) -> Literals:
    """Return a literal that is true if and only if the class satisfies `condition`."""
    size_arguments = [] if condition.size is None else [condition.size]
    literal = PROPERTY_CONSTRAINTS[condition.name].encode(representation, *size_arguments)
    return -literal if condition.negated else literal


def estimate_property_cost(condition: Property, point_count: int) -> dict[int, float]:
    """Return the literals per subcube, for each level that the constraint reads."""
    return PROPERTY_CONSTRAINTS[condition.name].estimate_cost(point_count)
