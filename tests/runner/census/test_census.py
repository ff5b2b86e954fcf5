"""Generation, pruning, the completeness check, and the `census` command."""

import csv
import json
from fractions import Fraction
from itertools import pairwise

import brute
import numpy as np
import pytest

import satclass as sc
from satclass.classes.isomorphism import get_canonical_key
from satclass.model.question import Question
from satclass.runner.census import generation
from satclass.runner.census.batch import encode_mask
from satclass.runner.census.plan import CensusPlan
from satclass.runner.census.selection import Selector, create_pruners, list_leaves


@pytest.mark.parametrize(
    "points, where, expected",
    [
        *((points, "", count) for points, count in enumerate([2, 5, 21, 401], 1)),
        (4, "edim@zeros>=0", 3983),
        (4, "sdim@0110>=0", 3983),
        (4, "rtd>=2", 366),
        (4, "tsmin>=2", 330),
        (5, "vcd<=2, tsmin>=3", 1),
        (6, "down-closed", 16352),  # the monotone Boolean functions, without the empty one
        (6, "uniform-2", 155),  # the graphs on 6 vertices with an edge
        (6, "concepts==2", 6),
        (3, "vcd>3", 0),
    ],
)
def test_type_count(points, where, expected):
    assert sc.census(points, where).count == expected


@pytest.mark.parametrize(
    "conditions",
    [
        "vcd<=1",
        "vcd==2, tsmin<=1",
        "edim>sdim*tdim - 2",
        "intersection-closed, td<=2",
        "down-closed or uniform-2",
        "not down-closed, rtd+ldim<=3",
        "nctd<rtd or concepts<3",
        "(vcd>=2) => tdim@ones<=2",
    ],
)
def test_pruned_orbits_match_brute_force(conditions):
    question = Question.parse(conditions, 3)
    plan = CensusPlan(question)
    plan.pruners = create_pruners(question)
    masks = []
    for _, batch, indices, orbit_sizes in plan.iterate_selections():
        for mask, orbit_size in zip(batch.masks[indices], orbit_sizes, strict=True):
            orbit = set(generation.list_images(mask, plan.table).tolist())
            assert len(orbit) == orbit_size
            masks += orbit
    solutions = brute.iterate_solutions(question)
    assert sorted(masks) == sorted(encode_mask(int(row, 2) for row in rows) for rows in solutions)


def test_completeness_check_rejects_condition_that_is_not_hereditary():
    question = Question.parse("concepts>=1", 3)
    leaves = list_leaves(*Question.parse("concepts+vcd>=0", 3).conditions)
    not_hereditary = Selector(leaves, lambda values: values != (4, 1) if len(values) == 2 else None)
    with pytest.raises(sc.CheckFailed, match="incomplete"):
        list(generation.iterate_levels(CensusPlan(question).table, [not_hereditary]))


def test_completeness_check_rejects_missing_group_element():
    table = CensusPlan(Question.parse("", 3)).table
    with pytest.raises(sc.CheckFailed, match="incomplete"):
        list(generation.iterate_levels(np.ascontiguousarray(table[:, :-1]), []))


def test_estimate_matches_orbit_count():
    plan = CensusPlan(Question.parse("vcd<=2", 5))
    class_count = sum(int(part.orbit_sizes.sum()) for part in plan.iterate_selections())
    assert plan.pruners and 0.5 < plan.estimate.type_count * plan.group_order / class_count < 2


def test_invariant_user_measure_is_called_once_for_each_allowed_type(monkeypatch):
    calls = []

    def record_call(concepts):
        calls.append(concepts)
        return Fraction(len(concepts), 2)

    monkeypatch.setattr("satclass.runner.census.plan.check_declarations", lambda question: None)
    sc.register_measure("half", record_call, invariant=True)
    question = Question.parse("half>=1, vcd<=1, half<5/2", 4)
    sizes = [
        len(batch.get_class(index))
        for _, batch, indices, _ in CensusPlan(question).iterate_selections()
        for index in indices
    ]
    assert set(sizes) == {2, 3, 4} and all(sc.vcd(concepts) <= 1 for concepts in calls)
    assert len(set(map(get_canonical_key, calls))) == len(calls) == sc.census(4, "vcd<=1").count


def test_user_measure_without_invariance_distinguishes_all_classes():
    sc.register_measure("lowest", lambda concepts: min(concepts.codes))
    result = sc.census(3, "lowest>=5")
    assert (result.count, result.labelled_count) == (7, 7)
    sc.register_measure("lowest", lambda concepts: min(concepts.codes), invariant=True)
    with pytest.raises(sc.BadInput, match="declared invariant"):
        sc.census(3, measures="lowest")


def test_csv_has_each_class_and_its_values(cli, tmp_path):
    result = cli("census", "-n", 3, "-m", "td,ample,edim@zeros", "-o", "out.csv", "--json")
    answer = json.loads(result.out)
    assert (result.status, answer["count"], answer["labelled_count"]) == (0, 79, 255)
    assert sum(row["count"] for row in answer["distribution"]) == 79
    with (tmp_path / "out.csv").open() as stream:
        rows = list(csv.DictReader(stream, quoting=csv.QUOTE_NONNUMERIC))
    assert len(rows) == 79 and rows[0]["class"] == "000"
    assert all(first["concepts"] <= second["concepts"] for first, second in pairwise(rows))
    for row in rows:
        concepts = row["class"].split()
        assert (row["td"], row["edim@zeros"]) == (sc.td(concepts), sc.edim(concepts, "zeros"))
    assert cli("census", "-n", 2, "-o", "out.csv").status == 2


def test_timeout_gives_no_count_and_no_file(cli, tmp_path):
    result = cli("census", "-n", 5, "-m", "rank", "--timeout", 0.3, "-o", "out.csv", "--json")
    assert (result.status, json.loads(result.out)["count"]) == (3, None)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["-n", 6], "about 4.0e+14 types"),
        (["-n", 6, "--where", "vcd<=3"], "would generate about"),
        (["-n", 7], "1 to 6 points"),
        (["-n", "any"], "1 to 6 points"),
        (["-n", "1..3"], "one number of points"),
        (["-n", 3, "-m", "sign-rank"], "exact measures"),
        (["-n", 3, "--where", "cover-vcd<=1"], "exact measures"),
        (["-n", 3, "-m", "edim@01"], "base"),
        (["-n", 3, "-o", "out.txt"], ".csv"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    result = cli("census", *arguments)
    assert result.status == 2 and message in result.err
