"""Closures, orbits and finite fields, against their definitions."""

from itertools import permutations

import numpy as np
import pytest

from satclass.symmetry.finite_field import create_field_tables, list_primitive_powers
from satclass.symmetry.group import Group, generate_elements
from satclass.symmetry.permutation import compute_orbit_minima, iterate_closure


def test_large_permutations_compose():
    (rotation,) = Group.parse("rotation", 200).generators
    assert rotation.compose(rotation).compose(rotation.invert()) == rotation


def test_generate_elements_stops_above_max_order():
    generators = [bytes([1, 2, 3, 0]), bytes([1, 0, 2, 3])]
    assert generate_elements(generators, 24) == set(map(bytes, permutations(range(4))))
    assert generate_elements(generators, 23) is None


@pytest.mark.parametrize("seed", range(20))
def test_orbits_match_reachability(seed):
    random = np.random.default_rng(seed)
    generators = np.tile(np.arange(12), (seed % 4, 1))
    reachable = np.eye(12, dtype=bool)
    for images in generators:
        support = random.choice(12, 6, replace=False)
        images[support] = random.permutation(support)
        reachable[np.arange(12), images] = True
    reachable = np.linalg.matrix_power(reachable, 12)
    assert (compute_orbit_minima(12, generators) == reachable.argmax(axis=1)).all()
    maps = [lambda points, images=images: set(images[list(points)]) for images in generators]
    closure = sorted(point for part in iterate_closure([0], maps) for point in part)
    assert closure == np.flatnonzero(reachable[0]).tolist()


def test_point_orbits_ignore_flips():
    assert Group.parse("(1,-4); (4,2)(3,-3)", 5).list_point_orbits() == [[1, 2, 4], [3], [5]]


@pytest.mark.parametrize("order", [2, 3, 4, 8, 9, 16, 23, 25])
def test_field_is_distributive_and_has_primitive_element(order):
    add, multiply = create_field_tables(order)
    a, b, c = np.indices((order,) * 3, sparse=True)
    assert (multiply[a, add[b, c]] == add[multiply[a, b], multiply[a, c]]).all()
    powers = list_primitive_powers(order)
    assert sorted(powers) == list(range(1, order))
    assert multiply[powers, powers[1 % len(powers)]].tolist() == [*powers[1:], 1]
