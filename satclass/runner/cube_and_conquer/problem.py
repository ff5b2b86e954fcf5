"""A formula prepared for solving one cube at a time. See encodings/splitting.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from satclass.decoder.refutation import Cube
from satclass.encoder.encode import Encoding
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.cnf import TRUE, Cnf
from satclass.model.question import SolverOptions
from satclass.runner import tuning
from satclass.solvers import get_backend
from satclass.solvers.base import SolveResult, SolveStatus
from satclass.solvers.solve import DEFAULT_SOLVER, get_solver_name, solve_cnf


@dataclass(frozen=True)
class CubeProblem:
    """Everything that a worker needs, apart from its cube."""

    #: The parts to try, smallest first: each cutoff, and the clauses with no variable from 2 to it.
    parts: dict[int, Cnf]
    solver_name: str
    seed: int
    with_proof: bool
    #: The variables that symmetry breaking compares first. Splitting on them repeats least work.
    branching_order: tuple[int, ...]
    #: They travel with the problem, so that every worker builds the client's tree.
    root_conflicts: int = field(default_factory=lambda: tuning.ROOT_CONFLICTS)
    cube_conflicts: int = field(default_factory=lambda: tuning.CUBE_CONFLICTS)
    fork_depth: int = field(default_factory=lambda: tuning.FORK_DEPTH)

    @classmethod
    def from_encoding(
        cls, encoding: Encoding, solver_options: SolverOptions
    ) -> tuple["CubeProblem", TseitinEncoder]:
        """Convert the circuit to CNF. The returned encoder maps a model back to the circuit."""
        solver_name = get_solver_name(solver_options)
        tseitin = TseitinEncoder(encoding.circuit, linear=get_backend(solver_name).is_linear)
        cnf, parts = tseitin.encode_new_clauses(), {}
        if solver_name == DEFAULT_SOLVER:
            for literals in encoding.representation.get_optional_layers():
                cutoff = int(abs(tseitin.to_solver_literals(literals)).max())
                part = cnf.drop_variables_up_to(cutoff)
                if len(part.literals) > tuning.MAX_PART_LITERAL_FRACTION * len(cnf.literals):
                    break
                parts[cutoff] = part
        compared = encoding.branching_order[: tuning.BRANCHING_VARIABLE_COUNT]
        variables = abs(tseitin.to_solver_literals(compared))
        has_proofs = get_backend(solver_name).proof_format is not None
        with_proof = solver_options.proof and has_proofs and not encoding.is_presolved
        order = tuple(variables[variables > TRUE].tolist())
        problem = cls(parts | {TRUE: cnf}, solver_name, solver_options.seed, with_proof, order)
        if len(cnf.literals) > tuning.MAX_DEEP_FORK_LITERALS:
            problem = replace(problem, fork_depth=1)
        return problem, tseitin

    @property
    def cnf(self) -> Cnf:
        """The whole formula, not yet finalized."""
        return self.parts[TRUE]

    def iterate_parts(self, cube: Cube) -> Iterator[tuple[int, Cnf]]:
        """Yield each cutoff with its finalized clauses. Refuting any of them refutes the cube."""
        return ((cutoff, part.finalize(cube)) for cutoff, part in self.parts.items())

    def solve(self, cube: Cube, conflict_budget: int | None) -> tuple[SolveResult, Cnf]:
        """Return the result and the clauses that gave it. Only the whole formula gives a model."""
        for _, cnf in self.iterate_parts(cube):
            result = solve_cnf(
                cnf,
                self.solver_name,
                seed=self.seed,
                conflict_budget=conflict_budget,
                with_proof=self.with_proof,
            )
            if result.status is not SolveStatus.SAT:
                break
        return result, cnf
