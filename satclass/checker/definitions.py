"""The measures and properties of a class, computed from their definitions.

A class is a non-empty collection of distinct bit strings of length n. A concept or a set of points
is parsed to an integer with point 1 as its highest bit, so `concept & points` is a restriction.
"""

from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, count
from math import comb

from . import samples
from .samples import is_teachable

Rows = Collection[str]


def parse_rows(rows: Rows) -> tuple[frozenset[int], int]:
    return frozenset(int(row, 2) for row in rows), len(next(iter(rows)))


def _list_points(n: int) -> list[int]:
    return [1 << index for index in range(n)]


def _iterate_point_sets(n: int, size: int) -> Iterator[int]:
    return map(sum, combinations(_list_points(n), size))


def _is_shattered(concepts: frozenset[int], points: int) -> bool:
    return len({concept & points for concept in concepts}) == 2 ** points.bit_count()


def compute_vcd(rows: Rows) -> int:
    """The size of the largest set of points on which every pattern occurs."""
    concepts, n = parse_rows(rows)
    return samples.compute_vcd([concepts], n)


def compute_dual_vcd(rows: Rows) -> int:
    """The VC dimension of the transposed matrix."""
    return compute_vcd({"".join(column) for column in zip(*rows, strict=True)})


def compute_rank(rows: Rows) -> int:
    """The rank of the 0/1 matrix over the rationals, by Gaussian elimination."""
    matrix, rank = [list(map(Fraction, row)) for row in rows], 0
    for x in range(len(matrix[0])):
        if pivot := next((row for row in matrix if row[x]), None):
            matrix = [
                [a - b * row[x] / pivot[x] for a, b in zip(row, pivot, strict=True)]
                for row in matrix
            ]
            rank += 1
    return rank


def count_patterns(rows: Rows, size: int) -> int:
    """The maximum number of patterns that occur on `size` points."""
    concepts, n = parse_rows(rows)
    return max(
        len({c & points for c in concepts}) for points in _iterate_point_sets(n, min(size, n))
    )


def compute_tsmin(rows: Rows) -> int:
    """The size of the smallest teaching set of any concept."""
    return samples.compute_tsmin(parse_rows(rows)[0])


def compute_td(rows: Rows) -> int:
    """The least k such that every concept has a teaching set of size k."""
    concepts, _ = parse_rows(rows)
    return next(k for k in count() if all(is_teachable(c, concepts, k) for c in concepts))


def compute_rtd(rows: Rows) -> int:
    """The least k such that removing concepts with teaching sets of size k empties the class."""
    concepts, _ = parse_rows(rows)
    size = 0
    while concepts:
        teachable = {concept for concept in concepts if is_teachable(concept, concepts, size)}
        concepts -= teachable
        size += not teachable
    return size


def compute_projected_rtd(rows: Rows) -> int:
    """The largest rtd of a restriction to some of the points."""
    concepts, n = parse_rows(rows)
    restrictions = {frozenset(c & points for c in concepts) for points in range(2**n)}
    return max(compute_rtd([format(c, f"0{n}b") for c in codes]) for codes in restrictions)


def compute_nctd(rows: Rows, *, is_positive: bool = False) -> int:
    """The least k such that each concept can be given k points, and no two concepts agree both on
    the points of the one and on the points of the other. With `is_positive`, a concept gets only
    points that it labels 1, and all of them if it has fewer than k."""
    concepts, n = parse_rows(rows)

    def is_assignable(options: dict[int, list[int]]) -> bool:
        if not options:
            return True
        concept = min(options, key=lambda c: len(options[c]))
        return any(
            is_assignable(
                {
                    other: [
                        other_points
                        for other_points in choices
                        if (concept ^ other) & (points | other_points)
                    ]
                    for other, choices in options.items()
                    if other != concept
                }
            )
            for points in options[concept]
        )

    def has_teacher(k: int) -> bool:
        allowed = {c: samples.list_points(c if is_positive else 2**n - 1) for c in concepts}
        options = {
            concept: list(map(sum, combinations(points, min(k, len(points)))))
            for concept, points in allowed.items()
        }
        # Two concepts with the same labelled sample clash.
        sample_count = len({(points, c & points) for c in concepts for points in options[c]})
        return sample_count >= len(concepts) and is_assignable(options)

    return next(filter(has_teacher, count()))


def compute_ldim(rows: Rows) -> int:
    """The depth of the deepest complete binary tree of points with a concept for every path."""
    concepts, n = parse_rows(rows)

    @cache
    def has_tree(subclass: frozenset[int], depth: int) -> bool:
        if depth == 0 or len(subclass) < 2**depth:
            return len(subclass) >= 2**depth
        halves = (frozenset(c for c in subclass if c & point) for point in _list_points(n))
        return any(
            has_tree(half, depth - 1) and has_tree(subclass - half, depth - 1) for half in halves
        )

    return next(k for k in count() if not has_tree(concepts, k + 1))


def _iterate_differences(rows: Rows, base: str | None) -> Iterator[frozenset[int]]:
    """Yield the class XOR `base`; if `base` is None, the class XOR each of its concepts."""
    concepts, _ = parse_rows(rows)
    for base_code in concepts if base is None else [int(base, 2)]:
        yield frozenset(concept ^ base_code for concept in concepts)


def compute_edim(rows: Rows, base: str | None = None) -> int:
    """The longest sequence of points where, for each, some concept differs from the base on it
    and agrees with the base on all earlier ones."""
    all_points = _list_points(parse_rows(rows)[1])

    @cache
    def get_max_length(consistent: frozenset[int]) -> int:
        splitting_points = [
            point for point in all_points if any(difference & point for difference in consistent)
        ]
        best = 0
        for point in splitting_points:
            if best < min(len(splitting_points), len(consistent - {0})):
                best = max(
                    best, 1 + get_max_length(frozenset(d for d in consistent if not d & point))
                )
        return best

    return max(map(get_max_length, _iterate_differences(rows, base)))


def compute_sdim(rows: Rows, base: str | None = None) -> int:
    """The most points such that, for each, some concept differs from the base on it alone."""
    n = parse_rows(rows)[1]

    def get_max_size(differences: frozenset[int], star: list[int]) -> int:
        restrictions = {difference & sum(star) for difference in differences}
        if not restrictions.issuperset(star):
            return 0
        later = _list_points(n)[star[-1].bit_length() if star else 0 :]
        return max([len(star), *(get_max_size(differences, [*star, point]) for point in later)])

    return max(get_max_size(differences, []) for differences in _iterate_differences(rows, base))


def compute_tdim(rows: Rows, base: str | None = None) -> int:
    """The longest sequence of points where, for each, some concept differs from the base on it and
    on all later ones, and agrees with the base on all earlier ones."""
    all_points = _list_points(parse_rows(rows)[1])

    def get_max_length(consistent: list[int], steps: list[list[int]]) -> int:
        """`steps[i]` holds the concepts consistent with the i-th point of the sequence."""
        best = len(steps)
        for point in all_points:
            longer = [
                [difference for difference in step if difference & point]
                for step in [*steps, consistent]
            ]
            if all(longer):
                best = max(
                    best,
                    get_max_length(
                        [difference for difference in consistent if not difference & point], longer
                    ),
                )
        return best

    return max(
        get_max_length(list(differences), []) for differences in _iterate_differences(rows, base)
    )


def is_maximum(rows: Rows) -> bool:
    """Whether the number of concepts equals the bound of Sauer's lemma."""
    return len(rows) == sum(comb(parse_rows(rows)[1], k) for k in range(compute_vcd(rows) + 1))


def is_maximal(rows: Rows) -> bool:
    """Whether adding any concept raises the VC dimension."""
    concepts, n = parse_rows(rows)
    point_sets = list(_iterate_point_sets(n, compute_vcd(rows) + 1))
    missing_concepts = (concept for concept in range(2**n) if concept not in concepts)
    return all(
        any(_is_shattered(concepts | {new_concept}, points) for points in point_sets)
        for new_concept in missing_concepts
    )


def is_ample(rows: Rows) -> bool:
    """Whether the number of concepts equals the number of shattered sets."""
    concepts, n = parse_rows(rows)
    candidates = (
        points for size in range(compute_vcd(rows) + 1) for points in _iterate_point_sets(n, size)
    )
    return len(concepts) == sum(_is_shattered(concepts, points) for points in candidates)


def is_intersection_closed(rows: Rows) -> bool:
    concepts, _ = parse_rows(rows)
    return all(first & other in concepts for first, other in combinations(concepts, 2))


def is_down_closed(rows: Rows) -> bool:
    concepts, n = parse_rows(rows)
    return all(concept & ~point in concepts for concept in concepts for point in _list_points(n))


def is_uniform(rows: Rows, size: int) -> bool:
    return all(row.count("1") == size for row in rows)
