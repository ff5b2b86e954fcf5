"""Atomic file writes: a crash leaves either the old content or the new content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def open_atomically(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """Yield a stream whose content is moved to `path` if the block raises no exception.

    If `replace` is false, raise FileExistsError if `path` exists, even with a concurrent writer.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with temporary_path.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        (os.replace if replace else os.link)(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_text_atomically(path: Path, text: str, *, replace: bool = True) -> None:
    with open_atomically(path, replace=replace) as stream:
        stream.write(text.encode())
