"""A class in the form that searches take: no constant or repeated column, and 1 the rarer label.

A *literal* is a point with a label, numbered 2 * point + label.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from satclass.measures import bitset, tuning
from satclass.measures.anytime import get_remaining_steps

#: Points of the given class, from 0, each with a label.
Sample = list[tuple[int, int]]


@dataclass
class ReducedMatrix:
    matrix: np.ndarray
    #: For each column: its index in the input class, and whether its labels are flipped.
    column_indices: np.ndarray
    flipped: np.ndarray
    #: For each given concept, its row here. A factor has fewer rows than its product.
    row_indices: np.ndarray
    #: The base is fixed. It is then the zero row, whichever label is rarer.
    based: bool

    @classmethod
    def from_matrix(cls, matrix: np.ndarray, base: str | None = None) -> "ReducedMatrix":
        """A base joins the class, which changes no measure at that base."""
        row_indices = np.arange(len(matrix))
        if base is None:
            flipped = (2 * matrix.sum(axis=0, dtype=np.int64) + matrix[0] > len(matrix)).view("u1")
        else:
            flipped = np.frombuffer(base.encode(), np.uint8) & 1
        matrix = matrix ^ flipped
        if base is not None and matrix.any(axis=1).all():
            matrix = np.vstack([matrix, np.zeros_like(flipped)])
        first_indices: dict[int, int] = {}
        for point, column in enumerate(bitset.pack_integers(matrix.T)):
            first_indices.setdefault(column, point)
        first_indices.pop(0, None)
        # Rare labels come first: they fail soonest, and later branches then leave them out.
        kept_columns = np.array(
            [first_indices[column] for column in sorted(first_indices, key=int.bit_count)], int
        )
        return cls(
            matrix.take(kept_columns, axis=1),
            kept_columns,
            flipped[kept_columns],
            row_indices,
            base is not None,
        )

    @property
    def row_count(self) -> int:
        return len(self.matrix)

    @property
    def column_count(self) -> int:
        return self.matrix.shape[1]

    @property
    def max_halvings(self) -> int:
        """No tree is deeper, and fixing rarer labels isolates a concept in this many steps."""
        return min(self.row_count.bit_length() - 1, self.column_count)

    def get_max_weights(self) -> tuple[int, int]:
        """Return the maximum number of ones in a row, and in a column."""
        column_weight = self.columns[-1].bit_count() if self.column_count else 0
        return max(map(int.bit_count, self.rows)), column_weight

    @cached_property
    def rows(self) -> list[int]:
        return bitset.pack_integers(self.matrix)

    @cached_property
    def columns(self) -> list[int]:
        return bitset.pack_integers(self.matrix.T)

    @cached_property
    def all_rows(self) -> int:
        return (1 << self.row_count) - 1

    @cached_property
    def sides(self) -> list[int]:
        """For each literal, the rows that have it."""
        return [side for column in self.columns for side in (self.all_rows ^ column, column)]

    @cached_property
    def labels(self) -> np.ndarray:
        """The matrix with a column for each literal."""
        return np.stack([self.matrix ^ 1, self.matrix], axis=2).reshape(self.row_count, -1)

    @property
    def literals(self) -> range:
        """The literals that the base may have."""
        return range(0, 2 * self.column_count, 1 + self.based)

    @cached_property
    def max_sequence_length(self) -> int:
        """A bound on eluder sequences, and so on all that they bound.

        A sequence's differences from its base are triangular, so they are independent modulo 2.
        """
        if self.matrix.size > tuning.MAX_BINARY_RANK_CELLS:
            return min(self.column_count, self.row_count - 1)
        pivots: dict[int, int] = {}
        for column in self.columns:
            column ^= self.all_rows * (column & 1)
            while column.bit_length() in pivots:
                column ^= pivots[column.bit_length()]
            if column:
                pivots[column.bit_length()] = column
        return len(pivots)

    def find_halving_set(self) -> list[int]:
        """Return the literals of a teaching set that always selects the smallest non-empty side."""
        subclass, literals = self.all_rows, []
        while subclass & subclass - 1:
            sizes = [(subclass & side).bit_count() or self.row_count for side in self.sides]
            literals.append(sizes.index(min(sizes)))
            subclass &= self.sides[literals[-1]]
        return literals

    def get_labels(self, row: int, points: Sequence[int]) -> list[int]:
        return self.matrix[row, points].tolist()

    def decode_sample(self, literals: Iterable[int]) -> Sample:
        return [
            (int(self.column_indices[item // 2]), int(item % 2 ^ self.flipped[item // 2]))
            for item in literals
        ]

    def skip_symmetric_literals(
        self, literals: Iterable[int], any_label: bool = False
    ) -> Iterator[int]:
        """Yield `literals`, skipping some that a symmetry maps to an earlier one."""
        symmetry_time = self._get_symmetry_time()
        earlier: list[int] = []
        orbits: set[int] = set()
        for literal in literals:
            if time.monotonic() > symmetry_time:
                orbits.update(self._orbit_representatives[item] for item in earlier)
                earlier.clear()
                if self._orbit_representatives[literal] in orbits:
                    continue
            earlier += [literal, literal ^ any_label]
            yield literal

    def skip_symmetric_batches(self, rows: np.ndarray, batch_size: int) -> Iterator[int]:
        """Yield each batch's index in the sorted `rows`, skipping some that map to earlier rows."""
        symmetry_time = self._get_symmetry_time() + tuning.ROW_SYMMETRY_EXTRA_DELAY_SECONDS
        for start in range(0, len(rows), batch_size):
            if (
                time.monotonic() <= symmetry_time
                or self._row_representatives[rows[start : start + batch_size]].max() >= rows[start]
            ):
                yield start

    def _get_symmetry_time(self) -> float:
        """Return the time at which a search that starts now has run long enough to need orbits."""
        # Skipping saves steps, so under a step limit the clock must not start it.
        if get_remaining_steps() < inf:
            return inf
        if "_orbits" in vars(self):
            return -inf
        delay = tuning.SYMMETRY_DELAY_SECONDS
        if (
            self.column_count > tuning.SMALL_SYMMETRY_POINTS
            or self.matrix.size > tuning.SMALL_SYMMETRY_CELLS
        ):
            delay *= tuning.LARGE_SYMMETRY_DELAY_RATIO + self.matrix.size / tuning.CELLS_PER_DELAY
        return time.monotonic() + delay

    @cached_property
    def _orbits(self) -> Any:
        from satclass.measures.automorphisms import Orbits

        return Orbits(self.matrix, allow_flips=not self.based)

    @cached_property
    def _orbit_representatives(self) -> list[int]:
        return self._orbits.list_literal_minima()

    @cached_property
    def _row_representatives(self) -> np.ndarray:
        return self._orbits.list_row_minima()
