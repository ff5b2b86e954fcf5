"""CaDiCaL, Glucose, Kissat and Lingeling, through PySAT."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pysolvers
from pysat import solvers

from satclass.model.cnf import Cnf
from satclass.solvers.base import Solver, SolveStatus

_STATUS: dict[bool | None, SolveStatus] = {
    True: SolveStatus.SAT,
    False: SolveStatus.UNSAT,
    None: SolveStatus.UNKNOWN,
}
# Set by `make bench-solvers`: negative initial phase, frequent restarts, no chronological
# backtracking, and no inprocessing or local search.
CADICAL_OPTIONS = dict.fromkeys(
    ["phase", "stabilize", "chrono", "inprocessing", "otfs", "lucky", "walk"], 0
)


class _PySat(Solver):
    _engine_type: Any

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        super().__init__(seed, proof_stream)
        self._engine = self._engine_type()
        self._trace: Any = None

    def _load_clauses(self, clauses: Cnf) -> None:
        if self.seed:
            clauses = self._permute_input(clauses, np.random.default_rng(self.seed))
        add_clause = self._engine.add_clause
        for clause in clauses:
            add_clause(clause)
        self._flush_proof()

    def _permute_input(self, clauses: Cnf, generator: np.random.Generator) -> Cnf:
        """Shuffle the clauses, since PySAT exposes no seed option. DRUP proofs stay valid."""
        order = generator.permutation(len(clauses))
        widths = clauses.widths[order]
        offsets = np.cumsum(clauses.widths)[order] - np.cumsum(widths)
        indices = np.arange(len(clauses.literals)) + offsets.repeat(widths)
        return Cnf(clauses.variable_count, clauses.literals[indices], widths)

    def solve(self, conflict_budget: int | None = None) -> SolveStatus:
        if conflict_budget is None:
            is_satisfiable = self._engine.solve()
        else:
            self._engine.conf_budget(conflict_budget)
            is_satisfiable = self._engine.solve_limited()
        self._flush_proof()
        return _STATUS[is_satisfiable]

    def get_model(self) -> np.ndarray:
        literals = np.array(self._engine.get_model(), dtype=np.int64)
        model = np.zeros(self.variable_count + 1, dtype=bool)
        model[literals[literals > 0]] = True
        return model

    def close(self) -> None:
        self._flush_proof()
        self._engine.delete()

    def _flush_proof(self) -> None:
        """An unflushed proof is truncated, or written to the next file with its descriptor."""
        if self._trace is not None:
            pysolvers.flushpr(self._trace)


class Cadical(_PySat):
    _engine_type = solvers.Cadical195

    def __init__(self, seed: int, proof_stream: BinaryIO | None, with_hints: bool = True) -> None:
        """Without hints, `proof_stream` gets only the lemmas' literals, which is much cheaper."""
        super().__init__(seed, proof_stream)
        self._engine.configure({"seed": seed, **CADICAL_OPTIONS})
        if proof_stream:
            # PySAT's public `with_proof` gives no hints, so LRAT needs this private call.
            self._engine.configure({"lrat": int(with_hints), "binary": 0})
            self._trace = pysolvers.cadical195_tracepr(self._engine.cadical, proof_stream)

    def _permute_input(self, clauses: Cnf, generator: np.random.Generator) -> Cnf:
        """Rotate each clause's literals, which changes the watches but not the LRAT clause ids.

        The `seed` option alone has no effect, because CADICAL_OPTIONS disables local search.
        """
        widths = clauses.widths
        starts = (np.cumsum(widths) - widths).repeat(widths)
        offsets = np.arange(len(starts)) - starts + generator.integers(widths).repeat(widths)
        indices = starts + offsets % widths.repeat(widths)
        return Cnf(clauses.variable_count, clauses.literals[indices], widths)

    def add_unit(self, literal: int) -> None:
        """Add a unit clause after `solve`. Its LRAT id is one less than that of the next lemma."""
        self._engine.add_clause([literal])
        self._flush_proof()

    def is_refuted(self, assumptions: Sequence[int], conflict_budget: int) -> bool:
        """Return whether `assumptions` are refuted within the budget. No proof is checked."""
        self._engine.conf_budget(conflict_budget)
        is_satisfiable = self._engine.solve_limited(assumptions)
        self._flush_proof()
        return is_satisfiable is False


class Glucose(_PySat):
    _engine_type = solvers.Glucose4

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        super().__init__(seed, proof_stream)
        if proof_stream:
            self._trace = pysolvers.glucose41_tracepr(self._engine.glucose, proof_stream)


class Lingeling(_PySat):
    _engine_type = solvers.Lingeling

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        super().__init__(seed, proof_stream)
        if proof_stream:
            self._trace = pysolvers.lingeling_tracepr(self._engine.lingeling, proof_stream)


class Kissat(_PySat):
    """Kissat aborts if a clause is added after solving, so each `solve` uses a new instance."""

    _engine_type = solvers.Kissat404

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        super().__init__(seed, proof_stream)
        self._batches: list[Cnf] = []

    def _load_clauses(self, clauses: Cnf) -> None:
        self._batches.append(clauses)

    def solve(self, conflict_budget: int | None = None) -> SolveStatus:
        self._engine.delete()
        self._engine = self._engine_type()
        for clauses in self._batches:
            super()._load_clauses(clauses)
        return super().solve(conflict_budget)
