"""The heuristics and relaxations for large tables, against the checker on small ones."""

from itertools import combinations, product
from math import inf

import numpy as np
import pytest

import satclass as sc
from satclass import checker
from satclass.measures import tuning
from satclass.measures.cell_orbits import list_cell_orbits
from satclass.measures.no_clash import NoClashDimension
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sequence_bounds import (
    _has_rectangle,
    bound_star_number,
    is_refuted_by_rectangles,
)
from satclass.measures.sequence_dimensions import EluderDimension, StarNumber


def list_cases(name, count):
    """Yield a class, a measure name with or without a base, its table and the checker's value."""
    for seed in range(count):
        cells = np.random.default_rng(seed).random((3 + seed % 13, 3 + seed % 5))
        concepts = sc.ConceptClass(cells < (0.2, 0.5)[seed % 2])
        for request, base in ((name, None), (f"{name}@zeros", "0" * concepts.points)):
            if (table := ReducedMatrix.from_matrix(concepts.matrix, base)).column_count:
                yield concepts, request, table, checker.compute_value(request, concepts.rows)


def shuffle_class(concepts):
    generator = np.random.default_rng(0)
    matrix = generator.permutation(generator.permutation(concepts.matrix), axis=1)
    return sc.ConceptClass(matrix ^ generator.integers(2, size=concepts.points, dtype=np.uint8))


def create_paley_tournament(order):
    squares = {number**2 % order for number in range(1, order)}
    return sc.ConceptClass(
        [[int((j - i) % order in squares) for j in range(order)] for i in range(order)]
    )


@pytest.mark.parametrize("max_steps", [0, 10**15], ids=["compiled", "interpreted"])
def test_rectangle_search_agrees_with_brute_force(max_steps, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_INTERPRETED_STEPS", max_steps)
    for seed in range(8):
        matrix = sc.families.random(70 + 5 * seed, 9, seed=seed).matrix
        table, size = ReducedMatrix.from_matrix(matrix), 1 + seed % 4
        max_rows = max(
            (matrix[:, points] == labels).all(axis=1).sum()
            for points in combinations(range(9), size)
            for labels in product((0, 1), repeat=size)
        )
        assert _has_rectangle(table, np.full(size, max_rows), False, inf)
        assert not _has_rectangle(table, np.full(size, max_rows + 1), False, inf)


@pytest.mark.parametrize("name", ["edim", "sdim"])
def test_rectangle_bound_is_sound(name):
    refuted_count = 0
    for _, _, table, value in list_cases(name, 60):
        assert not is_refuted_by_rectangles(table, value, name == "sdim", inf)
        if value < table.column_count:
            refuted_count += is_refuted_by_rectangles(table, value + 1, name == "sdim", inf)
    assert refuted_count > 10


@pytest.mark.parametrize("iteration_count", [0, 3, 40])
def test_star_bound_is_sound_without_convergence(iteration_count, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_LP_ITERATIONS", iteration_count)
    for _, _, table, value in list_cases("sdim", 60):
        assert bound_star_number(table, inf) >= value


@pytest.mark.parametrize("name", ["edim", "sdim"])
def test_values_with_heuristics_agree_with_checker(name, monkeypatch):
    for constant in ("MIN_HEURISTIC_SIDE", "STEPS_BEFORE_HEURISTICS"):
        monkeypatch.setattr(tuning, constant, 0)
    monkeypatch.setattr(tuning, "MAX_LP_ITERATIONS", 30)
    monkeypatch.setattr(tuning, "IDLE_MOVES_PER_POINT", 5)
    for concepts, request, _, value in list_cases(name, 40):
        result = sc.measure(concepts, request)
        assert result.value == value
        assert result == sc.measure(concepts, request)


def test_heuristics_bound_sparse_class_within_factor_of_1_5():
    table = ReducedMatrix.from_matrix(sc.families.random(80, 80, 0.05).matrix)
    for search in (StarNumber(table), EluderDimension(table)):
        search._run_heuristics()
        assert search.lower <= search.upper <= 1.5 * search.lower


@pytest.mark.parametrize("order", [31, 43])
def test_nctd_of_relabelled_paley_tournament_is_1(order):
    assert sc.nctd(shuffle_class(create_paley_tournament(order))) == 1


def test_nctd_with_invariant_teachers_agrees_with_checker(monkeypatch):
    monkeypatch.setattr(tuning, "GLUCOSE_ONLY_PROPAGATIONS", 0)
    monkeypatch.setattr(tuning, "MAX_CP_SAT_LITERALS", 0)
    families = sc.families
    for concepts in (families.warmuth(), families.fano(), families.all_subsets(3)):
        concepts = shuffle_class(concepts)
        value = checker.compute_value("nctd", concepts.rows)
        assert sc.nctd(concepts) == value
        search = NoClashDimension(ReducedMatrix.from_matrix(concepts.matrix))
        assert search._find_invariant_teacher(value - 1) is None


def test_cell_orbits_of_paley_tournament():
    # The group has order 21, and its orbits are the diagonal, the arcs and the reversed arcs.
    orbits = list_cell_orbits(shuffle_class(create_paley_tournament(7)).matrix, inf)
    assert len(np.unique(orbits[0])) <= 3 and 7 in [len(np.unique(minima)) for minima in orbits]
    assert list_cell_orbits(sc.families.random(20, 12).matrix, inf) == []
