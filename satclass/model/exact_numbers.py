"""Parsing and formatting of exact rational numbers and their square roots."""

import re
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from math import isqrt, lcm
from numbers import Rational
from typing import Any

import numpy as np

from satclass.errors import BadInput

# A longer exponent would create a number with millions of digits.
_LONG_EXPONENT = re.compile(r"e[+-]?[0-9_]{4}", re.IGNORECASE)


def parse_fraction(number: Any, description: str) -> Fraction:
    """Return a number or its text as a fraction. A float is read as it prints: 0.1 is 1/10.

    Raises:
        BadInput: `number` is not a finite number. The message starts with `description`.
    """
    if type(number) is Fraction:
        return number
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, np.bool_):
        return Fraction(int(number))
    text = str(number).strip()
    if _LONG_EXPONENT.search(text):
        raise BadInput(f"{description} must have an exponent of at most 3 digits, got {text!r}")
    try:
        return Fraction(text)
    except (ValueError, ZeroDivisionError):
        actual = repr(text) if text and number is not None else "an empty value"
        raise BadInput(f"{description} must be a finite number, got {actual}") from None


def format_number(number: Fraction) -> str:
    """Return `number` as a decimal if that terminates, and otherwise as a fraction."""
    max_decimals = number.denominator.bit_length()
    if 10**max_decimals % number.denominator:
        return str(number)
    digits = str(abs(number) * 10**max_decimals).zfill(max_decimals + 1)
    return "-" * (number < 0) + f"{digits[:-max_decimals]}.{digits[-max_decimals:]}".rstrip(
        "0"
    ).rstrip(".")


def format_root(square: Fraction) -> str:
    """Return the exact square root of `square`: "0.35" or "sqrt(0.5)"."""
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    return format_number(root) if root**2 == square else f"sqrt({format_number(square)})"


def format_root_rounded_up(square: Fraction, digit_count: int = 4) -> str:
    """Return the square root of `square`, rounded up to `digit_count` significant digits."""
    context = Context(digit_count, ROUND_CEILING)
    root = context.divide(square.numerator, square.denominator).sqrt(context)
    # Decimal rounds a root to the nearest, whatever the context says.
    return f"{root if Fraction(root) ** 2 >= square else root.next_plus(context):g}"


def parse_squared_length(length: Any, description: str) -> Fraction:
    """Return the square of a scale or a radius, which may be in the form of `format_root`."""
    root = re.fullmatch(r"\s*sqrt\((.*)\)\s*", length) if isinstance(length, str) else None
    number = parse_fraction(root[1] if root else length, description)
    if number < 0:
        raise BadInput(f"{description} must be non-negative, got {length}")
    return number if root else number**2


def scale_to_integers(rows: Sequence[Sequence[Fraction]]) -> tuple[np.ndarray, int]:
    """Return `rows` times their common denominator, as Python integers, and that denominator."""
    denominator = lcm(*{cell.denominator for row in rows for cell in row})
    scaled = [[cell.numerator * (denominator // cell.denominator) for cell in row] for row in rows]
    return np.array(scaled, dtype=object), denominator
