"""The finished cubes of a formula, and the leases by which concurrent runs divide the open ones."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satclass.checker.proofs import iterate_cubes
from satclass.decoder.refutation import UNSPLIT, Cube, Tree
from satclass.decoder.store import get_proof_path
from satclass.util.append_log import AppendLog
from satclass.util.leases import Leases


@dataclass(frozen=True)
class CheckpointEntry:
    cube: Cube
    #: How the cube was split.
    tree: Tree
    #: Processor time.
    seconds: float
    #: The indices of the leaves of `tree` that are still open. The others were refuted.
    open_indices: tuple[int, ...]

    @classmethod
    def from_json(cls, data: list[Any]) -> "CheckpointEntry":
        cube, tree, seconds, *optional_fields = data
        # Release 0.1.0 wrote no indices: it either refuted a cube, or left all its leaves open.
        default_indices = () if tuple(tree) == UNSPLIT else range(tree.count(0))
        open_indices = optional_fields[0] if optional_fields else default_indices
        return cls(tuple(cube), tuple(tree), seconds, tuple(open_indices))

    def to_json(self) -> list[Any]:
        return [self.cube, self.tree, self.seconds, self.open_indices]

    def list_open_cubes(self) -> list[Cube]:
        leaves = list(iterate_cubes(self.tree))
        return [self.cube + leaves[index] for index in self.open_indices]


@dataclass(frozen=True)
class CheckpointFiles:
    directory: Path
    formula_hash: str
    with_proof: bool

    @property
    def release_path(self) -> Path:
        """Where release 0.1.0 wrote the checkpoint."""
        suffix = "journal" if self.with_proof else "unchecked-journal"
        return get_proof_path(self.directory, self.formula_hash, suffix)

    @property
    def path(self) -> Path:
        return self.directory / "checkpoints" / self.release_path.name

    @property
    def lease_path(self) -> Path:
        """It is under `proofs`, which version control ignores."""
        return self.release_path.with_name(f"{self.release_path.name}.lock")

    @property
    def exists(self) -> bool:
        return self.path.is_file() or self.release_path.is_file()

    def remove_if_unused(self) -> None:
        """Remove the files, unless another run still reads them. The last run removes them."""
        with suppress(OSError), Leases(self.lease_path) as leases:
            if leases.try_acquire_all():
                for path in (self.path, self.release_path, self.lease_path):
                    path.unlink(missing_ok=True)
                self.path.parent.rmdir()


class CubeCheckpoint:
    """The first entry of a cube takes precedence. If `files` is None, nothing is persisted."""

    def __init__(self, files: CheckpointFiles | None) -> None:
        self.leases = Leases(files.lease_path if files else None)
        self._log = AppendLog(files.path if files else None)
        self._entries: dict[Cube, CheckpointEntry] = {}
        self.read_new_cubes()
        # Copying them makes the new file complete, so that it can be committed.
        release_entries = _read_entries(AppendLog(files.release_path if files else None))
        self.add(*(entry for entry in release_entries if entry.cube not in self._entries))

    def get(self, cube: Cube) -> CheckpointEntry | None:
        return self._entries.get(cube)

    def add(self, *entries: CheckpointEntry) -> None:
        self._log.append(*(entry.to_json() for entry in entries))
        for entry in entries:
            self._entries.setdefault(entry.cube, entry)

    def read_new_cubes(self) -> list[Cube]:
        """Read the entries that other runs have appended, and return their cubes."""
        return [
            entry.cube
            for entry in _read_entries(self._log)
            if self._entries.setdefault(entry.cube, entry) is entry
        ]


def _read_entries(log: AppendLog) -> Iterable[CheckpointEntry]:
    return map(CheckpointEntry.from_json, log.read_new_entries())
