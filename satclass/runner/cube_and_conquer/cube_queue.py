"""The open cubes of a formula, and an estimate of the remaining work.

A cube's *generation* is the number of tasks that led to it. A few cubes of each generation are
sampled before any others, and their times and child counts predict the rest: this is Knuth's
estimate of a search tree, with the generations as strata.
"""

import heapq
from collections import deque
from dataclasses import dataclass, field
from math import inf

from satclass.decoder.refutation import UNSPLIT, Cube, ProgressEstimate, Tree
from satclass.errors import SolverError
from satclass.runner import tuning
from satclass.runner.cube_and_conquer.checkpoint import CheckpointEntry, CubeCheckpoint


@dataclass
class _Generation:
    #: A heap in a random order, which may still hold finished cubes.
    pending_cubes: list[tuple[int, Cube]] = field(default_factory=list)
    started_count: int = 0
    open_count: int = 0
    finished_count: int = 0
    child_count: int = 0
    seconds: float = 0.0


class CubeQueue:
    """The open cubes of one formula. With the refuted cubes they cover every assignment."""

    def __init__(self, checkpoint: CubeCheckpoint) -> None:
        self._checkpoint = checkpoint
        self._generations: list[_Generation] = []
        self._open_cubes: dict[Cube, _Generation] = {}
        self._depths: dict[Cube, int] = {}
        self._refuted_count = 0
        self._model_rank: tuple[float, ...] = (inf,)
        #: The cubes whose lease another run held when they were taken.
        self._leased_cubes: list[Cube] = []
        self._add_cube((), 0)

    def __len__(self) -> int:
        return len(self._open_cubes)

    @property
    def has_leased_cubes(self) -> bool:
        return bool(self._leased_cubes)

    def take_cube(self) -> Cube | None:
        """Lease and return an open cube that no live run has started, or return None."""
        self._read_checkpoint()
        retried_cubes = deque(self._leased_cubes)
        self._leased_cubes.clear()
        while (cube := retried_cubes.popleft() if retried_cubes else self._pop_cube()) is not None:
            if not self._checkpoint.leases.try_acquire(cube):
                self._leased_cubes.append(cube)
                continue
            # Its previous holder may have finished it since the last read.
            self._read_checkpoint()
            if cube in self._open_cubes:
                break
            self._checkpoint.leases.release(cube)
        self._leased_cubes += retried_cubes
        return cube

    def _read_checkpoint(self) -> None:
        for cube in self._checkpoint.read_new_cubes():
            self._close_cube(cube)

    def _pop_cube(self) -> Cube | None:
        unsampled = [
            generation
            for generation in self._generations
            if generation.started_count < tuning.SAMPLED_CUBES_PER_GENERATION
        ]
        # Then by increasing depth: shallow cubes take longest and dominate the estimate's error.
        for generation in unsampled + self._generations:
            while generation.pending_cubes:
                if (cube := heapq.heappop(generation.pending_cubes)[1]) in self._open_cubes:
                    generation.started_count += 1
                    return cube
        return None

    def finish_cube(self, entry: CheckpointEntry) -> None:
        self._checkpoint.add(entry)
        self._checkpoint.leases.release(entry.cube)
        self._close_cube(entry.cube)

    def discard_from(self, cube: Cube) -> bool:
        """Close a satisfiable cube and all that rank after it. Return whether it was open.

        Finishing the cubes that rank before it makes the model independent of timing.
        """
        self._checkpoint.leases.release(cube)
        if (entry := self._checkpoint.get(cube)) and not entry.open_indices:
            raise SolverError(f"cube {cube} has a model, but the checkpoint lists it as refuted")
        if cube not in self._open_cubes:
            return False
        self._model_rank = self._depths[cube], hash(cube)
        for discarded_cube in [
            open_cube
            for open_cube in self._open_cubes
            if (self._depths[open_cube], hash(open_cube)) >= self._model_rank
        ]:
            self._open_cubes.pop(discarded_cube).open_count -= 1
        return True

    def get_tree(self, cube: Cube = ()) -> Tree:
        """Return all splits below `cube` as one tree. Every leaf must have been refuted."""
        entry = self._checkpoint.get(cube)
        assert entry is not None
        open_cubes = dict(zip(entry.open_indices, entry.list_open_cubes(), strict=True))
        subtrees = (
            self.get_tree(open_cubes[index]) if index in open_cubes else UNSPLIT
            for index in range(entry.tree.count(0))
        )
        return tuple(part for node in entry.tree for part in ((node,) if node else next(subtrees)))

    def estimate_progress(self) -> ProgressEstimate:
        spent_seconds = sum(generation.seconds for generation in self._generations)
        # A generation with no finished cube is assumed to need the mean time per cube.
        finished_count = sum(generation.finished_count for generation in self._generations)
        remaining_seconds, cube_seconds = 0.0, spent_seconds / max(1, finished_count)
        for generation in reversed(self._generations):
            if generation.finished_count:
                subtree_seconds = generation.seconds + generation.child_count * cube_seconds
                cube_seconds = subtree_seconds / generation.finished_count
            remaining_seconds += generation.open_count * cube_seconds
        return ProgressEstimate(
            refuted=self._refuted_count,
            open=len(self),
            seconds_spent=round(spent_seconds, 1),
            seconds_left=round(remaining_seconds, 1),
            sampled=all(
                generation.finished_count >= tuning.SAMPLED_CUBES_PER_GENERATION
                or not generation.open_count
                for generation in self._generations
            ),
        )

    def _add_cube(self, cube: Cube, depth: int) -> None:
        if (depth, hash(cube)) >= self._model_rank:
            return
        if depth == len(self._generations):
            self._generations.append(_Generation())
        generation = self._open_cubes[cube] = self._generations[depth]
        self._depths[cube] = depth
        generation.open_count += 1
        if self._checkpoint.get(cube):
            generation.started_count += 1
            self._close_cube(cube)
        else:
            heapq.heappush(generation.pending_cubes, (hash(cube), cube))

    def _close_cube(self, cube: Cube) -> None:
        entry = self._checkpoint.get(cube)
        if entry is None or (generation := self._open_cubes.pop(cube, None)) is None:
            return
        depth = self._depths.pop(cube)
        children = entry.list_open_cubes()
        self._refuted_count += entry.tree.count(0) - len(children)
        generation.open_count -= 1
        generation.finished_count += 1
        generation.child_count += len(children)
        generation.seconds += entry.seconds
        for child in children:
            self._add_cube(child, depth + 1)
