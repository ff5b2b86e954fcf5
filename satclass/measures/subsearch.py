"""Searches on the class as given, and searches that another search runs as a step."""

from typing import Self, TypeVar

import numpy as np

from satclass.measures.anytime import check_deadline
from satclass.measures.base import Search
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

SearchType = TypeVar("SearchType", bound=Search)


class UnreducedSearch(Search):
    """A search whose value or witness depends on constant points, repeated points or labels."""

    @classmethod
    def create_searches(cls, concepts: ConceptClass, ref: MeasureRef) -> list[Self]:
        row_indices, column_indices = map(np.arange, concepts.matrix.shape)
        flipped = np.zeros(concepts.points, np.uint8)
        return [cls(ReducedMatrix(concepts.matrix, column_indices, flipped, row_indices, False))]


def create_subsearch(
    search_type: type[SearchType], matrix: np.ndarray, deadline: float, base: str | None = None
) -> SearchType:
    """Return a search, not yet run, on `matrix`, whose rows must be distinct."""
    check_deadline(deadline)
    search = search_type(ReducedMatrix.from_matrix(matrix, base))
    search.deadline = deadline
    return search


def decide_bound(search: Search, bound: int) -> bool:
    """Return whether the value of `search` is at least `bound`."""
    if search.lower < bound <= search.upper:
        search.test_bound(bound)
    return search.lower >= bound
