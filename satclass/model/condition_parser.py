"""The parser of conditions and objectives. The syntax is in docs/questions.md.

Names are replaced by placeholders and operators by Python's, and `ast` builds the tree. Nothing is
evaluated as Python.
"""

import ast
import re
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice, pairwise

from satclass.errors import BadInput, TooLarge
from satclass.model.conditions import (
    COMPARISON_OPERATORS,
    POINTS,
    Condition,
    Expression,
    MeasureRef,
    Number,
    Operation,
    Property,
    check_size,
    iterate_nodes,
    join_operands,
    list_measures,
    negate,
    split_conditions,
    split_size,
    to_expression,
)
from satclass.model.evaluation import evaluate_bounds, is_condition, normalize_number
from satclass.model.measure_registry import (
    MEASURE_SPECS,
    PROPERTY_ALIASES,
    PROPERTY_SPECS,
    list_measure_names,
    resolve_measure_name,
)
from satclass.model.name_suggestions import FOREIGN_NAMES, create_unknown_measure_error

MAX_NESTING_DEPTH = 30
MAX_TOKEN_COUNT = 400
# "a => b" becomes a conditional expression, which binds weakest and associates to the right.
_SYMBOLS = {"=>": "if _ else", "⇒": "if _ else", "^": "**", "=": "==", "≤": "<=", "≥": ">="}
_SYMBOLS |= {"≠": "!="} | {s: s for s in (*COMPARISON_OPERATORS, "**", *"+-*/(),")}
_OPERATORS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"},
    **{ast.LtE: "<=", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.Gt: ">"},
    **{ast.And: "and", ast.Or: "or"},
}
_NUMBER = r"[0-9]{1,18}(?:\.[0-9]{1,18})?(?![0-9.])"


def parse_conditions(conditions: str | Iterable[str]) -> tuple[Condition, ...]:
    """Parse conditions between commas or line breaks, from one string or several."""
    text = conditions if isinstance(conditions, str) else ",".join(conditions)
    registry_key = tuple((name, spec.declaration) for name, spec in MEASURE_SPECS.items())
    parts = (_parse_condition(part, registry_key) for part in _split_at_commas(text))
    return tuple(dict.fromkeys(chain.from_iterable(parts)))


@lru_cache(maxsize=4096)
def _parse_condition(text: str, registry_key: Hashable) -> tuple[Condition, ...]:
    """The records of a directory repeat their conditions. A registration changes the key."""
    return tuple(split_conditions(_Parser(text).parse_boolean()))


def parse_objective(text: str) -> Expression:
    """Parse a measure, or an arithmetic expression over measures."""
    objective = _Parser(text).parse_number()
    if not list_measures(objective):
        raise BadInput(f"the objective {text!r} names no measure")
    return objective


def negate_conditions(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Return conditions that a class meets exactly if it violates one of `conditions`."""
    return tuple(split_conditions(negate(join_operands("and", map(to_expression, conditions)))))


def _split_at_commas(text: str) -> Iterator[str]:
    depth, start = 0, 0
    for index, character in enumerate(f"{text},"):
        depth += (character == "(") - (character == ")")
        if (character in ",\n" and depth <= 0) or index == len(text):
            if part := text[start:index].strip():
                yield part
            start = index + 1


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = " ".join(text.lower().split())
        self._leaves: dict[str, Expression] = {}
        tokens = list(islice(self._tokenize(), MAX_TOKEN_COUNT + 1))
        if len(tokens) > MAX_TOKEN_COUNT:
            raise TooLarge(f"a condition can have at most {MAX_TOKEN_COUNT} tokens")
        try:
            self._tree = ast.parse(" ".join(tokens), mode="eval").body
        except SyntaxError:
            raise self._create_error(
                "an operand, an operator or a parenthesis is missing"
            ) from None

    def parse_boolean(self) -> Expression:
        return self._convert(self._tree, 0, is_boolean=True)

    def parse_number(self) -> Expression:
        return self._convert(self._tree, 0, is_boolean=False)

    def _create_error(self, reason: str) -> BadInput:
        return BadInput(f"cannot parse {self._text[:80]!r}: {reason}")

    def _tokenize(self) -> Iterator[str]:
        # The longest name wins, so "dual-vcd" is a name and "rtd-vcd" is a difference.
        names = sorted([*list_measure_names(), *PROPERTY_ALIASES, *PROPERTY_SPECS], key=len)[::-1]
        name_pattern = "|".join(name.replace("-", "[-_ ]") for name in names)
        token = re.compile(
            rf" ?(?:(?P<number>{_NUMBER})"
            r"|(?P<keyword>(?:and|or|not)\b(?![-_]\w)|(?:min|max)(?= ?\())"
            rf"|(?P<name>{name_pattern})(?![a-z0-9]|_[a-z])"
            r"|(?P<word>[a-z][a-z0-9_]*(?:-[a-z][a-z0-9_]*)*)"
            r"|(?P<symbol>[<>=!]+|\*\*|.))"
        )
        position, is_after_number = 0, False
        while match := token.match(self._text, position):
            position, text = match.end(), match[match.lastgroup or 0]
            if match["keyword"]:
                yield text
            elif match["symbol"]:
                if text not in _SYMBOLS:
                    raise self._create_error(
                        f"unknown operator {text!r}; to compare, use <=, >=, <, >, == or !="
                    )
                yield _SYMBOLS[text]
            else:
                leaf: Expression
                if match["number"]:
                    leaf = normalize_number(Fraction(text))
                else:
                    leaf, position = self._read_name(match)
                    # "2 vcd" is a product, but "vcd<=2 tsmin>=3" must not become a chain.
                    if is_after_number and len(re.findall("[<>=≤≥]+", self._text)) > 1:
                        raise self._create_error(f"write a comma, and, or * before {text!r}")
                    if is_after_number:
                        yield "*"
                self._leaves[f"_{position}"] = leaf
                yield f"_{position}"
            is_after_number = bool(match["number"])

    def _read_name(self, match: re.Match[str]) -> tuple[Expression, int]:
        """Return the measure or property that starts at `match`, and the position after it."""
        if word := match["word"]:
            if word == "points" or word.startswith("points-"):
                return POINTS, match.start("word") + len("points")
            raise create_unknown_measure_error("name", word, [*MEASURE_SPECS, *PROPERTY_SPECS])
        name, position = split_size(match["name"])[0], match.end()
        rest = re.match(r"-[a-z][a-z0-9-]*", self._text[position:])
        if rest and name + rest[0] in FOREIGN_NAMES:
            raise create_unknown_measure_error("name", name + rest[0], MEASURE_SPECS)
        name = resolve_measure_name(name)
        name = name if name in MEASURE_SPECS else PROPERTY_ALIASES.get(name, name)
        spec = MEASURE_SPECS.get(name) or PROPERTY_SPECS[name]
        size_pattern = r"[-_ ]([0-9]{1,18})" if spec.takes_size else "(?!)()"
        suffix = re.compile(rf"(?:{size_pattern})?( ?@ ?\w*)?").match(self._text, position)
        assert suffix is not None
        if name in MEASURE_SPECS:
            return MeasureRef.parse(name + suffix[0]), suffix.end()
        size = None if suffix[1] is None else int(suffix[1])
        check_size(name, size, spec.takes_size)
        return Property(name, size), suffix.end(1) if suffix[1] else position

    def _convert(self, node: ast.expr, depth: int, is_boolean: bool) -> Expression:
        if depth > MAX_NESTING_DEPTH:
            raise TooLarge(f"a condition can be nested at most {MAX_NESTING_DEPTH} deep")

        def convert_boolean(child: ast.expr) -> Expression:
            return self._convert(child, depth + 1, is_boolean=True)

        def convert_number(child: ast.expr) -> Expression:
            return self._convert(child, depth + 1, is_boolean=False)

        expression: Expression
        match node:
            case ast.Name(name) if name in self._leaves:
                expression = self._leaves[name]
            case ast.BoolOp(operator, values):
                expression = join_operands(_OPERATORS[type(operator)], map(convert_boolean, values))
            case ast.Tuple([_, *_] as values):
                expression = join_operands("and", map(convert_boolean, values))
            case ast.IfExp(_, premise, conclusion):
                expression = Operation(
                    "=>", (convert_boolean(premise), convert_boolean(conclusion))
                )
            case ast.UnaryOp(ast.Not(), operand):
                expression = negate(convert_boolean(operand))
            case ast.UnaryOp(sign, operand):
                expression = convert_number(operand)
                if isinstance(sign, ast.USub):
                    expression = self._fold(Operation("-", (0, expression)))
            case ast.Compare(left, operators, comparators):
                sides = pairwise(map(convert_number, [left, *comparators]))
                symbols = (_OPERATORS[type(operator)] for operator in operators)
                expression = join_operands("and", map(Operation, symbols, sides))
                if not list_measures(expression) and POINTS not in iterate_nodes(expression):
                    raise self._create_error("a comparison names no measure")
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                operands = convert_number(left), convert_number(right)
                expression = self._fold(Operation(_OPERATORS[type(operator)], operands))
            case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as arguments, []):
                expression = Operation(name, tuple(map(convert_number, arguments)))
            case _:
                raise self._create_error("an operator is missing, or min or max lacks an argument")
        if is_boolean and not is_condition(expression):
            raise BadInput(
                f"{str(expression)!r} is compared with nothing. A shell takes < and > as "
                f'redirections, so put the conditions in quotes: "{expression}>=3"'
            )
        if not is_boolean and is_condition(expression):
            raise self._create_error(
                f"{expression} is a condition where a number is required; "
                'is a comma or "and" missing?'
            )
        return expression

    def _fold(self, operation: Operation) -> Expression:
        """Evaluate a negation or quotient of constants, so that a number prints as it parses."""
        left, right = operation.operands
        if operation.operator == "/" and (not isinstance(right, Number) or right == 0):
            raise self._create_error("a divisor must be a non-zero number; multiply instead")
        if isinstance(left, Number) and isinstance(right, Number):
            return evaluate_bounds(operation, lambda leaf: (0, 0))[0]
        return operation
