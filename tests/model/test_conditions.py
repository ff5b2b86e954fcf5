"""The syntax of conditions, and their clauses against exhaustive evaluation."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

import satclass as sc
from satclass.checker.conditions import evaluate_expression, list_names
from satclass.encoder.order_encoding import Atom, list_atom_clauses
from satclass.model.condition_parser import negate_conditions, parse_conditions, parse_objective
from satclass.model.question import Question


@pytest.mark.parametrize(
    "text, expected",
    [
        ("VC Dimension ≤ 2", "vcd<=2"),
        ("2vcd + 1 = 3 * rtd-2", "2*vcd+1==3*rtd-2"),
        ("patterns 3<=6\nnot uniform_2", "patterns-3<=6, not uniform-2"),
        ("patterns-3-1>edim @ zeros", "patterns-3-1>edim@zeros"),
        ("2<=vcd<=3", "2<=vcd, vcd<=3"),
        ("edim>max(sdim, tdim), extremal", "edim>max(sdim,tdim), ample"),
        ("concepts>2^vcd", "concepts>2^vcd"),
        ("rtd-vcd>dual-vcd - pbtd", "rtd - vcd>dual-vcd - rtd"),
        ("(ample and vcd==2) => rtd<=2", "ample and vcd==2 => rtd<=2"),
        ("not (maximum or vcd<points)", "not maximum, vcd>=points"),
        ("ample or maximum, rtd!=td", "ample or maximum, rtd!=td"),
        ("vcd>=0.5*(rtd+1)", "vcd>=(1/2)*(rtd+1)"),
        ("-vcd^2>-4", "0 - vcd^2>-4"),
    ],
)
def test_condition_has_a_canonical_form(text, expected):
    conditions = parse_conditions(text)
    assert ", ".join(map(str, conditions)) == expected
    assert parse_conditions(expected) == conditions


@pytest.mark.parametrize(
    "text, message",
    [
        ("vcd<=2 tsmin>=3", "comma"),
        ("vcd+ample>1", "number is required"),
        ("rtd/vcd>1", "divisor"),
        ("vcd=<2", "unknown operator"),
        ("1<2", "names no measure"),
        ("(vcd<2", "parenthesis"),
        ("__import__('os')", "unknown"),
        ("vcd<9^9^9", "limit"),
        ("vcd<" + "min(1," * 40 + "2" + ")" * 40, "nested"),
        ("vcd<" + "vcd+" * 300 + "1", "tokens"),
        ("pdim<=2", "real-valued"),
        ("natarajan<=2", "multiclass"),
        ("union-closed", "not implemented"),
        ("xdim<=2", "choose from"),
        ("tsmn>=3", "did you mean tsmin"),
    ],
)
def test_invalid_condition_names_the_cause(text, message):
    with pytest.raises(sc.BadInput, match=message):
        parse_conditions(text)


def test_objective_is_an_arithmetic_expression():
    assert str(parse_objective("rtd-vcd")) == "rtd - vcd"
    with pytest.raises(sc.BadInput, match="number is required"):
        parse_objective("rtd>vcd")


def create_random_number(random, depth):
    if depth == 0 or random.random() < 0.3:
        return random.choice(["vcd", "rtd", "concepts", "points", "1", "2", "(1/2)", "(-1)"])
    left, right = (create_random_number(random, depth - 1) for _ in "lr")
    forms = ["({}+{})", "({} - {})", "{}*{}", "min({},{})", "max({},{})", "({})^vcd", "2^(rtd-2)"]
    return random.choice(forms).format(left, right)


def create_random_condition(random, depth):
    if depth == 0 or random.random() < 0.3:
        operator = random.choice(["<=", ">=", "<", ">", "==", "!="])
        measure = random.choice(["vcd", "rtd", "concepts"])
        comparison = f"{measure}{operator}{create_random_number(random, 2)}"
        return random.choice([comparison, comparison, comparison, "ample", "not maximum"])
    left, right = (create_random_condition(random, depth - 1) for _ in "lr")
    return random.choice(["({} or {})", "({} and {})", "({} => {})", "(not {})"]).format(
        left, right
    )


@pytest.mark.parametrize("seed", range(60))
def test_clauses_and_negation_match_exhaustive_evaluation(seed):
    text = create_random_condition(Random(seed), 2)
    question = Question.parse(text, 2)
    clauses = list_atom_clauses(question)
    assert parse_conditions(map(str, question.conditions)) == question.conditions
    for numbers in product(range(3), range(3), range(5), (False, True), (False, True)):
        values = dict(zip(("vcd", "rtd", "concepts", "ample", "maximum"), numbers, strict=True))
        values["points"] = 2

        def is_true(atom, values=values):
            if isinstance(atom, Atom):
                return (values[atom.measure.name] >= atom.bound) == atom.positive
            return values[atom.name] != atom.negated

        expected = bool(evaluate_expression(text, values))
        assert all(any(map(is_true, clause)) for clause in clauses) == expected, values
        for conditions, outcome in (
            (question.conditions, expected),
            (negate_conditions(question.conditions), not expected),
        ):
            assert all(evaluate_expression(str(c), values) for c in conditions) == outcome


def test_checker_reads_hyphens_and_fractions():
    text = "patterns-3-1>=dual-vcd - min-sdim+min(edim@01,1/2) and not uniform-2"
    assert list_names(text) == ["patterns-3", "dual-vcd", "min-sdim", "edim@01", "uniform-2"]
    assert evaluate_expression("vcd/2+2^(-1)", {"vcd": 2}) == Fraction(3, 2)
