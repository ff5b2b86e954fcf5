"""The scale-sensitive dimensions against their definitions, on tables full of ties."""

import random
from fractions import Fraction
from itertools import combinations, pairwise, permutations

import numpy as np
import pandas as pd
import pytest

import satclass as sc
from satclass import checker
from satclass.checker import real_valued
from satclass.errors import BadInput
from satclass.measures.real_valued import measure_scaled, scale_steps, sequence_search
from satclass.model.exact_numbers import format_number, format_root, parse_squared_length
from satclass.model.function_class import FunctionClass

NAMES = ["edim", "sdim", "tdim", "pair-edim"]


def create_tied_table(seed, max_points=5, max_rows=8):
    """Small multiples of one unit, so that 3-4-5 ties and gaps equal to the scale are common."""
    rng = random.Random(seed)
    unit = rng.choice([1, Fraction(7, 100), Fraction(1, 3), Fraction(10**30 + 1, 10**30)])
    values = rng.choice(
        [[0, 0, 0, 1, 2], [0, 0, 3, 4, 5, 6], [0, 1, 2, 3, 7], [-2, -1, 0, 0, 1, 2]]
    )
    points = rng.randint(1, max_points)
    rows = [
        [unit * rng.choice(values) for _ in range(points)] for _ in range(rng.randint(1, max_rows))
    ]
    base = rng.choice([None, rows[0], [0] * points])
    return rows, base, unit * rng.choice([0, Fraction(1, 2), *map(abs, values)])


def compute_by_brute_force(name, gaps, square):
    def is_valid_gap(gap, points, i):
        large = points[i:] if name == "tdim" else [points[i]]
        small = points[:i] + (points[i + 1 :] if name == "sdim" else ())
        return min(gap[x] ** 2 for x in large) > square >= sum(gap[x] ** 2 for x in small)

    n = len(gaps[0])
    orders = (points for size in range(n + 1) for points in permutations(range(n), size))
    return max(
        len(points)
        for points in orders
        if all(any(is_valid_gap(gap, points, i) for gap in gaps) for i in range(len(points)))
    )


@pytest.mark.parametrize("name", NAMES[:3])
def test_checker_agrees_with_brute_force(name):
    for seed in range(40):
        rows, _, scale = create_tied_table(seed, 4)
        result = real_valued.compute_scaled_value(name, rows, scale**2, True, [0] * len(rows[0]))
        assert result == compute_by_brute_force(name, rows, scale**2)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("name", NAMES)
def test_values_agree_with_checker(name, exact):
    for seed in range(50):
        rows, base, scale = create_tied_table(seed)
        base = None if name == "pair-edim" else base
        result = measure_scaled(rows, name, scale, exact, base=base)
        assert result.value == real_valued.compute_scaled_value(
            name, rows, scale**2, exact, base
        ), seed
        assert len(result.certificate["points"]) == result.value
        certified_square = parse_squared_length(result.certificate["scale"], "the scale")
        assert certified_square == scale**2 if exact else certified_square >= scale**2


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("name", NAMES)
def test_steps_agree_with_checker_at_ends_and_ties(name, exact):
    for seed in range(100, 112):
        rows, base, _ = create_tied_table(seed, 4, 6)
        base = None if name == "pair-edim" else base
        steps = scale_steps(rows, name, exact, base=base)
        assert [step.start_squared for step in steps] == [0, *(s.end_squared for s in steps[:-1])]
        assert all(a.measurement.value != b.measurement.value for a, b in pairwise(steps))
        gaps = {(a - b) ** 2 for a, b in combinations({0, *np.ravel(rows).tolist()}, 2)}
        for step in steps:
            end = step.end_squared or step.start_squared + 1
            inside = [gap for gap in gaps if step.start_squared < gap < end][:2]
            for square in [step.start_squared, end - Fraction(1, 10**70), *inside]:
                assert step.measurement.value == real_valued.compute_scaled_value(
                    name, rows, square, exact, base
                ), seed


@pytest.mark.parametrize("name", NAMES)
def test_compiled_search_agrees_with_checker(name, monkeypatch):
    monkeypatch.setattr(sequence_search, "_remaining_interpreted_seconds", 0)
    for seed in range(200, 215):
        rows, _, scale = create_tied_table(seed, 7, 9 if name == "pair-edim" else 40)
        base = None if name == "pair-edim" else rows[0]
        result = measure_scaled(rows, name, scale, True, base=base)
        assert result.value == real_valued.compute_scaled_value(name, rows, scale**2, True, base), (
            seed
        )


def test_search_resumes_after_switch_to_compiled_kernel(monkeypatch):
    rows = np.random.default_rng(0).integers(0, 9, (20, 9))
    monkeypatch.setattr(sequence_search, "_remaining_interpreted_seconds", np.inf)
    expected = measure_scaled(rows, "tdim@row1", 2, True)
    for seconds in (0, 1e-4, 1e-3, 1e-2):
        monkeypatch.setattr(sequence_search, "_remaining_interpreted_seconds", seconds)
        assert measure_scaled(rows, "tdim@row1", 2, True) == expected


def test_tdim_of_relu_table_with_long_thresholds():
    table = sc.families.relu(1, 7)
    assert [measure_scaled(table, "tdim", scale).value for scale in ("0.25", "0.7")] == [14, 8]


def test_pair_edim_counts_all_pairs():
    assert measure_scaled([[0, 0, 0], [1, 2, 0], [2, 2, 2]], "pair-edim", 1).value == 3


def test_exact_scale_value_is_not_monotone():
    rows = [(0, 0), (2, 1), (1, 2)]
    assert measure_scaled(rows, "edim@row1", "1/2", exact_scale=True).value == 1
    result = measure_scaled(rows, "edim@row1", "1/2")
    assert (result.value, result.certificate["scale"]) == (2, "1")


@pytest.mark.parametrize(
    "create_table", [list, np.array, pd.DataFrame, lambda r: np.array(r, np.float32)]
)
def test_floats_are_parsed_as_printed_decimals(create_table):
    rows = create_table([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0.21, 0.28, 1)])
    assert measure_scaled(rows, "sdim@row1", 0.35, exact_scale=True).value == 3


@pytest.mark.parametrize("name", ["edim", "sdim"])
@pytest.mark.parametrize(("epsilon", "value"), [(0, 3), (1, 2)])
def test_ties_are_exact_to_40_digits(name, epsilon, value):
    near = [3, 4 + Fraction(epsilon, 10**40)]
    rows = [[9, *near], [near[0], 9, near[1]], [*near, 9]]
    assert measure_scaled(rows, f"{name}@zeros", 5, exact_scale=True).value == value


def test_binary_table_matches_binary_measure():
    rng = np.random.default_rng(0)
    for _ in range(10):
        bits = rng.integers(0, 2, (14, 7))
        rows = {"".join(map(str, row)) for row in bits}
        for name in ("edim", "sdim", "tdim", "edim@ones", "sdim@0110100"):
            assert measure_scaled(bits, name, "1/2").value == checker.compute_value(name, rows)
        assert measure_scaled(2 * bits - 1, "edim", 1.5).value == checker.compute_value(
            "edim", rows
        )
        assert measure_scaled(bits, "edim", 1).value == 0


def test_more_than_64_points():
    rows = np.triu(np.full((70, 70), 0.99)) + np.eye(70)
    assert measure_scaled(rows, "edim@zeros", 1, exact_scale=True).value == 70


def test_timeout_returns_bounds():
    rows = np.random.default_rng(1).integers(0, 100, (300, 60))
    result = measure_scaled(rows, "edim", 50, timeout=0.2)
    assert result.value is None
    assert len(result.certificate["points"]) == result.lower < result.upper <= 60
    assert scale_steps(rows, "edim", timeout=0.2)[0].measurement.value is None


def test_certificate_uses_input_names():
    frame = pd.DataFrame([[0, 0], [2, 0], [1, 2]], index=["zero", "a", "b"], columns=["p", "q"])
    certificate = measure_scaled(frame, "edim@zero", 1).certificate
    assert sorted(zip(certificate["points"], certificate["functions"], strict=True)) == [
        ("p", "a"),
        ("q", "b"),
    ]


def test_checker_rejects_gap_equal_to_scale():
    real_valued.check_sequence("edim", [(0, [1], [0])], Fraction(99, 100))
    with pytest.raises(checker.CheckError):
        real_valued.check_sequence("edim", [(0, [1], [0])], Fraction(1))


@pytest.mark.parametrize("cell", [float("nan"), float("inf"), "", None, "x", "1/0", "1e99999999"])
def test_invalid_cell_error_names_position(cell):
    with pytest.raises(BadInput, match="row 2, column 1"):
        FunctionClass([[0, 0], [cell, 1]])


@pytest.mark.parametrize(
    ("name", "scale", "message"),
    [
        ("edim", -1, "negative"),
        ("edim", "nan", "the scale"),
        ("edim", None, "needs a scale"),
        ("vcd", 1, "has no scale"),
        ("edim@row9", 1, "no row9"),
        ("edim@0:1:2", 1, "3 values"),
        ("pair-edim@zeros", 1, "no base"),
    ],
)
def test_invalid_request_is_rejected(name, scale, message):
    with pytest.raises(BadInput, match=message):
        measure_scaled([[0, 2]], name, scale)


@pytest.mark.parametrize("text", ["0", "10", "-0.05", "1/3", "120.125", "-7/6"])
def test_number_format_round_trip(text):
    assert format_number(Fraction(text)) == text
    assert parse_squared_length(format_root(abs(Fraction(text))), "it") == abs(Fraction(text))
