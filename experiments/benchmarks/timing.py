"""Timing whole commands, with start-up."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from timeit import timeit

from satclass.util.process import ChildProcess
from satclass.util.timing import create_deadline

SATCLASS = [sys.executable, "-m", "satclass"]
# An installed package has its bytecode, so these runs may write it too.
_ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "PYTHONDONTWRITEBYTECODE": "",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    #: The peak resident memory of the largest single process.
    megabytes: float
    status: int
    output: str
    #: The timeout expired, so `seconds` is a lower bound.
    timed_out: bool


def time_command(
    command: list[str], repeat_count: int = 1, timeout: float = 3600, check: bool = False
) -> Timing:
    """Return the median run, each in a new directory. With `check`, exit if any run fails."""
    runs = sorted(
        (_time_one_run(command, timeout) for _ in range(repeat_count)), key=lambda run: run.seconds
    )
    if check and any(run.status for run in runs):
        raise SystemExit(f"a command failed: {command}")
    return runs[len(runs) // 2]


def time_call(call: Callable[[], object], timeout: float) -> float:
    """Return the seconds that `call` takes in a child process, or `timeout` if it exceeds that."""
    with ChildProcess(lambda: timeit(call, number=1)) as child:
        try:
            return child.result(create_deadline(timeout))
        except TimeoutError:
            return timeout


def format_comparison(satclass_time: float, baseline_time: float, timeout: float) -> list[str]:
    """Return table cells for both times and their ratio."""
    over = "over " * (baseline_time >= timeout)
    return [
        f"{satclass_time:.3g} s",
        f"{over}{min(baseline_time, timeout):.3g} s",
        f"{over}{baseline_time / satclass_time:.1f}x",
    ]


def _time_one_run(command: list[str], timeout: float) -> Timing:
    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile("w+") as output:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=directory, env=_ENVIRONMENT, stdout=output, stderr=subprocess.DEVNULL
        )
        timer = threading.Timer(timeout, os.kill, (process.pid, signal.SIGKILL))
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
        seconds = time.perf_counter() - start_time
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        unit = 2**20 if sys.platform == "darwin" else 2**10
        megabytes = usage.ru_maxrss / unit
        return Timing(
            seconds, megabytes, process.returncode, output.read(10**4), seconds >= timeout
        )
