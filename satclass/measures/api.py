"""Measures with their certificates, within a timeout."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from satclass.errors import TooLarge
from satclass.measures import properties, tuning
from satclass.measures.anytime import get_deadline, run_anytime, split_deadline
from satclass.measures.measurement import Measurement
from satclass.measures.precompilation import precompile_measures
from satclass.measures.registry import RANKS, SPARSE_MEASURES, get_algorithm
from satclass.measures.tightening import are_related, tighten_bounds
from satclass.model.concept_class import ConceptClass
from satclass.model.condition_parser import parse_conditions
from satclass.model.conditions import MeasureRef, Property
from satclass.model.function_class import FunctionClass
from satclass.model.matrix_conversion import MAX_LABELS
from satclass.model.measure_registry import PROPERTY_SPECS

MeasureRequest = MeasureRef | Property


def parse_name(text: str) -> MeasureRequest:
    """Return the measure or the property that `text` names."""
    word = re.sub("[ _]", "-", text.strip().lower())
    if re.sub("^not-|-[0-9]+$", "", word) in PROPERTY_SPECS:
        (request,) = parse_conditions(text)
        assert isinstance(request, Property)
        return request
    return MeasureRef.parse(text)


def describe_measurement(name: str, measurement: Measurement) -> str:
    """Return one line about the certificate. It states a bound only if the value is unknown."""
    certificate = measurement.certificate
    if not certificate or "summary" in certificate:
        return certificate["summary"] if certificate else ""
    description = get_algorithm(MeasureRef.parse(name)).describe_certificate(certificate)
    if measurement.value is not None:
        return description
    side = certificate["shows"]
    return f"{side} bound {getattr(measurement, side)}: {description}"


def _measure_until(
    concepts: ConceptClass, request: MeasureRequest, deadline: float, is_probe: bool = False
) -> Measurement:
    if isinstance(request, MeasureRef):
        return get_algorithm(request).measure(concepts, request, deadline, is_probe)
    return run_anytime(
        lambda: properties.decide_property(concepts, request, deadline),
        Measurement(False, True),
        deadline,
        is_small=concepts.label_count <= tuning.MAX_INLINE_CELLS,
        has_grace=not is_probe,
    )


def can_measure(concepts: ConceptClass, request: MeasureRequest) -> bool:
    """Return False if `request` needs a dense matrix and `concepts` is too large for one."""
    return concepts.label_count <= MAX_LABELS or request.name in SPARSE_MEASURES


def measure_each(
    concepts: ConceptClass, requests: Sequence[MeasureRequest], timeout: float | None
) -> Iterator[Measurement]:
    """Yield the measurement for each of `requests`. They share `timeout`, so none starves.

    An undecided measure is yielded only after those that can tighten its bounds are measured.
    """
    results = _measure_in_order(concepts, requests, timeout)
    measurements: list[Measurement] = []
    for index, request in enumerate(requests):
        measurements += islice(results, max(index + 1 - len(measurements), 0))
        if measurements[index].value is not None or not isinstance(request, MeasureRef):
            yield measurements[index]
            continue
        related = {
            other_index: other
            for other_index, other in enumerate(requests)
            if isinstance(other, MeasureRef) and are_related(request, other)
        }
        measurements += islice(results, max(max(related) + 1 - len(measurements), 0))
        others = {other: measurements[other_index] for other_index, other in related.items()}
        yield tighten_bounds(request, measurements[index], others)


def _measure_in_order(
    concepts: ConceptClass, requests: Sequence[MeasureRequest], timeout: float | None
) -> Iterator[Measurement]:
    deadline = get_deadline(timeout)
    for request in requests:
        if not can_measure(concepts, request):
            raise TooLarge(
                f"{request} needs a dense matrix, and {len(concepts):,} x {concepts.points:,} "
                f"exceeds the limit of {MAX_LABELS:,} labels: use {', '.join(SPARSE_MEASURES)}"
            )
        if isinstance(request, MeasureRef):
            # An invalid request is reported before any work.
            get_algorithm(request)
            request.get_base_row(concepts.points)
    finished: dict[int, Measurement] = {}
    # The first request needs no probe: its share depends only on the later ones.
    for index, request in enumerate(requests):
        if timeout is not None and index and request.name not in RANKS:
            probe_deadline = get_deadline(min(tuning.PROBE_SECONDS, timeout / 4 / len(requests)))
            probe = _measure_until(concepts, request, probe_deadline, is_probe=True)
            if probe.value is not None:
                finished[index] = probe
    remaining_count = len(requests) - len(finished)
    for index, request in enumerate(requests):
        if index in finished:
            yield finished.pop(index)
        else:
            later_indices = sorted(set(range(index + 1, len(requests))) - set(finished))
            with precompile_measures(concepts, [requests[later] for later in later_indices]):
                request_deadline = split_deadline(deadline, 1 / remaining_count)
                measurement = _measure_until(concepts, request, request_deadline)
            yield measurement
            remaining_count -= 1


def measure(
    concepts: Any,
    name: str,
    timeout: float | None = None,
    scale: Any = None,
    exact_scale: bool = False,
) -> Measurement:
    """Compute a measure or decide a property, with a certificate.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        name: a measure such as "vcd", "patterns-3" or "edim@zeros", or a property such as
            "ample".
        timeout: the time limit in seconds; None for no limit.
        scale: the scale of a scale-sensitive dimension, if `concepts` is a real-valued table.
        exact_scale: use only `scale`, instead of the maximum over all scales >= `scale`.

    Returns:
        The value and its certificate, or proven bounds if `timeout` is exceeded.

    Raises:
        BadInput: an argument is invalid, or `name` is a measure of a cover or of a pair.
        CheckFailed: the checker rejects the certificate.

    >>> result = measure(["100", "010", "001"], "sdim@zeros")
    >>> result.value, result.shows, result.certificate["points"]
    (3, 'lower', ['1', '2', '3'])
    """
    if scale is not None or exact_scale or isinstance(concepts, FunctionClass):
        from satclass.measures.real_valued import measure_scaled

        return measure_scaled(concepts, name, scale, exact_scale, timeout)
    return next(measure_each(ConceptClass.from_any(concepts), [parse_name(name)], timeout))
