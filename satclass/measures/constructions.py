"""The constructions in the papers' proofs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from satclass.errors import BadInput, CheckFailed
from satclass.measures import bitset, tuning
from satclass.measures.anytime import (
    check_deadline,
    get_deadline,
    publish_checkpoint,
    run_anytime,
    split_deadline,
)
from satclass.measures.api import measure
from satclass.measures.certificates import Certificate, check_certificate, get_names
from satclass.measures.evaluation import evaluate
from satclass.measures.reduced_matrix import ReducedMatrix, Sample
from satclass.measures.teaching import SmallestTeachingSet
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

# The teacher in the proof of Lemma 4 of Chen, Cheng and Tang, which gives their Theorem 3.
#
# In a class of VC dimension d, the smallest non-empty restriction to 2^d (d - 1) + 1 labelled
# points has a lower VC dimension. Repeating that leaves one concept, which all those points teach.


@dataclass(frozen=True)
class Restriction:
    """One step, which fixes at most `allowed` points and keeps `left` of `concepts` concepts."""

    concepts: int
    vcd: int
    allowed: int
    labels: dict[str, int]
    left: int


@dataclass(frozen=True)
class TeachingSetResult:
    """A concept, the labelled points that teach it, and the steps that found them."""

    concept: str
    labels: dict[str, int]
    trace: list[Restriction]


def teaching_bound(vcd: int) -> int:
    """Compute Theorem 3's upper bound on rtd.

    Args:
        vcd: a VC dimension.

    Returns:
        A value that the rtd of no class with this VC dimension exceeds.

    >>> [teaching_bound(d) for d in range(5)]
    [0, 1, 6, 23, 72]
    """
    return 2 ** (vcd + 1) * (vcd - 2) + vcd + 4


def lemma4_teacher(concepts: Any, points_per_step: int | None = None) -> TeachingSetResult:
    """Find a teaching set for one concept by the construction of Lemma 4.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        points_per_step: the maximum number of points that one step fixes; None for the proof's
            value.

    Returns:
        The concept, its teaching set and the steps. With the default `points_per_step`, the size
        of the set is at most `teaching_bound`.

    Raises:
        BadInput: `concepts` is not a class, or `points_per_step` < 1.

    >>> lemma4_teacher(["000", "100", "110", "111"]).labels
    {'1': 0}
    """
    concepts = ConceptClass.from_any(concepts)
    result = next(_generate_teaching_sets(concepts, points_per_step))
    certificate = {"concept": result.concept, "points": list(result.labels)}
    check_certificate(concepts, MeasureRef("tsmin"), certificate, len(result.labels))
    return result


def lemma4_order(concepts: Any, points_per_step: int | None = None) -> list[TeachingSetResult]:
    """Build Theorem 3's teaching order: teach a concept by Lemma 4, remove it, and repeat.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        points_per_step: the maximum number of points that one step fixes; None for the proof's
            value.

    Returns:
        The result of `lemma4_teacher` for each concept, in teaching order.

    Raises:
        BadInput: `concepts` is not a class, or `points_per_step` < 1.

    >>> [len(result.labels) for result in lemma4_order(["00", "10", "11"])]
    [1, 1, 0]
    """
    concepts = ConceptClass.from_any(concepts)
    results = list(_generate_teaching_sets(concepts, points_per_step))
    sets = {result.concept: list(result.labels) for result in results}
    certificate = {"order": list(sets), "teaching_sets": sets}
    check_certificate(concepts, MeasureRef("rtd"), certificate, max(map(len, sets.values())))
    return results


def _generate_teaching_sets(
    concepts: ConceptClass, points_per_step: int | None
) -> Iterator[TeachingSetResult]:
    if points_per_step is not None and points_per_step < 1:
        raise BadInput(f"points_per_step must be >= 1, got {points_per_step}")
    remaining_rows = np.arange(len(concepts))
    while len(remaining_rows):
        consistent_rows, trace = remaining_rows, []
        while len(consistent_rows) > 1:
            step, consistent_rows = _restrict_rows(concepts, consistent_rows, points_per_step)
            trace.append(step)
        labels = {point: label for step in trace for point, label in step.labels.items()}
        yield TeachingSetResult(concepts.row_names[consistent_rows[0]], labels, trace)
        remaining_rows = remaining_rows[remaining_rows != consistent_rows[0]]


def _restrict_rows(
    concepts: ConceptClass, rows: np.ndarray, max_size: int | None
) -> tuple[Restriction, np.ndarray]:
    matrix = concepts.matrix[rows]
    vcd = evaluate(ConceptClass(matrix), MeasureRef("vcd"))
    max_size = max_size or 2**vcd * (vcd - 1) + 1
    points, labels = zip(
        *sorted(_find_smallest_restriction(ReducedMatrix.from_matrix(matrix), max_size)),
        strict=True,
    )
    kept_rows = rows[(matrix[:, points] == labels).all(axis=1)]
    fixed = dict(zip(get_names(concepts.column_names, points), labels, strict=True))
    return Restriction(len(rows), vcd, max_size, fixed, len(kept_rows)), kept_rows


def _find_smallest_restriction(table: ReducedMatrix, max_size: int) -> Sample:
    """Return at most `max_size` labelled points that select a smallest non-empty subclass."""
    search = SmallestTeachingSet(table)
    if search.upper > max_size:
        search.test_bound(max_size + 1)
    if search.upper <= max_size:
        return table.decode_sample(search.literals)

    def find_smallest(subclass: int, literals: list[int]) -> tuple[int, list[int]]:
        best = subclass.bit_count(), literals
        if len(literals) < max_size:
            for literal in range(literals[-1] + 1 if literals else 0, len(table.sides)):
                if best[0] > 2 and 0 != (kept := subclass & table.sides[literal]) != subclass:
                    best = min(best, find_smallest(kept, [*literals, literal]))
        return best

    return table.decode_sample(find_smallest(table.all_rows, [])[1])


# Theorem 8 of Li, Kamath, Foster and Srebro: an eluder sequence holds a star or a threshold.
#
# Join steps i < j in red if the i-th concept agrees with the base on the j-th point, and in blue if
# not. A red clique is a star, and a blue clique a threshold.


@dataclass(frozen=True)
class Extraction:
    """Certificates of edim, sdim and tdim at one base. The last two are parts of the first."""

    eluder: Certificate
    star: Certificate
    threshold: Certificate


def star_or_threshold(
    concepts: Any,
    sequence: Mapping[str, Any] | None = None,
    base: str | None = None,
    timeout: float | None = None,
) -> Extraction:
    """Extract a largest star and a longest threshold from an eluder sequence (Theorem 8).

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        sequence: a certificate of edim; None for a longest eluder sequence.
        base: the base of that longest sequence; None for the best concept.
        timeout: the time limit in seconds; None for no limit.

    Returns:
        The three certificates. If `timeout` is exceeded, they are the best found so far.

    Raises:
        BadInput: an argument is invalid, or both `sequence` and `base` are given.

    >>> star_or_threshold(["000", "001", "011", "111"], base="zeros").threshold["points"]
    ['1', '2', '3']
    """
    concepts = ConceptClass.from_any(concepts)
    deadline, is_user_sequence = get_deadline(timeout), sequence is not None
    if sequence is None:
        ref = MeasureRef.parse("edim" if base is None else f"edim@{base}")
        sequence = measure(concepts, str(ref), timeout and timeout / 2).certificate
        sequence = sequence or _create_empty_sequence(concepts, ref)
    elif base is not None:
        raise BadInput("base must be None if sequence is given: the sequence has its own base")
    eluder = dict(sequence)
    empty: Certificate = eluder | {"points": [], "concepts": []}

    def extract_cliques() -> Extraction:
        blue = _compute_blue_edges(concepts, eluder)
        red = ~blue & ~np.eye(len(blue), dtype=bool)
        certificates = {"sdim": empty, "tdim": empty}
        for name, edges, time_fraction in (("sdim", red, 0.5), ("tdim", blue, 1)):
            steps = _find_maximum_clique(
                bitset.pack_integers(edges), split_deadline(deadline, time_fraction)
            )
            subsequence = eluder | {
                key: get_names(eluder[key], steps) for key in ("points", "concepts")
            }
            check_certificate(
                concepts, MeasureRef(name, base=eluder["base"]), subsequence, len(steps)
            )
            certificates[name] = subsequence
            publish_checkpoint(lambda: Extraction(eluder, *certificates.values()), force=True)
        return Extraction(eluder, *certificates.values())

    is_small = concepts.matrix.size <= tuning.MAX_INLINE_CELLS
    # A caller's sequence is returned only once `compute` has checked it.
    checked = _create_empty_sequence(concepts, MeasureRef("edim")) if is_user_sequence else eluder
    unfinished: Certificate = checked | {"points": [], "concepts": []}
    return run_anytime(
        extract_cliques, Extraction(checked, unfinished, unfinished), deadline, is_small
    )


def _create_empty_sequence(concepts: ConceptClass, ref: MeasureRef) -> Certificate:
    base = ref.get_base_row(concepts.points)
    return {
        "shows": "lower",
        "base": base or "".join(map(str, concepts.matrix[0])),
        "base_concept": None if base else concepts.row_names[0],
        "points": [],
        "concepts": [],
    }


def _compute_blue_edges(concepts: ConceptClass, eluder: Certificate) -> np.ndarray:
    ref = MeasureRef.parse(f"edim@{eluder.get('base')}")
    base = np.array(list(ref.get_base_row(concepts.points) or ""), np.uint8)
    try:
        check_certificate(concepts, ref, eluder, len(eluder.get("points", ())))
    except CheckFailed as error:
        raise BadInput(str(error)) from None
    row = {name: index for index, name in enumerate(concepts.row_names)}
    column = {name: index for index, name in enumerate(concepts.column_names)}
    differs = concepts.matrix[[row[name] for name in eluder["concepts"]]] != base
    later = np.triu(differs[:, [column[name] for name in eluder["points"]]], 1)
    return later | later.T


def _find_maximum_clique(neighbours: list[int], deadline: float | None) -> list[int]:
    """Branch and bound. The first descent completes even after `deadline`."""
    best: list[int] = []
    clique: list[int] = []
    stack = [_generate_branches((1 << len(neighbours)) - 1, neighbours)]
    with suppress(TimeoutError):
        while stack:
            vertex, colour_bound, candidates = next(stack[-1], (0, 0, 0))
            if colour_bound and len(clique) + colour_bound > len(best):
                if colour_bound == 1 + candidates.bit_count() and _is_clique(
                    candidates, neighbours
                ):
                    best = [*clique, vertex, *bitset.iterate_bits(candidates)]
                else:
                    clique.append(vertex)
                    stack.append(_generate_branches(candidates, neighbours))
                continue
            best = max(best, clique, key=len)
            clique = clique[:-1]
            stack.pop()
            check_deadline(deadline)
    return sorted(best)


def _is_clique(vertices: int, neighbours: list[int]) -> bool:
    return all(
        vertices & ~neighbours[vertex] == 1 << vertex for vertex in bitset.iterate_bits(vertices)
    )


def _generate_branches(candidates: int, neighbours: list[int]) -> Iterator[tuple[int, int, int]]:
    """Each vertex, a greedy colouring's bound on its clique, and its untried neighbours."""
    coloured, uncoloured, colour = [], candidates, 0
    while free := uncoloured:
        colour += 1
        while free:
            vertex = free.bit_length() - 1
            coloured.append((vertex, colour))
            uncoloured ^= 1 << vertex
            free &= uncoloured & ~neighbours[vertex]
    for vertex, colour in reversed(coloured):
        candidates ^= 1 << vertex
        yield vertex, colour, candidates & neighbours[vertex]
