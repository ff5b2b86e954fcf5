"""Sign-rank: the minimum rank of a real matrix with the given strict signs."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import ceil, inf, sqrt

import numpy as np

from satclass.errors import BadInput, CheckFailed
from satclass.measures import tuning
from satclass.measures.anytime import check_deadline, get_deadline, publish_checkpoint
from satclass.measures.matrix_rank import Matrix, RankAlgorithm
from satclass.measures.measurement import Measurement
from satclass.measures.vc import VcDimension
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

# Lower bounds on the sign-rank of a matrix of +1 and -1, each proved in integers.


def find_planar_order(signs: np.ndarray) -> np.ndarray | None:
    """If the sign-rank is at most 2: an order of the points that shows it.

    Negate points until the first row is all +1. In the plane they then lie in one half, and in the
    order of their angles each row changes sign at most once. Hamming distances add up along that
    order, so the point furthest from any other is an end, and the distance from it gives the order.
    """
    signs = signs * signs[0]
    end = (signs != signs[:, :1]).sum(axis=0).argmax()
    order = np.argsort((signs != signs[:, [end]]).sum(axis=0), kind="stable")
    return order if count_sign_changes(signs[:, order]) <= 1 else None


def count_sign_changes(signs: np.ndarray) -> int:
    """Return the maximum number of sign changes in a row."""
    return int((signs[:, 1:] != signs[:, :-1]).sum(axis=1).max())


def compute_forster_bound(signs: np.ndarray, known_bound: int) -> int:
    """Forster's bound, sqrt(rows * columns) / spectral norm rounded up, or `known_bound`."""
    wide = (signs if len(signs) <= signs.shape[1] else signs.T).astype(float)
    gram = (wide @ wide.T).astype(np.int64)
    estimate = ceil(sqrt(signs.size / np.linalg.eigvalsh(gram)[-1]))
    whole = signs.size * np.eye(len(gram), dtype=np.int64)
    candidates = range(estimate, known_bound, -1)
    return next(
        (k for k in candidates if _is_positive_definite(whole - (k - 1) ** 2 * gram)), known_bound
    )


def _is_positive_definite(matrix: np.ndarray) -> bool:
    """True only with a proof: a multiple of the matrix is L L^T plus a dominant diagonal."""
    min_eigenvalue = np.linalg.eigvalsh(matrix)[0]
    try:
        factor = np.linalg.cholesky(matrix - min_eigenvalue / 2 * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        return False
    # No sum below can then overflow a machine word.
    scale = int(sqrt(2**60 / (len(matrix) * int(abs(matrix).max() + 1))))
    factor = np.rint(factor * scale).astype(np.int64)
    rest = matrix * scale**2 - factor @ factor.T
    return bool((2 * rest.diagonal() > abs(rest).sum(axis=1)).all())


# Upper bounds on the sign-rank: integer vectors whose inner products have the given signs.

#: A vector for each row, and one for each column.
Factors = tuple[np.ndarray, np.ndarray]


def factorize_by_polynomials(signs: np.ndarray, order: np.ndarray) -> Factors:
    """Put the points on a line in this order. A row with k changes is a polynomial of degree k."""
    ordered = signs[:, order]
    degree = count_sign_changes(ordered)
    weights = np.zeros((len(signs), degree + 1), object)
    for weight, row in zip(weights, ordered, strict=True):
        weight[0] = int(row[-1])
        for change in np.flatnonzero(row[1:] != row[:-1]).tolist():
            weight[:] = np.roll(weight, 1) - (2 * change + 1) * weight
    positions = np.argsort(order).tolist()
    return weights, np.array([[(2 * x) ** k for k in range(degree + 1)] for x in positions], object)


def generate_point_orders(signs: np.ndarray) -> Iterator[np.ndarray]:
    """The order of the points as given, and a walk to the nearest point not yet visited."""
    yield np.arange(signs.shape[1])
    columns = signs.T.astype(np.float32)
    walk = [int((columns @ columns[0]).argmin())]
    visited = np.zeros(len(columns), bool)
    for _ in range(len(columns) - 1):
        visited[walk[-1]] = True
        walk.append(int(np.where(visited, -np.inf, columns @ columns[walk[-1]]).argmax()))
    yield np.array(walk)


def factorize_by_descent(
    signs: np.ndarray, dimension: int, deadline: float | None
) -> Factors | None:
    """Adam on the squared hinge loss, from the truncated singular value decomposition."""
    left, values, right = np.linalg.svd(signs.astype(float), full_matrices=False)
    vectors = np.vstack([left, right.T])[:, :dimension] * np.sqrt(values[:dimension])
    noise = np.random.default_rng(0).normal(0, 0.05, vectors.shape)
    mean, spread, rows = 0 * vectors, 0 * vectors, len(signs)
    for step in range(tuning.MAX_DESCENT_STEPS):
        check_deadline(deadline)
        margins = signs * (vectors[:rows] @ vectors[rows:].T)
        if margins.min() > 1e-3:
            whole = np.rint(vectors * 2**26 / np.linalg.norm(vectors, axis=1, keepdims=True))
            weights, features = np.split(whole.astype(np.int64), [rows])
            if (np.sign(weights @ features.T) == signs).all():
                return weights, features
        pull = signs * np.maximum(1 - margins, 0)
        gradient = np.vstack([pull @ vectors[rows:], pull.T @ vectors[:rows]])
        mean, spread = 0.9 * mean + 0.1 * gradient, 0.95 * spread + 0.05 * gradient**2
        # The noise breaks the symmetry of a structured matrix, where descent would stall.
        vectors += 0.1 * mean / (np.sqrt(spread) + 1e-9) + noise * (step == 0)
    return None


# Sign-rank, as a proven interval: the least rank of a real matrix with the given strict signs.


class SignRank(RankAlgorithm):
    shows = "upper"
    is_exact = False
    min_value = 1

    @classmethod
    def measure(
        cls, concepts: Matrix, ref: MeasureRef, deadline: float, is_probe: bool = False
    ) -> Measurement:
        deadline = get_deadline(tuning.SIGN_RANK_SECONDS) if deadline == inf else deadline
        return super().measure(concepts, ref, deadline)

    @classmethod
    def compute_bounds(
        cls, concepts: Matrix, ref: MeasureRef, deadline: float, is_probe: bool
    ) -> Measurement:
        return compute_sign_rank(_get_signs(concepts), deadline)


def _get_signs(concepts: Matrix) -> np.ndarray:
    if isinstance(concepts, ConceptClass):
        return 2 * concepts.matrix.astype(np.int8) - 1
    if not any(set(concepts.levels) <= labels for labels in ({0, 1}, {-1, 1})):
        raise BadInput("sign-rank needs a table of 0 and 1, or of +1 and -1")
    return np.array([[1 if cell > 0 else -1 for cell in row] for row in concepts], np.int8)


def compute_sign_rank(signs: np.ndarray, deadline: float) -> Measurement:
    """`signs` holds +1 and -1. A factorisation in the certificate shows the upper bound."""
    (rows, row_of), (columns, column_of) = _find_distinct_rows(signs), _find_distinct_rows(signs.T)
    core = signs[rows][:, columns]

    def certify_bounds(factors: Factors | None) -> Measurement:
        certificate: dict[str, object] = {"shows": "upper", "lower_from": reason}
        upper, source = min(core.shape), "the number of distinct rows or columns"
        if factors is not None:
            weights = factors[0][row_of] * (signs[:, :1] * signs[rows[row_of], :1])
            features = factors[1][column_of] * (signs[0] * signs[0, columns[column_of]])[:, None]
            if not (np.sign(weights @ features.T) == signs).all():
                raise CheckFailed("a factorisation has the wrong signs")
            certificate |= {"weights": weights.tolist(), "features": features.tolist()}
            upper, source = weights.shape[1], "a factorisation checked in integers"
        summary = f"rank >= {lower} by {reason}; rank <= {upper} by {source}"
        return Measurement(lower, upper, certificate | {"summary": summary})

    lower, reason, factors = 0, "", None
    for bound in generate_lower_bounds(core, max(deadline - time.monotonic(), 0) / 4):
        if bound[0] > lower:
            lower, reason = bound
            publish_checkpoint(partial(certify_bounds, None), force=True)
    with suppress(TimeoutError):
        for factors in _generate_factorizations(core, lower, deadline):
            publish_checkpoint(partial(certify_bounds, factors))
    return certify_bounds(factors)


def _find_distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's first row, and each row's group. Opposite rows share a group."""
    representatives: dict[bytes, int] = {}
    representative_indices = np.array(
        [
            representatives.setdefault(row.tobytes(), len(representatives))
            for row in rows * rows[:, :1]
        ]
    )
    return np.unique(representative_indices, return_index=True)[1], representative_indices


def generate_lower_bounds(signs: np.ndarray, timeout: float) -> Iterator[tuple[int, str]]:
    """Yield lower bounds with their reasons. Each of two vcd searches gets `timeout` seconds."""
    if len(_find_distinct_rows(signs)[0]) == 1:
        yield 1, "definition"
        return
    yield 2, "two rows that are neither equal nor opposite"
    if find_planar_order(signs) is not None:
        return
    yield (lower := 3), "the exact test for sign-rank 2"
    for matrix, label in ((signs, "class"), (signs.T, "dual class")):
        concepts = ConceptClass((np.vstack([matrix, -matrix]) > 0).astype(np.uint8))
        vcd = VcDimension.measure(concepts, MeasureRef("vcd"), get_deadline(timeout)).lower
        yield vcd, f"the vcd of the {label} with its negations"
        lower = max(lower, vcd)
    if signs.size * min(signs.shape) <= tuning.MAX_SPECTRAL_OPERATIONS:
        yield compute_forster_bound(signs, lower), "Forster's bound"


def _generate_factorizations(
    signs: np.ndarray, lower: int, deadline: float | None
) -> Iterator[Factors]:
    if lower <= 2 and (order := find_planar_order(signs)) is not None:
        weights, features = factorize_by_polynomials(signs * signs[0], order)
        yield weights, features * signs[0][:, None]
        return
    upper = min(signs.shape)
    for matrix, direction in ((signs, 1), (signs.T, -1)):
        for order in generate_point_orders(matrix):
            if count_sign_changes(matrix[:, order]) + 1 < min(upper, tuning.MAX_POLYNOMIAL_DEGREE):
                weights, features = factorize_by_polynomials(matrix, order)[::direction]
                upper = weights.shape[1]
                yield weights, features
            check_deadline(deadline)
    # The search may fail where a factorisation exists, so a failure only guides the bisection.
    while lower < upper and signs.size * min(signs.shape) <= tuning.MAX_SPECTRAL_OPERATIONS:
        middle = (lower + upper) // 2
        if factors := factorize_by_descent(signs, middle, deadline):
            upper = middle
            yield factors
        else:
            lower = middle + 1
