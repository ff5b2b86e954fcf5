"""check, ranges of points, plugins, and tables of measures."""

import json
from pathlib import Path

import pytest

import satclass as sc
from satclass.model import measure_registry

PLUGIN = """
from fractions import Fraction
import satclass as sc

sc.register_measure("mean-weight", lambda c: Fraction(int(c.matrix.sum()), len(c)))
"""


@pytest.mark.parametrize(
    "arguments, exit_status, point_count, concept_count",
    [
        (["td<=vcd+1"], 1, 3, 4),
        (["concepts<=2^vcd"], 1, 2, 3),
        (["td<=1", "--where", "vcd==1, ample"], 1, 2, 3),
        (["maximum => ample", "--points", "1..4"], 0, 4, None),
        (["tsmin<=rtd", "--points", "1..3", "--no-relations"], 0, 3, None),
        (["vcd<=2 and concepts<=10 => tsmin<=2", "--points", "5..6"], 1, 5, 10),
    ],
)
def test_check_finds_the_smallest_counterexample(
    cli, arguments, exit_status, point_count, concept_count
):
    result = cli("check", *arguments, "--json")
    answer = json.loads(result.out)
    assert (result.status, answer["holds"]) == (exit_status, not exit_status)
    assert (answer["points"], answer["optimum"]) == (point_count, concept_count)
    assert sc.verify("results")


def test_check_timeout_is_undecided(cli):
    result = cli("check", "vcd>3 or tsmin<5", "--points", 9, "--timeout", 0.3)
    assert result.status == 3 and result.out.startswith("undecided")


def test_each_answers_every_point_count(cli):
    command = ["search", "vcd<=1", "-n", "1..4", "--each", "--maximize", "concepts-points"]
    results = json.loads(cli(*command, "--json").out)["results"]
    assert [(result["points"], result["optimum"]) for result in results] == [
        (n, 1) for n in range(1, 5)
    ]
    assert sc.verify("results")


def test_minimize_points(cli):
    answer = json.loads(cli("search", "tsmin>vcd", "--minimize", "points", "--json").out)
    assert answer["optimum"] == sc.search("tsmin>vcd", 7, minimize="points").optimum == 5
    assert sc.search("tsmin>vcd", 4, minimize="points").optimum is None


def test_plugin_measure_may_be_a_fraction(cli):
    Path("plugin.py").write_text(PLUGIN)
    Path("class.txt").write_text("00\n01\n")
    plugin = ["--plugin", "plugin.py"]
    with measure_registry.register_temporarily({}):
        result = cli(
            "search", "concepts==3", "-n", 2, "--maximize", "mean-weight", *plugin, "--json"
        )
        assert json.loads(result.out)["optimum"] == "4/3"
    assert cli("verify", "results").status == 3
    with measure_registry.register_temporarily({}):
        assert cli("verify", "results", *plugin).status == 0
        result = cli("measure", "class.txt", "--expect", "mean-weight==1/2", *plugin, "--json")
        assert (result.status, json.loads(result.out)["measures"]["mean-weight"]["value"]) == (
            0,
            "1/2",
        )


def test_plugin_error_is_one_line(cli):
    Path("plugin.py").write_text("1 / 0")
    result = cli("search", "vcd<=1", "-n", 2, "--plugin", "plugin.py")
    assert (result.status, result.err.count("\n")) == (2, 1) and "ZeroDivision" in result.err


def test_measure_writes_one_table_for_many_classes(cli):
    record = sc.search("", 2, all=True, out="results")
    sc.write_class(sc.families.warmuth(), "=warmuth.txt")
    lines = cli("measure", "=warmuth.txt", record.path, "-m", "vcd", "--format", "csv").out.split()
    assert lines[:2] == ["class,concepts,points,vcd", "'=warmuth.txt,10,5,2"] and len(lines) == 7
    assert len(json.loads(cli("measure", record.path, "--json").out)["results"]) == 5
    result = cli("measure", record.path, "--expect", "concepts<2^points or vcd<2")
    assert result.status == 1 and result.err.count("fails") == 1
