"""Progress messages. Each is a string, so `progress=print` works."""

from collections.abc import Callable
from typing import Self

ProgressCallback = Callable[[str], None]


class ProgressUpdate(str):
    """A message that also says how much of the work is done, for a progress bar."""

    completed: float
    total: float

    def __new__(cls, text: str, completed: float = 0, total: float = 0) -> Self:
        update = super().__new__(cls, text)
        update.completed, update.total = completed, total
        return update


def ignore_progress(message: str) -> None:
    """The callback that is used if the caller gives none."""
