"""Lex-leader symmetry breaking. See encodings/symmetry.md."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from satclass.encoder import tuning
from satclass.encoder.circuit import Literals, add_lex_at_most
from satclass.encoder.representations import Representation
from satclass.encoder.symmetry_breaking.generators import (
    ignores_redundant_points,
    list_breakable_symmetries,
)
from satclass.encoder.symmetry_breaking.implied_constraints import (
    list_sunflowers,
    require_first_set,
    require_sunflowers,
)
from satclass.encoder.symmetry_breaking.smallest_subcube import (
    fixes_first_subcubes,
    require_smallest_subcubes,
)
from satclass.errors import require_valid_record
from satclass.model.cnf import FALSE, TRUE
from satclass.model.conditions import TSMIN, VCD
from satclass.model.question import Question
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes


@dataclass(frozen=True)
class SymmetryBreakingConfig:
    """Lex-leader constraints: the nonempty literals of `level` are lexicographically <= their image
    under each of `symmetries`.
    """

    level: int
    #: The maximum number of (literal, image) pairs that are compared for each symmetry.
    max_pair_count: int
    symmetries: tuple[SignedPermutation, ...]
    #: Whether the constraints of `implied_constraints` are added.
    has_implied_constraints: bool = False
    #: The sizes of the sunflowers that start the order, from `level` down. Needs the flag above.
    petals: tuple[int, ...] = ()
    #: The ascending levels of the chain of smallest subcubes, which `symmetries` fix.
    smallest_levels: tuple[int, ...] = ()

    @property
    def levels(self) -> range:
        return range(self.level, self.level - max(len(self.petals), 1), -1)

    def to_json(self) -> dict[str, Any]:
        symmetries = "; ".join(map(str, self.symmetries))
        return {
            "level": self.level,
            "pairs": self.max_pair_count,
            "symmetries": symmetries,
            "openings": self.has_implied_constraints,
            "petals": list(self.petals),
            **({"smallest": list(self.smallest_levels)} if self.smallest_levels else {}),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], point_count: int) -> "SymmetryBreakingConfig":
        texts = data["symmetries"].split(";")
        symmetries = tuple(SignedPermutation.parse(text, point_count) for text in texts)
        level, max_pair_count = int(data["level"]), int(data["pairs"])
        has_implied_constraints, petals = (
            bool(data["openings"]),
            tuple(map(int, data.get("petals", ()))),
        )
        has_valid_sizes = (
            len(petals) <= level * has_implied_constraints and min([max_pair_count, *petals]) > 0
        )
        description = (
            f"its symmetry breaking (level={level}, pairs={max_pair_count}, petals={list(petals)})"
        )
        require_valid_record(0 < level <= point_count and has_valid_sizes, description)
        smallest_levels = tuple(map(int, data.get("smallest", ())))
        return cls(
            level, max_pair_count, symmetries, has_implied_constraints, petals, smallest_levels
        )


def select_lex_leader(question: Question, encoding: str) -> SymmetryBreakingConfig | None:
    """Return the config that compares level max vcd + 1, or None if there is no symmetry."""
    max_vcd = question.get_upper_bound(VCD)
    level = min(
        tuning.DEFAULT_LEX_LEADER_LEVEL if max_vcd is None else max(max_vcd + 1, 1),
        question.point_count,
    )
    if not (symmetries := tuple(list_breakable_symmetries(question))):
        return None
    has_implied_constraints = encoding != "paper" and ignores_redundant_points(question)
    point_count, min_tsmin = question.point_count, question.get_lower_bound(TSMIN)
    if not (
        has_implied_constraints and encoding == "lattice" and max_vcd and min_tsmin > level > 1
    ):
        return SymmetryBreakingConfig(
            level, tuning.MAX_LEX_LEADER_PAIRS, symmetries, has_implied_constraints
        )
    if min_tsmin < 2 * max_vcd and point_count >= tuning.MIN_SUNFLOWER_POINTS:
        return create_sunflower_config(question, level)
    smallest_levels = tuple(range(level - 1, point_count))[: tuning.SMALLEST_CHAIN_LENGTH]
    stabilizer = tuple(
        symmetry
        for symmetry in symmetries
        if fixes_first_subcubes(symmetry, point_count, smallest_levels)
    )
    return SymmetryBreakingConfig(
        level, tuning.MAX_LEX_LEADER_PAIRS, stabilizer, smallest_levels=smallest_levels
    )


def create_sunflower_config(question: Question, level: int) -> SymmetryBreakingConfig:
    """Return the config whose order starts with a sunflower for each level up to `level`."""
    symmetries, petals = list_breakable_symmetries(question), [tuning.SUNFLOWER_PETAL_COUNT] * level
    return SymmetryBreakingConfig(
        level, tuning.MAX_LEX_LEADER_PAIRS, tuple(symmetries), True, tuple(petals)
    )


def break_symmetries(representation: Representation, breaking: SymmetryBreakingConfig) -> Literals:
    """Add the constraints of `breaking`, and return the compared literals in order."""
    require_smallest_subcubes(representation, breaking.smallest_levels)
    levels = [representation.list_subcubes(level) for level in breaking.levels]
    starts = dict(zip(breaking.levels, np.cumsum([0, *map(len, levels)]), strict=False))

    def get_flat_indices(parts: Iterable[Subcubes]) -> np.ndarray:
        return np.concatenate(
            [starts[subcubes.level] + representation.get_indices(subcubes) for subcubes in parts]
        )

    sunflowers = list_sunflowers(representation.point_count, breaking.level, breaking.petals)
    ranking = get_flat_indices(
        [*sunflowers, *(subcubes[_rank_subcubes(subcubes)] for subcubes in levels)]
    )
    ranking = ranking[np.sort(np.unique(ranking, return_index=True)[1])]
    order = np.concatenate([representation.get_nonempty_literals(subcubes) for subcubes in levels])[
        ranking
    ]
    indices, ranks = np.arange(len(order)), np.argsort(ranking)
    left = np.full((len(breaking.symmetries), min(breaking.max_pair_count, len(order))), FALSE)
    right = np.full_like(left, TRUE)
    for row, symmetry in enumerate(breaking.symmetries):
        image = ranks[get_flat_indices(map(symmetry, levels))[ranking]]
        # The second index of a swapped pair compares equal whenever it is reached.
        moved_indices = indices[(image > indices) | (image[image] != indices)][
            : breaking.max_pair_count
        ]
        left[row, : len(moved_indices)], right[row, : len(moved_indices)] = (
            order[moved_indices],
            order[image[moved_indices]],
        )
    add_lex_at_most(representation.circuit, left, right)
    if sunflowers:
        require_sunflowers(representation, sunflowers)
    elif breaking.has_implied_constraints:
        require_first_set(representation, order[: 2**breaking.level], breaking.level)
    return order


def _rank_subcubes(subcubes: Subcubes) -> np.ndarray:
    """Return the variable order of a level, as indices into `subcubes`.

    Point sets are in lexicographic order. Patterns descend from all ones, with the first point
    changing fastest. Any order is sound; others that were measured refute up to six times slower.
    """
    pattern = subcubes.get_patterns()
    return np.lexsort(
        [-(pattern >> bit & 1) for bit in reversed(range(subcubes.level))] + [-subcubes.mask]
    )
