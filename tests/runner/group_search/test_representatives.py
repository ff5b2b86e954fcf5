"""Conditions on covers and pairs, and the search over representatives, against enumeration."""

import json
from contextlib import suppress
from random import Random

import brute
import pytest

import satclass as sc
from satclass.checker import CheckError, check_witness
from satclass.model.question import Question, SolverOptions
from satclass.runner.group_search.representatives import RepresentativeSearch


def has_solution(question, classes):
    data = question.to_json()
    base_question = Question.parse(
        [str(c) for c in question.conditions if "-" not in str(c)], data["points"]
    )
    for rows in (rows for rows in classes if brute.is_solution(base_question, rows)):
        for cover in classes if question.needs_cover else [None]:
            with suppress(CheckError):
                return bool(check_witness(data, list(rows), None, cover and list(cover)))
    return False


def create_random_question(seed):
    random = Random(seed)
    point_count, symmetry = random.choice(
        [(2, ""), (3, "(1,2)"), (3, "rotation"), (3, "(1,-2)(3,-3)"), (4, "rotation")]
    )
    extra = random.choice(
        [
            f"concepts<={random.randint(2, 6)}",
            f"cover-vcd<={random.randint(0, 1)}",
            f"cover-size<={random.randint(1, 3)}",
            f"cover-size<={random.randint(2, 4)}, cover-vcd<=1",
            f"pair-vcd<={random.randint(1, 3)}",
            f"pair-common-vcd<={random.randint(0, 1)}",
        ]
    )
    conditions = f"vcd<={random.randint(1, 2)}, tsmin>={random.randint(1, 2)}, {extra}"
    return Question.parse(conditions, point_count, symmetry)


@pytest.mark.parametrize("seed", range(40))
def test_cover_conditions_match_enumeration(seed, tmp_path):
    question = create_random_question(seed)
    expected = has_solution(question, brute.list_invariant_classes(question.group))
    conditions, symmetry = map(str, question.conditions), str(question.group)
    record = sc.search(conditions, question.point_count, symmetry=symmetry, out=tmp_path)
    assert record.status == ("sat" if expected else "unsat") and sc.verify(tmp_path)


@pytest.mark.parametrize("seed", range(40, 100))
def test_representatives_match_enumeration(seed):
    question, orbit_count = create_random_question(seed), 1 + seed % 2

    def count_orbits(rows):
        return len({question.group.close_concepts([int(row, 2)])[0] for row in rows})

    classes = [
        c for c in brute.list_invariant_classes(question.group) if count_orbits(c) <= orbit_count
    ]
    search = RepresentativeSearch(
        question, question.group, orbit_count, orbit_count * question.needs_cover
    )
    assert (search.solve(SolverOptions(), None) != "unsat") == has_solution(question, classes)


def test_representatives_reach_hundreds_of_points(tmp_path):
    record = sc.search("vcd<=2, tsmin>=2", 130, symmetry="rotation", out=tmp_path)
    assert record.points == 130 and sc.closure(record.witness, "rotation") == record.witness
    assert sc.verify(tmp_path)


def test_corrupted_cover_is_rejected(tmp_path):
    record = sc.search("vcd<=1, concepts>=3, cover-size<=1", 3, out=tmp_path)
    data = json.loads(record.path.read_text())
    data["cover"] = [data["cover"][0].translate(str.maketrans("01", "10"))]
    record.path.write_text(json.dumps(data))
    assert "agrees with no row" in sc.verify(tmp_path)[0].detail
