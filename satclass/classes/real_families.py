"""The real-valued classes of Li, Kamath, Foster and Srebro, "Understanding the Eluder Dimension".

Every value is an exact fraction. Classes that the paper defines on a ball are taken on a grid.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import asin, pi, sqrt, tan
from typing import Any

from satclass.classes.limits import MAX_REAL_CELLS
from satclass.errors import BadInput, TooLarge
from satclass.model.activation import Activation
from satclass.model.exact_numbers import parse_fraction
from satclass.model.function_class import FunctionClass

Vector = Sequence[Fraction]


def _parse_positive(**numbers: Any) -> list[Fraction]:
    fractions = {name: parse_fraction(number, name) for name, number in numbers.items()}
    for name, number in fractions.items():
        if number <= 0:
            raise BadInput(f"{name} must be positive, got {numbers[name]}")
    return list(fractions.values())


def _require_cell_count(cell_count: int | Fraction) -> None:
    if cell_count > MAX_REAL_CELLS:
        raise TooLarge(f"this class needs more than the limit of {MAX_REAL_CELLS:,} cells")


def _create_embedded_class(
    weights: list[Vector], features: list[Vector], activation: Any
) -> FunctionClass:
    _require_cell_count(len(weights) * len(features))
    activate = Activation(activation)

    def evaluate(weight: Vector, feature: Vector) -> Fraction:
        return activate(Fraction(sum(a * b for a, b in zip(weight, feature, strict=True))))

    return FunctionClass.from_function(evaluate, weights, features)


def list_ball_points(dimension: int, steps: int) -> list[Vector]:
    """The multiples of 1/steps in the unit ball."""
    _parse_positive(dimension=dimension, steps=steps)
    _require_cell_count((2 * steps + 1) ** min(dimension, 20))
    grid = product(range(-steps, steps + 1), repeat=dimension)
    inside = (point for point in grid if sum(x * x for x in point) <= steps**2)
    return [[Fraction(x, steps) for x in point] for point in inside]


def generalised_linear(dimension: int, steps: int, activation: str) -> FunctionClass:
    """activation(<w, x>), with w and x on the grid of 1/steps in the unit ball.

    Args:
        dimension: The dimension of the inputs.
        steps: The number of grid steps per unit.
        activation: The name of the activation function.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> generalised_linear(1, 1, "relu").points
    3
    """
    return _create_embedded_class(
        list_ball_points(dimension, steps), list_ball_points(dimension, steps), activation
    )


def linear(dimension: int, steps: int) -> FunctionClass:
    """<w, x>, with w and x on the grid of 1/steps in the unit ball.

    Args:
        dimension: The dimension of the inputs.
        steps: The number of grid steps per unit.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> linear(2, 1).points
    5
    """
    return generalised_linear(dimension, steps, "identity")


def relu(dimension: int, steps: int) -> FunctionClass:
    """relu(<w, x> + b), with (w, b) and x on the grid of 1/steps in the unit ball (Theorem 7).

    Args:
        dimension: The dimension of the inputs.
        steps: The number of grid steps per unit.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> relu(1, 1).points
    3
    """
    features: list[Vector] = [[*point, Fraction(1)] for point in list_ball_points(dimension, steps)]
    return _create_embedded_class(list_ball_points(dimension + 1, steps), features, "relu")


def exponentials(size: int) -> FunctionClass:
    """Appendix A's Vandermonde matrix b^(ij), with b = 1 + 1/size^2 in place of e^(1/size^2).

    Args:
        size: The number of points.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> exponentials(3).points
    3
    """
    _parse_positive(size=size)
    _require_cell_count(size**4)
    indices = range(1, size + 1)
    base = 1 + Fraction(1, size**2)
    return FunctionClass.from_function(lambda i, j: base ** (i * j), indices, indices)


def ramps(size: int) -> FunctionClass:
    """Appendix A's relu(x - t): relu-rank 2, and a rank that grows for any strict activation.

    Args:
        size: The number of points.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> ramps(3).points
    3
    """
    _parse_positive(size=size)
    _require_cell_count(size**2)
    positions = [Fraction(i, size + 1) for i in range(size + 1)]
    return FunctionClass.from_function(lambda t, x: max(x - t, 0), positions[:-1], positions[1:])


def sign_thresholds(size: int) -> FunctionClass:
    """Appendix A's sign(x - t), with values +1 and -1: sign-rank 2, and a shrinking margin.

    Args:
        size: The number of points.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> sign_thresholds(3).points
    3
    """
    _parse_positive(size=size)
    _require_cell_count(size**2)
    return FunctionClass.from_function(
        lambda t, x: 1 if x >= t else -1, range(size + 1), range(size)
    )


def doubling(dimension: int, scale: Fraction) -> FunctionClass:
    """Appendix C's eluder sequence of linear functions at this scale, after the zero function.

    Args:
        dimension: The dimension of the inputs.
        scale: A positive scale.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> doubling(2, Fraction(1, 10)).points
    8
    """
    _, scale = _parse_positive(dimension=dimension, scale=scale)
    gap = scale * 5 / 4
    if gap > 1:
        raise BadInput(f"scale must be at most 0.8, got {scale}")
    last = int(1 / gap).bit_length() - 1
    _require_cell_count((dimension * (last + 1)) ** 2)
    indices = list(product(range(dimension), range(last + 1)))

    def evaluate(parameter: tuple[int, int], point: tuple[int, int]) -> Fraction | int:
        return gap * Fraction(2) ** (point[1] - parameter[1]) if parameter[0] == point[0] else 0

    return FunctionClass.from_function(evaluate, [(-1, 0), *indices], indices)


def create_circle_packing(scale: Fraction) -> list[Vector]:
    """Rational unit vectors in the plane, evenly spread, with inner products below 1 - scale."""
    (scale,) = _parse_positive(scale=scale)
    if scale >= 1:
        raise BadInput(f"scale must be below 1, got {scale}")
    _require_cell_count(5 / scale)
    count = int(pi / asin(sqrt(scale / 2)) * (1 - 1e-6))
    # The tangent of the half angle gives every rational point of the circle.
    slopes = [Fraction(round(tan(pi * (k + 0.25) / count) * 10**9), 10**9) for k in range(count)]
    return [[(1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)] for t in slopes]


def create_sphere_packing(dimension: int, scale: Fraction) -> list[Vector]:
    """Return such a packing in any `dimension`. Above 2 it is greedy, and not maximum."""
    _, scale = _parse_positive(dimension=dimension, scale=scale)
    circle = create_circle_packing(scale)
    if dimension < 3:
        return circle if dimension == 2 else [[Fraction(1)], [Fraction(-1)]]
    packing: list[Vector] = []
    # Each point of the ball below projects to one point of each hemisphere.
    for projection, side in product(list_ball_points(dimension - 1, len(circle)), (1, -1)):
        square = Fraction(sum(x * x for x in projection))
        point = [x / (1 + square) for x in (*(2 * x for x in projection), side * (1 - square))]
        products = (
            sum(a * b for a, b in zip(point, other, strict=True)) for other in packing[::-1]
        )
        if all(value < 1 - scale for value in products):
            packing.append(point)
            _require_cell_count(50 * len(packing) ** 2)
    return packing


def relu_packing(dimension: int, scale: Fraction) -> FunctionClass:
    """Theorem 7's star, after the zero function: each ReLU just exceeds the scale at its point.

    Args:
        dimension: The dimension of the inputs.
        scale: A positive scale.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> relu_packing(2, Fraction(1, 100)).points
    44
    """
    points = create_sphere_packing(dimension, scale)
    products = _create_embedded_class(points, points, "identity")
    bias = max(level for level in products.levels if level < 1)
    return FunctionClass(
        [[0] * len(points), *([max(p - bias, 0) for p in row] for row in products)]
    )


def near_thresholds(size: int, scale: Fraction = Fraction(1)) -> FunctionClass:
    """Section 5.3's matrix: 0 before a function's point, the scale at it, 0.99 of that after.

    Args:
        size: The number of points.
        scale: A positive scale.

    Returns:
        A `FunctionClass` with exact values.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> near_thresholds(3).points
    3
    """
    _, scale = _parse_positive(size=size, scale=scale)
    _require_cell_count(size**2)

    def evaluate(parameter: int, point: int) -> Fraction | int:
        return 0 if point < parameter else scale if point == parameter else scale * 99 / 100

    return FunctionClass.from_function(evaluate, range(size), range(size))
