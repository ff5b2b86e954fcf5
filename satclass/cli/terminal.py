"""Standard error: status lines, log records and the progress bar."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

from satclass.util.progress import ProgressUpdate
from satclass.util.text import replace_control_characters

#: Work that ends sooner shows no bar, and does not import rich.
BAR_DELAY_SECONDS = 0.5
BAR_REFRESH_SECONDS = 0.2
HEARTBEAT_SECONDS = 10
#: Erases from the cursor's line downwards. The cursor rests on the first line of the bar.
_ERASE_BAR = "\r\x1b[J"
_CURSOR_UP = "\x1b[A"

_package_logger = logging.getLogger("satclass")


def _is_interactive() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def print_status(message: str) -> None:
    """Print a line on standard error, in place of the progress bar if one is drawn."""
    # One write and no lock, because forked children log through this function too.
    sys.stderr.write(f"{_ERASE_BAR if _is_interactive() else ''}{message}\n")
    sys.stderr.flush()


class _StatusHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        is_problem = record.levelno >= logging.WARNING
        prefix = "satclass" if is_problem else f"{record.relativeCreated / 1000:.2f}s {record.name}"
        print_status(f"{prefix}: {self.format(record)}")


@contextmanager
def log_to_stderr() -> Iterator[None]:
    """Print the package's warnings and errors, and restore its logger on exit."""
    handler, previous_level = _StatusHandler(), _package_logger.level
    _package_logger.addHandler(handler)
    _package_logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        _package_logger.removeHandler(handler)
        _package_logger.setLevel(previous_level)


def enable_debug_logging() -> None:
    _package_logger.setLevel(logging.DEBUG)


class ProgressDisplay:
    """A context manager that shows a progress bar on a terminal, and plain lines elsewhere.

    Args:
        label: The name of the work.
        heartbeat: Whether to print the elapsed time periodically when there is no terminal. It is
            meant for work that sends no messages to `report`.
    """

    def __init__(self, label: str, heartbeat: bool = False) -> None:
        self._label = replace_control_characters(label)
        self._has_bar = _is_interactive()
        self._has_heartbeat = heartbeat
        self._last_update = ProgressUpdate("")
        self._start_time = time.monotonic()
        self._finished = threading.Event()
        self._draw_lock = threading.Lock()

    def __enter__(self) -> Self:
        if self._has_bar or self._has_heartbeat:
            target = self._refresh_bar if self._has_bar else self._print_heartbeats
            threading.Thread(target=target, daemon=True).start()
        return self

    def __exit__(self, *exception_info: object) -> None:
        with self._draw_lock:
            self._finished.set()
            self._draw_lines([])

    def report(self, message: str) -> None:
        """The `progress` callback: a `ProgressUpdate` moves the bar, other text is printed."""
        if self._has_bar and isinstance(message, ProgressUpdate):
            self._last_update = message
        else:
            print_status(message)

    def print_result(self, text: str) -> None:
        """Print `text` on standard output, which may be the terminal that shows the bar."""
        with self._draw_lock:
            self._draw_lines([])
            print(text, flush=True)

    def _get_elapsed_seconds(self) -> int:
        return int(time.monotonic() - self._start_time)

    def _print_heartbeats(self) -> None:
        while not self._finished.wait(HEARTBEAT_SECONDS):
            print_status(f"{self._label}: still running after {self._get_elapsed_seconds()} s")

    def _draw_lines(self, lines: list[str]) -> None:
        # Not through sys.stderr or rich's Live: a child that is forked during the write would
        # inherit their locks in the acquired state.
        if self._has_bar:
            text = _ERASE_BAR + "\n".join(lines) + _CURSOR_UP * (len(lines) - 1) + "\r"
            with suppress(OSError):  # A closed terminal must not end the work.
                os.write(sys.stderr.fileno(), text.encode(sys.stderr.encoding, "replace"))

    def _refresh_bar(self) -> None:
        delay_seconds = BAR_DELAY_SECONDS
        while not self._finished.wait(delay_seconds):
            lines = self._render_bar()
            with self._draw_lock:
                if not self._finished.is_set():
                    self._draw_lines(lines)
            delay_seconds = BAR_REFRESH_SECONDS

    def _render_bar(self) -> list[str]:
        from rich.console import Console
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        update, console = self._last_update, Console(stderr=True)
        minutes, seconds = divmod(self._get_elapsed_seconds(), 60)
        row = Table.grid(padding=(0, 1), expand=True)
        for ratio in (None, None, None, 1):
            row.add_column(no_wrap=ratio is None, ratio=ratio)
        row.add_row(
            Text(self._label),
            ProgressBar(update.total or None, update.completed, width=console.width // 5),
            Text(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}", "progress.elapsed"),
            Text(replace_control_characters(update)),
        )
        with console.capture() as capture:
            console.print(row, width=console.width - 1)  # A full line would wrap on some terminals.
        return capture.get().splitlines()[: max(console.height - 1, 1)]
