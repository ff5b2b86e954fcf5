"""A Boolean circuit, stored as blocks of gates.

A literal is a signed variable number. `TseitinEncoder` translates the gates into the clauses that
their polarity requires. Constants are folded when a gate is added.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from satclass.model.cnf import FALSE, TRUE

Literals = np.ndarray


def create_constants(values: Any) -> Literals:
    """Return TRUE or FALSE for each Boolean in `values`."""
    return np.where(values, np.int32(TRUE), np.int32(FALSE))


@dataclass(frozen=True)
class Threshold:
    """Parameters of gates that are true if their true inputs weigh at least `min_weight`.

    `network_outputs` holds an equivalent literal for each gate, built from OR gates.
    """

    weights: np.ndarray
    min_weight: int
    network_outputs: Literals


@dataclass(frozen=True)
class Gates:
    """A block of gates: variable `first_variable + i` is the OR of the next `widths[i]` inputs."""

    first_variable: int
    inputs: Literals
    widths: np.ndarray
    #: Inputs 2i and 2i + 1 of a gate have the same OR as all of its inputs, for each i.
    is_paired: bool = False
    threshold: Threshold | None = None

    @property
    def variables(self) -> slice:
        return slice(self.first_variable, self.first_variable + len(self.widths))


class Circuit:
    """A growing set of gates, and the literals that are constrained to be true.

    The `add_*` methods take arrays of literals, and add one gate per output.

    >>> circuit = Circuit()
    >>> circuit.add_or(circuit.create_variables(2, 3)).tolist()
    [8, 9]
    """

    def __init__(self) -> None:
        self.size = TRUE + 1
        self.blocks: list[Gates] = []
        self.constraints: list[Literals] = []

    def create_variables(self, *shape: int) -> Literals:
        """Return an array of new input variables."""
        first_variable, self.size = self.size, self.size + int(np.prod(shape, dtype=np.int64))
        return np.arange(first_variable, self.size, dtype=np.int32).reshape(shape)

    def add_constraint(self, literals: Any) -> None:
        """Constrain each of `literals` to be true."""
        self.constraints.append(np.ravel(literals).astype(np.int32))

    def add_or(self, literals: Any) -> Literals:
        """Return the OR along the last axis."""
        literals = np.asarray(literals, dtype=np.int32)
        shape = literals.shape[:-1]
        widths = np.full(int(np.prod(shape, dtype=np.int64)), literals.shape[-1])
        return self.add_or_ragged(literals.ravel(), widths).reshape(shape)

    def add_and(self, literals: Any) -> Literals:
        """Return the AND along the last axis."""
        return -self.add_or(-np.asarray(literals))

    def add_or_elementwise(self, *operands: Any) -> Literals:
        """Return the elementwise OR of `operands`, with broadcasting."""
        return self.add_or(np.stack(np.broadcast_arrays(*operands), axis=-1))

    def add_and_elementwise(self, *operands: Any) -> Literals:
        """Return the elementwise AND of `operands`, with broadcasting."""
        return self.add_and(np.stack(np.broadcast_arrays(*operands), axis=-1))

    def add_or_ragged(self, inputs: Literals, widths: np.ndarray) -> Literals:
        """Return the OR of each run of `widths[i]` inputs."""
        outputs = np.full(len(widths), FALSE, dtype=np.int32)
        if widths.min(initial=2) < 2 or (np.abs(inputs) == TRUE).any():
            gate_indices = np.repeat(np.arange(len(widths), dtype=np.int32), widths)
            outputs[gate_indices[inputs == TRUE]] = TRUE
            is_undecided = (inputs != FALSE) & (outputs[gate_indices] != TRUE)
            inputs, gate_indices = inputs[is_undecided], gate_indices[is_undecided]
            widths = np.bincount(gate_indices, minlength=len(widths))
            is_single_input = widths[gate_indices] == 1
            outputs[gate_indices[is_single_input]] = inputs[is_single_input]
            inputs = inputs[~is_single_input]
        needs_gate = widths > 1
        outputs[needs_gate] = self._add_gates(inputs, widths[needs_gate])
        return outputs

    def add_paired_or(self, pairs: Literals) -> Literals:
        """Return the OR of each gate in `pairs`, of shape (gate count, pair count, 2).

        All pairs of a gate must have the same OR. The redundant clauses strengthen propagation.
        """
        widths = np.full(len(pairs), 2 * pairs.shape[1])
        return self._add_gates(pairs.ravel(), widths, is_paired=True)

    def add_threshold(self, literals: Literals, threshold: Threshold) -> Literals:
        """Return a threshold gate for each row. See `cardinality.encode_at_least`."""
        widths = np.full(len(literals), literals.shape[1])
        return self._add_gates(literals.ravel(), widths, threshold=threshold)

    def _add_gates(self, inputs: Literals, widths: np.ndarray, **gate_options: Any) -> Literals:
        if len(widths):
            self.blocks.append(Gates(self.size, inputs.astype(np.int32), widths, **gate_options))
        return self.create_variables(len(widths))


def add_lex_at_most(circuit: Circuit, left: Literals, right: Literals) -> None:
    """Constrain each row of `left` to be lexicographically <= that of `right` (false < true)."""
    if left.size:
        equal = np.pad(
            circuit.create_variables(*left[:, 1:].shape), ((0, 0), (1, 0)), constant_values=TRUE
        )
        circuit.add_constraint(circuit.add_or_elementwise(-equal, -left, right))
        for equality_literals in (-left, right):
            circuit.add_constraint(
                circuit.add_or_elementwise(-equal[:, :-1], equality_literals[:, :-1], equal[:, 1:])
            )
