"""A dimension at one scale, and as a step function of the scale."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import publish_checkpoint, split_deadline
from satclass.measures.measurement import Measurement
from satclass.measures.real_valued.kernel import THRESHOLD
from satclass.measures.real_valued.problem import Problem
from satclass.measures.real_valued.sequence_search import Witness
from satclass.measures.registry import get_algorithm
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.exact_numbers import format_root, format_root_rounded_up

# The longest sequence within a range of levels, or bounds on its length.


def find_longest_sequence(
    problem: Problem,
    low: int,
    high: int,
    deadline: float,
    on_progress: Callable[[Witness | None, int], None],
) -> tuple[Witness | None, int]:
    """Return the longest sequence found, and an upper bound on the length."""
    best: Witness | None = None
    lower, upper = 0, problem.get_upper_bound(low)
    on_progress(best, upper)
    if upper and problem.is_binary:
        return _solve_as_binary(problem, deadline)
    problem.deadline = split_deadline(deadline, 1 - tuning.UPPER_BOUND_TIME_FRACTION)
    with suppress(TimeoutError):
        for gaps in problem.iterate_bases():
            top = high
            while lower < upper and (result := gaps.find_highest(lower + 1, low, top)):
                best, lower, top = result, len(result), min(result.highest, top)
                on_progress(best, upper)
            if lower == upper:
                break
        return best, lower
    problem.deadline = deadline
    with suppress(TimeoutError):
        while lower < upper:
            middle = upper - (upper - lower) // 4
            if problem.sequence_type == THRESHOLD:
                middle = min(middle, lower + tuning.MAX_THRESHOLD_EXCESS_POINTS)
            if longer := problem.find_highest(middle, low, high):
                best, lower = longer[0], len(longer[0])
            else:
                upper = middle - 1
            on_progress(best, upper)
    return best, upper


def _solve_as_binary(problem: Problem, deadline: float) -> tuple[Witness | None, int]:
    """Where every gap is 0 or of one size, Definition 4 gives the value at every smaller scale."""
    labels = (problem.numbers > 0).astype(np.uint8)
    ref = MeasureRef(problem.name, base="".join(map(str, labels[-1])) if problem.base else None)
    concepts = ConceptClass(labels[: len(problem.table)])
    # The remainder is for converting the witness and checking it at this scale.
    result = get_algorithm(ref).measure(concepts, ref, split_deadline(deadline, 0.9))
    if not (result.lower and result.certificate):
        return None, result.upper
    # A class without names numbers its rows and points from 1.
    base = len(problem.table) if ref.base else int(result.certificate["base_concept"]) - 1
    points = [int(point) - 1 for point in result.certificate["points"]]
    return problem.compute_gaps(base).create_witness(points, 0), result.upper


# A dimension as a step function of the scale.


@dataclass(frozen=True)
class Step:
    """The dimension on a half-open interval of scales, whose ends may be irrational."""

    start_squared: Fraction
    #: None for the last step, which has no end.
    end_squared: Fraction | None
    measurement: Measurement

    @property
    def start(self) -> float:
        return float(format_root_rounded_up(self.start_squared, 17))

    def summary(self) -> dict[str, Any]:
        below = None if self.end_squared is None else format_root(self.end_squared)
        return {
            "from": format_root(self.start_squared),
            "below": below,
        } | self.measurement.summary()


def compute_steps(problem: Problem, exact_scale: bool, deadline: float) -> list[Step]:
    """Return the steps from scale 0 upwards. After `deadline`, the first step holds bounds."""
    steps = [Step(problem.get_squared_scale(problem.ceiling), None, Measurement(0, 0))]

    def add_bounds_step() -> list[Step]:
        """Return the steps so far, after one with bounds for the remaining scales."""
        if not (end := steps[-1].start_squared):
            return steps[::-1]
        lower = 0 if exact_scale else steps[-1].measurement.lower
        return [
            Step(Fraction(0), end, Measurement(lower, problem.get_upper_bound(0))),
            *steps[::-1],
        ]

    publish_checkpoint(add_bounds_step)
    if problem.is_binary:
        witness, upper = find_longest_sequence(problem, 0, 0, deadline, lambda witness, upper: None)
        below = Measurement(
            len(witness or ()), upper, problem.create_certificate(witness, Fraction(0))
        )
        return [Step(Fraction(0), steps[0].start_squared, below), *steps]
    problem.deadline = deadline
    with suppress(TimeoutError):
        for low, witness in (_scan_exact_scales if exact_scale else _scan_cumulative_scales)(
            problem
        ):
            start, end, length = (
                problem.get_squared_scale(low),
                steps[-1].start_squared,
                len(witness or ()),
            )
            if length == steps[-1].measurement.lower:
                steps[-1] = Step(start, steps[-1].end_squared, steps[-1].measurement)
            else:
                certified_square = (
                    max(start, problem.get_squared_scale(witness.lowest)) if witness else start
                )
                certificate = problem.create_certificate(witness, certified_square)
                steps.append(Step(start, end, Measurement(length, length, certificate)))
            publish_checkpoint(add_bounds_step)
    return add_bounds_step()


def _scan_cumulative_scales(problem: Problem) -> Iterator[tuple[int, Witness | None]]:
    """Going down: the lowest level of each step, and its witness."""
    witness, level = None, problem.ceiling
    while len(witness or ()) < problem.get_upper_bound(0) and (
        longer := problem.find_highest(len(witness or ()) + 1, 0, level)
    ):
        if longer[1] < level:
            yield longer[1] + 1, witness
        witness, level = longer
    yield 0, witness


def _scan_exact_scales(problem: Problem) -> Iterator[tuple[int, Witness | None]]:
    """The same at exactly each scale, where a step ends with its witness or below a longer one."""
    witness, level = None, problem.ceiling
    while level >= 0:
        lowest = witness.lowest if witness else 0
        if longer := problem.find_highest(len(witness or ()) + 1, lowest, level):
            if longer[1] < level:
                yield longer[1] + 1, witness
            witness, level = longer
            continue
        yield lowest, witness
        level, length, witness = lowest - 1, len(witness or ()), None
        while length and level >= 0 and not witness:
            same = problem.find_highest(length, level, level)
            witness, length = same and same[0], length - 1
