"""`satclass measure --scale` and `satclass sigma-rank`."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def run_command(cli):
    Path("t.csv").write_text("0,0\n2,1\n1,2\n")

    def run_line(line):
        result = cli(*line.split())
        return result.status, result.out, result.err

    return run_line


@pytest.mark.parametrize(("flag", "value"), [("", 2), ("--exact-scale", 1)])
def test_measure_at_single_scale(run_command, flag, value):
    status, output, _ = run_command(f"measure t.csv --scale 1/2 -m edim@row1,rank --json {flag}")
    results = json.loads(output)["measures"]
    assert (status, results["edim@row1"]["value"], results["rank"]["value"]) == (0, value, 2)


def test_signs_are_not_rescaled(run_command):
    Path("signs.txt").write_text("+1 +1\n-1 +1\n+1 -1\n")
    assert run_command("measure signs.txt --scale 1.5 --expect edim==2")[0] == 0
    assert run_command("measure signs.txt --scale 2 --expect edim==2")[0] == 1


def test_scale_all_prints_steps_and_writes_plot(run_command):
    Path("named.csv").write_text("f,p,q\n$<z>,0,0\na,2,1\nb,1,2\n")
    line = "measure named.csv --scale all --exact-scale -m edim@$<z> --plot steps.svg"
    status, output, _ = run_command(line)
    rows = [row.split() for row in output.splitlines()[-3:]]
    assert (status, rows) == (0, [["0", "1", "1"], ["1", "2", "2"], ["2", "infinity", "0"]])
    plot_bytes = Path("steps.svg").read_bytes()
    assert plot_bytes.startswith(b"<?xml")
    assert (run_command(line)[0], Path("steps.svg").read_bytes()) == (2, plot_bytes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("measure t.csv --scale=-1", "negative"),
        ("measure t.csv --exact-scale", "requires --scale"),
        ("measure t.csv --scale 1 --plot p.png", "--scale all"),
        ("measure t.csv --scale all --plot p.doc", ".svg"),
        ("measure t.csv --scale all -m rank", "no scale"),
        ("measure t.csv --scale 1 -m edim,vcd", "no scale"),
        ("measure nan.csv --scale 1", "line 2, column 2"),
        ("sigma-rank t.csv --activation rellu", "relu"),
        ("sigma-rank t.csv --activation 0:1,1:0", "non-decreasing"),
        ("sigma-rank t.csv --weights t.csv", "--features"),
    ],
)
def test_invalid_input_prints_one_error_line(run_command, arguments, message):
    Path("nan.csv").write_text("0,0.5\n2,nan\n1,2\n")
    status, output, error = run_command(arguments)
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error


def test_sigma_rank_embedding_round_trip(run_command):
    status, output, _ = run_command("sigma-rank t.csv --json")
    results = json.loads(output)
    assert (status, results["value"]) == (0, 2)
    for factor in ("weights", "features"):
        Path(factor).write_text("\n".join(map(",".join, results["embedding"][factor])))
    check = "sigma-rank t.csv --weights weights --features features"
    assert run_command(check)[0] == 0
    assert run_command(f"{check} --radius 1")[0] == 1
    assert run_command(f"{check} --activation 0:0,1:2")[0] == 1
