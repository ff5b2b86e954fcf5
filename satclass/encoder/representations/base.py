"""The interface between constraints and representations."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from satclass.encoder.circuit import Circuit, Literals, create_constants
from satclass.errors import BadInput
from satclass.model.cnf import FALSE
from satclass.model.concept_class import ConceptClass
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes, list_subsets


class Representation(ABC):
    """An unknown class, described by literals for its subcubes.

    Args:
        circuit: The circuit that receives the variables and gates.
        action: The action on subcubes of a group under which the class is invariant.
    """

    def __init__(self, circuit: Circuit, action: SubcubeAction) -> None:
        self.circuit = circuit
        self.action = action
        self.point_count = action.point_count
        #: As `get_renaming`, for the variables that constraints have created.
        self.auxiliary_renamings: list[
            Callable[[SignedPermutation], tuple[Literals, Literals]]
        ] = []

    def list_subcubes(self, level: int) -> Subcubes:
        """Return one representative of each orbit of subcubes of `level`."""
        return self.action.get_orbits(level).representatives

    def get_indices(self, subcubes: Subcubes) -> np.ndarray:
        """Return the index in `list_subcubes` of the representative of each subcube."""
        return self.action.get_orbits(subcubes.level).orbit_index[subcubes.get_positions()]

    def list_point_sets(self, level: int) -> Subcubes:
        """Return a subcube for each orbit of sets of `level` points."""
        subcubes = self.list_subcubes(level)
        return subcubes[subcubes.value == 0]

    def get_base_literals(self, subcubes: Subcubes) -> Literals:
        """Return literals for "the subcube contains a base". By default every concept is a base."""
        return self.get_nonempty_literals(subcubes)

    @abstractmethod
    def get_nonempty_literals(self, subcubes: Subcubes) -> Literals:
        """Return literals for "the subcube contains a concept"."""

    def get_multiple_concept_literals(self, subcubes: Subcubes) -> Literals:
        """Return literals for "the subcube contains two concepts", which differ on a free point."""
        if subcubes.level == self.point_count:
            return create_constants(np.zeros(subcubes.value.shape, dtype=bool))
        return self.circuit.add_or(
            self.circuit.add_and(self.get_nonempty_literals(subcubes.get_children()))
        )

    @abstractmethod
    def get_count_literals(self) -> tuple[Literals, np.ndarray]:
        """Return literals and weights such that the true literals weigh the concept count."""

    def encode_subset_of(self, codes: np.ndarray) -> Literals:
        """Return a literal for each row of `codes`: the class is a subset of that row."""
        is_present = np.tile(
            self.get_nonempty_literals(Subcubes.from_level(self.point_count, self.point_count)),
            (len(codes), 1),
        )
        np.put_along_axis(is_present, codes, FALSE, axis=1)
        return -self.circuit.add_or(is_present)

    def encode_uniform(self, size: int) -> Literals:
        """Return a literal for "every concept labels exactly `size` points 1"."""
        return self.encode_subset_of(list_subsets(self.point_count, size)[None])[0]

    def create_subclass(self) -> "Representation":
        """Return a representation of a subclass that the solver selects."""
        raise NotImplementedError

    @cached_property
    def companion(self) -> "Representation":
        """A second unknown class on the same points, for a cover."""
        raise BadInput(
            "conditions on a cover require --encoding lattice, orbits or representatives"
        )

    def create_union(self, other: "Representation") -> "Representation":
        """Return a representation of the union of this class and `other`."""
        raise NotImplementedError

    def get_optional_layers(self) -> Iterator[Literals]:
        """Yield layers of literals that a refutation often does not need.

        Omitting a layer drops every clause with a variable created no later than one of its
        literals. Each layer drops fewer clauses than the previous one.
        """
        return iter(())

    def list_variable_names(self) -> Iterator[tuple[int, str]]:
        """Yield (literal, description) for the comments of an exported formula."""
        concepts = self.list_subcubes(self.point_count).to_strings()
        yield from zip(
            self.get_count_literals()[0].tolist(), map("has {}".format, concepts), strict=True
        )

    @abstractmethod
    def decode(self, assignment: np.ndarray) -> ConceptClass:
        """Return the class that `assignment`, indexed by input variable, represents."""

    @abstractmethod
    def get_renaming(self, symmetry: SignedPermutation) -> tuple[Literals, Literals]:
        """Return the input variables and their images under `symmetry`."""


class FixedBaseRepresentation:
    """A view that lists exactly the subcubes that contain `base`, which the group may move."""

    def __init__(self, representation: Representation, base: str) -> None:
        self._representation = representation
        self._base = int(base, 2)

    def list_subcubes(self, level: int) -> Subcubes:
        return Subcubes.containing(self._representation.point_count, level, self._base)

    def get_indices(self, subcubes: Subcubes) -> np.ndarray:
        return subcubes.get_subset_ranks()

    def get_base_literals(self, subcubes: Subcubes) -> Literals:
        """Return TRUE for each subcube: the base need not be in the class."""
        return create_constants(np.ones(subcubes.value.shape, dtype=bool))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._representation, name)
