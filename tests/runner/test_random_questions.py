"""Seeded random questions against exhaustive enumeration: status, optimum and count.

`make test-long` runs many more, by setting SATCLASS_QUESTIONS.
"""

import os
from functools import cache
from itertools import permutations, product
from random import Random

import brute
import numpy as np
import pytest

import satclass as sc
from satclass import checker
from satclass.encoder import tuning
from satclass.model.question import Question
from satclass.solvers import BACKENDS
from satclass.symmetry.permutation import SignedPermutation

QUESTION_COUNT = int(os.environ.get("SATCLASS_QUESTIONS", "0"))
GROUPS = {
    2: ["", "", "(1,-2)"],
    3: ["", "", "", "rotation", "(1,-1)", "(1,2)"],
    4: ["rotation", "(1,2)(3,-4)", "(1,2,3)", "complement", *[""] * (6 if QUESTION_COUNT else 0)],
}
MEASURES = ["concepts", "vcd", "tsmin", "td", "rtd", "nctd", "edim", "sdim", "tdim", "ldim"]
MEASURES += ["dual-vcd", "lsc", "usc", "hollow-star", "min-sdim", "xtd", "mq", "sdl", "corners"]
MEASURES += ["positive-nctd", "projected-rtd", "strong-vcd", "max-degree", "min-degree"]
MEASURES += ["degeneracy"]
PROPERTIES = [
    "maximum",
    "maximal",
    "ample",
    "intersection-closed",
    "down-closed",
    "uniform-1",
    "uniform-2",
]


def create_random_row(random, point_count):
    return format(random.randrange(2**point_count), f"0{point_count}b")


def choose_measure(random, point_count):
    name = random.choice([*MEASURES, "patterns-2", "patterns-3"])
    if name in ("lsc", "usc") and point_count == 4 and not QUESTION_COUNT:
        return "mq"  # Their brute force on 4 points is left to the long run.
    if name in ("edim", "sdim", "tdim") and random.random() < 0.5:
        return f"{name}@{random.choice(['zeros', 'ones', '0110'[:point_count]])}"
    return name


def create_random_condition(random, point_count):
    selector, name = random.random(), choose_measure(random, point_count)
    operator = random.choice(["<=", ">=", "<=", ">=", "<", ">", "=="])
    if selector < 0.2:
        return random.choice(["", "not "]) + random.choice(PROPERTIES)
    if selector > 0.8:
        left, right = (create_random_condition(random, point_count) for _ in range(2))
        second, third = (choose_measure(random, point_count) for _ in range(2))
        return random.choice(
            [
                f"({left}) or ({right})",
                f"({left}) => ({right})",
                f"{name}!={second}",
                f"{name}{operator}{second}*{third} - 1",
                f"2^{name}{operator}max({second}, points)+{third}",
            ]
        )
    if selector < 0.4:
        other = random.choice(["", "", "2*"]) + choose_measure(random, point_count)
        return f"{name}{operator}{other}{random.choice(['', '', '+1'])}"
    max_bound = (
        2**point_count - 1 if name.startswith(("concepts", "patterns", "corners")) else point_count
    )
    return f"{name}{operator}{random.randint(1, max_bound)}"


@cache
def list_signed_permutations(point_count):
    """For each signed permutation: whether it flips a label, and the image of each concept."""
    signed = product(permutations(range(1, point_count + 1)), product((1, -1), repeat=point_count))
    symmetries = [SignedPermutation.from_images(np.multiply(*pair).tolist()) for pair in signed]
    return [
        (symmetry.flips_labels, symmetry.map_concepts(range(2**point_count)))
        for symmetry in symmetries
    ]


def count_types(question, classes):
    def is_invariant(images, rows):
        codes = [int(row, 2) for row in rows]
        return set(images[codes]) == set(codes)

    may_flip = not any(
        str(condition).count("uniform") or "closed" in str(condition)
        for condition in question.properties
    )
    may_flip &= not any(term.name in ("dual-vcd", "positive-nctd") for term in question.measures)
    bases = [[term.get_base_row(question.point_count)] for term in question.measures if term.base]
    allowed = np.array(
        [
            images
            for flips, images in list_signed_permutations(question.point_count)
            if (may_flip or not flips)
            and all(is_invariant(images, rows) for rows in [question.contains, *bases])
        ]
    )
    return len(
        {(1 << allowed[:, [int(row, 2) for row in rows]]).sum(axis=1).min() for rows in classes}
    )


@pytest.mark.parametrize("seed", range(QUESTION_COUNT or 100))
def test_random_question_matches_brute_force(seed, tmp_path, monkeypatch):
    random = Random(seed)
    point_count = 4 if QUESTION_COUNT else random.choice([2, 3, 3, 3, 4])
    conditions = [create_random_condition(random, point_count) for _ in range(random.randint(1, 3))]
    symmetry = random.choice(GROUPS[point_count])
    contains = [
        create_random_row(random, point_count) for _ in range(random.choice([0, 0, 0, 1, 2]))
    ] or None
    question = Question.parse(conditions, point_count, symmetry, contains)
    classes = list(brute.iterate_solutions(question))
    objective, goal = choose_measure(random, point_count), random.choice(["", "min", "max", "all"])
    if random.random() < 0.3:
        objective += f" - {choose_measure(random, point_count)}"
    solver = random.choice(["auto"] * 4 + list(BACKENDS))
    encoding = random.choice(["auto", "auto", "lattice", "orbits", "matrix"])
    is_slow_solver = solver in ("scip", "highs", "cp-sat", "kissat")
    if seed % 3 == 0 or (solver == "scip" and encoding == "matrix"):
        monkeypatch.setattr(tuning, "MAX_OPTIONAL_LITERALS", -1)  # lazy clauses instead
    if goal == "all" and len(classes) > (40 if is_slow_solver or encoding == "matrix" else 2000):
        goal = "max"
    if encoding == "matrix" and point_count == 4:
        question = question.with_conditions("concepts<=4" if is_slow_solver else "concepts<=6")
        classes = [rows for rows in classes if brute.is_solution(question, rows)]
    record = sc.search(
        map(str, question.conditions),
        point_count,
        symmetry=symmetry,
        contains=contains,
        minimize=objective if goal == "min" else None,
        maximize=objective if goal == "max" else None,
        all=goal == "all",
        solver=solver,
        encoding=encoding,
        breaking=random.random() < 0.8,
        out=tmp_path,
    )
    assert record.status == ("sat" if classes else "unsat"), record
    if goal == "all":
        assert record.count == count_types(question, classes), record
    elif goal and classes:
        values = [checker.evaluate_condition(objective, rows, {}) for rows in classes]
        assert record.optimum == (min if goal == "min" else max)(values), record
    if record.refutation:
        has_proof = solver == "auto" or BACKENDS[solver].proof_format
        may_use_census = solver == encoding == "auto" and point_count == 4 and not symmetry
        evidence = ["proof" if has_proof else "solver-only", *["census"] * may_use_census]
        assert record.refutation_evidence in evidence
    assert sc.verify(tmp_path), record
