"""Every constraint, in both polarities and every representation, against the checker."""

from functools import cache
from itertools import product

import brute
import numpy as np
import pytest
from pysat.solvers import Cadical195

from satclass import CheckFailed, checker
from satclass.encoder.circuit import Circuit, create_constants
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config
from satclass.encoder.constraints import (
    MEASURE_CONSTRAINTS,
    encode_measure_at_least,
    encode_on_selected_points,
    get_max_value,
    properties,
)
from satclass.encoder.constraints.optional import OPTIONAL_CONSTRAINTS
from satclass.encoder.constraints.properties import PROPERTY_CONSTRAINTS
from satclass.encoder.encode import encode_question
from satclass.encoder.presolve import find_candidate_orbits
from satclass.encoder.representations import ORBIT_REPRESENTATIONS, MatrixRepresentation
from satclass.encoder.symmetry_breaking.lex_leader import SymmetryBreakingConfig
from satclass.encoder.symmetry_breaking.validation import check_symmetries
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.condition_parser import parse_conditions
from satclass.model.conditions import MeasureRef
from satclass.model.measure_registry import MEASURE_SPECS
from satclass.model.question import Question, SolverOptions
from satclass.symmetry.group import Group
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes

GROUPS = [(1, ""), (2, ""), (3, ""), (4, ""), (3, "rotation"), (3, "(1,-2)"), (4, "dihedral")]
GROUPS += [(4, "(1,2,-1,-2)"), (4, "(1,2)(3,-3)"), (5, "rotation")]


NAMES = [
    name + suffix
    for name in MEASURE_CONSTRAINTS
    if MEASURE_SPECS[name].subject == "class"
    for suffix in (("-2", "-3") if MEASURE_SPECS[name].takes_size else ("",))
]
NAMES += [f"{name}@{base}" for name in ("edim", "sdim", "tdim") for base in ("zeros", "odd")]
NAMES += [name for name in PROPERTY_CONSTRAINTS if name != "uniform"] + ["uniform-1", "uniform-2"]
CASES = [(name, *group) for name in ORBIT_REPRESENTATIONS for group in GROUPS]
CASES += [("matrix", point_count, "") for point_count in (1, 2, 3)]

compute_value = cache(checker.compute_value)


@cache
def list_sample_classes(group):
    """Return (rows, signs) of invariant classes. The sign of a concept is 1 if it is present."""
    classes = brute.sample_classes(group, 255 if group.point_count < 4 else 40)
    codes = np.arange(2**group.point_count)
    return [
        (rows, np.where(np.isin(codes, [int(row, 2) for row in rows]), 1, -1)) for rows in classes
    ]


def create_representation(name, group):
    circuit = Circuit()
    if name == "matrix":
        representation = MatrixRepresentation(
            circuit, circuit.create_variables(2**group.point_count, group.point_count)
        )
        representation.require_order([])  # without it, counting rows is a pigeonhole problem
        return representation
    return ORBIT_REPRESENTATIONS[name](circuit, SubcubeAction(group))


def encode_bound_literals(representation, name):
    """Return a literal for each bound >= 1. A property has the value 0 or 1."""
    if name.startswith(tuple(PROPERTY_CONSTRAINTS)):
        return np.ravel(properties.encode_property(representation, parse_conditions(name)[0]))
    measure = MeasureRef.parse(name)
    return np.array(
        [
            encode_measure_at_least(representation, measure, bound)
            for bound in range(1, get_max_value(measure, representation.point_count) + 1)
        ]
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("representation_name, point_count, symmetry", CASES)
def test_constraint_matches_checker(representation_name, name, point_count, symmetry):
    group, name = Group.parse(symmetry, point_count), name.replace("odd", "10110"[:point_count])
    representation = create_representation(representation_name, group)
    literals = encode_bound_literals(representation, name)
    is_one_sided = name in MEASURE_CONSTRAINTS and MEASURE_CONSTRAINTS[name].is_one_sided
    members = representation.get_nonempty_literals(Subcubes.from_level(point_count, point_count))
    tseitin = TseitinEncoder(representation.circuit)
    clauses = tseitin.encode_new_clauses(
        np.concatenate([literals, -literals, members, -members])
    ).finalize()
    solver_members = tseitin.to_solver_literals(members)
    solver_literals = tseitin.to_solver_literals(literals).tolist()
    with Cadical195(bootstrap_with=clauses) as solver:
        for rows, signs in list_sample_classes(group):
            assumptions = (solver_members * signs).tolist()
            value = compute_value(name, rows)
            for bound, literal in enumerate(solver_literals, 1):
                assert solver.solve([*assumptions, literal]) == (value >= bound), (rows, bound)
                assert is_one_sided or solver.solve([*assumptions, -literal]) == (value < bound), (
                    rows,
                    bound,
                )


@pytest.mark.parametrize(
    "point_count, symmetry", [*GROUPS[4:], (5, "dihedral"), (5, "(1,2,3,4,-5)")]
)
def test_presolve_keeps_every_witness(point_count, symmetry):
    for vcd, tsmin in product(range(3), range(4)):
        question = Question.parse(f"vcd<={vcd}, tsmin>={tsmin}", point_count, symmetry)
        action = SubcubeAction(question.group)
        is_candidate = find_candidate_orbits(question, action)[action.concepts.orbit_index]
        assert all(
            is_candidate[int(row, 2)] for rows in brute.iterate_solutions(question) for row in rows
        )


@pytest.mark.parametrize("name", ["vcd", "patterns-2", "ldim", "edim@0110", "sdim", "tdim@ones"])
def test_lower_bound_on_selected_points(name):
    for rows in brute.sample_classes(Group(4), 25):
        labels = np.array([list(map(int, row)) for row in rows])
        for bound in range(1, 4):
            representation = MatrixRepresentation(Circuit(), create_constants(labels))
            representation.circuit.add_constraint(
                encode_on_selected_points(representation, MeasureRef.parse(name), bound)
            )
            with Cadical195(
                bootstrap_with=TseitinEncoder(representation.circuit)
                .encode_new_clauses()
                .finalize()
            ) as solver:
                assert solver.solve() == (compute_value(name, rows) >= bound), (rows, bound)


@cache
def test_encoding_is_deterministic():
    question = Question.parse("vcd<=2, tsmin>=3, concepts<=12", 5)
    formulas = (
        encode_question(question, select_config(question, SolverOptions())).circuit
        for _ in range(2)
    )
    assert len({TseitinEncoder(circuit).encode_new_clauses().digest for circuit in formulas}) == 1


def test_invalid_symmetry_is_rejected():
    question = Question.parse("vcd<=1", 3, contains=["100"])
    valid_config, invalid_config = (
        SymmetryBreakingConfig(2, 30, (SignedPermutation.parse(cycles, 3),))
        for cycles in ("(2,3)", "(1,2)")
    )
    with pytest.raises(CheckFailed):
        encode_question(question, EncodingConfig("lattice", (), invalid_config))
    encoding = encode_question(question, EncodingConfig("lattice"))
    check_symmetries(encoding.representation, encoding.unbroken_constraints, valid_config)
    with pytest.raises(CheckFailed):
        check_symmetries(encoding.representation, encoding.unbroken_constraints, invalid_config)


OPTIONAL_CASES = [("lattice", 1, ""), ("lattice", 3, ""), ("lattice", 4, ""), ("matrix", 2, "")]
OPTIONAL_CASES += [("orbits", 3, "(1,-2)"), ("orbits", 4, "(1,2,-1,-2)"), ("orbits", 4, "rotation")]
SIDES = [
    (name, side)
    for name, constraints in OPTIONAL_CONSTRAINTS.items()
    for side in ("lower", "upper")
    if getattr(constraints, side)
]


@pytest.mark.parametrize("name, side", SIDES)
def test_optional_constraint_matches_checker(name, side):
    encode = getattr(OPTIONAL_CONSTRAINTS[name], side).encode_at_least
    for representation_name, point_count, symmetry in OPTIONAL_CASES:
        group = Group.parse(symmetry, point_count)
        representation = create_representation(representation_name, group)
        bounds = range(1, MEASURE_SPECS[name].max_value(point_count, None) + 1)
        literals = np.array([encode(representation, bound) for bound in bounds], np.int32)
        literals *= 1 if side == "lower" else -1
        concepts = Subcubes.from_level(point_count, point_count)
        members = representation.get_nonempty_literals(concepts)
        tseitin = TseitinEncoder(representation.circuit)
        clauses = tseitin.encode_new_clauses(np.concatenate([literals, members, -members]))
        with Cadical195(bootstrap_with=clauses.finalize()) as solver:
            for rows, signs in list_sample_classes(group):
                assumptions = (tseitin.to_solver_literals(members) * signs).tolist()
                for bound, literal in enumerate(tseitin.to_solver_literals(literals).tolist(), 1):
                    expected = (brute.compute_value(name, rows) >= bound) == (side == "lower")
                    assert solver.solve([*assumptions, literal]) == expected, (rows, bound)


@pytest.mark.parametrize("name, side", SIDES)
@pytest.mark.parametrize(
    "encoding, symmetry", [("lattice", ""), ("matrix", ""), ("orbits", "(1,2)")]
)
def test_broken_symmetries_preserve_optional_constraint(name, side, encoding, symmetry):
    conditions = f"concepts<=5, concepts!=2, {name}{'>=' if side == 'lower' else '<'}2"
    question = Question.parse(conditions, 4, symmetry)
    config = select_config(question, SolverOptions(encoding))
    assert config.direct and config.symmetry_breaking
    formula = encode_question(question, config)
    formula.check_symmetries()
    assert formula.is_complete
