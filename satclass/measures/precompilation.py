"""Compiling the kernels of later measures on another core, while the first one is compiled."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from satclass.measures import tuning
from satclass.measures.anytime import get_deadline
from satclass.measures.registry import get_algorithm
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef, Property
from satclass.util import jit
from satclass.util.process import count_cores


def precompile_measures(
    concepts: ConceptClass, later_requests: Sequence[MeasureRef | Property]
) -> AbstractContextManager[None]:
    """Return a context in which a cache miss starts to compile what `later_requests` will need.

    A kernel's types depend on the class, so each search runs until it asks for its kernel.
    """
    refs = [
        request
        for request in later_requests
        if isinstance(request, MeasureRef) and get_algorithm(request).uses_kernel
    ]
    if not refs or count_cores() == 1 or concepts.label_count > tuning.MAX_PRECOMPILATION_CELLS:
        return nullcontext()

    def start_searches() -> None:
        # Last first, so that the two processes do not wait for the same kernel.
        for ref in reversed(refs):
            deadline = get_deadline(tuning.PRECOMPILATION_SEARCH_SECONDS)
            get_algorithm(ref).compute_bounds(concepts, ref, deadline, is_probe=True)

    return jit.precompile_on_cache_miss(start_searches)
