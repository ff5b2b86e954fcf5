"""Rank, sign-rank and the rank under an activation, against brute force and known values."""

from fractions import Fraction
from itertools import permutations, product
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satclass.classes import families, real_families
from satclass.errors import BadInput, CheckFailed
from satclass.measures import measure, sign_rank
from satclass.measures.matrix_rank import compute_echelon_form
from satclass.measures.ranks.embedding import check_embedding
from satclass.measures.ranks.sigma_rank import eluder_bound, sigma_rank
from satclass.measures.real_valued import measure_scaled
from satclass.model.activation import Activation
from satclass.model.concept_class import ConceptClass
from satclass.model.function_class import FunctionClass


def test_rank_agrees_with_elimination_in_fractions():
    rng = np.random.default_rng(0)
    for _ in range(40):
        row_count, inner, column_count = rng.integers(1, 7, 3)
        matrix = rng.integers(-2, 3, (row_count, inner)) @ rng.integers(
            -2, 3, (inner, column_count)
        )
        table = FunctionClass(matrix.astype(object) * Fraction(1, 7))
        assert measure(table, "rank").value == len(compute_echelon_form(matrix)[1])


@pytest.mark.parametrize("epsilon", [Fraction(1, 10**30), 2**31 - 1, (2**31 - 1) * (2**31 - 19)])
def test_rank_is_exact_for_tiny_and_prime_differences(epsilon):
    assert measure(FunctionClass([[1, 1], [1, 1 + epsilon]]), "rank").value == 2


def test_rank_states_its_convention():
    result = measure(families.parities(2), "rank")
    assert (result.value, result.certificate["with_signs"]) == (3, 4)
    assert "0 and 1" in result.certificate["summary"]


def has_planar_order(signs):
    """Some order and negation of the points lets every row change sign at most once."""
    flips = product([1, -1], repeat=signs.shape[1])
    orders = list(permutations(range(signs.shape[1])))
    return any((np.diff((signs * flip)[:, orders]) != 0).sum(2).max(0).min() <= 1 for flip in flips)


def test_planar_order_agrees_with_brute_force():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(150):
        signs = rng.choice([-1, 1], (rng.integers(2, 6), 5))
        seen.add(planar := has_planar_order(signs))
        assert (sign_rank.find_planar_order(signs) is not None) == planar
    assert seen == {True, False}


@pytest.mark.parametrize("dimension", [1, 2, 3, 4])
def test_sign_rank_interval_of_halfspaces(dimension):
    rng = np.random.default_rng(dimension)
    labels = rng.normal(size=(14, dimension)) @ rng.normal(size=(dimension, 11)) > 0
    concepts = ConceptClass(labels)
    result = measure(concepts, "sign-rank")
    assert min(dimension, 3) <= result.lower <= result.upper <= dimension
    weights, features = (np.array(result.certificate[k], object) for k in ("weights", "features"))
    assert weights.shape[1] == result.upper
    assert (np.sign(weights @ features.T) == 2 * concepts.matrix.astype(int) - 1).all()


def test_known_sign_ranks():
    assert measure(families.thresholds(30), "sign-rank").value == 2
    assert measure(families.singletons(9), "sign-rank").value == 3
    assert measure(families.all_subsets(4), "sign-rank").value == 4
    assert measure(real_families.sign_thresholds(9), "sign-rank").value == 2
    with pytest.raises(BadInput, match="sign-rank needs"):
        measure(FunctionClass([[0, 2]]), "sign-rank")


@pytest.mark.parametrize(("bits", "bound"), [(2, 2), (4, 4), (5, 6), (6, 8)])
def test_forster_bound_rounding(bits, bound):
    assert (
        sign_rank.compute_forster_bound(2 * families.parities(bits).matrix.astype(int) - 1, 1)
        == bound
    )


def test_check_embedding_values_and_norms():
    table, weights, features = [[0, 1], [0, 4]], [[1, 0], [3, 4]], [[-1, 0], [1, "1/4"]]
    assert check_embedding(table, weights, features, "relu").norms_squared == [25, Fraction(17, 16)]
    with pytest.raises(CheckFailed, match="function 1 is 0 at point 1"):
        check_embedding(table, weights, features, "identity")
    with pytest.raises(BadInput, match="rows of one length"):
        check_embedding(table, weights, [[1], [1]], "relu")


@pytest.mark.parametrize(
    ("table", "activation", "radius", "value"),
    [
        (real_families.ramps(6), "relu", None, 2),
        (real_families.ramps(6), "relu", 2, 2),
        (real_families.ramps(6), "identity", None, 6),
        (real_families.linear(2, 2), "identity", "1.01", 2),
        (real_families.generalised_linear(2, 2, "-1:-0.5,0:0,1:1"), "-1:-0.5,0:0,1:1", None, 2),
        ([[0, 0], [0, 0]], "relu", 1, 0),
        ([[-1, 0]], "relu", None, inf),
        ([[2, 0]], "identity", 1, inf),
    ],
)
def test_known_sigma_ranks(table, activation, radius, value):
    assert sigma_rank(table, activation, radius).value == value


def test_lower_bound_is_at_most_planted_dimension():
    rng = np.random.default_rng(0)
    for dimension in (1, 2, 2, 3):
        weights, features = rng.integers(-3, 4, (2, 7, dimension))
        table = np.maximum(weights @ features.T, 0)
        result = sigma_rank(table, "relu", timeout=2)
        assert result.lower <= min(dimension, result.upper)
        check_embedding(table, result.embedding.weights, result.embedding.features, "relu")


def test_proposition_4_bounds_the_rank_within_a_radius():
    result = sigma_rank([[1, 1], [1, -1]], radius=1)
    assert result.reasons["Proposition 4, from the eluder dimension"] == 1
    assert (result.lower, result.embedding) == (2, None)
    assert sigma_rank([[1, 1], [1, -1]], radius="1.42").value == 2


def test_eluder_bound_values():
    assert eluder_bound(2, 1, "0.1") == pytest.approx(73.877, abs=0.001)
    assert eluder_bound(2, 1, "0.1", "1/2", 1) == pytest.approx(4 * 73.877, abs=0.01)
    assert eluder_bound(2, 1, 1) == eluder_bound(2, 1, "0.1", 0, 1) == inf


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text("01-./:, e", max_size=14))
def test_arbitrary_text_parses_or_raises_bad_input(text):
    for attempt in (Activation, lambda base: measure_scaled([[0, 2]], f"edim@{base}", text)):
        try:
            attempt(text)
        except BadInput as error:
            assert "\n" not in str(error)


def test_activation_preimage_intervals():
    clipped = Activation("-1:0, 0:0, 1:1, 2:1")
    assert [clipped.get_preimage(Fraction(x, 2)) for x in range(4)] == [
        (-inf, 0),
        (0.5, 0.5),
        (1, inf),
        None,
    ]
