"""Does a class, or a construction, answer a question in the form that records store?"""

import re
from collections.abc import Callable, Mapping
from itertools import product
from math import inf
from typing import Any

from .conditions import Number, evaluate_expression, list_names
from .definitions import Rows
from .errors import CheckError
from .expressions import Node, get_shape
from .lemmas import Interval, derive_bounds
from .registry import compute_value
from .samples import compute_vcd, is_cover

Question = Mapping[str, Any]
#: Functions of a class, its cover and the point count.
COVER_MEASURES: dict[str, Callable[[set[int], set[int], int], int]] = {
    "cover-size": lambda concepts, cover, point_count: len(cover),
    "cover-vcd": lambda concepts, cover, point_count: compute_vcd([cover], point_count),
    "pair-vcd": lambda concepts, cover, point_count: compute_vcd([concepts | cover], point_count),
    "pair-common-vcd": lambda concepts, cover, point_count: compute_vcd(
        [concepts, cover], point_count
    ),
}


def evaluate_condition(text: str, rows: Rows, values: dict[str, Any]) -> Any:
    """Evaluate a condition or an objective. Measures not yet in `values` are added to it."""
    other_values = {"points": len(next(iter(rows)))}
    for name in list_names(text):
        if name not in values and name != "points":
            value = compute_value(name, rows)
            (other_values if isinstance(value, bool) else values)[name] = value
    return evaluate_expression(text, other_values | values)


def _get_objective(question: Question) -> str:
    return question.get("goal", "").partition(" ")[2]


def check_witness(
    question: Question,
    rows: list[str],
    user_values: Mapping[str, Number] | None = None,
    cover: list[str] | None = None,
) -> dict[str, Any]:
    """Return the measures that the question names, and its objective.

    Raise CheckError unless the class answers the question. `user_values` holds the values of
    user-defined measures, which the checker cannot recompute.
    """
    point_count = len(rows[0]) if rows and question["points"] == "any" else question["points"]
    _check_rows("witness", rows, point_count, question)
    if not set(rows).issuperset(question["contains"]):
        raise CheckError("the witness lacks a concept that it must contain")
    values: dict[str, Any] = {"concepts": len(rows), **(user_values or {})}
    objective = _get_objective(question)
    names = list_names(" ".join([*question["conditions"], objective]))
    if cover_names := [name for name in names if name in COVER_MEASURES and name not in values]:
        _check_rows("cover", cover or [], point_count, question)
        values |= _measure_cover(rows, cover or [], cover_names)
    elif cover is not None:
        raise CheckError("the record has a cover, but the question has no condition on one")
    for condition in question["conditions"]:
        if not evaluate_condition(condition, rows, values):
            summary = ", ".join(f"{name} {value}" for name, value in values.items())
            raise CheckError(f"the witness fails {condition}: it has {summary}")
    if objective:
        values[objective] = evaluate_condition(objective, rows, values)
    return values


def _check_rows(name: str, rows: list[str], point_count: int, question: Question) -> None:
    if not rows or not all(re.fullmatch(f"[01]{{{point_count}}}", row) for row in rows):
        raise CheckError(f"the {name} is not a non-empty list of rows of {point_count} bits")
    if len(set(rows)) < len(rows):
        raise CheckError(f"the {name} repeats a row")
    for images in question["generators"]:
        if {_permute_row(row, images) for row in rows} != set(rows):
            raise CheckError(f"the {name} is not invariant under {question['symmetry']}")


def _permute_row(row: str, images: list[int]) -> str:
    """The label of point i goes to point |images[i]|, flipped if that image is negative."""
    pairs = zip(row, images, strict=True)
    labels = {abs(image): int(label) ^ (image < 0) for label, image in pairs}
    return "".join(str(labels[point]) for point in sorted(labels))


def _measure_cover(rows: Rows, cover_rows: Rows, names: list[str]) -> dict[str, int]:
    """Return the named COVER_MEASURES. Raise CheckError unless the rows are a cover or partner."""
    point_count = len(next(iter(rows)))
    concepts, cover = ({int(row, 2) for row in members} for members in (rows, cover_rows))
    if not is_cover(cover, concepts, point_count):
        raise CheckError("a minimum teaching sample agrees with no row of the cover")
    if any(name.startswith("pair-") for name in names):
        for name in ("vcd", "tsmin"):
            if compute_value(name, rows) != compute_value(name, cover_rows):
                raise CheckError(f"the classes of the pair differ in {name}")
        if concepts & cover or not is_cover(concepts, cover, point_count):
            raise CheckError("the classes of the pair share a concept, or do not cover each other")
    return {name: COVER_MEASURES[name](concepts, cover, point_count) for name in names}


def check_construction(question: Question, node: Node) -> dict[str, list[Any]]:
    """Return bounds on each measure that the question names; an infinite one is None.

    Raise CheckError unless the bounds imply every condition and determine the objective.
    """
    point_count = get_shape(node)[1]
    if question["points"] not in ("any", point_count):
        raise CheckError(f"the construction has {point_count} points, not {question['points']}")
    if question["generators"] or question["contains"] or question.get("goal") == "all":
        raise CheckError("a construction cannot be checked against symmetry, contains or all")
    if question.get("own_measures"):
        raise CheckError("a construction cannot be checked against a user-defined measure")
    objective = _get_objective(question)
    names = ["concepts", *list_names(" ".join([*question["conditions"], objective]))]
    bounds = {name: derive_bounds(node, name) for name in names if name != "points"}
    intervals: dict[str, Interval] = bounds | {"points": (point_count, point_count)}
    for condition in question["conditions"]:
        if _evaluate_on_intervals(condition, intervals) != {True}:
            raise CheckError(f"the construction is not shown to meet {condition}: it has {bounds}")
    if objective:
        values = _evaluate_on_intervals(objective, intervals)
        if len(values) != 1:
            raise CheckError(f"the lemmas do not determine the objective {objective}")
        bounds[objective] = (*values, *values)
    return {name: [low, None if high == inf else high] for name, (low, high) in bounds.items()}


def _evaluate_on_intervals(text: str, intervals: Mapping[str, Interval]) -> set[Any]:
    """Return the values of `text` at the extremes, or nothing if those need not bound it."""
    names = list_names(text)
    side = r"(\d+\*)?[a-z][a-z0-9@-]*([+-]\d+)?|-?\d+"
    is_linear = re.fullmatch(f"({side})(<=|>=|==|<|>)({side})", text) and len(names) == len(
        re.findall("[a-z][a-z0-9@-]*", text)
    )
    if not is_linear and any(intervals[name][0] != intervals[name][1] for name in names):
        return set()
    corners = product(*(intervals[name] for name in names))
    return {evaluate_expression(text, dict(zip(names, ends, strict=True))) for ends in corners}
