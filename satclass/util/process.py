"""Child processes that can be killed immediately, and that terminate with their parent.

Solvers hold the GIL and ignore interrupts, so only SIGKILL stops them reliably. Children are
forked: they start in milliseconds, inherit data and user-defined functions without pickling, and
need no `__main__` guard. `multiprocessing.Process` cannot be started from a Dask worker.
"""

import _imp
import ctypes
import importlib
import os
import pickle
import select
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, NoReturn, Self, TypeVar

from satclass.errors import SatclassError, SolverError, WorkerLostError

T = TypeVar("T")
_PR_SET_PDEATHSIG = 1
_LENGTH_BYTES = 8
_IMPORT_WAIT_SECONDS = 30
_parent_pipe: int | None = None
#: Modules whose import outlasted the wait, such as one that runs a program's main loop.
_long_imports: set[str] = set()


def count_cores() -> int:
    """Return the number of processors that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def send_message(message: object) -> None:
    """Pass `message` to the parent's `on_message`. Outside a child process, do nothing."""
    if _parent_pipe is not None:
        _write_message("message", message)


class ChildProcess(Generic[T]):
    """Runs `task()` in a forked process. Use it in a `with` block or through a ProcessPool."""

    def __init__(
        self, task: Callable[[], T], on_message: Callable[[Any], None] = send_message
    ) -> None:
        self._on_message = on_message
        self._outcome: tuple[str, Any] | None = None
        parent_pid = os.getpid()
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        # SIGINT is blocked before the fork, so that only the root process receives it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            # This also keeps another thread's child from inheriting the pipe's write end.
            with _block_imports(), warnings.catch_warnings(action="ignore"):
                self._pipe, write_descriptor = os.pipe()
                self.pid: int | None = os.fork()
                if self.pid:
                    os.close(write_descriptor)
            if self.pid == 0:
                _run_task(task, write_descriptor, parent_pid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def fileno(self) -> int:
        return self._pipe

    def receive(self) -> bool:
        """Block until one message is read. Return whether the task has ended."""
        try:
            length = int.from_bytes(self._read_bytes(_LENGTH_BYTES))
            message_type, content = pickle.loads(self._read_bytes(length))
        except EOFError:
            message_type, content = (
                "error",
                WorkerLostError(f"a child process crashed ({self.stop()})"),
            )
        if message_type == "message":
            self._on_message(content)
            return False
        self._outcome = message_type, content
        self.stop()
        return True

    def result(self, deadline: float | None = None) -> T:
        """Return the task's result or raise its exception. Raise TimeoutError after `deadline`."""
        while self._outcome is None:
            _wait_until_readable([self], deadline)[0].receive()
        message_type, content = self._outcome
        if message_type == "error":
            raise content
        return content

    def stop(self) -> str:
        """Kill the process if it is running, and return its exit status or signal name."""
        pid, self.pid = self.pid, None
        if pid is None:
            return "stopped"
        os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        os.close(self._pipe)
        return f"exit status {code}" if code >= 0 else signal.Signals(-code).name

    def _read_bytes(self, byte_count: int) -> bytearray:
        data = bytearray()
        while len(data) < byte_count:
            if not (chunk := os.read(self._pipe, min(byte_count - len(data), 1 << 20))):
                raise EOFError
            data += chunk
        return data

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


class ProcessPool:
    """Runs up to `jobs` tasks, each in a new child. Exiting the block kills running tasks."""

    def __init__(self, jobs: int | None, on_message: Callable[[Any], None] = send_message) -> None:
        self.jobs = jobs or count_cores()
        self._on_message = on_message
        self._running: dict[ChildProcess[Any], Any] = {}

    def __len__(self) -> int:
        return len(self._running)

    @property
    def has_capacity(self) -> bool:
        return len(self) < self.jobs

    def start(self, tag: Any, task: Callable[[], Any]) -> None:
        self._running[ChildProcess(task, self._on_message)] = tag

    def wait_for_next(self, deadline: float | None = None) -> tuple[Any, ChildProcess[Any]]:
        """Return the tag and child of a finished task. Raise TimeoutError after `deadline`."""
        while True:
            for child in _wait_until_readable(list(self._running), deadline):
                if child.receive():
                    return self._running.pop(child), child

    def map(
        self, function: Callable[[Any], T], items: Iterable[Any], deadline: float | None = None
    ) -> Iterator[tuple[Any, T]]:
        """Yield each item with its result, in order of completion."""
        pending_items = iter(items)
        while True:
            while self.has_capacity and (item := next(pending_items, self)) is not self:
                self.start(item, lambda item=item: function(item))  # type: ignore[misc]
            if not self._running:
                return
            item, child = self.wait_for_next(deadline)
            yield item, child.result()

    def map_in_order(self, function: Callable[..., T], items: Iterable[Any]) -> Iterator[T]:
        """Yield the results in the order of `items`, which is independent of timing."""
        results: dict[int, T] = {}
        next_index = 0
        for (index, _), result in self.map(lambda pair: function(pair[1]), enumerate(items)):
            results[index] = result
            while next_index in results:
                yield results.pop(next_index)
                next_index += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        while self._running:
            self._running.popitem()[0].stop()


@contextmanager
def _block_imports() -> Iterator[None]:
    """Wait for other threads' imports to finish, and hold the import lock.

    A child inherits the lock of a module that is being imported, but not the thread that would
    release it, so it would block forever on importing that module.
    """
    deadline = time.monotonic() + _IMPORT_WAIT_SECONDS
    _imp.acquire_lock()
    try:
        while modules := _list_concurrent_imports() - _long_imports:
            if time.monotonic() > deadline:
                _long_imports.update(modules)
            _imp.release_lock()
            time.sleep(0.005)
            _imp.acquire_lock()
        yield
    finally:
        _imp.release_lock()


def _list_concurrent_imports() -> set[str]:
    references = importlib._bootstrap._module_locks.copy()  # type: ignore[attr-defined]
    locks = filter(None, (reference() for reference in references.values()))
    return {lock.name for lock in locks if lock.owner not in (None, threading.get_ident())}


def _wait_until_readable(
    children: list[ChildProcess[Any]], deadline: float | None
) -> list[ChildProcess[Any]]:
    poll = select.poll()
    for child in children:
        poll.register(child, select.POLLIN)
    while deadline is None or time.monotonic() < deadline:
        seconds = 3600 if deadline is None else min(max(deadline - time.monotonic(), 0), 3600)
        if ready := dict(poll.poll(1000 * seconds)):
            return [child for child in children if child.fileno() in ready]
    raise TimeoutError


def _run_task(task: Callable[[], Any], write_descriptor: int, parent_pid: int) -> NoReturn:
    global _parent_pipe
    try:
        _parent_pipe = write_descriptor
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() == parent_pid:
            _write_message("result", task())
    except (SatclassError, OSError) as error:
        _write_message("error", error)
    except MemoryError:
        _write_message("error", WorkerLostError("a child process ran out of memory"))
    except BaseException:
        _write_message("error", SolverError(f"a child process failed:\n{traceback.format_exc()}"))
    finally:
        os._exit(0)


def _write_message(message_type: str, content: object) -> None:
    with suppress(OSError):
        sys.stdout.flush()
    data = pickle.dumps((message_type, content))
    with open(_parent_pipe, "wb", closefd=False) as pipe:  # type: ignore[arg-type]
        pipe.write(len(data).to_bytes(_LENGTH_BYTES) + data)
