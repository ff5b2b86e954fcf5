"""What kernels do with one word of a bit set, and how they are told to stop."""

from typing import Any

from satclass.util.jit import bit_count

#: Indices into a kernel's `control`: its step count and its step limit.
STEPS, LIMIT = 0, 1
#: What a kernel returns.
ABSENT, FOUND, STOPPED = 0, 1, 2


def get_lowest_bit(word: int) -> int:
    return bit_count((word & -word) - 1)


def charge_steps(control: Any, steps: int) -> bool:
    """Add `steps` to the step count, and return whether it exceeds the limit."""
    control[STEPS] += steps
    return control[STEPS] > control[LIMIT]
