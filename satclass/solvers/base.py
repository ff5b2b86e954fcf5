"""The interface of a solver back end."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import BinaryIO, Self

import numpy as np

from satclass.model.cnf import Cnf


class SolveStatus(StrEnum):
    SAT = "sat"
    UNSAT = "unsat"
    #: The conflict budget was exhausted.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class SolveResult:
    status: SolveStatus
    #: For SAT: the value of each variable, indexed by its number.
    model: np.ndarray | None = None
    #: For UNSAT: the lines of a proof, if one was requested. It has not been checked.
    proof_lines: list[bytes] | None = None
    #: For UNSAT: the variables on which the formula was split, in preorder; 0 is a leaf.
    tree: tuple[int, ...] = (0,)


class Solver(ABC):
    """An incremental solver. A proof is valid only for one `add_clauses` and one `solve`.

    `solve` cannot be interrupted, so call it in a child process (see `util.process`).
    """

    def __init__(self, seed: int, proof_stream: BinaryIO | None) -> None:
        self.seed = seed
        self.proof_stream = proof_stream
        self.variable_count = 0

    def add_clauses(self, clauses: Cnf) -> None:
        """Add the clauses of a finalized formula."""
        self.variable_count = max(self.variable_count, clauses.variable_count)
        self._load_clauses(clauses)

    @abstractmethod
    def _load_clauses(self, clauses: Cnf) -> None: ...

    @abstractmethod
    def solve(self, conflict_budget: int | None = None) -> SolveStatus:
        """Solve the clauses added so far. Return UNKNOWN only if the budget is exhausted."""

    def maximize(
        self, literals: np.ndarray, weights: np.ndarray, on_model: Callable[[np.ndarray], None]
    ) -> bool:
        """Maximize the total weight of the true `literals`; return False if there is no model.

        `on_model` receives an optimal model, possibly after others. Only for linear back ends.
        """
        raise NotImplementedError

    @abstractmethod
    def get_model(self) -> np.ndarray:
        """After SAT, return each variable's value, indexed by its number."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
