"""The cache of compiled kernels is never stale, never required, and survives a timeout."""

import os
import subprocess
import sys
import time

import pytest

import satclass

CALL_KERNEL = """
import time
from kernel import compute
from satclass.util import jit

try:
    compiled = jit.compile_kernel(compute, (1,), {deadline})
    print(compiled(1), sum(compiled.stats.cache_hits.values()))
except TimeoutError:
    print("timeout")
"""


@pytest.fixture
def call_kernel(tmp_path):
    """Return a function that runs the kernel in a new process, and returns its output."""
    (tmp_path / "callee.py").write_text("def add_offset(x):\n    return x + 10\n")
    (tmp_path / "kernel.py").write_text(
        "from callee import add_offset\ndef compute(x):\n    return add_offset(x)\n"
    )

    def call(deadline=None, script=CALL_KERNEL, **variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": "", **variables}
        environment["PYTHONPATH"] = os.path.dirname(satclass.__path__[0])
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
        command = [sys.executable, "-c", script.format(deadline=deadline)]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return call


def wait_for_file(directory, pattern):
    deadline = time.monotonic() + 60
    while not any(directory.rglob(pattern)) and time.monotonic() < deadline:
        time.sleep(0.05)


def test_compilation_outlives_timeout_and_changed_callee_invalidates_it(call_kernel, tmp_path):
    assert call_kernel(deadline="time.monotonic()") == ["timeout"]
    wait_for_file(tmp_path, "*.nbc")
    assert call_kernel() == ["11", "1"]
    (tmp_path / "callee.py").write_text("def add_offset(x):\n    return x + 20\n")
    assert call_kernel() == ["21", "0"]


def test_kernel_runs_without_writable_cache_directory(call_kernel, tmp_path):
    # No directory can be created below a regular file, even by root.
    (blocker := tmp_path / "__pycache__").touch()
    assert call_kernel(HOME=str(blocker), XDG_CACHE_HOME=str(blocker)) == ["11", "0"]


PRECOMPILE = """
from callee import add_offset
from kernel import compute
from satclass.util import jit

def compile_later_kernel():
    jit.compile_kernel(compute, (1,))
    open("continued", "w").close()

with jit.precompile_on_cache_miss(compile_later_kernel):
    print(jit.compile_kernel(add_offset, (1,))(1))
"""


def test_cache_miss_precompiles_another_kernel_without_running_it(call_kernel, tmp_path):
    assert call_kernel(script=PRECOMPILE) == ["11"]
    wait_for_file(tmp_path, "*compute*.nbc")
    assert call_kernel() == ["11", "1"]
    assert not (tmp_path / "continued").exists()
