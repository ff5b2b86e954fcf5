"""Estimates of a formula's size, computed before it is built."""

from collections import Counter
from dataclasses import dataclass
from math import comb

from satclass.encoder import tuning
from satclass.encoder.cardinality import estimate_network_size
from satclass.encoder.config import EncodingConfig
from satclass.encoder.constraint_encoder import chooses_points, needs_evaluator
from satclass.encoder.constraints import (
    MEASURE_CONSTRAINTS,
    estimate_measure_cost,
    get_witness_point_count,
)
from satclass.encoder.constraints.optional import get_optional_constraint
from satclass.encoder.constraints.properties import estimate_property_cost
from satclass.encoder.order_encoding import Atom, list_atoms
from satclass.encoder.representations import ORBIT_REPRESENTATIONS
from satclass.encoder.representations.reference import estimate_reference_size, get_reference_bounds
from satclass.errors import TooLarge
from satclass.model.conditions import CONCEPTS, VCD, MeasureRef
from satclass.model.question import Question
from satclass.symmetry.subcubes import count_subcubes
from satclass.util.memory import require_memory

_MAX_SUBCUBE_COUNT = 2**31 - 1  # subcubes have 32-bit indices


@dataclass(frozen=True)
class SizeEstimate:
    """The approximate size of a formula."""

    literal_count: float
    #: The number of subcubes that are enumerated to compute their orbits.
    subcube_count: int = 0

    @property
    def byte_count(self) -> float:
        return (
            self.literal_count * tuning.BYTES_PER_LITERAL
            + self.subcube_count * tuning.BYTES_PER_SUBCUBE
        )


def require_formula_memory(
    question: Question, config: EncodingConfig, orbit_count: float | None = None
) -> None:
    """Raise TooLarge if the formula for `orbit_count` candidate orbits would not fit in memory."""
    size = estimate_size(question, config, orbit_count)
    advice = "use fewer points, "
    if not question.group.is_trivial:
        advice += "or prescribe a larger group with --symmetry"
    elif config.encoding == "matrix":
        advice += "or fewer rows, as with concepts<=20"
    else:
        advice += "look for a symmetric class with --symmetry rotation, or add concepts<=20"
    description = f"a formula of about {max(size.literal_count, size.subcube_count):.1e} literals"
    require_memory(size.byte_count, description, advice)
    if size.subcube_count > _MAX_SUBCUBE_COUNT:
        raise TooLarge(f"{description} needs more than {_MAX_SUBCUBE_COUNT:,} subcubes: {advice}")


def estimate_size(
    question: Question, config: EncodingConfig, orbit_count: float | None = None
) -> SizeEstimate:
    """Return the formula size for `question`, to which `config.reduce` has been applied."""
    point_count = question.point_count
    if config.encoding == "paper":
        return SizeEstimate(
            estimate_reference_size(question),
            _count_listed_subcubes(point_count, {get_reference_bounds(question)[0] + 1}),
        )
    eager_atoms = [
        atom
        for atom in list_atoms(question)
        if not needs_evaluator(atom) and (atom.positive or str(atom.measure) not in config.lazy)
    ]
    direct_constraints = [
        (constraint, constraint.estimate_cost(point_count, atom.bound))
        for atom in list_atoms(question)
        if str(atom) in config.direct and (constraint := get_optional_constraint(atom))
    ]
    if config.encoding == "matrix":
        row_count = count_matrix_rows(question, config)
        direct_literals = sum(
            _sum_matrix_costs(costs, point_count, row_count) for _, costs in direct_constraints
        )
        return SizeEstimate(
            _estimate_matrix_size(question, eager_atoms, row_count).literal_count + direct_literals
        )
    group_order = question.group.min_order
    orbit_count = 2**point_count / group_order if orbit_count is None else orbit_count
    levels, constraint_literals = (
        {config.symmetry_breaking.level} if config.symmetry_breaking else set(),
        0.0,
    )
    for atom in eager_atoms:
        costs = estimate_measure_cost(atom.measure, point_count, atom.bound)
        levels |= set(costs)
        constraint_literals += _sum_costs(costs, point_count, atom.measure) / (
            1 if atom.measure.base else group_order
        )
        if MEASURE_CONSTRAINTS[atom.measure.name].uses_count_literals:
            constraint_literals += estimate_network_size(
                int(orbit_count * min(group_order, atom.bound)), atom.bound
            )
    for constraint, costs in direct_constraints:
        levels |= set(costs)
        constraint_literals += _sum_costs(costs, point_count) / (
            1 if constraint.ignores_group else group_order
        )
    for condition in question.properties:
        costs = estimate_property_cost(condition, point_count)
        levels |= set(costs)
        constraint_literals += _sum_costs(costs, point_count) + 2**point_count
    copy_count = 1 + sum(
        MEASURE_CONSTRAINTS[atom.measure.name].uses_subclass for atom in eager_atoms
    )
    copy_count += sum(constraint.uses_subclass for constraint, _ in direct_constraints)
    representation_literals = copy_count * ORBIT_REPRESENTATIONS[config.encoding].estimate_size(
        point_count, levels, group_order, orbit_count
    )
    if config.encoding == "lattice":
        levels = set(range(point_count))
    return SizeEstimate(
        representation_literals + constraint_literals * min(1, orbit_count),
        _count_listed_subcubes(point_count, levels),
    )


def count_matrix_rows(question: Question, config: EncodingConfig) -> int:
    """Return a row count that suffices for `question`. See encodings/matrix.md."""
    point_count = question.point_count
    if config.is_triangular:
        return point_count + 1
    max_vcd, max_concepts = question.get_upper_bound(VCD), question.get_upper_bound(CONCEPTS)
    sauer_bound = sum(
        comb(point_count, level)
        for level in range(min(point_count, point_count if max_vcd is None else max_vcd) + 1)
    )
    return max(1, sauer_bound if max_concepts is None else min(sauer_bound, max_concepts))


def estimate_matrix_literals(atom: Atom, point_count: int, row_count: int) -> float:
    """Return the approximate literal count of `atom` on a matrix of `row_count` rows."""
    constraint = MEASURE_CONSTRAINTS[atom.measure.name]
    if constraint.uses_count_literals:
        return 8.0 * row_count * row_count * point_count
    if chooses_points(atom, point_count):
        witness_point_count = get_witness_point_count(atom.measure, atom.bound, point_count)
        return 16.0 * row_count * witness_point_count * point_count + estimate_matrix_literals(
            atom, witness_point_count, row_count
        )
    costs = estimate_measure_cost(atom.measure, point_count, atom.bound)
    row_match_costs = Counter({level: 2 * row_count * level for level in costs})
    if atom.measure.base:
        neighbor_count = constraint.count_base_neighbors(atom.bound)
        row_match_costs = Counter(
            {level: cost * neighbor_count for level, cost in row_match_costs.items()}
        )
    return _sum_costs(costs, point_count, atom.measure) + _sum_costs(
        dict(row_match_costs), point_count, atom.measure
    )


def _estimate_matrix_size(
    question: Question, eager_atoms: list[Atom], row_count: int
) -> SizeEstimate:
    point_count = question.point_count
    literal_count = (
        sum(estimate_matrix_literals(atom, point_count, row_count) for atom in eager_atoms)
        + 30.0 * row_count * point_count
    )
    literal_count += 16 * row_count * row_count * point_count * len(question.group.generators)
    for condition in question.properties:
        costs = estimate_property_cost(condition, point_count)
        literal_count += _sum_matrix_costs(costs, point_count, row_count)
    return SizeEstimate(literal_count)


def _sum_matrix_costs(costs: dict[int, float], point_count: int, row_count: int) -> float:
    return _sum_costs(
        {level: cost + 2 * row_count * level for level, cost in costs.items()}, point_count
    )


def _sum_costs(
    costs: dict[int, float], point_count: int, measure: MeasureRef | None = None
) -> float:
    count_per_level = comb if measure and measure.base else count_subcubes
    return sum(float(count_per_level(point_count, level)) * cost for level, cost in costs.items())


def _count_listed_subcubes(point_count: int, levels: set[int]) -> int:
    return sum(count_subcubes(point_count, level) for level in levels | {point_count})
