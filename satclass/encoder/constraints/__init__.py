"""The table of constraints: for each measure, the encoding of "measure >= bound"."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb
from typing import Any

from satclass.encoder.cardinality import estimate_network_size
from satclass.encoder.circuit import Literals
from satclass.encoder.constraints.covers import encode_common_vcd_at_least
from satclass.encoder.constraints.dimensions import (
    encode_concepts_at_least,
    encode_edim_at_least,
    encode_ldim_at_least,
    encode_patterns_at_least,
    encode_rtd_at_least,
    encode_sdim_at_least,
    encode_td_at_least,
    encode_tdim_at_least,
    encode_tsmin_at_least,
    encode_vcd_at_least,
)
from satclass.encoder.representations import MatrixRepresentation, Representation
from satclass.encoder.representations.base import FixedBaseRepresentation
from satclass.model.conditions import MeasureRef
from satclass.model.measure_registry import UNBOUNDED


@dataclass(frozen=True)
class MeasureConstraint:
    """The encoding of one measure. For a measure written name-K, K is a last argument of
    `encode_at_least`, `estimate_cost` and `get_witness_point_count`."""

    #: (representation, bound) -> a literal for measure >= bound, for 1 <= bound <= max value.
    encode_at_least: Callable[..., Literals]
    #: (point_count, bound) -> literals per subcube, for each level that the constraint reads.
    estimate_cost: Callable[..., dict[int, float]]
    #: The literal may be false for a class that satisfies the bound, so it cannot be negated.
    is_one_sided: bool = False
    #: bound -> the size of a restriction that preserves measure >= bound.
    get_witness_point_count: Callable[..., int] | None = None
    #: The constraint adds a second copy of the representation, for a subclass.
    uses_subclass: bool = False
    #: The constraint lists all subcubes, so a prescribed group does not make it smaller.
    ignores_group: bool = False
    #: The constraint reads `get_count_literals`, so its size depends on the orbit or row count.
    uses_count_literals: bool = False
    #: bound -> the subcubes that the constraint reads for each one that contains a fixed base.
    count_base_neighbors: Callable[[int], int] = int


def _estimate_patterns_cost(point_count: int, bound: int, size: int) -> dict[int, float]:
    level = min(size, point_count)
    return {level: estimate_network_size(2**level, bound) / 2**level}


def _estimate_ldim_cost(point_count: int, bound: int) -> dict[int, float]:
    return {level: 3 * level for level in range(bound + 1)}


def _estimate_cover_cost(point_count: int, bound: int) -> dict[int, float]:
    return dict.fromkeys(range(point_count + 1), 12.0 * point_count)


MEASURE_CONSTRAINTS: dict[str, MeasureConstraint] = {
    "concepts": MeasureConstraint(
        encode_concepts_at_least, lambda point_count, bound: {}, uses_count_literals=True
    ),
    "vcd": MeasureConstraint(
        encode_vcd_at_least, lambda point_count, bound: {bound: 1}, get_witness_point_count=int
    ),
    "patterns": MeasureConstraint(
        encode_patterns_at_least,
        _estimate_patterns_cost,
        get_witness_point_count=lambda bound, size: max(size, 1),
    ),
    "tsmin": MeasureConstraint(
        encode_tsmin_at_least, lambda point_count, bound: {bound - 1: 2, bound: 3 * bound}
    ),
    "td": MeasureConstraint(
        encode_td_at_least,
        lambda point_count, bound: {
            bound: 3 * bound,
            point_count: 2 * comb(point_count, bound - 1),
        },
    ),
    "rtd": MeasureConstraint(
        encode_rtd_at_least,
        lambda point_count, bound: {bound - 1: 2, bound: 3 * bound},
        is_one_sided=True,
        uses_subclass=True,
    ),
    "edim": MeasureConstraint(
        encode_edim_at_least,
        lambda point_count, bound: {level: 5 * level for level in range(bound + 1)},
        get_witness_point_count=int,
    ),
    "sdim": MeasureConstraint(
        encode_sdim_at_least,
        lambda point_count, bound: {bound: 2 * bound + 2},
        get_witness_point_count=int,
    ),
    "tdim": MeasureConstraint(
        encode_tdim_at_least,
        lambda point_count, bound: {bound: 2**bound * (bound + 4)},
        get_witness_point_count=int,
        count_base_neighbors=lambda bound: 2**bound,
    ),
    "ldim": MeasureConstraint(
        encode_ldim_at_least,
        _estimate_ldim_cost,
        get_witness_point_count=lambda bound: 2**bound - 1,
    ),
    "cover-size": MeasureConstraint(
        lambda representation, bound: encode_concepts_at_least(representation.companion, bound),
        _estimate_cover_cost,
    ),
    "cover-vcd": MeasureConstraint(
        lambda representation, bound: encode_vcd_at_least(representation.companion, bound),
        _estimate_cover_cost,
    ),
    "pair-vcd": MeasureConstraint(
        lambda representation, bound: encode_vcd_at_least(
            representation.create_union(representation.companion), bound
        ),
        _estimate_cover_cost,
    ),
    "pair-common-vcd": MeasureConstraint(encode_common_vcd_at_least, _estimate_cover_cost),
}


def encode_measure_at_least(
    representation: Representation, measure: MeasureRef, bound: int
) -> Literals:
    """Return a literal for `measure` >= `bound`."""
    base = measure.get_base_row(representation.point_count)
    view: Any = representation if base is None else FixedBaseRepresentation(representation, base)
    return MEASURE_CONSTRAINTS[measure.name].encode_at_least(
        view, bound, *_get_size_arguments(measure)
    )


def encode_on_selected_points(
    representation: MatrixRepresentation, measure: MeasureRef, bound: int
) -> Literals:
    """Return a literal that implies `measure` >= `bound` on points that the solver selects."""
    column_count = get_witness_point_count(measure, bound, representation.point_count)
    copies, is_copy = representation.select_columns(
        column_count, measure.get_base_row(representation.point_count)
    )
    measure_at_zeros = replace(measure, base=measure.base and "zeros")
    return representation.circuit.add_and_elementwise(
        is_copy, encode_measure_at_least(copies, measure_at_zeros, bound)
    )


def get_witness_point_count(measure: MeasureRef, bound: int, point_count: int) -> int:
    """Return the size of a restriction that suffices to witness `measure` >= `bound`."""
    get_point_count = MEASURE_CONSTRAINTS[measure.name].get_witness_point_count
    return (
        min(get_point_count(bound, *_get_size_arguments(measure)), point_count)
        if get_point_count
        else point_count
    )


def estimate_measure_cost(measure: MeasureRef, point_count: int, bound: int) -> dict[int, float]:
    """Return the literals per subcube, for each level that the constraint reads."""
    return MEASURE_CONSTRAINTS[measure.name].estimate_cost(
        point_count, bound, *_get_size_arguments(measure)
    )


def get_max_value(measure: MeasureRef | None, point_count: int) -> int:
    """Return an upper bound on `measure` over `point_count` points, or 0 for None."""
    if measure is None:
        return 0
    return measure.spec.max_value(point_count, measure.size) if point_count else UNBOUNDED


def _get_size_arguments(measure: MeasureRef) -> list[int]:
    return [] if measure.size is None else [measure.size]
