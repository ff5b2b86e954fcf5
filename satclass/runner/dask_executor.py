"""Workers on a Dask cluster. Items and results go over the network, and no file is shared."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import cloudpickle
import distributed
from distributed.client import FutureCancelledError

from satclass import __version__
from satclass.errors import BadInput, SolverError, WorkerLostError
from satclass.runner import tuning
from satclass.util.process import ChildProcess, send_message
from satclass.util.timing import check_deadline, create_deadline


@contextmanager
def connect_executor(
    function: Callable[[Any], Any], address: str, prepare_worker: Callable[[Any], None] | None
) -> Iterator["DaskExecutor"]:
    try:
        client = distributed.Client(
            address, timeout=tuning.DASK_CONNECT_TIMEOUT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield DaskExecutor(function, client, prepare_worker)


class DaskExecutor:
    def __init__(
        self,
        function: Callable[[Any], Any],
        client: distributed.Client,
        prepare_worker: Callable[[Any], None] | None,
    ) -> None:
        self._client, self._prepare_worker = client, prepare_worker
        # A task and not scattered data, so that the scheduler can replace a copy that is lost.
        self._function = client.submit(
            _VersionedTask(function, __version__).get_function, pure=False
        )
        self._running: dict[distributed.Future, Any] = {}
        self._thread_count = self._count_threads()
        if not self._thread_count:
            send_message("waiting for the cluster's first worker")

    @property
    def has_capacity(self) -> bool:
        return len(self._running) < self._thread_count + tuning.DASK_EXTRA_TASK_COUNT

    def start(self, item: Any) -> None:
        # Dask would serialize `item` later, and would look for tasks in its tuples.
        arguments = self._function, cloudpickle.dumps((self._prepare_worker, item))
        self._running[self._client.submit(_run_in_child, *arguments, pure=False)] = item

    def wait_for_next(self, deadline: float | None = None) -> tuple[Any, "_FinishedFuture"]:
        while not (finished_futures := [future for future in self._running if future.done()]):
            check_deadline(deadline)
            time.sleep(tuning.DASK_RESULT_POLL_SECONDS)
        self._thread_count = self._count_threads()
        return self._running.pop(finished_futures[0]), _FinishedFuture(finished_futures[0])

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise SolverError("the connection to the Dask scheduler was lost")
        return sum(self._client.nthreads().values())


@dataclass(frozen=True)
class _FinishedFuture:
    future: distributed.Future

    def result(self) -> Any:
        try:
            return self.future.result()
        except (distributed.KilledWorker, FutureCancelledError) as error:
            raise WorkerLostError(f"the cluster lost a task ({type(error).__name__})") from None


@dataclass(frozen=True)
class _VersionedTask:
    function: Callable[[Any], Any]
    version: str

    def get_function(self) -> Callable[[Any], Any]:
        if self.version != __version__:
            raise BadInput(
                f"a worker has satclass {__version__}, but the client has {self.version}"
            )
        return self.function


def _run_in_child(function: Callable[[Any], Any], payload: bytes) -> Any:
    """Use a child process, because a solver holds the GIL and Dask cannot stop a thread."""
    prepare_worker, item = cloudpickle.loads(payload)
    if prepare_worker:
        prepare_worker(item)
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    with ChildProcess(lambda: function(item)) as child:
        while task.state != "cancelled":
            with suppress(TimeoutError):
                return child.result(create_deadline(tuning.DASK_CANCEL_POLL_SECONDS))
    raise SolverError("the task was cancelled")
