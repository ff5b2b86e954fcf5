"""Evaluation of conditions and objectives, in the form that records store."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

from .errors import CheckError

Number = int | Fraction
_MAX_POWER_BITS = 100_000
_NAME = re.compile(
    r"(?!(?:not|and|or) |(?:min|max)\()(?<![a-z0-9])"
    r"(?:(?:patterns|uniform)-\d+|[a-z][a-z0-9]*(?:-[a-z][a-z0-9]*)*(?:@[a-z01]+)?)"
)
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: Fraction},
    **{ast.LtE: operator.le, ast.GtE: operator.ge, ast.Lt: operator.lt, ast.Gt: operator.gt},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne},
}


def list_names(text: str) -> list[str]:
    """Return the measures and properties in a condition or an objective, and "points"."""
    return list(dict.fromkeys(_NAME.findall(text)))


@lru_cache(maxsize=256)
def _parse_expression(text: str) -> ast.expr:
    """Each name becomes a string, and "a => b" becomes a conditional expression."""
    source = _NAME.sub(r'"\g<0>"', text).replace("^", "**").replace("=>", "if _ else")
    try:
        return ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, ValueError):
        raise CheckError(f"cannot parse the condition {text!r}") from None


def evaluate_expression(text: str, values: Mapping[str, Any]) -> Any:
    """Return the exact value of `text`, given that of each name in it."""

    def evaluate(node: ast.expr) -> Any:
        match node:
            case ast.Constant(str(name)):
                return values[name]
            case ast.Constant(int(number)):
                return number
            case ast.BoolOp(connective, operands):
                return (all if isinstance(connective, ast.And) else any)(map(evaluate, operands))
            case ast.IfExp(_, premise, conclusion):
                return not evaluate(premise) or evaluate(conclusion)
            case ast.UnaryOp(ast.Not(), operand):
                return not evaluate(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -evaluate(operand)
            case ast.Compare(left, symbols, comparators):
                sides = pairwise(map(evaluate, [left, *comparators]))
                return all(
                    _OPERATORS[type(s)](*pair) for s, pair in zip(symbols, sides, strict=True)
                )
            case ast.BinOp(base, ast.Pow(), exponent):
                return _compute_power(Fraction(evaluate(base)), Fraction(evaluate(exponent)))
            case ast.BinOp(left, symbol, right):
                return _OPERATORS[type(symbol)](evaluate(left), evaluate(right))
            case ast.Call(ast.Name("min" | "max" as name), arguments):
                return (min if name == "min" else max)(map(evaluate, arguments))
        raise CheckError(f"cannot evaluate the condition {text!r}")

    value = evaluate(_parse_expression(text))
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


def _compute_power(base: Fraction, exponent: Fraction) -> Fraction:
    bit_count = (max(abs(base.numerator), base.denominator) - 1).bit_length()
    if exponent.denominator != 1 or (base == 0 and exponent < 0):
        raise CheckError(f"the power ({base})^({exponent}) is not a rational number")
    if bit_count * abs(exponent) > _MAX_POWER_BITS:
        raise CheckError(f"a power exceeds 2^{_MAX_POWER_BITS}")
    return base**exponent.numerator


def parse_number(value: int | str | None) -> Any:
    """Convert a JSON value. A fraction is stored as a string such as "3/2"."""
    if isinstance(value, str) and re.fullmatch("-?[0-9]+/[1-9][0-9]*", value):
        return Fraction(value)
    if value is not None and type(value) is not int:
        raise CheckError(f"expected an integer or a fraction, got {value!r}")
    return value


def serialize_number(value: Number | None) -> int | str | None:
    return str(value) if isinstance(value, Fraction) else value
