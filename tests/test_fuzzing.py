"""Fuzzed input gives a result or a satclass error, and corrupted input is never accepted."""

import json
from functools import cache

import brute
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import satclass as sc
from satclass import checker
from satclass.decoder import store
from satclass.model.condition_parser import parse_conditions
from satclass.symmetry.group import Group

WORDS = (
    "vcd rtd edim patterns- uniform- not ample @ zeros 01 <= > == ≥ != * + - , 0 3 99999999999 ²"
)
CYCLES = "( ) (1,2) (3,-3) , ; - 0 1 4 5 99999999999999999999 rotation complement ٣ [ 1.5"
PROOF_TOKENS = "0 1 -1 2 -2 3 4 d c x 1e3 -0 00"
PROOF_LINES = st.lists(st.sampled_from(PROOF_TOKENS.split()), max_size=6).map(
    lambda tokens: " ".join([*tokens, "0"]).encode()
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 6)
    | st.floats()
    | st.text("01vcd<=>(,) -", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


def create_text_strategy(words):
    return st.lists(st.sampled_from([*words.split(), " "]), max_size=9).map("".join)


@settings(max_examples=500)
@given(create_text_strategy(WORDS))
@example("3*rtd-1 > edim@01+patterns-3, not ample, uniform-3")
def test_conditions_round_trip(text):
    try:
        conditions = parse_conditions(text)
    except sc.BadInput:
        return
    assert parse_conditions(list(map(str, conditions))) == conditions


@settings(max_examples=500)
@given(create_text_strategy(CYCLES))
@example("(1,2)(3,-3); rotation")
def test_groups_round_trip(text):
    try:
        group = Group.parse(text, 4)
    except sc.BadInput:
        return
    assert Group.parse(str(group), 4).elements == group.elements


@cache
def create_record_json(record_type):
    questions = {
        "unsat": {"conditions": "vcd<=1, nctd>=2"},
        "optimum": {"conditions": "vcd<=1", "maximize": "concepts", "symmetry": "(1,2)"},
        "all": {"conditions": "tsmin>=2", "all": True},
    }
    return json.dumps(sc.search(points=3, **questions[record_type]).to_json())


@pytest.mark.parametrize("record_type", ["unsat", "optimum", "all"])
def test_unedited_record_verifies(record_type, tmp_path):
    """Without this, the fuzz test below would pass if `verify` rejected every record."""
    path = tmp_path / "record.json"
    path.write_text(create_record_json(record_type))
    assert sc.verify(path)


@pytest.mark.parametrize("record_type", ["unsat", "optimum", "all"])
@settings(max_examples=120)
@given(data=st.data(), value=VALUES)
def test_edited_record_is_rejected_or_still_valid(record_type, tmp_path_factory, data, value):
    container = edited = json.loads(create_record_json(record_type))
    while True:
        key = data.draw(
            st.sampled_from(
                list(container) if isinstance(container, dict) else range(len(container))
            )
        )
        if not (isinstance(container[key], dict | list) and container[key]) or not data.draw(
            st.integers(0, 4)
        ):
            break
        container = container[key]
    container[key] = value
    path = tmp_path_factory.mktemp("edited") / "record.json"
    path.write_text(json.dumps(edited))
    if sc.verify(path):
        record, original = store.load_record(path), json.loads(create_record_json(record_type))
        assert record.summary() == {key: original[key] for key in record.summary()}
        assert record.status == brute.compute_status(record.question.with_objective_bound(None))
        assert sc.table(path)


@settings(max_examples=300)
@given(st.lists(PROOF_LINES | create_text_strategy(PROOF_TOKENS).map(str.encode), max_size=4))
@example([b"-2 0", b"0"])
@example([b"4 -2 0 0", b"5 0 4 1 2 0"])
def test_no_text_proves_a_satisfiable_formula(lines):
    for check in (checker.check_lrat, checker.check_drup):
        with pytest.raises(checker.CheckError):
            check([[1, 2], [-1, 2], [1, -2]], lines)
