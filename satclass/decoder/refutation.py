"""The part of a record that says how a question was refuted: by a formula, or by a census."""

import re
from dataclasses import dataclass
from typing import Any

from satclass.checker.proofs import iterate_cubes
from satclass.encoder.config import EncodingConfig
from satclass.errors import require_valid_record, translate_checker_errors
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS

PROOF_FORMATS = ("lrat", "drup")
#: The literals that one part of a split formula assumes.
Cube = tuple[int, ...]
#: How a formula was split, in the form that `checker.proofs.iterate_cubes` reads.
Tree = tuple[int, ...]
UNSPLIT: Tree = (0,)
_MAX_TREE_DEPTH = 1000


@dataclass(frozen=True)
class Refutation:
    config: EncodingConfig
    #: The SHA-256 hash of the clauses that were refuted.
    formula_hash: str
    solver: str
    #: The format of the proof that the checker accepted, or None if no proof was checked.
    proof_format: str | None
    #: The cube of each leaf was refuted separately.
    tree: Tree = UNSPLIT
    #: For a question on any number of points: the point count of the formula.
    point_count: int | None = None

    def list_cubes(self) -> list[Cube]:
        """Return the leaf cubes. Raise CheckFailed unless they cover every assignment."""
        cubes = []
        with translate_checker_errors():
            for cube in iterate_cubes(self.tree):
                require_valid_record(
                    len(cube) <= _MAX_TREE_DEPTH, f"refutation.tree (depth > {_MAX_TREE_DEPTH})"
                )
                cubes.append(cube)
        return cubes

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "formula": self.formula_hash,
            "solver": self.solver,
            "proof": self.proof_format,
        }
        data |= {"points": self.point_count} if self.point_count else {}
        return data | self.config.to_json() | {"tree": " ".join(map(str, self.tree))}

    @classmethod
    def from_json(cls, data: dict[str, Any], point_count: int) -> "Refutation":
        require_valid_record(data["proof"] in (*PROOF_FORMATS, None), "refutation.proof")
        require_valid_record(re.fullmatch("[0-9a-f]{64}", data["formula"]), "refutation.formula")
        formula_point_count = None if point_count else int(data["points"])
        require_valid_record(
            (formula_point_count or point_count) <= MAX_FORMULA_POINTS, "refutation.points"
        )
        config = EncodingConfig.from_json(data, formula_point_count or point_count)
        tree = tuple(map(int, data["tree"].split()))
        return cls(
            config, data["formula"], str(data["solver"]), data["proof"], tree, formula_point_count
        )


@dataclass(frozen=True)
class CensusRefutation:
    """Every isomorphism type was evaluated. There is no proof, so `verify` repeats the census."""

    #: For a question on any number of points: the point count of the census.
    point_count: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {"method": "census"} | ({"points": self.point_count} if self.point_count else {})


def parse_refutation(data: dict[str, Any], point_count: int) -> Refutation | CensusRefutation:
    require_valid_record(("points" in data) == (point_count == 0), "refutation.points")
    if "method" not in data:
        return Refutation.from_json(data, point_count)
    refutation = CensusRefutation(None if point_count else int(data["points"]))
    require_valid_record(refutation.to_json() == data, "refutation.method")
    return refutation


_SECONDS_PER_UNIT = (
    ("years", 365 * 86400),
    ("days", 86400),
    ("hours", 3600),
    ("minutes", 60),
    ("seconds", 1),
)


@dataclass(frozen=True)
class ProgressEstimate:
    #: The numbers of refuted and of open cubes.
    refuted: int
    open: int
    #: Processor time, summed over all workers.
    seconds_spent: float
    seconds_left: float
    #: Whether the random sample has reached the leaves. Until then, the estimate is unreliable.
    sampled: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "refuted": self.refuted,
            "open": self.open,
            "seconds_spent": self.seconds_spent,
            "seconds_left": self.seconds_left,
            "sampled": self.sampled,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ProgressEstimate":
        seconds_spent, seconds_left = float(data["seconds_spent"]), float(data["seconds_left"])
        return cls(
            int(data["refuted"]),
            int(data["open"]),
            seconds_spent,
            seconds_left,
            bool(data["sampled"]),
        )

    @property
    def time_left(self) -> str:
        return f"{'about' if self.sampled else 'perhaps'} {_format_duration(self.seconds_left)}"

    def __str__(self) -> str:
        refuted_text = f"{self.refuted} cubes refuted in {_format_duration(self.seconds_spent)}"
        remaining_text = f", which need {self.time_left} on one core" if self.seconds_left else ""
        return f"{refuted_text}; {self.open} open{remaining_text}"


def _format_duration(seconds: float) -> str:
    unit, unit_seconds = next(
        (pair for pair in _SECONDS_PER_UNIT if seconds >= 2 * pair[1]), _SECONDS_PER_UNIT[-1]
    )
    return f"{float(f'{seconds / unit_seconds:.2g}'):g} {unit}"
