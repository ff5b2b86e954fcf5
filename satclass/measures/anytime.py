"""Enforcing a timeout on an anytime computation: one whose result improves while it runs.

The computation runs in a child process and publishes checkpoints. It should return at its deadline;
if it does not, the child is killed and the last checkpoint is the result. A small input is first
tried inline, in the calling process, because a fork would take longer than the computation.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from typing import Any, TypeVar

from satclass.errors import BadInput
from satclass.measures import tuning
from satclass.util import jit
from satclass.util.process import ChildProcess, send_message

T = TypeVar("T")


class InlineBudgetExceeded(Exception):
    """The inline attempt is too slow, and must restart in a child process."""


@dataclass
class _CheckpointTimer:
    start_time: float
    spent_seconds: float = 0.0


@dataclass
class _NumbaImport:
    """The message that a child sends before it imports numba, and again with the duration."""

    seconds: float = inf


#: How long the last child took to import numba.
_numba_import_seconds = inf
_inline_deadline: ContextVar[float] = ContextVar("inline_deadline", default=inf)
_checkpoint_timer: ContextVar[_CheckpointTimer | None] = ContextVar("timer", default=None)
_remaining_steps: ContextVar[float] = ContextVar("remaining_steps", default=inf)


def get_deadline(timeout: float | None) -> float:
    """Return the value of `time.monotonic()` after `timeout` seconds; infinity for None."""
    if timeout is not None and not timeout >= 0:
        raise BadInput(f"timeout must be >= 0 seconds, got {timeout}")
    return inf if timeout is None else time.monotonic() + timeout


def split_deadline(deadline: float, fraction: float) -> float:
    """Return the time at which `fraction` of the time until `deadline` has elapsed."""
    now = time.monotonic()
    return min(deadline, now + (deadline - now) * fraction)


def is_inline() -> bool:
    """Whether this is an inline attempt, in which nothing may block for long."""
    return _inline_deadline.get() < inf


@contextmanager
def limit_steps(max_steps: float) -> Iterator[None]:
    """Make searches in this context raise TimeoutError after `max_steps`, whatever the clock.

    They then use no compiled kernel, thread or child process, whose step counts would vary.
    """
    token = _remaining_steps.set(max_steps)
    try:
        yield
    finally:
        _remaining_steps.reset(token)


def get_remaining_steps() -> float:
    """Return what remains of the `limit_steps` budget; infinity if there is none."""
    return _remaining_steps.get()


def consume_steps(step_count: int) -> None:
    """Subtract `step_count` from the `limit_steps` budget; TimeoutError if that is exceeded."""
    if (remaining_steps := _remaining_steps.get()) < inf:
        if step_count > remaining_steps:
            raise TimeoutError
        _remaining_steps.set(remaining_steps - step_count)


def check_deadline(deadline: float | None) -> None:
    """Raise TimeoutError after `deadline`, and InlineBudgetExceeded after the inline budget."""
    consume_steps(tuning.STEPS_PER_DEADLINE_CHECK)
    now = time.monotonic()
    if deadline is not None and now > deadline:
        raise TimeoutError
    if now > _inline_deadline.get():
        raise InlineBudgetExceeded


def publish_checkpoint(create_result: Callable[[], Any], force: bool = False) -> None:
    """Send `create_result()` to the supervisor, if there is one.

    Unless `force` is set, the checkpoint is skipped if checkpoints have used up their time share.
    """
    if (timer := _checkpoint_timer.get()) is None:
        return
    now = time.monotonic()
    budget = tuning.CHECKPOINT_TIME_FRACTION * (now - timer.start_time)
    if force or timer.spent_seconds <= budget + tuning.CHECKPOINT_FREE_SECONDS:
        send_message(create_result())
        timer.spent_seconds += time.monotonic() - now


def load_kernel(kernel: Callable[..., Any], arguments: tuple[Any, ...], deadline: float) -> Any:
    """Return `kernel` compiled for `arguments`; TimeoutError if it is not ready by `deadline`."""
    if is_inline():
        raise InlineBudgetExceeded
    if _checkpoint_timer.get() and not jit.is_numba_imported():
        start_time = time.monotonic()
        send_message(_NumbaImport())
        jit.load_numba()
        send_message(_NumbaImport(time.monotonic() - start_time))
    return jit.compile_kernel(kernel, arguments, deadline)


def run_anytime(
    compute: Callable[[], T],
    initial_result: T,
    deadline: float,
    is_small: bool = False,
    has_grace: bool = True,
) -> T:
    """Return `compute()`, or its last checkpoint if it is killed at `deadline`.

    `initial_result` is returned if there is no checkpoint. `is_small` promises that `compute` calls
    `check_deadline` every few milliseconds, and permits an inline attempt. `has_grace` delays the
    kill by GRACE_SECONDS.
    """
    if is_inline() and not is_small:
        raise InlineBudgetExceeded
    if deadline == inf or is_inline():
        return _run_in_context(compute, _inline_deadline.get(), None)
    if is_small:
        with suppress(InlineBudgetExceeded):
            return _run_in_context(compute, time.monotonic() + tuning.INLINE_SECONDS, None)
    result, kill_time = initial_result, deadline + tuning.GRACE_SECONDS * has_grace

    def handle_message(message: Any) -> None:
        global _numba_import_seconds
        nonlocal result
        if not isinstance(message, _NumbaImport):
            result = message
        elif message.seconds < inf:
            _numba_import_seconds = message.seconds
        elif deadline - time.monotonic() > tuning.MAX_NUMBA_IMPORT_SECONDS:
            jit.load_numba()  # in parallel with the child, so that later children inherit it

    def run_child() -> T:
        return _run_in_context(compute, inf, _CheckpointTimer(time.monotonic()))

    if deadline - time.monotonic() > _numba_import_seconds:
        jit.load_numba()  # once here, instead of in each child
    if time.monotonic() < kill_time:
        with ChildProcess(run_child, handle_message) as child, suppress(TimeoutError):
            return child.result(kill_time)
    return result


def _run_in_context(
    compute: Callable[[], T], inline_deadline: float, timer: _CheckpointTimer | None
) -> T:
    """Setting `timer` keeps a nested computation's checkpoints from the outer supervisor."""
    deadline_token = _inline_deadline.set(inline_deadline)
    timer_token = _checkpoint_timer.set(timer)
    try:
        return compute()
    finally:
        _inline_deadline.reset(deadline_token)
        _checkpoint_timer.reset(timer_token)
