"""Conditions on user-defined measures, and relations between built-in ones."""

from fractions import Fraction

import brute
import pytest

import satclass as sc
from satclass.encoder.lazy_clauses import parse_cuts
from satclass.model import measure_registry
from satclass.model.conditions import MeasureRef
from satclass.model.evaluation import requires_negative_value
from satclass.model.question import Question
from satclass.model.relations import RELATIONS, is_at_most
from satclass.runner.census import tuning as census_tuning
from satclass.symmetry.group import Group


@pytest.fixture(autouse=True)
def restore_registry():
    with measure_registry.register_temporarily({}):
        yield


def compute_density(concepts):
    codes = sc.ConceptClass.from_any(concepts).codes
    edge_count = sum((a ^ b).bit_count() == 1 for a in codes for b in codes) // 2
    return Fraction(edge_count, len(codes))


@pytest.mark.parametrize("invariant", [False, True])
def test_fractional_optimum_matches_enumeration(invariant, tmp_path):
    sc.register_measure("density", compute_density, invariant=invariant)
    classes = [rows for rows in brute.list_all_classes(3) if sc.vcd(rows) <= 2]
    record = sc.search("vcd<=2", 3, maximize="density", out=tmp_path)
    assert record.optimum == max(map(compute_density, classes)) == Fraction(9, 7)
    assert record.summary()["optimum"] == "9/7" and sc.verify(tmp_path)
    assert sc.search("density>0, density<1", 3).status == "sat"
    assert sc.search("density>vcd or density==1/7", 3).status == "unsat"


@pytest.mark.parametrize("monotone", [False, True])
def test_function_receives_only_classes_that_meet_the_builtin_conditions(monotone):
    def count_concepts(concepts):
        assert sc.vcd(concepts) <= 1
        return len(concepts)

    sc.register_measure("rows", count_concepts, monotone=monotone, invariant=True)
    assert sc.search("vcd<=1", 4, maximize="rows").optimum == 5


def test_user_measure_may_replace_a_later_builtin_name():
    sc.register_measure("cover-size", len, monotone=True)
    assert sc.search("vcd>=2", 2, minimize="cover-size").optimum == 4


@pytest.mark.parametrize("conditions", ["tsmin>rtd", "nctd>rtd"])
def test_proved_relation_refutes_its_negation(conditions, tmp_path):
    record = sc.search(conditions, 6, out=tmp_path, timeout=60)
    assert record.evidence == "proof" and not record.evaluators and sc.verify(tmp_path)
    assert "assumes the proved" in record.sentence()


@pytest.mark.parametrize("smaller, larger", RELATIONS)
def test_relation_holds_on_small_classes(smaller, larger):
    assert is_at_most(MeasureRef(smaller), MeasureRef(larger))
    bases = [""] + ["@010"] * all(MeasureRef(name).spec.takes_base for name in (smaller, larger))
    classes = [rows for point_count in (1, 2, 3) for rows in brute.list_all_classes(point_count)]
    for rows in classes + brute.sample_classes(Group(4), 40):
        for base in bases if len(rows[0]) == 3 else [""]:
            assert brute.compute_value(smaller + base, rows) <= brute.compute_value(
                larger + base, rows
            )


def compute_degree(concepts):
    return max(sum((a ^ b).bit_count() == 1 for b in concepts.codes) for a in concepts.codes)


def test_total_measure_is_refuted_by_counterexamples_outside_the_builtin_conditions(tmp_path):
    sc.register_measure("degree", compute_degree, monotone=True, invariant=True, total=True)
    record = sc.search("concepts>=17", 5, minimize="degree", out=tmp_path)
    # Huang's theorem: the square root of 5, rounded up. A counterexample is a star with 3 edges.
    assert record.optimum == 3 and sc.verify(tmp_path)
    assert {len(cut.split()[2:]) for cut in record.refutation.config.cuts} == {4}


def test_total_measure_is_tested_outside_the_builtin_conditions():
    def compute_shortage(concepts):
        return 3 if len(concepts) < 4 else 0

    sc.register_measure("shortage", compute_shortage, monotone=True)
    assert sc.search("vcd>=2, shortage<=0", 3).status == "sat"
    sc.register_measure("shortage", compute_shortage, monotone=True, total=True)
    with pytest.raises(sc.BadInput, match="declared monotone"):
        sc.search("vcd>=2, shortage<=0", 3)


def test_verify_rejects_counterexample_outside_the_domain(tmp_path):
    sc.register_measure("degree", compute_degree, monotone=True, total=True)
    record = sc.search("concepts>=5, degree<=0", 3, out=tmp_path)
    assert record.status == "unsat" and sc.verify(tmp_path)
    sc.register_measure("degree", compute_degree, monotone=True)
    (check,) = sc.verify(tmp_path)
    assert check.outcome == "failed" and "total=False" in check.detail


@pytest.mark.parametrize("function", [lambda _: 0, lambda concepts: abs(len(concepts) - 6)])
def test_minimum_of_zero_needs_no_further_evaluation(function, tmp_path, monkeypatch):
    """The first model attains 0 of the first function. For the second, a census finds it."""
    monkeypatch.setattr(census_tuning, "PROBE_CONFLICTS", 1)
    sc.register_measure("distance", function, invariant=True)
    record = sc.search("vcd>=1", 5, minimize="distance", out=tmp_path)
    assert record.optimum == 0 and sc.verify(tmp_path)
    assert record.refutation.config.cuts == ("filter-1 negative",)
    assert "never negative was assumed" in record.sentence()


@pytest.mark.parametrize("encoding", ["auto", "census"])
def test_negative_bound_in_condition_exposes_negative_value(encoding):
    sc.register_measure("slack", lambda concepts: 3 - len(concepts))
    with pytest.raises(sc.BadInput, match=">= 0"):
        sc.search("slack<0", 3, encoding=encoding)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("density<0", True),
        ("2*density+1<=0", True),
        ("density<=0", False),
        ("density>0", False),
        ("0-density<0", False),
        ("1-2*density<0", False),
        ("density<vcd", False),
        ("density==1", False),
    ],
)
def test_only_an_upper_bound_below_zero_requires_negative_value(condition, expected):
    sc.register_measure("density", compute_density)
    assert requires_negative_value(*Question.parse(condition, 2).conditions) == expected


def test_empty_clause_of_a_satisfiable_filter_is_rejected():
    sc.register_measure("density", compute_density)
    with pytest.raises(sc.CheckFailed, match="does not apply"):
        parse_cuts(("filter-1 negative",), Question.parse("density<1", 3))
