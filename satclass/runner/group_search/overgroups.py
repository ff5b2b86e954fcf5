"""The search under overgroups of a prescribed group.

A class that is invariant under an overgroup is invariant under the group, and the overgroup's
formula is much smaller. Each overgroup adds a signed permutation that normalizes the group.
"""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from satclass.model.concept_class import ConceptClass
from satclass.model.question import Question, SolverOptions
from satclass.runner.group_search import tuning
from satclass.runner.group_search.bounded_search import solve_under_group
from satclass.symmetry.group import Group
from satclass.symmetry.permutation import SignedPermutation
from satclass.util.process import ProcessPool


def list_overgroups(group: Group, random: Random) -> list[Group]:
    """Return random distinct groups with the normal subgroup `group`, by ascending order."""
    if group.min_order > tuning.MAX_EXTENDED_GROUP_ORDER:
        return []
    extended = map(
        group.with_generator, dict.fromkeys(iterate_normalizing_permutations(group, random))
    )
    distinct = {overgroup.elements: overgroup for overgroup in extended if overgroup.elements}
    return sorted(distinct.values(), key=lambda overgroup: overgroup.min_order)


def iterate_normalizing_permutations(group: Group, random: Random) -> Iterator[SignedPermutation]:
    """Yield random elements of the normalizer of `group` that are not in `group`."""
    elements = group.elements or frozenset()
    by_cycle_type = defaultdict(list)
    for slots in sorted(elements):
        by_cycle_type[_get_cycle_type(SignedPermutation(slots))].append(slots)
    choices = [by_cycle_type[_get_cycle_type(generator)] for generator in group.generators]
    sources = [generator.slots for generator in group.generators]
    for _ in range(tuning.NORMALIZER_SAMPLES if elements else 0):
        targets = [random.choice(choice) for choice in choices]
        slots = _sample_intertwiner(
            list(zip(sources, targets, strict=True)), 2 * group.point_count, random
        )
        if slots and slots not in elements:
            yield SignedPermutation(slots)


def _get_cycle_type(permutation: SignedPermutation) -> tuple[tuple[int, bool], ...]:
    """Return the conjugation invariant: each cycle's length, and whether it flips its points."""
    return tuple(sorted((len(cycle), -cycle[0] in cycle) for cycle in permutation.list_cycles()))


def _sample_intertwiner(pairs: list[tuple[bytes, bytes]], size: int, random: Random) -> bytes:
    """Return slots h with h(g(x)) = g'(h(x)) for each pair (g, g'), or b"" if there are none."""
    sign = bytes(slot ^ 1 for slot in range(size))
    image: dict[int, int] = {}
    for start in range(size):
        if start not in image:
            unused = sorted(set(range(size)) - set(image.values()))
            random.shuffle(unused)
            parts = (_propagate_mapping(start, target, [*pairs, (sign, sign)]) for target in unused)
            if not (part := next(filter(None, parts), None)):
                return b""
            image |= part
    return bytes(image[slot] for slot in range(size))


def _propagate_mapping(start: int, target: int, pairs: list[tuple[bytes, bytes]]) -> dict[int, int]:
    """Return the injective map on an orbit that `start` -> `target` implies, or {}."""
    image = {start: target}
    queue = [start]
    for slot in queue:
        for source, conjugate in pairs:
            if source[slot] not in image:
                image[source[slot]] = conjugate[image[slot]]
                queue.append(source[slot])
            elif image[source[slot]] != conjugate[image[slot]]:
                return {}
    return image if len(set(image.values())) == len(image) else {}


def find_under_overgroups(
    question: Question, solver_options: SolverOptions
) -> tuple[ConceptClass, Group] | None:
    """Search each overgroup with a small budget, then the overgroups of the undecided ones."""
    if question.group.is_trivial or question.point_count not in tuning.OVERGROUP_POINTS:
        return None
    random = Random(solver_options.seed)
    visited: set[frozenset[bytes] | None] = set()
    undecided_groups = [question.group]
    for budget_level in tuning.OVERGROUP_BUDGET_LEVELS:
        groups = []
        for overgroup in (
            overgroup for group in undecided_groups for overgroup in list_overgroups(group, random)
        ):
            if overgroup.elements not in visited and len(visited) < tuning.MAX_OVERGROUPS:
                visited.add(overgroup.elements)
                groups.append(overgroup)
        undecided_groups = []
        with ProcessPool(solver_options.jobs) as pool:
            outcomes = pool.map_in_order(
                lambda group, level=budget_level: solve_under_group(
                    question.with_group(group), solver_options, level
                ),
                groups,
            )
            for group, outcome in zip(groups, outcomes, strict=True):
                if outcome.witness is not None:
                    return outcome.witness, group
                if outcome.verdict != "ruled out":
                    undecided_groups.append(group)
    return None
