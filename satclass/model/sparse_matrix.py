"""A 0/1 matrix in compressed sparse row form.

scipy.sparse has these operations, but importing it takes longer than measuring most graphs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """Row i has 1 in the columns `indices[starts[i] : starts[i + 1]]`, which are ascending."""

    starts: np.ndarray
    indices: np.ndarray
    column_count: int

    @classmethod
    def from_pairs(
        cls, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
    ) -> "SparseMatrix":
        """Return the matrix with 1 at each (`rows[i]`, `columns[i]`). A pair may be repeated."""
        shift = int(shape[1]).bit_length()
        keys = rows.astype(np.int64) << shift
        keys |= columns
        keys.sort()
        if (is_repeated := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~is_repeated)]
        starts = keys.searchsorted(np.arange(shape[0] + 1) << shift)
        keys &= (1 << shift) - 1
        return cls(starts, keys.astype(np.int32), int(shape[1]))

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]], column_count: int) -> "SparseMatrix":
        """Return the matrix in which row i has 1 in the columns `rows[i]`."""
        row_indices = np.arange(len(rows)).repeat(list(map(len, rows)))
        columns = np.fromiter(chain.from_iterable(rows), np.int64, len(row_indices))
        return cls.from_pairs(row_indices, columns, (len(rows), column_count))

    @classmethod
    def from_dense(cls, matrix: np.ndarray) -> "SparseMatrix":
        rows, columns = np.divmod(np.flatnonzero(matrix != 0), matrix.shape[1])
        return cls.from_pairs(rows, columns, (len(matrix), matrix.shape[1]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.column_count

    @cached_property
    def row_weights(self) -> np.ndarray:
        """The number of ones in each row."""
        return np.diff(self.starts)

    @cached_property
    def T(self) -> "SparseMatrix":
        """The transpose, named as in numpy."""
        rows, columns = self.nonzero()
        transpose = self.from_pairs(columns, rows, (self.column_count, len(self)))
        vars(transpose)["T"] = self
        return transpose

    def nonzero(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and the column of each 1, in row-major order."""
        return np.arange(len(self), dtype=np.int32).repeat(self.row_weights), self.indices

    def get_row(self, index: int) -> np.ndarray:
        """Return the columns in which row `index` has 1."""
        return self.indices[self.starts[index] : self.starts[index + 1]]

    def add_ones(self, rows: np.ndarray, columns: np.ndarray) -> "SparseMatrix":
        """Return a copy that also has 1 at each (`rows[i]`, `columns[i]`)."""
        old_rows, old_columns = self.nonzero()
        return self.from_pairs(
            np.append(old_rows, rows), np.append(old_columns, columns), self.shape
        )

    def take_rows(self, rows: Sequence[int] | np.ndarray) -> "SparseMatrix":
        rows = np.asarray(rows, np.intp)
        weights = self.row_weights[rows]
        starts = np.append(0, weights.cumsum())
        positions = (self.starts[rows] - starts[:-1]).repeat(weights)
        positions += np.arange(len(positions))
        return SparseMatrix(starts, self.indices[positions], self.column_count)

    def flip_rows(self, is_flipped: np.ndarray) -> "SparseMatrix":
        """Return the matrix with the rows of the mask `is_flipped` negated."""
        if not len(flipped_rows := np.flatnonzero(is_flipped)):
            return self
        rows, columns = self.nonzero()
        is_kept = ~is_flipped[rows]
        positions, new_columns = np.nonzero(self.take_rows(flipped_rows).to_dense() == 0)
        return self.from_pairs(
            np.append(rows[is_kept], flipped_rows[positions]),
            np.append(columns[is_kept], new_columns),
            self.shape,
        )

    def list_asymmetric_pairs(self) -> np.ndarray:
        """Return each (row, column) of a square matrix with 1 there and 0 at (column, row)."""
        keys, mirrored = (np.ravel_multi_index(m.nonzero(), self.shape) for m in (self, self.T))
        is_mirrored = mirrored.take(mirrored.searchsorted(keys), mode="clip") == keys
        return np.column_stack(np.divmod(keys[~is_mirrored], self.column_count))

    def iterate_row_keys(self) -> Iterator[bytes]:
        """Yield bytes for each row, which are equal if and only if the rows are."""
        data, offsets = self.indices.tobytes(), self.starts * self.indices.itemsize
        return (data[start:stop] for start, stop in pairwise(offsets.tolist()))

    def to_dense(self) -> np.ndarray:
        matrix = np.zeros(self.shape, np.uint8)
        matrix[self.nonzero()] = 1
        return matrix
