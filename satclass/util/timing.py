"""Deadlines, timeouts and rate limits within one process."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

_MAX_TIMER_SECONDS = 1e8  # setitimer overflows on much larger values


def check_deadline(deadline: float | None) -> None:
    """Raise TimeoutError if `time.monotonic()` exceeds `deadline`."""
    if deadline is not None and time.monotonic() > deadline:
        raise TimeoutError


class RateLimiter:
    """Limits a repeated action, such as a progress message, to once per interval."""

    def __init__(self, seconds: float = 5.0) -> None:
        self._interval_seconds = seconds
        self._due_time = time.monotonic() + seconds

    def is_due(self) -> bool:
        """Return whether the interval has elapsed since construction or the last true result."""
        if (now := time.monotonic()) < self._due_time:
            return False
        self._due_time = now + self._interval_seconds
        return True


@contextmanager
def raise_after_timeout(seconds: float | None) -> Iterator[None]:
    """Raise TimeoutError in the block after `seconds`. Only for the main thread of a child."""

    def handle_alarm(*signal_arguments: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, handle_alarm)
    signal.setitimer(signal.ITIMER_REAL, min(seconds or 0, _MAX_TIMER_SECONDS))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def get_cpu_seconds() -> float:
    """Return the processor time of this process and its terminated children."""
    return sum(os.times()[:4])


def create_deadline(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + seconds
