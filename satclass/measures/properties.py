"""Maximum, maximal, ample, intersection-closed, down-closed and uniform classes."""

from collections.abc import Callable, Iterator
from math import comb
from typing import Any

import numpy as np

from satclass.measures import bitset
from satclass.measures.anytime import check_deadline
from satclass.measures.measurement import Measurement
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sat_slices import solve_slice
from satclass.measures.vc import VcDimension
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import Property
from satclass.solvers.sliced import SlicedSolver

#: Why a class lacks a property, with a "summary" text; None if it has the property.
Counterexample = dict[str, Any] | None


def decide_property(concepts: ConceptClass, request: Property, deadline: float) -> Measurement:
    try:
        size = [] if request.size is None else [request.size]
        counterexample = REFUTERS[request.name](concepts, deadline, *size)
    except TimeoutError:
        return Measurement(False, True)
    is_satisfied = (counterexample is None) != request.negated
    side = "lower" if is_satisfied else "upper"
    return Measurement(
        is_satisfied, is_satisfied, counterexample and {"shows": side, **counterexample}
    )


def _refute_uniform(concepts: ConceptClass, deadline: float, size: int) -> Counterexample:
    weights = concepts.matrix.sum(axis=1)
    if (weights == size).all():
        return None
    index = int((weights != size).argmax())
    name = concepts.row_names[index]
    return {"concepts": [name], "summary": f"concept {name} has weight {weights[index]}"}


def _refute_intersection_closed(concepts: ConceptClass, deadline: float) -> Counterexample:
    """Only a concept that is not an intersection of larger ones need be tried against the rest."""
    names = dict(zip(concepts.codes, concepts.row_names, strict=True))
    generated: set[int] = set()
    for code in sorted(names, key=int.bit_count, reverse=True):
        if code in generated:
            continue
        check_deadline(deadline)
        meets = {code & other for other in generated}
        if not meets <= names.keys():
            other = next(item for item in names if code & item not in names)
            summary = f"the intersection of concepts {names[code]} and {names[other]} is missing"
            return {"concepts": [names[code], names[other]], "summary": summary}
        generated |= meets | {code}
    return None


def _refute_down_closed(concepts: ConceptClass, deadline: float) -> Counterexample:
    codes = set(concepts.codes)
    for code, name in zip(concepts.codes, concepts.row_names, strict=True):
        check_deadline(deadline)
        for bit in bitset.iterate_bits(code):
            if code ^ 1 << bit not in codes:
                point = concepts.column_names[-1 - bit]
                return {"concepts": [name], "summary": f"concept {name} less {point} is missing"}
    return None


def _list_cube_sizes(concepts: ConceptClass, deadline: float) -> list[int]:
    """The size of each set of points along which the class contains a whole cube."""
    upwards: dict[int, list[int]] = {code: [] for code in concepts.codes}
    for code in concepts.codes:
        check_deadline(deadline)
        for index in bitset.iterate_bits(code):
            if code ^ 1 << index in upwards:
                upwards[code ^ 1 << index].append(index)
    sizes = []
    stack = [(set(upwards), -1, 0)]  # the cubes' lowest corners, their last point, their size
    while stack:
        check_deadline(deadline)
        corners, last, size = stack.pop()
        sizes.append(size)
        larger: dict[int, set[int]] = {}
        for corner in corners:
            for index in upwards[corner]:
                if index > last and corner | 1 << index in corners:
                    larger.setdefault(index, set()).add(corner)
        stack += [(item, index, size + 1) for index, item in larger.items()]
    return sizes


def _refute_ample(concepts: ConceptClass, deadline: float) -> Counterexample:
    """A class shatters as many sets as it has concepts exactly if it has cubes along so many."""
    if len(_list_cube_sizes(concepts, deadline)) == len(concepts):
        return None
    return {"summary": "it shatters more sets than it has concepts"}


def _refute_maximum(concepts: ConceptClass, deadline: float) -> Counterexample:
    """Maximum classes are ample, and an ample class's largest cube has its VC dimension."""
    sizes = _list_cube_sizes(concepts, deadline)
    sauer_bound = sum(comb(concepts.points, size) for size in range(max(sizes) + 1))
    if len(sizes) == len(concepts) == sauer_bound:
        return None
    return {"summary": "it has fewer concepts than Sauer's lemma allows"}


def _refute_maximal(concepts: ConceptClass, deadline: float) -> Counterexample:
    """A new row raises the dimension exactly if it has the one pattern missing on some set."""
    if _refute_maximum(concepts, deadline) is None:
        return None
    dimension = VcDimension(ReducedMatrix.from_matrix(concepts.matrix))
    dimension.deadline = deadline
    dimension.raise_lower_bound()
    with SlicedSolver() as solver:
        for clause in np.arange(1, concepts.points + 1) * (1 - 2 * concepts.matrix.astype(int)):
            solver.add_clause(clause.tolist())
        for clause in _generate_pattern_clauses(concepts, dimension.lower + 1, deadline):
            solver.add_clause(clause)
        while (extendable := solve_slice(solver, deadline)) is None:
            pass
        if not extendable:
            return None
        row = "".join("01"[literal > 0] for literal in solver.get_model())
    return {"row": row, "summary": f"adding {row} leaves the VC dimension at {dimension.lower}"}


def _generate_pattern_clauses(
    concepts: ConceptClass, size: int, deadline: float
) -> Iterator[list[int]]:
    """For each set of `size` points that lacks exactly one pattern, yield a clause against it."""
    columns = bitset.pack_integers(concepts.matrix.T)

    def extend_points(points: list[int], cells: list[int]) -> Iterator[list[int]]:
        check_deadline(deadline)
        remaining_count = size - len(points) - 1
        for point in range(points[-1] + 1 if points else 0, len(columns) - remaining_count):
            halves, missing_count = [], 0
            for cell in cells:
                for half in (cell & ~columns[point], cell & columns[point]):
                    halves.append(half)
                    missing_count += max(0, (1 << remaining_count) - half.bit_count())
                if missing_count > 1:
                    break
            else:
                if remaining_count:
                    yield from extend_points([*points, point], halves)
                else:
                    labels = format(halves.index(0), f"0{size}b")
                    signs = (1 - 2 * int(label) for label in labels)
                    yield [(x + 1) * sign for x, sign in zip([*points, point], signs, strict=True)]

    return extend_points([], [(1 << len(concepts)) - 1])


REFUTERS: dict[str, Callable[..., Counterexample]] = {
    "maximum": _refute_maximum,
    "maximal": _refute_maximal,
    "ample": _refute_ample,
    "intersection-closed": _refute_intersection_closed,
    "down-closed": _refute_down_closed,
    "uniform": _refute_uniform,
}
