"""Writers for the input formats of external solvers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TextIO

import numpy as np

from satclass.encoder import tuning
from satclass.model.cnf import Cnf

_MAX_TERMS_PER_LINE = 20  # readers of the LP format limit the length of a line


def _write_clauses(clauses: Cnf, stream: TextIO) -> None:
    """Write the clauses through a fixed-width table of literal strings, without the padding."""
    variable_count = clauses.variable_count
    tokens = np.char.add(
        np.r_[: variable_count + 1, -variable_count:0].astype(f"S{len(str(-variable_count))}"), b" "
    )
    tokens[0] = b"0\n"
    flat = np.insert(clauses.literals, np.cumsum(clauses.widths), 0)
    for start in range(0, len(flat), tuning.EXPORT_CHUNK_LITERALS):
        chunk = flat[start : start + tuning.EXPORT_CHUNK_LITERALS]
        stream.write(tokens[chunk].tobytes().replace(b"\0", b"").decode())


def write_dimacs(clauses: Cnf, stream: TextIO, comments: Iterable[str] = ()) -> None:
    stream.writelines(f"c {comment}\n" for comment in comments)
    stream.write(f"p cnf {clauses.variable_count} {len(clauses)}\n")
    _write_clauses(clauses, stream)


def write_icnf(clauses: Cnf, stream: TextIO, comments: Iterable[str] = ()) -> None:
    """Write incremental CNF with one query, which assumes that variable 1 is true."""
    stream.writelines(f"c {comment}\n" for comment in comments)
    stream.write("p inccnf\n")
    _write_clauses(clauses, stream)
    stream.write("a 1 0\n")


def write_opb(clauses: Cnf, stream: TextIO, comments: Iterable[str] = ()) -> None:
    constraint_count = len(clauses) + len(clauses.rows)
    stream.write(f"* #variable= {clauses.variable_count} #constraint= {constraint_count}\n")
    stream.writelines(f"* {comment}\n" for comment in comments)
    for factors, min_sum in clauses.to_inequalities():
        terms = " ".join(f"{factor:+} x{variable}" for variable, factor in factors.items())
        stream.write(f"{terms} >= {min_sum} ;\n")


def write_lp(clauses: Cnf, stream: TextIO, comments: Iterable[str] = ()) -> None:
    stream.writelines(f"\\ {comment}\n" for comment in comments)
    stream.write("Minimize\n nothing: 0 x1\nSubject To\n")
    for row_number, (factors, min_sum) in enumerate(clauses.to_inequalities(), 1):
        terms = _wrap_terms([f"{factor:+} x{variable}" for variable, factor in factors.items()])
        stream.write(f" r{row_number}: {terms} >= {min_sum}\n")
    names = _wrap_terms([f"x{variable}" for variable in range(1, clauses.variable_count + 1)])
    stream.write(f"Binary\n {names}\nEnd\n")


def _wrap_terms(tokens: list[str]) -> str:
    starts = range(0, len(tokens), _MAX_TERMS_PER_LINE)
    return "\n ".join(" ".join(tokens[start : start + _MAX_TERMS_PER_LINE]) for start in starts)


@dataclass(frozen=True)
class ExportFormat:
    """A file format. If `is_linear`, threshold gates are written as linear inequalities."""

    write: Callable[[Cnf, TextIO, Iterable[str]], None]
    is_linear: bool


EXPORT_FORMATS = {
    "dimacs": ExportFormat(write_dimacs, is_linear=False),
    "icnf": ExportFormat(write_icnf, is_linear=False),
    "opb": ExportFormat(write_opb, is_linear=True),
    "lp": ExportFormat(write_lp, is_linear=True),
}
