"""Symmetry breaking keeps a class of each type, and the relaxation to a subcube is sound."""

import json
import re
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise, permutations

import brute
import numpy as np
import pytest
from pysat.solvers import Cadical195

import satclass as sc
from satclass.classes.isomorphism import get_canonical_key
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config, select_subcube_config
from satclass.encoder.encode import encode_question
from satclass.encoder.sparsest_subcube import get_max_shattered_count, relax_to_subcube
from satclass.encoder.symmetry_breaking.smallest_subcube import fixes_first_subcubes
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.question import Question, SolverOptions
from satclass.runner import tuning
from satclass.runner.pipeline import solve_question


def list_concept_permutations(point_count):
    """Return a row for each signed permutation, with the image of each concept."""
    codes = np.arange(2**point_count)
    bits = codes[:, None] >> np.arange(point_count) & 1
    permuted = bits @ (1 << np.array(list(permutations(range(point_count))))).T
    return (permuted.T[:, None] ^ codes[:, None]).reshape(-1, len(codes))


@cache
def list_canonical_masks(point_count):
    """Return, for the concept mask of each class, the minimum mask of an isomorphic class."""
    canonical_masks = np.arange(2**2**point_count)
    for images in list_concept_permutations(point_count):
        image_masks = np.zeros(1, dtype=np.int64)
        for image in images:
            image_masks = np.concatenate([image_masks, image_masks | 1 << image])
        np.minimum(canonical_masks, image_masks, out=canonical_masks)
    return canonical_masks


@cache
def get_reduced_key(concept_mask, point_count):
    """Return the canonical key of a class after each duplicate point is made constant."""
    columns = sc.ConceptClass(brute.get_rows(concept_mask, point_count)).matrix.T
    distinct = np.unique(columns ^ columns[:, :1], axis=0)
    padded = np.pad(distinct.T, ((0, 0), (0, point_count - len(distinct))))
    return get_canonical_key(sc.ConceptClass(padded))


def encode_symmetry_breaking(point_count, level, petals=0, smallest_levels=()):
    """Return the clauses for a question without conditions, and the variables of the concepts."""
    question = Question.parse("", point_count)
    breaking = select_config(question, SolverOptions()).symmetry_breaking
    breaking = replace(breaking, level=level, petals=(petals,) * level if petals else ())
    assert breaking.has_implied_constraints
    if smallest_levels:
        stabilizer = [
            s for s in breaking.symmetries if fixes_first_subcubes(s, point_count, smallest_levels)
        ]
        breaking = replace(
            breaking,
            symmetries=tuple(stabilizer),
            has_implied_constraints=False,
            smallest_levels=smallest_levels,
        )
    return encode_clauses(question, EncodingConfig("lattice", (), breaking))


def encode_clauses(question, config):
    encoding = encode_question(question, config)
    encoding.check_symmetries()
    tseitin = TseitinEncoder(encoding.circuit)
    return tseitin.encode_new_clauses().finalize(), tseitin.to_solver_literals(
        encoding.representation.members
    )


def list_model_masks(clauses, members):
    masks = []
    with Cadical195(bootstrap_with=clauses) as solver:
        while solver.solve():
            model = solver.get_model()
            literals = [model[variable - 1] for variable in members.tolist()]
            masks.append(sum(1 << code for code, literal in enumerate(literals) if literal > 0))
            solver.add_clause([-literal for literal in literals])
    return masks


@pytest.mark.parametrize("petals", [0, 4])
@pytest.mark.parametrize("point_count, level", [(3, 1), (3, 2), (3, 3), (4, 2), (4, 3), (4, 4)])
def test_symmetry_breaking_keeps_each_isomorphism_class(point_count, level, petals):
    """A duplicate point counts as a constant point."""
    canonical_masks = list_canonical_masks(point_count)
    masks = list_model_masks(*encode_symmetry_breaking(point_count, level, petals))
    kept_masks = set(canonical_masks[masks].tolist())
    expected_masks = np.unique(canonical_masks[1:]).tolist()
    assert (
        len(expected_masks) == {3: 21, 4: 401}[point_count]
    )  # OEIS A000616, without the empty class
    assert {get_reduced_key(mask, point_count) for mask in kept_masks} == {
        get_reduced_key(mask, point_count) for mask in expected_masks
    }


@pytest.mark.parametrize(
    "point_count, levels", [(3, (1,)), (3, (1, 2)), (4, (1, 2)), (4, (2,)), (4, (2, 3)), (4, (3,))]
)
def test_smallest_subcubes_keep_each_isomorphism_class(point_count, levels):
    canonical_masks = list_canonical_masks(point_count)
    masks = list_model_masks(*encode_symmetry_breaking(point_count, levels[0] + 1, 0, levels))
    assert set(canonical_masks[masks].tolist()) == set(canonical_masks[1:].tolist())
    for mask in masks:
        rows = brute.get_rows(mask, point_count)
        for outer_level, level in pairwise([0, *levels]):
            subclasses = list(iterate_subclasses(list(rows), level - outer_level))
            rows = {row for row in rows if row.startswith("1" * level)}
            assert count_split_points(rows) == min(map(count_split_points, subclasses))
            assert rows and not any(subclass < rows for subclass in subclasses)


def iterate_subclasses(rows, level):
    """Yield the rows in each non-empty subcube of `level`."""
    for points in combinations(range(len(rows[0])), level):
        for labels in {tuple(row[point] for point in points) for row in rows}:
            yield {row for row in rows if tuple(row[point] for point in points) == labels}


def count_split_points(rows):
    return sum(len(set(column)) == 2 for column in zip(*rows, strict=True))


def count_shattered_sets(rows, size):
    columns = list(zip(*rows, strict=True))
    return sum(
        len(set(zip(*subset, strict=True))) == 2**size for subset in combinations(columns, size)
    )


@pytest.mark.parametrize("level", [2, 3, 4])
@pytest.mark.parametrize("method", ["sunflowers", "smallest-subcube"])
def test_symmetry_breaking_keeps_image_of_random_class(method, level, point_count=5):
    options = {"petals": 4} if method == "sunflowers" else {"smallest_levels": (level - 1, level)}
    clauses, members = encode_symmetry_breaking(point_count, level, **options)
    random, codes = np.random.default_rng(level), np.arange(2**point_count)
    bits = codes[:, None] >> np.arange(point_count) & 1
    concept_permutations = list_concept_permutations(point_count)
    for size in np.linspace(point_count + 2, len(codes) * 0.8, 10).astype(int):
        while True:
            is_present = random.permutation(codes) < size
            columns = np.pad(bits[is_present] ^ bits[is_present][0], ((0, 0), (0, 1)))
            if np.unique(columns, axis=1).shape[1] > point_count:  # no point is redundant
                break
        images = np.where(is_present[concept_permutations], members, -members)
        with Cadical195(bootstrap_with=clauses) as solver:
            assert any(solver.solve(assumptions.tolist()) for assumptions in images)


@pytest.mark.parametrize(
    "concepts",
    [
        sc.families.warmuth(),
        sc.families.c0(),
        sc.families.warmuth() * sc.ConceptClass(["00", "01", "10", "11"]),
    ],
)
def test_some_subcube_meets_the_relaxation(concepts):
    vcd, tsmin = sc.vcd(concepts), sc.tsmin(concepts)
    question = Question.parse(f"vcd<={vcd}, tsmin>={tsmin}", concepts.points)
    for level in range(1, vcd + 1):
        relaxed_question = relax_to_subcube(question, level)
        subclass = min(
            iterate_subclasses(concepts.rows, level),
            key=lambda rows: count_shattered_sets(rows, vcd),
        )
        assert count_shattered_sets(subclass, vcd) <= get_max_shattered_count(
            relaxed_question, level
        )
        assert sc.tsmin(sorted(subclass)) >= tsmin - level
        assert (
            str(relaxed_question)
            == f"on {concepts.points - level} points with vcd<={vcd}, tsmin>={tsmin - level}"
        )


@pytest.mark.parametrize("level, max_count", [(1, 3), (2, 0)])
def test_relaxed_formula_matches_enumeration(level, max_count):
    question, point_count = Question.parse("vcd<=2, tsmin>=3", 5), 5 - level
    masks = list_model_masks(
        *encode_clauses(question, EncodingConfig("lattice", subcube_level=level))
    )
    canonical_masks = list_canonical_masks(point_count)
    expected_masks = {
        mask
        for mask, rows in (
            (mask, brute.get_rows(mask, point_count)) for mask in set(canonical_masks[1:].tolist())
        )
        if sc.vcd(rows) <= 2
        and sc.tsmin(rows) >= 3 - level
        and count_shattered_sets(rows, 2) <= max_count
    }
    assert set(canonical_masks[masks].tolist()) == expected_masks != set()


def test_model_of_relaxation_settles_nothing():
    config = EncodingConfig("lattice", subcube_level=1)
    record = solve_question(Question.parse("vcd<=2, tsmin>=3", 4), SolverOptions(), config=config)
    assert record.status == "unknown"


@pytest.mark.parametrize(
    "conditions, point_count, expected_level",
    [
        ("vcd<=4, tsmin>=7", 9, 2),
        ("vcd<=3, rtd>=6", 9, 2),
        ("vcd<=3, tsmin>=5", 8, None),
        ("vcd<=2, tsmin>=3", 5, None),
        ("vcd<=1, tsmin>=5", 4, None),
    ],
)
def test_relaxation_is_selected_only_with_few_shattered_sets(
    conditions, point_count, expected_level
):
    question = Question.parse(conditions, point_count)
    config = select_subcube_config(question, select_config(question, SolverOptions("lattice")))
    assert (config and config.subcube_level) == expected_level


def test_relaxed_refutation_is_verified_and_bundled(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "ROOT_CONFLICTS", 20)
    record = sc.search("vcd<=2, rtd>=4", 7, out=tmp_path / "records")
    assert record.to_json()["refutation"]["subcube"] == 1 and "subcube" in record.sentence()
    assert sc.verify(record.path, sc.bundle(record.path, tmp_path / "bundle"))


@pytest.mark.parametrize(
    "conditions, changes",
    [
        ("vcd<=2, tsmin>=4", {"openings": True}),
        ("vcd<=2, tsmin>=4", {"smallest": [1], "symmetries": "(1 2)"}),
        ("vcd<=2, tsmin>=4", {"smallest": [6]}),
        ("vcd<=2, tsmin>=4", {"smallest": [3, 2]}),
        ("vcd<=2, tsmin>=4", {"symmetries": "(3 4)"}),
        ("vcd<=2, tsmin>=4", {"smallest": [-1]}),
        ("vcd<=2, tsmin>=4, down-closed", {"smallest": [2]}),
        ("vcd<=2, tsmin>=4, edim@zeros<=5", {"smallest": [2], "symmetries": "(1 2)"}),
    ],
)
def test_verify_rejects_unsound_smallest_subcube(conditions, changes, tmp_path):
    data = sc.search(conditions, 6).to_json()
    data["refutation"]["breaking"] |= changes
    (tmp_path / "edited.json").write_text(json.dumps(data))
    (check,) = sc.verify(tmp_path)
    assert check.outcome == "failed" and re.search(
        "symmetry breaking|smallest subcube", check.detail
    )


@pytest.mark.parametrize(
    "conditions, level", [("vcd<=1, tsmin>=3", 2), ("concepts<=3, tsmin>=3", 1)]
)
def test_relaxation_without_its_hypotheses_is_rejected(conditions, level):
    with pytest.raises(sc.CheckFailed, match="does not apply"):
        EncodingConfig("lattice", subcube_level=level).reduce(Question.parse(conditions, 5))
