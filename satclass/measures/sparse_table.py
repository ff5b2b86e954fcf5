"""A sparse class in the form that searches take. `reduced_matrix` has the dense form."""

from collections.abc import Sequence

import numpy as np

from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.model.matrix_conversion import list_distinct_rows
from satclass.model.sparse_matrix import SparseMatrix


class SparseTable(ReducedMatrix):
    """It has no `matrix`, so only the searches that are written for `transpose` accept it."""

    def __init__(self, transpose: SparseMatrix) -> None:
        """`transpose` has a row for each point, and a column for each distinct concept."""
        row_count = transpose.column_count
        is_flipped = 2 * transpose.row_weights > row_count
        transpose = transpose.flip_rows(is_flipped)
        columns = np.array(list_distinct_rows(transpose))
        columns = columns[transpose.row_weights[columns] > 0]
        columns = columns[transpose.row_weights[columns].argsort(kind="stable")]
        #: A row for each column, in ascending order of weight.
        self.transpose = transpose.take_rows(columns)
        self.column_indices, self.flipped = columns, is_flipped[columns].view(np.uint8)
        self.row_indices, self.based = np.arange(row_count), False

    @property
    def row_count(self) -> int:
        return self.transpose.column_count

    @property
    def column_count(self) -> int:
        return len(self.transpose)

    def get_max_weights(self) -> tuple[int, int]:
        row_weights, column_weights = self.transpose.T.row_weights, self.transpose.row_weights
        return int(row_weights.max()), int(column_weights.max(initial=0))

    def find_halving_set(self) -> list[int]:
        literals, rows = [], np.arange(self.row_count)
        while len(rows) > 1:
            weights = np.bincount(self.transpose.T.take_rows(rows).indices)
            sizes = np.column_stack([len(rows) - weights, weights]).ravel()
            literal = int(np.where(sizes > 0, sizes, len(rows)).argmin())
            literals.append(literal)
            rows = rows[np.isin(rows, self.transpose.get_row(literal // 2)) == literal % 2]
        return literals

    def get_labels(self, row: int, points: Sequence[int]) -> list[int]:
        return np.isin(points, self.transpose.T.get_row(row)).astype(int).tolist()
