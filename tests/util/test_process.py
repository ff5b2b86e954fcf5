"""Termination and crashes of real child processes."""

import os
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest

import satclass as sc
from satclass.solvers import BACKENDS
from satclass.util.process import ChildProcess, ProcessPool, send_message

LONG_SEARCH_COMMAND = [
    sys.executable,
    "-m",
    "satclass",
    "search",
    "vcd<=2, tsmin>=4",
    "--points",
    "7",
    "--no-breaking",
]
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def list_session_pids(session):
    pids = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, session_id = stat.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(session_id) == session and state != "Z":
            pids.append(int(stat.parent.name))
    return pids


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def search_process(tmp_path):
    process = subprocess.Popen(
        LONG_SEARCH_COMMAND, cwd=tmp_path, start_new_session=True, stderr=subprocess.PIPE
    )
    wait_until(lambda: len(list_session_pids(process.pid)) >= 3)
    yield process
    process.kill()
    process.communicate()


@requires_linux
@pytest.mark.parametrize("signal_number, status", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_children_terminate_with_parent(search_process, signal_number, status):
    (os.killpg if signal_number == signal.SIGINT else os.kill)(search_process.pid, signal_number)
    assert search_process.wait(30) == status
    wait_until(lambda: not list_session_pids(search_process.pid))
    assert b"Traceback" not in search_process.stderr.read()


@requires_linux
def test_killed_solver_exits_1(search_process, tmp_path):
    children = Path(f"/proc/{search_process.pid}/task/{search_process.pid}/children").read_text()
    os.kill(int(children.split()[0]), signal.SIGKILL)
    assert search_process.wait(30) == 1
    assert b"SIGKILL" in search_process.stderr.read()
    assert not list(tmp_path.rglob("*.json"))


@pytest.mark.parametrize("solver", BACKENDS)
def test_timeout_kills_each_solver(solver, tmp_path, monkeypatch):
    module_name, class_name = BACKENDS[solver].adapter.split(".")
    solver_class = getattr(import_module(f"satclass.solvers.{module_name}"), class_name)
    original_solve = solver_class.solve

    def solve_with_marker(self, *arguments):
        """The marker file remains only if the process is killed inside the real `solve`."""
        marker_path = tmp_path / str(os.getpid())
        marker_path.touch()
        try:
            return original_solve(self, *arguments)
        finally:
            marker_path.unlink()

    monkeypatch.setattr(solver_class, "solve", solve_with_marker)
    options = {"solver": solver, "encoding": "lattice", "breaking": False, "jobs": 1}
    # On a slow machine, a short timeout expires before the solver starts.
    for timeout in (0.5, 1, 2, 4, 8, 16):
        assert sc.search("vcd<=2, tsmin>=4", 7, timeout=timeout, **options).status == "unknown"
        if solver_pids := [int(path.name) for path in tmp_path.iterdir()]:
            break
    assert solver_pids, f"{solver} was never running when the timeout expired"
    if sys.platform == "linux":
        wait_until(lambda: set(solver_pids).isdisjoint(list_session_pids(os.getsid(0))))


def test_messages_and_errors_reach_parent():
    def task():
        send_message("progress")
        raise sc.BadInput("invalid value")

    messages = []
    with (
        ChildProcess(task, messages.append) as child,
        pytest.raises(sc.BadInput, match="invalid value"),
    ):
        child.result()
    assert messages == ["progress"]


def test_pool_returns_every_result():
    with ProcessPool(2) as pool:
        assert dict(pool.map(lambda n: "x" * 10**n, range(7))) == {n: "x" * 10**n for n in range(7)}


def test_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import satclass as sc\nprint('once')\nprint(sc.search('vcd>2', 2).status)")
    assert subprocess.check_output([sys.executable, script]) == b"once\nunsat\n"
