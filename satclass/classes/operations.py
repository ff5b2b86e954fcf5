"""New classes from old ones."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce
from operator import mul, or_
from typing import Any

import numpy as np

from satclass.classes.limits import MAX_GROUP_POINTS
from satclass.errors import BadInput, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction
from satclass.model.matrix_conversion import pack_rows, require_size
from satclass.symmetry.group import NAMED_GROUPS, Group
from satclass.symmetry.permutation import compute_orbit_minima, iterate_closure

Images = Sequence[int]


def product(*factors: Any) -> ConceptClass:
    """Return the Cartesian product, on the disjoint union of the points. vcd, tsmin and rtd add.

    Args:
        *factors: One or more classes.

    Returns:
        The product. That of constructions is a construction.

    Raises:
        BadInput: There is no class.
        TooLarge: The product exceeds the size limits.

    >>> product(["0", "1"], ["00", "11"]).rows
    ['000', '011', '100', '111']
    """
    if not factors:
        raise BadInput("a product needs at least one class")
    if all(isinstance(factor, Construction) for factor in factors):
        return reduce(mul, factors)
    classes = [ConceptClass.from_any(factor) for factor in factors]
    require_size(reduce(mul, map(len, classes)), sum(factor.points for factor in classes))
    return reduce(mul, classes)


def union(*members: Any) -> ConceptClass:
    """Return the concepts of all the classes, which must be on the same points.

    Args:
        *members: One or more classes. Columns are matched by name if every class names them, and
            otherwise by position.

    Returns:
        The union, in the order of first occurrence. That of constructions is a construction.

    Raises:
        BadInput: There is no class, or their points differ.
        TooLarge: The union exceeds the size limits.

    >>> union(["00", "01"], ["01", "11"]).rows
    ['00', '01', '11']
    """
    if not members:
        raise BadInput("a union needs at least one class")
    if all(isinstance(member, Construction) for member in members):
        return reduce(or_, members)
    classes = [ConceptClass.from_any(member) for member in members]
    require_size(sum(map(len, classes)), classes[0].points)
    return ConceptClass(
        np.vstack([align_points(member, classes[0]).matrix for member in classes]),
        column_names=classes[0].given_column_names,
    )


def align_points(concepts: ConceptClass, reference: ConceptClass) -> ConceptClass:
    """Return `concepts` with its columns in the order of `reference`, if both have names."""
    if concepts.points != reference.points:
        raise BadInput(f"the classes have {reference.points} and {concepts.points} points")
    if concepts.given_column_names and reference.given_column_names:
        return restrict(concepts, reference.given_column_names)
    return concepts


def dual(concepts: Any) -> ConceptClass:
    """Return the dual class, whose matrix is the transpose.

    Args:
        concepts: A class, or anything that `ConceptClass` accepts.

    Returns:
        A class with a concept for each distinct column, and a point for each concept.

    Raises:
        BadInput: `concepts` is not a class.

    >>> dual(["001", "011"]).rows
    ['00', '01', '11']
    """
    input_class = ConceptClass.from_any(concepts)
    return ConceptClass(
        input_class.matrix.T, input_class.given_column_names, input_class.given_row_names
    )


def restrict(
    concepts: Any, points: Iterable[Any] | None = None, where: Mapping[Any, int] | None = None
) -> ConceptClass:
    """Return the concepts that have the labels in `where`, projected onto `points`.

    Args:
        concepts: A class, or anything that `ConceptClass` accepts.
        points: Names, or positions from 1, in the order of the result; by default all points.
        where: The required label of some points.

    Returns:
        The restricted class, with its row and column names.

    Raises:
        BadInput: A point does not exist, a label is not 0 or 1, or no concept matches.

    >>> restrict(["000", "011", "101"], points=[1, 2], where={3: 1}).rows
    ['01', '10']
    """
    input_class = ConceptClass.from_any(concepts)
    where = where or {}
    if any(label not in (0, 1) for label in where.values()):
        raise BadInput(f"each label in `where` must be 0 or 1, got {dict(where)}")
    agree = input_class.matrix[:, find_columns(input_class, where)] == list(where.values())
    rows = np.flatnonzero(agree.all(axis=1))
    if not rows.size:
        raise BadInput(f"no concept has the labels {dict(where)}, and a class cannot be empty")
    columns = range(input_class.points) if points is None else find_columns(input_class, points)
    return select_submatrix(input_class, rows.tolist(), columns)


def select_submatrix(
    input_class: ConceptClass, rows: Sequence[int], columns: Sequence[int]
) -> ConceptClass:
    """Return the `rows` and `columns`, indexed from 0, with their explicit names."""
    return ConceptClass(
        input_class.matrix[list(rows)][:, list(columns)],
        input_class.given_row_names and [input_class.given_row_names[row] for row in rows],
        input_class.given_column_names
        and [input_class.given_column_names[column] for column in columns],
    )


def find_columns(input_class: ConceptClass, points: Iterable[Any]) -> list[int]:
    """Return the column indices of `points`, which are names, or positions from 1."""
    by_name = {name: column for column, name in enumerate(input_class.column_names)}
    columns = []
    for point in points:
        if point in by_name:
            columns.append(by_name[point])
        elif isinstance(point, int | np.integer) and 1 <= point <= input_class.points:
            columns.append(int(point) - 1)
        else:
            first, last = input_class.column_names[0], input_class.column_names[-1]
            raise BadInput(f"there is no point {point!r}: the points are {first!r} to {last!r}")
    return columns


def closure(concepts: Any, group: str | Group) -> ConceptClass:
    """Return all images of the concepts under a group.

    Args:
        concepts: A class, or anything that `ConceptClass` accepts.
        group: Names or generators, in the syntax of --symmetry.

    Returns:
        The smallest invariant class that contains `concepts`, with sorted rows.

    Raises:
        BadInput: `group` is invalid, or acts on another number of points.
        TooLarge: The closure exceeds the size limits.

    >>> closure(["001"], "rotation").rows
    ['001', '010', '100']
    """
    input_class = ConceptClass.from_any(concepts)
    point_count = input_class.points

    def map_rows(images: np.ndarray, rows: set[bytes]) -> set[bytes]:
        return set(pack_rows(permute_columns(_unpack_rows(rows, point_count), images)))

    maps = [partial(map_rows, images) for images in parse_generators(group, point_count)]
    rows: list[bytes] = []
    for part in iterate_closure(pack_rows(input_class.matrix), maps):
        rows += part
        require_size(len(rows), point_count)
    matrix = _unpack_rows(sorted(rows), point_count)
    return ConceptClass(matrix, None, input_class.given_column_names)


def _unpack_rows(keys: Iterable[bytes], point_count: int) -> np.ndarray:
    packed = np.frombuffer(b"".join(keys), dtype=np.uint8).reshape(-1, -(-point_count // 8))
    return np.unpackbits(packed, axis=1, count=point_count)


def parse_generators(group: str | Group, point_count: int) -> list[np.ndarray]:
    """Return each generator as the signed images of the points."""
    if isinstance(group, str):
        if group.strip().lower() in NAMED_GROUPS:
            return list(map(np.array, NAMED_GROUPS[group.strip().lower()](point_count)))
        if point_count > MAX_GROUP_POINTS:
            raise TooLarge(f"above {MAX_GROUP_POINTS} points, a group must be a single name")
        group = Group.parse(group, point_count)
    if group.point_count != point_count:
        raise BadInput(
            f"the group acts on {group.point_count} points, and the class has {point_count}"
        )
    return [np.array(generator.images) for generator in group.generators]


def permute_columns(matrix: np.ndarray, images: Images | np.ndarray) -> np.ndarray:
    """Return the rows after point i is mapped to `images[i - 1]`, and flipped if it is negative."""
    signed = np.asarray(images)
    sources = np.empty_like(signed)
    sources[abs(signed) - 1] = np.arange(len(signed))
    return (matrix ^ (signed < 0)).take(sources, axis=1)


def list_row_orbits(
    input_class: ConceptClass, generators: Iterable[Images | np.ndarray]
) -> list[list[int]]:
    """Return the row indices of each orbit, in breadth-first order, so rotations are adjacent."""
    indices = {key: row for row, key in enumerate(pack_rows(input_class.matrix))}
    try:
        permutations = [
            [indices[key] for key in pack_rows(permute_columns(input_class.matrix, images))]
            for images in generators
        ]
    except KeyError:
        raise BadInput("the group does not map the class onto itself") from None

    def map_rows(permutation: list[int], rows: set[int]) -> set[int]:
        return {permutation[row] for row in rows}

    maps = [partial(map_rows, permutation) for permutation in permutations]
    minima = compute_orbit_minima(len(indices), map(np.array, permutations))
    return [
        [row for part in iterate_closure([first_row], maps) for row in sorted(part)]
        for first_row in np.unique(minima).tolist()
    ]
