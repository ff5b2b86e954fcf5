"""One variable for each orbit of concepts. See encodings/orbits.md and lattice.md."""

from collections.abc import Collection, Iterator
from functools import cached_property
from math import comb

import numpy as np

from satclass.encoder.circuit import Circuit, Literals
from satclass.encoder.representations.base import Representation
from satclass.model.cnf import FALSE
from satclass.model.concept_class import ConceptClass
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes, count_subcubes


class OrbitRepresentation(Representation):
    """A class as a union of orbits, with a variable in `members` for each orbit of concepts.

    Args:
        circuit: The circuit that receives the variables and gates.
        action: The action on subcubes of a group under which the class is invariant.
        is_candidate: A mask of the orbits that presolve kept. The others are never in the class.
    """

    def __init__(
        self, circuit: Circuit, action: SubcubeAction, is_candidate: np.ndarray | None = None
    ) -> None:
        super().__init__(circuit, action)
        orbit_count = len(action.concepts.representatives)
        candidate_indices = (
            np.arange(orbit_count) if is_candidate is None else np.flatnonzero(is_candidate)
        )
        self.members = np.full(orbit_count, FALSE, dtype=np.int32)
        self.members[candidate_indices] = circuit.create_variables(len(candidate_indices))
        self._nonempty_by_level = {self.point_count: self.members}
        self._inputs = [self.members]

    @staticmethod
    def estimate_size(
        point_count: int, levels: Collection[int], group_order: float, orbit_count: float
    ) -> float:
        """Return the approximate literal count of `get_nonempty_literals` at `levels`."""
        subcubes_per_orbit = (
            min(comb(point_count, level), count_subcubes(point_count, level) / group_order)
            for level in levels
        )
        return 2 * orbit_count * sum(subcubes_per_orbit)

    def get_nonempty_literals(self, subcubes: Subcubes) -> Literals:
        return self._get_level_literals(subcubes.level)[self.get_indices(subcubes)]

    def _get_level_literals(self, level: int) -> Literals:
        if level not in self._nonempty_by_level:
            self._nonempty_by_level[level] = self._encode_level(level)
        return self._nonempty_by_level[level]

    def _encode_level(self, level: int) -> Literals:
        """Return the nonempty literals of `level`.

        An orbit of concepts meets an orbit of subcubes if its representative does.
        """
        is_candidate = self.members != FALSE
        concepts = self.list_subcubes(self.point_count).value[is_candidate]
        subcube_indices = self.get_indices(
            Subcubes.containing(self.point_count, level, concepts)
        ).astype(np.int64)
        pairs = np.sort(
            subcube_indices << 32 | self.members[is_candidate].view(np.uint32)[:, None], axis=None
        )
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        widths = np.bincount(pairs >> 32, minlength=len(self.list_subcubes(level)))
        return self.circuit.add_or_ragged(pairs.astype(np.int32), widths)

    def get_count_literals(self) -> tuple[Literals, np.ndarray]:
        is_candidate = self.members != FALSE
        return self.members[is_candidate], self.action.concepts.sizes[is_candidate]

    def create_subclass(self) -> Representation:
        subclass = type(self)(self.circuit, self.action, self.members != FALSE)
        self._inputs.append(subclass.members)
        subclass.members = subclass._nonempty_by_level[self.point_count] = (
            self.circuit.add_and_elementwise(subclass.members, self.members)
        )
        return subclass

    @cached_property
    def companion(self) -> Representation:
        companion = type(self)(self.circuit, self.action)
        self._inputs.append(companion.members)
        return companion

    def create_union(self, other: Representation) -> Representation:
        assert isinstance(other, OrbitRepresentation)
        union = type(self)(self.circuit, self.action, np.zeros(len(self.members), dtype=bool))
        union.members = union._nonempty_by_level[self.point_count] = (
            self.circuit.add_or_elementwise(self.members, other.members)
        )
        return union

    def list_variable_names(self) -> Iterator[tuple[int, str]]:
        for level, literals in sorted(self._nonempty_by_level.items(), reverse=True):
            texts = map("has {}".format, self.list_subcubes(level).to_strings())
            yield from zip(literals.tolist(), texts, strict=True)

    def decode(self, assignment: np.ndarray) -> ConceptClass:
        is_present = (self.members != FALSE) & assignment[np.abs(self.members)]
        codes = np.flatnonzero(is_present[self.action.concepts.orbit_index])
        return ConceptClass.from_codes(codes, self.point_count)

    def get_renaming(self, symmetry: SignedPermutation) -> tuple[Literals, Literals]:
        inputs = np.stack(self._inputs)
        return inputs.ravel(), inputs[
            :, self.get_indices(symmetry(self.list_subcubes(self.point_count)))
        ].ravel()


class LatticeRepresentation(OrbitRepresentation):
    """An orbit representation that defines each level from the next: a subcube is non-empty if one
    of its children is.
    """

    #: The highest level that a constraint has read.
    _max_queried_level = 0

    @staticmethod
    def estimate_size(
        point_count: int, levels: Collection[int], group_order: float, orbit_count: float
    ) -> float:
        return (
            7
            * sum(
                count_subcubes(point_count, level) * (point_count - level)
                for level in range(point_count)
            )
            / group_order
        )

    def get_nonempty_literals(self, subcubes: Subcubes) -> Literals:
        self._max_queried_level = max(self._max_queried_level, subcubes.level)
        return super().get_nonempty_literals(subcubes)

    def _encode_level(self, level: int) -> Literals:
        return self.circuit.add_paired_or(
            super().get_nonempty_literals(self.list_subcubes(level).get_children())
        )

    def get_count_literals(self) -> tuple[Literals, np.ndarray]:
        self._max_queried_level = self.point_count
        return super().get_count_literals()

    def create_subclass(self) -> Representation:
        self._max_queried_level = self.point_count
        return super().create_subclass()

    def get_optional_layers(self) -> Iterator[Literals]:
        """Yield the levels that are two or more above the highest that a constraint reads."""
        return map(
            self._get_level_literals, range(self._max_queried_level + 2, self.point_count + 1)
        )
