"""Halfspaces and axis-parallel boxes on a finite point set, in exact arithmetic."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import comb
from operator import or_
from os import PathLike
from typing import Annotated, Any

import numpy as np

from satclass.classes.bitmasks import pack_mask, unpack_masks
from satclass.classes.limits import MAX_BOX_STEPS, MAX_ENUMERATED_CONCEPTS, MAX_HALFSPACE_LABELS
from satclass.errors import BadInput, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.exact_numbers import scale_to_integers
from satclass.model.function_class import FunctionClass
from satclass.model.matrix_conversion import MAX_LABELS, require_size

#: A table with a row for each point. On the command line it is a file.
Coordinates = Annotated[Any, "coordinates"]


def halfspaces(coordinates: Coordinates) -> ConceptClass:
    """The sets {x : w.x >= b} on the points of a table, which has a row for each point.

    The points may repeat, and need not be in general position.

    Args:
        coordinates: Rows of numbers, an array, a DataFrame or the result of `read_table`. A float
            is read as it prints. The row names become the names of the points.

    Returns:
        Each linearly separable subset, including the empty set and the set of all points.

    Raises:
        BadInput: `coordinates` is not a table of finite numbers.
        TooLarge: The class would exceed the size limits if the points were in general position.

    >>> len(halfspaces([(0, 0), (0, 1), (1, 0), (1, 1)]))
    14
    """
    table = _parse_coordinates(coordinates)
    indices = {point: index for index, point in enumerate(dict.fromkeys(table.rows))}
    # The halfspace w.x >= b is the sign of (-b, w) on (1, x), or on a positive multiple of it.
    vectors = np.vstack([scale_to_integers([(Fraction(1), *point)])[0] for point in indices])
    vectors = vectors[:, _select_basis_columns(vectors, len(table))]
    # Hadamard's inequality bounds the product of two minors in `_eliminate_column`.
    if (vectors**2).sum(axis=1).max() ** max(vectors.shape[1] - 1, 1) < 2**62:
        vectors = vectors.astype(np.int64)
    matrix = unpack_masks(sorted(_list_cells(vectors, len(vectors), 1)), len(vectors))
    columns = [indices[point] for point in table.rows]
    return ConceptClass(matrix[:, columns], column_names=table.given_row_names)


def boxes(coordinates: Coordinates) -> ConceptClass:
    """The axis-parallel boxes on the points of a table, which has a row for each point.

    The points may repeat, and may share coordinates.

    Args:
        coordinates: As for `halfspaces`.

    Returns:
        Each subset that a product of intervals contains, including the empty set.

    Raises:
        BadInput: `coordinates` is not a table of finite numbers.
        TooLarge: The class exceeds the size limits.

    >>> len(boxes([(0, 1), (1, 0), (1, 2), (2, 1)]))
    16
    """
    table = _parse_coordinates(coordinates)
    point_count, dimension = len(table), table.points
    max_count = min(MAX_ENUMERATED_CONCEPTS, MAX_BOX_STEPS // dimension, MAX_LABELS // point_count)
    size_error = TooLarge(
        f"the class is too large: the limit for {point_count:,} points in dimension {dimension} "
        f"is {max_count:,} boxes"
    )
    axes = list(zip(*table.rows, strict=True))
    if max(comb(len(set(axis)) + 1, 2) for axis in axes) > max_count:
        raise size_error
    masks = {0, (1 << point_count) - 1}
    for axis in axes:
        levels = _group_by_value(axis)
        for ordered_levels in (levels, levels[::-1]):
            prefixes = [0, *accumulate(ordered_levels, or_)]
            for mask in list(masks):
                # A known set ends the chain, because its own chain continues it.
                while mask and (mask := _remove_last_level(mask, prefixes)) not in masks:
                    masks.add(mask)
                if len(masks) > max_count:
                    raise size_error
    matrix = unpack_masks(sorted(masks), point_count)
    return ConceptClass(matrix, column_names=table.given_row_names)


def _parse_coordinates(coordinates: Any) -> FunctionClass:
    if isinstance(coordinates, str | bytes | PathLike):
        raise BadInput(f"coordinates must be a table, got {coordinates!r}: use read_table(path)")
    try:
        return FunctionClass(coordinates)
    except BadInput as error:
        raise BadInput(f"coordinates must have a row of numbers for each point: {error}") from None


def _group_by_value(values: Sequence[Fraction]) -> list[int]:
    """Return the mask of the indices of each distinct value, by ascending value."""
    masks = dict.fromkeys(sorted(set(values)), 0)
    for index, value in enumerate(values):
        masks[value] |= 1 << index
    return list(masks.values())


def _remove_last_level(mask: int, prefixes: list[int]) -> int:
    """Return the largest proper subset of `mask` that one of the nested `prefixes` selects."""
    return mask & prefixes[bisect_left(prefixes, mask, key=mask.__and__) - 1]


def _eliminate_column(
    vectors: np.ndarray, row: int, column: int, previous_pivot: int
) -> np.ndarray:
    """Return `vectors` modulo `vectors[row]`, without `column`: one step of Bareiss's algorithm."""
    remaining = vectors[:, [index for index in range(vectors.shape[1]) if index != column]]
    products = remaining * vectors[row, column] - vectors[:, column, None] * remaining[row]
    return products // previous_pivot


def _select_basis_columns(vectors: np.ndarray, point_count: int) -> list[int]:
    """Return a basis of the columns. Raise TooLarge as soon as the rank is too high."""
    basis: list[int] = []
    columns, pivot, max_count = list(range(vectors.shape[1])), 1, 0
    while len(nonzero_indices := np.argwhere(vectors)):
        max_count += 2 * comb(len(vectors) - 1, len(basis))  # Cover's bound for the new rank.
        if max_count > min(MAX_ENUMERATED_CONCEPTS, MAX_HALFSPACE_LABELS // len(vectors)):
            raise TooLarge(
                f"the class is too large: {len(vectors):,} distinct points that span dimension "
                f"{len(basis)} can have {max_count:,} halfspaces, and the limits are "
                f"{MAX_ENUMERATED_CONCEPTS:,} concepts and {MAX_HALFSPACE_LABELS:,} labels"
            )
        row, column = nonzero_indices[0]
        basis.append(columns.pop(column))
        vectors, pivot = _eliminate_column(vectors, row, column, pivot), vectors[row, column]
    require_size(max_count, point_count)
    return basis


def _list_cells(vectors: np.ndarray, prefix_length: int, previous_pivot: int) -> list[int]:
    """Return a sign pattern for each cell of the arrangement of `vectors[:prefix_length]`.

    A pattern is the mask of all `vectors` on which some generic functional in the cell is positive.
    If the last wall of a cell is normal to vector i, then that wall is a cell of the vectors before
    i, modulo vector i. Moving its functional to either side of the wall decides only the multiples
    of vector i.
    """
    if vectors.shape[1] == 1:
        return [pack_mask(vectors[:, 0] > 0), pack_mask(vectors[:, 0] < 0)]
    is_nonzero = vectors != 0
    first_columns = is_nonzero.argmax(axis=1)
    # This lexicographic functional is generic. It also orients each set of parallel vectors.
    positive = pack_mask(vectors[np.arange(len(vectors)), first_columns] > 0)
    nonzero = remaining = pack_mask(is_nonzero.any(axis=1))
    prefix = (1 << prefix_length) - 1
    cells = {positive & prefix: positive}
    for row, column in enumerate(first_columns[:prefix_length].tolist()):
        if remaining >> row & 1:
            quotient = _eliminate_column(vectors, row, column, previous_pivot)
            parallel = nonzero & ~pack_mask((quotient != 0).any(axis=1))
            remaining &= ~parallel
            for wall in _list_cells(quotient, row, vectors[row, column]):
                for cell in (wall | parallel & positive, wall | parallel & ~positive):
                    cells[cell & prefix] = cell
    return list(cells.values())
