"""An append-only file with one checksummed line of JSON per entry.

A line truncated by a crash or a full disk fails its checksum and is ignored. Processes that share
the file read each other's entries.
"""

import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any


class AppendLog:
    """If `path` is None, entries are discarded."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._read_bytes = 0

    def append(self, *entries: Any) -> None:
        if not (self.path and entries):
            return
        texts = (json.dumps(entry, separators=(",", ":")).encode() for entry in entries)
        lines = b"".join(b"%08x %s\n" % (zlib.crc32(text), text) for text in texts)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self.path.open("ab") as stream:
                # The leading newline terminates a line that an earlier run left truncated.
                stream.write(b"\n" + lines)
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def read_new_entries(self) -> Iterator[Any]:
        """Yield the entries that any process has appended since the previous call."""
        if not (self.path and self.path.is_file()):
            return
        with self.path.open("rb") as stream:
            stream.seek(self._read_bytes)
            for line in stream:
                if not line.endswith(b"\n"):
                    return
                self._read_bytes += len(line)
                checksum, _, text = line[:-1].partition(b" ")
                if text and checksum == b"%08x" % zlib.crc32(text):
                    yield json.loads(text)
