"""Classes with vcd d and tsmin 2d - 1. The proofs are in encodings/constructions.md."""

import numpy as np

from satclass.checker.expressions import MAX_THEOREM_VCD
from satclass.classes.operations import closure
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction
from satclass.symmetry.finite_field import create_field_tables

Pair = tuple[Construction, Construction]

#: By vcd, one concept of each orbit under rotation: all subsets of a point, Warmuth's class, C0.
_CYCLIC_REPRESENTATIVES = {
    1: "0 1",
    2: "00011 01011",
    3: "000001010101 000001110101 000011010101 000101110101 000111010101 "
    "001101010101 001101110101 010101110111 011101110111",
}


def create_cyclic_class(vcd: int) -> ConceptClass:
    """Return the rotation-invariant class with this `vcd`, from 1 to 3, and tsmin 2 * vcd - 1."""
    return closure(_CYCLIC_REPRESENTATIVES[vcd].split(), "rotation")


def create_grid_pair() -> Pair:
    """Return the (2, 3) pair on 64 points whose blocks are the rows and the columns of a grid."""
    grid = np.arange(1, 65).reshape(8, 8)
    # As matrices, so that the checker computes their hypotheses without the block lemmas.
    rows, columns = (Construction.from_blocks(lines, 2).expand() for lines in (grid, grid.T))
    return Construction.from_class(rows), Construction.from_class(columns)


def create_parabola_pair() -> Pair:
    """Return the (3, 5) pair on 240 points whose blocks are lines and parabolas over GF(16)."""
    add, multiply = create_field_tables(16)
    slope, offset, x = np.indices((16, 16, 15), sparse=True)
    lines = add[multiply[slope, x], offset]
    first, second = ((1 + 16 * x + y).reshape(-1, 15) for y in (lines, add[lines, multiply[x, x]]))
    return Construction.from_blocks(first, 3), Construction.from_blocks(second, 3)


def combine_pairs(left: Pair, right: Pair) -> Construction:
    """Return the union of two products to which the union lemma applies."""
    return left[0] * right[0] | left[1] * right[1]


def create_teaching_gap(vcd: int) -> Construction:
    """Return a class with this vcd and tsmin 2 * vcd - 1. From vcd 6 on, it is the theorem's."""
    if not 1 <= vcd <= MAX_THEOREM_VCD:
        raise BadInput(f"vcd must be between 1 and {MAX_THEOREM_VCD}, got {vcd}")
    if vcd <= 3:
        return Construction.from_class(create_cyclic_class(vcd))
    if vcd <= 5:
        left = create_grid_pair() if vcd == 4 else create_parabola_pair()
        return combine_pairs(left, create_grid_pair())
    return Construction({"polynomial_blocks": vcd})
