"""Tightening the bounds that a timeout leaves, by the proved inequalities between measures."""

from collections.abc import Mapping

from satclass.errors import CheckFailed
from satclass.measures.measurement import Measurement
from satclass.model.conditions import MeasureRef
from satclass.model.relations import is_at_most


def are_related(first: MeasureRef, second: MeasureRef) -> bool:
    return is_at_most(first, second) or is_at_most(second, first)


def tighten_bounds(
    ref: MeasureRef, measurement: Measurement, others: Mapping[MeasureRef, Measurement]
) -> Measurement:
    """Return `measurement` within the bounds that `others`, of the same class, imply for `ref`.

    The certificate is dropped if it describes a bound that changed.
    """
    lowers = (bounds.lower for other, bounds in others.items() if is_at_most(other, ref))
    uppers = (bounds.upper for other, bounds in others.items() if is_at_most(ref, other))
    lower, upper = max([measurement.lower, *lowers]), min([measurement.upper, *uppers])
    if lower > upper:
        raise CheckFailed(f"related measures imply {lower} <= {ref} <= {upper}")
    certificate = measurement.certificate or {}
    # The `hardest` concepts of a teacher attain the lower bound.
    describes_lower = measurement.shows != "upper" or "hardest" in certificate
    is_outdated = (describes_lower and lower > measurement.lower) or (
        measurement.shows != "lower" and upper < measurement.upper
    )
    return Measurement(lower, upper, None if is_outdated else measurement.certificate)
