import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from satclass.cli import COMMANDS

ROOT = Path(__file__).parents[2]


def test_search_prints_status_witness_and_record_path(cli):
    result = cli("search", ROOT / "encodings/questions/warmuth.toml")
    sentence, *rows, record = result.out.splitlines()
    assert result.status == 0 and sentence.startswith("sat: ") and len(rows) == 10
    measured = json.loads(cli("measure", record.removeprefix("Record: "), "--json").out)
    assert [measured["measures"][name]["value"] for name in ("vcd", "rtd")] == [2, 3]


def test_unsat_output_includes_symmetry(cli):
    question = ("search", "concepts==5, vcd<=1", "--points", 4, "--symmetry", "dihedral; (1,-1)")
    assert "invariant under dihedral" in cli(*question).out
    answer = json.loads(cli(*question, "--json").out)
    assert (answer["status"], answer["evidence"]) == ("unsat", "proof")
    assert "dihedral" in answer["scope"] and Path(answer["record"]).is_file()
    for format in ("markdown", "latex", "csv"):
        assert "no, among classes invariant" in cli("table", "results", "--format", format).out


def test_search_timeout_exits_3(cli):
    result = cli("search", "vcd<=3, tsmin>=5", "--points", 9, "--timeout", 0.3, "--json")
    assert result.status == 3
    assert [json.loads(result.out)[key] for key in ("status", "evidence")] == ["unknown", None]


@pytest.mark.parametrize(
    "arguments, expected_message",
    [
        (["vcd<=2, tsmn>=3", "-n", 5], "did you mean tsmin"),
        (["tsmin", "-n", 5], "quotes"),
        (["vcd<=2"], "--points"),
        (["vcd<=2", "-n", 0], "points"),
        (["vcd<=2", "-n", "5..3"], "empty"),
        (["vcd<=2", "-n", "1..99999999"], "at most"),
        (["vcd<=2", "-n", 3, "--symmetry", "(1,4)"], "1 to 3"),
        (["vcd<=2", "-n", 3, "--solver", "cadicle"], "did you mean cadical"),
        (["vcd<=2", "-n", 3, "--encoding", "paper"], "--encoding auto"),
        (["vcd<=2", "-n", 3, "--timeout", "-1"], "timeout"),
        (["vcd<=3, tsmin>=5", "-n", 30, "--encoding", "lattice"], "GB of memory"),
        (["vcd<=3, tsmin>=5", "-n", 40, "--symmetry", "rotation"], "larger group"),
        (["absent.toml"], "absent.toml"),
    ],
)
def test_invalid_search_prints_one_error_line(cli, arguments, expected_message):
    result = cli("search", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert expected_message in result.err


def test_run_resumes_and_exits_1_on_mismatch(cli):
    experiment = Path("small.toml")
    rows = '[[question]]\nconditions = "vcd>=2"\npoints = {}\nexpect = "{}"\nname = "=1+1"\n'
    experiment.write_text(rows.format(1, "no") + rows.format(2, "yes"))
    first, second = cli("run", experiment), cli("run", experiment)
    assert first.status == second.status == 0 and first.err and not second.err
    assert first.out == second.out == Path("results/small/table.md").read_text()
    assert first.out == cli("table", "results/small").out
    assert "\n'=1+1," in cli("table", "results/small", "--format", "csv").out
    experiment.write_text(rows.format(1, "yes"))
    assert cli("run", experiment).status == 1


def test_verify_rejects_invalid_and_missing_files(cli):
    Path("other.json").write_text("[]")
    assert cli("verify", "other.json").status == cli("verify", "absent").status == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_help_includes_example(cli, command):
    assert f"satclass {command}" in cli(command, "--help").out.partition("Example")[2]


@pytest.mark.parametrize("arguments", [[], ["--help"], ["measure", "-h"], ["--version"]])
def test_help_imports_no_slow_library(arguments):
    script = (
        "import sys; from satclass.cli import main\n"
        f"assert main({arguments}) == 0\n"
        "assert not {'click', 'numpy', 'pydantic', 'rich'} & set(sys.modules)"
    )
    assert b"satclass" in subprocess.check_output([sys.executable, "-c", script])


@pytest.mark.parametrize(
    "arguments, expected_message",
    [
        (["serch"], "search"),
        (["measure"], "FILE"),
        (["hunt", "-n", 3], "CONDITIONS"),
        (["search", "--pints", 3], "--points"),
        (["search", "vcd<=1", "-n", 2, "--timeout", "nan"], "--timeout"),
        (["verify", "results", "-j", 0], "--jobs"),
        (["dual", "class.txt", "--from", "rows"], "matrix"),
        (["bundle", "record.json"], "--out"),
    ],
)
def test_usage_error_prints_one_error_line(cli, arguments, expected_message):
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert expected_message in result.err


def test_verbose_before_and_after_command(cli):
    command = ("search", "vcd>=1", "-n", 2, "--json")
    for arguments in (("--verbose", *command), (*command, "--verbose")):
        result = cli(*arguments)
        assert json.loads(result.out)["status"] == "sat"
        assert result.err.count("calls search_class") == 1
    assert cli(*command).err == ""


def test_read_and_write_options(cli):
    Path("class.txt").write_text("100\n110\n")
    arguments = ("restrict", "class.txt", "--transpose", "--from", "MATRIX", "-o", "out.txt")
    assert cli(*arguments).status == 0
    assert sorted(Path("out.txt").read_text().split()) == ["00", "01", "11"]
    assert cli("restrict", "class.txt", "-o", "out.txt").status == 2
    assert cli("restrict", "class.txt", "-o", "out.txt", "--overwrite").status == 0
    assert Path("out.txt").read_text().split() == ["100", "110"]


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems require UTF-8 names")
def test_file_name_need_not_be_utf8(cli):
    name = os.fsdecode(b"caf\xe9.txt")
    assert cli("family", "thresholds", 2, "-o", name).status == 0
    assert cli("measure", name, "--expect", "vcd==1").status == 0
