"""Parsing of conditions, and the hash of a question."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satclass import BadInput
from satclass.model.condition_parser import parse_conditions
from satclass.model.question import Question


@pytest.mark.parametrize(
    "text, canonical",
    [
        ("VCD ≤ 3 ,  TSmin>=5,", "vcd<=3,tsmin>=5"),
        ("3 * RTD > 5vcd", "3*rtd>5*vcd"),
        ("star-number@Zeros = 2", "sdim@zeros==2"),
        ("patterns-3<=6, patterns-3-1>vcd - 1", "patterns-3<=6,patterns-3-1>vcd-1"),
        ("Not Ample, intersection closed, uniform-3", "not ample,intersection-closed,uniform-3"),
    ],
)
def test_conditions_have_canonical_form(text, canonical):
    assert ",".join(map(str, parse_conditions(text))) == canonical


@pytest.mark.parametrize(
    "text, expected_message",
    [
        ("vdc<=3", "unknown name"),
        ("tsmn>=3", "did you mean tsmin"),
        ("tsmin", "quotes"),
        ("vcd=<3", "use <="),
        ("vcd<=3 tsmin>=5", "comma"),
        ("vcd<=", "an operand"),
        ("vcd@zeros<=2", "no base"),
        ("patterns<=2", "needs a size"),
        ("3<4", "no measure"),
    ],
)
def test_invalid_condition_is_rejected(text, expected_message):
    with pytest.raises(BadInput, match=expected_message):
        parse_conditions(text)


MEASURE_TERMS = st.sampled_from(["vcd", "3*rtd", "edim@01", "patterns-3", "2td+1", "tsmin - 9"])
COMPARISONS = st.tuples(
    MEASURE_TERMS,
    st.sampled_from(["<=", "<", "=", ">", ">="]),
    st.sampled_from(["0", "12", "ldim", "2*sdim-1"]),
).map("".join)


@given(st.lists(COMPARISONS, min_size=1, max_size=3, unique=True).map(",".join))
def test_valid_conditions_round_trip(text):
    conditions = parse_conditions(text)
    assert conditions and parse_conditions(map(str, conditions)) == conditions


@given(st.text("vcdrt<=>*+-@01239, ", max_size=14) | COMPARISONS)
def test_arbitrary_text_round_trips_or_raises_bad_input(text):
    try:
        conditions = parse_conditions(text)
    except BadInput:
        return
    assert parse_conditions(map(str, conditions)) == conditions


def test_inequalities_solve_for_either_side():
    (comparison,) = parse_conditions("3*rtd-2>5*vcd+1")
    (inequality,) = comparison.to_inequalities()
    for rtd, vcd in product(range(12), repeat=2):
        holds = 3 * rtd - 2 > 5 * vcd + 1
        assert (
            (rtd >= inequality.get_min_larger(vcd))
            == holds
            == (vcd <= inequality.get_max_smaller(rtd))
        )


def test_question_digest_ignores_notation():
    digest = Question.parse("vcd<=1, tsmin>=2", 3, "rotation").digest
    assert digest == Question.parse("TSMIN >= 2, vc<=1", 3, "(1,2,3)").digest
    assert digest != Question.parse("vcd<=1, tsmin>=2", 3).digest
