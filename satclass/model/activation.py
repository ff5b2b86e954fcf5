"""Monotone activations, piecewise linear so that they are exact.

On a finite table any monotone activation can be replaced by its interpolation, which is no steeper
and no flatter.
"""

from bisect import bisect_right
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import Any

from satclass.errors import BadInput, create_unknown_name_error
from satclass.model.exact_numbers import format_number, parse_fraction

_NAMED_KNOTS = {"identity": "0:0,1:1", "relu": "-1:0,0:0,1:1"}
#: An endpoint of an interval, which may be infinite.
Endpoint = Fraction | float


def _format_knots(knots: Iterable[Iterable[Fraction]]) -> str:
    return ",".join(":".join(map(format_number, knot)) for knot in knots)


class Activation:
    """The piecewise linear function through `knots`, extrapolated beyond the first and last.

    Args:
        knots: "identity", "relu", text such as "-1:0,0:0,1:1", or (input, output) pairs.

    Raises:
        BadInput: There are fewer than 2 knots, an input repeats, or the outputs decrease.

    >>> Activation("-1:-0.1, 0:0, 1:1")(Fraction(-5))
    Fraction(-1, 2)
    """

    inputs: tuple[Fraction, ...]
    outputs: tuple[Fraction, ...]

    def __init__(self, knots: "str | Activation | Iterable[Any]") -> None:
        if isinstance(knots, Activation):
            knots = zip(knots.inputs, knots.outputs, strict=True)
        if isinstance(knots, str):
            text = _NAMED_KNOTS.get(knots.strip().lower(), knots)
            if ":" not in text:
                raise create_unknown_name_error(
                    "activation", text, [*_NAMED_KNOTS, "knots such as -1:-0.1,0:0,1:1"]
                )
            knots = (knot.split(":") for knot in text.split(","))
        pairs = sorted(
            tuple(parse_fraction(coordinate, "a knot") for coordinate in knot) for knot in knots
        )
        if len(pairs) < 2 or any(len(pair) != 2 for pair in pairs):
            raise BadInput(
                "an activation requires at least 2 knots of the form input:output, "
                f"got {_format_knots(pairs)!r}"
            )
        if any(left[0] == right[0] or left[1] > right[1] for left, right in pairwise(pairs)):
            raise BadInput(
                "activation knots must have distinct inputs and non-decreasing outputs, "
                f"got {_format_knots(pairs)!r}"
            )
        self.inputs, self.outputs = zip(*pairs, strict=True)
        self.slopes = [
            (right[1] - left[1]) / (right[0] - left[0]) for left, right in pairwise(pairs)
        ]

    def __call__(self, number: Fraction) -> Fraction:
        segment = bisect_right(self.inputs, number, 1, len(self.slopes)) - 1
        return self.outputs[segment] + self.slopes[segment] * (number - self.inputs[segment])

    def get_preimage(self, value: Fraction) -> tuple[Endpoint, Endpoint] | None:
        """Return the endpoints of the interval that maps to `value`, or None if it is empty."""
        preimages: list[Endpoint] = []
        starts: list[Endpoint] = [-inf, *self.inputs[1:-1]]
        ends = [*starts[1:], inf]
        for segment, slope in enumerate(self.slopes):
            offset = value - self.outputs[segment]
            if not slope:
                preimages += [] if offset else [starts[segment], ends[segment]]
            elif (
                starts[segment]
                <= (preimage := self.inputs[segment] + offset / slope)
                <= ends[segment]
            ):
                preimages.append(preimage)
        return (min(preimages), max(preimages)) if preimages else None
