"""The exceptions that satclass raises, each with its exit status."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SatclassError(Exception):
    """The base class of all satclass exceptions."""

    exit_status = 1


class BadInput(SatclassError, ValueError):
    """The question, an option or an input file is invalid."""

    exit_status = 2


class MultipleClassesError(BadInput):
    """A file has several classes where one is required."""


class TooLarge(BadInput):
    """The task exceeds a documented size limit, and was not started."""


class NotCheckable(SatclassError):
    """A check cannot run, for example because a user-defined measure is not registered."""

    exit_status = 3


class CheckFailed(SatclassError):
    """The checker rejected a witness, a proof or a record."""


class SolverError(SatclassError):
    """A solver or a child process crashed. This says nothing about the question."""


class WorkerLostError(SolverError):
    """A child process was killed or ran out of memory, so its task may succeed if it is retried."""


def create_unknown_name_error(category: str, name: str, choices: Iterable[str]) -> BadInput:
    """Return the error for an unknown `name`, with the closest match among `choices`."""
    from difflib import get_close_matches

    choices = list(choices)
    matches = get_close_matches(name, choices, n=1)
    hint = f"did you mean {matches[0]}?" if matches else f"choose from {', '.join(choices)}"
    return BadInput(f"unknown {category} {name!r}: {hint}")


def require_valid_record(is_valid: object, subject: str) -> None:
    """Raise CheckFailed, naming `subject` of the record, unless `is_valid` is true."""
    if not is_valid:
        raise CheckFailed(f"invalid record: {subject} is malformed or inconsistent")


@contextmanager
def translate_checker_errors() -> Iterator[None]:
    """Re-raise the checker's CheckError as CheckFailed."""
    from satclass.checker import CheckError

    try:
        yield
    except CheckError as error:
        raise CheckFailed(str(error)) from None
