"""The orbits of a group on the subcubes of each level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satclass.symmetry.group import Group
from satclass.symmetry.permutation import compute_orbit_minima
from satclass.symmetry.subcubes import Subcubes, count_subcubes, list_subsets

#: Temporary arrays of this length stay in the processor cache.
CHUNK_SUBCUBES = 1 << 16


@dataclass(frozen=True)
class Orbits:
    """The first subcube of each orbit, and the orbit index of the subcube at each position."""

    representatives: Subcubes
    orbit_index: np.ndarray

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.orbit_index)


class SubcubeAction:
    """A group acting on subcubes. The orbits of each level are computed on first use."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self.point_count = group.point_count
        self._levels: dict[int, Orbits] = {}

    @property
    def concepts(self) -> Orbits:
        return self.get_orbits(self.point_count)

    def get_orbits(self, level: int) -> Orbits:
        if level not in self._levels:
            count = count_subcubes(self.point_count, level)
            minima = compute_orbit_minima(count, self._map_level(level, count))
            is_first = minima == np.arange(count, dtype=minima.dtype)
            orbit_index = (np.cumsum(is_first, dtype=np.int32) - 1)[minima]
            representatives = Subcubes.from_positions(
                self.point_count, level, np.flatnonzero(is_first)
            )
            self._levels[level] = Orbits(representatives, orbit_index)
        return self._levels[level]

    def list_set_representatives(self, size: int) -> np.ndarray:
        """Return the first mask of each orbit on the sets of `size` points."""
        masks = list_subsets(self.point_count, size)
        images = [
            np.searchsorted(masks, generator.map_sets(masks)) for generator in self.group.generators
        ]
        return masks[compute_orbit_minima(len(masks), images) == np.arange(len(masks))]

    def _map_level(self, level: int, count: int) -> list[np.ndarray]:
        if level == self.point_count:
            return [generator.map_all_concepts() for generator in self.group.generators]
        images = np.empty((len(self.group.generators), count), dtype=np.int32)
        for start in range(0, count if len(images) else 0, CHUNK_SUBCUBES):
            subcubes = Subcubes.from_positions(
                self.point_count, level, np.arange(start, min(start + CHUNK_SUBCUBES, count))
            )
            for row, generator in zip(images, self.group.generators, strict=True):
                row[start : start + CHUNK_SUBCUBES] = generator(subcubes).get_positions()
        return list(images)
