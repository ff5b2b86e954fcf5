"""The clauses of a random circuit have the same models as the circuit, in every back end."""

from itertools import product
from random import Random

import numpy as np
import pytest

from satclass.encoder import cardinality
from satclass.encoder.circuit import Circuit
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.cnf import FALSE, TRUE
from satclass.solvers import BACKENDS

INPUT_COUNT = 4
INPUT_TRUTH_TABLES = np.array(list(product((False, True), repeat=INPUT_COUNT))).T


def add_random_gate(circuit, truth_tables, random):
    """Add a random gate, with its truth table."""
    literals = np.array(random.choices(list(truth_tables), k=random.randint(0, 5)), dtype=np.int32)
    values = np.array([truth_tables[literal] for literal in literals]).reshape(
        len(literals), 2**INPUT_COUNT
    )
    if random.random() < 0.6:
        gate, value = int(circuit.add_or(literals)), values.any(axis=0)
    else:
        weights = np.array([random.randint(1, 3) for _ in literals], dtype=np.int64)
        min_weight = random.randint(0, 7)
        gate = int(cardinality.encode_at_least(circuit, literals, min_weight, weights))
        value = weights @ values >= min_weight
    truth_tables[gate], truth_tables[-gate] = value, ~value
    return gate


@pytest.mark.parametrize("backend_name", BACKENDS)
def test_incremental_encoding_matches_truth_table(backend_name):
    for seed in range(60):
        random, circuit = Random(seed), Circuit()
        inputs = circuit.create_variables(INPUT_COUNT)
        truth_tables = {TRUE: np.ones(2**INPUT_COUNT, bool), FALSE: np.zeros(2**INPUT_COUNT, bool)}
        for variable, value in zip(inputs.tolist(), INPUT_TRUTH_TABLES, strict=True):
            truth_tables[variable], truth_tables[-variable] = value, ~value
        tseitin, is_model = (
            TseitinEncoder(circuit, linear=BACKENDS[backend_name].is_linear),
            truth_tables[TRUE],
        )
        with BACKENDS[backend_name].open() as solver:
            while is_model.any():
                gates = [add_random_gate(circuit, truth_tables, random) for _ in range(4)]
                required = random.choice([*gates, *truth_tables]) * random.choice((1, -1))
                circuit.add_constraint(required)
                is_model = is_model & truth_tables[required]
                solver.add_clauses(tseitin.encode_new_clauses().finalize())
                assert solver.solve() == ("sat" if is_model.any() else "unsat"), seed
                if is_model.any():
                    model = tseitin.to_assignment(solver.get_model())[inputs]
                    assert is_model[(model == INPUT_TRUTH_TABLES.T).all(axis=1)].all(), seed


@pytest.mark.parametrize("input_count", [1, 2, 7, 16, 37])
def test_at_least_on_constant_inputs(input_count):
    for min_weight, true_count in product(
        range(0, input_count + 2, 1 + input_count // 9), range(input_count + 1)
    ):
        bits = np.array(
            Random(true_count).sample(
                [TRUE] * true_count + [FALSE] * (input_count - true_count), input_count
            )
        )
        circuit = Circuit()
        circuit.add_constraint(cardinality.encode_at_least(circuit, bits, min_weight))
        assert (0 in TseitinEncoder(circuit).encode_new_clauses().widths) == (
            true_count < min_weight
        )
