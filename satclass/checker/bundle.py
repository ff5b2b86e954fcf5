"""Verification of a bundle: a directory with a record, its formula and its proofs.

Each line of leaves.txt has a *cutoff* and the proof file of one leaf of the record's tree. The
proof omits the clauses that have a variable from 2 to the cutoff.
"""

import hashlib
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .conditions import parse_number
from .errors import CheckError
from .isomorphism import check_enumeration
from .proofs import check_drup, check_lrat, iterate_cubes
from .statements import check_derived_keys, describe_answer, describe_claim
from .witness import check_construction, check_witness

RECORD, FORMULA, LEAVES, HASHES = "record.json", "formula.cnf", "leaves.txt", "SHA256SUMS"
WITNESS, README, CLAIM_HEADING, NEXT_HEADING = (
    "witness.txt",
    "README.txt",
    "THE CLAIM",
    "TO CHECK IT",
)
Formula = list[list[int]]


def resolve_file(directory: Path, name: str) -> Path:
    """Return the regular file `name`. Raise CheckError if it is missing or outside `directory`."""
    path = (directory / name).resolve()
    if not (path.is_relative_to(directory.resolve()) and path.is_file()):
        raise CheckError(f"the bundle has no file {name!r}")
    return path


def hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def check_hashes(directory: Path) -> None:
    for line in resolve_file(directory, HASHES).read_text(errors="replace").splitlines():
        digest, _, name = line.partition("  ")
        if (
            not re.fullmatch("[A-Za-z0-9_./]+", name)
            or hash_file(resolve_file(directory, name)) != digest
        ):
            raise CheckError(f"{name!r} does not match its hash in {HASHES}")


def read_formula(directory: Path) -> Formula:
    lines = resolve_file(directory, FORMULA).read_bytes().splitlines()
    try:
        rows = [list(map(int, line.split())) for line in lines if line[:1] not in b"cp"]
    except ValueError:
        raise CheckError(f"{FORMULA} is not in the DIMACS format") from None
    if not rows or any(row[-1:] != [0] or 0 in row[:-1] for row in rows):
        raise CheckError(f"{FORMULA} must have one clause on each line")
    return [row[:-1] for row in rows]


def iterate_leaves(directory: Path, record: Any) -> Iterator[tuple[Formula, Path]]:
    """Yield for each leaf the clauses that the formula and its cube imply, and the proof path."""
    *clauses, last_clause = read_formula(directory)
    cubes = list(iterate_cubes(map(int, record["refutation"]["tree"].split())))
    lines = [line.split() for line in resolve_file(directory, LEAVES).read_text().splitlines()]
    if len(lines) != len(cubes):
        raise CheckError(f"{LEAVES} has {len(lines)} lines, but the tree has {len(cubes)} leaves")
    clauses_by_cutoff = {
        cutoff: [
            clause
            for clause in clauses
            if not any(1 < abs(literal) <= cutoff for literal in clause)
        ]
        for cutoff in {int(cutoff) for cutoff, _ in lines}
    }
    for cube, (cutoff, name) in zip(cubes, lines, strict=True):
        assumptions = [[literal, -1] for literal in cube]
        yield (
            [*clauses_by_cutoff[int(cutoff)], *assumptions, last_clause],
            resolve_file(directory, name),
        )


def is_witness_text(text: bytes, rows: list[str] | None) -> bool:
    """Return whether `text` lists exactly `rows`, in any order and with any line endings."""
    return sorted(text.split()) == sorted(row.encode() for row in rows or ())


def check_presentation(directory: Path, allow_format_1_wording: bool = False) -> None:
    """Raise CheckError unless the witness file and the README's claim match the record."""
    record = json.loads(resolve_file(directory, RECORD).read_bytes())
    if (record["witness"] or (directory / WITNESS).exists()) and not is_witness_text(
        resolve_file(directory, WITNESS).read_bytes(), record["witness"]
    ):
        raise CheckError(f"{WITNESS} is not the witness in {RECORD}")
    readme = "".join(resolve_file(directory, README).read_text("utf-8", "replace").split())
    expected = [f"{CLAIM_HEADING}{describe_claim(record)}{NEXT_HEADING}"]
    if allow_format_1_wording and record["satclass"] == "0.1.0":
        expected += [f"{CLAIM_HEADING}{describe_answer(record)}{end}" for end in (".", "(time")]
    if not readme.startswith(tuple("".join(text.split()) for text in expected)):
        raise CheckError(f"the claim in {README} is not the claim of {RECORD}")


def _check_formula_hash(formula: Formula, expected: str) -> None:
    numbers = [
        len(formula),
        *map(len, formula),
        *(literal for clause in formula for literal in clause),
    ]
    if hashlib.sha256(struct.pack(f"<{len(numbers)}i", *numbers)).hexdigest() != expected:
        raise CheckError(f"{FORMULA} is not the formula whose hash is in {RECORD}")


def check_bundle(directory: Path) -> Iterator[str]:
    """Yield a line for each step that passed, and then the claim. Raise CheckError on failure."""
    check_hashes(directory)
    record = json.loads(resolve_file(directory, RECORD).read_bytes())
    check_derived_keys(record)
    if record["status"] == "unknown":
        raise CheckError("the record has status=unknown, so it claims nothing")
    check_presentation(directory)
    question, recorded_measures = (
        record["question"],
        {name: parse_number(value) for name, value in record["measures"].items()},
    )
    user_defined_values = {
        name: recorded_measures[name]
        for name in question.get("own_measures", {})
        if name in recorded_measures
    }
    conditions = ", ".join(question["conditions"]) or "the question"
    if record["witness"]:
        if (
            check_witness(question, record["witness"], user_defined_values, record.get("cover"))
            != recorded_measures
        ):
            raise CheckError("the witness does not have the measures that the record states")
        for rows in record.get("witnesses", ()):
            check_witness(question, rows, user_defined_values)
        yield f"witness: meets {conditions}; has {recorded_measures}"
    if record.get("construction"):
        if check_construction(question, record["construction"]) != record["bounds"]:
            raise CheckError("the construction does not have the bounds that the record states")
        yield f"construction: meets {conditions}"
    if "witnesses" in record:
        check_enumeration(record)
        yield f"{len(record['witnesses'])} classes: pairwise non-isomorphic"
    if record["refutation"]:
        _check_formula_hash(read_formula(directory), record["refutation"]["formula"])
        for leaf_number, (clauses, proof) in enumerate(iterate_leaves(directory, record), 1):
            with proof.open("rb") as lines:
                (check_drup if proof.suffix == ".drup" else check_lrat)(clauses, lines)
            yield f"leaf {leaf_number}: refuted"
        yield f"{FORMULA} has no solution"
    yield describe_claim(record)
