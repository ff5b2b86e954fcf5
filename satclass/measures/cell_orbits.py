"""The orbits of a matrix's cells under subgroups of its automorphism group."""

from collections.abc import Sequence
from functools import reduce
from random import Random

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.automorphisms import Orbits
from satclass.symmetry.permutation import compute_orbit_minima

_WORD_LENGTH, _MAX_EXPONENT = 12, 6


class _MatrixGroup(Orbits):
    def list_permutations(self) -> list[np.ndarray]:
        """Return the generators as permutations of the rows followed by the columns."""
        self.list_row_minima()  # computes the images of the rows
        return [
            np.concatenate([rows, np.argsort(generator.columns) + len(rows)])
            for rows, generator in zip(self._row_images, self._generators, strict=True)
        ]


def list_cell_orbits(matrix: np.ndarray, deadline: float) -> list[np.ndarray]:
    """Return, for some non-trivial subgroups, the minimum flat index in each cell's orbit.

    The subgroups are the whole group and a seeded sample, with one for each number of orbits.
    Those with the fewest orbits come first. The rows of `matrix` must be distinct.
    """
    if matrix.size > tuning.SMALL_SYMMETRY_CELLS:
        return []
    if not (generators := _MatrixGroup(matrix, allow_flips=True).list_permutations()):
        return []
    random, row_count = Random(0), len(matrix)
    subgroups = [generators] + [
        [_sample_element(generators, random) for _ in range(1 + index % 2)]
        for index in range(tuning.SAMPLED_SUBGROUP_COUNT)
    ]
    minima_by_count: dict[int, np.ndarray] = {}
    for subgroup in subgroups:
        check_deadline(deadline)
        cell_images = (
            (images[:row_count, None] * matrix.shape[1] + images[row_count:] - row_count).ravel()
            for images in subgroup
        )
        minima = compute_orbit_minima(matrix.size, cell_images)
        orbit_count = int((minima == np.arange(matrix.size)).sum())
        minima_by_count.setdefault(orbit_count, minima.reshape(matrix.shape))
    return [minima_by_count[count] for count in sorted(minima_by_count) if count < matrix.size]


def _sample_element(generators: Sequence[np.ndarray], random: Random) -> np.ndarray:
    """Return a small power of a random product, so that elements of low order are likely."""
    word = random.choices(generators, k=_WORD_LENGTH + len(generators) + random.randrange(2))
    return reduce(np.take, [reduce(np.take, word)] * random.randint(1, _MAX_EXPONENT))
