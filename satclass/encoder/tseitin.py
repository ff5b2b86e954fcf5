"""Polarity-aware Tseitin encoding of a circuit. See encodings/gates.md.

A literal is *used* if it occurs in a clause, so it must imply its definition. It is *asserted* if
the formula requires it; an asserted gate becomes plain clauses and needs no variable. Nor does an
*inlined* gate: it has fanout 1 and its parent implies it, so the parent implies its definition.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from satclass.encoder.circuit import Circuit, Gates, Literals, Threshold
from satclass.model.cnf import TRUE, Cnf, LinearRow, normalize_clauses

# Marks on a variable. The mark for its negative literal is twice the mark for the positive one.
_USED, _ASSERTED, _INLINED = 1, 4, 16
_USED_EITHER, _ASSERTED_EITHER, _INLINED_EITHER = 3, 12, 48


def _pad_with_zeros(array: np.ndarray, size: int) -> np.ndarray:
    return np.concatenate([array, np.zeros(size - len(array), dtype=array.dtype)])


class TseitinEncoder:
    """An incremental translation of a growing circuit into CNF.

    Args:
        circuit: The circuit. Gates and constraints may be added between calls.
        linear: Whether threshold gates become linear rows instead of sorting networks.

    >>> circuit = Circuit()
    >>> circuit.add_constraint(circuit.add_or(circuit.create_variables(2)))
    >>> list(TseitinEncoder(circuit).encode_new_clauses())
    [[2, 3]]
    """

    def __init__(self, circuit: Circuit, *, linear: bool = False) -> None:
        self._circuit = circuit
        self._is_linear = linear
        self._emitted_constraint_count = self._indexed_block_count = 0
        self._marks = np.zeros(0, dtype=np.uint8)
        self._emitted_marks = np.zeros(0, dtype=np.uint8)
        self._block_numbers = np.zeros(0, dtype=np.int32)  # counted from 1; 0 for inputs
        self._fanouts = np.zeros(0, dtype=np.int32)
        self._implied_by = np.zeros(0, dtype=np.int32)
        self._solver_variables = np.array([0, TRUE], dtype=np.int32)
        self.variable_count = TRUE

    def encode_new_clauses(self, extra_literals: Literals | None = None) -> Cnf:
        """Return the clauses for the constraints that were added since the previous call.

        `extra_literals` get variables and definitions even if no constraint uses them.
        """
        self._resize_tables()
        self._clause_batches: list[tuple[Literals, np.ndarray]] = []
        self._rows: list[LinearRow] = []
        self._is_block_pending = bytearray(len(self._circuit.blocks) + 1)
        previous_marks = self._marks.copy()
        for literals in self._circuit.constraints[self._emitted_constraint_count :]:
            self._set_marks(literals, _ASSERTED)
        self._emitted_constraint_count = len(self._circuit.constraints)
        if extra_literals is not None:
            self._set_marks(extra_literals, _USED)
        block_number = len(self._is_block_pending)
        while (block_number := self._is_block_pending.rfind(1, 1, block_number)) > 0:
            self._emit_block(self._circuit.blocks[block_number - 1])
        self._emit_units(previous_marks)
        return self._create_cnf()

    def to_solver_literals(self, literals: Literals) -> Literals:
        """Return the solver literal for each circuit literal, or 0 if it has none."""
        return self._solver_variables[np.abs(literals)] * np.sign(literals)

    def to_assignment(self, model: np.ndarray) -> np.ndarray:
        """Return the value of each input variable of the circuit in `model`."""
        return model[self._solver_variables] & (self._solver_variables > 0)

    def _resize_tables(self) -> None:
        size = self._circuit.size
        self._marks = _pad_with_zeros(self._marks, size)
        self._emitted_marks = _pad_with_zeros(self._emitted_marks, size)
        self._block_numbers = _pad_with_zeros(self._block_numbers, size)
        self._fanouts = _pad_with_zeros(self._fanouts, size)
        self._implied_by = _pad_with_zeros(self._implied_by, size)
        self._solver_variables = _pad_with_zeros(self._solver_variables, size)
        for gates in self._circuit.blocks[self._indexed_block_count :]:
            self._indexed_block_count += 1
            self._block_numbers[gates.variables] = self._indexed_block_count
            np.add.at(self._fanouts, np.abs(gates.inputs), np.int32(1))

    def _set_marks(self, literals: Literals, mark: int) -> None:
        self._marks[literals[literals > 0]] |= mark
        self._marks[-literals[literals < 0]] |= 2 * mark
        np.frombuffer(self._is_block_pending, dtype=np.uint8)[
            self._block_numbers[np.abs(literals)]
        ] = 1

    def _emit_block(self, gates: Gates) -> None:
        marks = self._marks[gates.variables]
        new_marks = marks & ~self._emitted_marks[gates.variables]
        # An asserted gate that is also used gets a unit clause instead of a definition.
        new_marks[marks & _ASSERTED_EITHER > 0] &= _ASSERTED_EITHER | _INLINED_EITHER
        self._emitted_marks[gates.variables] = marks
        combined_marks = np.bitwise_or.reduce(new_marks)
        for mark, sign in product((_ASSERTED, _USED, _INLINED), (1, -1)):
            if combined_marks & (bit := mark if sign > 0 else 2 * mark):
                is_selected = new_marks & bit > 0
                outputs = sign * (gates.first_variable + np.flatnonzero(is_selected)).astype(
                    np.int32
                )
                conditions = np.full_like(outputs, TRUE) if mark == _ASSERTED else outputs
                if mark == _INLINED:
                    conditions = self._implied_by[np.abs(outputs)]
                inputs = sign * gates.inputs[np.repeat(is_selected, gates.widths)]
                widths = gates.widths[is_selected]
                if gates.threshold:
                    self._emit_threshold(conditions, inputs, gates.threshold, is_selected, sign)
                elif sign < 0:
                    self._emit_implications(np.repeat(conditions, widths), inputs)
                elif gates.is_paired:
                    pairs = np.full(len(inputs) // 2, 2)
                    self._emit_disjunctions(np.repeat(conditions, widths // 2), inputs, pairs)
                else:
                    self._emit_disjunctions(conditions, inputs, widths)

    def _emit_disjunctions(
        self, conditions: Literals, inputs: Literals, widths: np.ndarray
    ) -> None:
        self._set_marks(inputs, _USED)
        literals = np.insert(inputs, np.cumsum(widths) - widths, -conditions)
        self._clause_batches.append(normalize_clauses(literals, widths + 1))

    def _emit_implications(self, conditions: Literals, inputs: Literals) -> None:
        if conditions[0] == TRUE:
            self._set_marks(inputs, _ASSERTED)
            return
        variables = np.abs(inputs)
        is_inlined = (self._fanouts[variables] == 1) & (self._block_numbers[variables] > 0)
        is_inlined &= self._marks[variables] & _INLINED_EITHER == 0
        self._implied_by[variables[is_inlined]] = conditions[is_inlined]
        self._set_marks(inputs[is_inlined], _INLINED)
        if len(shared_inputs := inputs[~is_inlined]):
            self._emit_disjunctions(
                conditions[~is_inlined], shared_inputs, np.ones(len(shared_inputs), dtype=np.int64)
            )

    def _emit_threshold(
        self,
        conditions: Literals,
        inputs: Literals,
        gate: Threshold,
        is_selected: np.ndarray,
        sign: int,
    ) -> None:
        if not self._is_linear:
            self._emit_implications(conditions, sign * gate.network_outputs[is_selected])
            return
        self._set_marks(inputs, _USED)
        min_weight = gate.min_weight if sign > 0 else int(gate.weights.sum()) - gate.min_weight + 1
        for condition, row in zip(conditions, inputs.reshape(len(conditions), -1), strict=True):
            self._rows.append(LinearRow(int(condition), row, gate.weights, min_weight))

    def _emit_units(self, previous_marks: np.ndarray) -> None:
        changed = np.flatnonzero(self._marks != previous_marks).astype(np.int32)
        marks = self._marks[changed]
        needs_variable = (marks & _USED_EITHER > 0) | (self._block_numbers[changed] == 0)
        for sign, mark in ((1, _ASSERTED), (-1, 2 * _ASSERTED)):
            units = sign * changed[needs_variable & (marks & mark > 0)]
            self._clause_batches.append(
                normalize_clauses(units, np.ones(len(units), dtype=np.int64))
            )
        unnumbered = changed[needs_variable & (self._solver_variables[changed] == 0)]
        self._solver_variables[unnumbered] = self.variable_count + 1 + np.arange(len(unnumbered))
        self.variable_count += len(unnumbered)

    def _create_cnf(self) -> Cnf:
        literals, widths = (
            np.concatenate(part) for part in zip(*self._clause_batches[::-1], strict=True)
        )
        rows = tuple(
            replace(
                row,
                condition=int(self.to_solver_literals(np.array(row.condition))),
                literals=self.to_solver_literals(row.literals),
            )
            for row in self._rows
        )
        self._clause_batches = []
        return Cnf(
            self.variable_count, self.to_solver_literals(literals), widths.astype(np.int32), rows
        )
