import json
import subprocess
import sys
from pathlib import Path

import pytest

import satclass as sc
from satclass.cli.expectations import evaluate_condition
from satclass.cli.measure_output import format_measurement
from satclass.model.condition_parser import parse_conditions
from satclass.model.measure_registry import MEASURE_SPECS, PROPERTY_SPECS

BUILT_IN_SPECS = {name: spec for name, spec in MEASURE_SPECS.items() if not spec.declaration}
CLASS_MEASURES = [name for name, spec in BUILT_IN_SPECS.items() if spec.subject == "class"]


@pytest.fixture
def named_csv(cli):
    Path("named.csv").write_text("name,left,middle,right\nann,1,0,0\nbob,0,1,0\ncy,0,0,1\n")
    return "named.csv"


def test_certificates_use_row_and_column_names(cli, named_csv):
    results = json.loads(cli("measure", named_csv, "-m", "Star-Number@zeros", "--json").out)[
        "measures"
    ]
    certificate = results["Star-Number@zeros"]["certificate"]
    assert sorted(certificate["points"]) == ["left", "middle", "right"]
    assert sorted(certificate["concepts"]) == ["ann", "bob", "cy"]


@pytest.mark.parametrize("condition, status", [("vcd==1, uniform-1", 0), ("rtd>vcd", 1), ("x", 2)])
def test_expect_sets_exit_status(cli, named_csv, condition, status):
    assert cli("measure", named_csv, "--expect", condition).status == status


def test_timeout_exits_3_with_bounds(cli):
    sc.write_class(sc.families.random(150, 150), "wide.txt")
    result = cli("measure", "wide.txt", "-m", "edim,concepts", "--timeout", 0.3, "--json")
    results = json.loads(result.out)["measures"]
    assert result.status == 3 and results["concepts"]["value"] == 150
    assert (
        results["edim"]["value"] is None and 0 < results["edim"]["lower"] < results["edim"]["upper"]
    )


def test_teach_and_extract_print_json(cli, named_csv):
    assert json.loads(cli("teach", named_csv, "--all", "--json").out)["largest"] == 1
    results = json.loads(cli("extract", named_csv, "--base", "zeros", "--json").out)
    assert [len(results[key]["points"]) for key in ("eluder", "star", "threshold")] == [3, 3, 1]


def test_small_class_does_not_import_numba():
    script = (
        "import sys, satclass as sc\n"
        "for name in 'vcd tsmin td rtd ldim edim sdim tdim'.split():\n"
        "    sc.measure(sc.families.c0(), name)\n"
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_help_lists_every_measure_and_property(cli):
    words = cli("measure", "--help").out.replace("-K", "").split()
    assert {*CLASS_MEASURES, *PROPERTY_SPECS} <= set(words)


@pytest.mark.parametrize("name", CLASS_MEASURES)
def test_exact_value_is_not_printed_as_one_bound(cli, named_csv, name):
    name += "-2" * MEASURE_SPECS[name].takes_size
    line = cli("measure", named_csv, "-m", name).out.splitlines()[1]
    assert line.split()[:2] == [name, str(sc.measure(sc.read_class(named_csv), name).value)]
    assert ("at least" in line) == ("at most" in line)
    assert "bound" not in line and "--json" not in line


def test_undecided_value_shows_certified_bound():
    certificate = sc.measure(["0", "1"], "vcd").certificate
    line = format_measurement("vcd", sc.Measurement(1, 3, certificate))
    assert line == "vcd 1 to 3 lower bound 1: shattered points {1}"


@pytest.mark.parametrize(
    "text, expected", [("vcd>=2", True), ("vcd<2", False), ("vcd==3", None), ("vcd==5", False)]
)
def test_expectation_is_evaluated_on_bounds(text, expected):
    (condition,) = parse_conditions(text)
    assert evaluate_condition(condition, {"vcd": sc.Measurement(2, 4)}, 8) is expected


@pytest.mark.parametrize("name", [name for name in BUILT_IN_SPECS if name not in CLASS_MEASURES])
def test_search_only_measure_is_rejected(cli, named_csv, name):
    for arguments in (("-m", f"vcd,{name}"), ("--expect", f"{name}<=1")):
        result = cli("measure", named_csv, *arguments)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
        assert name in result.err and "satclass search" in result.err


@pytest.mark.parametrize("arguments", [(), ("--scale", 1)])
def test_json_includes_source_notes(cli, arguments):
    Path("class.csv").write_text("name,p,q\na,1,0\nb,0,1\n")
    expected = list(sc.read_class("class.csv").source_notes)
    output = json.loads(cli("measure", "class.csv", "-m", "edim", "--json", *arguments).out)
    assert output["source_notes"] == expected != []
