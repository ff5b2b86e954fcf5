"""The table of optional constraints. Most are exponential in the number of points, so a formula
has one only if `EncodingConfig.direct` lists its atom, and otherwise relies on lazy clauses."""

from dataclasses import replace
from functools import partial
from math import comb, factorial
from typing import NamedTuple

from satclass.encoder.cardinality import estimate_network_size
from satclass.encoder.constraints import MeasureConstraint, one_inclusion, peeling, queries, schemes
from satclass.encoder.constraints.dual_vc import encode_dual_vcd_at_least
from satclass.encoder.order_encoding import Atom

_Costs = dict[int, float]


class BoundConstraints(NamedTuple):
    """Both encode "measure >= bound". The literal of `upper` is used only negated."""

    lower: MeasureConstraint | None
    upper: MeasureConstraint | None


def _estimate_degree_cost(point_count: int, bound: int) -> _Costs:
    return {point_count: estimate_network_size(point_count, bound)}


def _estimate_labelling_cost(point_count: int, bound: int) -> _Costs:
    return {bound - 1: 2, bound: 3 * bound, point_count: 2 * comb(point_count + 1, bound)}


def _estimate_lattice_cost(point_count: int, bound: int) -> _Costs:
    return dict.fromkeys(range(point_count + 1), 3 * point_count * bound)


def _estimate_compression_cost(point_count: int, bound: int) -> _Costs:
    return {
        level: 3 * level * sum(comb(level, size) for size in range(bound))
        for level in range(point_count + 1)
    }


def _create_compression_constraint(is_labelled: bool) -> BoundConstraints:
    encode = partial(schemes.encode_compression_at_least, is_labelled=is_labelled)
    upper = MeasureConstraint(encode, _estimate_compression_cost, ignores_group=True)
    return BoundConstraints(None, upper)


def _create_nctd_constraint(is_positive: bool) -> BoundConstraints:
    upper = MeasureConstraint(
        partial(schemes.encode_nctd_at_least, is_positive=is_positive),
        lambda point_count, bound: {point_count: 2**point_count * point_count},
        ignores_group=True,
    )
    return BoundConstraints(None, upper)


_MIN_DEGREE = MeasureConstraint(one_inclusion.encode_min_degree_at_least, _estimate_degree_cost)
_TWO_SIDED_CONSTRAINTS = {
    "dual-vcd": MeasureConstraint(
        encode_dual_vcd_at_least,
        lambda point_count, bound: {2**bound: 3 * bound * factorial(2**bound) / 2**2**bound},
        ignores_group=True,
    ),
    "hollow-star": MeasureConstraint(
        queries.encode_hollow_star_at_least,
        lambda point_count, bound: {level: 3 * level for level in range(bound, point_count + 1)},
    ),
    "min-sdim": MeasureConstraint(queries.encode_min_sdim_at_least, _estimate_labelling_cost),
    "xtd": MeasureConstraint(queries.encode_xtd_at_least, _estimate_labelling_cost),
    "mq": MeasureConstraint(
        queries.encode_mq_at_least,
        lambda point_count, bound: dict.fromkeys(range(bound + 1), 3 * bound),
    ),
    "sdl": MeasureConstraint(queries.encode_sdl_at_least, _estimate_lattice_cost),
    "projected-rtd": MeasureConstraint(
        peeling.encode_projected_rtd_at_least,
        lambda point_count, bound: {
            level: peeling.estimate_peeling_cost(level, bound)
            for level in range(bound, point_count + 1)
        },
    ),
    "strong-vcd": MeasureConstraint(
        one_inclusion.encode_strong_vcd_at_least,
        lambda point_count, bound: {point_count - free: 6 * free for free in range(bound + 1)},
    ),
    "max-degree": replace(_MIN_DEGREE, encode_at_least=one_inclusion.encode_max_degree_at_least),
    "min-degree": _MIN_DEGREE,
    "corners": MeasureConstraint(
        one_inclusion.encode_corners_at_least,
        lambda point_count, bound: {point_count: 2**point_count * (point_count + 6)},
    ),
}

OPTIONAL_CONSTRAINTS: dict[str, BoundConstraints] = {
    **{name: BoundConstraints(entry, entry) for name, entry in _TWO_SIDED_CONSTRAINTS.items()},
    "rtd": BoundConstraints(
        None,  # in MEASURE_CONSTRAINTS
        MeasureConstraint(
            peeling.encode_rtd_by_peeling,
            lambda point_count, bound: {
                point_count: peeling.estimate_peeling_cost(point_count, bound)
            },
        ),
    ),
    "degeneracy": BoundConstraints(
        replace(
            _MIN_DEGREE,
            encode_at_least=one_inclusion.encode_degeneracy_by_subclass,
            uses_subclass=True,
        ),
        MeasureConstraint(
            one_inclusion.encode_degeneracy_by_peeling,
            lambda point_count, bound: {
                point_count: 2**point_count * estimate_network_size(point_count, bound)
            },
        ),
    ),
    "lsc": _create_compression_constraint(is_labelled=True),
    "usc": _create_compression_constraint(is_labelled=False),
    "nctd": _create_nctd_constraint(is_positive=False),
    "positive-nctd": _create_nctd_constraint(is_positive=True),
}


def get_optional_constraint(atom: Atom) -> MeasureConstraint | None:
    """Return the constraint that can state `atom`. A user-defined measure has none."""
    if atom.measure.declaration or atom.measure.name not in OPTIONAL_CONSTRAINTS:
        return None
    constraints = OPTIONAL_CONSTRAINTS[atom.measure.name]
    return constraints.lower if atom.positive else constraints.upper
