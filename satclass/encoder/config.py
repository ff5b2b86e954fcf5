"""Every choice that turns a question into a formula, so that the formula can be rebuilt."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from satclass.encoder.reductions import ELUDER_SEQUENCE, apply_reduction
from satclass.encoder.representations import ORBIT_REPRESENTATIONS
from satclass.encoder.sparsest_subcube import relax_to_subcube
from satclass.encoder.symmetry_breaking.generators import (
    has_all_symmetries,
    ignores_redundant_points,
    is_symmetry,
)
from satclass.encoder.symmetry_breaking.lex_leader import SymmetryBreakingConfig
from satclass.encoder.symmetry_breaking.smallest_subcube import fixes_first_subcubes
from satclass.errors import CheckFailed, require_valid_record
from satclass.model.question import Question

ENCODINGS = (*ORBIT_REPRESENTATIONS, "matrix", "paper")


@dataclass(frozen=True)
class EncodingConfig:
    encoding: str
    reductions: tuple[str, ...] = ()
    symmetry_breaking: SymmetryBreakingConfig | None = None
    #: The measures whose upper bounds are stated only on the points where a solution broke them.
    lazy: tuple[str, ...] = ()
    #: The clauses that were added while solving, in the text form of `lazy_clauses`.
    cuts: tuple[str, ...] = ()
    #: The proved inequalities between measures that became clauses, such as "tsmin<=rtd".
    relations: tuple[str, ...] = ()
    #: Format 1 encodes a user-defined measure like a built-in one, which assumes integer values.
    encodes_filters: bool = False
    #: The atoms, such as "rtd<3", that an optional constraint states in place of lazy clauses.
    direct: tuple[str, ...] = ()
    #: If positive, only the sparsest subcube of this level is encoded, so a model shows nothing.
    subcube_level: int = 0

    @property
    def is_triangular(self) -> bool:
        return ELUDER_SEQUENCE in self.reductions

    def reduce(self, question: Question) -> Question:
        """Return the question that is encoded. Raise CheckFailed if a choice is unsound for it."""
        for name in self.reductions:
            reduced = apply_reduction(question, name)
            if reduced is None:
                raise CheckFailed(f"the reduction {name!r} does not apply to this question")
            question = reduced
        if self.subcube_level:
            require_valid_record(self.encoding == "lattice", "its subcube")
            question = relax_to_subcube(question, self.subcube_level)
        if self.is_triangular:
            is_only_choice = self.reductions == (ELUDER_SEQUENCE,) and not self.symmetry_breaking
            require_valid_record(
                is_only_choice and self.encoding == "matrix", "its triangular matrix"
            )
        for symmetry in self.symmetry_breaking.symmetries if self.symmetry_breaking else ():
            if not is_symmetry(question, symmetry):
                raise CheckFailed(f"{symmetry} was broken, but the question does not respect it")
        if self.symmetry_breaking and (
            self.symmetry_breaking.has_implied_constraints or self.symmetry_breaking.petals
        ):
            is_allowed = self.encoding in ORBIT_REPRESENTATIONS and ignores_redundant_points(
                question
            )
            require_valid_record(is_allowed, "its symmetry breaking")
        if self.symmetry_breaking and self.symmetry_breaking.smallest_levels:
            is_allowed = self.encoding == "lattice" and _can_move_smallest_subcubes(
                question, self.symmetry_breaking
            )
            require_valid_record(is_allowed, "its smallest subcubes")
        return question

    def to_json(self) -> dict[str, Any]:
        return {
            "encoding": self.encoding,
            "reductions": list(self.reductions),
            "breaking": self.symmetry_breaking and self.symmetry_breaking.to_json(),
            "lazy": list(self.lazy),
            "cuts": list(self.cuts),
            **({"relations": list(self.relations)} if self.relations else {}),
            **({"encodes_filters": True} if self.encodes_filters else {}),
            **({"direct": list(self.direct)} if self.direct else {}),
            **({"subcube": self.subcube_level} if self.subcube_level else {}),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], point_count: int) -> "EncodingConfig":
        require_valid_record(data["encoding"] in ENCODINGS, "its encoding")
        subcube_level = int(data.get("subcube", 0))
        require_valid_record(0 <= subcube_level < point_count, "its subcube")
        breaking = (
            SymmetryBreakingConfig.from_json(data["breaking"], point_count - subcube_level)
            if data["breaking"]
            else None
        )
        reductions, lazy, cuts = (
            tuple(map(str, data[key])) for key in ("reductions", "lazy", "cuts")
        )
        relations, direct = (tuple(map(str, data.get(key, ()))) for key in ("relations", "direct"))
        encodes_filters = bool(data.get("encodes_filters"))
        return cls(
            data["encoding"],
            reductions,
            breaking,
            lazy,
            cuts,
            relations,
            encodes_filters,
            direct,
            subcube_level,
        )


def _can_move_smallest_subcubes(question: Question, breaking: SymmetryBreakingConfig) -> bool:
    point_count, levels = question.point_count, breaking.smallest_levels
    return (
        all(lower < upper for lower, upper in pairwise([0, *levels, point_count]))
        and not (breaking.has_implied_constraints or breaking.petals)
        and has_all_symmetries(question)
        and all(fixes_first_subcubes(item, point_count, levels) for item in breaking.symmetries)
    )
