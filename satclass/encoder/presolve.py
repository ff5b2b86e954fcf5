"""Elimination of orbits before a formula is built. See encodings/orbits.md.

No proof covers these steps, so a presolved formula can yield a witness, but its "unsat" is
unverified.
"""

from dataclasses import dataclass

import numpy as np

from satclass.encoder import tuning
from satclass.model.conditions import TSMIN, VCD
from satclass.model.question import Question
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.subcubes import list_subsets
from satclass.util.memory import require_memory

MAX_PATTERN_POINTS = 6  # the patterns on six points fill a 64-bit word


@dataclass(frozen=True)
class CandidateOrbits:
    """The orbits of concepts that have not been eliminated. Indexing by a mask filters them."""

    #: The concepts, grouped by orbit.
    concepts: np.ndarray
    sizes: np.ndarray
    #: By orbit and representative set of vcd + 1 points: a bitset of the missing patterns.
    missing: np.ndarray

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, is_kept: np.ndarray) -> "CandidateOrbits":
        concepts = self.concepts[np.repeat(is_kept, self.sizes)]
        return CandidateOrbits(concepts, self.sizes[is_kept], self.missing[is_kept])

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes


def get_presolve_bounds(question: Question) -> tuple[int, int] | None:
    """Return (max vcd, min tsmin) of `question`, or None if presolve does not apply."""
    max_vcd = question.get_upper_bound(VCD)
    if max_vcd is None or not 0 <= max_vcd < min(MAX_PATTERN_POINTS, question.point_count):
        return None
    return max_vcd, question.get_lower_bound(TSMIN)


def find_candidate_orbits(
    question: Question, action: SubcubeAction, orbit_mask: np.ndarray | None = None
) -> np.ndarray | None:
    """Return a mask of the orbits of concepts that can be part of a witness.

    `orbit_mask` restricts the candidates, and is returned unchanged if presolve does not apply.
    """
    if not (bounds := get_presolve_bounds(question)):
        return orbit_mask
    max_vcd, min_tsmin = bounds
    candidates = filter_unshattering_orbits(action, max_vcd + 1, orbit_mask)
    if (
        1 < min_tsmin <= action.point_count
        and 0 < len(candidates) <= tuning.MAX_TEACHING_FILTER_ORBITS
    ):
        candidates = candidates[
            _filter_unteachable_orbits(candidates, list_subsets(action.point_count, min_tsmin - 1))
        ]
    is_candidate = np.zeros(len(action.concepts.representatives), dtype=bool)
    is_candidate[action.concepts.orbit_index[candidates.concepts]] = True
    return is_candidate


def filter_unshattering_orbits(
    action: SubcubeAction, size: int, orbit_mask: np.ndarray | None = None
) -> CandidateOrbits:
    """Return the orbits in `orbit_mask` (default: all) that shatter no set of `size` points."""
    point_count, orbits = action.point_count, action.concepts
    masks = shuffle_masks(action.list_set_representatives(size))
    by_orbit = np.sort(
        orbits.orbit_index.astype(np.int64) << point_count | np.arange(1 << point_count)
    )
    pattern_dtype = get_pattern_dtype(size)
    candidates = CandidateOrbits(
        by_orbit & (1 << point_count) - 1,
        orbits.sizes,
        np.zeros((len(orbits.sizes), 0), pattern_dtype),
    )
    if orbit_mask is not None:
        candidates = candidates[orbit_mask]
    while len(candidates) and (processed_count := candidates.missing.shape[1]) < len(masks):
        batch = masks[processed_count:][
            : max(1, tuning.PRESOLVE_BATCH_PAIRS // len(candidates.concepts), processed_count // 2)
        ]
        required_bytes = (
            3 * pattern_dtype.itemsize * len(candidates) * (processed_count + len(batch))
        )
        require_memory(required_bytes, "presolve", "use fewer points, or a larger group")
        missing = _compute_missing_patterns(candidates, point_count, batch, pattern_dtype)
        candidates = CandidateOrbits(
            candidates.concepts, candidates.sizes, np.hstack([candidates.missing, missing])
        )
        candidates = candidates[np.asarray(missing.all(axis=1))]
    return candidates


def get_pattern_dtype(size: int) -> np.dtype:
    """Return the integer type with a bit for each pattern on `size` points."""
    return np.min_scalar_type((1 << (1 << size)) - 1)


def shuffle_masks(masks: np.ndarray) -> np.ndarray:
    """Return `masks` in a fixed pseudorandom order, so that most orbits are eliminated early."""
    return masks[np.argsort(masks * 0x9E3779B1 & 0xFFFFFFFF)]


def _compute_missing_patterns(
    orbits: CandidateOrbits, point_count: int, masks: np.ndarray, pattern_dtype: np.dtype
) -> np.ndarray:
    """Return, by orbit and point set, a bitset of the patterns that do not occur."""
    low_bit_count = point_count // 2
    bits = masks[:, None] >> np.arange(point_count) & 1
    weights = (bits << np.cumsum(bits, axis=1) - bits).astype(np.float32)
    labels = (
        np.arange(1 << point_count - low_bit_count)
        >> np.arange(point_count - low_bit_count)[:, None]
        & 1
    ).astype(np.float32)
    # A concept's pattern is the sum of those of its two halves, which are looked up.
    low = 1 << (weights[:, :low_bit_count] @ labels[:low_bit_count]).astype(pattern_dtype)
    high = (weights[:, low_bit_count:] @ labels).astype(pattern_dtype)
    lows, highs, starts = (
        orbits.concepts & (1 << low_bit_count) - 1,
        orbits.concepts >> low_bit_count,
        orbits.starts,
    )
    occurring_patterns = np.empty((len(masks), len(orbits)), dtype=pattern_dtype)
    step = max(1, 4 * tuning.PRESOLVE_BATCH_PAIRS // len(lows))
    for start in range(0, len(masks), step):
        batch = slice(start, start + step)
        patterns = low[batch].take(lows, axis=1) << high[batch].take(highs, axis=1)
        occurring_patterns[batch] = np.bitwise_or.reduceat(patterns, starts, axis=1)
    return occurring_patterns.T ^ pattern_dtype.type((1 << (1 << int(bits[0].sum()))) - 1)


def _filter_unteachable_orbits(orbits: CandidateOrbits, teaching_sets: np.ndarray) -> np.ndarray:
    """Return a mask of the orbits that remain after this rule reaches a fixed point: eliminate an
    orbit if one of `teaching_sets` teaches it within the union of its compatible orbits.
    """
    concepts, missing = orbits.concepts, orbits.missing
    compatible = np.array([(missing & row).all(axis=1) for row in missing], dtype=bool)
    representatives = concepts[orbits.starts]
    is_kept = np.ones(len(orbits), dtype=bool)
    is_stale = is_kept.copy()
    # Orbits with few compatible orbits go first: their elimination removes support from others.
    order = np.argsort(compatible.sum(axis=1), kind="stable")
    while is_stale.any():
        for orbit in order[is_stale[order]].tolist():
            is_stale[orbit] = False
            differences = (
                concepts[np.repeat(compatible[orbit] & is_kept, orbits.sizes)]
                ^ representatives[orbit]
            )
            if _has_hitting_set(differences, teaching_sets):
                is_kept[orbit] = False
                is_stale |= compatible[orbit]
                is_stale &= is_kept
    return is_kept


def _has_hitting_set(differences: np.ndarray, candidates: np.ndarray) -> bool:
    """Return whether some candidate set of points intersects every non-empty difference.

    Exactly one difference is empty. Small differences go first: they eliminate most candidates.
    """
    differences = differences[np.argsort(np.bitwise_count(differences), kind="stable")]
    start, step = 1, 16
    while start < len(differences) and len(candidates):
        candidates = candidates[(candidates & differences[start : start + step, None]).all(axis=0)]
        start, step = start + step, 4 * step
    return len(candidates) > 0
