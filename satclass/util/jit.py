"""The policy for loading, compiling and caching numba code. Importing it does not import numba.

A kernel is a plain Python function, as are the functions that it calls by their global names.
"""

import fcntl
import hashlib
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from math import inf
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

#: The number of set bits. In a compiled kernel it is one instruction, on a 64-bit word.
bit_count: Any = int.bit_count

_KERNEL_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
}
_MAX_POLL_SECONDS = 3600
_MAX_PRECOMPILATION_SECONDS = 60
_precompilation_task: ContextVar[Callable[[], None] | None] = ContextVar("task", default=None)
_is_precompiling = False
_int32_variables: dict[Any, tuple[str, ...]] = {}
_dispatchers: dict[tuple[Any, ...], Any] = {}


def count_trailing_zeros(word: Any) -> int:
    """Return the index of the lowest set bit of the non-zero `word`."""
    return (int(word) & -int(word)).bit_length() - 1


def declare_int32(*variable_names: str) -> Callable[[T], T]:
    """Give local variables of a callee 32 bits in compiled code, which doubles the SIMD lanes."""

    def add_declaration(function: T) -> T:
        _int32_variables[function] = variable_names
        return function

    return add_declaration


def is_numba_imported() -> bool:
    return "numba" in sys.modules


@cache
def load_numba() -> None:
    """Import and initialize numba, so that processes forked later load cached kernels quickly."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()


def compile_kernel(
    kernel: Callable[..., Any],
    arguments: tuple[Any, ...],
    deadline: float | None = None,
) -> Callable[..., Any]:
    """Return `kernel` as machine code for the types of `arguments`, from the disk cache if present.

    Without a writable cache directory, each process compiles the kernel again. A kernel cannot
    create arrays: it has no reference counting, which slows compilation and makes threads contend.

    Raises:
        TimeoutError: `time.monotonic()` passed `deadline` during compilation. A detached process
            completes the compilation, so that a later call finds the kernel in the cache.
    """
    key = kernel, _get_type_key(arguments)
    if key not in _dispatchers:
        _dispatchers[key] = _create_dispatcher(kernel, arguments, deadline)
    if _is_precompiling:
        raise TimeoutError
    return _dispatchers[key]


def _get_type_key(value: Any) -> Any:
    """Return a hashable summary of the numba type of `value`; `numba.typeof` is much slower."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    return tuple(map(_get_type_key, value)) if isinstance(value, tuple) else type(value)


def _create_dispatcher(kernel: Any, arguments: tuple[Any, ...], deadline: float | None) -> Any:
    import numba

    signature = tuple(map(numba.typeof, arguments))
    function = _link_callees(kernel)
    # numba names cache files after the function, and tracks only the file that defines it. One
    # name per version and signature also keeps concurrent writers from sharing a data file.
    version = numba.__version__, sys.version, signature, _read_source(__file__)
    digest = hashlib.sha256(repr((version, _list_dependencies(kernel))).encode()).hexdigest()
    function.__qualname__ = f"{kernel.__name__}_{digest[:20]}"
    try:
        dispatcher = numba.njit(function, cache=True, **_KERNEL_OPTIONS)
    except RuntimeError:  # numba found no writable cache directory
        return numba.njit(function, **_KERNEL_OPTIONS)

    cache_directory = Path(str(dispatcher.stats.cache_path))

    def compile_exclusively() -> None:
        """Wait for a process that is compiling the same kernel, and then load its result."""
        with (cache_directory / f"{function.__qualname__}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB * _is_precompiling)
            dispatcher.compile(signature)

    try:
        if not any(cache_directory.glob(f"*{function.__qualname__}*.nbc")):
            if (task := _precompilation_task.get()) and not _is_precompiling:
                os.close(_start_detached(partial(_run_precompilation, task)))
            if deadline is None or deadline == inf or _is_precompiling:
                compile_exclusively()
            else:
                _wait_until_closed(_start_detached(compile_exclusively), deadline)
        dispatcher.compile(signature)
    except TimeoutError:
        raise
    except OSError:  # the disk is full, or the cache files belong to another user
        return numba.njit(function, **_KERNEL_OPTIONS)
    return dispatcher


@contextmanager
def precompile_on_cache_miss(task: Callable[[], None]) -> Iterator[None]:
    """In this context, start `task` in a detached process before a kernel is compiled.

    There, `compile_kernel` only fills the cache, and then raises TimeoutError.
    """
    token = _precompilation_task.set(task)
    try:
        yield
    finally:
        _precompilation_task.reset(token)


def _run_precompilation(task: Callable[[], None]) -> None:
    global _is_precompiling
    _is_precompiling = True
    # Other processes may wait for its locks, so it must end even if the fork left it deadlocked.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_MAX_PRECOMPILATION_SECONDS)
    task()


def _start_detached(task: Callable[[], Any]) -> int:
    """Run `task` in a process that outlives this one. Return a pipe that closes when it ends."""
    read_end, write_end = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            if os.fork() == 0:
                # An inherited descriptor would keep a shell pipeline or a supervisor waiting.
                null_device = os.open(os.devnull, os.O_RDWR)
                for descriptor in map(int, os.listdir("/dev/fd")):
                    if descriptor != write_end:
                        os.dup2(null_device, descriptor)
                task()
        finally:
            os._exit(0)
    os.close(write_end)
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)
    return read_end


def _wait_until_closed(read_end: int, deadline: float) -> None:
    try:
        poll = select.poll()
        poll.register(read_end, select.POLLIN)
        while not poll.poll(1000 * min(max(deadline - time.monotonic(), 0), _MAX_POLL_SECONDS)):
            if time.monotonic() >= deadline:
                raise TimeoutError
    finally:
        os.close(read_end)


def _get_used_globals(function: Any) -> dict[str, Any]:
    namespace = function.__globals__
    return {name: namespace[name] for name in function.__code__.co_names if name in namespace}


@cache
def _read_source(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _list_dependencies(value: Any) -> Any:
    """Return what the machine code for the global `value` depends on: sources and constants."""
    if isinstance(value, FunctionType):
        used = {name: _list_dependencies(used) for name, used in _get_used_globals(value).items()}
        code = value.__code__
        return value.__name__, _read_source(code.co_filename), code.co_code, used
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    return value if isinstance(value, int | float | str | tuple | np.generic) else None


def _link_callees(function: Any) -> FunctionType:
    """Return a copy of `function` with compiled callees. The original can still be interpreted."""
    used = _get_used_globals(function)
    callees = {
        name: _compile_callee(value)
        for name, value in used.items()
        if isinstance(value, FunctionType) or value is bit_count
    }
    return FunctionType(function.__code__, function.__globals__ | callees)


@cache
def _compile_callee(function: Any) -> Any:
    from numba import int32
    from numba.cpython.unsafe import numbers
    from numba.extending import intrinsic, register_jitable

    if function is bit_count:
        return intrinsic(_generate_bit_count)
    if function is count_trailing_zeros:
        return numbers.trailing_zeros
    local_types = dict.fromkeys(_int32_variables.get(function, ()), int32)
    # `njit` would compile the callee again for each constant argument.
    register = register_jitable(
        locals=local_types, forceinline=True, no_cpython_wrapper=True, **_KERNEL_OPTIONS
    )
    return register(_link_callees(function))


def _generate_bit_count(typing_context: Any, word: Any) -> Any:
    import numba

    return numba.int64(numba.int64), lambda _, builder, __, operands: builder.ctpop(operands[0])
