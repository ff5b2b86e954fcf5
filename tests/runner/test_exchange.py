"""`encode` and `decode`, with solvers that parse the exported files."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.formula import CNF
from pysat.solvers import Glucose4

import satclass as sc
from satclass.decoder.solver_output import parse_solver_output
from satclass.encoder.export import EXPORT_FORMATS

SAT, UNSAT = ("vcd<=2, tsmin>=3", 5), ("vcd<=2, tsmin>=3", 4)
needs_cadical = pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")


def write_formula(cli, question, *options):
    result = cli("encode", question[0], "--points", question[1], *options)
    assert result.status == 0, result.err
    Path("formula").write_text(result.out)
    return result.out


def run_decode(cli, *options):
    result = cli("decode", "formula", "output", "--json", *options)
    assert result.status == 0, result.err
    assert sc.verify("results")
    return json.loads(result.out)


def run_cadical(*options):
    with open("output", "w") as output:
        subprocess.run(["cadical", "formula", *options], stdout=output)


@needs_cadical
@pytest.mark.parametrize("format", ["dimacs", "icnf"])
@pytest.mark.parametrize("question, evidence", [(SAT, "witness"), (UNSAT, "solver-only")])
def test_round_trip_through_cadical(cli, format, question, evidence):
    write_formula(cli, question, "--format", format)
    run_cadical()
    assert run_decode(cli)["evidence"] == evidence


@needs_cadical
def test_external_proof_is_checked(cli):
    write_formula(cli, UNSAT)
    run_cadical("--no-binary", "proof.drat")
    assert run_decode(cli, "--proof", "proof.drat")["evidence"] == "proof"
    Path("proof.drat").write_text("0\n")
    assert cli("decode", "formula", "output", "--proof", "proof.drat").status == 1


@pytest.mark.parametrize("encoding", ["lattice", "orbits", "matrix", "paper"])
def test_variable_names_identify_witness(cli, encoding):
    text = write_formula(cli, ("vcd<=1, tsmin>=1", 3), "--encoding", encoding)
    with Glucose4(bootstrap_with=CNF(from_string=text)) as solver:
        assert solver.solve()
        model = solver.get_model()
    Path("output").write_text(f"SAT\n{' '.join(map(str, model))} 0\n")
    witness = run_decode(cli)["witness"]
    true_names = [
        words[3:]
        for words in map(str.split, text.splitlines())
        if words[1:2] == ["var"] and int(words[2]) in model
    ]
    if encoding == "matrix":
        ones = {(int(words[1]), int(words[4])) for words in true_names if words[0] == "row"}
        assert set(witness) == {
            "".join(str(int((r, p) in ones)) for p in (1, 2, 3)) for r in (1, 2, 3, 4)
        }
    else:
        assert set(witness) == {words[1] for words in true_names[1:] if "*" not in words[1]}


def test_opb_and_lp_state_the_same_rows(cli):
    question = ("vcd<=1, concepts>=4", 3)
    lp = write_formula(cli, question, "--format", "lp").split("Subject To\n")[1].split("Binary")[0]
    opb = write_formula(cli, question, "--format", "opb").splitlines()
    rows = [line.removesuffix(" ;").split() for line in opb if line[0] != "*"]
    assert [word for word in lp.split() if ":" not in word] == [
        word for row in rows for word in row
    ]
    assert opb[0].endswith(f"#constraint= {len(rows)}")


def test_decode_rejects_edited_formula_and_invalid_model(cli):
    text = write_formula(cli, SAT)
    Path("output").write_text("s SATISFIABLE\nv 1 0\n")
    assert cli("decode", "formula", "output").status == 1
    Path("formula").write_text(text + "-1 0\n")
    Path("output").write_text("s UNSATISFIABLE\n")
    assert cli("decode", "formula", "output").status == 1
    assert not Path("results").exists()


@pytest.mark.parametrize("conditions, points", [("nctd>=2", 3), ("lsc>=2", 3), ("vcd<=1", "1..3")])
@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_encode_rejects_question_without_complete_formula(cli, conditions, points, format):
    result = cli("encode", conditions, "--points", points, "--format", format)
    assert (result.status, result.out) == (2, "")


@pytest.mark.parametrize("output", ["s UNKNOWN\n", "c UNSATISFIABLE\n", "", "Time limit reached\n"])
def test_output_without_status_raises(output):
    with pytest.raises(sc.BadInput):
        parse_solver_output(output, 5)


def test_model_is_read_from_value_lines():
    assert parse_solver_output("s SATISFIABLE\nv 1 -2\nv 3 0\n", 3).tolist() == [
        False,
        True,
        False,
        True,
    ]


@given(st.lists(st.sampled_from(["v ", "s ", "x", "1", "7", "-", " ", "\n", ".", "e", "SAT", "0"])))
def test_any_output_gives_a_model_or_an_error(tokens):
    try:
        assert len(parse_solver_output("".join(tokens), 9)) == 10
    except sc.BadInput as error:
        assert str(error)
