"""Constraints for xtd, mq, sdl and the two star numbers. See encodings/queries.md."""

import numpy as np

from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.model.cnf import TRUE
from satclass.symmetry.subcubes import Subcubes


def _index_samples(representation: Representation, level: int) -> np.ndarray:
    """Return, for each orbit of labellings, the indices of its subcubes of `level`."""
    labellings = representation.list_subcubes(representation.point_count).value
    samples = Subcubes.containing(representation.point_count, level, labellings)
    return representation.get_indices(samples)


def _index_children(representation: Representation, level: int) -> np.ndarray:
    return representation.get_indices(representation.list_subcubes(level).get_children())


def _encode_star(representation: Representation, level: int) -> Literals:
    """Return a literal for each subcube of `level`: all of its neighbors are non-empty."""
    neighbors = representation.list_subcubes(level).get_neighbors()
    return representation.circuit.add_and(representation.get_nonempty_literals(neighbors))


def encode_xtd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if, for some labelling, every subcube of level
    `bound` - 1 that contains it has two concepts."""
    circuit, subcubes = representation.circuit, representation.list_subcubes(bound - 1)
    is_ambiguous = representation.get_multiple_concept_literals(subcubes)
    return circuit.add_or(circuit.add_and(is_ambiguous[_index_samples(representation, bound - 1)]))


def encode_mq_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if mq >= `bound`.

    That holds if an adversary can answer `bound` - 1 queries and leave two concepts.
    """
    circuit, subcubes = representation.circuit, representation.list_subcubes(bound - 1)
    adversary_wins = representation.get_multiple_concept_literals(subcubes)
    for level in reversed(range(bound - 1)):
        by_answer = adversary_wins[_index_children(representation, level)]
        adversary_wins = circuit.add_and(circuit.add_or(by_answer))
    return adversary_wins[0]


def encode_sdl_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if sdl >= `bound`.

    Row m of `forces` says that the adversary forces m mistakes in a subcube; for m = 0, that the
    subcube is non-empty. It does if, against every prediction, one of the two answers suffices.
    """
    circuit = representation.circuit

    def get_nonempty_literals(level: int) -> Literals:
        return representation.get_nonempty_literals(representation.list_subcubes(level))

    is_present = get_nonempty_literals(representation.point_count)
    forces = np.vstack([is_present, np.full((bound, len(is_present)), -TRUE)])
    for level in reversed(range(representation.point_count)):
        children = forces[:, _index_children(representation, level)]
        by_prediction = circuit.add_or_elementwise(children[1:], children[:-1, ..., ::-1])
        with_mistakes = circuit.add_and(by_prediction.reshape(*by_prediction.shape[:2], -1))
        forces = np.vstack([get_nonempty_literals(level), with_mistakes])
    return forces[bound, 0]


def encode_min_sdim_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if every base has a star of `bound` points."""
    circuit, is_star = representation.circuit, _encode_star(representation, bound)
    return circuit.add_and(circuit.add_or(is_star[_index_samples(representation, bound)]))


def encode_hollow_star_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if some empty subcube of level >= `bound` has only
    non-empty neighbors."""
    is_hollow = [
        representation.circuit.add_and_elementwise(
            -representation.get_nonempty_literals(representation.list_subcubes(level)),
            _encode_star(representation, level),
        )
        for level in range(bound, representation.point_count + 1)
    ]
    return representation.circuit.add_or(np.concatenate(is_hollow))
