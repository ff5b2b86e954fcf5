"""The real-valued constructions have the values that they were built for."""

from fractions import Fraction

import pytest

from satclass.classes import real_families as families
from satclass.errors import BadInput, TooLarge
from satclass.io.read import read_table
from satclass.measures.real_valued import measure_scaled


@pytest.mark.parametrize(("scale", "values"), [("1", [0, 0, 0]), ("0.995", [6, 2, 1])])
def test_near_thresholds_dimensions(scale, values):
    table = families.near_thresholds(6)
    names = ["edim@zeros", "sdim@zeros", "tdim@zeros"]
    assert [measure_scaled(table, name, scale, True).value for name in names] == values


def test_doubling_is_eluder_sequence():
    table = families.doubling(2, "0.1")
    assert measure_scaled(table, "edim@row1", "0.1", True).value == table.points == 8
    assert measure_scaled(table, "rank").value == 2


@pytest.mark.parametrize(("dimension", "scale", "size"), [(2, "0.01", 44), (1, "0.1", 2)])
def test_relu_packing_is_star(dimension, scale, size):
    table = families.relu_packing(dimension, scale)
    assert measure_scaled(table, "sdim@row1", scale, True).value == table.points == size


def test_sphere_packing_inner_products():
    points = families.create_sphere_packing(3, Fraction(1, 2))
    products = [[sum(a * b for a, b in zip(u, v, strict=True)) for u in points] for v in points]
    assert len(points) > 5
    assert all(sorted(row)[-2] < 0.5 and max(row) == 1 for row in products)


def test_linear_and_exponential_ranks():
    assert measure_scaled(families.linear(3, 1), "rank").value == 3
    assert measure_scaled(families.exponentials(6), "rank").value == 6


@pytest.mark.parametrize("table", [families.relu(1, 3), families.sign_thresholds(3)])
def test_printed_table_round_trip(table):
    assert read_table(str(table).encode()).rows == table.rows


def test_invalid_sizes_raise():
    with pytest.raises(BadInput, match="steps must be positive"):
        families.linear(2, 0)
    for build in (families.linear, families.relu):
        with pytest.raises(TooLarge):
            build(9, 9)
    with pytest.raises(TooLarge):
        families.relu_packing(2, "1e-400")
