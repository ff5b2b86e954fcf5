"""The error for an unknown measure. A suggestion corrects a typo, never the mathematics."""

import re
from collections.abc import Iterable

from satclass.errors import BadInput

_SETTINGS = {
    "is a measure of real-valued classes": (
        "pdim pseudo-dimension pseudodimension pseudo-dim fat fat-shattering "
        "fat-shattering-dimension sequential-fat-shattering rademacher covering-number"
    ),
    "is a measure of multiclass learning": (
        "natarajan natarajan-dimension ndim graph-dimension gdim ds ds-dimension dsdim "
        "daniely-shalev-shwartz psi-dimension bandit-littlestone"
    ),
    "belongs to the learning of partial classes": "partial-vcd partial-ldim disambiguation",
    "is not implemented": (
        "union-closed up-closed upward-closed monotone shortest-path-closed vcl vc-density "
        "dual-ldim dual-littlestone sq-dimension sqdim radon helly"
    ),
}
FOREIGN_NAMES = {name: setting for setting, names in _SETTINGS.items() for name in names.split()}


def create_unknown_measure_error(kind: str, name: str, choices: Iterable[str]) -> BadInput:
    choices = list(choices)
    if setting := FOREIGN_NAMES.get(re.sub("[ _]", "-", name)):
        advice = f"it {setting}; satclass searches binary classes, and --plugin adds a measure"
    elif corrections := [choice for choice in choices if is_typo(name, choice)]:
        advice = f"did you mean {corrections[0]}?"
    else:
        advice = f"choose from {', '.join(choices)}"
    return BadInput(f"unknown {kind} {name!r}: {advice}")


def is_typo(name: str, choice: str) -> bool:
    """Allow one omission, insertion or swap. The first letter tells edim from sdim, so it stays."""
    if name[:1] != choice[:1] or min(len(name), len(choice)) < 3:
        return False
    shorter, longer = sorted((name, choice), key=len)
    for index in range(len(longer)):
        if longer[:index] + longer[index + 1 :] == shorter:
            return True
        if name[:index] + name[index : index + 2][::-1] + name[index + 2 :] == choice:
            return True
    return False
