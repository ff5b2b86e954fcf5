"""Progress on a pseudo-terminal and on a pipe."""

import os
import pty
import select
import subprocess
import sys

#: Reports progress, and waits for a line on standard input before it finishes.
SCRIPT = """
import sys
from satclass.cli import terminal
from satclass.util.progress import ProgressUpdate

terminal.BAR_DELAY_SECONDS = terminal.HEARTBEAT_SECONDS = 0.01
with terminal.ProgressDisplay("job", heartbeat=True) as display:
    display.report("started")
    display.report(ProgressUpdate("1 of 4 [cubes]", 1, 4))
    sys.stdin.readline()
    display.print_result("answer")
print("rich" in sys.modules)
"""


def run_script(reader: int, writer: int, marker: str) -> tuple[str, str]:
    """Run SCRIPT until `marker` appears on its standard error; return stdout and stderr."""
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=writer,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "80", "PYTHONIOENCODING": "utf-8"},
        text=True,
    ) as process:
        errors = b""
        while marker.encode() not in errors and select.select([reader], [], [], 30)[0]:
            errors += os.read(reader, 4096)
        output, _ = process.communicate("\n")
    while select.select([reader], [], [], 0.1)[0]:
        errors += os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    return output, errors.decode()


def test_terminal_shows_bar_and_erases_it():
    output, errors = run_script(*pty.openpty(), marker="[cubes]")
    assert output == "answer\nTrue\n"
    assert "started\r\n" in errors and errors.count("\n") == 1
    assert "━" in errors and "1 of 4 [cubes]" in errors
    assert errors.endswith("\r\x1b[J\r")


def test_pipe_receives_plain_lines_without_rich():
    output, errors = run_script(*os.pipe(), marker="still running")
    assert output == "answer\nFalse\n"
    assert {"started", "1 of 4 [cubes]"} <= set(errors.splitlines())
    assert "job: still running after" in errors and "\x1b" not in errors
