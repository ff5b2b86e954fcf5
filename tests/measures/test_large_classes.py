"""The code paths of large dense classes, forced on small ones and compared with the checker."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import satclass as sc
from satclass import checker
from satclass.classes.bliss import list_symmetric_matrix_generators
from satclass.measures import bitset, subcube_dp, tuning
from satclass.measures.automorphisms import Orbits
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.symmetry.permutation import compute_orbit_minima


def shuffle_class(matrix, seed):
    generator = np.random.default_rng(seed)
    matrix = generator.permutation(generator.permutation(matrix), axis=1)
    return sc.ConceptClass(matrix ^ generator.integers(2, size=matrix.shape[1], dtype=np.uint8))


@cache
def list_symmetric_classes():
    """Each has two or more orbits of points, and the last ones have several words in a column."""
    matrices = [sc.families.fano().matrix, sc.families.c0().matrix]
    for seed in range(24):
        generator = np.random.default_rng(seed)
        period, density = 3 + seed % 3, generator.choice([0.2, 0.35, 0.5])
        rows = generator.random((2 + seed, 2, period)) < density
        shifts = [np.roll(rows, shift, axis=2).reshape(len(rows), -1) for shift in range(period)]
        matrices.append(np.vstack(shifts))
    return [shuffle_class(matrix, seed) for seed, matrix in enumerate(matrices)]


@cache
def list_expected_values(name):
    return [checker.compute_value(name, concepts.rows) for concepts in list_symmetric_classes()]


@pytest.mark.parametrize("max_exact_ones", [0, 10**6])
@pytest.mark.parametrize("name", ["vcd", "patterns-4", "tsmin"])
def test_orbits_and_screening_keep_values_and_certificates(name, max_exact_ones, monkeypatch):
    monkeypatch.setattr(subcube_dp, "_should_use_dp", lambda *arguments: False)
    monkeypatch.setattr(tuning, "MAX_INTERPRETED_STEPS", 0)
    monkeypatch.setattr(tuning, "SYMMETRY_DELAY_SECONDS", 10**6)
    unpruned = [sc.measure(concepts, name) for concepts in list_symmetric_classes()]
    monkeypatch.setattr(tuning, "SYMMETRY_DELAY_SECONDS", -1)
    monkeypatch.setattr(tuning, "MAX_EXACT_SYMMETRY_ONES", max_exact_ones)
    monkeypatch.setattr(tuning, "MAX_COOCCURRENCE_POINTS_PER_ROW", 100)
    monkeypatch.setattr(tuning, "RANDOM_AUTOMORPHISM_COUNT", 1)
    monkeypatch.setattr(tuning, "MIN_SCREENED_WORDS", 1)
    monkeypatch.setattr(tuning, "TEACHING_STEPS_PER_BATCH", 1)
    results = [sc.measure(concepts, name) for concepts in list_symmetric_classes()]
    assert [result.value for result in results] == list_expected_values(name)
    assert results == unpruned


def test_cooccurrence_orbits_are_within_the_true_orbits(monkeypatch):
    """The co-occurrences of a design, such as the Fano plane, have too many automorphisms."""
    merged_row_count = 0
    for concepts in list_symmetric_classes():
        matrix = ReducedMatrix.from_matrix(concepts.matrix).matrix
        exact = Orbits(matrix, allow_flips=True)
        with monkeypatch.context() as patch:
            patch.setattr(tuning, "MAX_EXACT_SYMMETRY_ONES", 0)
            patch.setattr(tuning, "MAX_COOCCURRENCE_POINTS_PER_ROW", 100)
            orbits = Orbits(matrix, allow_flips=True)
        for list_minima in (Orbits.list_row_minima, Orbits.list_literal_minima):
            true_minima = np.array(list_minima(exact))
            assert np.array_equal(true_minima[list_minima(orbits)], true_minima)
        merged_row_count += len(matrix) - len(set(orbits.list_row_minima()))
    assert merged_row_count > sum(map(len, list_symmetric_classes())) / 2


def test_common_values_are_used_if_rare_values_leave_false_symmetries():
    """A perfect matching is the rarest value, and a circulant graph breaks most of its symmetry."""
    size = 200
    offsets = np.subtract.outer(np.arange(size), np.arange(size)) % size
    distances = np.minimum(offsets, size - offsets)
    values = 2 * (distances == size // 2) + (distances < 40)
    generators = list_symmetric_matrix_generators(values)
    assert all(np.array_equal(values[p][:, p], values) for p in generators)
    assert not compute_orbit_minima(size, generators).any()


def test_pack_words_of_a_large_transposed_matrix():
    matrix = np.random.default_rng(0).integers(2, size=(1003, 301), dtype=np.uint8)
    assert np.array_equal(bitset.pack_words(matrix.T), bitset.pack_words(matrix.T.copy()))


@pytest.mark.parametrize("vcd_bounds, status", [([2, None], 0), ([0, 1], 1)])
def test_verify_expanded_compares_the_stored_bounds(vcd_bounds, status, tmp_path):
    node = (sc.Construction.from_class(["100", "010", "001"]) ** 2).node
    record = {"construction": node, "bounds": {"vcd": vcd_bounds}}
    (tmp_path / "record.json").write_text(json.dumps(record))
    command = [sys.executable, "-m", "experiments.verify_expanded", str(tmp_path)]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (result.returncode, "vcd is 2" in result.stdout) == (status, True)
