"""Real-valued classes: Definitions 1, 2, 3 and 5 of the eluder paper, in exact fractions.

A table is a list of rows, one for each function. A *gap* is the difference of two rows, and scales
are given by their squares. Rows and points count from 0.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm
from operator import mul

from .errors import CheckError

Row = Sequence[Fraction | int]
Table = Sequence[Row]


def _compute_gap(first: Row, second: Row) -> tuple[Fraction | int, ...]:
    return tuple(a - b for a, b in zip(first, second, strict=True))


def _get_constrained_points(
    name: str, points: Sequence[int], i: int
) -> tuple[Sequence[int], Sequence[int]]:
    """Return the points where gap `i` must exceed the scale, and those where its norm must not."""
    large = points[i:] if name == "tdim" else points[i : i + 1]
    return large, [*points[:i], *(points[i + 1 :] if name == "sdim" else ())]


def _is_valid_gap(
    gap: Row, large: Sequence[int], small: Sequence[int], squared_scale: Fraction
) -> bool:
    return (
        all(gap[x] ** 2 > squared_scale for x in large)
        and sum(gap[x] ** 2 for x in small) <= squared_scale
    )


def check_sequence(
    name: str, steps: Sequence[tuple[int, Row, Row]], squared_scale: Fraction
) -> None:
    """Each step is a point, its function, and the base (for pair-edim, the second function)."""
    points = [point for point, _, _ in steps]
    if name != "pair-edim" and len({tuple(base) for _, _, base in steps}) > 1:
        raise CheckError(f"the base changes within the witness of {name}")
    for i, (_, function, base) in enumerate(steps):
        if not _is_valid_gap(
            _compute_gap(function, base), *_get_constrained_points(name, points, i), squared_scale
        ):
            raise CheckError(f"step {i + 1} of the witness of {name} fails the definition")


def _compute_max_length(name: str, gaps: Table, squared_scale: Fraction) -> int:
    """Extend every witness by every point. Only tdim depends on the order of the prefix."""
    sequences: list[tuple[int, ...]] = [()]
    while True:
        longer: dict[object, tuple[int, ...]] = {}
        for points in (
            (*prefix, x) for prefix in sequences for x in range(len(gaps[0])) if x not in prefix
        ):
            key = points if name == "tdim" else frozenset(points)
            constraints = (
                _get_constrained_points(name, points, i) for i in reversed(range(len(points)))
            )
            if key not in longer and all(
                any(_is_valid_gap(g, *r, squared_scale) for g in gaps) for r in constraints
            ):
                longer[key] = points
        if not longer:
            return len(sequences[0])
        sequences = list(longer.values())


def compute_scaled_value(
    name: str, table: Table, squared_scale: Fraction, exact: bool, base: Row | None = None
) -> int:
    """edim, sdim, tdim or pair-edim; unless `exact`, the largest value at this scale or above."""
    if name == "pair-edim":
        gap_tables = [[_compute_gap(*pair) for pair in combinations([table[0], *table], 2)]]
    else:
        gap_tables = [
            [_compute_gap(row, base_row) for row in table]
            for base_row in ([base] if base else table)
        ]
    best = 0
    for gaps in gap_tables:
        squares = {Fraction(cell) ** 2 for gap in gaps for cell in gap}
        # A witness stays valid as the scale rises to just below the next gap. Sums of squares
        # differ by at least 1 / their common denominator.
        epsilon = Fraction(1, 2 * lcm(*(level.denominator for level in squares)))
        higher_levels = (
            []
            if exact
            else [level - epsilon for level in squares if level - epsilon > squared_scale]
        )
        best = max(
            best,
            *(_compute_max_length(name, gaps, level) for level in [squared_scale, *higher_levels]),
        )
    return best


def check_embedding(
    table: Table, weights: Table, features: Table, activation: Callable[[Fraction], Fraction | int]
) -> None:
    """Raise CheckError unless each cell of `table` is `activation`(weight . feature)."""
    if (len(weights), len(features)) != (len(table), len(table[0])):
        raise CheckError("an embedding needs a vector for each function and each point")
    if len({len(vector) for vector in (*weights, *features)}) > 1:
        raise CheckError("the vectors of an embedding must have equal lengths")
    for f, (row, weight) in enumerate(zip(table, weights, strict=True), 1):
        for x, (cell, feature) in enumerate(zip(row, features, strict=True), 1):
            actual = activation(Fraction(sum(map(mul, weight, feature))))
            if actual != cell:
                raise CheckError(
                    f"function {f} is {cell} at point {x}; the embedding gives {actual}"
                )


def check_invertible(matrix: Sequence[Sequence[int]], modulus: int) -> None:
    """Raise CheckError unless Gaussian elimination succeeds modulo `modulus`."""
    rows = [[cell % modulus for cell in row] for row in matrix]
    while rows:
        pivot = next((row for row in rows if gcd(row[0], modulus) == 1), None)
        if pivot is None:
            raise CheckError("the submatrix is not shown to be invertible")
        rows.remove(pivot)
        rows = [
            [(a * pivot[0] - b * row[0]) % modulus for a, b in zip(row, pivot, strict=True)][1:]
            for row in rows
        ]
