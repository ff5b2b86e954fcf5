"""A timeout stops any computation and leaves proven bounds."""

import itertools
import os
import threading

import numpy as np
import pytest

import satclass as sc
from satclass.errors import BadInput
from satclass.measures import anytime, evaluate, reaches, tuning
from satclass.measures.api import measure_each, parse_name
from satclass.measures.base import Search
from satclass.measures.registry import ALGORITHMS, RANKS
from satclass.model.measure_registry import MEASURE_SPECS

SEARCHED = [
    name + "-3" * MEASURE_SPECS[name].takes_size
    for name, algorithm in ALGORITHMS.items()
    if issubclass(algorithm, Search)
]
NAMES = [*SEARCHED, *RANKS, "sdim@zeros", "edim@ones", "ample", "maximal"]


def block_forever(*arguments):
    threading.Event().wait()


@pytest.fixture
def always_fork(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_INLINE_CELLS", 0)
    monkeypatch.setattr(tuning, "MAX_INLINE_REAL_CELLS", 0)


def test_blocked_computation_returns_last_checkpoint():
    def compute():
        anytime.publish_checkpoint(lambda: "first")
        anytime.publish_checkpoint(lambda: "second", force=True)
        block_forever()

    assert anytime.run_anytime(compute, "initial", anytime.get_deadline(0.1)) == "second"


def test_nested_checkpoint_does_not_reach_outer_supervisor():
    def compute():
        anytime.run_anytime(lambda: anytime.publish_checkpoint(lambda: "inner"), None, np.inf)
        block_forever()

    assert anytime.run_anytime(compute, "initial", anytime.get_deadline(0)) == "initial"


def test_small_input_runs_inline_until_its_budget_is_exceeded():
    parent_pid, deadline = os.getpid(), anytime.get_deadline(60)

    def loop_until_forked():
        while os.getpid() == parent_pid:
            anytime.check_deadline(deadline)
        return "child"

    assert anytime.run_anytime(os.getpid, None, deadline, is_small=True) == parent_pid
    assert anytime.run_anytime(loop_until_forked, None, deadline, is_small=True) == "child"


@pytest.mark.parametrize("name", NAMES)
def test_unexpired_timeout_changes_neither_value_nor_certificate(name, always_fork):
    concepts = sc.families.random(12, 6)
    assert sc.measure(concepts, name, timeout=60) == sc.measure(concepts, name)


@pytest.mark.parametrize("name", NAMES)
def test_bounds_hold_if_no_work_is_done(name, always_fork, monkeypatch):
    classes = [sc.families.singletons(4), sc.families.all_subsets(3), sc.ConceptClass(["01"])]
    classes += [sc.families.thresholds(4), sc.ConceptClass(["0", "1"])]
    values = [sc.measure(concepts, name).value for concepts in classes]
    monkeypatch.setattr(tuning, "GRACE_SECONDS", 0)
    for concepts, value in zip(classes, values, strict=True):
        bounds = sc.measure(concepts, name, timeout=0)
        assert bounds.certificate is None and bounds.lower <= value <= bounds.upper


@pytest.mark.parametrize("name", ["edim", "sdim", "tdim", "pair-edim"])
def test_real_valued_results_from_child_process(name, always_fork, monkeypatch):
    rows = np.random.default_rng(0).integers(0, 5, (5, 4))
    expected = sc.measure_scaled(rows, name, 1)
    assert sc.measure_scaled(rows, name, 1, timeout=60) == expected
    assert sc.scale_steps(rows, name, timeout=60) == sc.scale_steps(rows, name)
    monkeypatch.setattr(tuning, "GRACE_SECONDS", 0)
    bounds = sc.measure_scaled(rows, name, 1, timeout=0)
    assert bounds.lower == 0 < expected.value <= bounds.upper


def test_blocked_search_keeps_certified_lower_bound(always_fork, monkeypatch):
    monkeypatch.setattr(
        "satclass.measures.sequence_dimensions.EluderDimension.test_bound", block_forever
    )
    bounds = sc.measure(sc.families.random(40, 20), "edim", timeout=0.1)
    assert 0 < len(bounds.certificate["points"]) == bounds.lower < bounds.upper


def test_certificate_check_counts_towards_timeout(always_fork, monkeypatch):
    monkeypatch.setattr("satclass.measures.base.check_certificate", block_forever)
    assert sc.measure(sc.families.warmuth(), "rtd", timeout=1) == sc.Measurement(3, 3)


def test_blocked_measure_does_not_starve_later_ones(always_fork, monkeypatch):
    monkeypatch.setattr(
        "satclass.measures.sequence_dimensions.EluderDimension.__init__", block_forever
    )
    requests = [parse_name(name) for name in ("edim", "vcd")]
    edim, vcd = measure_each(sc.families.warmuth(), requests, 0.8)
    assert (edim.value, vcd.value) == (None, 2)


@pytest.mark.parametrize("timeout", [-1, float("nan")])
def test_invalid_timeout_is_rejected(timeout):
    with pytest.raises(BadInput, match="timeout must be >= 0"):
        sc.measure_scaled([[0, 1], [2, 0]], "edim", 1, timeout=timeout)


@pytest.mark.parametrize("name", SEARCHED)
def test_step_limit_does_not_depend_on_clock_or_kernel_state(name, monkeypatch):
    is_slow = name in ("lsc", "usc", "hollow-star", "min-sdim", "xtd", "projected-rtd")
    concepts, measure_ref = sc.families.random(*(12, 6) if is_slow else (24, 13)), parse_name(name)
    value = evaluate(concepts, measure_ref)

    def try_bound(bound, max_steps):
        try:
            return reaches(concepts, measure_ref, bound, max_steps)
        except TimeoutError:
            return None

    cases = list(itertools.product([value, value + 1], [0, *(4**power for power in range(4, 13))]))
    answers = {case: try_bound(*case) for case in cases}
    assert all(answer in (None, bound == value) for (bound, _), answer in answers.items())
    assert None in answers.values() and answers[value, 4**12] is True
    monkeypatch.setattr(tuning, "MAX_INTERPRETED_STEPS", 0)
    monkeypatch.setattr(anytime.time, "monotonic", itertools.count().__next__)
    assert {case: try_bound(*case) for case in cases} == answers
