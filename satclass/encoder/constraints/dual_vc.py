"""The constraint for the dual VC dimension. See encodings/vc.md for the proof."""

from itertools import permutations

import numpy as np

from satclass.encoder.circuit import Literals
from satclass.encoder.representations import Representation
from satclass.symmetry.subcubes import Subcubes


def encode_dual_vcd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if and only if dual-vcd >= `bound`.

    It is if, on some 2^`bound` points, `bound` patterns occur whose columns all differ. A group may
    flip labels, so all sets of points are listed, not one of each orbit.
    """
    circuit, level = representation.circuit, 2**bound
    columns = np.array(list(permutations(range(level))))
    rows = (columns[:, None] >> np.arange(bound)[:, None] & 1) @ (1 << np.arange(level))
    shattered_patterns = np.unique(np.sort(rows), axis=0)
    subcubes = Subcubes.from_level(representation.point_count, level)
    occurs = representation.get_nonempty_literals(subcubes).reshape(-1, 2**level)
    return circuit.add_or(circuit.add_and(occurs[:, shattered_patterns]).ravel())
