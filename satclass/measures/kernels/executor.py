"""Running a kernel on a series of tasks: interpreted, then compiled, then in threads."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from math import inf, prod
from typing import Any

import numpy as np

from satclass.measures import bitset, tuning
from satclass.measures.anytime import (
    check_deadline,
    consume_steps,
    get_remaining_steps,
    is_inline,
    load_kernel,
)
from satclass.measures.kernels.bit_ops import FOUND, LIMIT, STEPS, STOPPED
from satclass.util.jit import is_numba_imported
from satclass.util.memory import require_memory
from satclass.util.process import count_cores

Kernel = Callable[[int, Any, Any], int]

_interpreted_steps: Counter[Kernel] = Counter()
_NO_LIMIT = 2**62


class Interpreted:
    """Lists, with each bit set as a single word."""

    @staticmethod
    def pack_sets(matrix: np.ndarray) -> Any:
        return [[row] for row in bitset.pack_integers(matrix)]

    @staticmethod
    def pack_sets_by_word(matrix: np.ndarray) -> Any:
        return [bitset.pack_integers(matrix)]

    @staticmethod
    def zeros(*shape: int, dtype: Any = np.int64) -> Any:
        return np.zeros(shape, dtype).tolist()

    @staticmethod
    def array(values: np.ndarray) -> Any:
        return values.tolist()


class Compiled:
    """Arrays, with each bit set as a row of 64-bit words."""

    pack_sets = staticmethod(bitset.pack_words)

    @staticmethod
    def pack_sets_by_word(matrix: np.ndarray) -> Any:
        return bitset.pack_words(matrix).T.copy()

    @staticmethod
    def zeros(*shape: int, dtype: Any = np.int64) -> Any:
        byte_count = count_cores() * prod(shape) * np.dtype(dtype).itemsize
        if byte_count > 2**28:
            require_memory(byte_count, "this search", "measure a part of the class")
        return np.zeros(shape, dtype)

    @staticmethod
    def array(values: np.ndarray) -> Any:
        return values.astype(np.int64)


def create_word_indices(count: int) -> Any:
    """Return a sequence of length `count`. For one word, a tuple lets numba omit the loop."""
    return (0,) if count == 1 else np.arange(count)


Layout = type[Interpreted] | type[Compiled]


@dataclass
class Job:
    kernel: Kernel
    #: Creates the arrays that the kernel uses. Each thread has its own.
    create_workspace: Callable[[Layout], Any]
    #: An estimate of the minimum number of steps, including `create_workspace`.
    min_steps: int
    deadline: float

    def find_first(self, tasks: Iterable[int]) -> tuple[int, Any] | None:
        """Return the first task for which the kernel returns FOUND, and its workspace.

        The result depends neither on compilation nor on the number of threads.
        """
        pending_tasks = iter(tasks)
        if get_remaining_steps() < inf:
            return self._find_within_step_limit(pending_tasks)
        step_budget = tuning.MAX_INTERPRETED_STEPS // (
            tuning.IMPORTED_NUMBA_SPEEDUP if is_numba_imported() else 1
        )
        remaining_steps = (
            tuning.INLINE_STEPS if is_inline() else step_budget - _interpreted_steps[self.kernel]
        )
        if remaining_steps > self.min_steps:
            control: Any = [0, remaining_steps]
            workspace = self.create_workspace(Interpreted)
            status, task = self._run_serially(self.kernel, workspace, control, pending_tasks)
            _interpreted_steps[self.kernel] += 0 if is_inline() else control[STEPS]
            if status != STOPPED:
                return (task, workspace) if status == FOUND else None
            pending_tasks = chain([task], pending_tasks)
        check_deadline(self.deadline)
        control = np.array([0, tuning.SINGLE_THREAD_STEPS])
        workspace = self.create_workspace(Compiled)
        kernel = load_kernel(self.kernel, (0, control, workspace), self.deadline)
        status, task = self._run_serially(kernel, workspace, control, pending_tasks)
        _interpreted_steps[self.kernel] = tuning.MAX_INTERPRETED_STEPS
        if status != STOPPED:
            return (task, workspace) if status == FOUND else None
        copies = [self.create_workspace(Compiled) for _ in range(count_cores() - 1)]
        threads = _ThreadedSearch(kernel, chain([task], pending_tasks))
        return threads.find_first([workspace, *copies], self.deadline)

    def _find_within_step_limit(self, tasks: Iterator[int]) -> tuple[int, Any] | None:
        if self.min_steps > get_remaining_steps():
            raise TimeoutError
        control, workspace = [0, get_remaining_steps()], self.create_workspace(Interpreted)
        status, task = self._run_serially(self.kernel, workspace, control, tasks)
        if status == STOPPED:
            raise TimeoutError
        consume_steps(max(self.min_steps, int(control[STEPS])))
        return (task, workspace) if status == FOUND else None

    def _run_serially(
        self, kernel: Kernel, workspace: Any, control: Any, tasks: Iterator[int]
    ) -> tuple[int, int]:
        status = task = 0
        for task in tasks:
            check_deadline(self.deadline)
            if status := kernel(task, control, workspace):
                break
        return status, task


class _ThreadedSearch:
    """Threads that take tasks in order. A result cancels the later tasks, not the earlier ones."""

    def __init__(self, kernel: Kernel, tasks: Iterator[int]) -> None:
        self._kernel, self._tasks = kernel, enumerate(tasks)
        self._lock = threading.Lock()
        self._running: dict[int, np.ndarray] = {}
        self._results: dict[int, tuple[int, Any]] = {}
        self._closed = False

    def find_first(self, workspaces: list[Any], deadline: float) -> tuple[int, Any] | None:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(workspaces)) as pool:
            try:
                workers = [pool.submit(self._run_worker, workspace) for workspace in workspaces]
                for worker in workers:
                    worker.result(min(deadline - time.monotonic(), threading.TIMEOUT_MAX))
            finally:
                self._stop_after(-1)
        return self._results[min(self._results)] if self._results else None

    def _run_worker(self, workspace: Any) -> None:
        control = np.zeros(16, np.int64)  # long enough not to share a cache line with another's
        control[LIMIT] = _NO_LIMIT
        while True:
            with self._lock:
                if self._closed or (entry := next(self._tasks, None)) is None:
                    return
                index, task = entry
                self._running[index] = control
            if self._kernel(task, control, workspace) == FOUND:
                self._results[index] = task, workspace
                self._stop_after(index)
            with self._lock:
                del self._running[index]

    def _stop_after(self, index: int) -> None:
        with self._lock:
            self._closed = True
            for other_index, control in self._running.items():
                if other_index > index:
                    control[LIMIT] = -1
