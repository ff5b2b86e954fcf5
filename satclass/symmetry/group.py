"""Groups of signed permutations, given by generators."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from satclass.errors import create_unknown_name_error
from satclass.symmetry.permutation import (
    SignedPermutation,
    compute_orbit_minima,
    convert_gap_syntax,
    iterate_closure,
)

MAX_LISTED_ORDER = 20_000


def _create_rotation(point_count: int) -> list[int]:
    return [*range(2, point_count + 1), 1]


def _create_reflection(point_count: int) -> list[int]:
    return list(range(point_count, 0, -1))


NAMED_GROUPS: dict[str, Callable[[int], list[list[int]]]] = {
    "rotation": lambda point_count: [_create_rotation(point_count)],
    "dihedral": lambda point_count: [
        _create_rotation(point_count),
        _create_reflection(point_count),
    ],
    "reflection": lambda point_count: [_create_reflection(point_count)],
    "complement": lambda point_count: [[-point for point in range(1, point_count + 1)]],
}


def generate_elements(
    generators: Sequence[bytes], max_order: int = MAX_LISTED_ORDER
) -> frozenset[bytes] | None:
    """Return all products of permutations of range(k); None if they exceed `max_order`."""

    def multiply(table: bytes, factors: set[bytes]) -> set[bytes]:
        return {factor.translate(table) for factor in factors}

    maps = [partial(multiply, generator.ljust(256)) for generator in generators]
    parts, order = [], 0
    for part in iterate_closure([bytes(range(len(generators[0])))], maps):
        parts.append(part)
        if (order := order + len(part)) > max_order:
            return None
    return frozenset().union(*parts)


@dataclass(frozen=True)
class Group:
    point_count: int
    generators: tuple[SignedPermutation, ...] = ()
    name: str = field(default="", compare=False)

    @classmethod
    def parse(cls, text: str | None, point_count: int) -> "Group":
        """Read names and generators between semicolons: "rotation; (1,-1)(2,-2)"."""
        generators: list[SignedPermutation] = []
        names = []
        for part in filter(None, map(str.strip, convert_gap_syntax(text or "").lower().split(";"))):
            if part in NAMED_GROUPS:
                generators += map(SignedPermutation.from_images, NAMED_GROUPS[part](point_count))
                names.append(part)
            elif part[0].isalpha():
                raise create_unknown_name_error("symmetry", part, NAMED_GROUPS)
            else:
                generators.append(SignedPermutation.parse(part, point_count))
                names.append(str(generators[-1]))
        if not generators:
            return cls(point_count)
        identity = SignedPermutation.from_mapping(point_count, {})
        nontrivial = tuple(
            dict.fromkeys(generator for generator in generators if generator != identity)
        )
        return cls(point_count, nontrivial, "; ".join(names) if nontrivial else "")

    def __str__(self) -> str:
        """Text that `parse` reads back."""
        return self.name or "; ".join(map(str, self.generators))

    @property
    def is_trivial(self) -> bool:
        return not self.generators

    def with_generator(self, generator: SignedPermutation) -> "Group":
        return Group(self.point_count, (*self.generators, generator))

    @cached_property
    def elements(self) -> frozenset[bytes] | None:
        """The `slots` of every element, or None if there are more than MAX_LISTED_ORDER."""
        identity = bytes(range(2 * self.point_count))
        return generate_elements([generator.slots for generator in self.generators] or [identity])

    @property
    def min_order(self) -> int:
        """The order, or a lower bound on it for a group too large to list."""
        return len(self.elements) if self.elements else MAX_LISTED_ORDER

    def list_point_orbits(self) -> list[list[int]]:
        """Return the orbits on the points, ignoring flips, each in ascending order."""
        permutations = (np.array(list(generator.slots[::2])) >> 1 for generator in self.generators)
        orbits: dict[int, list[int]] = {}
        for point, minimum in enumerate(compute_orbit_minima(self.point_count, permutations), 1):
            orbits.setdefault(minimum, []).append(point)
        return list(orbits.values())

    def is_normalized_by(self, permutation: SignedPermutation) -> bool:
        """Return whether it normalizes the group; above MAX_LISTED_ORDER, False may be wrong."""
        members = self.elements or {generator.slots for generator in self.generators}
        return all(
            generator.conjugate(permutation).slots in members for generator in self.generators
        )

    def close_concepts(self, codes: Iterable[int]) -> list[int]:
        """Return the smallest invariant set of concepts that contains `codes`, ascending."""

        def map_codes(generator: SignedPermutation, frontier: set[int]) -> set[int]:
            return set(generator.map_concepts(list(frontier)).tolist())

        maps = [partial(map_codes, generator) for generator in self.generators]
        return sorted(set().union(*iterate_closure(codes, maps)))
