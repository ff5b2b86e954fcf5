"""`encode` and `decode`: export a formula, and check the output of an external solver."""

import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from satclass.checker.proof_formats import PREFIX_BYTES, detect_format, read_text_lines
from satclass.decoder import store
from satclass.decoder.proof import check_proof_lines
from satclass.decoder.record import Record
from satclass.decoder.refutation import Refutation
from satclass.decoder.solver_output import parse_solver_output
from satclass.decoder.witness import create_witness_record, decode_model
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import Encoding, encode_question
from satclass.encoder.export import EXPORT_FORMATS
from satclass.encoder.tseitin import TseitinEncoder
from satclass.errors import (
    BadInput,
    CheckFailed,
    create_unknown_name_error,
    translate_checker_errors,
)
from satclass.model.cnf import TRUE, Cnf
from satclass.model.question import Question, SolverOptions
from satclass.runner.request import Request
from satclass.util.atomic_write import open_atomically
from satclass.util.text import decode_text

_HEADER_PREFIX = "satclass-formula"
_EXTERNAL_SOLVER = "an outside solver"
_PROOF_HINT = "use `cadical --lrat FORMULA PROOF`, or `kissat FORMULA PROOF`"
#: The pattern at the start of each unsupported proof, and the rest of its error message.
_UNSUPPORTED_PROOFS = {
    rb"(c.*\n)*[oa] +\d|o[^\0]*\0": f"is in the FRAT format: instead of --frat, {_PROOF_HINT}",
    rb"pseudo-Boolean proof": f"is in the VeriPB format: instead of --veripb, {_PROOF_HINT}",
    rb"(c.*\n)*(p l?idrup|i +-?\d)|i[^\0]*\0": (
        f"is in the IDRUP or LIDRUP format: instead of --idrup or --lidrup, {_PROOF_HINT}"
    ),
    rb"\x1f\x8b|\xfd7zXZ|BZh|\x28\xb5\x2f\xfd": "is compressed: decompress it first",
}


def encode(
    conditions: str | Path | Iterable[str] = "",
    points: int | str | None = None,
    *,
    format: str = "dimacs",
    symmetry: str | None = None,
    contains: Any = None,
    encoding: str | None = None,
    breaking: bool | None = None,
    relations: bool | None = None,
    **options: Any,
) -> str:
    """Return the formula of a question, for an external solver.

    Args:
        conditions: Conditions such as "vcd<=2, tsmin>=3", or the path of a question in TOML.
        points: The number of points.
        format: "dimacs", "icnf", "opb" or "lp".
        symmetry: A group under which the class must be invariant, such as "rotation".
        contains: Concepts that the class must contain, or the path of their file.
        encoding: "auto", "lattice", "orbits", "matrix" or "paper".
        breaking: Whether to break symmetries. The default is True, except for "paper".
        relations: Whether to use the proved inequalities between measures. The default is True.
        **options: Other keyword arguments of `search`. They do not affect the formula.

    Returns:
        The text of the formula, with a comment header that `decode` reads.

    Raises:
        BadInput: An argument is invalid, or a condition has no complete encoding.
        TooLarge: The formula would exceed a limit.

    >>> "p cnf" in encode("vcd<=2, tsmin>=3", points=4)
    True
    """
    request = Request.read(
        conditions,
        points=points,
        symmetry=symmetry,
        contains=contains,
        encoding=encoding,
        breaking=breaking,
        relations=relations,
        **options,
    )
    question, *other_questions = request.questions
    if other_questions or question.goal:
        raise BadInput(
            "encode needs one point count and no goal, "
            f"got {len(request.questions)} point counts and goal={question.goal!r}"
        )
    return _ExportedFormula.from_question(
        question, select_config(question, request.solver_options, lazily=False), format
    ).to_text()


def decode(
    formula: str | Path,
    output: str | Path,
    *,
    proof: str | Path | None = None,
    out: str | Path | None = None,
) -> Record:
    """Check the output of an external solver on a formula from `encode`.

    Args:
        formula: The path of the unmodified formula.
        output: The path of the solver's output.
        proof: The path of its LRAT or DRAT proof, text or binary. Without it, an "unsat" has
            evidence "solver-only".
        out: The directory for the record. Without it, nothing is stored.

    Returns:
        A record with a checked witness or a refutation.

    Raises:
        BadInput: A file has an unsupported format, or `output` has no result.
        CheckFailed: The formula was modified, or the checker rejected the model or the proof.

    >>> with tempfile.TemporaryDirectory() as directory:
    ...     formula, output = Path(directory, "formula.cnf"), Path(directory, "output.txt")
    ...     _ = formula.write_text(encode("vcd>=3", 2)), output.write_text("s UNSATISFIABLE")
    ...     decode(formula, output).evidence
    'solver-only'
    """
    exported = _ExportedFormula.read(Path(formula))
    encoding, directory = exported.encoding, None if out is None else Path(out)
    solver_options = SolverOptions(
        encoding.config.encoding, breaking=encoding.config.symmetry_breaking is not None
    )
    model = parse_solver_output(_read_text(Path(output)), exported.clauses.variable_count)
    if model is None:
        refutation = exported.create_refutation(None if proof is None else Path(proof), directory)
        record = Record(encoding.question, solver_options, refutation=refutation)
    else:
        try:
            witness = decode_model(encoding, exported.tseitin.to_assignment(model))
        except BadInput:
            raise CheckFailed("the solver's model does not encode a class") from None
        record = create_witness_record(
            encoding.question, solver_options, witness, found_by=_EXTERNAL_SOLVER
        )
    return store.save_record(record, directory) if directory else record


@dataclass(frozen=True)
class _ExportedFormula:
    encoding: Encoding
    format: str
    tseitin: TseitinEncoder
    clauses: Cnf

    @classmethod
    def from_question(
        cls, question: Question, config: EncodingConfig, format: str
    ) -> "_ExportedFormula":
        if format not in EXPORT_FORMATS:
            raise create_unknown_name_error("format", format, EXPORT_FORMATS)
        encoding = encode_question(question, config)
        if (encoder := encoding.constraint_encoder) and not encoder.is_complete:
            condition = [*encoder.filters, *encoder.lazy_literals][0]
            raise BadInput(f"no formula states {condition}: `search` measures each model instead")
        tseitin = TseitinEncoder(encoding.circuit, linear=EXPORT_FORMATS[format].is_linear)
        return cls(encoding, format, tseitin, tseitin.encode_new_clauses().finalize())

    @classmethod
    def read(cls, path: Path) -> "_ExportedFormula":
        """Rebuild the formula from its header. Raise CheckFailed if the file differs from it."""
        text = _read_text(path)
        try:
            header = json.loads(re.findall(f"{_HEADER_PREFIX} (.*)", text)[0])
            question = Question.from_json(header["question"])
            config, format = (
                EncodingConfig.from_json(header, question.point_count),
                str(header["format"]),
            )
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise BadInput(f"{path} is not a formula that `satclass encode` wrote") from None
        exported = cls.from_question(question, config, format)
        if _strip_comments(text) != _strip_comments(exported.to_text()):
            raise CheckFailed(f"{path} is not the formula of the question in its header")
        return exported

    def to_text(self) -> str:
        stream = io.StringIO()
        EXPORT_FORMATS[self.format].write(self.clauses, stream, self._list_comments())
        return stream.getvalue()

    def _list_comments(self) -> Iterator[str]:
        question, config = self.encoding.question, self.encoding.config
        yield f"Satisfiable exactly when there is a class {question}."
        header = {"format": self.format, "question": question.to_json(), **config.to_json()}
        yield f"{_HEADER_PREFIX} {json.dumps(header)}"
        yield "var 1 true"
        literals, names = zip(*self.encoding.representation.list_variable_names(), strict=True)
        solver_literals = self.tseitin.to_solver_literals(np.array(literals)).tolist()
        for literal, name in zip(solver_literals, names, strict=True):
            if abs(literal) > TRUE:
                yield f"var {literal} {name}"

    def create_refutation(self, proof: Path | None, directory: Path | None) -> Refutation:
        self.encoding.check_symmetries()
        config, digest = self.encoding.config, self.clauses.digest
        if proof is None:
            return Refutation(config, digest, _EXTERNAL_SOLVER, None)
        if EXPORT_FORMATS[self.format].is_linear:
            raise BadInput(
                f"--proof needs a CNF formula, got format {self.format}: encode with --format "
                f"dimacs and {_PROOF_HINT}"
            )
        with tempfile.TemporaryFile() as text_proof:
            proof_format = _convert_proof(proof, text_proof)
            text_proof.seek(0)
            check_proof_lines(self.clauses, proof_format, text_proof)
            if directory:
                text_proof.seek(0)
                with open_atomically(
                    store.get_proof_path(directory, digest, proof_format)
                ) as stored_proof:
                    shutil.copyfileobj(text_proof, stored_proof)
        return Refutation(config, digest, _EXTERNAL_SOLVER, proof_format)


def _convert_proof(path: Path, output_stream: BinaryIO) -> str:
    """Write the proof at `path` as text, which every LRAT or DRAT checker reads; return its format.

    The file is read once, so it may be a pipe.
    """
    with path.open("rb") as stream:
        prefix = stream.read(PREFIX_BYTES)
        if (proof_format := detect_format(prefix)) is None:
            for pattern, message in _UNSUPPORTED_PROOFS.items():
                if re.match(pattern, prefix):
                    raise BadInput(f"{path} {message}")
            raise BadInput(f"{path} is not an LRAT or DRAT proof: {_PROOF_HINT}")
        with translate_checker_errors():
            output_stream.writelines(read_text_lines(chain([prefix], stream), proof_format))
    return proof_format


def _read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


def _strip_comments(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and line[0] not in "c*\\"]
