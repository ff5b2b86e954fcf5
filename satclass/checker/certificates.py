"""Checks of certificates, whose formats are in docs/measures.md.

Each `check_*` function returns the bound that the certificate proves, or raises CheckError.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from .definitions import compute_tsmin
from .errors import CheckError

Certificate = Mapping[str, Any]


class NamedClass:
    """A class whose concepts and points are addressed by name."""

    def __init__(self, rows: Mapping[str, str], points: Sequence[str]) -> None:
        self.rows = rows
        self.point_index = {name: index for index, name in enumerate(points)}

    def get_labels(self, concept: str, points: Sequence[str]) -> str:
        row = self.rows[concept]
        return "".join([row[self.point_index[name]] for name in points])

    def get_point_set(self, points: Sequence[str]) -> int:
        """Return `points` as an integer, with point 1 as its highest bit."""
        return sum({1 << len(self.point_index) - 1 - self.point_index[name] for name in points})

    def parse_labelling(self, row: str) -> int:
        is_valid = len(row) == len(self.point_index) and set(row) <= set("01")
        check_condition(is_valid, f"expected {len(self.point_index)} bits, got {row!r}")
        return int(row, 2)

    def list_differing(self, labelling: str) -> list[int]:
        """Return, for each point, the bit set of concepts that differ from `labelling` on it."""
        self.parse_labelling(labelling)
        all_concepts = (1 << len(self.rows)) - 1
        columns = (int("".join(column), 2) for column in zip(*self.rows.values(), strict=True))
        return [
            ones ^ all_concepts * int(label) for ones, label in zip(columns, labelling, strict=True)
        ]

    def iterate_consistent(self, order: Sequence[str], sets: Certificate) -> Iterator[int]:
        """For each concept in `order`, yield the others that agree with it on `sets[concept]`.

        They are yielded as a bit set, in which bit i stands for `order[i]`.
        """
        text = "".join(self.rows[name] for name in reversed(order))
        all_concepts = (1 << len(order)) - 1

        @cache
        def select_concepts(column: int, label: str) -> int:
            ones = int(text[column :: len(self.point_index)], 2)
            return ones if label == "1" else ones ^ all_concepts

        for index, concept in enumerate(order):
            consistent = all_concepts ^ 1 << index
            for column in map(self.point_index.__getitem__, sets[concept]):
                consistent &= select_concepts(column, self.rows[concept][column])
            yield consistent


def check_condition(condition: bool, message: str) -> None:
    if not condition:
        raise CheckError(message)


def check_patterns(concepts: NamedClass, certificate: Certificate, size: int) -> int:
    points = certificate["points"]
    check_condition(len(points) <= size, f"expected at most {size} points, got {len(points)}")
    return len({concepts.get_labels(name, points) for name in certificate["concepts"]})


def check_vcd(concepts: NamedClass, certificate: Certificate) -> int:
    size = len(certificate["points"])
    pattern_count = check_patterns(concepts, certificate, size)
    check_condition(pattern_count == 2**size, "the points are not shattered")
    return size


def check_dual_vcd(concepts: NamedClass, certificate: Certificate) -> int:
    rows = [concepts.get_labels(name, certificate["points"]) for name in certificate["concepts"]]
    columns = {tuple(row[index] for row in rows) for index in range(len(certificate["points"]))}
    check_condition(len(columns) == 2 ** len(rows), "the concepts are not shattered")
    return len(rows)


def check_tsmin(concepts: NamedClass, certificate: Certificate) -> int:
    concept, points = certificate["concept"], certificate["points"]
    order = [concept, *(name for name in concepts.rows if name != concept)]
    consistent = next(concepts.iterate_consistent(order, {concept: points}))
    check_condition(not consistent, f"the points are not a teaching set of {concept}")
    return len(points)


def _check_teacher(
    concepts: NamedClass,
    sets: Certificate,
    order: Sequence[str],
    is_valid: Callable[[int, int], bool],
) -> int:
    """`is_valid` gets an index into `order`, and the concepts consistent with that one's set."""
    check_condition(sorted(order) == sorted(concepts.rows), "expected one set for each concept")
    for index, consistent in enumerate(concepts.iterate_consistent(order, sets)):
        check_condition(is_valid(index, consistent), f"invalid teaching set for {order[index]}")
    return max(len(sets[concept]) for concept in order)


def check_td(concepts: NamedClass, certificate: Certificate) -> int:
    """No other concept is consistent with a concept's set."""
    sets = certificate["teaching_sets"]
    return _check_teacher(concepts, sets, list(sets), lambda _, consistent: not consistent)


def check_rtd(concepts: NamedClass, certificate: Certificate) -> int:
    """No later concept is consistent with a concept's set."""
    sets, order = certificate["teaching_sets"], certificate["order"]
    return _check_teacher(concepts, sets, order, lambda index, consistent: not consistent >> index)


def check_nctd(concepts: NamedClass, certificate: Certificate) -> int:
    """No two concepts are consistent with each other's sets."""
    sets = certificate["teaching_sets"]
    order = list(sets)

    def has_no_clash(index: int, consistent: int) -> bool:
        while consistent >> index:
            other = order[consistent.bit_length() - 1]
            consistent ^= 1 << consistent.bit_length() - 1
            points = sets[other]
            if concepts.get_labels(order[index], points) == concepts.get_labels(other, points):
                return False
        return True

    return _check_teacher(concepts, sets, order, has_no_clash)


def check_positive_nctd(concepts: NamedClass, certificate: Certificate) -> int:
    for concept, points in certificate["teaching_sets"].items():
        is_positive = "0" not in concepts.get_labels(concept, points)
        check_condition(is_positive, f"the set of {concept} has a negative example")
    return check_nctd(concepts, certificate)


def check_projected_rtd(concepts: NamedClass, certificate: Certificate) -> int:
    """The tsmin of the concepts, restricted to the points, is recomputed."""
    points, names = certificate["points"], certificate["concepts"]
    check_condition(bool(names), "the subclass is empty")
    return compute_tsmin({"0" + concepts.get_labels(name, points) for name in names})


def check_ldim(concepts: NamedClass, certificate: Certificate) -> int:
    def get_depth(tree: Certificate, points: list[str], labels: str) -> int:
        if "concept" in tree:
            is_consistent = concepts.get_labels(tree["concept"], points) == labels
            check_condition(is_consistent, f"{tree['concept']} is inconsistent with its path")
            return len(points)
        path = [*points, tree["point"]]
        return min(get_depth(tree[label], path, labels + label) for label in "01")

    return get_depth(certificate["tree"], [], "")


def _check_sequence(
    concepts: NamedClass, certificate: Certificate, expected_base: str | None, later_pattern: str
) -> int:
    """Concept i differs from the base on point i, and on no earlier point.

    On later points it must differ ("1"), must agree ("0"), or is unconstrained ("*").
    """
    points, names, base = certificate["points"], certificate["concepts"], certificate["base"]
    is_base_valid = base == expected_base if expected_base else base in concepts.rows.values()
    check_condition(is_base_valid, f"invalid base {base}")
    check_condition(len(points) == len(names), "expected one concept for each point")
    bits = [1 << len(base) - 1 - concepts.point_index[point] for point in points]
    later_points = all_points = sum(set(bits))
    check_condition(all_points.bit_count() == len(points), "a point is repeated")
    for bit, name in zip(bits, names, strict=True):
        difference = (int(concepts.rows[name], 2) ^ int(base, 2)) & all_points
        later_points ^= bit
        expected = bit | later_points & {"*": difference, "0": 0, "1": all_points}[later_pattern]
        check_condition(difference == expected, f"{name} has the wrong labels on the sequence")
    return len(points)


def check_edim(concepts: NamedClass, certificate: Certificate, base: str | None = None) -> int:
    return _check_sequence(concepts, certificate, base, "*")


def check_sdim(concepts: NamedClass, certificate: Certificate, base: str | None = None) -> int:
    return _check_sequence(concepts, certificate, base, "0")


def check_tdim(concepts: NamedClass, certificate: Certificate, base: str | None = None) -> int:
    return _check_sequence(concepts, certificate, base, "1")
