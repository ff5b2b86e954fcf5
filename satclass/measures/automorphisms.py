"""Automorphisms of a reduced matrix, whose orbits let a search skip equivalent points and rows.

A search stays exact with any subgroup. For a large matrix, BLISS gets only the co-occurrence counts
of the columns. These may have more automorphisms than the matrix, so each is verified before use.
"""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from satclass.classes.bliss import ColumnGraph, list_symmetric_matrix_generators
from satclass.measures import tuning
from satclass.measures.kernels.cooccurrence import count_cooccurrences
from satclass.model.matrix_conversion import pack_rows
from satclass.symmetry.permutation import compute_orbit_minima

_BLOCK_ROWS = 256


class _Automorphism(NamedTuple):
    """Column i takes the labels of column `columns[i]`, negated if `flips[i]`."""

    columns: np.ndarray
    flips: np.ndarray


class Orbits:
    """The orbits of a group of automorphisms of `matrix`, whose rows and columns are distinct."""

    def __init__(self, matrix: np.ndarray, allow_flips: bool) -> None:
        self._matrix = matrix
        self._row_indices: dict[bytes, int] = {}
        self._generators: list[_Automorphism] = []
        self._row_images: list[np.ndarray] = []
        row_count, column_count = matrix.shape
        if (
            column_count * (row_count + column_count) <= tuning.MAX_EXACT_SYMMETRY_CELLS
            and np.count_nonzero(matrix) <= tuning.MAX_EXACT_SYMMETRY_ONES
        ):
            graph = ColumnGraph(matrix, [0] * len(matrix), flips=allow_flips)
            # This inverts each generator, which leaves the group unchanged.
            self._generators = [
                _Automorphism(abs(images) - 1, images < 0)
                for images in np.array(graph.list_generators(), int)
            ]
        elif column_count <= tuning.MAX_COOCCURRENCE_POINTS_PER_ROW * row_count:
            self._add_from_cooccurrences(allow_flips)

    def list_literal_minima(self) -> list[int]:
        """Return the least literal in the orbit of each literal."""
        images = (
            (2 * columns + flips).repeat(2) ^ np.tile([0, 1], len(columns))
            for columns, flips in self._generators
        )
        return compute_orbit_minima(2 * self._matrix.shape[1], images).tolist()

    def list_row_minima(self) -> np.ndarray:
        """Return the least row index in the orbit of each row."""
        for generator in self._generators[len(self._row_images) :]:
            row_images = self._map_rows(generator)
            assert row_images is not None
            self._row_images.append(row_images)
        return compute_orbit_minima(len(self._matrix), self._row_images)

    def _add_from_cooccurrences(self, allow_flips: bool) -> None:
        row_count, column_count = self._matrix.shape
        # Only a balanced column can be flipped. Its negation becomes a further column.
        is_balanced = (2 * self._matrix.sum(axis=0, dtype=np.int32) == row_count) & allow_flips
        sources = np.append(np.arange(column_count), np.flatnonzero(is_balanced))
        if len(sources) > tuning.MAX_COOCCURRENCE_POINTS:
            return
        counts = count_cooccurrences(self._matrix)[np.ix_(sources, sources)]
        weights = counts.diagonal().copy()
        counts[column_count:] = weights - counts[column_count:]
        counts[:, column_count:] = weights[:, None] - counts[:, column_count:]
        permutations = list_symmetric_matrix_generators(counts)
        # A few random elements have the orbits of the whole group, and are faster to verify.
        for candidates, max_count in (
            (_iterate_random_products(permutations), tuning.RANDOM_AUTOMORPHISM_COUNT),
            (iter(permutations), tuning.MAX_VERIFIED_AUTOMORPHISMS),
        ):
            for images in (permutation[:column_count] for permutation in candidates):
                candidate = _Automorphism(sources[images], images >= column_count)
                is_permutation = np.bincount(candidate.columns).max() == 1
                if is_permutation and (row_images := self._map_rows(candidate)) is not None:
                    self._generators.append(candidate)
                    self._row_images.append(row_images)
                    if len(self._generators) >= max_count:
                        return

    def _map_rows(self, candidate: _Automorphism) -> np.ndarray | None:
        """Return the index of each row's image, or None if one is not a row."""
        if not self._row_indices:
            self._row_indices = {key: index for index, key in enumerate(pack_rows(self._matrix))}
        row_images: list[int] = []
        for start in range(0, len(self._matrix), _BLOCK_ROWS):
            block = self._matrix[start : start + _BLOCK_ROWS].take(candidate.columns, axis=1)
            try:
                row_images += map(self._row_indices.__getitem__, pack_rows(block ^ candidate.flips))
            except KeyError:
                return None
        return np.array(row_images)


def _iterate_random_products(permutations: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Yield distinct elements at intervals along a seeded random walk in the group."""
    if not permutations:
        return
    random, product = Random(0), np.arange(len(permutations[0]))
    seen = {product.tobytes()}
    for _ in range(tuning.MAX_RANDOM_PRODUCTS):
        step_count = 3 * len(permutations) + 8 + random.randrange(2)  # of either parity
        for permutation in random.choices(permutations, k=step_count):
            product = product[permutation]
        if product.tobytes() not in seen:
            seen.add(product.tobytes())
            yield product
