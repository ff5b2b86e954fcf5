"""The tasks of a group search. Each runs in a child process, and the parent applies its result.

A task may start at any time after its creation. So it may use a state's trials only to skip known
groups, which `add_groups` skips too.
"""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Protocol

import numpy as np

from satclass.classes.isomorphism import automorphisms
from satclass.model.concept_class import ConceptClass
from satclass.model.question import Question, SolverOptions
from satclass.runner.group_search import tuning
from satclass.runner.group_search.bounded_search import (
    GroupOutcome,
    search_under_group,
    solve_under_group,
)
from satclass.runner.group_search.candidates import Candidate, GroupEquivalence, rank_groups
from satclass.runner.group_search.sources import GroupSource
from satclass.runner.group_search.state import GroupSearchState
from satclass.symmetry.group import Group
from satclass.symmetry.permutation import SignedPermutation, sample_element

#: For each group: its key, its outcome, and the processor seconds, which only reports use.
_Outcomes = list[tuple[str, GroupOutcome, float]]
_LocalSearchResult = tuple[list[Candidate], list[tuple[ConceptClass, Group]]]


class Task(Protocol):
    @property
    def key(self) -> Hashable:
        """What prevents the task from being scheduled twice."""

    @property
    def estimated_work_seconds(self) -> float: ...

    def run(self) -> tuple[Any, float]:
        """Return the result and the work seconds."""

    def apply_result(self, result: Any) -> None: ...


@dataclass
class GenerateGroupsTask:
    """Generate one batch of groups from a source."""

    state: GroupSearchState
    source: GroupSource
    batch_index: int

    @property
    def key(self) -> Hashable:
        return self.state, self.source.name, self.batch_index

    @property
    def estimated_work_seconds(self) -> float:
        return tuning.GENERATION_WORK_SECONDS_PER_POINT * self.state.question.point_count

    def run(self) -> tuple[list[Candidate], float]:
        question = self.state.question
        equivalence = GroupEquivalence.from_question(question)
        groups = self.source.create_batch(question.point_count, self.batch_index, equivalence.flips)
        return rank_groups(groups, equivalence, self.state.trials), self.estimated_work_seconds

    def apply_result(self, result: list[Candidate]) -> None:
        self.state.add_groups(result, (self.source.name, self.batch_index))


@dataclass
class SolveGroupsTask:
    """Search under each candidate, until one has a class or BATCH_WORK_SECONDS is exceeded."""

    state: GroupSearchState
    candidates: list[Candidate]
    solver_options: SolverOptions
    budget_level: int
    use_kernels: bool
    key = None  # its candidates have been dequeued

    @property
    def estimated_work_seconds(self) -> float:
        per_group = tuning.FIRST_LEVEL_WORK_SECONDS * tuning.BUDGET_GROWTH_FACTOR**self.budget_level
        return max(per_group, min(per_group * len(self.candidates), tuning.BATCH_WORK_SECONDS))

    def run(self) -> tuple[_Outcomes, float]:
        outcomes, work_seconds = [], tuning.TASK_WORK_SECONDS
        for candidate in self.candidates:
            start_time = time.process_time()
            question = self.state.question.with_group(candidate.group)
            outcome = search_under_group(
                question, self.solver_options, self.budget_level, self.use_kernels
            )
            outcomes.append((candidate.key, outcome, time.process_time() - start_time))
            work_seconds += outcome.work_seconds
            if outcome.witness is not None or work_seconds > tuning.BATCH_WORK_SECONDS:
                break
        return outcomes, work_seconds

    def apply_result(self, result: _Outcomes) -> None:
        self.state.add_outcomes(self.budget_level, result)
        self.state.enqueue_groups(self.candidates, self.budget_level)


@dataclass
class LocalSearchTask:
    """Queue the subgroups of a witness's automorphisms, and search near it for a better class."""

    active_states: dict[int, GroupSearchState]
    #: The state that records the completion of this task.
    initial_state: GroupSearchState
    witness: ConceptClass
    solver_options: SolverOptions
    #: Whether to add a bound on the concept count, because the question has no objective bound.
    require_fewer_concepts: bool
    estimated_work_seconds = tuning.LOCAL_SEARCH_WORK_SECONDS

    @property
    def key(self) -> Hashable:
        return self.witness

    def run(self) -> tuple[_LocalSearchResult, float]:
        random, witness = Random(self.solver_options.seed), self.witness
        candidates: list[Candidate] = []
        starts = []
        if state := self.active_states.get(witness.points):
            question, subgroups = state.question, _sample_subgroups(witness, random)
            equivalence = GroupEquivalence.from_question(question)
            candidates = [
                replace(candidate, rank=candidate.rank - tuning.SUBGROUP_RANK_BONUS)
                for candidate in rank_groups(subgroups, equivalence, state.trials)
            ]
            bound = f"concepts<{len(witness)}" if self.require_fewer_concepts else ""
            starts.append((question.with_conditions(bound), witness))
        if state := self.active_states.get(witness.points - 1):
            starts += ((state.question, projection) for projection in _iterate_projections(witness))
        solutions = (_search_neighborhood(*start, self.solver_options, random) for start in starts)
        return (candidates, list(filter(None, solutions))), self.estimated_work_seconds

    def apply_result(self, result: _LocalSearchResult) -> None:
        candidates, solutions = result
        if candidates:
            self.active_states[self.witness.points].add_groups(candidates)
        for witness, group in solutions:
            self.active_states[witness.points].add_class(witness, str(group))
        self.initial_state.mark_searched(self.witness)


def _sample_subgroups(witness: ConceptClass, random: Random) -> list[Group]:
    """Return the automorphism group and random non-trivial subgroups, by descending order."""
    full_group = automorphisms(witness).group
    if full_group.is_trivial:
        return []
    slots, groups = [generator.slots for generator in full_group.generators], [full_group]
    for _ in range(tuning.SUBGROUP_SAMPLES):
        generators = [sample_element(slots, random) for _ in range(random.randint(1, 3))]
        groups.append(Group(witness.points, tuple(map(SignedPermutation, generators))))
    distinct = {group.elements: group for group in reversed(groups) if group.min_order > 1}
    return sorted(distinct.values(), key=lambda group: -group.min_order)


def _iterate_projections(witness: ConceptClass) -> Iterator[ConceptClass]:
    """Yield the class with one point deleted, for each orbit of points."""
    for orbit in automorphisms(witness).group.list_point_orbits():
        yield ConceptClass(np.delete(witness.matrix, orbit[0] - 1, axis=1))


def _search_neighborhood(
    question: Question, start: ConceptClass, solver_options: SolverOptions, random: Random
) -> tuple[ConceptClass, Group] | None:
    """Search the subclasses of `start`, and the symmetric classes within Hamming distance 1."""
    codes = np.array(start.codes)
    neighbors = np.append(codes, codes[:, None] ^ 1 << np.arange(start.points))
    by_order = {group.min_order: group for group in _sample_subgroups(start, random)}
    cases = [(group, neighbors) for group in by_order.values()][: tuning.MAX_LOCAL_SEARCH_GROUPS]
    for group, allowed_concepts in [*cases[:1], (Group(start.points), codes), *cases[1:]]:
        level = tuning.LOCAL_SEARCH_BUDGET_LEVEL
        outcome = solve_under_group(
            question.with_group(group), solver_options, level, allowed_concepts
        )
        if outcome.witness is not None:
            return outcome.witness, group
    return None
