"""One search with a budget under one group. It produces no proof. See encodings/orbits.md."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Literal

import numpy as np

from satclass.decoder.witness import check_witness
from satclass.encoder.circuit import Circuit
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config
from satclass.encoder.constraint_encoder import ConstraintEncoder
from satclass.encoder.encode import Encoding
from satclass.encoder.presolve import find_candidate_orbits, get_presolve_bounds
from satclass.encoder.representations.orbit import OrbitRepresentation
from satclass.encoder.size_estimate import estimate_size, require_formula_memory
from satclass.errors import CheckFailed, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.question import Question, SolverOptions
from satclass.runner.cegar import find_unchecked_class
from satclass.runner.group_search import tuning
from satclass.runner.group_search.backtracking import complete_orbits
from satclass.runner.group_search.orbit_filter import filter_orbits
from satclass.symmetry.group import Group
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import iterate_closure
from satclass.symmetry.subcubes import list_subsets

GroupVerdict = Literal["class", "ruled out", "undecided", "too large"]


@dataclass(frozen=True)
class GroupOutcome:
    verdict: GroupVerdict
    #: The nominal work of the search; see `tuning`.
    work_seconds: float
    #: The number of orbits of concepts that were not eliminated.
    remaining_orbit_count: int = 0
    #: The checker may not have checked it yet.
    witness: ConceptClass | None = None

    def with_extra_work(self, work_seconds: float) -> "GroupOutcome":
        return replace(self, work_seconds=self.work_seconds + work_seconds)


def search_under_group(
    question: Question, solver_options: SolverOptions, budget_level: int, use_kernels: bool = False
) -> GroupOutcome:
    """Backtrack if `use_kernels` is set and the question supports it; otherwise run a solver."""
    if not (use_kernels and supports_backtracking(question)):
        return solve_under_group(question, solver_options, budget_level)
    outcome = _backtrack_or_solve(question, solver_options, budget_level)
    vcd, _ = get_presolve_bounds(_reduce_question(question)[1]) or (0, 0)
    if outcome.verdict in ("class", "ruled out") or question.point_count <= 2 * vcd + 1:
        return outcome
    for center in iterate_antipodal_centers(question.group):
        concepts = _list_antipodal_balls(center, question.point_count, vcd)
        restricted = _backtrack_or_solve(question, solver_options, budget_level, concepts)
        # Only a witness of the restricted search decides the group.
        if restricted.witness is not None:
            return restricted.with_extra_work(outcome.work_seconds)
        outcome = outcome.with_extra_work(restricted.work_seconds)
    return outcome


def supports_backtracking(question: Question) -> bool:
    bounds = get_presolve_bounds(_reduce_question(question)[1])
    return bounds is not None and bounds[1] > 1


def load_kernels() -> None:
    """Compile the kernels or read them from numba's cache, so that forked children inherit them."""
    _backtrack(Question.parse("vcd<=1, tsmin>=2", 3).with_group(Group.parse("rotation", 3)), 0)


def solve_under_group(
    question: Question,
    solver_options: SolverOptions,
    budget_level: int,
    allowed_concepts: np.ndarray | None = None,
) -> GroupOutcome:
    """Presolve and run a solver, on the orbits of `allowed_concepts` if they are given."""
    config, reduced = _reduce_question(question)
    per_call, per_concept, per_pair, per_literal, per_conflict = tuning.SOLVER_WORK_SECONDS
    action, is_allowed = SubcubeAction(question.group), None
    if allowed_concepts is not None:
        is_allowed = np.zeros(len(action.concepts.sizes), dtype=bool)
        is_allowed[action.concepts.orbit_index[allowed_concepts]] = True
    orbit_count = (1 << question.point_count) // question.group.min_order
    try:
        require_formula_memory(reduced, config, orbit_count=0)
        if (is_candidate := find_candidate_orbits(reduced, action, is_allowed)) is not None:
            orbit_count = int(is_candidate.sum())
    except TooLarge:
        return GroupOutcome("too large", per_call, orbit_count)
    work_seconds = per_call + per_concept * 2**question.point_count
    if is_candidate is not None:
        if not orbit_count:
            return GroupOutcome("ruled out", work_seconds)
        work_seconds += per_pair * min(orbit_count, tuning.MAX_CHARGED_PAIR_ORBITS) ** 2
    size = estimate_size(reduced, config, orbit_count)
    literal_count = size.literal_count + size.subcube_count / 4
    max_literals = tuning.FIRST_LEVEL_LITERALS * tuning.LITERAL_GROWTH_FACTOR**budget_level
    if literal_count > min(max_literals, tuning.MAX_LITERALS):
        return GroupOutcome("too large", work_seconds, orbit_count)
    work_seconds += per_literal * literal_count
    orbits = OrbitRepresentation(Circuit(), action, is_candidate)
    encoder = ConstraintEncoder(reduced, orbits, direct=config.direct)
    encoding = Encoding(question, config, orbits, encoder, orbits.members[:0], True)
    conflicts = tuning.FIRST_LEVEL_CONFLICTS * tuning.BUDGET_GROWTH_FACTOR**budget_level
    result = find_unchecked_class(encoding, solver_options, conflicts)
    if result == "unknown":
        return GroupOutcome("undecided", work_seconds + per_conflict * conflicts, orbit_count)
    # The previous level did not decide the group, so at least its budget was used.
    work_seconds += per_conflict * conflicts / tuning.BUDGET_GROWTH_FACTOR
    if isinstance(result, ConceptClass):
        return GroupOutcome("class", work_seconds, witness=result)
    return GroupOutcome("ruled out", work_seconds)


def _reduce_question(question: Question) -> tuple[EncodingConfig, Question]:
    config = select_config(question, SolverOptions("orbits", breaking=False))
    return config, config.reduce(question)


def _backtrack_or_solve(
    question: Question,
    solver_options: SolverOptions,
    budget_level: int,
    allowed_concepts: np.ndarray | None = None,
) -> GroupOutcome:
    outcome = _backtrack(question, budget_level, allowed_concepts)
    if outcome.witness is not None:
        # Backtracking enforces only the bounds on vcd, tsmin and the concept count.
        with suppress(CheckFailed):
            check_witness(question, outcome.witness)
            return outcome
    elif (
        outcome.verdict != "undecided"
        or budget_level < tuning.MIN_SOLVER_FALLBACK_LEVEL
        or outcome.remaining_orbit_count > tuning.MAX_SOLVER_FALLBACK_ORBITS
    ):
        return outcome
    solved = solve_under_group(question, solver_options, budget_level, allowed_concepts)
    return solved.with_extra_work(outcome.work_seconds)


def _backtrack(
    question: Question, budget_level: int, allowed_concepts: np.ndarray | None = None
) -> GroupOutcome:
    reduced, point_count = _reduce_question(question)[1], question.point_count
    vcd, tsmin = get_presolve_bounds(reduced) or (0, 0)
    per_call, per_concept, per_candidate, per_step = tuning.BACKTRACKING_WORK_SECONDS
    work_seconds = per_call + per_concept * 2**point_count
    max_orbits = tuning.FIRST_LEVEL_ORBITS * tuning.ORBIT_GROWTH_FACTOR**budget_level
    if (orbits := filter_orbits(question.group, vcd + 1, max_orbits, allowed_concepts)) is None:
        return GroupOutcome("too large", work_seconds, max_orbits)
    if not len(orbits):
        return GroupOutcome("ruled out", work_seconds)
    bound = reduced.get_upper_bound(MeasureRef("concepts"))
    max_concepts = 1 << point_count if bound is None else max(0, min(bound, 1 << point_count))
    # The search may take at least as long as filtering the orbits.
    max_steps = max(
        tuning.FIRST_LEVEL_STEPS * tuning.BUDGET_GROWTH_FACTOR**budget_level, 32 << point_count
    )
    codes, orbit_count, steps = complete_orbits(orbits, point_count, tsmin, max_concepts, max_steps)
    work_seconds += per_candidate * len(orbits.concepts) + per_step * steps
    if len(codes):
        witness = ConceptClass.from_codes(np.sort(codes), point_count)
        return GroupOutcome("class", work_seconds, witness=witness)
    return GroupOutcome("undecided" if orbit_count else "ruled out", work_seconds, orbit_count)


def iterate_antipodal_centers(group: Group) -> Iterator[int]:
    """Yield rows that each generator fixes or complements, one for each pattern of these choices.

    All other such rows differ from these by flipping whole orbits of points, and are equivalent.
    """

    def map_slots(generator: bytes, flip: int, slots: set[int]) -> set[int]:
        return {generator[slot] ^ flip for slot in slots}

    first_slots = [2 * (orbit[0] - 1) for orbit in group.list_point_orbits()]
    patterns = product((0, 1), repeat=len(group.generators))
    for flips in islice(patterns, tuning.MAX_ANTIPODAL_CENTERS):
        pairs = zip(group.generators, flips, strict=True)
        maps = [partial(map_slots, generator.slots, flip) for generator, flip in pairs]
        if len(slots := set().union(*iterate_closure(first_slots, maps))) == group.point_count:
            yield sum((slot & 1) << (group.point_count - 1 - slot // 2) for slot in slots)


def _list_antipodal_balls(center: int, point_count: int, radius: int) -> np.ndarray:
    """Return the concepts within Hamming distance `radius` of `center` or of its complement."""
    ball = center ^ np.concatenate([list_subsets(point_count, size) for size in range(radius + 1)])
    return np.concatenate([ball, ball ^ (1 << point_count) - 1])
