"""Shattered sets and teaching sets, enumerated from their definitions.

A concept or a set of points is an integer, with point 1 as its highest bit, so `concept & points`
is a restriction. Both searches skip only supersets of sets that have already failed.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import count
from operator import and_

Concepts = Collection[int]
#: A set of points, and the labels on it.
Sample = tuple[int, int]


def list_points(points: int) -> list[int]:
    """Return the one-point subsets of a set of points."""
    return [1 << index for index in range(points.bit_length()) if points >> index & 1]


def _list_columns(concepts: Sequence[int], point_count: int) -> list[tuple[int, int]]:
    """Return each point with the bitset of the concepts that label it 1."""
    text = "".join(format(concept, f"0{point_count}b") for concept in reversed(concepts))
    return [
        (1 << point_count - 1 - index, int(text[index::point_count], 2))
        for index in range(point_count)
    ]


def iterate_shattered_sets(classes: Sequence[Concepts], point_count: int) -> Iterator[int]:
    """Yield each set of points that every one of `classes` shatters."""

    def extend_shattered_set(
        points: int, cells: list[int], candidates: list[tuple[int, int]]
    ) -> Iterator[int]:
        """`cells` holds the concepts with each pattern. A further point must split them all."""
        yield points
        for cell in sorted(cells, key=int.bit_count):
            candidates = [candidate for candidate in candidates if 0 != cell & candidate[1] != cell]
        for index, (point, column) in enumerate(candidates, 1):
            halves = [half for cell in cells for half in (cell & column, cell & ~column)]
            yield from extend_shattered_set(points | point, halves, candidates[index:])

    concepts: list[int] = []
    cells = []
    for members in classes:
        cells.append((1 << len(members)) - 1 << len(concepts))
        concepts += members
    return extend_shattered_set(0, cells, _list_columns(concepts, point_count))


def compute_vcd(classes: Sequence[Concepts], point_count: int) -> int:
    """Return the size of the largest set of points that every one of `classes` shatters."""
    limit, largest = min(map(len, classes)).bit_length() - 1, 0
    for points in iterate_shattered_sets(classes, point_count):
        if (largest := max(largest, points.bit_count())) == limit:
            break
    return largest


def iterate_teaching_sets(concept: int, concepts: Concepts, max_size: int) -> Iterator[int]:
    """Yield teaching sets of at most `max_size` points, among them every minimal one."""

    def extend_teaching_set(points: int, excluded: int, differences: list[int]) -> Iterator[int]:
        """Each remaining difference belongs to a concept that still agrees on `points`."""
        if not differences:
            yield points
        elif points.bit_count() == max_size - 1:
            yield from (points | last for last in list_points(reduce(and_, differences, ~excluded)))
        elif points.bit_count() < max_size:
            for point in list_points(differences[0] & ~excluded):
                remaining = [difference for difference in differences if not difference & point]
                yield from extend_teaching_set(points | point, excluded, remaining)
                excluded |= point

    return extend_teaching_set(
        0, 0, sorted((concept ^ other for other in concepts), key=int.bit_count)[1:]
    )


def is_teachable(concept: int, concepts: Concepts, max_size: int) -> bool:
    return next(iterate_teaching_sets(concept, concepts, max_size), None) is not None


def compute_tsmin(concepts: Concepts) -> int:
    return next(size for size in count() if any(is_teachable(c, concepts, size) for c in concepts))


def list_minimum_samples(concepts: Concepts) -> list[Sample]:
    """Return every teaching set of size tsmin, with its labels."""
    size = compute_tsmin(concepts)
    return [
        (points, concept & points)
        for concept in concepts
        for points in iterate_teaching_sets(concept, concepts, size)
    ]


def iterate_uncovered(
    samples: Iterable[Sample], cover: Concepts, point_count: int
) -> Iterator[Sample]:
    """Yield the samples that agree with no row of `cover`."""
    columns = dict(_list_columns(list(cover), point_count))
    for points, labels in samples:
        agreeing = (1 << len(cover)) - 1
        for point in list_points(points):
            agreeing &= columns[point] if labels & point else ~columns[point]
        if not agreeing:
            yield points, labels


def is_cover(cover: Concepts, concepts: Concepts, point_count: int) -> bool:
    """Return whether every minimum teaching sample of `concepts` agrees with a row of `cover`."""
    uncovered = iterate_uncovered(list_minimum_samples(concepts), cover, point_count)
    return next(uncovered, None) is None
