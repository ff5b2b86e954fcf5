"""Solving a cube with a solver that forks at each split. See encodings/splitting.md.

Both sides of a split inherit the loaded formula and the learned clauses. Each process writes its
own segment of the proof, and trims it to what its descendants cite, so each lemma is checked once.
"""

import multiprocessing
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from satclass.checker.proofs import iterate_cubes
from satclass.decoder.proof import ProofSegment, check_proof_tree, trim_lrat
from satclass.decoder.refutation import UNSPLIT, Cube, Tree
from satclass.runner import tuning
from satclass.runner.cube_and_conquer.checkpoint import CheckpointEntry
from satclass.runner.cube_and_conquer.problem import CubeProblem
from satclass.runner.cube_and_conquer.splitter import select_split
from satclass.solvers.base import SolveResult, SolveStatus
from satclass.solvers.pysat_backend import Cadical
from satclass.util.process import ProcessPool
from satclass.util.timing import get_cpu_seconds


@dataclass
class _Subtree:
    """What a process reports for its node. The proof has not been checked."""

    tree: Tree = UNSPLIT
    refuted_leaves: list[Cube] = field(default_factory=list)
    segments: list[ProofSegment] = field(default_factory=list)
    cited_ids: set[bytes] = field(default_factory=set)
    model: np.ndarray | None = None


class ForkingSolver:
    """Solves `cube` within one node's budget. `finish` then splits it if that is needed."""

    def __init__(self, problem: CubeProblem, cube: Cube) -> None:
        self._problem, self._cube, self._resources = problem, cube, ExitStack()
        self._job_slot: AbstractContextManager[Any] = nullcontext()
        self._concurrent_side_count = 1
        #: The levels of forks above this process.
        self._depth = 0.0
        start_seconds = get_cpu_seconds()
        budget = problem.cube_conflicts if cube else problem.root_conflicts
        for cutoff, cnf in problem.iterate_parts(cube):
            self._resources.close()
            self.cnf, self._is_whole_formula = cnf, problem.parts[cutoff] is problem.cnf
            self._trace = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._solver = Cadical(problem.seed, self._trace, with_hints=problem.with_proof)
            self._resources.enter_context(self._solver).add_clauses(cnf)
            self.status = self._solver.solve(budget)
            if self.status is not SolveStatus.SAT:
                break
        self._initial_seconds = get_cpu_seconds() - start_seconds

    def get_unsplit_result(self) -> SolveResult:
        """Return the model or the unchecked proof that was found within the first budget."""
        if self.status is SolveStatus.SAT:
            return SolveResult(self.status, self._solver.get_model())
        proof_lines = self._read_trace() if self._problem.with_proof else None
        return SolveResult(self.status, proof_lines=proof_lines)

    def finish(self, jobs: int = 1) -> CheckpointEntry | SolveResult:
        """Return the first model in preorder, or the tree, whose refuted leaves have been checked.

        The result does not depend on `jobs`, the number of nodes that are solved at once.
        """
        start_seconds = get_cpu_seconds() - self._initial_seconds
        if jobs > 1:
            self._job_slot = multiprocessing.get_context("fork").Semaphore(jobs)
            self._concurrent_side_count = 2
        subtree = self._expand_node((), self.status, self._problem.branching_order)
        if subtree.model is not None:
            return SolveResult(SolveStatus.SAT, subtree.model)
        self._resources.close()
        if self._problem.with_proof:
            check_proof_tree(self.cnf, subtree.segments, subtree.cited_ids, subtree.refuted_leaves)
        open_indices = tuple(
            index
            for index, leaf in enumerate(iterate_cubes(subtree.tree))
            if leaf not in subtree.refuted_leaves
        )
        seconds = round(get_cpu_seconds() - start_seconds, 2)
        return CheckpointEntry(self._cube, subtree.tree, seconds, open_indices)

    def _expand_node(
        self, path: Cube, status: SolveStatus, branching_order: Sequence[int]
    ) -> _Subtree:
        """Split the node that adds `path` to the cube, unless `status` has decided it."""
        if status is SolveStatus.UNKNOWN:
            variable, branching_order = select_split(
                self._solver, self._cube + path, branching_order, self._iterate_lemmas
            )
            if self._solver.solve(1) is SolveStatus.UNSAT:  # The probes derived the empty clause.
                status = SolveStatus.UNSAT
        if status is SolveStatus.SAT:
            # A model of a part decides nothing: the leaf stays open, and gets the larger parts.
            return _Subtree(model=self._solver.get_model() if self._is_whole_formula else None)
        if status is SolveStatus.UNSAT:
            subtree = _Subtree(refuted_leaves=[path])
        elif self._depth >= self._problem.fork_depth:
            subtree = _Subtree((variable, *UNSPLIT, *UNSPLIT))
        else:
            subtree = self._fork_sides(path, variable, branching_order)
        if self._problem.with_proof and subtree.refuted_leaves:
            lines = self._read_trace()
            first_id = next((int(line.split(None, 1)[0]) for line in lines if b"d" not in line), 0)
            lines = trim_lrat(lines, subtree.cited_ids, is_refutation=status is SolveStatus.UNSAT)
            subtree.segments.insert(0, ProofSegment(path, first_id - 1, lines))
        return subtree

    def _fork_sides(self, path: Cube, variable: int, branching_order: Sequence[int]) -> _Subtree:
        subtree, side_paths = _Subtree((variable,)), [(*path, -variable), (*path, variable)]
        read_descriptor, write_descriptor = os.pipe()
        with (
            open(read_descriptor, "rb", buffering=0) as status_reader,
            open(write_descriptor, "wb", buffering=0) as status_writer,
            ProcessPool(self._concurrent_side_count) as pool,
        ):

            def expand_side(side_path: Cube) -> _Subtree:
                status = self._solve_side(side_path[-1])
                if side_path[-1] < 0:
                    status_writer.write(bytes([status is SolveStatus.UNSAT]))
                # Where only the true sides are hard, the task can afford to go deeper.
                is_chain = side_path[-1] > 0 and status_reader.read(1) == bytes([True])
                self._depth += tuning.CHAIN_FORK_DEPTH if is_chain else 1
                return self._expand_node(side_path, status, branching_order)

            for side in pool.map_in_order(expand_side, side_paths):
                if side.model is not None:
                    return side
                subtree.tree += side.tree
                subtree.refuted_leaves += side.refuted_leaves
                subtree.segments += side.segments
                subtree.cited_ids |= side.cited_ids
        return subtree

    def _solve_side(self, literal: int) -> SolveStatus:
        """Continue in a forked process, in which the solver's descriptor gets a new file."""
        with tempfile.TemporaryFile() as segment_file:
            os.dup2(segment_file.fileno(), self._trace.fileno())
        with self._job_slot:
            self._solver.add_unit(literal)
            return self._solver.solve(self._problem.cube_conflicts)

    def _read_trace(self) -> list[bytes]:
        # A new reader, because a buffer could hold the bytes of the parent's file.
        with open(self._trace.fileno(), "rb", buffering=1 << 20, closefd=False) as stream:
            stream.seek(0)
            return stream.readlines()

    def _iterate_lemmas(self) -> Iterator[bytes]:
        """Yield the literals of each lemma of this process, without its id and hints."""
        for line in self._read_trace():
            if b"d" not in line and line.endswith(b"\n"):
                yield line[line.find(b" ") if self._problem.with_proof else 0 : line.find(b" 0")]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._resources.close()
