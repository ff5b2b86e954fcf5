"""Named classes. "The teaching paper" is Chen, Cheng and Tang's, and "the eluder paper" is Li,
Kamath, Foster and Srebro's; its label +1 is 1 here, and its -1 is 0.

The Boolean, geometric, graph and real-valued families are exported here too.
"""

from itertools import chain, combinations
from math import comb

import numpy as np

from satclass.classes.boolean_families import decision_lists, monotone_monomials
from satclass.classes.geometric_families import boxes, halfspaces
from satclass.classes.graph_families import graph_balls
from satclass.classes.limits import MAX_SAMPLED_POINTS, MAX_SAMPLING_ROUNDS
from satclass.classes.real_families import (
    doubling,
    exponentials,
    generalised_linear,
    linear,
    near_thresholds,
    ramps,
    relu,
    relu_packing,
    sign_thresholds,
)
from satclass.classes.separations import create_cyclic_class, create_teaching_gap
from satclass.errors import BadInput, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.matrix_conversion import MAX_POINTS, pack_rows, require_size
from satclass.symmetry.finite_field import create_field_tables

__all__ = [
    "all_subsets",
    "boxes",
    "c0",
    "decision_lists",
    "doubling",
    "exponentials",
    "fano",
    "generalised_linear",
    "graph_balls",
    "halfspaces",
    "hamming_ball",
    "intervals",
    "linear",
    "monotone_monomials",
    "near_thresholds",
    "parities",
    "projective_plane",
    "ramps",
    "random",
    "relu",
    "relu_packing",
    "sample_and_delete",
    "sign_thresholds",
    "singletons",
    "teaching_gap",
    "thresholds",
    "triangular",
    "uniform",
    "warmuth",
]


def warmuth(copies: int = 1) -> ConceptClass:
    """Warmuth's class, with vcd 2 and rtd 3; k copies multiplied have vcd 2k and rtd 3k.

    Args:
        copies: The number of factors in the product.

    Returns:
        10^copies concepts on 5 * copies points.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> warmuth().matrix.shape
    (10, 5)
    """
    return create_cyclic_class(2) ** copies


def c0(copies: int = 1) -> ConceptClass:
    """The teaching paper's C0, with vcd 3 and rtd 5; k copies multiplied have vcd 3k and rtd 5k.

    Args:
        copies: The number of factors in the product.

    Returns:
        100^copies concepts on 12 * copies points.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> c0().matrix.shape
    (100, 12)
    """
    return create_cyclic_class(3) ** copies


def teaching_gap(vcd: int) -> ConceptClass:
    """The smallest known class with this vcd and tsmin 2 * vcd - 1; explicit up to vcd 4.

    Args:
        vcd: The VC dimension.

    Returns:
        The class as an explicit matrix.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> teaching_gap(2).matrix.shape
    (10, 5)
    """
    return create_teaching_gap(vcd).expand()


def singletons(points: int) -> ConceptClass:
    """Each point alone, and the empty concept, as in the eluder paper.

    Args:
        points: The number of points.

    Returns:
        `points` + 1 concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> singletons(3).matrix.shape
    (4, 3)
    """
    _validate_size(points, points + 1, points=points)
    return ConceptClass(np.eye(points + 1, points, dtype=np.uint8))


def thresholds(points: int) -> ConceptClass:
    """The points from some point on, and the empty concept.

    Args:
        points: The number of points.

    Returns:
        `points` + 1 concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> thresholds(3).matrix.shape
    (4, 3)
    """
    _validate_size(points, points + 1, points=points)
    return ConceptClass(np.arange(points) >= np.arange(points + 1)[:, None])


def intervals(points: int) -> ConceptClass:
    """The empty concept, and the runs of consecutive points.

    Args:
        points: The number of points.

    Returns:
        points * (points + 1) / 2 + 1 concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> intervals(3).matrix.shape
    (7, 3)
    """
    _validate_size(points, points * (points + 1) // 2 + 1, points=points)
    tails = thresholds(points).matrix
    starts, ends = np.triu_indices(points + 1, 1)
    return ConceptClass(np.vstack([tails[-1], tails[starts] ^ tails[ends]]))


def parities(bits: int) -> ConceptClass:
    """The parity of each subset of `bits` bits; the points are all their values.

    Args:
        bits: The number of bits.

    Returns:
        2^bits concepts on 2^bits points.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> parities(2).matrix.shape
    (4, 4)
    """
    size = _get_capped_power_of_two(bits)
    _validate_size(size, size, bits=bits)
    values = np.arange(size, dtype=np.uint16)
    return ConceptClass(np.bitwise_count(values[:, None] & values) & 1)


def all_subsets(points: int) -> ConceptClass:
    """Every concept.

    Args:
        points: The number of points.

    Returns:
        2^points concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> all_subsets(3).matrix.shape
    (8, 3)
    """
    _validate_size(points, _get_capped_power_of_two(points), points=points)
    return ConceptClass(_unpack_codes(np.arange(2**points), points))


def hamming_ball(points: int, radius: int) -> ConceptClass:
    """The subsets with at most `radius` points.

    Args:
        points: The number of points.
        radius: The maximum subset size.

    Returns:
        The subsets, by ascending size.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> hamming_ball(4, 1).matrix.shape
    (5, 4)
    """
    if radius < 0:
        raise BadInput(f"radius must be >= 0, got {radius}")
    return _create_subsets(points, range(min(radius, points) + 1))


def uniform(points: int, size: int) -> ConceptClass:
    """The subsets with exactly `size` points.

    Args:
        points: The number of points.
        size: The subset size.

    Returns:
        comb(points, size) concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> uniform(4, 2).matrix.shape
    (6, 4)
    """
    if not 0 <= size <= points:
        raise BadInput(f"size must be between 0 and points={points}, got {size}")
    return _create_subsets(points, range(size, size + 1))


def projective_plane(order: int) -> ConceptClass:
    """The lines of the projective plane over the field with `order` elements.

    Args:
        order: A prime power.

    Returns:
        order^2 + order + 1 concepts, on as many points.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> projective_plane(3).matrix.shape
    (13, 13)
    """
    size = order**2 + order + 1
    _validate_size(size, size, order=order)
    add, multiply = create_field_tables(order)
    # (x, y) is point x * order + y. The directions follow, with the vertical one last.
    slope, intercept, x = np.indices((order,) * 3, sparse=True)
    lines = np.zeros((size, size), dtype=np.uint8)
    lines[slope * order + intercept, x * order + add[multiply[slope, x], intercept]] = 1
    lines[slope * order + intercept, order**2 + slope] = 1
    lines[order**2 + x, x * order + intercept] = 1
    lines[order**2 :, -1] = lines[-1, order**2 :] = 1
    return ConceptClass(lines)


def fano() -> ConceptClass:
    """The seven lines of the Fano plane.

    Returns:
        7 concepts on 7 points.

    >>> fano().matrix.shape
    (7, 7)
    """
    return projective_plane(2)


def triangular(points: int, seed: int = 0) -> ConceptClass:
    """Theorem 9's class: edim is `points`, and sdim and tdim are likely to be logarithmic.

    Concept j has label 1 before point j, 0 at it, and random labels after it.

    Args:
        points: The number of points.
        seed: A non-negative seed.

    Returns:
        `points` + 1 concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> triangular(4).matrix.shape
    (5, 4)
    """
    _validate_size(points, points + 1, points=points)
    free = _create_generator(seed).integers(2, size=(points + 1, points), dtype=np.uint8)
    return ConceptClass(np.triu(free, 1) | np.tri(points + 1, points, -1, dtype=np.uint8))


def sample_and_delete(points: int, density: float | None = None, seed: int = 0) -> ConceptClass:
    """Theorem 10's class, with edim@ones at most 4: a random square matrix, thinned out.

    Each label is 1 with probability `density`; the proof takes 1 / (2 * points^(8/9)). Then ones
    are deleted until no 5 x 5 submatrix, in any order, has only ones above its diagonal.

    Args:
        points: The number of points.
        density: The probability of label 1, strictly between 0 and 1.
        seed: A non-negative seed.

    Returns:
        At most `points` concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> sample_and_delete(8).points
    8
    """
    _validate_size(points, points, points=points)
    if points > MAX_SAMPLED_POINTS:
        raise TooLarge(f"points must be <= {MAX_SAMPLED_POINTS}, got {points}")
    probability = 1 / (2 * points ** (8 / 9)) if density is None else _validate_density(density)
    by_point = _create_generator(seed).random((points, points)) < probability
    for row in range(points if points >= 5 else 0):
        while (shared := _find_staircase(by_point, [row], np.flatnonzero(by_point[:, row]))).size:
            by_point[shared, row] = False
    return ConceptClass(by_point.T)


def random(concepts: int, points: int, density: float = 0.5, seed: int = 0) -> ConceptClass:
    """Distinct random concepts, each label 1 with probability `density`.

    Args:
        concepts: The number of concepts.
        points: The number of points.
        density: The probability of label 1, strictly between 0 and 1.
        seed: A non-negative seed.

    Returns:
        Exactly `concepts` concepts.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> random(5, 8).matrix.shape
    (5, 8)
    """
    _validate_size(points, concepts, concepts=concepts, points=points)
    generator, cube_size = _create_generator(seed), _get_capped_power_of_two(points)
    probability = _validate_density(density)
    if concepts > cube_size:
        raise BadInput(f"concepts={concepts}, but {points} points have only {cube_size} concepts")
    if cube_size <= 2 * concepts or points <= 12:  # Rejection sampling would be too slow.
        ones = np.bitwise_count(np.arange(cube_size)).astype(float)
        keys = ones * np.log(probability / (1 - probability)) + generator.gumbel(size=cube_size)
        return ConceptClass(_unpack_codes(np.argsort(-keys)[:concepts], points))
    distinct_rows: dict[bytes, np.ndarray] = {}
    for _ in range(MAX_SAMPLING_ROUNDS):
        samples = generator.random((concepts, points), dtype=np.float32) < probability
        distinct_rows |= zip(pack_rows(samples), samples, strict=True)
        if len(distinct_rows) >= concepts:
            return ConceptClass(np.array(list(distinct_rows.values())[:concepts]))
    raise BadInput(f"too few distinct concepts at density={probability}: use a value closer to 0.5")


def _validate_size(column_count: int, row_count: int, /, **positive: int) -> None:
    for name, number in positive.items():
        if number < 1:
            raise BadInput(f"{name} must be >= 1, got {number}")
    require_size(row_count, column_count)


def _get_capped_power_of_two(exponent: int) -> int:
    """Return 2^`exponent`, capped at a value that exceeds every size limit."""
    return 1 << max(0, min(exponent, 64))


def _unpack_codes(codes: np.ndarray, point_count: int) -> np.ndarray:
    return np.unpackbits(codes.astype(">u4").view(np.uint8)).reshape(-1, 32)[:, -point_count:]


def _create_subsets(point_count: int, sizes: range) -> ConceptClass:
    _validate_size(point_count, 1, points=point_count)
    count = 0
    for size in sizes:
        count += comb(point_count, min(size, point_count - size, MAX_POINTS.bit_length()))
        require_size(count, point_count)
    matrix = np.zeros((count, point_count), dtype=np.uint8)
    members = chain.from_iterable(
        subset for k in sizes for subset in combinations(range(point_count), k)
    )
    lengths = np.repeat(sizes, [comb(point_count, size) for size in sizes])
    matrix[np.repeat(np.arange(count), lengths), np.fromiter(members, dtype=np.intp)] = 1
    return ConceptClass(matrix)


def _create_generator(seed: int) -> "np.random.Generator":
    if seed < 0:
        raise BadInput(f"seed must be >= 0, got {seed}")
    return np.random.default_rng(seed)


def _validate_density(density: float) -> float:
    if not (0 < density < 1 and 0 < float(density) < 1):
        raise BadInput(f"density must be strictly between 0 and 1, got {density}")
    return float(density)


def _find_staircase(by_point: np.ndarray, rows: list[int], shared: np.ndarray) -> np.ndarray:
    """Add rows until four are found whose first 1, 2, 3, 4 share at least 4, 3, 2, 1 ones.

    `shared` holds the points where all of `rows` have a 1. Returns those of the four, or none.
    """
    if len(shared) < 5 - len(rows):
        return shared[:0]
    if len(rows) == 4:
        return shared
    common = np.count_nonzero(by_point[shared], axis=0)
    common[rows] = 0
    for row in np.argsort(-common, kind="stable")[: np.count_nonzero(common >= 4 - len(rows))]:
        if (
            staircase := _find_staircase(by_point, [*rows, row], shared[by_point[shared, row]])
        ).size:
            return staircase
    return shared[:0]
