"""The rank under a monotone activation (Definition 3), as a proven interval."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from math import ceil, e, inf, log
from typing import Any

import numpy as np

from satclass.errors import BadInput
from satclass.measures import tuning
from satclass.measures.anytime import get_deadline, publish_checkpoint, run_anytime
from satclass.measures.matrix_rank import find_largest_minor
from satclass.measures.ranks.embedding import (
    Embedding,
    balance_norms,
    factorize_exactly,
    generate_completions,
    verify_embedding,
)
from satclass.measures.real_valued import measure_scaled
from satclass.measures.real_valued.problem import convert_table
from satclass.measures.sign_rank import generate_lower_bounds
from satclass.model.activation import Activation
from satclass.model.exact_numbers import (
    format_number,
    format_root,
    format_root_rounded_up,
    parse_squared_length,
    scale_to_integers,
)
from satclass.model.function_class import FunctionClass

_BY_BLOCK = "the rank of a block of inner products that the values fix"
_BY_SIGNS = "Proposition 3, from the sign-rank of the values cut at a threshold"
_BY_ELUDER = "Proposition 4, from the eluder dimension"


@dataclass(frozen=True)
class SigmaRank:
    """A bound is `math.inf` below if no embedding exists, and above if none was found."""

    #: Each lower bound, under its reason.
    reasons: dict[str, float]
    embedding: Embedding | None = field(default=None, repr=False)

    @property
    def lower(self) -> float:
        return max(self.reasons.values(), default=0)

    @property
    def upper(self) -> float:
        return self.embedding.dimension if self.embedding else inf

    @property
    def value(self) -> float | None:
        return self.lower if self.lower == self.upper else None

    def with_lower_bound(self, reason: str, bound: int) -> "SigmaRank":
        return SigmaRank(self.reasons | {reason: bound}, self.embedding)

    def summary(self) -> dict[str, Any]:
        def encode_bound(bound: float | None) -> Any:
            return "infinite" if bound == inf else bound

        return {
            "value": encode_bound(self.value),
            "lower": encode_bound(self.lower),
            "upper": encode_bound(self.upper),
            "reasons": {reason: encode_bound(bound) for reason, bound in self.reasons.items()},
            "embedding": self.embedding and self.embedding.summary(),
        }


def eluder_bound(
    dimension: int, radius: Any, scale: Any, least_slope: Any = 1, greatest_slope: Any = 1
) -> float:
    """Compute Claim 14's bound on edim for a generalised linear class; with slopes 1, Claim 13's.

    Args:
        dimension: the dimension of the embedding.
        radius: the product of the maximum weight norm and the maximum feature norm.
        scale: the scale of the eluder dimension.
        least_slope: the minimum slope of the activation.
        greatest_slope: the maximum slope of the activation.

    Returns:
        The bound; infinity if `scale` >= `radius` * `greatest_slope`, where no claim applies.

    Raises:
        BadInput: `radius`, `scale` or a slope is not a non-negative number.

    >>> round(eluder_bound(2, 1, "0.1"))
    74
    """
    min_slope, max_slope = (
        parse_squared_length(least_slope, "least_slope"),
        parse_squared_length(greatest_slope, "greatest_slope"),
    )
    max_value, square = (
        parse_squared_length(radius, "the radius") * max_slope,
        parse_squared_length(scale, "the scale"),
    )
    if not (min_slope and 0 < square < max_value):
        return inf
    ratio = 24 * max_value / square
    logarithm = log(ratio.numerator) - log(ratio.denominator)
    return 3 * e / (e - 1) * dimension * float(max_slope / min_slope) * logarithm


def sigma_rank(
    table: Any,
    activation: Any = "identity",
    radius: Any = None,
    timeout: float | None = None,
) -> SigmaRank:
    """Bound the minimum dimension of an embedding of `table` under an activation.

    Args:
        table: a FunctionClass, or a matrix of numbers with a row for each function.
        activation: "identity", "relu", or the breakpoints of a piecewise linear function.
        radius: an upper bound on the product of the two maximum norms; None for no bound.
        timeout: the time limit in seconds; None for 10.

    Returns:
        Proven bounds, with the reasons for the lower one and an embedding for the upper one.

    Raises:
        BadInput: an argument is invalid, or `radius` is 0.

    >>> sigma_rank([[1, 0, 0], [2, 1, 0], [3, 2, 1]], "relu").value
    2
    """
    table, activation = convert_table(table), Activation(activation)
    limit = inf if radius is None else parse_squared_length(radius, "the radius")
    if not limit:
        raise BadInput(f"radius must be > 0, got {radius}")
    seconds = tuning.SIGMA_RANK_SECONDS if timeout is None else timeout

    def compute_bounds() -> SigmaRank:
        for bounds in _generate_bounds(table, activation, limit, seconds):
            publish_checkpoint(lambda: bounds, force=True)  # noqa: B023
        return bounds

    return run_anytime(compute_bounds, SigmaRank({}), get_deadline(seconds), has_grace=False)


def _generate_bounds(
    table: FunctionClass, activation: Activation, limit: Any, seconds: float
) -> Iterator[SigmaRank]:
    """Yield improving bounds, the cheapest first, because the timeout may expire at any time."""
    bounds = {value: activation.get_preimage(value) for value in table.levels}
    for value, ends in bounds.items():
        if ends is None or min(max(0, ends[0]), ends[1]) ** 2 > limit:
            within = "" if ends is None else " within the radius"
            yield SigmaRank({f"the activation never gives {format_number(value)}{within}": inf})
            return
    low, high = np.moveaxis(
        np.array([[bounds[cell] for cell in row] for row in table], object), 2, 0
    )
    nearest = np.minimum(np.maximum(low, 0), high) * Fraction(1)
    yield (best := SigmaRank({_BY_BLOCK: _compute_block_bound(nearest, low == high)}))
    yield (best := best.with_lower_bound(_BY_SIGNS, _compute_sign_bound(table, seconds / 20)))

    def try_embedding(embedding: Embedding) -> SigmaRank:
        if embedding.dimension < best.upper and embedding.radius_squared > limit:
            embedding = balance_norms(embedding)
        if embedding.dimension >= best.upper or embedding.radius_squared > limit:
            return best
        return SigmaRank(best.reasons, verify_embedding(table, embedding, activation))

    yield (best := try_embedding(factorize_exactly(nearest)))
    if best.value is None and limit < inf and min(activation.slopes):
        yield (
            best := best.with_lower_bound(
                _BY_ELUDER, _compute_eluder_bound(table, activation, limit, seconds / 20)
            )
        )
    dimension = max(int(best.lower), 1)
    while dimension < min(best.upper, min(low.shape) + 1) and (low != high).any():
        searches = (
            generate_completions(*ends, dimension) for ends in _generate_ranges(low, high, limit)
        )
        for embedding in chain.from_iterable(searches):
            yield (best := try_embedding(embedding))
            if best.upper == dimension:
                break
        dimension += 1


def _generate_ranges(
    low: np.ndarray, high: np.ndarray, limit: Any
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield ranges for the inner products: clipped ones first, which favour a small radius."""
    if limit < inf:
        max_value: Any = Fraction(format_root_rounded_up(limit / 2))
        yield (
            np.minimum(np.maximum(low, -max_value), high),
            np.maximum(np.minimum(high, max_value), low),
        )
    yield low, high


def _compute_block_bound(nearest: np.ndarray, fixed: np.ndarray) -> int:
    """Return the maximum rank of a block of fixed cells on one row's fixed points."""
    best = int(nearest.any())
    for points in sorted(np.unique(fixed, axis=0), key=sum, reverse=True):
        block = nearest[fixed[:, points].all(axis=1)][:, points]
        if min(block.shape) > best:
            best = max(best, len(find_largest_minor(scale_to_integers(block.tolist())[0])[0]))
    return best


def _compute_sign_bound(table: FunctionClass, seconds: float) -> int:
    values, cuts = np.array(table.rows, object), table.levels[:-1]
    cuts = cuts[:: -(-len(cuts) // tuning.SIGN_THRESHOLD_COUNT) or 1]
    signs = (np.where(values > cut, 1, -1).astype(np.int8) for cut in cuts)
    return (
        max(
            (max(generate_lower_bounds(sign_matrix, seconds))[0] for sign_matrix in signs),
            default=1,
        )
        - 1
    )


def _compute_eluder_bound(
    table: FunctionClass, activation: Activation, limit: Any, seconds: float
) -> int:
    slopes, radius = (min(activation.slopes), max(activation.slopes)), format_root(limit)
    scales = [(table.levels[-1] - table.levels[0]) / 4**k for k in (1, 2, 3)]
    ratios = (
        measure_scaled(table, "edim", scale, True, seconds).lower
        / eluder_bound(1, radius, scale, *slopes)
        for scale in scales
    )
    # The small allowance covers the rounding of the logarithm.
    return ceil(max(ratios) * (1 - 1e-9))
