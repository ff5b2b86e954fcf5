"""`search`: answer a request in a child process, enforce the timeout, and store the answer."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from satclass.decoder.record import Record
from satclass.decoder.refutation import ProgressEstimate
from satclass.decoder.store import SaveError, find_stored_records, require_writable, save_record
from satclass.decoder.verify import is_reusable
from satclass.decoder.witness import create_witness_record
from satclass.model.concept_class import ConceptClass
from satclass.model.question import Question
from satclass.runner import tuning
from satclass.runner.cube_and_conquer.checkpoint import CheckpointFiles
from satclass.runner.portfolio import decide
from satclass.runner.request import OPTION_TYPES, Request
from satclass.util.process import ChildProcess
from satclass.util.progress import ProgressCallback, ProgressUpdate, ignore_progress
from satclass.util.timing import RateLimiter, create_deadline

logger = logging.getLogger(__name__)

#: What the child sends while it works: text, an estimate, the best record, a listed class, or
#: the checkpoint that it uses.
_Message = str | ProgressEstimate | Record | ConceptClass | CheckpointFiles


def search(
    conditions: str | Path | Iterable[str] = "",
    points: int | str | Iterable[int] | None = None,
    *,
    symmetry: str | None = None,
    contains: Any = None,
    witness: Any = None,
    minimize: str | None = None,
    maximize: str | None = None,
    all: bool | None = None,
    each: bool | None = None,
    encoding: str | None = None,
    solver: str | None = None,
    proof: bool | None = None,
    breaking: bool | None = None,
    relations: bool | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    dry_run: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: ProgressCallback | None = None,
    on_class: Callable[[ConceptClass], None] | None = None,
) -> Record:
    """Find a class that meets the conditions, or prove that there is none.

    An argument that is None takes its value from the TOML file, or else its default.

    Args:
        conditions: Conditions such as "vcd<=2, tsmin>=3", or the path of a question in TOML.
        points: The number of points, a range such as "1..6", or "any". A range stops at the first
            number that has a class.
        symmetry: A group under which the class must be invariant, such as "rotation".
        contains: Concepts that the class must contain, or the path of their file.
        witness: A class or a construction to check instead of searching.
        minimize: A measure or an expression whose least value is to be found and proved, or
            "points".
        maximize: A measure or an expression whose greatest value is to be found and proved.
        all: Whether to list one class of each isomorphism type.
        each: Whether to answer every number of points in the range.
        encoding: "auto", "lattice", "orbits", "matrix", "representatives", "census" or "paper".
        solver: "auto", "cadical", "glucose", "kissat", "lingeling", "cp-sat", "scip" or "highs".
        proof: Whether an "unsat" needs a checked proof. The default is True.
        breaking: Whether to break symmetries. The default is True, except for "paper".
        relations: Whether to use the proved inequalities between measures. The default is True.
        seed: The seed of all random choices. The default is 0.
        timeout: Seconds after which the best answer so far is returned.
        dry_run: Whether to stop once the time of a long refutation has been estimated.
        jobs: The number of processes. The default is one for each core.
        scheduler: The address of a Dask scheduler for a long refutation.
        out: The directory for the record and its checkpoints. Without it, nothing is stored.
        progress: A function that receives progress messages, such as `print`.
        on_class: With `all`, a function that receives each class as it is found.

    Returns:
        The record, whose `status` is "sat", "unsat" or "unknown". With `each`, a list of records.

    Raises:
        BadInput: The question or an option is invalid, or `out` is not writable.
        TooLarge: The formula would exceed a limit.
        CheckFailed: The checker rejected a witness or a proof.
        SolverError: A solver or a child process crashed.

    >>> search("vcd<=2, tsmin>=3", points=5).measures
    {'concepts': 10, 'vcd': 2, 'tsmin': 3}
    """
    arguments = locals()
    options = {name: arguments[name] for name in OPTION_TYPES if name != "conditions"}
    request = Request.read(conditions, **options)
    directory = None if out is None else Path(out)
    if not request.answers_each:
        return run_request(request, directory, progress, on_class=on_class)
    deadline, records = create_deadline(request.solver_options.timeout), []
    for question in request.questions:
        # Once the timeout has expired, each remaining question gets its "unknown" at once.
        seconds = deadline and max(deadline - time.monotonic(), 1e-9)
        single = replace(request, questions=(question,))
        records.append(run_request(single, directory, progress, None, on_class, seconds))
    return records  # type: ignore[return-value]


def run_request(
    request: Request,
    directory: Path | None,
    progress: ProgressCallback | None = None,
    notes: dict[str, Any] | None = None,
    on_class: Callable[[ConceptClass], None] | None = None,
    max_seconds: float | None = None,
) -> Record:
    """Return the record of the first question that is not refuted, or else of the last."""
    progress = progress or ignore_progress
    limits = filter(None, (request.solver_options.timeout, max_seconds))
    deadline = create_deadline(min(limits, default=None))
    if directory:
        require_writable(directory)
    for question in request.questions:
        initial_record = Record(question, request.solver_options)
        state = _SearchState(initial_record, directory, notes or {}, progress, on_class)
        task = partial(_solve_goal, request, question, directory)
        try:
            with ChildProcess(task, state.handle_message) as child:
                state.record = child.result(deadline)
        except TimeoutError as error:
            state.add_note("stop_reason", str(error) or "timeout")
        except BaseException:
            if state.record.solution is not None:
                state.save()
            raise
        record = state.save()
        if record.settled:
            for checkpoint in state.checkpoints:
                checkpoint.remove_if_unused()
        logger.debug("%s in %.2f s: a class %s", record.status, record.seconds, question)
        if record.status != "unsat" or question is request.questions[-1]:
            break
        progress(record.sentence())
    return replace(record, has_fewest_points=request.minimizes_points and record.status == "sat")


def _solve_goal(request: Request, question: Question, directory: Path | None) -> Record:
    solver_options = request.solver_options
    if (witness := request.get_witness(question)) is not None:
        return create_witness_record(question, solver_options, witness, given=True)
    if not question.goal:
        return decide(question, solver_options, directory)
    unsettled = [
        record for record in find_stored_records(question, directory) if not record.settled
    ]
    previous = next(filter(is_reusable, reversed(unsettled)), Record(question, solver_options))
    notes = {key: value for key, value in previous.notes.items() if key != "stop_reason"}
    start = replace(previous, solver_options=solver_options, notes=notes)
    from satclass.runner.enumeration import enumerate_classes
    from satclass.runner.optimization import optimize

    return (enumerate_classes if question.is_enumerating else optimize)(start, directory)


@dataclass
class _SearchState:
    """What the child has reported so far, which is the answer if the timeout expires."""

    record: Record
    directory: Path | None
    notes: dict[str, Any]
    progress: ProgressCallback
    on_class: Callable[[ConceptClass], None] | None
    listed_classes: list[ConceptClass] = field(default_factory=list)
    checkpoints: list[CheckpointFiles] = field(default_factory=list)
    start_time: float = field(default_factory=time.monotonic)
    save_limiter: RateLimiter = field(
        default_factory=lambda: RateLimiter(tuning.SAVE_INTERVAL_SECONDS)
    )
    progress_limiter: RateLimiter = field(default_factory=RateLimiter)

    def add_note(self, key: str, value: Any) -> None:
        self.record = replace(self.record, notes=self.record.notes | {key: value})

    def handle_message(self, message: _Message) -> None:
        if isinstance(message, str):
            return self.progress(message)
        if isinstance(message, ProgressEstimate):
            return self._handle_estimate(message)
        if isinstance(message, CheckpointFiles):
            return self.checkpoints.append(message)
        if isinstance(message, ConceptClass):
            self.listed_classes.append(message)
            if self.on_class:
                self.on_class(message)
        elif message.question == self.record.question:  # not that of one step of an optimization
            self.record = message
        if self.save_limiter.is_due():
            save_start_time = time.monotonic()
            try:
                self.save()
            except SaveError as error:
                logger.warning("%s", error)
            # A long list takes seconds to save, during which the child blocks.
            seconds = (time.monotonic() - save_start_time) / tuning.MAX_SAVE_TIME_FRACTION
            self.save_limiter = RateLimiter(max(seconds, tuning.SAVE_INTERVAL_SECONDS))

    def _handle_estimate(self, estimate: ProgressEstimate) -> None:
        self.add_note("estimate", estimate.to_json())
        if estimate.sampled and self.record.solver_options.dry_run:
            raise TimeoutError("dry-run")
        if self.progress_limiter.is_due():
            total_seconds = estimate.seconds_spent + estimate.seconds_left
            self.progress(ProgressUpdate(str(estimate), estimate.seconds_spent, total_seconds))

    def save(self) -> Record:
        record = replace(
            self.record,
            notes=self.record.notes | self.notes,
            witnesses=tuple(self.listed_classes) or self.record.witnesses,
            seconds=time.monotonic() - self.start_time,
        )
        return save_record(record, self.directory) if self.directory else record
