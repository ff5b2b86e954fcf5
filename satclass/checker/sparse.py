"""A class given by the ones of each concept, for certificates that are too large to expand."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from .certificates import Certificate, NamedClass


class SparseClass(NamedClass):
    """It supports the checks that use only these two methods and the names of the concepts."""

    def __init__(self, ones: Mapping[str, Collection[int]], points: Sequence[str]) -> None:
        """`ones` maps each concept to the indices of its points with label 1."""
        rows: Any = ones
        super().__init__(rows, points)
        self._ones = ones

    def get_labels(self, concept: str, points: Sequence[str]) -> str:
        ones = set(self._ones[concept])
        return "".join(["01"[self.point_index[name] in ones] for name in points])

    def iterate_consistent(self, order: Sequence[str], sets: Certificate) -> Iterator[int]:
        columns: dict[int, set[int]] = {
            self.point_index[name]: set() for points in sets.values() for name in points
        }
        for index, concept in enumerate(order):
            for point in columns.keys() & self._ones[concept]:
                columns[point].add(index)
        for index, concept in enumerate(order):
            selected = [columns[self.point_index[name]] for name in sets[concept]]
            positive = sorted((column for column in selected if index in column), key=len)
            consistent = set.intersection(*positive) if positive else set(range(len(order)))
            for column in selected:
                if index not in column:
                    consistent = consistent - column
            consistent.remove(index)
            bits = bytearray(max(consistent, default=0) // 8 + 1)
            for other in consistent:
                bits[other // 8] |= 1 << other % 8
            yield int.from_bytes(bits, "little")
