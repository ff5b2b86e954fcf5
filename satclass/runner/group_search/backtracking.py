"""Compiled backtracking that extends each orbit to a class. See encodings/orbits.md.

It builds no formula, so it handles sizes at which none fits in memory. An orbit *supports* a
concept on a set of points if it contains another concept that agrees with it on that set.
"""

from typing import NamedTuple

import numpy as np

from satclass.encoder.presolve import CandidateOrbits
from satclass.runner.group_search.tuning import (
    FIRST_ORBIT_STEPS,
    MAX_COMPARED_TEACHING_SETS,
    MAX_DEPTH_ORBITS,
)
from satclass.util.jit import bit_count, compile_kernel, count_trailing_zeros

_BLOCK_WORDS = 4
_INFINITE_DEPTH = 1 << 30
_FOUND, _EXHAUSTED, _BUDGET_EXCEEDED = 0, 1, 2
_ONES = np.uint64(2**64 - 1)


class _OrbitTable(NamedTuple):
    """The candidate orbits, in the layout that the kernels read."""

    concepts: np.ndarray
    starts: np.ndarray
    orbit_index: np.ndarray
    #: `columns[w, p]` is word w of the bitset of the concepts that have bit p set.
    columns: np.ndarray
    #: The patterns missed on several sets share a word, with one bit field for each set.
    missing: np.ndarray
    #: The lowest and the highest bit of each field.
    low_bits: np.uint64
    high_bits: np.uint64


class _Stack(NamedTuple):
    """The state of `_backtrack`. Kernels that create no arrays compile much faster."""

    #: For each depth: the compatible orbits, those to branch on, and the patterns still missed.
    compatible: np.ndarray
    branches: np.ndarray
    missed: np.ndarray
    #: Six counters for each depth, which `_backtrack` names.
    levels: np.ndarray
    members: np.ndarray
    excluded: np.ndarray


class _Scratch(NamedTuple):
    """The arrays that `_select_branches` and its callees overwrite."""

    #: Two sparse bitsets: row 0 holds the candidate concepts, and row 1 the consistent ones.
    words: np.ndarray
    bits: np.ndarray
    #: For each point, the number of concepts that agree with the concept being taught.
    cost: np.ndarray
    teaching_sets: np.ndarray
    #: For each depth of `_find_teaching_sets`: the differences not yet hit, and four counters.
    unhit: np.ndarray
    levels: np.ndarray
    orbit_indices: np.ndarray


def complete_orbits(
    orbits: CandidateOrbits, point_count: int, tsmin: int, max_concepts: int, steps: int
) -> tuple[np.ndarray, int, int]:
    """Search for a union of `orbits` that shatters none of their sets and has `tsmin` >= 1.

    Return its at most `max_concepts` concepts (none if it was not found within `steps`), the number
    of orbits that were not eliminated, and the steps used.
    """
    table = _create_table(orbits, point_count)
    eliminated, selected = np.zeros((2, len(orbits)), dtype=bool)
    size = min(tsmin - 1, point_count)
    stack, scratch = _create_workspace(table, size, min(max_concepts, len(table.concepts)))
    arguments = table, stack, scratch, size, max_concepts, steps, eliminated, selected
    remaining_steps = compile_kernel(_complete_orbits, arguments)(*arguments)
    concepts = table.concepts[selected[table.orbit_index]]
    return concepts, len(orbits) - int(eliminated.sum()), steps - remaining_steps


def _create_table(orbits: CandidateOrbits, point_count: int) -> _OrbitTable:
    # The orbits that miss the fewest patterns have the fewest branches, and are tried first.
    order = np.argsort(np.bitwise_count(orbits.missing).sum(axis=1), kind="stable")
    sizes = orbits.sizes[order]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    indices = np.repeat(orbits.starts[order] - starts[:-1], sizes) + np.arange(starts[-1])
    concepts = orbits.concepts[indices]
    padded = np.append(concepts, np.zeros(-len(concepts) % 64, dtype=np.int64))
    labels = [
        np.packbits(padded & 1 << point > 0, bitorder="little") for point in range(point_count)
    ]
    columns = np.ascontiguousarray(np.array(labels).view("<u8").T)
    orbit_index = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    set_count, field_bits = orbits.missing.shape[1], 8 * orbits.missing.itemsize
    missing = np.full(
        (len(orbits), set_count + -set_count % (64 * _BLOCK_WORDS // field_bits)),
        1,
        orbits.missing.dtype,
    )
    missing[:, :set_count] = orbits.missing[order]
    low_bits = np.uint64((2**64 - 1) // (2**field_bits - 1))
    return _OrbitTable(
        concepts,
        starts,
        orbit_index,
        columns,
        missing.view(np.uint64),
        low_bits,
        low_bits << field_bits - 1,
    )


def _create_workspace(table: _OrbitTable, size: int, max_members: int) -> tuple[_Stack, _Scratch]:
    (count, word_count), (bitset_words, point_count) = table.missing.shape, table.columns.shape
    max_depth = min(count, MAX_DEPTH_ORBITS) + 2
    stack = _Stack(
        compatible=np.empty((max_depth, count), np.int32),
        branches=np.empty((max_depth, count), np.int32),
        missed=np.empty((max_depth, word_count), np.uint64),
        levels=np.empty((6, max_depth), np.int64),
        members=np.empty(max_members, np.int64),
        excluded=np.empty(count, np.int32),
    )
    return stack, _Scratch(
        words=np.empty((2, bitset_words), np.int64),
        bits=np.empty((2, bitset_words), np.uint64),
        cost=np.empty(point_count, np.int64),
        teaching_sets=np.empty(MAX_COMPARED_TEACHING_SETS, np.int64),
        unhit=np.empty((size + 1, max_members), np.int64),
        levels=np.empty((4, size + 1), np.int64),
        orbit_indices=np.empty(count + 2, np.int32),
    )


def _complete_orbits(
    table: _OrbitTable,
    stack: _Stack,
    scratch: _Scratch,
    size: int,
    max_concepts: int,
    steps: int,
    eliminated: np.ndarray,
    solution: np.ndarray,
) -> int:
    """Backtrack from each orbit with growing budgets, and return the unused `steps`.

    An eliminated orbit no longer supports the others, so their searches become smaller.
    """
    step_budget, remaining_count = FIRST_ORBIT_STEPS, len(eliminated)
    while remaining_count:
        for orbit in range(len(eliminated)):
            if not eliminated[orbit]:
                outcome, used_steps = _backtrack(
                    table,
                    stack,
                    scratch,
                    orbit,
                    eliminated,
                    size,
                    max_concepts,
                    step_budget,
                    solution,
                )
                eliminated[orbit] = outcome == _EXHAUSTED
                remaining_count -= outcome == _EXHAUSTED
                steps -= used_steps
                if outcome == _FOUND or steps < 0:
                    return steps
        step_budget = min(8 * step_budget, max(steps, FIRST_ORBIT_STEPS))
    return steps


def _backtrack(
    table: _OrbitTable,
    stack: _Stack,
    scratch: _Scratch,
    root: int,
    eliminated: np.ndarray,
    size: int,
    max_concepts: int,
    step_budget: int,
    solution: np.ndarray,
) -> tuple[int, int]:
    """Extend the orbit `root`, and mark the class in `solution`. Return the outcome and the steps.

    At each depth one of `branches[depth]` must be added. Later branches exclude the earlier ones.
    """
    starts, (count, word_count) = table.starts, table.missing.shape
    compatible, branches, missed, levels, members, excluded = stack
    max_depth = len(compatible)
    compatible_count, branch_count, next_branch = levels[0], levels[1], levels[2]
    selected, member_count, unteachable_depth = levels[3], levels[4], levels[5]
    for orbit in range(count):
        compatible[0, orbit], excluded[orbit] = orbit, eliminated[orbit]
    for word_index in range(word_count):
        missed[0, word_index] = table.missing[root, word_index]
    compatible_count[0], branches[0, 0], branch_count[0], next_branch[0], member_count[0] = (
        count,
        root,
        1,
        0,
        0,
    )
    depth, steps = 0, count
    while depth >= 0:
        if next_branch[depth] == branch_count[depth]:
            for orbit in branches[depth, : branch_count[depth]]:
                excluded[orbit] = False
            depth -= 1
            continue
        if steps > step_budget or depth + 1 == max_depth:
            return _BUDGET_EXCEEDED, steps
        selected[depth] = orbit = branches[depth, next_branch[depth]]
        next_branch[depth] += 1
        excluded[orbit], unteachable_depth[depth] = True, _INFINITE_DEPTH
        concept_count = member_count[depth] + starts[orbit + 1] - starts[orbit]
        if concept_count > max_concepts:
            continue
        for index in range(member_count[depth], concept_count):
            members[index] = table.concepts[starts[orbit] + index - member_count[depth]]
        depth += 1
        member_count[depth], next_branch[depth], compatible_count[depth] = concept_count, 0, 0
        for word_index in range(word_count):
            missed[depth, word_index] = (
                missed[depth - 1, word_index] & table.missing[orbit, word_index]
            )
        for other in compatible[depth - 1, : compatible_count[depth - 1]]:
            if (
                not excluded[other]
                and concept_count + starts[other + 1] - starts[other] <= max_concepts
            ):
                conflict_index = _find_first_conflict(table, missed, depth, other)
                steps += conflict_index + 8
                if conflict_index == word_count:
                    compatible[depth, compatible_count[depth]] = other
                    compatible_count[depth] += 1
        candidates, first_indices = (
            compatible[depth, : compatible_count[depth]],
            member_count[:depth],
        )
        branch_count[depth], used_steps = _select_branches(
            table,
            scratch,
            members[:concept_count],
            first_indices,
            unteachable_depth,
            candidates,
            size,
            branches[depth],
        )
        steps += used_steps
        if branch_count[depth] > len(candidates):
            for level in range(depth):
                solution[selected[level]] = True
            return _FOUND, steps
    return _EXHAUSTED, steps


def _find_first_conflict(table: _OrbitTable, missed: np.ndarray, depth: int, other: int) -> int:
    """Return the first block where the class with `other` shatters a set, or the word count."""
    for start in range(0, missed.shape[1], _BLOCK_WORDS):
        empty_fields = np.uint64(0)
        for step in range(_BLOCK_WORDS):
            word = np.uint64(start + step)
            common = missed[np.uint64(depth), word] & table.missing[np.uint64(other), word]
            empty_fields |= (common - table.low_bits) & ~common
        if empty_fields & table.high_bits:
            return start
    return missed.shape[1]


def _select_branches(
    table: _OrbitTable,
    scratch: _Scratch,
    members: np.ndarray,
    first_indices: np.ndarray,
    unteachable_depth: np.ndarray,
    candidates: np.ndarray,
    size: int,
    branches: np.ndarray,
) -> tuple[int, int]:
    """Write `branches`, of which one must be added; return their number and the steps.

    A number above `len(candidates)` means that no member has a teaching set of `size` points.
    `unteachable_depth` caches the depth from which each selected orbit has had none.
    """
    word_count = _fill_sparse_bitset(candidates, table.starts, scratch.words[0], scratch.bits[0])
    depth, min_count, steps = len(first_indices), len(candidates) + 1, 0
    differences = scratch.unhit[0]
    scratch.levels[0, 0] = len(members) - 1
    for level in range(depth - 1, -1, -1):
        if unteachable_depth[level] >= depth:
            unteachable_depth[level] = _INFINITE_DEPTH
            if min_count > min(1, len(candidates)):
                concept = members[first_indices[level]]
                for index in range(len(members) - 1):
                    differences[index] = members[index + (index >= first_indices[level])] ^ concept
                count, used_steps = _find_supporting_orbits(
                    table.columns,
                    table.orbit_index,
                    scratch,
                    concept,
                    size,
                    word_count,
                    branches,
                    min_count,
                )
                steps += used_steps
                if count < 0:
                    unteachable_depth[level] = depth
                else:
                    min_count = count
    return min_count, steps


def _fill_sparse_bitset(
    orbits: np.ndarray, starts: np.ndarray, words: np.ndarray, bits: np.ndarray
) -> int:
    """Write the concepts of the ascending `orbits`, and return the number of entries.

    `bits[i]` is word `words[i]` of the bitset.
    """
    length = 0
    for orbit in orbits:
        first, end = starts[orbit], starts[orbit + 1]
        for word in range(first >> 6, (end + 63) >> 6):
            if length == 0 or words[length - 1] != word:
                words[length], bits[length] = word, 0
                length += 1
            below, above = max(first - 64 * word, 0), max(64 * word + 64 - end, 0)
            bits[length - 1] |= _ONES << np.uint64(below) & _ONES >> np.uint64(above)
    return length


def _get_agreeing_bits(column: np.uint64, concept: int, point: int) -> np.uint64:
    return column if concept >> point & 1 else ~column


def _count_agreements(
    concept: int, columns: np.ndarray, words: np.ndarray, bits: np.ndarray, counts: np.ndarray
) -> None:
    """Write for each point the number of concepts in the bitset that agree with `concept`."""
    for point in range(len(counts)):
        counts[point] = 0
    for i in range(len(words)):
        column, candidate_bits = columns[words[i]], bits[i]
        for point in range(len(counts)):
            counts[point] += bit_count(
                candidate_bits & _get_agreeing_bits(column[point], concept, point)
            )


def _filter_consistent(
    concept: int,
    selected_points: int,
    columns: np.ndarray,
    words: np.ndarray,
    bits: np.ndarray,
    kept_words: np.ndarray,
    kept_bits: np.ndarray,
) -> int:
    """Keep the concepts that agree with `concept` on `selected_points`; return the new length."""
    length = 0
    for i in range(len(words)):
        consistent_bits, remaining_bits = bits[i], selected_points
        while remaining_bits and consistent_bits:
            point = count_trailing_zeros(remaining_bits)
            consistent_bits &= _get_agreeing_bits(columns[words[i], point], concept, point)
            remaining_bits &= remaining_bits - 1
        if consistent_bits:
            kept_words[length], kept_bits[length] = words[i], consistent_bits
            length += 1
    return length


def _find_teaching_sets(scratch: _Scratch, size: int) -> tuple[int, int]:
    """Write hitting sets of `scratch.unhit[0]` with at most `size` points; return count and steps.

    The result is empty only if none exists. Unlike `measures.kernels.hitting_set`, which finds one
    set for rows of any width in a prepared workspace, this enumerates several, by ascending `cost`
    of their points, and needs no setup for the one-word rows that change at every node.
    """
    teaching_sets, unhit, levels = scratch.teaching_sets, scratch.unhit, scratch.levels
    lengths, selected_points = levels[0], levels[1]
    branch_points, excluded_points = levels[2], levels[3]
    selected_points[0] = excluded_points[0] = 0
    count, depth, is_new_node, steps = 0, 0, True, 0
    while depth >= 0 and count < MAX_COMPARED_TEACHING_SETS:
        current = unhit[depth, : lengths[depth]]
        steps += len(current) + 8
        if is_new_node:
            is_new_node, branch_points[depth] = False, 0
            if len(current) == 0:
                teaching_sets[count], count = selected_points[depth], count + 1
            elif depth < size:
                smallest = common = ~excluded_points[depth]
                for difference in current:
                    common &= difference
                    if bit_count(difference & ~excluded_points[depth]) < bit_count(smallest):
                        smallest = difference & ~excluded_points[depth]
                branch_points[depth] = common if depth == size - 1 else smallest
        if branch_points[depth] == 0:
            depth -= 1
            continue
        point = 1 << _find_cheapest_point(branch_points[depth], scratch.cost)
        branch_points[depth] ^= point
        excluded_points[depth] |= point
        length = 0
        for difference in current:
            unhit[depth + 1, length] = difference
            length += difference & point == 0
        depth, is_new_node = depth + 1, True
        lengths[depth], selected_points[depth] = length, selected_points[depth - 1] | point
        excluded_points[depth] = excluded_points[depth - 1]
    return count, steps


def _find_cheapest_point(point_mask: int, cost: np.ndarray) -> int:
    best = -1
    for point in range(len(cost)):
        if point_mask >> point & 1 and (best < 0 or cost[point] < cost[best]):
            best = point
    return best


def _find_supporting_orbits(
    columns: np.ndarray,
    orbit_index: np.ndarray,
    scratch: _Scratch,
    concept: int,
    size: int,
    word_count: int,
    supporting_orbits: np.ndarray,
    min_count: int,
) -> tuple[int, int]:
    """Find a teaching set of `size` points with fewer than `min_count` supporting orbits.

    Write these to `supporting_orbits`. Return their number (`min_count` if no set has fewer, -1 if
    `concept` has no such teaching set) and the step count.
    """
    words, bits, cost = scratch.words[0][:word_count], scratch.bits[0], scratch.cost
    consistent_words, consistent_bits = scratch.words[1], scratch.bits[1]
    _count_agreements(concept, columns, words, bits, cost)
    set_count, steps = _find_teaching_sets(scratch, size)
    steps += 16 * word_count + 200
    orbit_indices = scratch.orbit_indices
    for selected_points in scratch.teaching_sets[:set_count]:
        length = _filter_consistent(
            concept, selected_points, columns, words, bits, consistent_words, consistent_bits
        )
        steps += 4 * word_count + 100
        while length and bit_count(selected_points) < size:
            kept_words = consistent_words[:length]
            _count_agreements(concept, columns, kept_words, consistent_bits, cost)
            point = 1 << _find_cheapest_point(~selected_points, cost)
            selected_points |= point
            steps += 16 * length
            length = _filter_consistent(
                concept, point, columns, kept_words, consistent_bits, kept_words, consistent_bits
            )
        count = 0
        for i in range(length):
            remaining_bits = consistent_bits[i]
            while remaining_bits and count < min_count:
                orbit_indices[count] = orbit_index[
                    64 * consistent_words[i] + np.int64(count_trailing_zeros(remaining_bits))
                ]
                count += count == 0 or orbit_indices[count] != orbit_indices[count - 1]
                remaining_bits &= remaining_bits - np.uint64(1)
        if count < min_count:
            min_count = count
            for i in range(count):
                supporting_orbits[i] = orbit_indices[i]
        if min_count == 0:
            break
    return (min_count if set_count else -1), steps
