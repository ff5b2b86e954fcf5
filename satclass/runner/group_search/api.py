"""`hunt`: search under many groups, and store the classes found. See docs/hunts.md."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from satclass.decoder.record import Record
from satclass.decoder.store import require_writable, save_record
from satclass.errors import BadInput, TooLarge, create_unknown_name_error
from satclass.io.read import read_bytes
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.runner.group_search import sources
from satclass.runner.group_search.scheduler import GroupSearch
from satclass.runner.group_search.solution_pool import SolutionPool
from satclass.runner.group_search.state import GroupSearchState
from satclass.runner.request import Request
from satclass.solvers import get_backend
from satclass.solvers.solve import get_solver_name
from satclass.symmetry.group import Group
from satclass.util.progress import ProgressCallback, ignore_progress
from satclass.util.text import decode_text
from satclass.util.timing import RateLimiter, create_deadline

MAX_GROUP_SEARCH_POINTS = 26
_NAMED_SOURCES = {"builtin": sources.create_builtin_source, "gap": sources.create_gap_source}


@dataclass(frozen=True)
class GroupSearchResult:
    """The classes found and the groups searched. It never proves that no class exists."""

    #: The best class, or the "unknown" record of the last question.
    record: Record
    #: One for each isomorphism type, the best first.
    records: list[Record]
    #: The verdicts of the groups, for each question.
    states: list[GroupSearchState]

    @property
    def status(self) -> str:
        return self.record.status

    @property
    def witness(self) -> ConceptClass | None:
        return self.record.witness

    @property
    def witnesses(self) -> list[ConceptClass]:
        return [record.witness for record in self.records if record.witness is not None]

    def __bool__(self) -> bool:
        return bool(self.record)

    def sentence(self) -> str:
        if self.witness is None:
            return "unknown: no group that was tried gave a class, which does not rule one out."
        unbounded = replace(self.record, question=self.record.question.with_objective_bound(None))
        order = self.record.notes["automorphisms"]["order"]
        return f"{unbounded.sentence()} Its automorphism group has order {order}."

    def __repr__(self) -> str:
        return f"<{self.sentence()}>"

    def summary(self) -> dict[str, Any]:
        """Return the keys of `search --json` for the best class, and the groups by verdict."""
        return self.record.summary() | {
            "record": self.record.path and str(self.record.path),
            **self.record.notes,
            "witnesses": [witness.rows for witness in self.witnesses],
            "hunted": [state.to_json() for state in self.states],
        }


def hunt(
    conditions: str | Path | Iterable[str] = "",
    points: int | str | Iterable[int] | None = None,
    *,
    groups: str | Path | Iterable[str | Path] = (),
    all: bool = False,
    minimize: str | None = None,
    solver: str | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    progress: ProgressCallback | None = None,
) -> GroupSearchResult:
    """Search under many symmetry groups for a class that satisfies `conditions`.

    The same arguments give the same classes for any `jobs`, unless `timeout` expires.

    Args:
        conditions: Conditions such as "vcd<=2, tsmin>=3", or a question file.
        points: A point count, or a range such as "5..8"; at most 26.
        groups: "builtin" (the default), "gap", or files with one group on each line.
        all: Continue after the first class, and keep one of each isomorphism type.
        minimize: Continue for classes with a lower value of this measure, or of "points".
        solver: The SAT solver, which must support a conflict budget.
        timeout: The limit in seconds.
        jobs: The number of processes; by default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers then search the groups.
        seed: The seed for the groups and the solver.
        out: The directory for the records, and for the checkpoint that a later call resumes.
        progress: A function that receives progress messages.

    Returns:
        The result, whose status is "sat" or "unknown", never "unsat".

    Raises:
        BadInput: An argument is invalid, or both `all` and `minimize` are given.
        TooLarge: `points` exceeds 26.

    >>> hunt("vcd<=2, tsmin>=3", points=5).record.measures
    {'concepts': 10, 'vcd': 2, 'tsmin': 3}
    """
    request = Request.read(
        conditions,
        points=points,
        solver=solver,
        timeout=timeout,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
    )
    _validate_request(request)
    solver_options, directory = request.solver_options, None if out is None else Path(out)
    max_point_count = max(question.point_count for question in request.questions)
    names = [groups] if isinstance(groups, str | Path) else dict.fromkeys(groups)
    group_sources = [_create_source(name, max_point_count, solver_options.seed) for name in names]
    solutions = _create_solution_pool(request, all, minimize)
    if directory:
        require_writable(directory)
    search = GroupSearch(
        request.questions, solver_options, group_sources, solutions, directory, progress
    )
    paths = _run_and_save(search, create_deadline(solver_options.timeout), directory, progress)
    records = [replace(record, path=paths.get(record.witness)) for record in solutions.records]
    best = records[0] if records else Record(request.questions[-1], solver_options)
    return GroupSearchResult(
        best,
        records,
        list(dict.fromkeys([*search.initial_states.values(), *search.active_states.values()])),
    )


def _validate_request(request: Request) -> None:
    for question in request.questions:
        if question.point_count > MAX_GROUP_SEARCH_POINTS:
            raise TooLarge(
                f"hunt supports at most {MAX_GROUP_SEARCH_POINTS} points, "
                f"got points={question.point_count}"
            )
        if question.has_any_points or question.needs_cover:
            raise BadInput("--points any and conditions on a cover need `search`, not `hunt`")
        if request.solver_options.scheduler and any(
            measure.declaration for measure in question.measures
        ):
            raise BadInput("hunt with --scheduler does not support user-defined measures")
        if question.goal or question.contains or question.group != Group(question.point_count):
            raise BadInput("hunt does not support a question file with goal, contains or symmetry")
    if not get_backend(solver := get_solver_name(request.solver_options)).supports_budget:
        raise BadInput(f"hunt needs a conflict budget, which solver={solver} does not support")


def _create_source(name: str | Path, max_point_count: int, seed: int) -> sources.GroupSource:
    if isinstance(name, str) and name.lower() in _NAMED_SOURCES:
        return _NAMED_SOURCES[name.lower()](seed)
    if not Path(name).exists() and name != "-":
        raise create_unknown_name_error("file or source of groups", str(name), _NAMED_SOURCES)
    try:
        return sources.parse_group_source(decode_text(read_bytes(name)), max_point_count)
    except BadInput as error:
        raise type(error)(f"{name}: {error}") from None


def _create_solution_pool(request: Request, find_all: bool, minimize: str | None) -> SolutionPool:
    if find_all and minimize:
        raise BadInput("choose only one of --minimize and --all")
    if not minimize or minimize.strip().lower() == "points":
        return SolutionPool(request.solver_options, find_all, minimize_points=bool(minimize))
    for question in request.questions:
        # Raises BadInput if the measure cannot be an objective.
        question.parse("", question.point_count, goal=f"minimize {minimize}")
    return SolutionPool(request.solver_options, objective=MeasureRef.parse(minimize))


def _run_and_save(
    search: GroupSearch,
    deadline: float | None,
    directory: Path | None,
    progress: ProgressCallback | None,
) -> dict[ConceptClass | None, Path | None]:
    """Run the search, save each class when it is found, and return the paths by witness."""
    log_progress = progress or ignore_progress
    paths: dict[ConceptClass | None, Path | None] = {}
    rate_limiter = RateLimiter()
    for new_records in search.run_steps(deadline):
        for record in new_records:
            unbounded = replace(record, question=record.question.with_objective_bound(None))
            if directory:
                paths[record.witness] = save_record(
                    _remove_objective_measure(unbounded), directory
                ).path
            if not search.is_done:
                values = ", ".join(f"{name} {value}" for name, value in record.measures.items())
                log_progress(f"a class on {record.points} points: {values}")
        if rate_limiter.is_due():
            log_progress(_format_verdict_counts(search.active_states.values()))
    return paths


def _remove_objective_measure(record: Record) -> Record:
    """Return `record` with only the measures that its question names."""
    names = {"concepts", *map(str, record.question.measures)}
    return replace(
        record, measures={name: value for name, value in record.measures.items() if name in names}
    )


def _format_verdict_counts(states: Iterable[GroupSearchState]) -> str:
    total = sum((Counter(state.count_verdicts()) for state in states), Counter())
    return f"{total.total()} groups tried" + "".join(
        f", {count} {verdict}" for verdict, count in total.items()
    )
