"""One function, applied to many items by local processes or by a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from satclass.errors import BadInput
from satclass.model.question import SolverOptions
from satclass.util.process import ChildProcess, ProcessPool


class Future(Protocol):
    def result(self) -> Any:
        """Return the function's result, or raise its exception or WorkerLostError."""


class Executor(Protocol):
    @property
    def has_capacity(self) -> bool: ...

    def start(self, item: Any) -> None: ...

    def wait_for_next(self, deadline: float | None = None) -> tuple[Any, Future]:
        """Return a finished item and its future. Raise TimeoutError after `deadline`."""


class _LocalExecutor:
    def __init__(self, function: Callable[[Any], Any], pool: ProcessPool) -> None:
        self._function, self._pool = function, pool

    @property
    def has_capacity(self) -> bool:
        return self._pool.has_capacity

    def start(self, item: Any) -> None:
        self._pool.start(item, lambda: self._function(item))

    def wait_for_next(self, deadline: float | None = None) -> tuple[Any, Future]:
        return self._pool.wait_for_next(deadline)


@contextmanager
def create_executor(
    function: Callable[[Any], Any],
    solver_options: SolverOptions,
    prepare_worker: Callable[[Any], None] | None = None,
) -> Iterator[Executor]:
    """Yield the executor that `solver_options` selects. Exiting the block cancels its tasks.

    A Dask worker calls `prepare_worker(item)` before it forks, to load what a local child inherits.
    """
    if solver_options.scheduler is None:
        with ProcessPool(solver_options.jobs) as pool:
            yield _LocalExecutor(function, pool)
        return
    try:
        from satclass.runner.dask_executor import connect_executor
    except ModuleNotFoundError:
        raise BadInput('--scheduler needs Dask: pip install "satclass[cluster]"') from None
    with connect_executor(function, solver_options.scheduler, prepare_worker) as executor:
        yield executor


def map_unordered(
    function: Callable[[Any], Any], items: Sequence[Any], solver_options: SolverOptions
) -> Iterator[tuple[Any, Any]]:
    """Yield each item with its result, in order of completion. One item runs in this process."""
    if len(items) == 1:
        yield items[0], function(items[0])
        return
    pending_items = deque(items)
    with create_executor(function, solver_options) as executor:
        for _ in items:
            while pending_items and executor.has_capacity:
                executor.start(pending_items.popleft())
            item, future = executor.wait_for_next()
            yield item, future.result()


def require_reachable(solver_options: SolverOptions) -> None:
    """Raise BadInput if the scheduler is unreachable. A child connects, since Dask has threads."""

    def connect() -> None:
        with create_executor(repr, solver_options):
            pass

    if solver_options.scheduler is not None:
        with ChildProcess(connect, on_message=lambda message: None) as child:
            child.result()
