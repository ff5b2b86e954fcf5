"""Every measure against the checker, known values, and relabelling."""

from functools import cache
from random import Random

import numpy as np
import pytest

import satclass as sc
from satclass import checker
from satclass.checker.registry import derive_bound
from satclass.measures import (
    evaluate,
    find_witness_points,
    no_clash,
    reaches,
    sequence_dimensions,
    subcube_dp,
    tuning,
)
from satclass.measures.registry import ALGORITHMS
from satclass.model.conditions import MeasureRef
from satclass.model.measure_registry import MEASURE_SPECS, PROPERTY_SPECS


def list_names(name):
    """Return the variants of a measure or property to test: with bases, or with sizes."""
    spec = (MEASURE_SPECS | PROPERTY_SPECS)[name]
    if spec.takes_size:
        return [f"{name}-2", f"{name}-3"]
    return [name, f"{name}@zeros", f"{name}@ones"] if getattr(spec, "takes_base", 0) else [name]


# The other searches use no kernel, and are too slow for the larger classes.
KERNEL_MEASURES = [
    "vcd",
    "dual-vcd",
    "patterns",
    "tsmin",
    "td",
    "rtd",
    "ldim",
    "edim",
    "sdim",
    "tdim",
]
NAMES = [variant for name in KERNEL_MEASURES for variant in list_names(name)]
PLAIN = [name for name in KERNEL_MEASURES if name in NAMES]
OTHER_NAMES = [
    variant
    for name, algorithm in ALGORITHMS.items()
    for variant in list_names(name)
    if algorithm.is_exact and variant not in NAMES
]
PROPERTIES = [list_names(name)[0] for name in PROPERTY_SPECS]
KNOWN_VALUES = [
    (sc.families.warmuth(), "vcd 2 tsmin 3 td 3 rtd 3 nctd 2 ldim 3 sdim 3 edim 4 tdim 4"),
    (sc.families.warmuth(), "patterns-3 7"),
    (sc.families.c0(), "vcd 3 tsmin 5 td 5 rtd 5 nctd 3 ldim 5 sdim 9 tdim 7 edim 12"),
    (["00110", "01110", "10010", "11100", "00111", "01111", "10100", "11010"], "vcd 2 rtd 2"),
    (["000", "100", "010", "110", "001"], "tsmin 1 rtd 2"),
    (["100", "010", "001"], "sdim 2 edim 2 sdim@000 3 edim@000 3"),
    (sc.families.fano(), "vcd 2 td 2 rtd 2 ldim 2 sdim 3 edim 3 tdim 3 dual-vcd 2"),
    (sc.families.thresholds(100), "edim 100 sdim 2 sdim@zeros 1 tdim 100 ldim 6"),
    (sc.families.parities(5), "edim 5 sdim 5 tdim 5 vcd 5"),
    (sc.families.all_subsets(5), "nctd 3 rtd 5"),
    (sc.families.singletons(70), "td 70 rtd 1 sdim 70 tdim 2"),
    (sc.families.c0() * sc.families.warmuth(), "vcd 5 tsmin 8 rtd 8 sdim 12 edim 16"),
]


def create_random_class(seed, max_points=7, max_concepts=24):
    random = Random(seed)
    points, density = random.randint(1, max_points), random.choice([0.15, 0.5, 0.5, 0.8])
    count = random.randint(1, max_concepts)
    return sc.ConceptClass(np.random.default_rng(seed).random((count, points)) < density)


def relabel_class(concepts, seed):
    generator = np.random.default_rng(seed)
    matrix = generator.permutation(generator.permutation(concepts.matrix), axis=1)
    return sc.ConceptClass(matrix ^ generator.integers(2, size=concepts.points, dtype=np.uint8))


@pytest.fixture(params=["default", "interpreted", "compiled", "threads"])
def execution_mode(request, monkeypatch):
    """Force the code paths of large classes on small ones."""
    if request.param != "default":
        max_steps = 10**15 if request.param == "interpreted" else 0
        monkeypatch.setattr(tuning, "MAX_INTERPRETED_STEPS", max_steps)
        monkeypatch.setattr(tuning, "MIN_FACTORIZATION_POINTS", 2)
        monkeypatch.setattr(subcube_dp, "_should_use_dp", lambda *arguments: False)
        monkeypatch.setattr(sequence_dimensions, "should_use_projection_search", lambda *_: False)
    if request.param == "threads":
        monkeypatch.setattr(tuning, "SINGLE_THREAD_STEPS", 0)
        monkeypatch.setattr(tuning, "SYMMETRY_DELAY_SECONDS", -1)


@pytest.mark.parametrize("concepts, values", KNOWN_VALUES)
def test_known_values(concepts, values):
    words = values.split()
    expected = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    assert {name: sc.measure(concepts, name).value for name in expected} == expected


@cache
def list_expected_values(name):
    """Return classes with the checker's values, which all execution modes share."""
    classes = [create_random_class(seed) for seed in range(40)]
    classes += [
        create_random_class(seed, 3, 5) * create_random_class(seed + 50, 3, 5) for seed in range(10)
    ]
    classes += [sc.closure(create_random_class(seed, 6, 3), "rotation") for seed in range(15)]
    return [(concepts, checker.compute_value(name, concepts.rows)) for concepts in classes]


@pytest.mark.parametrize("name", NAMES)
def test_measures_agree_with_checker(name, execution_mode):
    for concepts, expected in list_expected_values(name):
        assert sc.measure(concepts, name).value == expected, concepts.rows


@pytest.mark.parametrize("name", OTHER_NAMES)
def test_other_measures_agree_with_checker(name):
    for concepts in (create_random_class(seed, 5, 12) for seed in range(60)):
        assert sc.measure(concepts, name).value == checker.compute_value(name, concepts.rows)


def test_dual_vcd_is_vcd_of_dual_class():
    for concepts in (create_random_class(seed, 5, 12) for seed in range(60)):
        assert sc.dual_vcd(concepts) == checker.compute_value("vcd", sc.dual(concepts).rows)


@pytest.mark.parametrize("name", PROPERTIES)
def test_properties_agree_with_checker(name):
    classes = [create_random_class(seed, 4) for seed in range(150)]
    classes += [sc.families.intervals(5), sc.families.warmuth(), sc.families.uniform(4, 2)]
    answers = [sc.measure(concepts, name).value for concepts in classes]
    assert answers == [checker.compute_value(name, concepts.rows) for concepts in classes]
    assert set(answers) == {False, True}


@pytest.mark.parametrize("name", [*PLAIN, "patterns-3"])
@pytest.mark.parametrize("shape", [(70, 11, 0.5), (14, 70, 0.5), (24, 70, 0.04)])
def test_value_is_invariant_under_relabelling(name, shape):
    concepts = sc.families.random(*shape)
    assert len({sc.measure(relabel_class(concepts, seed), name).value for seed in range(3)}) == 1


@pytest.mark.parametrize("name", [*PLAIN, "sdim@ones", "patterns-2"])
def test_witness_points_reach_the_value(name):
    ref = MeasureRef.parse(name)
    for concepts in map(create_random_class, range(30)):
        value = evaluate(concepts, ref)
        assert reaches(concepts, ref, value) and not reaches(concepts, ref, value + 1)
        if points := find_witness_points(concepts, ref, value):
            assert evaluate(sc.ConceptClass(concepts.matrix[:, points]), ref) == value


@pytest.mark.parametrize("name", PLAIN)
def test_timeout_returns_valid_bounds(name):
    concepts = sc.families.random(60, 12)
    value = sc.measure(concepts, name).value
    for seconds in (0, 0.001, 0.01):
        result = sc.measure(concepts, name, timeout=seconds)
        assert result.lower <= value <= result.upper


@pytest.mark.parametrize("name", [*PLAIN, "nctd"])
def test_certificate_is_rejected_for_other_class(name):
    concepts = sc.families.warmuth()
    result = sc.measure(concepts, name)
    rows_by_name = dict(zip(concepts.row_names, concepts.rows, strict=True))
    assert (
        derive_bound(name, rows_by_name, concepts.column_names, result.certificate) == result.value
    )
    with pytest.raises(checker.CheckError):
        derive_bound(
            name, dict.fromkeys(rows_by_name, "00000"), concepts.column_names, result.certificate
        )


def test_lemma4_order_is_within_teaching_bound():
    for concepts in map(create_random_class, range(40)):
        largest = max(len(result.labels) for result in sc.lemma4_order(concepts))
        assert sc.rtd(concepts) <= largest <= sc.teaching_bound(sc.vcd(concepts))


def test_star_or_threshold_meets_ramsey_bound():
    for seed in range(10):
        concepts = sc.families.triangular(18, seed)
        result = sc.star_or_threshold(concepts, base="ones")
        star, threshold = len(result.star["points"]), len(result.threshold["points"])
        assert len(result.eluder["points"]) == 18 and max(star, threshold) >= 4  # R(4, 4) = 18
        assert star <= sc.sdim(concepts, "ones") and threshold <= sc.tdim(concepts, "ones")


@pytest.mark.parametrize("seed", range(6))
def test_projection_search_agrees_with_prefix_search(seed, monkeypatch):
    concepts = sc.families.random(12 + 6 * seed, 9, seed=seed)
    names = ["edim", "edim@zeros", "tdim", "tdim@ones"]
    values = []
    for use_projections in (True, False):
        monkeypatch.setattr(
            sequence_dimensions, "should_use_projection_search", lambda *_, s=use_projections: s
        )
        values.append([sc.measure(concepts, name).value for name in names])
    assert values[0] == values[1]


def test_nctd_is_unchanged_in_child_process(monkeypatch):
    classes = [sc.families.random(14, 5, seed=seed) for seed in range(4)]
    values = list(map(sc.nctd, classes))
    monkeypatch.setattr(tuning, "MAX_SLICED_POINTS", 0)
    assert list(map(sc.nctd, classes)) == values


def test_nctd_certificate_does_not_depend_on_solver_speed(monkeypatch):
    monkeypatch.setattr(tuning, "GLUCOSE_ONLY_PROPAGATIONS", 0)
    concepts, results = sc.families.random(14, 5), []
    # CP-SAT finishes before Glucose's first slice, and then after its last.
    for poll_result in (lambda child: child.result(), lambda child: (no_clash._UNDECIDED, np.inf)):
        monkeypatch.setattr(no_clash, "_poll_result", poll_result)
        results.append(sc.measure(concepts, "nctd"))
    assert results[0] == results[1]
    assert results[0].value == checker.compute_value("nctd", concepts.rows)
