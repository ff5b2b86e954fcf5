"""Leases on keys, for processes that share a directory.

A lease is a POSIX lock on one byte of an empty file. The kernel releases it when its process ends,
however that happens, and a forked child does not inherit it.
"""

import fcntl
import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Self

#: Every process that has the file open holds a shared lock on this byte.
_PRESENCE_OFFSET = 0


class Leases:
    """If `path` is None or its file system has no locks, every lease is granted."""

    def __init__(self, path: Path | None) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._stream = path.open("a+b") if path else None
        self._try_lock(fcntl.LOCK_SH, 1, _PRESENCE_OFFSET)

    def try_acquire(self, key: object) -> bool:
        """Return whether this process now holds `key`. Keys are compared by their `repr`."""
        return self._try_lock(fcntl.LOCK_EX, 1, _get_offset(key))

    def release(self, key: object) -> None:
        self._try_lock(fcntl.LOCK_UN, 1, _get_offset(key))

    def try_acquire_all(self) -> bool:
        """Return whether no other process has the file open, and if so hold every key."""
        # Unlocking first lets one of two simultaneous callers succeed.
        self._try_lock(fcntl.LOCK_UN, 1, _PRESENCE_OFFSET)
        return self._try_lock(fcntl.LOCK_EX, 0, 0)

    def _try_lock(self, operation: int, byte_count: int, offset: int) -> bool:
        if self._stream:
            with suppress(OSError):
                try:
                    flags = operation if operation == fcntl.LOCK_UN else operation | fcntl.LOCK_NB
                    fcntl.lockf(self._stream, flags, byte_count, offset)
                except (BlockingIOError, PermissionError):
                    return False
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._stream:
            self._stream.close()


def _get_offset(key: object) -> int:
    return 1 + int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:7])
