"""Classes up to reordering the points and, unless `flips` is false, flipping labels of points."""

from collections.abc import Collection, Hashable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from satclass.classes.bliss import ColumnGraph, create_images
from satclass.classes.limits import MAX_GROUP_POINTS
from satclass.errors import BadInput, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.matrix_conversion import convert_to_matrix, pack_rows
from satclass.symmetry.group import Group
from satclass.symmetry.permutation import SignedPermutation

MarkedSets = Sequence[Collection[str]]


class _CanonicalForm:
    """The rows of a class and of the marked sets, with the points in canonical order."""

    def __init__(self, concepts: Any, flips: bool, marked: MarkedSets = ()) -> None:
        input_class = ConceptClass.from_any(concepts)
        matrix = input_class.matrix
        #: For each row, a bit for the class and one for each marked set that contains it.
        self.memberships = [1] * len(input_class)
        if marked:
            memberships = dict.fromkeys(input_class.rows, 1)
            for bit, rows in enumerate(marked, 1):
                for row in rows:
                    if len(row) != input_class.points:
                        raise BadInput(
                            f"the marked row {row} does not have {input_class.points} labels"
                        )
                    memberships[row] = memberships.get(row, 0) | 1 << bit
            matrix, self.memberships = (
                convert_to_matrix(list(memberships)),
                list(memberships.values()),
            )
        colors = {membership: rank for rank, membership in enumerate(sorted(set(self.memberships)))}
        graph = ColumnGraph(matrix, [colors[membership] for membership in self.memberships], flips)
        self.points = graph.list_canonical_points()
        signed = np.array(self.points)
        self.matrix = matrix.take(abs(signed) - 1, axis=1) ^ (signed < 0)

    def get_key(self) -> Hashable:
        rows = pack_rows(self.matrix)
        return len(self.points), *zip(
            *sorted(zip(rows, self.memberships, strict=True)), strict=True
        )


def canonical(concepts: Any, flips: bool = True, marked: MarkedSets = ()) -> ConceptClass:
    """Return the canonical form of a class, which all isomorphic classes share.

    Args:
        concepts: A class, or anything that `ConceptClass` accepts.
        flips: Whether an isomorphism may flip the labels of a point.
        marked: Sets of rows that an isomorphism must also preserve.

    Returns:
        An isomorphic class with sorted rows.

    Raises:
        BadInput: An argument is not a class.
        TooLarge: A class exceeds the size limit of the graph.

    >>> canonical(["01", "11"]) == canonical(["00", "01"])
    True
    """
    form = _CanonicalForm(concepts, flips, marked)
    members = (row for row, memberships in enumerate(form.memberships) if memberships & 1)
    return ConceptClass(form.matrix[sorted(members, key=pack_rows(form.matrix).__getitem__)])


def get_canonical_key(concepts: Any, flips: bool = True, marked: MarkedSets = ()) -> Hashable:
    """Return a key that is equal exactly for isomorphic classes with corresponding `marked` sets.

    A marked set contains bit strings, which need not be concepts.
    """
    return _CanonicalForm(concepts, flips, marked).get_key()


def find_isomorphism(one: Any, other: Any, flips: bool = True) -> list[int] | None:
    """Return the image in `other` of each point of `one` (negative if flipped), or None."""
    one, other = ConceptClass.from_any(one), ConceptClass.from_any(other)
    if one.matrix.shape != other.matrix.shape:
        return None
    source, target = _CanonicalForm(one, flips), _CanonicalForm(other, flips)
    if source.get_key() != target.get_key():
        return None
    return create_images(list(zip(source.points, target.points, strict=True)), one.points)


def isomorphic(one: Any, other: Any, flips: bool = True) -> bool:
    """Return whether a signed permutation of the points maps one class onto the other.

    Args:
        one: A class, or anything that `ConceptClass` accepts.
        other: The second class.
        flips: Whether an isomorphism may flip the labels of a point.

    Returns:
        True if the classes are isomorphic.

    Raises:
        BadInput: An argument is not a class.
        TooLarge: A class exceeds the size limit of the graph.

    >>> isomorphic(["00", "01"], ["11", "01"])
    True
    """
    return find_isomorphism(one, other, flips) is not None


class Automorphisms:
    """The signed permutations of the points that map a class onto itself."""

    def __init__(self, concepts: ConceptClass, flips: bool) -> None:
        self.points = concepts.points
        self._graph = ColumnGraph(concepts.matrix, [0] * len(concepts), flips)

    @cached_property
    def order(self) -> int:
        return self._graph.count_automorphisms()

    @cached_property
    def generators(self) -> list[list[int]]:
        """Each sends point i to its entry i - 1, with the label flipped if that is negative."""
        return self._graph.list_generators()

    def cycles(self) -> list[str]:
        """The generators as `--symmetry` and `--close` read them, such as "(1,2)(3,-3)"."""
        return list(map(_format_cycles, self.generators))

    def __repr__(self) -> str:
        return f"<Automorphisms: order {Decimal(self.order)}>"  # str() refuses a long number.

    @cached_property
    def group(self) -> Group:
        """The group as a search takes it. On more points, use `generators`."""
        if self.points > MAX_GROUP_POINTS:
            raise TooLarge(f"a Group has at most {MAX_GROUP_POINTS} points, got {self.points}")
        return Group(self.points, tuple(map(SignedPermutation.from_images, self.generators)))


def _format_cycles(images: list[int]) -> str:
    remaining = {point: image for point, image in enumerate(images, 1) if point != image}
    cycles = []
    for start in list(remaining):
        if start in remaining:
            cycle = [start]
            while (image := remaining[abs(cycle[-1])] * (1 if cycle[-1] > 0 else -1)) != start:
                cycle.append(image)
            for point in set(map(abs, cycle)):
                del remaining[point]
            cycles.append(f"({','.join(map(str, cycle))})")
    return "".join(cycles)


def automorphisms(concepts: Any, flips: bool = True) -> Automorphisms:
    """Return the group of signed permutations that map a class onto itself.

    Args:
        concepts: A class, or anything that `ConceptClass` accepts.
        flips: Whether an isomorphism may flip the labels of a point.

    Returns:
        The group, with its `order` and `generators`.

    Raises:
        BadInput: An argument is not a class.
        TooLarge: A class exceeds the size limit of the graph.

    >>> automorphisms(["00", "01", "10", "11"]).order
    8
    """
    return Automorphisms(ConceptClass.from_any(concepts), flips)
