"""Evaluation of the conditions of `measure --expect` on proven bounds."""

from collections.abc import Iterable, Mapping

from satclass.measures.api import MeasureRequest
from satclass.measures.measurement import Measurement
from satclass.model.conditions import (
    POINTS,
    Condition,
    Expression,
    Property,
    list_measures,
    list_properties,
    negate,
)
from satclass.model.evaluation import Bounds, decide_condition


def list_requests(conditions: Iterable[Condition]) -> list[MeasureRequest]:
    """Return the distinct measures and properties that occur in `conditions`."""
    conditions = list(conditions)
    return [*list_measures(*conditions), *list_properties(*conditions)]


def evaluate_condition(
    condition: Condition, results: Mapping[str, Measurement], point_count: int
) -> bool | None:
    """Return whether `condition` holds, or None if the bounds do not decide it.

    `results` is keyed by `str(request)` for each request of `list_requests`.
    """

    def get_bounds(leaf: Expression) -> Bounds:
        if leaf == POINTS:
            return point_count, point_count
        if isinstance(leaf, Property) and str(leaf) not in results:
            negation = results[str(negate(leaf))]
            return 1 - negation.upper, 1 - negation.lower
        return results[str(leaf)].lower, results[str(leaf)].upper

    return decide_condition(condition, get_bounds)
