"""The pipeline: encode a question, solve its formula, and decode and check the result."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from satclass.decoder.proof import check_proof
from satclass.decoder.record import Record
from satclass.decoder.refutation import UNSPLIT, Refutation, Tree
from satclass.decoder.witness import create_witness_record, decode_model
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import Encoding, encode_question
from satclass.encoder.symmetry_breaking.lex_leader import create_sunflower_config
from satclass.errors import SolverError, TooLarge
from satclass.model.cnf import Cnf
from satclass.model.question import Question, SolverOptions
from satclass.runner import tuning
from satclass.runner.cegar import CegarLoop
from satclass.runner.cube_and_conquer.checkpoint import CheckpointFiles, CubeCheckpoint
from satclass.runner.cube_and_conquer.driver import conquer_cubes
from satclass.runner.cube_and_conquer.forking_solver import ForkingSolver
from satclass.runner.cube_and_conquer.problem import CubeProblem
from satclass.solvers import get_backend
from satclass.solvers.base import SolveResult, SolveStatus
from satclass.solvers.solve import DEFAULT_SOLVER, get_solver_name
from satclass.util.process import send_message
from satclass.util.timing import get_cpu_seconds

logger = logging.getLogger(__name__)


def solve_question(
    question: Question,
    solver_options: SolverOptions,
    directory: Path | None = None,
    conflict_budget: int | None = None,
    config: EncodingConfig | None = None,
    presolve: bool = True,
    is_refuted: bool = False,
    find_if_hard: Callable[[], Record | None] | None = None,
) -> Record:
    """Return a record with a checked witness or a refutation.

    With a `conflict_budget`, or if `config` is a relaxation, the record may have neither. Without
    a budget, CaDiCaL splits a hard formula. Proofs and checkpoints are stored under `directory`.
    `is_refuted` says that `config` already has every cut that the refutation needs. `find_if_hard`
    is called once the root budget is exhausted, and a record that it returns is the answer.
    """
    config = config or select_config(question, solver_options)
    start_seconds = get_cpu_seconds()
    encoding = encode_question(question, config, presolve=presolve)
    seconds = get_cpu_seconds() - start_seconds
    logger.debug("%s encoding built in %.2f s: a class %s", config.encoding, seconds, question)
    needs_cuts = not (encoding.is_complete or is_refuted)
    can_split = conflict_budget is None and get_solver_name(solver_options) == DEFAULT_SOLVER
    if find_if_hard and (needs_cuts or not can_split):
        # Only the solver that splits can continue from the root budget.
        record = solve_question(question, solver_options, directory, tuning.ROOT_CONFLICTS, config)
        if (answer := record if record.settled else find_if_hard()) is not None:
            return answer
    if needs_cuts:
        with CegarLoop(encoding, solver_options) as loop:
            result = loop.find_assignment(conflict_budget)
        logger.debug("CEGAR loop: %s after %d cuts", result.status, len(loop.config.cuts))
        if result.status is SolveStatus.UNSAT:
            return refute_with_cuts(
                question, loop.config, solver_options, directory, encoding.is_presolved
            )
        assignment = result.model
    else:
        problem, tseitin = CubeProblem.from_encoding(encoding, solver_options)
        logger.debug("%d variables, %d clauses", tseitin.variable_count, len(problem.cnf))
        if not can_split:
            result, cnf = problem.solve((), conflict_budget)
        elif isinstance(
            outcome := _solve_or_split(problem, solver_options, directory, find_if_hard), Record
        ):
            return outcome
        else:
            result, cnf = outcome
        assignment = None if result.model is None else tseitin.to_assignment(result.model)

    if result.status is SolveStatus.UNKNOWN or (config.subcube_level and assignment is not None):
        return Record(question, solver_options)
    if assignment is not None:
        if is_refuted:
            raise SolverError("a solver refuted a formula that was then found to have a model")
        return create_witness_record(question, solver_options, decode_model(encoding, assignment))
    proof_format = get_backend(problem.solver_name).proof_format if problem.with_proof else None
    if proof_format and result.proof_lines is not None:
        if proof_format == "drup" and sum(map(len, result.proof_lines)) > tuning.MAX_DRUP_BYTES:
            default_options = replace(solver_options, solver=DEFAULT_SOLVER)
            record = refute_with_cuts(question, config, default_options, directory)
            return replace(record, solver_options=solver_options)
        check_proof(cnf, proof_format, result.proof_lines, directory)
    refutation = _create_refutation(encoding, problem, proof_format, result.tree)
    return _prove_if_presolved(encoding, refutation, solver_options, directory, conflict_budget)


def find_sunflower_checkpoint(
    question: Question, config: EncodingConfig, solver_options: SolverOptions, directory: Path
) -> EncodingConfig | None:
    """Return the sunflower variant of `config` if `directory` has a checkpoint of its formula.

    Release 0.1.0 chose sunflowers wherever `config` now moves the smallest subcubes.
    """
    breaking = config.symmetry_breaking
    if not (breaking and breaking.smallest_levels and any(directory.glob("*/*journal"))):
        return None
    breaking = create_sunflower_config(config.reduce(question), breaking.level)
    config = replace(config, symmetry_breaking=breaking)
    problem, _ = CubeProblem.from_encoding(encode_question(question, config), solver_options)
    files = CheckpointFiles(directory, problem.cnf.finalize().digest, problem.with_proof)
    if not files.exists:
        return None
    send_message(f"resuming {files.path.name}; without that file, a faster formula is used")
    return config


def _solve_or_split(
    problem: CubeProblem,
    solver_options: SolverOptions,
    directory: Path | None,
    find_if_hard: Callable[[], Record | None] | None,
) -> Record | tuple[SolveResult, Cnf]:
    """Return the record of `find_if_hard`, or a result and the clauses of its unchecked proof."""
    files = None
    if directory:
        files = CheckpointFiles(directory, problem.cnf.finalize().digest, problem.with_proof)
    with nullcontext() if files and files.exists else ForkingSolver(problem, ()) as root_solver:
        if root_solver and root_solver.status is not SolveStatus.UNKNOWN:
            logger.debug("root solver: %s", root_solver.status)
            return root_solver.get_unsplit_result(), root_solver.cnf
        logger.debug("root budget exhausted")
        if files:
            send_message(files)  # The process that saves a settled record removes them.
        if find_if_hard and (record := find_if_hard()) is not None:
            return record
        checkpoint = CubeCheckpoint(files)
        with checkpoint.leases:
            return conquer_cubes(problem, checkpoint, solver_options, root_solver), problem.cnf


def refute_with_cuts(
    question: Question,
    config: EncodingConfig,
    solver_options: SolverOptions,
    directory: Path | None,
    presolve: bool = False,
) -> Record:
    """Return the refutation of a formula that a solver has already found unsatisfiable."""
    if presolve or not _needs_proof(solver_options):
        encoding = encode_question(question, config, presolve=presolve)
        if encoding.is_presolved or not _needs_proof(solver_options):
            refutation = create_unverified_refutation(encoding, solver_options)
            return _prove_if_presolved(encoding, refutation, solver_options, directory, None)
    return solve_question(
        question, solver_options, directory, config=config, presolve=False, is_refuted=True
    )


def create_unverified_refutation(encoding: Encoding, solver_options: SolverOptions) -> Refutation:
    problem, _ = CubeProblem.from_encoding(encoding, solver_options)
    return _create_refutation(encoding, problem, None, UNSPLIT)


def _create_refutation(
    encoding: Encoding, problem: CubeProblem, proof_format: str | None, tree: Tree
) -> Refutation:
    if not encoding.is_presolved:
        encoding.check_symmetries()
    digest = problem.cnf.finalize().digest
    return Refutation(encoding.config, digest, problem.solver_name, proof_format, tree)


def _needs_proof(solver_options: SolverOptions) -> bool:
    backend = get_backend(get_solver_name(solver_options))
    return solver_options.proof and backend.proof_format is not None


def _prove_if_presolved(
    encoding: Encoding,
    refutation: Refutation,
    solver_options: SolverOptions,
    directory: Path | None,
    conflict_budget: int | None,
) -> Record:
    """No proof covers presolve, so the formula is solved again without it, if it fits."""
    record = Record(encoding.question, solver_options, refutation=refutation)
    if not (encoding.is_presolved and _needs_proof(solver_options)):
        return record
    config = replace(encoding.config, cuts=())
    try:
        return solve_question(
            encoding.question, solver_options, directory, conflict_budget, config, presolve=False
        )
    except TooLarge as error:
        return replace(record, notes={"no proof": str(error)})
