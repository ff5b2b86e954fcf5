"""The signed permutations that preserve a question. See encodings/symmetry.md."""

from collections.abc import Iterator
from itertools import combinations, product
from math import gcd

from satclass.model.question import Question
from satclass.symmetry.permutation import SignedPermutation


def is_symmetry(question: Question, symmetry: SignedPermutation) -> bool:
    """Return whether `symmetry` maps every witness of `question` to a witness."""
    specs = [measure.spec for measure in question.measures]
    if not all(spec.invariant or spec.depends_on_labels for spec in specs):
        return False
    if symmetry.flips_labels and question.depends_on_labels:
        return False
    for rows in question.marked_row_sets:
        codes = {int(row, 2) for row in rows}
        if set(symmetry.map_concepts(list(codes)).tolist()) != codes:
            return False
    return question.group.is_normalized_by(symmetry)


def ignores_redundant_points(question: Question) -> bool:
    """Return whether a witness remains one when a duplicate point is made constant and moved."""
    is_eligible = not (question.properties or question.is_enumerating)
    is_eligible &= all(measure.spec.ignores_redundant_points for measure in question.measures)
    return is_eligible and question.point_count >= 2 and has_all_symmetries(question)


def has_all_symmetries(question: Question) -> bool:
    """Return whether `question` has no group, and every signed permutation preserves it."""
    return question.group.is_trivial and all(
        is_symmetry(question, generator)
        for generator in list_adjacent_generators(question.point_count)
    )


def list_breakable_symmetries(question: Question) -> list[SignedPermutation]:
    """Return the symmetries of `question` for which lex-leader constraints are added."""
    candidates = list(_iterate_flips_and_swaps(question.point_count))
    if not question.group.is_trivial:
        group_elements = question.group.elements or frozenset()
        candidates += _iterate_multipliers(question.point_count)
        candidates = [
            symmetry
            for symmetry in dict.fromkeys(candidates)
            if symmetry.slots not in group_elements
        ]
    return [symmetry for symmetry in candidates if is_symmetry(question, symmetry)]


def list_adjacent_generators(point_count: int) -> list[SignedPermutation]:
    """Return the flips, and the swaps of adjacent points with or without flipping both."""
    mappings = [{point: -point} for point in range(1, point_count + 1)]
    for point, sign in product(range(1, point_count), (1, -1)):
        mappings.append({point: sign * (point + 1), point + 1: sign * point})
    return [SignedPermutation.from_mapping(point_count, mapping) for mapping in mappings]


def _iterate_flips_and_swaps(point_count: int) -> Iterator[SignedPermutation]:
    """Yield each flip, and each swap of two points with each choice of signs."""
    for point in range(1, point_count + 1):
        yield SignedPermutation.from_mapping(point_count, {point: -point})
    for (first_point, second_point), (sign, second_sign) in product(
        combinations(range(1, point_count + 1), 2), product((1, -1), repeat=2)
    ):
        yield SignedPermutation.from_mapping(
            point_count, {first_point: sign * second_point, second_point: second_sign * first_point}
        )


def _iterate_multipliers(point_count: int) -> Iterator[SignedPermutation]:
    """Yield the multiplications modulo `point_count`, with and without complementing.

    They normalize the rotation group.
    """
    for factor, sign in product(range(1, point_count + 1), (1, -1)):
        if gcd(factor, point_count) == 1:
            images = [sign * (factor * point % point_count + 1) for point in range(point_count)]
            yield SignedPermutation.from_images(images)
