"""Permutations, signed permutations (which also flip labels), their orbits and closures."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TypeVar

import numpy as np

from satclass.errors import BadInput
from satclass.symmetry.subcubes import Subcubes

T = TypeVar("T")

# GAP ends a line with a backslash if it wraps inside a token.
_LINE_CONTINUATION = re.compile(r"\\\r?\n")
_GAP_GROUP = re.compile(r"(?:\w+\s*:=\s*)?Group\s*\((.*)\)|(\[.*\])", re.DOTALL)


def convert_gap_syntax(text: str) -> str:
    """Convert GAP's "Group([ (1,2), (3,4) ])", wrapped or not, to "(1,2); (3,4)"."""
    text = " ".join(_LINE_CONTINUATION.sub("", text).split()).strip(' ;,"')
    if match := _GAP_GROUP.fullmatch(text):
        text = (match[1] or match[2] or "").strip(" []") or "()"
    return re.sub(r"\)\s*,\s*\(", "); (", text)


def compose_permutations(first: bytes, second: bytes) -> bytes:
    """Return `first` followed by `second`; each is a permutation of range(k) as k bytes."""
    if isinstance(first, bytes) and isinstance(second, bytes):
        return first.translate(second.ljust(256))
    return pack_permutation([second[slot] for slot in first])


def pack_permutation(images: Sequence[int]) -> bytes:
    """Return bytes, which compose and hash quickly, or a tuple if an image exceeds a byte."""
    return bytes(images) if len(images) <= 256 else tuple(images)  # type: ignore[return-value]


def invert_permutation(permutation: bytes) -> bytes:
    count = len(permutation)
    if not isinstance(permutation, bytes):
        return pack_permutation(sorted(range(count), key=permutation.__getitem__))
    return bytes.maketrans(permutation, bytes(range(count)))[:count]


def _encode_slot(point: int) -> int:
    """Signed points 1, -1, 2, -2, ... are the slots 0, 1, 2, 3, ..."""
    return 2 * abs(point) - 2 + (point < 0)


def _decode_slot(slot: int) -> int:
    return -(slot // 2 + 1) if slot & 1 else slot // 2 + 1


@dataclass(frozen=True)
class SignedPermutation:
    """A permutation of the 2n signed points that commutes with the sign.

    `slots[2 * i + s]` is the image of point i + 1 with sign s. Bytes compose and hash quickly.
    """

    slots: bytes

    @classmethod
    def from_images(cls, images: Sequence[int]) -> "SignedPermutation":
        """Point i goes to `images[i - 1]`, with its label flipped if that is negative."""
        return cls(
            pack_permutation([_encode_slot(sign * image) for image in images for sign in (1, -1)])
        )

    @classmethod
    def from_mapping(cls, point_count: int, mapping: dict[int, int]) -> "SignedPermutation":
        """Return the permutation that applies `mapping` and fixes all other points."""
        return cls.from_images([mapping.get(point, point) for point in range(1, point_count + 1)])

    @classmethod
    def parse(cls, text: str, point_count: int) -> "SignedPermutation":
        """Read disjoint cycles such as (1,2,3)(4,-4)."""
        text = _LINE_CONTINUATION.sub("", text)
        cycles = re.findall(r"\(([^()]*)\)", text)
        if not cycles or re.sub(r"\([^()]*\)", "", text).strip():
            raise BadInput(
                f"cannot read the generator {text!r}: expected cycles such as (1,2,3)(4,-4)"
            )
        mapping: dict[int, int] = {}
        for cycle in cycles:
            entries = [
                _parse_point(token, point_count) for token in cycle.replace(",", " ").split()
            ]
            for source, target in zip(entries, entries[1:] + entries[:1], strict=True):
                image = target if source > 0 else -target
                if mapping.setdefault(abs(source), image) != image:
                    raise BadInput(
                        f"the generator {text!r} sends point {abs(source)} to two images: "
                        "its cycles must be disjoint, and generators go between semicolons"
                    )
        return cls.from_mapping(point_count, mapping)

    @property
    def point_count(self) -> int:
        return len(self.slots) // 2

    @property
    def images(self) -> list[int]:
        return [_decode_slot(slot) for slot in self.slots[::2]]

    @property
    def flips_labels(self) -> bool:
        return any(slot & 1 for slot in self.slots[::2])

    def compose(self, other: "SignedPermutation") -> "SignedPermutation":
        return SignedPermutation(compose_permutations(self.slots, other.slots))

    def invert(self) -> "SignedPermutation":
        return SignedPermutation(invert_permutation(self.slots))

    def conjugate(self, relabeling: "SignedPermutation") -> "SignedPermutation":
        """Return this permutation after the points are renamed by `relabeling`."""
        return relabeling.invert().compose(self).compose(relabeling)

    def list_cycles(self) -> list[list[int]]:
        """Return the cycles on signed points, with fixed points and without negated copies."""
        visited: set[int] = set()
        cycles = []
        for start in range(0, len(self.slots), 2):
            if start // 2 not in visited:
                cycle = [start]
                while self.slots[cycle[-1]] != start:
                    cycle.append(self.slots[cycle[-1]])
                visited.update(slot // 2 for slot in cycle)
                cycles.append([_decode_slot(slot) for slot in cycle])
        return cycles

    def __str__(self) -> str:
        moved = [cycle for cycle in self.list_cycles() if len(cycle) > 1]
        return "".join(f"({','.join(map(str, cycle))})" for cycle in moved) or "()"

    @cached_property
    def _byte_tables(self) -> np.ndarray:
        """For each byte of a mask and each value of that byte, the image of its bits."""
        targets = np.zeros(-(-self.point_count // 8) * 8, dtype=np.int64)
        targets[: self.point_count] = [
            1 << (self.point_count - abs(image)) for image in self.images[::-1]
        ]
        return targets.reshape(-1, 8) @ (np.arange(256) >> np.arange(8)[:, None] & 1)

    def map_sets(self, masks: np.ndarray) -> np.ndarray:
        """Return the images of sets of points."""
        moved = self._byte_tables[0][masks & 255]
        for byte, table in enumerate(self._byte_tables[1:], 1):
            moved |= table[masks >> 8 * byte & 255]
        return moved

    @property
    def _flip_mask(self) -> int:
        return sum(1 << (self.point_count + image) for image in self.images if image < 0)

    def __call__(self, subcubes: Subcubes) -> Subcubes:
        mask = self.map_sets(subcubes.mask)
        value = self.map_sets(subcubes.value) ^ (mask & self._flip_mask)
        return Subcubes(subcubes.point_count, subcubes.level, mask, value)

    def map_concepts(self, codes: Sequence[int] | np.ndarray) -> np.ndarray:
        return self(Subcubes.from_concepts(self.point_count, codes)).value

    def map_all_concepts(self) -> np.ndarray:
        """Return the image of each of range(2^n), doubling the array for each point."""
        images = np.empty(1 << self.point_count, dtype=np.int32)
        images[0] = self._flip_mask
        for bit, image in enumerate(reversed(self.images)):
            moved = 1 << (self.point_count - abs(image))
            np.bitwise_xor(images[: 1 << bit], moved, out=images[1 << bit : 2 << bit])
        return images


def _parse_point(token: str, point_count: int) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,6}", token) or not 1 <= abs(int(token)) <= point_count:
        raise BadInput(f"a generator names {token!r}, but the points are 1 to {point_count}")
    return int(token)


Generators = list[bytes]


def concatenate_permutations(permutations: Iterable[bytes]) -> bytes:
    """Return the permutation that acts as each of `permutations` on consecutive blocks."""
    images: list[int] = []
    for permutation in permutations:
        images += [len(images) + image for image in permutation]
    return bytes(images)


def sample_power(permutation: bytes, random: Random) -> bytes:
    """Return a random power other than the identity. Small orders lie in more subgroups."""
    powers = [permutation]
    while (power := compose_permutations(powers[-1], permutation)) != permutation:
        powers.append(power)
    exponents = [exponent for exponent in range(1, len(powers)) if len(powers) % exponent == 0]
    return powers[random.choice(exponents or [1]) - 1]


def sample_element(generators: Sequence[bytes], random: Random) -> bytes:
    """Return a random power of a long random word in `generators`."""
    element = generators[0]
    for generator in random.choices(generators, k=random.randint(20, 41)):
        element = compose_permutations(element, generator)
    return sample_power(element, random)


def iterate_closure(
    seeds: Iterable[T], maps: Sequence[Callable[[set[T]], set[T]]]
) -> Iterator[set[T]]:
    """Yield the closure of `seeds` under `maps` in disjoint parts, in breadth-first order.

    Each map takes a set to its image. A caller limits the size by ending the iteration.
    """
    frontier = set(seeds)
    visited = frontier.copy()
    yield frontier
    while frontier:
        next_frontier: set[T] = set()
        for map_set in maps:
            if images := map_set(frontier) - visited:
                yield images
                visited |= images
                next_frontier |= images
        frontier = next_frontier


def compute_orbit_minima(count: int, permutations: Iterable[np.ndarray]) -> np.ndarray:
    """Return the minimum of the orbit of each of range(count) under `permutations`."""
    minima, permutations = np.arange(count, dtype=np.int32), list(permutations)
    while True:
        previous = minima
        for images in permutations:
            minima = np.minimum(minima, minima.take(images))
        if np.array_equal(minima, previous):
            return minima
        minima = minima.take(minima)
