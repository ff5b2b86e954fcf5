"""Definitions and certificate checks for the measures of the one-inclusion graph.

Its vertices are the concepts, and two are adjacent if they differ on exactly one point.
"""

from collections.abc import Iterable
from functools import cache

from .certificates import Certificate, NamedClass, check_condition
from .definitions import Rows, parse_rows
from .samples import list_points


def _get_directions(concept: int, concepts: frozenset[int], n: int) -> int:
    """Return the set of points on which `concept` has a neighbor."""
    return sum(1 << index for index in range(n) if concept ^ 1 << index in concepts)


def _list_degrees(rows: Rows) -> list[int]:
    concepts, n = parse_rows(rows)
    return [_get_directions(concept, concepts, n).bit_count() for concept in concepts]


def _contains_subcube(concepts: frozenset[int], concept: int, free_points: int) -> bool:
    vertices = [concept]
    for point in list_points(free_points):
        vertices += [vertex ^ point for vertex in vertices]
        if not concepts.issuperset(vertices):
            return False
    return True


def compute_max_degree(rows: Rows) -> int:
    return max(_list_degrees(rows))


def compute_min_degree(rows: Rows) -> int:
    return min(_list_degrees(rows))


def compute_degeneracy(rows: Rows) -> int:
    """The least k such that removing concepts with at most k neighbors empties the class."""
    concepts, n = parse_rows(rows)
    degree = 0
    while concepts:
        removed = {c for c in concepts if _get_directions(c, concepts, n).bit_count() <= degree}
        concepts -= removed
        degree += not removed
    return degree


def compute_strong_vcd(rows: Rows) -> int:
    """The dimension of the largest subcube inside the class."""
    concepts, n = parse_rows(rows)

    def get_max_dimension(anchors: frozenset[int], point_count: int) -> int:
        """Each anchor stands for a subcube. Only the first `point_count` points may be freed."""
        best = 0
        for index in reversed(range(point_count)):
            paired = frozenset(a for a in anchors if a >> index & 1 and a ^ 1 << index in anchors)
            if best <= index and len(paired) >= 2**best:
                best = max(best, 1 + get_max_dimension(paired, index))
        return best

    return get_max_dimension(concepts, n)


def _count_corners(rows: Rows, candidates: Iterable[str]) -> int:
    """Each edge lies in a maximal subcube, so a concept's only one must span all of its edges."""
    concepts, n = parse_rows(rows)

    @cache
    def is_inside(anchor: int, free_points: int) -> bool:
        return _contains_subcube(concepts, anchor, free_points)

    directions = {c: _get_directions(c, concepts, n) for c in (int(row, 2) for row in candidates)}
    return sum(is_inside(concept | points, points) for concept, points in directions.items())


def count_corners(rows: Rows) -> int:
    """The number of concepts that lie in exactly one maximal subcube of the class."""
    return _count_corners(rows, rows)


def check_degree(concepts: NamedClass, certificate: Certificate) -> int:
    """The points are exactly those on which the concept has a neighbor."""
    codes, n = parse_rows(concepts.rows.values())
    directions = _get_directions(int(concepts.rows[certificate["concept"]], 2), codes, n)
    is_equal = directions == concepts.get_point_set(certificate["points"])
    check_condition(is_equal, "the points are not those of the concept's neighbors")
    return directions.bit_count()


def check_degeneracy(concepts: NamedClass, certificate: Certificate) -> int:
    check_condition(bool(certificate["concepts"]), "the subclass is empty")
    return compute_min_degree([concepts.rows[name] for name in certificate["concepts"]])


def check_strong_vcd(concepts: NamedClass, certificate: Certificate) -> int:
    concept = int(concepts.rows[certificate["concept"]], 2)
    points = concepts.get_point_set(certificate["points"])
    is_inside = _contains_subcube(parse_rows(concepts.rows.values())[0], concept, points)
    check_condition(is_inside, "the subcube is not inside the class")
    return points.bit_count()


def check_corners(concepts: NamedClass, certificate: Certificate) -> int:
    corners = [concepts.rows[name] for name in certificate["concepts"]]
    count = _count_corners(concepts.rows.values(), corners)
    check_condition(count == len(corners), "a listed concept is repeated, or is not a corner")
    return count
