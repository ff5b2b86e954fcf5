"""LRAT and DRAT checking: RAT steps, binary encodings, and `decode` with real solvers."""

import gzip
import io
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations, product
from pathlib import Path
from random import Random

import pysolvers
import pytest
from pysat.formula import CNF
from pysat.solvers import Cadical195

import satclass as sc
from satclass.checker import CheckError, check_drup, check_lrat
from satclass.checker.proof_formats import PREFIX_BYTES, detect_format, read_text_lines

ALL_BINARY_CLAUSES = [[1, 2], [-1, 2], [1, -2], [-1, -2]]
CHECKERS = {"lrat": check_lrat, "drup": check_drup}


def encode_binary(lines, proof_format):
    output = bytearray()
    for line in lines:
        tokens = line.split()
        is_deletion = b"d" in tokens
        output += b"d" if is_deletion else b"a"
        for number in map(int, tokens[is_deletion * (1 + (proof_format == "lrat")) :]):
            value = 2 * abs(number) + (number < 0)
            while value > 127:
                output.append(value & 127 | 128)
                value >>= 7
            output.append(value)
    return bytes(output)


def get_error(proof_format, clauses, proof):
    try:
        CHECKERS[proof_format](clauses, proof)
    except CheckError as error:
        return str(error)
    return None


def is_satisfiable(clauses, variable_count):
    models = product(*((variable, -variable) for variable in range(1, variable_count + 1)))
    return any(all(not set(model).isdisjoint(clause) for clause in clauses) for model in models)


def format_line(*tokens):
    return " ".join(map(str, tokens)).encode()


@pytest.mark.parametrize(
    "proof_format, text",
    [
        # Variable 300 is an extension variable, defined as equivalent to variable 1.
        ("lrat", "5 300 -1 0 0;6 -300 1 0 -5 0;7 300 0 -6 1 3 0;7 d 1 0;8 0 7 6 2 4 0"),
        ("lrat", "5 -7 1 0 0;6 7 0 -5 1 3 0;7 0 6 5 2 4 0"),
        ("lrat", "5 -7 1 0 0;6 7 2 0 1 -5 2 0;7 2 0 1 2 0;8 0 7 3 4 0"),
        ("lrat", "5 2 2 0 1 2 0;6 0 5 3 4 0"),  # a repeated literal
        ("drup", "-300 1 0;d 5 6 0;300 0;0"),
        ("drup", "d 5 0;1 0;0"),
    ],
)
def test_valid_proof_is_detected_and_accepted(proof_format, text):
    lines = [line.encode() + b"\n" for line in text.split(";")]
    for content in (b"c comment\n" + b"".join(lines), encode_binary(lines, proof_format)):
        assert detect_format(content) == proof_format
        CHECKERS[proof_format](ALL_BINARY_CLAUSES, io.BytesIO(content))


def test_binary_lrat_with_hint_50_is_not_detected_as_drat():
    assert detect_format(encode_binary([b"51 0 50 1 0"], "lrat")) == "lrat"


@pytest.mark.parametrize(
    "proof_format, clauses, text, line_number",
    [
        ("lrat", [[1]], "2 -1 0 0;3 0 1 2 0", 1),  # candidate omitted
        ("lrat", [[1]], "2 -1 0 -1 0;3 0 1 2 0", 1),  # candidate without a conflict
        ("lrat", [[1]], "2 -1 0 -9 1 0;3 0 1 2 0", 1),  # unknown candidate
        ("lrat", [[1, 2], [1, 3], [2]], "4 -1 0 -1 3 0", 1),  # second candidate omitted
        ("lrat", [[1, 2], [1, 3], [2]], "4 -1 0 -1 3 -2 3 0", 1),  # assignments are not shared
        ("lrat", [[1]], "2 0 -1 0", 1),  # the empty clause has no pivot
        ("lrat", [[1]], "2 5 0 0;3 -5 0 0;4 0 2 3 0", 2),  # a lemma is a candidate
        ("lrat", [[1]], "2 5 0 0;2 6 0 0;3 -6 0 0", 3),  # a reused id
        ("drup", [[1]], "-1 0;0", 1),
        ("drup", [[1]], "d 1 0;-1 0;0", 2),  # a deleted unit is still assigned
        ("drup", [[1], [-1, 2]], "d -1 2 0;-2 0;0", 2),  # so is the literal of a deleted reason
        ("drup", [[1, 2]], "5 0;-5 0;0", 2),
        ("drup", [[1, 2], [1, 2]], "d 1 2 0;-1 0;-2 0", 2),  # one copy remains
        ("drup", [[1, 2]], "5 0;6 7 0;-6 0", 3),  # added after the index was built
    ],
)
def test_invalid_rat_step_is_rejected(proof_format, clauses, text, line_number):
    error = get_error(proof_format, clauses, text.encode().split(b";"))
    assert error == f"line {line_number} of the proof fails the RUP and RAT checks"


@pytest.mark.parametrize("proof_format", CHECKERS)
def test_accepted_steps_preserve_satisfiability(proof_format):
    """Extends each proof by the random steps that the checker accepts; brute force checks each."""
    random, counts = Random(0), Counter()
    incomplete_error = get_error(proof_format, [[1]], [])

    def create_clause(variable_count, max_width):
        literals = [
            sign * variable for variable in range(1, variable_count + 1) for sign in (1, -1)
        ]
        return random.choices(literals, k=random.randint(1, max_width))

    for _ in range(250):
        clauses = [create_clause(3, 3) for _ in range(random.randint(2, 7))]
        if not is_satisfiable(clauses, 3):
            continue
        database, lines = dict(enumerate(clauses, 1)), []
        for _ in range(30):
            clause_id = random.randint(1, 14)
            if clause_id in database and random.random() < 0.3:
                clause = database.pop(clause_id)
                deletion = (1, "d", clause_id) if proof_format == "lrat" else ("d", *clause)
                lines.append(format_line(*deletion, 0))
                continue
            lemma = create_clause(4, 2) if random.random() < 0.9 else []
            line = format_line(*lemma, 0)
            if proof_format == "lrat":
                ids = random.choices([*database, 99], k=random.randint(0, 4))
                hints = [hint * random.choice((1, 1, -1)) for hint in ids]
                line = format_line(clause_id, *lemma, 0, *hints, 0)
            error = get_error(proof_format, clauses, [*lines, line])
            assert error is not None, (clauses, lines, line)
            if error == incomplete_error:
                negated_lemma = [[-literal] for literal in lemma]
                counts["not implied"] += is_satisfiable([*database.values(), *negated_lemma], 4)
                assert is_satisfiable([*database.values(), lemma], 4), (clauses, lines, line)
                database[clause_id if proof_format == "lrat" else 100 + len(lines)] = lemma
                lines.append(line)
        binary_proof = io.BytesIO(encode_binary(lines, proof_format))
        assert get_error(proof_format, clauses, binary_proof) == incomplete_error
    assert counts["not implied"] > 300


@pytest.mark.parametrize("proof_format", CHECKERS)
def test_random_binary_proof_is_rejected(proof_format):
    random = Random(0)
    for _ in range(3000):
        content = b"a" + bytes(random.choices(b"ad\0\0\0\1\2\3\4\5\6\n\x80\xff", k=12))
        assert detect_format(content[:PREFIX_BYTES]) in (None, *CHECKERS)
        assert get_error(proof_format, ALL_BINARY_CLAUSES[:3], io.BytesIO(content))


def run_program(program, *options):
    """Solve formula.cnf and write the file `proof`; skip if `program` or an option is missing."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    result = subprocess.run([program, *options, "formula.cnf", "proof"], capture_output=True)
    if b"invalid option" in result.stderr:
        pytest.skip(f"this version of {program} lacks one of {options}")
    assert result.returncode == 20, result.stderr


def run_pysat(lrat, binary):
    with open("proof", "w+b") as stream, Cadical195() as solver:
        solver.configure({"lrat": lrat, "binary": binary})
        trace = pysolvers.cadical195_tracepr(solver.cadical, stream)
        solver.append_formula(CNF(from_file="formula.cnf"))
        assert not solver.solve()
        pysolvers.flushpr(trace)


@pytest.fixture
def decode_proof(cli):
    Path("formula.cnf").write_text(sc.encode("vcd<=2, tsmin>=3", 4, breaking=False))
    Path("output").write_text("s UNSATISFIABLE\n")
    return lambda path="proof": cli("decode", "formula.cnf", "output", "--proof", path)


@pytest.mark.parametrize(
    "run_solver, arguments, expected_format",
    [
        (run_pysat, (1, 0), "lrat"),
        (run_pysat, (1, 1), "lrat"),
        (run_pysat, (0, 0), "drup"),
        (run_pysat, (0, 1), "drup"),
        (run_program, ("cadical",), "drup"),
        (run_program, ("cadical", "--lrat"), "lrat"),
        (run_program, ("kissat",), "drup"),
    ],
)
def test_decoded_proof_is_stored_verified_and_bundled(
    decode_proof, run_solver, arguments, expected_format
):
    run_solver(*arguments)
    content = Path("proof").read_bytes()
    for corrupted_content in (
        content[: len(content) // 10],
        content[:-9].replace(b"0", b"1")[:200],
    ):
        Path("corrupted").write_bytes(corrupted_content)
        assert decode_proof("corrupted").status in (1, 2) and not Path("results").exists()
    misleading_path = Path("proof").rename("proof.drat" if expected_format == "lrat" else "p.lrat")
    result = decode_proof(misleading_path)
    assert result.status == 0, result.err
    (stored_path,) = Path("results/proofs").iterdir()
    assert stored_path.suffix == f".{expected_format}" and b"\0" not in stored_path.read_bytes()
    assert sc.verify("results")
    (record_path,) = Path("results").glob("*.json")
    sc.bundle(record_path, "bundle")
    assert Path("bundle/proofs", stored_path.name).read_bytes() == stored_path.read_bytes()
    subprocess.run([sys.executable, "-S", "check.py"], cwd="bundle", check=True)


@pytest.mark.parametrize(
    "command, proof_format",
    [
        ("cadical --factor --factordelay=0 --factorthresh=0 --lrat", "lrat"),
        ("cadical --factor --factordelay=0 --factorthresh=0", "drup"),
        ("kissat", "drup"),
    ],
)
def test_extension_variables_from_real_solvers(tmp_path, monkeypatch, command, proof_format):
    monkeypatch.chdir(tmp_path)
    pigeons = [list(range(start, start + 7)) for start in range(1, 57, 7)]
    holes = zip(*pigeons, strict=True)
    clauses = pigeons + [[-a, -b] for hole in holes for a, b in combinations(hole, 2)]
    CNF(from_clauses=clauses).to_file("formula.cnf")
    run_program(*command.split())
    content = Path("proof").read_bytes()
    lines = read_text_lines(io.BytesIO(content), proof_format)
    if not any(b"-57" in line.split(b" 0")[0].split() for line in lines):
        pytest.skip(f"`{command}` introduced no extension variable")
    CHECKERS[proof_format](clauses, io.BytesIO(content))
    assert get_error(proof_format, [[*clauses[0], 9999], *clauses[1:]], io.BytesIO(content))


@pytest.mark.parametrize(
    "content, expected_message",
    [
        (b"o 1  1 2 0\no 2  -1 0\n", "FRAT format: instead of --frat, use `cadical --lrat"),
        (b"o\x01\x02\x04\x00", "FRAT format"),
        (b"pseudo-Boolean proof version 2.0\n", "VeriPB format: instead of --veripb"),
        (b"i 1 2 0\n", "IDRUP"),
        (gzip.compress(b"0\n", mtime=0), "decompress"),
        (b"c solver\ns UNSATISFIABLE\n", "not an LRAT or DRAT proof: use `cadical --lrat"),
    ],
    ids=["frat", "binary-frat", "veripb", "idrup", "gzip", "solver-output"],
)
def test_unsupported_format_exits_2(decode_proof, content, expected_message):
    Path("proof").write_bytes(content)
    result = decode_proof()
    assert result.status == 2 and expected_message in result.err
