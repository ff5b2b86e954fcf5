"""Signed permutations, groups and their orbits."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satclass import BadInput
from satclass.checker.witness import _permute_row
from satclass.runner.group_search.overgroups import list_overgroups
from satclass.symmetry.group import Group
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes, count_subcubes


@st.composite
def signed_permutations(draw, point_count):
    order = draw(st.permutations(range(1, point_count + 1)))
    return SignedPermutation.from_images(
        [point * draw(st.sampled_from((1, -1))) for point in order]
    )


@pytest.mark.parametrize("point_count, level", [(1, 0), (4, 4), (5, 2), (11, 3), (19, 2), (40, 2)])
def test_subcube_positions_are_consecutive(point_count, level):
    assert Subcubes.from_level(point_count, level).get_positions().tolist() == list(
        range(count_subcubes(point_count, level))
    )


@given(signed_permutations(11), signed_permutations(11), st.integers(0, 2**11 - 1))
def test_permutation_action_matches_checker(first, second, code):
    expected_row = _permute_row(_permute_row(format(code, "011b"), first.images), second.images)
    assert first.compose(second).map_concepts([code]).tolist() == [int(expected_row, 2)]
    assert SignedPermutation.parse(str(first), 11) == first
    assert str(first.compose(first.invert())) == "()"


@given(st.lists(signed_permutations(5), max_size=2))
def test_orbits_match_closures(generators):
    group = Group(5, tuple(generators))
    orbit_indices = SubcubeAction(group).concepts.orbit_index
    for code in range(32):
        assert np.flatnonzero(
            orbit_indices == orbit_indices[code]
        ).tolist() == group.close_concepts([code])


@pytest.mark.parametrize(
    "text, order", [("rotation", 6), ("Dihedral", 12), ("(1 2 3)(4,5); (1,-1);", 48), ("()", 1)]
)
def test_group_orders(text, order):
    assert Group.parse(text, 6).min_order == order


@pytest.mark.parametrize("text", ["(1,7)", "(0,1)", "(1,2)(2,3)", "(1,2,-1)", "1,2", "(1,2", "rot"])
def test_invalid_group_is_rejected(text):
    with pytest.raises(BadInput):
        Group.parse(text, 6)


def test_overgroups_contain_group():
    group = Group.parse("rotation", 12)
    overgroups = list_overgroups(group, Random(0))
    assert len(overgroups) >= 7
    assert all(group.elements < overgroup.elements for overgroup in overgroups)
