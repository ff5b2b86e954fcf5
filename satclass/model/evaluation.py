"""Interval arithmetic on expressions. A condition's bounds are 0 for false and 1 for true."""

import operator
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from satclass.errors import BadInput, TooLarge
from satclass.model.conditions import (
    COMPARISON_OPERATORS,
    POINTS,
    Comparison,
    Condition,
    Expression,
    MeasureRef,
    Number,
    Operation,
    Property,
    iterate_nodes,
    to_expression,
)

MAX_POWER_BITS = 100_000

Bounds = tuple[Number, Number]
#: Gives the bounds of a measure, of a property that is not negated, or of POINTS.
GetBounds = Callable[[Any], Bounds]

_ARITHMETIC: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
}


def normalize_number(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def is_condition(expression: Expression) -> bool:
    if isinstance(expression, Operation):
        return expression.operator in (*COMPARISON_OPERATORS, "and", "or", "=>")
    return isinstance(expression, Property)


def is_integer_valued(expression: Expression) -> bool:
    """Return True only if the expression cannot be a proper fraction."""
    return not any(
        isinstance(node, Fraction)
        or getattr(node, "operator", "") in ("/", "^")
        or getattr(node, "declaration", None)
        for node in iterate_nodes(expression)
    )


def decide_condition(condition: Condition, get_bounds: GetBounds) -> bool | None:
    """Return whether `condition` holds, or None if the bounds do not decide it."""
    lower, upper = evaluate_bounds(to_expression(condition), get_bounds)
    return bool(lower) if lower == upper else None


def requires_negative_value(condition: Condition) -> bool:
    """Return whether `condition` is a constant upper bound on a measure that even 0 violates."""
    return (
        isinstance(condition, Comparison)
        and all(inequality.larger.measure is None for inequality in condition.to_inequalities())
        and not decide_condition(condition, lambda _: (0, 0))
    )


def evaluate_bounds(expression: Expression, get_bounds: GetBounds) -> Bounds:
    """Return bounds on the value of `expression`. They meet if those of all its leaves do."""
    if isinstance(expression, Number):
        return expression, expression
    if isinstance(expression, Property):
        lower, upper = get_bounds(replace(expression, negated=False))
        return (1 - upper, 1 - lower) if expression.negated else (lower, upper)
    if isinstance(expression, MeasureRef) or expression == POINTS:
        return get_bounds(expression)
    symbol = expression.operator
    operands = [evaluate_bounds(operand, get_bounds) for operand in expression.operands]
    if symbol in ("and", "min", "or", "max"):
        select = min if symbol in ("and", "min") else max
        return select(lower for lower, _ in operands), select(upper for _, upper in operands)
    left, right = operands[::-1] if symbol in (">", ">=") else operands
    if symbol == "=>":
        return max(1 - left[1], right[0]), max(1 - left[0], right[1])
    if symbol in ("==", "!="):
        is_certain = left[0] == left[1] == right[0] == right[1]
        is_possible = left[0] <= right[1] and right[0] <= left[1]
        return (+is_certain, +is_possible) if symbol == "==" else (1 - is_possible, 1 - is_certain)
    if symbol in COMPARISON_OPERATORS:
        compare = operator.le if "=" in symbol else operator.lt
        return +compare(left[1], right[0]), +compare(left[0], right[1])
    if symbol == "^":
        values = _list_extreme_powers(expression, left, right)
    else:
        values = [_ARITHMETIC[symbol](*corner) for corner in product(left, right)]
    return normalize_number(min(values)), normalize_number(max(values))


def _list_extreme_powers(expression: Operation, base: Bounds, exponent: Bounds) -> list[Number]:
    if any(end.denominator != 1 for end in exponent):
        raise BadInput(f"the exponent in {expression} must be an integer")
    bases = [*base, 0] if base[0] <= 0 <= base[1] else list(base)
    if 0 in bases and exponent[0] < 0:
        raise BadInput(f"{expression} is undefined where its base is 0 and its exponent negative")
    bit_count = max(max(abs(end.numerator), end.denominator) - 1 for end in bases).bit_length()
    if bit_count * max(-exponent[0], exponent[1]) > MAX_POWER_BITS:
        raise TooLarge(f"{expression} can exceed the limit of 2^{MAX_POWER_BITS} on a power")
    powers: list[Number] = [Fraction(end) ** int(power) for end, power in product(bases, exponent)]
    if base[0] < 0 and exponent[0] != exponent[1]:
        # The sign alternates with the exponent, so only the magnitude is monotone.
        powers += [-power for power in powers]
    return powers
