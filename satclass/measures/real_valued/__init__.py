"""The scale-sensitive eluder, star and threshold dimensions. See docs/real-valued.md."""

from fractions import Fraction
from typing import Any

from satclass.errors import BadInput
from satclass.measures.anytime import get_deadline, publish_checkpoint, run_anytime
from satclass.measures.measurement import Measurement
from satclass.measures.real_valued.problem import Problem, convert_table
from satclass.measures.real_valued.sequence_search import Witness
from satclass.measures.real_valued.step_function import Step, compute_steps, find_longest_sequence
from satclass.measures.registry import ALGORITHMS, RANKS
from satclass.model.conditions import MeasureRef
from satclass.model.exact_numbers import parse_squared_length


def measure_scaled(
    table: Any,
    name: str,
    scale: Any = None,
    exact_scale: bool = False,
    timeout: float | None = None,
    base: Any = None,
) -> Measurement:
    """Compute a scale-sensitive dimension, or a rank, of a real-valued class.

    Args:
        table: a FunctionClass, or a matrix of numbers with a row for each function.
        name: "edim", "sdim", "tdim" or "pair-edim". A base may follow, as in "edim@row1". "rank"
            and "sign-rank" need no scale.
        scale: a non-negative number, or a string such as "1/2".
        exact_scale: use only that scale, instead of the maximum over it and all larger scales.
        timeout: the time limit in seconds; None for no limit.
        base: the values of the base. With no base here or in `name`, the value is the maximum
            over the functions as bases.

    Returns:
        The value, or proven bounds if `timeout` is exceeded. The certificate of a dimension
        proves the lower bound.

    Raises:
        BadInput: an argument is invalid, or `scale` is missing.

    >>> measure_scaled([[0, 0], [2, 1], [1, 2]], "edim@row1", "1/2").value
    2
    """
    table = convert_table(table)
    if (rank_name := name.strip().lower()) in RANKS:
        return ALGORITHMS[rank_name].measure(table, MeasureRef(rank_name), get_deadline(timeout))
    problem = Problem(table, name, base)
    if scale is None:
        raise BadInput(f"{name} of a real-valued class needs a scale, as in --scale 0.1")
    if isinstance(scale, str) and scale.lower() == "all":
        raise BadInput(f"scale={scale!r} is not a number: call scale_steps for all scales")
    square = parse_squared_length(scale, "the scale")
    deadline = get_deadline(timeout)

    def certify_bounds(witness: Witness | None, upper: int) -> Measurement:
        return Measurement(len(witness or ()), upper, problem.create_certificate(witness, square))

    def publish_progress(witness: Witness | None, upper: int) -> None:
        publish_checkpoint(lambda: certify_bounds(witness, upper))

    def compute_bounds() -> Measurement:
        low = problem.get_level(square)
        high = low if exact_scale else problem.ceiling
        return certify_bounds(
            *find_longest_sequence(problem, low, high, deadline, publish_progress)
        )

    initial_bounds = certify_bounds(None, problem.trivial_upper_bound)
    return run_anytime(compute_bounds, initial_bounds, deadline, problem.is_small)


def scale_steps(
    table: Any, name: str, exact_scale: bool = False, timeout: float | None = None, base: Any = None
) -> list[Step]:
    """Compute a scale-sensitive dimension as a step function of the scale.

    Args:
        table: a FunctionClass, or a matrix of numbers with a row for each function.
        name: "edim", "sdim", "tdim" or "pair-edim". A base may follow, as in "edim@row1".
        exact_scale: use only each scale itself, instead of the maximum over it and all larger
            scales.
        timeout: the time limit in seconds; None for no limit.
        base: the values of the base. With no base here or in `name`, the value is the maximum
            over the functions as bases.

    Returns:
        The steps, from scale 0 upwards. If `timeout` is exceeded, the first step holds bounds.

    Raises:
        BadInput: an argument is invalid.

    >>> [step.measurement.value for step in scale_steps([[0, 0], [2, 1], [1, 2]], "edim@row1")]
    [2, 0]
    """
    problem, deadline = Problem(convert_table(table), name, base), get_deadline(timeout)
    initial_steps = [Step(Fraction(0), None, Measurement(0, problem.trivial_upper_bound))]
    return run_anytime(
        lambda: compute_steps(problem, exact_scale, deadline),
        initial_steps,
        deadline,
        problem.is_small,
    )
