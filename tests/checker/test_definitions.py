"""The checker against reference values and corrupted proofs."""

import ast
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path
from random import Random

import pytest
from brute import list_all_classes

import satclass as sc
from satclass import checker
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.question import Question, SolverOptions
from satclass.solvers.solve import solve_cnf

CHECKER_DIRECTORY = Path(checker.__file__).parent
FANO = "1101000 0110100 0011010 0001101 1000110 0100011 1010001"
EXPECTED_VALUES = [
    (
        " ".join(sc.families.warmuth()),
        "concepts 10,vcd 2,tsmin 3,td 3,rtd 3,nctd 2,ldim 3,sdim 3,edim 4,tdim 4,patterns-3 7",
    ),
    (" ".join(sc.families.c0()), "concepts 100,vcd 3,tsmin 5,td 5,rtd 5,ldim 5"),
    ("00110 01110 10010 11100 00111 01111 10100 11010", "vcd 2,rtd 2"),
    ("000 100 010 110 001", "tsmin 1"),
    ("000 100 010 110", "tsmin 2,ample 1,maximum 0,maximal 0,intersection-closed 1"),
    ("100 010 001", "sdim 2,edim 2,sdim@zeros 3,edim@000 3,uniform-1 1,ample 0"),
    (FANO, "vcd 2,td 2,rtd 2,ldim 2,sdim 3,edim 3,tdim 3"),
    ("0000 0001 0011 0111 1111", "edim 4,sdim 2,sdim@zeros 1,tdim 4,maximum 1,maximal 1"),
    ("000 001 010 011 100 101 110 111", "nctd 2"),
    ("01", "vcd 0,tsmin 0,td 0,rtd 0,nctd 0,ldim 0,edim 0,sdim 0,tdim 0,tdim@ones 1"),
]


@pytest.mark.parametrize("rows, values", EXPECTED_VALUES, ids=range(len(EXPECTED_VALUES)))
def test_reference_values(rows, values):
    for name, value in map(str.split, values.split(",")):
        assert checker.compute_value(name, rows.split()) == int(value), name


def test_inequalities_between_measures():
    for rows in list_all_classes(3):
        names = ["vcd", "tsmin", "td", "rtd", "nctd", "ldim", "edim", "sdim", "tdim"]
        vcd, tsmin, td, rtd, nctd, ldim, edim, sdim, tdim = (
            checker.compute_value(name, rows) for name in names
        )
        assert max(tsmin, nctd) <= rtd <= td <= sdim
        assert vcd <= min(ldim, sdim, tdim) <= max(ldim, sdim, tdim) <= edim


def test_checker_needs_only_standard_library(tmp_path):
    for path in CHECKER_DIRECTORY.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and not node.level:
                names = [node.module]
            assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names
    shutil.copytree(CHECKER_DIRECTORY, tmp_path / "checker")
    script = "import checker; print(checker.compute_value('vcd', ['00', '01', '10']))"
    assert subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path) == b"1\n"


def encode_formula(conditions):
    question = Question.parse(conditions, 4)
    return (
        TseitinEncoder(
            encode_question(
                question, select_config(question, SolverOptions(breaking=False))
            ).circuit
        )
        .encode_new_clauses()
        .finalize()
    )


@pytest.fixture(params=[("cadical", checker.check_lrat), ("glucose", checker.check_drup)])
def valid_proof(request, tmp_path):
    solver, check = request.param
    clauses = encode_formula("vcd<=2, tsmin>=3")
    lines = [line.rstrip() for line in solve_cnf(clauses, solver, with_proof=True).proof_lines]
    check(clauses, lines)
    return check, clauses, [line for line in lines if b"d" not in line]


def test_corrupted_proof_is_rejected(valid_proof):
    check, clauses, lines = valid_proof
    truncated_lines = [*lines[:9], lines[9][:5]]
    for corrupted_lines in (
        lines[len(lines) // 2 :],
        lines[: len(lines) // 2],
        truncated_lines,
        [],
        [b"x y"],
    ):
        with pytest.raises(checker.CheckError):
            check(clauses, corrupted_lines)
    with pytest.raises(checker.CheckError):
        check(encode_formula("vcd<=2, tsmin>=2"), lines)


@pytest.mark.parametrize(
    "proof",
    [
        "6 0 5 3 4 0",  # a dropped lemma
        "5 2 0 1 3 0\n6 0 5 3 4 0",  # a wrong hint
        "5 2 0 1 2 0\n6 0 5 3 4",  # truncated
        "5 2 0 1 2 0\n5 d 3 0\n6 0 5 3 4 0",  # a deleted clause
        "5 2 0 -1 2 0\n6 0 5 3 4 0",  # a RAT step that omits its candidates
    ],
)
def test_invalid_lrat_step_is_rejected(proof):
    clauses = [[1, 2], [-1, 2], [1, -2], [-1, -2]]
    checker.check_lrat(clauses, [b"5 2 0 1 2 0", b"6 0 5 3 4 0"])
    with pytest.raises(checker.CheckError):
        checker.check_lrat(clauses, proof.encode().splitlines())


def test_random_proof_of_satisfiable_formula_is_rejected():
    random = Random(0)

    def create_clause():
        return random.choices([1, 2, 3, -1, -2, -3], k=random.randint(1, 3))

    def format_line(numbers):
        return " ".join(map(str, numbers)).encode()

    for _ in range(3000):
        clauses = [create_clause() for _ in range(6)]
        models = product((1, -1), (2, -2), (3, -3))
        if any(all(set(model) & set(literals) for literals in clauses) for model in models):
            lemmas = [create_clause(), create_clause(), []]
            lrat_steps = (
                [clause_id, *literals, 0, *random.choices(range(1, clause_id), k=3), 0]
                for clause_id, literals in enumerate(lemmas, 7)
            )
            with pytest.raises(checker.CheckError):
                checker.check_lrat(clauses, map(format_line, lrat_steps))
            with pytest.raises(checker.CheckError):
                checker.check_drup(clauses, (format_line([*literals, 0]) for literals in lemmas))
