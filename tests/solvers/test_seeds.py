"""The seed changes each SAT solver's search, reproducibly, and keeps its proofs valid."""

import numpy as np
import pytest

import satclass as sc
from satclass.model.cnf import Cnf
from satclass.solvers import BACKENDS
from satclass.solvers.base import SolveStatus


def create_random_formula(variable_count=150, clause_count=560):
    generator = np.random.default_rng(0)
    variables = [
        2 + generator.choice(variable_count, 3, replace=False) for _ in range(clause_count)
    ]
    literals = np.concatenate(variables) * generator.choice([-1, 1], 3 * clause_count)
    return Cnf(variable_count + 1, literals, np.full(clause_count, 3)).finalize([2, -3])


@pytest.mark.parametrize("solver_name", ["cadical", "glucose", "kissat", "lingeling"])
def test_seed_changes_model_reproducibly(solver_name):
    clauses = create_random_formula()

    def find_model(seed):
        with BACKENDS[solver_name].open(seed) as solver:
            solver.add_clauses(clauses)
            assert solver.solve() is SolveStatus.SAT
            model = solver.get_model()
        assert all(any(model[abs(x)] == (x > 0) for x in clause) for clause in clauses)
        return model.tobytes()

    models = list(map(find_model, range(6)))
    assert len(set(models[1:])) > 1
    assert list(map(find_model, range(6))) == models


@pytest.mark.parametrize("solver_name", ["cadical", "glucose", "lingeling"])
def test_seeded_proof_is_verified(solver_name, tmp_path):
    options = {"solver": solver_name, "seed": 7, "breaking": False, "out": tmp_path}
    refutation = sc.search("vcd<=2, tsmin>=3", 4, **options).refutation
    assert (refutation.solver, refutation.proof_format) == (
        solver_name,
        BACKENDS[solver_name].proof_format,
    )
    assert sc.verify(tmp_path)
