"""An experiment: a TOML table of questions with one output directory. See docs/questions.md."""

import re
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from satclass.classes.family_registry import is_isomorphic_to_family
from satclass.decoder.record import Record
from satclass.decoder.store import find_stored_records, require_writable
from satclass.decoder.verify import is_reusable
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.runner import tuning
from satclass.runner.request import Request, convert_toml_table, read_toml
from satclass.runner.search import run_request
from satclass.solvers import get_backend
from satclass.solvers.solve import get_solver_name
from satclass.util.process import ChildProcess, ProcessPool, send_message
from satclass.util.progress import ProgressCallback, ignore_progress

_EXPECT_BY_STATUS = {"sat": "yes", "unsat": "no"}


@dataclass(frozen=True)
class ExperimentRow:
    request: Request
    #: The "row" number, and the optional keys "name", "expect", "isomorphic" and "source".
    notes: dict[str, Any]


def read_experiment(path: Path, **overrides: Any) -> list[ExperimentRow]:
    """Return the rows. Top-level keys are the defaults of every [[question]] table."""
    defaults = read_toml(path)
    tables = defaults.pop("question", None)
    if (
        not tables
        or not isinstance(tables, list)
        or not all(isinstance(table, dict) for table in tables)
    ):
        raise BadInput(f"{path} has no [[question]] tables")
    overrides = {key: value for key, value in overrides.items() if value is not None}
    rows: list[ExperimentRow] = []
    for row_number, table in enumerate(tables, 1):
        table = defaults | table
        notes = {
            key: table.pop(key)
            for key in ("name", "expect", "isomorphic", "source")
            if key in table
        }
        notes = {key: str(value) for key, value in notes.items()} | {"row": row_number}
        try:
            if "expect" in notes and not re.fullmatch("yes|no|[0-9]+", notes["expect"].lower()):
                raise BadInput(f"expect must be yes, no or an integer, got {notes['expect']!r}")
            if "isomorphic" in notes:
                is_isomorphic_to_family(ConceptClass(["0"]), notes["isomorphic"])  # validates it
            if table.get("each"):
                raise BadInput("each is not supported in an experiment: list each point count")
            rows.append(
                ExperimentRow(
                    Request.from_options(**convert_toml_table(table, path) | overrides), notes
                )
            )
        except BadInput as error:
            raise BadInput(f"question {row_number}: {error}") from None
    return rows


def run(
    path: str | Path,
    out: str | Path | None = None,
    *,
    again: bool = False,
    symmetry: str | None = None,
    encoding: str | None = None,
    solver: str | None = None,
    proof: bool | None = None,
    breaking: bool | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    dry_run: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback | None = None,
) -> list[Record]:
    """Answer each question of an experiment that has no valid record in `out`.

    A first pass gives each question one core and a short timeout. The remaining questions then
    get all workers, one at a time, by increasing estimated time. Each option from `symmetry` to
    `scheduler` that is not None overrides the key of every question.

    Args:
        path: The TOML file, with one [[question]] table per question.
        out: The output directory. The default is "results/" and the stem of `path`.
        again: Whether to ignore stored records.
        symmetry: A group under which each class must be invariant.
        encoding: The encoding, as in `search`.
        solver: The solver, as in `search`.
        proof: Whether an "unsat" needs a checked proof.
        breaking: Whether to break symmetries.
        seed: The seed of all random choices.
        timeout: The limit for each question, in seconds.
        dry_run: Whether to stop each long refutation once its time has been estimated.
        jobs: The number of processes. The default is one for each core.
        scheduler: The address of a Dask scheduler for long refutations.
        progress: A function that receives progress messages, such as `print`.

    Returns:
        One record for each question, in the order of the file.

    Raises:
        BadInput: The file or an option is invalid, or `out` is not writable.
        CheckFailed: The checker rejected a witness or a proof.
        SolverError: A solver or a child process crashed.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = Path(directory, "experiment.toml")
    ...     _ = path.write_text('question = [{conditions = "vcd>=3", points = 2}]')
    ...     [record.status for record in run(path, directory)]
    ['unsat']
    """
    directory = get_default_directory(Path(path)) if out is None else Path(out)
    rows = read_experiment(
        Path(path),
        symmetry=symmetry,
        encoding=encoding,
        solver=solver,
        proof=proof,
        breaking=breaking,
        seed=seed,
        timeout=timeout,
        dry_run=dry_run,
        jobs=jobs,
        scheduler=scheduler,
    )
    log_progress = progress or ignore_progress
    require_writable(directory)
    records: dict[int, Record] = {}
    if not again:
        # In a child, because checking a stored answer calls the users' own functions.
        with ChildProcess(
            lambda: [_find_answer(row.request, directory) for row in rows], log_progress
        ) as child:
            records = {
                index: replace(record, notes=record.notes | rows[index].notes)
                for index, record in enumerate(child.result())
                if record is not None
            }

    def add_record(index: int, record: Record) -> None:
        records[index] = record
        log_progress(f"[{len(records)}/{len(rows)}] {record.seconds:.2f} s  {record.sentence()}")

    def run_first_pass(index: int) -> Record:
        request = rows[index].request
        single_job_request = replace(
            request, solver_options=replace(request.solver_options, jobs=1, scheduler=None)
        )
        return run_request(
            single_job_request,
            directory,
            send_message,
            rows[index].notes,
            max_seconds=tuning.FIRST_PASS_SECONDS,
        )

    pending_indices, remaining_seconds = (
        [index for index in range(len(rows)) if index not in records],
        {},
    )
    with ProcessPool(jobs, log_progress) as pool:
        for index, record in pool.map(run_first_pass, pending_indices):
            if (
                record.settled
                or (record.solver_options.timeout or inf) <= tuning.FIRST_PASS_SECONDS
            ):
                add_record(index, record)
            else:
                estimate = record.estimate
                remaining_seconds[index] = (
                    estimate.seconds_left if estimate and estimate.sampled else 0
                )
    for index in sorted(remaining_seconds, key=lambda index: (remaining_seconds[index], index)):
        add_record(
            index, run_request(rows[index].request, directory, log_progress, rows[index].notes)
        )
    return [records[index] for index in range(len(rows))]


def get_default_directory(path: Path) -> Path:
    return Path("results") / path.stem


def find_mismatches(records: list[Record]) -> list[Record]:
    """Return the settled records that contradict their "expect" or "isomorphic" key."""

    return [record for record in records if record.settled and not _is_expected(record)]


def _is_expected(record: Record) -> bool:
    matching_values = {"", _EXPECT_BY_STATUS[record.status], str(record.optimum), str(record.count)}
    if record.notes.get("expect", "").lower() not in matching_values:
        return False
    family, witness = record.notes.get("isomorphic"), record.witness
    return family is None or (witness is not None and is_isomorphic_to_family(witness, family))


def _find_answer(request: Request, directory: Path) -> Record | None:
    """Return the stored record that solving `request` again would only repeat."""
    for question in request.questions:
        candidates = (
            stored_record
            for stored_record in find_stored_records(question, directory)
            if _is_answer_to(stored_record, request)
        )
        record = next(filter(is_reusable, candidates), None)
        if record is None or record.status == "sat":
            break
    return record


def _is_answer_to(record: Record, request: Request) -> bool:
    if (witness := request.get_witness(record.question)) is not None:
        return record.solution == witness
    lacks_proof = record.refutation_evidence == "solver-only" and "no proof" not in record.notes
    needs_proof = (
        request.solver_options.proof
        and get_backend(get_solver_name(request.solver_options)).proof_format
    )
    return record.settled and not record.notes.get("given") and not (lacks_proof and needs_proof)
