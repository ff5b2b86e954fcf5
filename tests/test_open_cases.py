"""The stored compression schemes of cubes, checked sample by sample without the checker."""

import json
from itertools import combinations
from pathlib import Path

import pytest

SCHEME_PATHS = sorted((Path(__file__).parents[1] / "results/open-cases").glob("lsc-*.certificate"))


@pytest.mark.parametrize("path", SCHEME_PATHS, ids=lambda path: path.stem)
def test_stored_scheme_serves_every_sample_of_the_cube(path):
    point_count, keys, served = int(path.stem.rpartition("-")[2]), set(), set()
    for entry in json.loads(path.read_text())["scheme"]:
        labelling, kept = entry["labelling"], {int(name) - 1 for name in entry["points"]}
        key = frozenset((point, labelling[point]) for point in kept)
        assert len(key) <= 3 and key not in keys and len(labelling) == point_count
        keys.add(key)
        others = [(x, labelling[x]) for x in range(point_count) if x not in kept]
        for size in range(len(others) + 1):
            served.update(map(key.union, combinations(others, size)))
    assert len(served) == 3**point_count
