"""The check that each broken symmetry maps the circuit onto itself. See encodings/symmetry.md."""

import numpy as np

from satclass.encoder.circuit import Circuit, Literals
from satclass.encoder.representations import Representation
from satclass.encoder.symmetry_breaking.generators import list_adjacent_generators
from satclass.encoder.symmetry_breaking.lex_leader import SymmetryBreakingConfig
from satclass.errors import CheckFailed
from satclass.symmetry.permutation import SignedPermutation
from satclass.util.hashing import mix_hash


def check_symmetries(
    representation: Representation, unbroken_constraints: Literals, breaking: SymmetryBreakingConfig
) -> None:
    """Raise CheckFailed unless each symmetry maps `unbroken_constraints` onto themselves, and the
    compared literals onto those of the image subcubes.
    """
    levels = [representation.list_subcubes(level) for level in breaking.levels]
    compared = np.concatenate(
        [representation.get_nonempty_literals(subcubes) for subcubes in levels]
    )
    no_literals = np.zeros(0, dtype=np.int32)
    original_hashes = hash_gates(representation.circuit, no_literals, no_literals)
    expected_hashes = set(original_hashes[unbroken_constraints].tolist())
    symmetries = breaking.symmetries
    if breaking.smallest_levels:  # Moving the smallest subcubes may take any signed permutation.
        symmetries = tuple(list_adjacent_generators(representation.point_count))
    for symmetry in _select_generators(symmetries):
        renamings = [representation.get_renaming, *representation.auxiliary_renamings]
        renaming = np.concatenate([get_renaming(symmetry) for get_renaming in renamings], axis=1)
        renamed_hashes = hash_gates(representation.circuit, *renaming)
        images = np.concatenate(
            [representation.get_nonempty_literals(symmetry(subcubes)) for subcubes in levels]
        )
        if set(
            renamed_hashes[unbroken_constraints].tolist()
        ) != expected_hashes or not np.array_equal(
            renamed_hashes[compared], original_hashes[images]
        ):
            raise CheckFailed(f"{symmetry} was broken, but is not a symmetry of the formula")


def _select_generators(symmetries: tuple[SignedPermutation, ...]) -> list[SignedPermutation]:
    """Return a small subset of `symmetries` that generates all of them."""
    generators: list[SignedPermutation] = []
    remaining = set(symmetries)
    generated: list[SignedPermutation] = []
    for symmetry in symmetries:
        if symmetry in remaining:
            generators.append(symmetry)
            remaining.remove(symmetry)
            pairs = [(element, symmetry) for element in generated] + [
                (symmetry, element) for element in generators
            ]
            generated.append(symmetry)
            for element, factor in pairs:
                for product in {element.compose(factor), element.conjugate(factor)} & remaining:
                    remaining.remove(product)
                    generated.append(product)
                    pairs += [(product, generator) for generator in generators]
    return generators


def hash_gates(circuit: Circuit, inputs: Literals, images: Literals) -> np.ndarray:
    """Return a structural hash, indexed by literal, with `images` substituted for `inputs`."""
    table = mix_hash(np.arange(2 * circuit.size, dtype=np.uint64))
    table[inputs], table[-inputs] = table[images], table[-images]
    for gates in circuit.blocks:
        hashes, widths = table[gates.inputs], gates.widths
        if gates.is_paired:
            hashes, widths = mix_hash(hashes[0::2] + hashes[1::2]), widths // 2
        if gates.threshold:
            threshold_keys = gates.threshold.weights << 32 | gates.threshold.min_weight
            hashes = mix_hash(
                hashes ^ np.tile(mix_hash(threshold_keys.astype(np.uint64)), len(widths))
            )
        outputs = np.arange(gates.first_variable, gates.first_variable + len(widths))
        table[outputs] = positive = mix_hash(np.add.reduceat(hashes, np.cumsum(widths) - widths))
        table[-outputs] = mix_hash(~positive)
    return table
