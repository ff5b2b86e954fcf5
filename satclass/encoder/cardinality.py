"""Cardinality constraints, encoded with a sorting network. See encodings/counting.md."""

import numpy as np

from satclass.encoder.circuit import Circuit, Literals, Threshold, create_constants
from satclass.model.cnf import FALSE


def encode_at_least(
    circuit: Circuit, literals: Literals, min_weight: int, weights: np.ndarray | None = None
) -> Literals:
    """Return a literal per row that is true if and only if its weight is >= `min_weight`.

    Rows lie along the last axis. The weight of a row is the sum of `weights` (default 1) over its
    true literals.
    """
    shape, input_count = literals.shape[:-1], literals.shape[-1]
    weights = np.ones(input_count, dtype=np.int64) if weights is None else weights
    if not 0 < min_weight <= weights.sum():
        return create_constants(np.full(shape, min_weight <= 0))
    rows = literals.reshape(-1, input_count)
    weights = np.minimum(weights, min_weight)
    repeated = np.repeat(rows, weights, axis=1)
    slack = repeated.shape[1] - min_weight
    if min_weight <= slack:
        network_output = _sort_prefix(circuit, repeated, min_weight)[:, min_weight - 1]
    else:
        network_output = -_sort_prefix(circuit, -repeated, slack + 1)[:, slack]
    return circuit.add_threshold(rows, Threshold(weights, min_weight, network_output)).reshape(
        shape
    )


def encode_sorted(circuit: Circuit, rows: Literals) -> Literals:
    """Return literals whose entry k in each row is true if and only if more than k inputs are."""
    return _sort_prefix(circuit, rows, rows.shape[1])[:, : rows.shape[1]]


def estimate_network_size(input_count: int, min_weight: int) -> int:
    """Return the approximate literal count of `encode_at_least` for one row."""
    depth = max(min(min_weight, input_count - min_weight + 1), 1).bit_length()
    return 4 * input_count * (depth + 1) * (depth + 2)


def _sort_prefix(circuit: Circuit, rows: Literals, length: int) -> Literals:
    """Return at least the first `length` outputs of each row, sorted with true first."""
    runs = rows[:, :, None]
    while runs.shape[1] > 1:
        if runs.shape[1] % 2:
            runs = np.pad(runs, ((0, 0), (0, 1), (0, 0)), constant_values=FALSE)
        left, right = runs[:, 0::2], runs[:, 1::2, ::-1]
        halves = [circuit.add_or_elementwise(left, right)]
        if runs.shape[2] < length:
            halves.append(circuit.add_and_elementwise(left, right))
        runs = _sort_bitonic(circuit, np.stack(halves, axis=2)).reshape(*left.shape[:2], -1)
    return runs[:, 0]


def _sort_bitonic(circuit: Circuit, runs: Literals) -> Literals:
    shape = runs.shape
    while (half := runs.shape[-1] // 2) > 0:
        left, right = runs[..., :half], runs[..., half:]
        runs = np.stack(
            [circuit.add_or_elementwise(left, right), circuit.add_and_elementwise(left, right)],
            axis=-2,
        )
    return runs.reshape(shape)
