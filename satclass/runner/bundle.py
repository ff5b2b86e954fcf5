"""`bundle`: a directory in which a record can be checked with only the standard library."""

import json
import platform
import shutil
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from satclass import __version__, checker
from satclass.checker.bundle import (
    CLAIM_HEADING,
    FORMULA,
    HASHES,
    LEAVES,
    NEXT_HEADING,
    README,
    RECORD,
    WITNESS,
    hash_file,
)
from satclass.checker.statements import describe_claim
from satclass.decoder import store
from satclass.decoder.record import Record
from satclass.decoder.refutation import Refutation
from satclass.decoder.verify import check_record_witnesses
from satclass.encoder.export import write_dimacs
from satclass.errors import BadInput
from satclass.model.question import SolverOptions
from satclass.runner.verify import RefutationVerifier
from satclass.solvers.solve import DEFAULT_SOLVER
from satclass.util.process import ChildProcess
from satclass.util.progress import ProgressCallback, ignore_progress

_FILES = f"""\
{RECORD:13} the question, the answer, and the tree of cases if the formula was split
witness.txt   the class, if there is one: a row for each concept
{FORMULA:13} the formula, if one was refuted, in the DIMACS format
proofs/       a proof for each leaf of the tree, in the LRAT (or DRAT) text format
{LEAVES:13} for each leaf, its cutoff and its proof: see checker/bundle.py
{HASHES:13} the hash of each file, as `sha256sum` writes it
checker/      the code that check.py runs"""


def bundle(
    source: str | Path | Record,
    out: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback | None = None,
) -> Path:
    """Check a record, and write it with its formula, proofs and checker to a directory.

    Args:
        source: A record, or the path of its JSON file. Missing proofs are regenerated.
        out: The output directory, which must be new or empty.
        jobs: The number of processes. The default is one for each core.
        scheduler: The address of a Dask scheduler, which proves the cubes of a split refutation.
        progress: A function that receives progress messages, such as `print`.

    Returns:
        The path of `out`. Running `python3 check.py` there checks the bundle.

    Raises:
        BadInput: The record is unreadable, has status "unknown" or rests on a census, or `out`
            is not empty.
        CheckFailed: The checker rejected the record.

    >>> import satclass as sc, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     bool(sc.verify(bundle(sc.search("vcd>=3", points=2), directory)))
    True
    """
    record, out = (
        source if isinstance(source, Record) else store.load_named_record(Path(source)),
        Path(out),
    )
    if record.status == "unknown":
        raise BadInput("cannot bundle a record with status=unknown")
    if record.refutation_evidence == "census":
        raise BadInput(
            "cannot bundle a record whose evidence is a census, which has no proof: "
            "search again with --encoding lattice, and bundle that record"
        )
    if out.exists() and any(out.iterdir()):
        raise BadInput(f"out must be a new or empty directory, but {out} is not empty")
    execution_options = SolverOptions(jobs=jobs, scheduler=scheduler)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".bundle-", dir=out.parent) as temporary_directory:
        (staging_directory := Path(temporary_directory) / "bundle").mkdir()
        with ChildProcess(
            lambda: _write_files(staging_directory, record, execution_options),
            progress or ignore_progress,
        ) as child:
            child.result()
        out.mkdir(exist_ok=True)
        for path in staging_directory.iterdir():
            path.rename(out / path.name)
    return out


def _write_files(directory: Path, record: Record, execution_options: SolverOptions) -> None:
    check_record_witnesses(record)
    if record.witness is not None:
        (directory / WITNESS).write_text(f"{record.witness}\n")
    if isinstance(refutation := record.refutation, Refutation):
        verifier = RefutationVerifier(record)
        leaves = verifier.refute_leaves(execution_options, directory)
        cnf = verifier.problem.cnf.finalize()
        with (directory / FORMULA).open("w") as stream:
            write_dimacs(cnf, stream)
        paths = (
            store.get_proof_path(Path(), leaf.formula_hash, leaf.proof_format) for leaf in leaves
        )
        lines = (f"{leaf.cutoff} {path}\n" for leaf, path in zip(leaves, paths, strict=True))
        (directory / LEAVES).write_text("".join(lines))
        solver = refutation.solver if leaves[0].is_stored else DEFAULT_SOLVER
        proved_refutation = replace(
            refutation, formula_hash=cnf.digest, solver=solver, proof_format=leaves[0].proof_format
        )
        record = replace(record, refutation=proved_refutation)
    (directory / RECORD).write_text(json.dumps(record.to_json(), indent=1) + "\n")
    (directory / README).write_text(_format_readme(record), encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("check.py.txt"), directory / "check.py")
    checker_directory = Path(checker.__file__).parent
    shutil.copytree(
        checker_directory, directory / "checker", ignore=shutil.ignore_patterns("__pycache__")
    )
    files = sorted(path for path in directory.rglob("*") if path.is_file())
    hashes = (f"{hash_file(path)}  {path.relative_to(directory)}\n" for path in files)
    (directory / HASHES).write_text("".join(hashes))


def _format_readme(record: Record) -> str:
    def wrap_text(text: str, prefix: str = "") -> str:
        return textwrap.fill(text, 90, initial_indent=prefix, subsequent_indent=" " * len(prefix))

    versions = [f"satclass {__version__}", f"python-sat {version('python-sat')}"]
    sections = {
        CLAIM_HEADING: wrap_text(describe_claim(record.to_json())),
        NEXT_HEADING: "python3 check.py        (Python 3.11 or later, and nothing else)",
        "WHAT THAT CHECK LEAVES TO BE TRUSTED": "\n".join(
            wrap_text(assumption, "- ") for assumption in _list_assumptions(record)
        ),
        "FILES": _FILES,
        "MADE WITH": ", ".join([*versions, f"Python {platform.python_version()}"]),
    }
    return "\n".join(f"{title}\n\n{text}\n" for title, text in sections.items())


def _list_assumptions(record: Record) -> Iterator[str]:
    yield "Python, check.py and the code in checker/, which is short enough to read."
    if record.construction:
        yield "The lemmas in checker/lemmas.py. encodings/constructions.md of satclass proves them."
    if isinstance(refutation := record.refutation, Refutation):
        yield (
            f"That {FORMULA} states the question. check.py shows that it has no solution, "
            f"but not that therefore {record.describe_refuted_claim()}. The encodings/ pages of "
            "satclass prove the encoding, its reductions and its symmetry breaking, and `satclass "
            "verify` on this directory rebuilds the formula from the question and compares the two."
        )
        if refutation.config.cuts:
            yield "The clauses that were added while solving. `satclass verify` checks each."
    if user_measures := [term.name for term in record.question.measures if term.declaration]:
        yield f"The values and the declared properties of {' and '.join(user_measures)}."
