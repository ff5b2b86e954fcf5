"""`relations` against brute force, and its formats."""

import csv
import io
import json
from fractions import Fraction
from functools import cache

import brute
import pytest

import satclass as sc
from satclass import checker
from satclass.model.question import Question
from satclass.reports.relations_diagram import list_nodes_and_edges
from satclass.runner.census.comparison import Relation

NAMES = ["vcd", "tsmin", "rtd", "nctd", "td", "edim@zeros", "rank", "third"]


@cache
def compute_value(name, rows):
    return Fraction(len(rows), 3) if name == "third" else checker.compute_value(name, rows)


@pytest.mark.parametrize("use_relations", [True, False])
def test_gaps_and_witnesses_match_brute_force(use_relations):
    sc.register_measure("third", lambda concepts: Fraction(len(concepts), 3), invariant=True)
    questions = (Question.parse("", point_count) for point_count in (1, 2, 3))
    classes = [tuple(rows) for question in questions for rows in brute.iterate_solutions(question)]
    result = sc.relations(NAMES, "1..3", relations=use_relations)
    assert len(result.pairs) == len(NAMES) * (len(NAMES) - 1)
    assert result["nctd", "td"].is_proved == use_relations
    for pair in result.pairs:
        negated_gap, *shape = min(
            (
                compute_value(pair.right, rows) - compute_value(pair.left, rows),
                len(rows[0]),
                len(rows),
            )
            for rows in classes
        )
        assert (pair.holds, pair.gap) == (negated_gap >= 0, max(-negated_gap, 0)), pair
        assert pair.holds or [pair.witness.points, len(pair.witness)] == shape, pair


def test_rtd_vcd_gap_finds_warmuth_class():
    pair = sc.relations("rtd,vcd", "1..5", where="vcd<=2")["rtd", "vcd"]
    assert (pair.gap, pair.values, pair.witness.points, len(pair.witness)) == (1, (3, 2), 5, 10)


def test_formats(cli, tmp_path):
    command = ["relations", "-m", "vcd,td,ldim", "-n", "1..3"]
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").out)))
    pairs = json.loads(cli(*command, "--json").out)["pairs"]
    assert [row["gap"] for row in rows] == [str(pair["gap"] or "") for pair in pairs]
    starts = {"md": b"All", "tex": b"% All", "svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF"}
    for suffix, start in starts.items():
        assert cli(*command, "-o", f"out.{suffix}").status == 0
        assert (tmp_path / f"out.{suffix}").read_bytes().startswith(start)


def test_timeout_never_claims_unsearched_points(cli):
    result = cli("relations", "-m", "rank,vcd", "-n", 5, "--timeout", 0.3, "--json")
    pairs = json.loads(result.out)["pairs"]
    assert result.status == 3 and {(pair["holds"], *pair["points"]) for pair in pairs} == {(None,)}


def test_diagram_omits_only_implied_inequalities():
    proved = [Relation(*names, True, (1, 2)) for names in ("ab", "ac", "ad")]
    observed = [Relation(*names, False, (1, 2)) for names in ("bc", "cd", "dc", "bd")]
    nodes, edges = list_nodes_and_edges("abcd", [*proved, *observed])
    assert nodes == [["a"], ["b"], ["c", "d"]]
    assert edges == [(0, 1, True), (1, 2, False)]
    shorter = Relation("a", "b", False, (1,))
    _, edges = list_nodes_and_edges("abcd", [shorter, *proved[1:], *observed])
    assert edges == [(0, 1, False), (0, 2, True), (1, 2, False)]


@pytest.mark.parametrize(
    "arguments",
    [["-m", "vcd"], ["-m", "vcd,ample"], ["-n", "1..6"], ["--format", "doc"], ["--where", "vcd>9"]],
)
def test_bad_input_exits_2(cli, arguments):
    assert cli("relations", *arguments).status == 2


def test_diagram_keeps_proved_direction_of_unmerged_equal_measures():
    pairs = [Relation("a", "b", True, (1,)), Relation("b", "a", False, (1,))]
    _, edges = list_nodes_and_edges("abc", [*pairs, Relation("c", "b", False, (1,))])
    assert edges == [(0, 1, True), (2, 1, False)]
