"""The exact rank of a matrix of integers, and exact solutions of linear equations."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt, prod
from typing import Any

import numpy as np

from satclass.checker import real_valued
from satclass.errors import translate_checker_errors
from satclass.measures import tuning
from satclass.measures.anytime import check_deadline, publish_checkpoint, run_anytime
from satclass.measures.base import Algorithm
from satclass.measures.measurement import Measurement
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.exact_numbers import scale_to_integers
from satclass.model.function_class import FunctionClass

Matrix = ConceptClass | FunctionClass


class RankAlgorithm(Algorithm):
    """A rank of a concept class or of a real-valued table."""

    accepts_real_values = True
    min_value = 0

    @classmethod
    def get_trivial_bounds(cls, concepts: Matrix, ref: MeasureRef) -> tuple[int, int]:
        return cls.min_value, min(len(concepts), concepts.points)

    @classmethod
    def measure(
        cls, concepts: Matrix, ref: MeasureRef, deadline: float, is_probe: bool = False
    ) -> Measurement:
        matrix: Any = concepts
        return run_anytime(
            lambda: cls.compute_bounds(matrix, ref, deadline, is_probe),
            Measurement(*cls.get_trivial_bounds(concepts, ref)),
            deadline,
            is_small=len(concepts) * concepts.points <= tuning.MAX_INLINE_REAL_CELLS,
        )


class MatrixRank(RankAlgorithm):
    """The rank over the rationals. For a concept class, that of its 0/1 matrix."""

    @classmethod
    def compute_bounds(
        cls, concepts: Matrix, ref: MeasureRef, deadline: float, is_probe: bool
    ) -> Measurement:
        if isinstance(concepts, FunctionClass):
            measurement = _compute_minor_rank(
                scale_to_integers(concepts.rows)[0], concepts, deadline
            )
            measurement.certificate["summary"] = "of the values as written"
            return measurement
        measurement = _compute_minor_rank(concepts.matrix.astype(np.int64), concepts, deadline)
        measurement.certificate.update(summary="with labels 0 and 1", with_signs=None)
        publish_checkpoint(lambda: measurement, force=True)
        signed = _compute_minor_rank(
            2 * concepts.matrix.astype(np.int64) - 1, concepts, deadline, publish=False
        ).value
        other = "" if signed is None else f"; with labels +1 and -1 it is {signed}"
        measurement.certificate.update(summary=f"with labels 0 and 1{other}", with_signs=signed)
        return measurement


def _compute_minor_rank(
    matrix: np.ndarray, table: Matrix, deadline: float, publish: bool = True
) -> Measurement:
    minor, upper = find_largest_minor(matrix, deadline)
    if len(minor) <= tuning.MAX_CHECKED_RANK:
        if publish:
            publish_checkpoint(lambda: Measurement(len(minor), upper), force=True)
        with translate_checker_errors():
            real_valued.check_invertible(matrix[minor.rows][:, minor.columns].tolist(), minor.prime)
    certificate: dict[str, Any] = {
        "shows": "lower",
        "rows": [table.row_names[row] for row in sorted(minor.rows)],
        "columns": [table.column_names[column] for column in minor.columns],
    }
    return Measurement(len(minor), upper, certificate)


@dataclass(frozen=True)
class Minor:
    """A submatrix that is invertible modulo a prime, and so invertible."""

    rows: list[int]
    columns: list[int]
    prime: int

    def __len__(self) -> int:
        return len(self.rows)


def find_largest_minor(matrix: np.ndarray, deadline: float | None = None) -> tuple[Minor, int]:
    """An invertible submatrix, and an upper bound on the rank: its size, unless `deadline` passed.

    If the rank is r modulo each of some primes, their product divides every larger minor. Once the
    product passes Hadamard's bound on such a minor, they are all 0.
    """
    squares = matrix * matrix
    norms = [sorted(filter(None, squares.sum(axis).tolist()), reverse=True) for axis in (0, 1)]
    upper, product = min(map(len, norms)), 1
    best = Minor([], [], 2)
    with suppress(TimeoutError):
        for prime in _generate_primes():
            minor = Minor([], [], prime)
            try:
                _eliminate_modulo_prime((matrix % prime).astype(np.int64), minor, deadline)
            finally:
                best = max(best, minor, key=len)
            product *= prime
            if len(best) == upper or product**2 > min(prod(n[: len(best) + 1]) for n in norms):
                return best, len(best)
    return best, upper


def _generate_primes() -> Iterator[int]:
    """Downwards from 2^31, so that a product of two residues fits a machine word."""
    divisors = np.arange(3, isqrt(2**31) + 1, 2)
    return (number for number in range(2**31 - 1, 2**30, -2) if (number % divisors).all())


def _eliminate_modulo_prime(work: np.ndarray, minor: Minor, deadline: float | None) -> None:
    """Gaussian elimination modulo the minor's prime, which adds each pivot to the minor."""
    for column in range(work.shape[1]):
        if len(rows := np.flatnonzero(work[:, column])):
            pivot = work[rows[0], column:] * pow(int(work[rows[0], column]), -1, minor.prime)
            change = np.outer(work[rows, column], pivot % minor.prime)
            work[rows, column:] = (work[rows, column:] - change) % minor.prime
            minor.rows.append(int(rows[0]))
            minor.columns.append(column)
            check_deadline(deadline)


def compute_echelon_form(matrix: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The non-zero rows of the reduced row echelon form, in fractions, and its pivot columns."""
    work, pivots = matrix.astype(object) * Fraction(1), list[int]()
    for column in range(work.shape[1]):
        top = len(pivots)
        if len(rows := np.flatnonzero(work[top:, column])):
            work[[top, top + rows[0]]] = work[[top + rows[0], top]]
            pivot = work[top] / work[top, column]
            work -= np.outer(work[:, column], pivot)
            work[top] = pivot
            pivots.append(column)
    return work[: len(pivots)], pivots
