"""Solver input: clauses in flat arrays, and linear rows for the solvers that support them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

TRUE, FALSE = 1, -1
_CHUNK_CLAUSES = 1 << 15
#: The coefficient of each 0/1 variable, and the minimum of the weighted sum.
LinearInequality = tuple[dict[int, int], int]


@dataclass(frozen=True)
class LinearRow:
    """The constraint that `condition` implies a weight of true literals >= `min_weight`."""

    condition: int
    literals: np.ndarray
    weights: np.ndarray
    min_weight: int

    def to_inequality(self) -> LinearInequality:
        """Return the row as an inequality in which the negated condition weighs `min_weight`."""
        literals, weights = [*self.literals.tolist(), -self.condition], self.weights.tolist()
        return _create_inequality(literals, [*weights, self.min_weight], self.min_weight)


def _create_inequality(literals: list[int], weights: list[int], min_sum: int) -> LinearInequality:
    factors: dict[int, int] = defaultdict(int)
    for literal, weight in zip(literals, weights, strict=True):
        factors[abs(literal)] += weight if literal > 0 else -weight
        min_sum -= weight * (literal < 0)
    return factors, min_sum


@dataclass(frozen=True)
class Cnf:
    """A CNF formula. No clause repeats a variable, and variable 1 is the constant true.

    Args:
        variable_count: The highest variable number.
        literals: The clauses, concatenated.
        widths: The literal count of each clause.
        rows: Additional linear constraints.

    >>> list(Cnf(3, np.array([2, -3, 3]), np.array([2, 1])))
    [[2, -3], [3]]
    """

    variable_count: int
    literals: np.ndarray
    widths: np.ndarray
    rows: tuple[LinearRow, ...] = ()

    def __len__(self) -> int:
        return len(self.widths)

    def __iter__(self) -> Iterator[list[int]]:
        """Yield each clause as a list, as PySAT and the checker require, converting in chunks."""
        ends = np.concatenate([[0], np.cumsum(self.widths)])
        for start in range(0, len(self), _CHUNK_CLAUSES):
            bounds = ends[start : start + _CHUNK_CLAUSES + 1]
            flat = self.literals[bounds[0] : bounds[-1]].tolist()
            offsets = (bounds - bounds[0]).tolist()
            yield from map(flat.__getitem__, map(slice, offsets, offsets[1:]))

    def to_inequalities(self) -> Iterator[LinearInequality]:
        """Yield the clauses and the rows as the inequalities of an integer program."""
        yield from (_create_inequality(clause, [1] * len(clause), 1) for clause in self)
        yield from (row.to_inequality() for row in self.rows)

    def drop_variables_up_to(self, cutoff: int) -> "Cnf":
        """Return the clauses that have no variable from 2 to `cutoff`."""
        clause_indices, variables = (
            np.repeat(np.arange(len(self)), self.widths),
            np.abs(self.literals),
        )
        is_kept = np.ones(len(self), dtype=bool)
        is_kept[clause_indices[(variables > TRUE) & (variables <= cutoff)]] = False
        return self.select(is_kept)

    def select(self, is_kept: np.ndarray) -> "Cnf":
        """Return the clauses for which `is_kept` is true."""
        return Cnf(
            self.variable_count, self.literals[is_kept.repeat(self.widths)], self.widths[is_kept]
        )

    def finalize(self, assumptions: Sequence[int] = ()) -> "Cnf":
        """Return the complete formula under `assumptions`, as the solver and the checker read it.

        CaDiCaL propagates each unit clause on arrival, which shifts the ids of later clauses in its
        proof. So every unit clause gets the literal FALSE, and the one unit clause TRUE comes last.
        """
        literals = np.concatenate([self.literals, assumptions]).astype(np.int32)
        widths = np.concatenate([self.widths, np.ones(len(assumptions))]).astype(np.int32)
        if (widths == 0).any():
            return Cnf(self.variable_count, np.array([FALSE, TRUE]), np.array([1, 1]))
        literals = np.insert(literals, np.cumsum(widths)[widths == 1], FALSE)
        widths = np.append(np.maximum(widths, 2), 1)
        return Cnf(self.variable_count, np.append(literals, TRUE), widths, self.rows)

    @property
    def digest(self) -> str:
        parts = ([len(self)], self.widths, self.literals)
        return hashlib.sha256(np.concatenate(parts).astype("<i4").data).hexdigest()


def normalize_clauses(literals: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop constants, repeated literals, and clauses that always hold."""
    clause_indices = np.repeat(np.arange(len(widths)), widths)
    keys = clause_indices << 32 | np.abs(literals).astype(np.int64) << 1 | (literals < 0)
    keys.sort()
    variables = (keys >> 1 & 0x7FFFFFFF).astype(np.int32)
    literals = np.where(keys & 1, -variables, variables)
    key_differences = keys[1:] ^ keys[:-1]
    is_needed = np.ones(len(widths), dtype=bool)
    is_needed[clause_indices[1:][key_differences == 1]] = False
    is_needed[clause_indices[literals == TRUE]] = False
    is_kept = is_needed[clause_indices] & (literals != FALSE)
    is_kept[1:] &= key_differences != 0
    return literals[is_kept], np.bincount(clause_indices[is_kept], minlength=len(widths))[is_needed]
