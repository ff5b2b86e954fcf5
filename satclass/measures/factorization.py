"""Splitting a class into a product of classes on fewer points, over which most measures add up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from satclass.measures import tuning
from satclass.measures.bitset import find_distinct_rows
from satclass.measures.reduced_matrix import ReducedMatrix


def factorize(table: ReducedMatrix) -> list[ReducedMatrix]:
    """Classes whose product is exactly this one. Some may be products themselves."""
    if (
        not tuning.MIN_FACTORIZATION_POINTS <= table.column_count <= tuning.MAX_FACTORIZATION_POINTS
        or table.matrix.size > tuning.MAX_FACTORIZATION_CELLS
    ):
        return [table]
    factors, quotient = [], table
    for points in _find_dependent_groups(table.matrix):
        inside = np.isin(quotient.column_indices, table.column_indices[points])
        if inside.all():
            break
        factor = _project_columns(quotient, inside)
        if quotient.row_count % factor.row_count == 0:
            other = _project_columns(quotient, ~inside)
            if factor.row_count * other.row_count == quotient.row_count:
                factors.append(factor)
                quotient = other
    return [*factors, quotient]


def _find_dependent_groups(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """Points of different factors have independent labels in a random concept."""
    labels = matrix.astype(np.float32)  # exact: there are fewer than 2^24 concepts
    cooccurrences = (labels.T @ labels).astype(np.int64)
    dependent = cooccurrences * len(matrix) != np.outer(
        cooccurrences.diagonal(), cooccurrences.diagonal()
    )
    remaining = np.ones(len(cooccurrences), bool)
    while remaining.any():
        group = dependent[remaining.argmax()]
        while ((larger := dependent[group].any(axis=0)) != group).any():
            group = larger
        remaining &= ~group
        yield group


def _project_columns(table: ReducedMatrix, column_mask: np.ndarray) -> ReducedMatrix:
    matrix = table.matrix.compress(column_mask, axis=1)
    first_indices, row_indices = find_distinct_rows(matrix)
    return replace(
        table,
        matrix=matrix[first_indices],
        column_indices=table.column_indices[column_mask],
        flipped=table.flipped[column_mask],
        row_indices=row_indices[table.row_indices],
    )
