"""`verify`: check stored records again, trusting nothing in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from satclass.decoder import store
from satclass.decoder.proof import check_proof, check_proof_lines
from satclass.decoder.record import Record
from satclass.decoder.refutation import CensusRefutation, Cube, Refutation
from satclass.decoder.verify import (
    check_bundle_files,
    check_bundled_formula,
    check_cuts,
    check_record_witnesses,
    is_bundled,
)
from satclass.encoder.encode import encode_question
from satclass.errors import BadInput, CheckFailed, NotCheckable, TooLarge, require_valid_record
from satclass.model.question import SolverOptions
from satclass.runner import tuning
from satclass.runner.census.answers import verify_census
from satclass.runner.cube_and_conquer.checkpoint import CheckpointEntry, CubeCheckpoint
from satclass.runner.cube_and_conquer.driver import conquer_cubes
from satclass.runner.cube_and_conquer.problem import CubeProblem
from satclass.runner.executor import map_unordered, require_reachable
from satclass.solvers.base import SolveStatus
from satclass.util.atomic_write import open_atomically
from satclass.util.process import ChildProcess, ProcessPool, send_message
from satclass.util.progress import ProgressCallback, ProgressUpdate, ignore_progress
from satclass.util.timing import RateLimiter, create_deadline, raise_after_timeout

_HAS_MODEL_MESSAGE = "the record has status=unsat, but its formula has a model"


@dataclass(frozen=True)
class Leaf:
    """How one leaf of the tree was refuted."""

    cutoff: int
    #: The hash of the clauses that the proof refutes, and its format.
    formula_hash: str
    proof_format: str
    is_stored: bool


class RefutationVerifier:
    """Rebuilds a record's formula. Raises CheckFailed if its configuration is not justified."""

    def __init__(self, record: Record) -> None:
        assert isinstance(record.refutation, Refutation)
        self._refutation = refutation = record.refutation
        self._record_directory = record.path and record.path.parent
        self.cubes = refutation.list_cubes()
        # Only a bundle stores the proofs of a split formula.
        self._may_have_stored_proofs = len(self.cubes) == 1 or is_bundled(record)
        self._progress_limiter = RateLimiter(tuning.PROGRESS_INTERVAL_SECONDS)
        check_cuts(record, refutation.config)
        encoding = encode_question(record.encoded_question, refutation.config)
        encoding.check_symmetries()
        solver_options = SolverOptions(seed=record.solver_options.seed)
        self.problem, tseitin = CubeProblem.from_encoding(encoding, solver_options)
        require_valid_record(
            max(refutation.tree) <= tseitin.variable_count,
            f"refutation.tree (variable {max(refutation.tree)})",
        )

    def check_leaves(self, execution_options: SolverOptions) -> bool:
        """Check or prove each leaf, and return whether every proof was a stored one."""
        if self._may_have_stored_proofs:
            return all(leaf.is_stored for leaf in self.refute_leaves(execution_options))
        # Only the record's tree is given, with every leaf open: no checkpoint file is read.
        checkpoint, leaf_count = CubeCheckpoint(None), len(self.cubes)
        checkpoint.add(CheckpointEntry((), self._refutation.tree, 0.0, tuple(range(leaf_count))))
        result = conquer_cubes(
            self.problem,
            checkpoint,
            execution_options,
            on_progress=lambda estimate: self._report_progress(
                estimate.refuted, estimate.refuted + estimate.open
            ),
        )
        if result.status is not SolveStatus.UNSAT:
            raise CheckFailed(_HAS_MODEL_MESSAGE)
        return False

    def refute_leaves(
        self, execution_options: SolverOptions, directory: Path | None = None
    ) -> list[Leaf]:
        """Return a standalone proof of each leaf, in preorder, and write it under `directory`."""
        leaves: dict[Cube, Leaf] = {}
        if self._may_have_stored_proofs:
            check_stored = partial(self._check_stored_proof, directory=directory)
            local_options = SolverOptions(jobs=execution_options.jobs)
            for cube, stored_leaf in map_unordered(check_stored, self.cubes, local_options):
                if stored_leaf:
                    leaves[cube] = stored_leaf
                    self._report_progress(len(leaves), len(self.cubes))
        if unproved_cubes := [cube for cube in self.cubes if cube not in leaves]:
            prove = partial(_prove_leaf, self.problem, directory is not None)
            for cube, (leaf, proof) in map_unordered(prove, unproved_cubes, execution_options):
                leaves[cube] = leaf
                if directory:
                    _write_proof(directory, leaf, proof)
                self._report_progress(len(leaves), len(self.cubes))
        return [leaves[cube] for cube in self.cubes]

    def _report_progress(self, checked_count: int, cube_count: int) -> None:
        if self._progress_limiter.is_due():
            text = f"{checked_count} of {cube_count} cubes checked"
            send_message(ProgressUpdate(text, checked_count, cube_count))

    def _check_stored_proof(self, cube: Cube, directory: Path | None) -> Leaf | None:
        proof_format, record_directory = self._refutation.proof_format, self._record_directory
        if not (proof_format and record_directory):
            return None
        for cutoff, clauses in self.problem.iterate_parts(cube):
            leaf = Leaf(cutoff, clauses.digest, proof_format, is_stored=True)
            if path := store.find_stored_proof(record_directory, leaf.formula_hash, proof_format):
                with path.open("rb") as lines:
                    check_proof_lines(clauses, proof_format, lines)
                if directory:
                    _write_proof(directory, leaf, path.read_bytes())
                return leaf
        return None


def _prove_leaf(problem: CubeProblem, keep_proof: bool, cube: Cube) -> tuple[Leaf, bytes]:
    """Return the leaf and, if `keep_proof`, its checked proof: a worker may share no directory."""
    result, clauses = problem.solve(cube, None)
    if result.proof_lines is None:
        raise CheckFailed(_HAS_MODEL_MESSAGE)
    lines = check_proof(clauses, "lrat", result.proof_lines, None)
    cutoff = next(
        cutoff for cutoff, part in problem.iterate_parts(cube) if part.digest == clauses.digest
    )
    return Leaf(cutoff, clauses.digest, "lrat", is_stored=False), b"".join(lines) * keep_proof


def _write_proof(directory: Path, leaf: Leaf, proof: bytes) -> None:
    path = store.get_proof_path(directory, leaf.formula_hash, leaf.proof_format)
    with open_atomically(path) as stream:
        stream.write(proof)


DEFAULT_TIMEOUT_SECONDS = 60.0


@dataclass(frozen=True)
class Check:
    path: Path | None
    #: "ok", "failed", "not checked", or "unreadable" for a file that is not a record.
    outcome: str
    detail: str

    def __bool__(self) -> bool:
        return self.outcome == "ok"


def verify(
    *sources: str | Path | Record,
    timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> "Checks":
    """Recompute each witness, rebuild each refuted formula, and check or regenerate its proof.

    Args:
        *sources: Records, or paths of record files, directories of them, or bundles.
        timeout: The limit for each record, in seconds, or None. A record that exceeds it is
            "not checked".
        jobs: The number of processes. The default is one for each core.
        scheduler: The address of a Dask scheduler, which proves the cubes of split refutations.

    Returns:
        A list with the `path`, `outcome` and `detail` of each record. It is true only if it is
        non-empty and every outcome is "ok".

    Raises:
        BadInput: A path does not exist or contains no records, or `scheduler` is unreachable.

    >>> import satclass as sc
    >>> [check.outcome for check in verify(sc.search("vcd>=3", points=2))]
    ['ok']
    """
    return Checks(iterate_checks(*sources, timeout=timeout, jobs=jobs, scheduler=scheduler))


class Checks(list[Check]):
    """True only if there is a check and every one passed."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)


def iterate_checks(
    *sources: str | Path | Record,
    timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback | None = None,
) -> Iterator[Check]:
    records: list[Path | Record] = []
    for source in sources:
        source_records = (
            [source] if isinstance(source, Record) else store.list_record_paths(Path(source))
        )
        if not source_records:
            raise BadInput(f"{source} contains no records")
        records += source_records
    execution_options = SolverOptions(jobs=jobs, scheduler=scheduler)
    require_reachable(execution_options)
    check = partial(_verify_record, timeout=timeout, execution_options=execution_options)
    with ProcessPool(jobs, progress or ignore_progress) as pool:
        batch_size = max(
            1,
            min(
                len(records) // (tuning.VERIFY_BATCHES_PER_JOB * pool.jobs),
                tuning.MAX_RECORDS_PER_PROCESS,
            ),
        )
        batches = (
            records[start : start + batch_size] for start in range(0, len(records), batch_size)
        )
        for checks in pool.map_in_order(lambda batch: list(map(check, batch)), batches):
            yield from checks


def _verify_record(
    source: Path | Record, timeout: float | None, execution_options: SolverOptions
) -> Check:
    path = source.path if isinstance(source, Record) else source
    try:
        deadline = create_deadline(timeout)
        with raise_after_timeout(timeout):
            record = source if isinstance(source, Record) else store.load_record(source)
            details = check_record_witnesses(record)
            if in_bundle := is_bundled(record):
                check_bundle_files(record)
        if record.refutation:
            # Only killing its process stops a solver.
            with ChildProcess(
                lambda: _verify_refutation(record, in_bundle, execution_options)
            ) as child:
                details.append(child.result(deadline))
        return Check(path, "ok", "; ".join(details) or "nothing to check (status=unknown)")
    except TimeoutError:
        return Check(path, "not checked", f"timeout of {timeout:g} s exceeded: raise --timeout")
    except (NotCheckable, TooLarge) as error:
        return Check(path, "not checked", str(error))
    except CheckFailed as error:
        return Check(path, "failed", str(error))
    except BadInput as error:
        return Check(path, "unreadable", str(error))


def _verify_refutation(record: Record, in_bundle: bool, execution_options: SolverOptions) -> str:
    if isinstance(record.refutation, CensusRefutation):
        require_valid_record(not in_bundle, "refutation.method")
        verify_census(record)
        return f"{record.describe_refuted_claim()} (census repeated)"
    verifier = RefutationVerifier(record)
    if in_bundle:
        check_bundled_formula(record, verifier.problem.cnf.finalize())
    is_stored = verifier.check_leaves(execution_options)
    proof_detail = "stored proof accepted" if is_stored else "proved again"
    cube_detail = f", in {len(verifier.cubes)} cubes" * (len(verifier.cubes) > 1)
    return f"{record.describe_refuted_claim()} ({proof_detail}{cube_detail})"
