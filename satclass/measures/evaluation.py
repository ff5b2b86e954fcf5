"""Values without certificates and with little overhead, for evaluating a solver's candidates."""

from math import inf

from satclass.measures.anytime import limit_steps
from satclass.measures.registry import get_algorithm
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef


def evaluate(concepts: ConceptClass, ref: MeasureRef) -> int:
    """Return the exact value."""
    return get_algorithm(ref).compute_value(concepts, ref)


def reaches(concepts: ConceptClass, ref: MeasureRef, bound: int, max_steps: float = inf) -> bool:
    """Return whether the value is at least `bound`.

    Raises:
        TimeoutError: the search took more than `max_steps` steps. The clock has no effect on this.
    """
    with limit_steps(max_steps):
        return get_algorithm(ref).is_at_least(concepts, ref, bound)


def find_witness_points(
    concepts: ConceptClass, ref: MeasureRef, bound: int
) -> tuple[int, ...] | None:
    """Return indices of points on which the value is still >= `bound`; None if it is below."""
    points = get_algorithm(ref).find_witness_points(concepts, ref, bound) if bound > 0 else ()
    return None if points is None else tuple(sorted(set(points)))
