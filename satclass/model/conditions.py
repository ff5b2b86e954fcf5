"""The syntax tree of conditions. `condition_parser` builds it, and `str` gives the stored form.

A comparison of two linear expressions is a `Comparison`, which reductions can reason about. Any
other condition is an `Operation`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from satclass.errors import BadInput
from satclass.model.measure_registry import (
    MEASURE_SPECS,
    PROPERTY_SPECS,
    MeasureSpec,
    PropertySpec,
    UserMeasureSpec,
    resolve_measure_name,
)
from satclass.model.name_suggestions import create_unknown_measure_error

Number = int | Fraction
COMPARISON_OPERATORS = ("<=", ">=", "==", "!=", "<", ">")
_PRECEDENCE = {"=>": 1, "or": 2, "and": 3, "not": 4, "+": 6, "-": 6, "*": 7, "/": 7, "^": 9}
_PRECEDENCE |= dict.fromkeys(COMPARISON_OPERATORS, 5)
_ATOMIC_PRECEDENCE = 10


@dataclass(frozen=True)
class MeasureRef:
    """A measure as a condition names it: vcd, patterns-3, edim@zeros."""

    name: str
    size: int | None = None
    base: str | None = None
    #: For a user-defined measure, its declaration at the time that it was named.
    declaration: UserMeasureSpec | None = None

    @classmethod
    def parse(cls, text: str) -> "MeasureRef":
        word, at_sign, base = (part.strip() for part in text.lower().partition("@"))
        name, size = split_size(word)
        if (name := resolve_measure_name(name)) not in MEASURE_SPECS:
            raise create_unknown_measure_error("measure", word, MEASURE_SPECS)
        measure = cls(name, size, base if at_sign else None, MEASURE_SPECS[name].declaration)
        check_size(name, size, measure.spec.takes_size)
        if at_sign and not measure.spec.takes_base:
            names = ", ".join(name for name, spec in MEASURE_SPECS.items() if spec.takes_base)
            raise BadInput(f"{name} takes no base, got @{base}: only {names} do")
        if at_sign and not re.fullmatch("zeros|ones|[01]+", base):
            raise BadInput(f"the base in {text.strip()!r} must be zeros, ones or a row of bits")
        return measure

    @property
    def spec(self) -> MeasureSpec:
        return self.declaration.to_spec(self.name) if self.declaration else MEASURE_SPECS[self.name]

    def restrict(self, point_indices: Iterable[int], point_count: int) -> "MeasureRef":
        """Return the same measure on some of the points."""
        base = self.get_base_row(point_count)
        return replace(self, base=base and "".join(base[index] for index in point_indices))

    def get_base_row(self, point_count: int) -> str | None:
        named_rows = {"zeros": "0" * point_count, "ones": "1" * point_count}
        row = named_rows.get(self.base or "", self.base)
        if row is not None and len(row) != point_count:
            raise BadInput(f"the base of {self} has {len(row)} labels, for {point_count} points")
        return row

    def __str__(self) -> str:
        return _format_with_size(self.name, self.size) + (f"@{self.base}" if self.base else "")


CONCEPTS, VCD, TSMIN = MeasureRef("concepts"), MeasureRef("vcd"), MeasureRef("tsmin")


@dataclass(frozen=True)
class Property:
    name: str
    size: int | None = None
    negated: bool = False

    @property
    def spec(self) -> PropertySpec:
        return PROPERTY_SPECS[self.name]

    def __str__(self) -> str:
        return "not " * self.negated + _format_with_size(self.name, self.size)


@dataclass(frozen=True)
class Operation:
    """An operator, "min", "max" or "points", applied to its operands."""

    operator: str
    operands: tuple["Expression", ...] = ()

    def __str__(self) -> str:
        if self.operator not in _PRECEDENCE:
            arguments = ",".join(map(str, self.operands))
            return f"{self.operator}({arguments})" if arguments else self.operator
        # Each operand gets parentheses unless it binds tighter, or is the left one of its own kind.
        texts = []
        for index, operand in enumerate(self.operands):
            is_left = index == 0 and self.operator in ("+", "-", "*", "/")
            is_bare = _get_precedence(operand) + is_left > _PRECEDENCE[self.operator]
            texts.append(str(operand) if is_bare else f"({operand!s})")
        # A spaced minus cannot be mistaken for the hyphen in a name.
        is_spaced = self.operator in ("-", "and", "or", "=>")
        return (f" {self.operator} " if is_spaced else self.operator).join(texts)


POINTS = Operation("points")
Expression = Number | MeasureRef | Property | Operation


def _get_precedence(expression: Expression) -> int:
    if isinstance(expression, Operation):
        return _PRECEDENCE.get(expression.operator, _ATOMIC_PRECEDENCE)
    if isinstance(expression, Property) and expression.negated:
        return _PRECEDENCE["not"]
    if isinstance(expression, Number) and (expression < 0 or expression.denominator > 1):
        return _PRECEDENCE["-"]
    return _ATOMIC_PRECEDENCE


@dataclass(frozen=True)
class LinearExpression:
    """coefficient * measure + offset, with coefficient > 0. A constant has no measure."""

    measure: MeasureRef | None = None
    coefficient: int = 1
    offset: int = 0

    @classmethod
    def from_expression(cls, expression: Expression) -> "LinearExpression | None":
        match expression:
            case int():
                return cls(offset=expression)
            case MeasureRef():
                return cls(expression)
            case Operation("*", (int(coefficient), MeasureRef() as measure)) if coefficient > 0:
                return cls(measure, coefficient)
            case Operation("+" | "-" as sign, (left, int(offset))):
                linear = cls.from_expression(left)
                if linear and linear.measure and not linear.offset:
                    return replace(linear, offset=offset if sign == "+" else -offset)
        return None

    def to_expression(self) -> Expression:
        expression: Expression | None = self.measure
        if expression is None:
            return self.offset
        if self.coefficient != 1:
            expression = Operation("*", (self.coefficient, expression))
        if self.offset:
            return Operation("+" if self.offset > 0 else "-", (expression, abs(self.offset)))
        return expression

    def __str__(self) -> str:
        if self.measure is None:
            return str(self.offset)
        coefficient = f"{self.coefficient}*" if self.coefficient != 1 else ""
        return f"{coefficient}{self.measure}" + (f"{self.offset:+}" if self.offset else "")


@dataclass(frozen=True)
class Inequality:
    """larger >= smaller + gap, where gap is 1 for a strict comparison of integers."""

    larger: LinearExpression
    smaller: LinearExpression
    gap: int

    def get_min_larger(self, smaller_value: int) -> int:
        """Return the least value of the larger measure. A constant counts as a measure of 0."""
        total = self.smaller.coefficient * smaller_value + self.smaller.offset + self.gap
        return -((self.larger.offset - total) // self.larger.coefficient)

    def get_max_smaller(self, larger_value: int) -> int:
        """Return the greatest value of the smaller measure."""
        total = self.larger.coefficient * larger_value + self.larger.offset - self.gap
        return (total - self.smaller.offset) // self.smaller.coefficient

    def to_comparison(self) -> "Comparison":
        return Comparison(self.larger, ">" if self.gap else ">=", self.smaller)

    def __str__(self) -> str:
        return str(self.to_comparison())


@dataclass(frozen=True)
class Comparison:
    left: LinearExpression
    operator: str
    right: LinearExpression

    def to_inequalities(self) -> list[Inequality]:
        gap = int(self.operator in ("<", ">"))
        above = [Inequality(self.left, self.right, gap)] if "<" not in self.operator else []
        below = [Inequality(self.right, self.left, gap)] if ">" not in self.operator else []
        return above + below

    def to_expression(self) -> Operation:
        return Operation(self.operator, (self.left.to_expression(), self.right.to_expression()))

    @property
    def measures(self) -> list[MeasureRef]:
        return [side.measure for side in (self.left, self.right) if side.measure]

    def __str__(self) -> str:
        return f"{self.left}{self.operator}{self.right}"


Condition = Comparison | Property | Operation
_OPPOSITES = {"<=": ">", ">=": "<", "==": "!=", ">": "<=", "<": ">=", "!=": "=="}


def to_expression(condition: Condition | Expression) -> Expression:
    return condition.to_expression() if isinstance(condition, Comparison) else condition


def split_conditions(expression: Expression) -> Iterator[Condition]:
    """Yield the conjuncts of a Boolean expression, each as a `Comparison` where it is linear."""
    if isinstance(expression, Property):
        yield expression
        return
    assert isinstance(expression, Operation)
    if expression.operator == "and":
        for operand in expression.operands:
            yield from split_conditions(operand)
        return
    if expression.operator in COMPARISON_OPERATORS and expression.operator != "!=":
        left, right = map(LinearExpression.from_expression, expression.operands)
        if left and right and (left.measure or right.measure):
            yield Comparison(left, expression.operator, right)
            return
    yield expression


def negate(expression: Expression) -> Expression:
    """Return the negation of a Boolean expression, with "not" on properties only."""
    if isinstance(expression, Property):
        return replace(expression, negated=not expression.negated)
    assert isinstance(expression, Operation)
    operator, operands = expression.operator, expression.operands
    if operator == "=>":
        return join_operands("and", [operands[0], negate(operands[1])])
    if operator in _OPPOSITES:
        return Operation(_OPPOSITES[operator], operands)
    return join_operands("or" if operator == "and" else "and", map(negate, operands))


def join_operands(operator: str, operands: Iterable[Expression]) -> Expression:
    """Return the flattened "and" or "or" of one or more operands."""
    flattened: list[Expression] = []
    for operand in operands:
        if isinstance(operand, Operation) and operand.operator == operator:
            flattened += operand.operands
        else:
            flattened.append(operand)
    return Operation(operator, tuple(flattened)) if len(flattened) > 1 else flattened[0]


def iterate_nodes(expression: Condition | Expression) -> Iterator[Expression]:
    """Yield an expression and all its subexpressions, from left to right."""
    yield (expression := to_expression(expression))
    for operand in expression.operands if isinstance(expression, Operation) else ():
        yield from iterate_nodes(operand)


def list_measures(*expressions: Condition | Expression) -> list[MeasureRef]:
    nodes = (node for expression in expressions for node in iterate_nodes(expression))
    return list(dict.fromkeys(node for node in nodes if isinstance(node, MeasureRef)))


def list_properties(*expressions: Condition | Expression) -> list[Property]:
    nodes = (node for expression in expressions for node in iterate_nodes(expression))
    return list(dict.fromkeys(node for node in nodes if isinstance(node, Property)))


def split_size(word: str) -> tuple[str, int | None]:
    """Split "patterns-3" into the name and the size."""
    word = re.sub("[ _]", "-", word)
    match = re.fullmatch("(.*)-([0-9]{1,18})", word)
    return (match[1], int(match[2])) if match else (word, None)


def check_size(name: str, size: int | None, takes_size: bool) -> None:
    if takes_size and size is None:
        raise BadInput(f"{name} needs a size, as in {name}-3")
    if size is not None and not takes_size:
        raise BadInput(f"{name} takes no size, got {name}-{size}")


def _format_with_size(name: str, size: int | None) -> str:
    return name if size is None else f"{name}-{size}"
