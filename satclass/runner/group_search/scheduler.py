"""The deterministic scheduler of the group search.

Each point count has a task queue for each source of groups and for each budget level, and the local
search has one. The queue that is furthest below its share of the work supplies the next task.

The schedule is a simulation in work seconds: the number of pending tasks and the order in which
their results are applied depend only on earlier results. The clock and `jobs` determine when a task
runs, but not which tasks exist, so they do not change the result unless the deadline passes.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from math import inf
from pathlib import Path
from typing import Any

from satclass.decoder.record import Record
from satclass.errors import WorkerLostError
from satclass.model.question import Question, SolverOptions
from satclass.runner.executor import Executor, create_executor
from satclass.runner.group_search import tuning
from satclass.runner.group_search.bounded_search import load_kernels, supports_backtracking
from satclass.runner.group_search.solution_pool import SolutionPool
from satclass.runner.group_search.sources import GroupSource, create_builtin_source
from satclass.runner.group_search.state import GroupSearchState
from satclass.runner.group_search.tasks import (
    GenerateGroupsTask,
    LocalSearchTask,
    SolveGroupsTask,
    Task,
)
from satclass.util.leases import Leases
from satclass.util.process import ChildProcess, send_message

_MAX_LOST_WORKERS = 3
_POLL_SECONDS = 2.0
_LEASE_NAME = "hunt.lock"

#: A queue's work divided by its share, the queue, and a function that creates its next task.
_QueueHead = tuple[float, Hashable, Callable[[], Task]]


@dataclass
class _PendingTask:
    queue: Hashable
    task: Task
    #: The simulated time at which the result is applied.
    due_work_seconds: float
    #: What `task.run` returned, or None until it has.
    output: tuple[Any, float] | None = None


def _run_task(pending: _PendingTask) -> tuple[Any, float]:
    return pending.task.run()


def _prepare_worker(pending: _PendingTask) -> None:
    if isinstance(pending.task, SolveGroupsTask) and pending.task.use_kernels:
        load_kernels()


class GroupSearch:
    def __init__(
        self,
        questions: Sequence[Question],
        solver_options: SolverOptions,
        sources: Sequence[GroupSource] = (),
        solutions: SolutionPool | None = None,
        directory: Path | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self.solutions = solutions or SolutionPool(solver_options)
        #: By point count, the states of `questions`.
        self.initial_states = {
            question.point_count: GroupSearchState.from_question(question, directory)
            for question in questions
        }
        #: By point count, the states of the open questions, which may have an objective bound.
        self.active_states = dict(self.initial_states)
        self._solver_options, self._directory = solver_options, directory
        self._sources = sources or [create_builtin_source(solver_options.seed)]
        self._report_progress = progress or send_message
        #: A pending task counts with its estimate.
        self._work_by_queue: dict[Hashable, float] = defaultdict(float)
        self._resumed_work_seconds = tuning.FIRST_LEVEL_WORK_SECONDS * sum(
            len(state.completed_trials) for state in self.initial_states.values()
        )
        self._simulated_time = 0.0
        self._pending: list[_PendingTask] = []
        self._unstarted: deque[_PendingTask] = deque()
        self._scheduled_keys: set[Hashable] = set()
        self._use_kernels = False
        self._lost_worker_count = 0
        self._leases = Leases(None)

    @property
    def is_done(self) -> bool:
        return not self.active_states

    @property
    def work_seconds(self) -> float:
        return sum(self._work_by_queue.values())

    def run_steps(
        self, deadline: float | None = None, max_work_seconds: float = inf
    ) -> Iterator[list[Record]]:
        """Search, and yield the new records after each result, or none every _POLL_SECONDS."""
        yield self._collect_records()
        with (
            Leases(self._directory and self._directory / "proofs" / _LEASE_NAME) as self._leases,
            create_executor(_run_task, self._solver_options, _prepare_worker) as executor,
        ):
            while not self.is_done and (deadline is None or time.monotonic() < deadline):
                try:
                    self._schedule_tasks(deadline, max_work_seconds)
                    if not self._pending:
                        return
                    due = min(self._pending, key=lambda pending: pending.due_work_seconds)
                    self._wait_for_output(due, executor, deadline)
                except TimeoutError:
                    yield []
                else:
                    self._apply_output(due)
                    yield self._collect_records()
            if not self.is_done:  # The deadline has passed: keep the results that were not yet due.
                for pending in [pending for pending in self._pending if pending.output]:
                    self._apply_output(pending)
                yield self._collect_records()

    def _schedule_tasks(self, deadline: float | None, max_work_seconds: float) -> None:
        """Fill the pending tasks. A second call before the next result changes nothing."""
        while self.work_seconds < max_work_seconds and len(self._pending) < min(
            tuning.MIN_PENDING_TASKS
            + self.work_seconds // tuning.PENDING_TASK_INTERVAL_WORK_SECONDS,
            tuning.MAX_PENDING_TASKS,
        ):
            if not (heads := list(self._iterate_queue_heads(max_work_seconds))):
                return
            self._load_kernels_if_due(deadline)
            _, queue, create_task = min(heads, key=lambda head: head[0])
            task = create_task()
            self._scheduled_keys.add(task.key)
            self._work_by_queue[queue] += task.estimated_work_seconds
            pending = _PendingTask(queue, task, self._simulated_time + task.estimated_work_seconds)
            self._pending.append(pending)
            self._unstarted.append(pending)

    def _wait_for_output(
        self, due: _PendingTask, executor: Executor, deadline: float | None
    ) -> None:
        """Run the pending tasks until `due` has ended. Raise TimeoutError after _POLL_SECONDS."""
        poll_deadline = min(time.monotonic() + _POLL_SECONDS, deadline or inf)
        while due.output is None:
            while executor.has_capacity and self._unstarted:
                executor.start(self._unstarted.popleft())
            pending, future = executor.wait_for_next(poll_deadline)
            try:
                pending.output = future.result()
            except WorkerLostError as error:
                self._lost_worker_count += 1
                if self._lost_worker_count == _MAX_LOST_WORKERS:
                    raise
                self._report_progress(f"{error}: restarting its task")
                self._unstarted.appendleft(pending)

    def _apply_output(self, pending: _PendingTask) -> None:
        assert pending.output is not None
        result, work_seconds = pending.output
        self._pending = [other for other in self._pending if other is not pending]
        self._simulated_time = pending.due_work_seconds
        self._work_by_queue[pending.queue] += work_seconds - pending.task.estimated_work_seconds
        pending.task.apply_result(result)
        if isinstance(task := pending.task, SolveGroupsTask):
            for candidate in task.candidates:
                self._leases.release((task.state.question_hash, candidate.key))

    def _collect_records(self) -> list[Record]:
        """Check the new classes of this and of concurrent runs, and tighten the open questions."""
        records: list[Record | None] = []
        for state in self.initial_states.values():
            state.read_checkpoint()
            records += (
                self.solutions.add_class(state.question, *item) for item in state.classes.items()
            )
        for point_count, state in list(self.active_states.items()):
            state.read_checkpoint()
            question = self.solutions.get_open_question(self.initial_states[point_count].question)
            if question is None:
                del self.active_states[point_count]
            elif question != state.question:
                self.active_states[point_count] = GroupSearchState.from_question(
                    question, self._directory, relaxed=state
                )
        return [record for record in records if record is not None]

    def _iterate_queue_heads(self, max_work_seconds: float) -> Iterator[_QueueHead]:
        for point_count, state in self.active_states.items():
            for level in filter(state.has_queued_groups, range(tuning.BUDGET_LEVEL_COUNT)):
                delay = tuning.FIRST_LEVEL_WORK_SECONDS * (tuning.BUDGET_GROWTH_FACTOR**level - 1)
                priority = (self._work_by_queue[point_count, level] + delay) * 2**level
                yield priority, (point_count, level), partial(self._create_solve_task, state, level)
            for source in self._sources:
                queue = point_count, source.name
                max_generation_work = tuning.GENERATION_WORK_FRACTION * max_work_seconds
                if self._pending and self._work_by_queue[queue] > max_generation_work:
                    continue  # Leave enough of a small budget to solve the generated groups.
                if (index := self._find_next_batch(state, source)) is not None:
                    # While no group is queued, generation also gets the share of level 0.
                    share = tuning.GENERATION_WORK_FRACTION if state.has_queued_groups(0) else 1
                    share *= state.get_yield_ratio(source.name) / len(self._sources)
                    create_task = partial(GenerateGroupsTask, state, source, index)
                    yield self._work_by_queue[queue] / share, queue, create_task
        for record in self.solutions.list_local_search_starts():
            witness, state = record.witness, self.initial_states[record.points]
            assert witness is not None
            if not (witness in self._scheduled_keys or tuple(witness.rows) in state.searched_rows):
                arguments = witness, self._solver_options, self.solutions.find_all
                create = partial(LocalSearchTask, dict(self.active_states), state, *arguments)
                yield self._work_by_queue["local search"], "local search", create
                break

    def _create_solve_task(self, state: GroupSearchState, level: int) -> Task:
        group_count = tuning.MAX_INTERPRETED_BATCH_GROUPS
        if self._use_kernels:
            group_count = tuning.MAX_COMPILED_BATCH_GROUPS // tuning.BUDGET_GROWTH_FACTOR**level
        try_lease = partial(self._try_lease, state)
        candidates = state.dequeue_groups(level, max(1, group_count), try_lease)
        return SolveGroupsTask(state, candidates, self._solver_options, level, self._use_kernels)

    def _find_next_batch(self, state: GroupSearchState, source: GroupSource) -> int | None:
        """Return the first unscheduled batch index, or None if `source` is exhausted.

        The batches that other runs have leased come last.
        """
        yields, skipped_indices = state.batch_yields[source.name], []
        for index in count():
            if index in yields or (state, source.name, index) in self._scheduled_keys:
                continue
            if source.is_exhausted(index, yields):
                break
            if self._try_lease(state, (source.name, index)):
                return index
            skipped_indices.append(index)
        return min(skipped_indices, default=None)

    def _try_lease(self, state: GroupSearchState, key: Hashable) -> bool:
        return self._leases.try_acquire((state.question_hash, key))

    def _load_kernels_if_due(self, deadline: float | None) -> None:
        point_count = max(self.active_states)
        if self._use_kernels or point_count <= tuning.MAX_INTERPRETED_POINTS:
            return
        is_due = (
            point_count > tuning.MAX_DEFERRED_COMPILATION_POINTS
            or self.work_seconds + self._resumed_work_seconds
            > tuning.COMPILATION_DELAY_WORK_SECONDS
        )
        if is_due and supports_backtracking(self.active_states[point_count].question):
            if deadline is not None:
                # With an empty cache this takes seconds, and only a child can be killed.
                with ChildProcess(load_kernels) as child:
                    child.result(deadline)
            load_kernels()
            self._use_kernels = True


def find_symmetric_class(
    questions: Sequence[Question], solver_options: SolverOptions, work_seconds: float
) -> Record | None:
    """Return the first class that a group search finds within `work_seconds` of nominal work."""
    # This search is short, and may call user-defined measures, which a cluster does not have.
    search = GroupSearch(questions, replace(solver_options, scheduler=None))
    for _ in search.run_steps(max_work_seconds=work_seconds):
        pass
    return search.solutions.best_record
