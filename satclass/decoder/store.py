"""Record storage: one JSON file and one witness file per record, and a `proofs` directory."""

import json
import re
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

from satclass.checker.bundle import is_witness_text
from satclass.decoder.record import Record
from satclass.errors import BadInput, SatclassError
from satclass.model.question import Question
from satclass.util.atomic_write import write_text_atomically

_OPERATOR_SLUGS = {
    "<=": "-le-",
    ">=": "-ge-",
    "==": "-eq-",
    "<": "-lt-",
    ">": "-gt-",
    "!=": "-ne-",
    "=>": "-implies-",
}


def get_proof_path(directory: Path, formula_hash: str, suffix: str) -> Path:
    """Derive the path from `formula_hash`, so that a record cannot name an arbitrary file."""
    return directory / "proofs" / f"{formula_hash[:32]}.{suffix}"


def find_stored_proof(directory: Path, formula_hash: str, suffix: str) -> Path | None:
    path = get_proof_path(directory, formula_hash, suffix)
    return path if _is_file_in(directory.resolve(), path) else None


def _is_file_in(resolved_directory: Path, path: Path) -> bool:
    """Exclude symbolic links that leave the directory, and pipes, which may block forever."""
    return path.is_file() and path.resolve().is_relative_to(resolved_directory)


def load_record(path: Path) -> Record:
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"invalid JSON ({error})") from None
    return Record.from_json(data, path)


def load_named_record(path: Path) -> Record:
    """Call `load_record`, and prefix `path` to its error messages."""
    try:
        return load_record(path)
    except SatclassError as error:
        raise type(error)(f"{path}: {error}") from None


def list_record_paths(path: Path) -> list[Path]:
    """Return `path` if it is a file, or else the JSON files below it."""
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    resolved_directory = path.resolve()
    return sorted(
        json_path
        for json_path in path.rglob("*.json")
        if _is_file_in(resolved_directory, json_path)
    )


def require_writable(directory: Path) -> None:
    """Create the output directory, and raise BadInput now if results could not be saved in it."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, (directory, directory / "proofs")):
            tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise BadInput(
            f"cannot write to the output directory {directory}: {error.strerror}"
        ) from None


class SaveError(SatclassError, OSError):
    """An answer could not be stored. `record` holds it."""

    exit_status = 2

    def __init__(self, message: str, record: Record) -> None:
        super().__init__(message)
        self.record = record

    def __reduce__(self) -> tuple[type["SaveError"], tuple[str, Record]]:
        return type(self), (str(self), self.record)


def save_record(record: Record, directory: Path) -> Record:
    """Store `record`. It overwrites only an unsettled record whose results it subsumes."""
    try:
        return _write_record(record, directory)
    except OSError as error:
        message = f"cannot save the answer in {directory}: {error.strerror}"
        raise SaveError(message, replace(record, path=None)) from None


def _write_record(record: Record, directory: Path) -> Record:
    for number in count(1):
        path = (
            directory
            / f"{_create_file_stem(record.question)}{f'-{number}' if number > 1 else ''}.json"
        )
        witness_path = path.with_suffix(".txt")
        old = _try_load_record(path) if path.exists() else None
        if witness_path.exists() and not _matches_witness(
            witness_path, record if old is None else old
        ):
            continue
        try:
            write_text_atomically(path, _serialize_record(record), replace=False)
        except FileExistsError:
            if (
                old := _try_load_record(path)
            ) is None or old.question.digest != record.question.digest:
                continue
            if not old.settled and _is_superset(record, old):
                record = _with_best_estimate(record, old)
                witness_path.unlink(missing_ok=True)
                write_text_atomically(path, _serialize_record(record))
            elif not _is_same_answer(old, record):
                continue
        break
    if record.witness is not None and not witness_path.exists():
        write_text_atomically(witness_path, f"{record.witness}\n")
    return replace(record, path=path)


def _is_same_answer(old: Record, new: Record) -> bool:
    """Another version of the encoder may refute the same question with another formula."""
    same_evidence = old.summary() == new.summary() and old.solver_options == new.solver_options
    return old == new or (same_evidence and old.notes == new.notes and not old.evaluators)


def _serialize_record(record: Record) -> str:
    return json.dumps(record.to_json(), indent=1) + "\n"


def _with_best_estimate(new: Record, old: Record) -> Record:
    """Keep the estimate that is based on more processor time."""
    seconds_spent = new.estimate.seconds_spent if new.estimate else 0
    if new.settled or not old.estimate or old.estimate.seconds_spent <= seconds_spent:
        return new
    return replace(new, notes=new.notes | {"estimate": old.notes["estimate"]})


def _is_superset(new: Record, old: Record) -> bool:
    """Return whether `new` establishes every result that `old` does."""
    is_better = new.question.is_better
    if old.objective_value is not None and (
        new.objective_value is None or is_better(old.objective_value, new.objective_value)
    ):
        return False
    if old.proved_bound is not None and not new.settled:
        return new.proved_bound is not None and not is_better(new.proved_bound, old.proved_bound)
    return new.settled or set(old.witnesses) <= set(new.witnesses)


def _matches_witness(path: Path, record: Record) -> bool:
    return path.is_file() and is_witness_text(path.read_bytes(), list(record.witness or ()))


def find_stored_records(question: Question, directory: Path | None) -> list[Record]:
    """Return the readable records of `question` in `directory`."""
    if directory is None:
        return []
    records = map(_try_load_record, sorted(directory.glob(f"*-{question.digest[:10]}*.json")))
    return [
        record
        for record in records
        if record is not None and record.question.digest == question.digest
    ]


def _try_load_record(path: Path) -> Record | None:
    try:
        return load_record(path)
    except SatclassError:
        return None


def _create_file_stem(question: Question) -> str:
    parts = map(str, filter(None, (question.goal, *question.conditions)))
    words = re.sub("[<>=!]+", lambda match: _OPERATOR_SLUGS[match[0]], "_".join(parts))
    slug = re.sub("[^a-z0-9_]+", "-", words)[:80] or "any"
    return f"n{question.point_count or 'any'}_{slug}-{question.digest[:10]}"
