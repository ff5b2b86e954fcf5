"""The formula of Chen, Cheng and Tang, section 3. See encodings/paper.md.

It is the reproduction, the baseline and a cross-check, so it is frozen and shares no code with the
constraints. The one addition is a clause that the class is non-empty.
"""

from math import comb

import numpy as np

from satclass.encoder.circuit import Circuit, Literals
from satclass.encoder.representations import Representation
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import TSMIN, VCD
from satclass.model.question import Question
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes, list_subsets


def get_reference_bounds(question: Question) -> tuple[int, int]:
    """Return the paper's parameters VCD and RTD. Raise BadInput for any other form of question."""
    shapes = {(bound.larger.measure, bound.smaller.measure) for bound in question.inequalities}
    max_vcd, min_tsmin = question.get_upper_bound(VCD), question.get_lower_bound(TSMIN)
    is_supported = shapes == {(None, VCD), (TSMIN, None)} and question.is_linear
    if (
        not is_supported
        or question.properties
        or question.contains
        or max_vcd is None
        or max_vcd < 0
    ):
        raise BadInput(
            '--encoding paper supports only the conditions "vcd<=D, tsmin>=T", '
            f"got {question}: use --encoding auto"
        )
    return min(max_vcd, question.point_count), min(min_tsmin, question.point_count + 1)


def estimate_reference_size(question: Question) -> float:
    """Return the approximate literal count of the formula."""
    (vcd, tsmin), point_count = get_reference_bounds(question), question.point_count
    sample_size = max(tsmin - 1, 0)
    literals_per_concept = 2 * comb(point_count, vcd + 1) + comb(point_count, sample_size) * 2 ** (
        point_count - sample_size
    )
    return 2.0**point_count * literals_per_concept / question.group.min_order


class ReferenceRepresentation(Representation):
    """x[c]: the orbit of concept c is in the class. y[S, b]: pattern b may occur on the set S."""

    def __init__(self, circuit: Circuit, action: SubcubeAction, question: Question) -> None:
        super().__init__(circuit, action)
        vcd, tsmin = get_reference_bounds(question)
        self._level = vcd + 1
        self._orbits = circuit.create_variables(len(action.concepts.representatives))
        self._x = self._orbits[action.concepts.orbit_index]
        self._masks = (
            self.list_point_sets(self._level).mask
            if vcd < self.point_count
            else np.zeros(0, np.int64)
        )
        self._y = circuit.create_variables(len(self._masks), 2**self._level)
        circuit.add_constraint(circuit.add_or(self._orbits))
        self._forbid_shattered_sets()
        if tsmin > 0:
            self._forbid_teaching_sets(tsmin - 1)

    def _forbid_shattered_sets(self) -> None:
        circuit, masks = self.circuit, self._masks
        concepts = np.arange(2**self.point_count)[:, None]
        y = self.get_nonempty_literals(
            Subcubes(self.point_count, self._level, masks, concepts & masks)
        )
        pairs = np.unique(self._x[:, None].astype(np.int64) << 32 | y)
        circuit.add_constraint(circuit.add_or_elementwise(-(pairs >> 32), pairs & 0xFFFFFFFF))
        circuit.add_constraint(circuit.add_or(-self._y))

    def _forbid_teaching_sets(self, sample_size: int) -> None:
        concepts = np.arange(2**self.point_count)
        representatives = self.list_subcubes(self.point_count).value[:, None]
        for sample_mask in list_subsets(self.point_count, sample_size):
            consistent_concepts = self._x[
                representatives ^ concepts[concepts & sample_mask == 0][1:]
            ]
            self.circuit.add_constraint(
                self.circuit.add_or(np.hstack([-self._x[representatives], consistent_concepts]))
            )

    def get_nonempty_literals(self, subcubes: Subcubes) -> Literals:
        """Return the y variables of `subcubes`, whose level must be VCD + 1."""
        return self._y[np.searchsorted(self._masks, subcubes.mask), subcubes.get_patterns()]

    def get_count_literals(self) -> tuple[Literals, np.ndarray]:
        return self._orbits, self.action.concepts.sizes

    def decode(self, assignment: np.ndarray) -> ConceptClass:
        return ConceptClass.from_codes(np.flatnonzero(assignment[self._x]), self.point_count)

    def get_renaming(self, symmetry: SignedPermutation) -> tuple[Literals, Literals]:
        images = self._x[symmetry.map_concepts(np.arange(2**self.point_count))]
        pattern_images = self.get_nonempty_literals(symmetry(self.list_subcubes(self._level)))
        return np.concatenate([self._x, self._y.ravel()]), np.concatenate([images, pattern_images])
