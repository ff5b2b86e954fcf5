"""The values of measures and properties on many classes at once."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from satclass import checker, measures
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef, Property
from satclass.runner.census import kernels, tuning
from satclass.util.jit import compile_kernel

#: A measure, or a property that is not negated. A property's value is 0 or 1.
Leaf = MeasureRef | Property


class MaskKernel(NamedTuple):
    function: Callable[[int, int, int, np.ndarray], int]
    #: The nominal time for a class on 5 points. It orders evaluations, and enters estimates.
    nanoseconds: int


MASK_KERNELS: dict[str, MaskKernel] = {
    "concepts": MaskKernel(kernels.count_concepts, 2),
    "vcd": MaskKernel(kernels.compute_vcd, 100),
    "patterns": MaskKernel(kernels.count_patterns, 100),
    "dual-vcd": MaskKernel(kernels.compute_dual_vcd, 100),
    "tsmin": MaskKernel(kernels.compute_tsmin, 150),
    "td": MaskKernel(kernels.compute_td, 150),
    "xtd": MaskKernel(kernels.compute_xtd, 150),
    "rtd": MaskKernel(kernels.compute_rtd, 400),
    "projected-rtd": MaskKernel(kernels.compute_projected_rtd, 1000),
    "nctd": MaskKernel(kernels.compute_nctd, 25_000),
    "positive-nctd": MaskKernel(kernels.compute_positive_nctd, 3000),
    "ldim": MaskKernel(kernels.compute_ldim, 600),
    "mq": MaskKernel(kernels.compute_mq, 700),
    "sdl": MaskKernel(kernels.compute_sdl, 800),
    "edim": MaskKernel(kernels.compute_edim, 250),
    "sdim": MaskKernel(kernels.compute_sdim, 150),
    "tdim": MaskKernel(kernels.compute_tdim, 250),
    "hollow-star": MaskKernel(kernels.compute_hollow_star, 150),
    "min-sdim": MaskKernel(kernels.compute_min_sdim, 200),
    "strong-vcd": MaskKernel(kernels.compute_strong_vcd, 100),
    "corners": MaskKernel(kernels.count_corners, 250),
    "max-degree": MaskKernel(kernels.compute_max_degree, 40),
    "min-degree": MaskKernel(kernels.compute_min_degree, 40),
    "degeneracy": MaskKernel(kernels.compute_degeneracy, 150),
    "maximum": MaskKernel(kernels.is_maximum, 100),
    "maximal": MaskKernel(kernels.is_maximal, 150),
    "ample": MaskKernel(kernels.is_ample, 100),
    "intersection-closed": MaskKernel(kernels.is_intersection_closed, 100),
    "down-closed": MaskKernel(kernels.is_down_closed, 10),
    "uniform": MaskKernel(kernels.is_uniform, 2),
}


def is_user_defined(leaf: Leaf) -> bool:
    return isinstance(leaf, MeasureRef) and leaf.declaration is not None


def has_kernel(leaf: Leaf) -> bool:
    """A user's measure may have the name of a built-in one."""
    return leaf.name in MASK_KERNELS and not is_user_defined(leaf)


def get_cost(leaf: Leaf) -> int:
    """Return the nominal nanoseconds for one class. A user's function sorts last."""
    if has_kernel(leaf):
        return MASK_KERNELS[leaf.name].nanoseconds
    return tuning.INTERPRETED_NANOSECONDS + is_user_defined(leaf)


def encode_mask(codes: Any) -> int:
    """Return the mask of the concepts `codes`, as a signed 64-bit integer."""
    return int(np.bitwise_or.reduce(1 << np.array(list(codes), np.int64)))


def unpack_masks(masks: np.ndarray, point_count: int) -> np.ndarray:
    """Return a Boolean matrix with a row for each mask and a column for each concept."""
    mask_bytes = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(mask_bytes, axis=1, count=2**point_count, bitorder="little").view(bool)


def decode_mask(mask: int, point_count: int) -> ConceptClass:
    mask = int(mask)
    codes = [code for code in range(2**point_count) if mask >> code & 1]
    return ConceptClass(_get_cube_matrix(point_count)[codes])


@cache
def _get_cube_matrix(point_count: int) -> np.ndarray:
    return ConceptClass.from_codes(range(2**point_count), point_count).matrix


def evaluate_masks(leaf: Leaf, masks: np.ndarray, point_count: int) -> np.ndarray:
    """Return the exact value of `leaf` on each class. A user's measure gives an object array."""
    values: np.ndarray = np.full(len(masks), kernels.UNDECIDED, _get_value_type(leaf))
    if has_kernel(leaf):
        base = leaf.get_base_row(point_count) if isinstance(leaf, MeasureRef) else None
        parameter = int(base, 2) if base else -1 if leaf.size is None else leaf.size
        scratch = np.zeros(kernels.SCRATCH_SHAPE, np.int64)
        arguments = np.ascontiguousarray(masks), point_count, parameter, scratch, values
        compile_kernel(_bind_kernel(leaf.name), arguments)(*arguments)
    for index in np.flatnonzero(values == kernels.UNDECIDED):
        concepts = decode_mask(masks[index], point_count)
        if isinstance(leaf, Property):
            values[index] = checker.compute_value(str(leaf), concepts.rows)
        else:
            values[index] = measures.evaluate(concepts, leaf)
    return values


def _get_value_type(leaf: Leaf) -> type:
    return object if is_user_defined(leaf) else np.int16


#: The global that `_bind_kernel` replaces. numba cannot cache a function that takes a function.
_compute_value: Any = None


def _apply_kernel(
    masks: np.ndarray, point_count: int, parameter: int, scratch: np.ndarray, values: np.ndarray
) -> None:
    for index in range(len(masks)):
        values[index] = _compute_value(masks[index], point_count, parameter, scratch)


@cache
def _bind_kernel(name: str) -> FunctionType:
    namespace = globals() | {"_compute_value": MASK_KERNELS[name].function}
    return FunctionType(_apply_kernel.__code__, namespace)


class ClassBatch:
    """Classes on the same points. Each value is computed when it is first needed, and only once."""

    def __init__(self, masks: np.ndarray, point_count: int) -> None:
        self.masks, self.point_count = masks, point_count
        self._values: dict[Leaf, np.ndarray] = {}

    def get_values(self, leaf: Leaf, indices: np.ndarray) -> np.ndarray:
        if leaf not in self._values:
            self._values[leaf] = np.full(len(self.masks), kernels.UNDECIDED, _get_value_type(leaf))
        values = self._values[leaf]
        if len(missing := indices[values[indices] == kernels.UNDECIDED]):
            values[missing] = evaluate_masks(leaf, self.masks[missing], self.point_count)
        return values[indices]

    def get_class(self, index: int) -> ConceptClass:
        return decode_mask(self.masks[index], self.point_count)
