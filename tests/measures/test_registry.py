"""Every registered measure has an algorithm and a checker entry, and the two agree."""

import pytest

import satclass as sc
from satclass.checker.registry import DEFINITIONS
from satclass.errors import BadInput
from satclass.measures import describe_measurement, reaches
from satclass.measures.properties import REFUTERS
from satclass.measures.registry import ALGORITHMS
from satclass.model.conditions import MeasureRef
from satclass.model.measure_registry import (
    MEASURE_SPECS,
    PROPERTY_SPECS,
    register_temporarily,
)

BUILT_IN = {name: spec for name, spec in MEASURE_SPECS.items() if not spec.declaration}
CLASS_MEASURES = {name for name, spec in BUILT_IN.items() if spec.subject == "class"}


def test_tables_cover_the_registry():
    assert set(ALGORITHMS) == CLASS_MEASURES
    assert set(REFUTERS) == set(PROPERTY_SPECS)
    assert set(DEFINITIONS) == CLASS_MEASURES | set(PROPERTY_SPECS)
    for name, algorithm in ALGORITHMS.items():
        assert DEFINITIONS[name].compute_value or not algorithm.is_exact


@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - CLASS_MEASURES))
def test_measure_rejects_other_subjects(name):
    with pytest.raises(BadInput, match=f"{name} is a measure of a (cover|pair)"):
        sc.measure(["01", "10"], name)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_description_of_exact_value_states_no_bound(name):
    text = name + "-2" * MEASURE_SPECS[name].takes_size
    measurement = sc.measure(sc.families.thresholds(4), text)
    description = describe_measurement(text, measurement)
    assert measurement.value is not None and measurement.shows in (None, ALGORITHMS[name].shows)
    assert bool(description) == bool(measurement.certificate)
    assert "at least" not in description and "at most" not in description


def test_description_states_bound_only_for_interval():
    certificate = sc.measure(["0", "1"], "vcd").certificate
    assert describe_measurement("vc", sc.Measurement(1, 1, certificate)) == "shattered points {1}"
    assert describe_measurement("vc", sc.Measurement(1, 3, certificate)) == (
        "lower bound 1: shattered points {1}"
    )


def test_step_limit_does_not_apply_inside_user_function():
    with register_temporarily({}):
        sc.register_measure("nested-vcd", sc.vcd)
        assert reaches(sc.families.warmuth(), MeasureRef.parse("nested-vcd"), 2, max_steps=0)
