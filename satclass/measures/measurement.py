"""The result of measuring a class."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Measurement:
    """Proven bounds, which are equal unless a timeout expired. A property's bounds are bools."""

    lower: int
    upper: int
    #: Plain data in the class's own row and column names. See docs/measures.md.
    certificate: Any = field(default=None, repr=False)

    @property
    def value(self) -> int | None:
        return self.lower if self.lower == self.upper else None

    @property
    def shows(self) -> str | None:
        """The bound that the certificate proves: "lower", "upper" or "both"."""
        return self.certificate["shows"] if self.certificate else None

    def summary(self) -> dict[str, Any]:
        bounds = {"value": self.value, "lower": self.lower, "upper": self.upper}
        return bounds | {"certificate": self.certificate}
