"""Compression, stars, queries and the one-inclusion graph: values, certificates and relations."""

import copy
from itertools import product
from random import Random

import brute
import pytest
from pysat.solvers import Cadical195

import satclass as sc
from satclass import checker
from satclass.checker.isomorphism import check_enumeration
from satclass.checker.registry import derive_bound
from satclass.checker.satisfiability import is_satisfiable
from satclass.measures import anytime, tuning
from satclass.measures.api import measure_each, parse_name
from satclass.measures.tightening import tighten_bounds
from satclass.model.measure_registry import register_temporarily
from satclass.model.question import Question

NAMES = ["lsc", "usc", "hollow-star", "min-sdim", "xtd", "mq", "sdl", "positive-nctd"]
NAMES += ["projected-rtd", "strong-vcd", "max-degree", "min-degree", "degeneracy", "corners"]
WARMUTH = sc.families.warmuth()
KNOWN_VALUES = [
    (WARMUTH.rows, "2 3 4 3 3 4 3 2 3 1 1 1 1 10"),
    (["000", "011", "101", "110"], "1 2 3 2 2 2 2 1 2 0 0 0 0 4"),
    (["1000", "0100", "0010", "0001"], "1 1 4 2 3 3 1 1 1 0 0 0 0 4"),
    (sc.families.all_subsets(3).rows, "2 3 0 3 3 3 3 3 3 3 3 3 3 8"),
    (["000000", "111000", "100110", "010101", "001011"], "1 2 3 2 2 3 2 1 2 0 0 0 0 5"),
]


def derive(name, concepts, certificate):
    rows = dict(zip(concepts.row_names, concepts.rows, strict=True))
    return derive_bound(name, rows, concepts.column_names, certificate)


@pytest.mark.parametrize("rows, values", KNOWN_VALUES)
def test_known_values(rows, values):
    expected = list(map(int, values.split()))
    assert [getattr(sc, name.replace("-", "_"))(rows) for name in NAMES] == expected
    assert [checker.compute_value(name, rows) for name in NAMES] == expected


def test_lsc_of_cubes():
    assert [sc.lsc(sc.families.all_subsets(n)) for n in range(1, 6)] == [1, 1, 2, 2, 2]


def test_alias_follows_the_builtin_measure():
    assert sc.measure(WARMUTH, "co-vcd").value == 4


@pytest.mark.parametrize("name", ["mq", "sdl", "projected-rtd", "hollow-star"])
def test_factorized_product_agrees_with_checker(name, monkeypatch):
    monkeypatch.setattr(tuning, "MIN_FACTORIZATION_POINTS", 2)
    for seed in range(10):
        concepts = sc.families.random(3 + seed % 3, 3, seed=seed) * sc.families.singletons(3)
        assert sc.measure(concepts, name).value == checker.compute_value(name, concepts.rows)


def test_values_on_more_than_64_points():
    concepts = sc.families.thresholds(70)
    expected = {"max-degree": 2, "degeneracy": 1, "corners": 2, "strong-vcd": 1, "hollow-star": 2}
    expected |= {"mq": 7, "sdl": 1, "xtd": 2, "min-sdim": 1, "usc": 1, "positive-nctd": 1}
    expected |= {"lsc": 1, "projected-rtd": 1}
    assert {name: sc.measure(concepts, name).value for name in expected} == expected


@pytest.mark.parametrize("name", NAMES)
def test_interrupted_search_has_valid_bounds_and_certificate(name):
    concepts = sc.families.random(13, 5)
    value = checker.compute_value(name, concepts.rows)
    for max_steps in (0, *(int(40 * 1.9**power) for power in range(12))):
        with anytime.limit_steps(max_steps):
            result = sc.measure(concepts, name)
        assert result.lower <= value <= result.upper


@pytest.mark.parametrize("name", NAMES)
def test_certificate_never_proves_false_bound_for_other_class(name):
    classes = [
        sc.families.random(6, 4, density, seed) for density in (0.3, 0.7) for seed in range(8)
    ]
    results, rejected_count = [sc.measure(concepts, name) for concepts in classes], 0
    for result, (concepts, other) in product(results, zip(classes, results, strict=True)):
        try:
            bound = derive(name, concepts, result.certificate)
        except checker.CheckError:
            rejected_count += 1
        else:
            assert bound <= other.value if result.shows == "lower" else bound >= other.value
            rejected_count += bound != result.value
    assert rejected_count


@pytest.mark.parametrize("name", ["lsc", "usc"])
def test_scheme_check_agrees_with_definition(name):
    certificate, random, outcomes = sc.measure(WARMUTH, name).certificate, Random(0), set()
    for _ in range(60):
        scheme = copy.deepcopy(certificate["scheme"])
        entry = random.choice(scheme)
        point = random.choice([x for x in range(5) if str(x + 1) not in entry["points"]])
        entry["labelling"] = format(int(entry["labelling"], 2) ^ 16 >> point, "05b")
        expected = all(
            any(
                all(is_kept[int(name) - 1] for name in entry["points"])
                and all(row[x] == entry["labelling"][x] for x in range(5) if is_kept[x])
                for entry in scheme
            )
            for row, is_kept in product(WARMUTH.rows, product((False, True), repeat=5))
        )
        outcomes.add(expected)
        if expected:
            derive(name, WARMUTH, {"scheme": scheme})
        else:
            with pytest.raises(checker.CheckError, match="no key serves"):
                derive(name, WARMUTH, {"scheme": scheme})
    assert False in outcomes


def test_checker_solver_agrees_with_pysat():
    random, answers = Random(0), set()
    for variable_count in [*range(1, 40), *[8] * 150, 70, 80]:
        literals = [sign * (index + 1) for index in range(variable_count) for sign in (1, -1)]
        sizes = random.choices([1, 2, 3], [1, 3, 96], k=4 * variable_count)
        clauses = [random.choices(literals, k=size) for size in sizes]
        with Cadical195(bootstrap_with=clauses) as solver:
            answers.add(expected := solver.solve())
        assert is_satisfiable(clauses) == expected
    assert answers == {False, True}


def test_tightening_keeps_only_truthful_certificate():
    vcd, usc, ldim, rtd, tsmin = map(parse_name, ["vcd", "usc", "ldim", "rtd", "tsmin"])
    scheme = sc.measure(WARMUTH, "usc").certificate
    assert tighten_bounds(usc, sc.Measurement(1, 3, scheme), {vcd: sc.Measurement(2, 2)}) == (
        sc.Measurement(2, 3, scheme)
    )
    assert tighten_bounds(usc, sc.Measurement(1, 4, scheme), {ldim: sc.Measurement(2, 3)}) == (
        sc.Measurement(1, 3)
    )
    teacher = sc.measure(WARMUTH, "rtd").certificate
    assert tighten_bounds(rtd, sc.Measurement(2, 3, teacher), {tsmin: sc.Measurement(3, 3)}) == (
        sc.Measurement(3, 3)
    )
    with pytest.raises(sc.CheckFailed, match="related measures imply 3 <= vcd <= 2"):
        tighten_bounds(vcd, sc.Measurement(3, 4), {ldim: sc.Measurement(2, 2)})


def test_later_measure_tightens_earlier_timeout(monkeypatch):
    def raise_timeout(*arguments):
        raise TimeoutError

    monkeypatch.setattr(
        "satclass.measures.compression._CompressionSearch.test_bound", raise_timeout
    )
    requests = list(map(parse_name, ["usc", "ample", "vcd"]))
    usc, _, vcd = measure_each(WARMUTH, requests, None)
    assert (usc.lower, usc.upper, usc.shows, vcd.value) == (2, 3, "upper", 2)


@pytest.mark.parametrize("name, count", [("positive-nctd", 11), ("dual-vcd", 11), ("xtd", 5)])
def test_enumeration_flips_labels_only_if_measure_allows(name, count, tmp_path):
    record = sc.search(f"{name}<=concepts", 2, all=True, out=tmp_path)
    assert record.count == count and sc.verify(tmp_path)
    check_enumeration(record.to_json())


def test_user_measure_shadows_builtin_measure(tmp_path):
    with register_temporarily({}):
        sc.register_measure("lsc", len, monotone=True, invariant=True)
        sc.register_measure("positive-nctd", len, invariant=True)
        assert sc.measure(WARMUTH, "lsc").value == 10
        assert sc.search("lsc>usc+3", 3, out=tmp_path).status == "sat"
        record = sc.search("positive-nctd>=1", 2, all=True, out=tmp_path)
        assert record.count == 5 and sc.verify(tmp_path)
        check_enumeration(record.to_json())


def test_maximal_superclass_reduction_matches_enumeration(tmp_path):
    for name, vcd, bound in product(["lsc", "usc", "positive-nctd"], (1, 2), (2, 3)):
        conditions = f"vcd<={vcd}, {name}>={bound}"
        record = sc.search(conditions, 3, encoding="lattice", relations=False, out=tmp_path)
        assert record.status == brute.compute_status(Question.parse(conditions, 3))
        assert not record.refutation or "maximal-superclass" in record.refutation.config.reductions
    assert sc.verify(tmp_path)
