import random
import subprocess
import sys
from itertools import combinations, permutations, product

import numpy as np
import pytest

from satclass.classes import families
from satclass.classes.isomorphism import (
    automorphisms,
    canonical,
    find_isomorphism,
    get_canonical_key,
    isomorphic,
)
from satclass.model.concept_class import ConceptClass


def map_rows(rows, images):
    def map_row(row):
        labels = {
            abs(target): int(bit) ^ (target < 0) for bit, target in zip(row, images, strict=True)
        }
        return "".join(str(labels[point]) for point in sorted(labels))

    return frozenset(map(map_row, rows))


def iterate_signed_permutations(point_count, flips):
    for order in permutations(range(1, point_count + 1)):
        for signs in product([1, -1][: 1 + flips], repeat=point_count):
            yield [sign * point for sign, point in zip(signs, order, strict=True)]


def list_cube(point_count):
    return ["".join(bits) for bits in product("01", repeat=point_count)]


def list_classes(point_count):
    return [
        rows
        for size in range(1, 2**point_count + 1)
        for rows in combinations(list_cube(point_count), size)
    ]


@pytest.mark.parametrize(
    ("point_count", "signed_count", "unsigned_count"), [(1, 2, 3), (2, 5, 11), (3, 21, 79)]
)
def test_isomorphism_type_counts(point_count, signed_count, unsigned_count):
    classes = list_classes(point_count)
    assert len({canonical(rows) for rows in classes}) == signed_count
    assert len({get_canonical_key(rows, flips=False) for rows in classes}) == unsigned_count
    assert (
        len({get_canonical_key(rows, marked=[["0" * point_count]]) for rows in classes})
        == unsigned_count
    )


@pytest.mark.parametrize("flips", [True, False])
def test_keys_with_marked_rows_agree_with_brute_force(flips):
    rng = random.Random(1)
    marked = [["011", "101"], ["000", "111"]]
    stabilizer = [
        g
        for g in iterate_signed_permutations(3, flips)
        if all(map_rows(m, g) == set(m) for m in marked)
    ]
    pairs = {
        (get_canonical_key(rng.sample(rows, len(rows)), flips, marked), frozenset(orbit))
        for rows in list_classes(3)
        for orbit in [[map_rows(rows, g) for g in stabilizer]]
    }
    assert len(pairs) == len({key for key, _ in pairs}) == len({orbit for _, orbit in pairs})


@pytest.mark.parametrize("flips", [True, False])
def test_automorphisms_agree_with_brute_force(flips):
    rng = random.Random(2)
    row_maps = [
        (images, {row: min(map_rows([row], images)) for row in list_cube(4)})
        for images in iterate_signed_permutations(4, flips)
    ]
    for _ in range(60):
        rows = rng.sample(list_cube(4), rng.choice([1, 2, 2, 3, 4, 4, 6, 8, 16]))
        expected = [images for images, table in row_maps if set(map(table.get, rows)) == set(rows)]
        group = automorphisms(rows, flips)
        assert all(g in expected for g in group.generators)
        assert group.order == len(group.group.elements) == len(expected)


@pytest.mark.parametrize("flips", [True, False])
@pytest.mark.parametrize("shape", [(2, 9), (4, 12), (6, 200), (40, 7), (30, 30)])
def test_find_isomorphism_inverts_relabeling(shape, flips):
    rng = np.random.default_rng(3)
    for _ in range(8):
        one = ConceptClass(rng.integers(2, size=shape))
        signs = rng.choice([1, -1][: 1 + flips], one.points)
        other = ConceptClass(map_rows(one, (rng.permutation(one.points) + 1) * signs))
        images = find_isomorphism(one, other, flips)
        assert map_rows(one, images) == set(other) and (flips or min(images) > 0)
        assert canonical(one, flips).rows == canonical(other, flips).rows
        assert isomorphic(one, canonical(one, flips), flips)
        assert all(map_rows(one, g) == set(one) for g in automorphisms(one, flips).generators[:5])


def test_isomorphic_flips_option():
    assert isomorphic(["00", "01"], ["11", "01"])
    assert not isomorphic(["00", "01"], ["11", "01"], flips=False)
    assert not isomorphic(["00", "01"], ["00", "11"])
    assert not isomorphic(["0"], ["00"])


def test_warmuth_automorphisms_match_brute_force():
    rows = set(families.warmuth())
    assert automorphisms(rows).order == sum(
        map_rows(rows, g) == rows for g in iterate_signed_permutations(5, True)
    )


def test_igraph_core_import_skips_matplotlib():
    script = """
import sys
from satclass.classes.isomorphism import automorphisms
assert automorphisms(["01", "10"]).order == 4 and "matplotlib" not in sys.modules
import igraph
assert igraph.Graph.Ring(5).count_automorphisms() == 10 and "matplotlib" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
