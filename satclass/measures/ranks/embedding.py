"""Embeddings, f(x) = activation(<w(f), phi(x)>): checking one, and searching for a small one.

The searches work in floats, and only what they round to an exact embedding is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from satclass.checker import real_valued
from satclass.errors import BadInput, CheckFailed, translate_checker_errors
from satclass.measures import tuning
from satclass.measures.matrix_rank import compute_echelon_form
from satclass.model.activation import Activation
from satclass.model.exact_numbers import (
    format_number,
    format_root,
    format_root_rounded_up,
    parse_squared_length,
)
from satclass.model.function_class import FunctionClass

# The largest denominator of a feature, and whether the features are kept as rounded.
_ROUNDINGS = (10, True), (100, True), (10**5, True), (10**5, False), (100, False)


@dataclass(frozen=True)
class Embedding:
    #: Arrays of fractions: a row for each function, and a row for each point.
    weights: np.ndarray
    features: np.ndarray

    @property
    def dimension(self) -> int:
        return self.weights.shape[1]

    @property
    def norms_squared(self) -> list[Fraction]:
        """Of the longest weight vector and the longest feature vector."""
        return [Fraction((item * item).sum(axis=1).max()) for item in (self.weights, self.features)]

    @property
    def radius_squared(self) -> Fraction:
        """Only the product of the two norms matters: either side can be scaled into the other."""
        return self.norms_squared[0] * self.norms_squared[1]

    def summary(self) -> dict[str, Any]:
        return {
            "dimension": self.dimension,
            "radius": format_root(self.radius_squared),
            "weight_norm": format_root(self.norms_squared[0]),
            "feature_norm": format_root(self.norms_squared[1]),
            "weights": [list(map(format_number, row)) for row in self.weights],
            "features": [list(map(format_number, row)) for row in self.features],
        }


def check_embedding(
    table: Any, weights: Any, features: Any, activation: Any = "identity", radius: Any = None
) -> Embedding:
    """Check in exact arithmetic that each cell of `table` is activation(weight . feature).

    Args:
        table: a FunctionClass, or a matrix of numbers with a row for each function.
        weights: a vector for each function.
        features: a vector for each point.
        activation: "identity", "relu", or the breakpoints of a piecewise linear function.
        radius: an upper bound on the product of the two maximum norms; None for no bound.

    Returns:
        The embedding, with its norms.

    Raises:
        BadInput: an argument is invalid, or the shapes do not match.
        CheckFailed: the embedding gives a wrong value, or exceeds `radius`.

    >>> check_embedding([[1, 2], [2, 4]], [[1], [2]], [[1], [2]]).dimension
    1
    """
    table, weights, features = map(FunctionClass, (table, weights, features))
    if (len(weights), len(features), weights.points) != (len(table), table.points, features.points):
        raise BadInput(
            f"the weights are {len(weights)} x {weights.points} and the features {len(features)} x "
            f"{features.points}: they need {len(table)} and {table.points} rows of one length"
        )
    candidate = Embedding(np.array(weights.rows, object), np.array(features.rows, object))
    verify_embedding(table, candidate, Activation(activation))
    if radius is not None and candidate.radius_squared > parse_squared_length(radius, "the radius"):
        needed = format_root_rounded_up(candidate.radius_squared)
        raise CheckFailed(f"the embedding gives every value, but its radius is about {needed}")
    return candidate


def verify_embedding(
    table: FunctionClass, candidate: Embedding, activation: Activation
) -> Embedding:
    with translate_checker_errors():
        weights, features = candidate.weights.tolist(), candidate.features.tolist()
        real_valued.check_embedding(table.rows, weights, features, activation)
    return candidate


def factorize_exactly(matrix: np.ndarray) -> Embedding:
    """The matrix as a product, in as many dimensions as its rank."""
    rows, pivots = compute_echelon_form(matrix)
    return Embedding(matrix[:, pivots] * Fraction(1), rows.T)


def balance_norms(candidate: Embedding) -> Embedding:
    """The same inner products in a basis that makes the radius nearly as small as it can be."""
    weights, features = candidate.weights.astype(float), candidate.features.astype(float)
    best, change = np.inf, np.eye(candidate.dimension)
    stresses = [np.ones(len(weights)), np.ones(len(features))]
    for _ in range(tuning.MAX_BALANCING_STEPS if candidate.dimension > 1 else 0):
        # Balance the weighted factors; then increase the weights of the long vectors.
        left, right = (
            np.linalg.qr(np.sqrt(stress)[:, None] * side).R
            for stress, side in zip(stresses, (weights, features), strict=True)
        )
        turn, values, _ = np.linalg.svd(left @ right.T)
        basis = np.linalg.pinv(left) @ turn * np.sqrt(values)
        sides = weights @ basis, features @ np.linalg.pinv(basis).T
        norms = [(side**2).sum(axis=1) for side in sides]
        if (radius := norms[0].max() * norms[1].max()) < best:
            best, change = radius, basis
        stresses = [s * n / (s @ n) + 1e-9 for s, n in zip(stresses, norms, strict=True)]
    exact = _convert_to_fractions(change / abs(change).max(initial=1e-300), 2**30)
    both, pivots = compute_echelon_form(np.hstack([exact, candidate.features.T]))
    if pivots != list(range(candidate.dimension)):
        return candidate
    changed = Embedding(candidate.weights @ exact, both[:, len(pivots) :].T)
    return min(candidate, changed, key=lambda item: item.radius_squared)


def generate_completions(low: np.ndarray, high: np.ndarray, dimension: int) -> Iterator[Embedding]:
    """Embeddings in this dimension whose inner products lie between `low` and `high`."""
    floor, ceiling = low.astype(float), high.astype(float)
    size = max(abs(np.clip(0, floor, ceiling)).max(), 1e-300)
    # A margin tolerates rounding errors, but some tables have no embedding with a margin.
    for seed, margin in enumerate((size / 20, size / 1000, 0, size / 200, 0)):
        inset = np.minimum(margin, (ceiling - floor) / 2)
        guess = _project_alternately(floor + inset, ceiling - inset, dimension, seed)
        if guess is None:
            continue
        # In the basis of some of the points, a structured table has simple coordinates.
        weights = guess[:, _select_independent_columns(guess, dimension)]
        near_weights = _convert_to_fractions(weights / size, 10**6) * Fraction(size)
        features = np.linalg.lstsq(weights, guess)[0].T
        for denominator, features_first in _ROUNDINGS:
            vectors = [near_weights.copy(), _convert_to_fractions(features, denominator)]
            if _round_to_fractions(vectors, low, high, features_first):
                yield Embedding(*vectors)
                break


def _project_alternately(
    floor: np.ndarray, ceiling: np.ndarray, dimension: int, seed: int
) -> np.ndarray | None:
    """Alternate, with momentum, between the matrices of low rank and those within the bounds."""
    guess = np.clip(0, floor, ceiling)
    size = abs(guess).max()
    previous = guess = guess + np.random.default_rng(seed).normal(0, size / 10, guess.shape)
    for _ in range(tuning.MAX_PROJECTION_STEPS):
        within = np.clip(guess + 0.95 * (guess - previous), floor, ceiling)
        left, values, right = np.linalg.svd(within, full_matrices=False)
        previous, guess = guess, left[:, :dimension] * values[:dimension] @ right[:dimension]
        if (error := abs(guess - np.clip(guess, floor, ceiling)).max()) < 1e-12 * size:
            break
    return guess if error < 1e-3 * size else None


def _select_independent_columns(matrix: np.ndarray, count: int) -> list[int]:
    chosen = []
    for _ in range(count):
        chosen.append(int((matrix**2).sum(axis=0).argmax()))
        column = matrix[:, chosen[-1:]]
        matrix = matrix - column @ np.linalg.pinv(column) @ matrix
    return chosen


def _round_to_fractions(
    vectors: list[np.ndarray], low: np.ndarray, high: np.ndarray, features_first: bool
) -> bool:
    """Correct weights and features in turn, always the most constrained vector first."""
    bounds, fixed = [(low, high), (low.T, high.T)], [low == high, (low == high).T]
    settled = [np.zeros(len(vectors[0]), bool), np.full(len(vectors[1]), features_first)]
    while not all(item.all() for item in settled):
        urgency = [
            np.where(settled[side], -1, fixed[side] @ (settled[1 - side] + 0.5 / low.size))
            for side in (0, 1)
        ]
        side = int(urgency[1].max() > urgency[0].max())
        at, others = urgency[side].argmax(), settled[1 - side]
        lower_bounds, upper_bounds = (item[at, others] for item in bounds[side])
        if not _correct_vector(
            vectors[side][at], vectors[1 - side][others], lower_bounds, upper_bounds
        ):
            return False
        if (
            max(item.denominator for item in vectors[side][at]).bit_length()
            > tuning.MAX_CORRECTION_BITS
        ):
            return False
        settled[side][at] = True
    return True


def _correct_vector(
    vector: np.ndarray, others: np.ndarray, lower_bounds: np.ndarray, upper_bounds: np.ndarray
) -> bool:
    """Move `vector` minimally to satisfy its active bounds. Return False if they conflict."""
    binding = lower_bounds == upper_bounds
    while True:
        products = others @ vector
        target = np.minimum(np.maximum(products, lower_bounds), upper_bounds)
        if (target == products).all():
            return True
        binding |= target != products
        rows, pivots = compute_echelon_form(np.column_stack([others, target - products])[binding])
        if len(vector) in pivots:
            return False
        normals, expected = rows[:, :-1], rows[:, -1:]
        vector += (
            compute_echelon_form(np.hstack([normals @ normals.T, expected]))[0][:, -1] @ normals
        )


def _convert_to_fractions(numbers: np.ndarray, denominator: int) -> np.ndarray:
    rounded = [Fraction(item).limit_denominator(denominator) for item in numbers.flat]
    return np.array(rounded, object).reshape(numbers.shape)
