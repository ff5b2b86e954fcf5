"""Upper bounds for which the solver selects a compression scheme or a no-clash teacher.

Each function returns a literal whose negation implies measure < `bound`, and is satisfiable if that
holds. A scheme need not share the symmetry of its class, so all subcubes are listed, not one of
each orbit. See encodings/schemes.md for the proofs.
"""

from collections.abc import Callable

import numpy as np

from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.circuit import Literals
from satclass.encoder.constraints.dimensions import encode_vcd_at_least
from satclass.encoder.representations import Representation
from satclass.model.cnf import FALSE, TRUE
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes, list_subsets


def _create_table(
    representation: Representation,
    keys: Subcubes,
    get_key_indices: Callable[[Subcubes], np.ndarray],
    sign: int,
) -> Literals:
    """Return new literals by key and subcube of level 1. The two labels of a point get the same
    variable, multiplied by `sign` for label 0."""
    examples = Subcubes.from_level(representation.point_count, 1)
    variables = representation.circuit.create_variables(len(keys), representation.point_count)
    table = np.stack([sign * variables, variables], axis=2).reshape(len(keys), -1)

    def get_renaming(symmetry: SignedPermutation) -> tuple[Literals, Literals]:
        images = table[get_key_indices(symmetry(keys))][:, symmetry(examples).get_positions()]
        return variables.ravel(), images[:, 1::2].ravel()

    representation.auxiliary_renamings.append(get_renaming)
    return table


def encode_compression_at_least(
    representation: Representation, bound: int, is_labelled: bool
) -> Literals:
    """The literal is false if every realizable sample has a key whose labelling fits it."""
    circuit, point_count = representation.circuit, representation.point_count
    get_key_indices = Subcubes.get_positions if is_labelled else Subcubes.get_subset_ranks
    decoders = []
    for size in range(bound):
        keys = Subcubes.from_level(point_count, size)
        keys = keys if is_labelled else keys[keys.value == 0]
        decoders.append(_create_table(representation, keys, get_key_indices, sign=-1))
    # vcd <= usc is a pigeonhole argument, which a solver would be slow to find.
    is_unserved = [] if is_labelled else [encode_vcd_at_least(representation, bound)[None]]
    for level in range(1, point_count + 1):
        samples = Subcubes.from_level(point_count, level)
        bits = samples.mask[:, None] ^ samples.get_parents().mask
        examples = Subcubes(point_count, 1, bits, samples.value[:, None] & bits).get_positions()
        fits = []
        for size, decoder in enumerate(decoders[: level + 1]):
            masks = bits @ (list_subsets(level, size) >> np.arange(level)[:, None] & 1)
            keys = Subcubes(point_count, size, masks, samples.value[:, None] & masks)
            fits.append(
                circuit.add_and(decoder[get_key_indices(keys)[..., None], examples[:, None]])
            )
        is_realizable = representation.get_nonempty_literals(samples)
        is_unserved.append(circuit.add_and(np.column_stack([is_realizable, -np.hstack(fits)])))
    return circuit.add_or(np.concatenate(is_unserved))


def encode_nctd_at_least(representation: Representation, bound: int, is_positive: bool) -> Literals:
    """The literal is false if each concept has fewer than `bound` points, and no two clash."""
    circuit, point_count = representation.circuit, representation.point_count
    concepts = Subcubes.from_level(point_count, point_count)
    labels = concepts.value[:, None] >> np.arange(point_count) & 1 > 0
    has_point = _create_table(representation, concepts, Subcubes.get_positions, sign=1)[:, 1::2]
    if is_positive:
        has_point = np.where(labels, has_point, FALSE)
    is_present = representation.get_nonempty_literals(concepts)
    pairs = np.column_stack(np.triu_indices(len(concepts), 1))
    differs = labels[pairs[:, :1]] != labels[pairs[:, 1:]]
    lacks_separator = np.where(differs, -has_point[pairs], TRUE).reshape(len(pairs), -1)
    clashes = circuit.add_and(np.column_stack([is_present[pairs], lacks_separator]))
    return circuit.add_or(np.concatenate([clashes, encode_at_least(circuit, has_point, bound)]))
