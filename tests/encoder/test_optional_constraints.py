"""The choice between an optional constraint and lazy clauses."""

from dataclasses import replace

import pytest

import satclass as sc
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.model.measure_registry import register_temporarily
from satclass.model.question import Question, SolverOptions


def test_refutation_of_upper_bound_on_rtd_needs_no_evaluator(tmp_path):
    record = sc.search("rtd<=1, concepts>=7", 5, encoding="lattice", out=tmp_path)
    assert record.evidence == "proof" and record.refutation.config.direct == ("rtd<2",)
    assert not record.evaluators and sc.verify(tmp_path)


def test_large_constraint_is_left_to_lazy_clauses():
    question = Question.parse("concepts<=4, concepts>=4, max-degree<=1, dual-vcd<=3", 24)
    config = select_config(question, SolverOptions())
    assert not config.direct and not encode_question(question, config).is_complete


def test_user_measure_never_gets_builtin_constraint():
    with register_temporarily({}):
        sc.register_measure("mq", len)
        assert sc.search("mq>=7", 3).status == "sat"
        question = Question.parse("mq>=2", 3)
        config = replace(EncodingConfig("lattice"), encodes_filters=True, direct=("mq>=2",))
        with pytest.raises(sc.CheckFailed, match="no optional constraint states mq>=2"):
            encode_question(question, config)
