"""Trimming, checking and storing proofs."""

import gc
import logging
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satclass.checker import check_drup, check_lrat
from satclass.checker.proofs import check_lrat_tree
from satclass.decoder.refutation import Cube
from satclass.decoder.store import get_proof_path
from satclass.errors import CheckFailed, SolverError, translate_checker_errors
from satclass.model.cnf import Cnf
from satclass.util.atomic_write import open_atomically

logger = logging.getLogger(__name__)


class ProofSegment(NamedTuple):
    """The LRAT lines that a forked solver wrote at one node of a tree."""

    cube: Cube
    #: The clause id of the last literal of `cube`.
    unit_id: int
    lines: list[bytes]


def check_proof_lines(cnf: Cnf, proof_format: str, lines: Iterable[bytes]) -> None:
    """Raise CheckFailed unless the checker accepts `lines` as a refutation of `cnf`."""
    with translate_checker_errors():
        {"lrat": check_lrat, "drup": check_drup}[proof_format](cnf, lines)


def check_proof(
    cnf: Cnf, proof_format: str, lines: list[bytes], directory: Path | None
) -> list[bytes]:
    """Check a solver's proof, store it under `directory`, and return its checked lines."""
    gc.disable()  # this is a child process, and the checker creates millions of acyclic objects
    start_seconds = time.process_time()
    if proof_format == "lrat":
        cited_ids: set[bytes] = set()
        lines = trim_lrat(lines, cited_ids, is_refutation=True)
        clauses, clause_ids = _select_cited_clauses(cnf, cited_ids)
        with translate_checker_errors():
            check_lrat(clauses, lines, clause_ids)
    else:
        check_proof_lines(cnf, proof_format, lines)
    seconds = time.process_time() - start_seconds
    logger.debug("checked %d %s lines in %.3f s", len(lines), proof_format, seconds)
    if directory:
        try:
            with open_atomically(get_proof_path(directory, cnf.digest, proof_format)) as stream:
                stream.writelines(lines)
        except OSError as error:
            logger.warning("the checked proof was not saved in %s: %s", directory, error.strerror)
    return lines


def check_proof_tree(
    cnf: Cnf, segments: list[ProofSegment], cited_ids: set[bytes], cubes: Iterable[Cube]
) -> None:
    """Raise CheckFailed unless `segments`, in preorder, refute `cnf` under each of `cubes`."""
    gc.disable()  # as in check_proof
    with translate_checker_errors():
        refuted_cubes = check_lrat_tree(*_select_cited_clauses(cnf, cited_ids), segments)
    if unproved_cubes := set(cubes) - refuted_cubes:
        raise CheckFailed(f"the proof of cube {min(unproved_cubes)} has no empty clause")


def _select_cited_clauses(cnf: Cnf, cited_ids: set[bytes]) -> tuple[Cnf, list[int]]:
    is_cited = np.isin(np.arange(1, len(cnf) + 1), list(map(int, cited_ids)))
    return cnf.select(is_cited), (np.flatnonzero(is_cited) + 1).tolist()


def trim_lrat(lines: list[bytes], cited_ids: set[bytes], is_refutation: bool) -> list[bytes]:
    """Return the lemmas that `cited_ids` and the empty clause depend on, and add their hints to it.

    If `is_refutation` is false, `lines` is a prefix of a proof, and need not have an empty clause.
    """
    lemmas: list[bytes] = []
    for line in reversed(lines):
        start = line.find(b" ") + 1
        if (line[: start - 1] in cited_ids and not line.startswith(b"d", start)) or (
            not lemmas and line.startswith(b"0 ", start)
        ):
            lemmas.append(line)
            cited_ids.update(line[line.find(b" 0 ") :].split())
    if (is_refutation and not lemmas) or (lines and not lines[-1].endswith(b"\n")):
        raise SolverError(f"the proof is truncated: {tempfile.gettempdir()} may be full")
    return lemmas[::-1]
