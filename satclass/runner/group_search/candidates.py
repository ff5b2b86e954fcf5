"""Candidate groups, with a key that is invariant under conjugation and a rank."""

import hashlib
from collections.abc import Container, Iterable
from dataclasses import dataclass
from math import log2

import numpy as np

from satclass.encoder.symmetry_breaking.generators import is_symmetry, list_adjacent_generators
from satclass.model.question import Question
from satclass.symmetry.group import Group
from satclass.util.hashing import mix_hash


@dataclass(frozen=True)
class GroupEquivalence:
    """The conjugations that preserve whether a group has a class for a question."""

    permutations: bool = True
    flips: bool = True

    @classmethod
    def from_question(cls, question: Question) -> "GroupEquivalence":
        generators = list_adjacent_generators(question.point_count)
        broken = [generator for generator in generators if not is_symmetry(question, generator)]
        return cls(all(generator.flips_labels for generator in broken), not broken)

    def get_key(self, group: Group) -> str:
        if group.elements is None:
            return _hash_bytes(b"".join(generator.slots for generator in group.generators))
        flips_labels = any(generator.flips_labels for generator in group.generators)
        if self.flips or (self.permutations and not flips_labels):
            return compute_fingerprint(group)
        return _hash_bytes(b"".join(sorted(group.elements)))


@dataclass(frozen=True)
class Candidate:
    point_count: int
    #: Text that `Group.parse` and --symmetry read.
    generators: str
    #: The order, or a lower bound on it for a group too large to enumerate.
    order: int
    #: Of the orbits on the points, descending.
    orbit_sizes: tuple[int, ...]
    key: str
    #: Groups with a lower rank are searched first.
    rank: float

    @classmethod
    def from_group(cls, group: Group, key: str) -> "Candidate":
        text = "; ".join(
            cycles for cycles in dict.fromkeys(map(str, group.generators)) if cycles != "()"
        )
        orbits = tuple(sorted(map(len, group.list_point_orbits()), reverse=True))
        order = group.min_order
        # Large groups seldom have a class. Small ones, those with many orbits, and those whose
        # order is a power of two are slow to decide.
        rank = (
            abs(log2(1.5 * order / group.point_count**2))
            + len(orbits) / 2
            + (order.bit_count() == 1)
        )
        return cls(group.point_count, text, order, orbits, key, round(rank, 2))

    @property
    def group(self) -> Group:
        return Group.parse(self.generators, self.point_count)


def rank_groups(
    groups: Iterable[Group], equivalence: GroupEquivalence, known_keys: Container[str] = ()
) -> list[Candidate]:
    """Return a candidate for each non-trivial group with a new key, by ascending rank."""
    distinct: dict[str, Candidate] = {}
    for group in groups:
        if (
            group.min_order > 1
            and (key := equivalence.get_key(group)) not in known_keys
            and key not in distinct
        ):
            distinct[key] = Candidate.from_group(group, key)
    return sorted(distinct.values(), key=lambda candidate: candidate.rank)


def compute_fingerprint(group: Group) -> str:
    """Return a hash that is invariant under permuting points and flipping their labels.

    Pairs of signed points are colored by the elements that map one to the other, and elements by
    their pairs. On a collision only one group is searched, and nothing is claimed about the other.
    """
    size = 2 * group.point_count
    slots = np.arange(size)
    elements = np.frombuffer(b"".join(group.elements or ()), dtype=np.uint8).reshape(-1, size)
    pairs = slots * size + elements
    cycles = _compute_cycle_colors(elements)
    colors = np.zeros((size, size), dtype=np.uint64)
    colors[slots, slots ^ 1] = 1
    for _ in range(2):
        local = mix_hash(cycles + colors.take(pairs))
        np.add.at(
            colors.ravel(), pairs.ravel(), mix_hash(local + local.sum(axis=1)[:, None]).ravel()
        )
        colors = mix_hash(colors + mix_hash(colors) @ mix_hash(colors[slots ^ 1] + 1))
    return _hash_bytes(np.sort(colors, axis=None).astype("<u8").tobytes())


def _compute_cycle_colors(elements: np.ndarray) -> np.ndarray:
    """Encode, for each element and signed point, the length and the sign of its cycle."""
    slots = np.arange(elements.shape[1], dtype=np.uint8)
    rows = np.arange(0, elements.size, len(slots))[:, None]
    colors = np.zeros(elements.shape, dtype=np.uint8)
    is_unfinished, power = np.ones(elements.shape, dtype=bool), elements
    while is_unfinished.any():
        colors += is_unfinished * (np.uint8(2) + (power ^ slots == 1))
        is_unfinished &= power ^ slots > 1
        power = elements.take(rows + power)
    return colors.astype(np.uint64)


def _hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
