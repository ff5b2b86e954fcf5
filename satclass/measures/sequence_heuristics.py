"""Long eluder sequences and large stars, by seeded heuristics with a fixed amount of work."""

from collections.abc import Iterator
from random import Random

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.reduced_matrix import ReducedMatrix


def find_greedy_sequence(table: ReducedMatrix) -> list[int]:
    """Return an eluder sequence, built by always removing the fewest concepts."""
    columns = np.ascontiguousarray(table.matrix.T)
    active = np.ones(table.row_count, bool)
    ones, remaining_count = columns.sum(axis=1, dtype=np.int64), table.row_count
    literals = []
    while remaining_count > 1:
        dropped = ones if table.based else np.minimum(ones, remaining_count - ones)
        point = int(np.where(dropped > 0, dropped, remaining_count).argmin())
        label = int(dropped[point] != ones[point])
        dropped_rows = np.flatnonzero(active & (columns[point] != label))
        active[dropped_rows] = False
        ones -= table.matrix[dropped_rows].sum(axis=0, dtype=np.int64)
        remaining_count -= len(dropped_rows)
        literals.append(2 * point + label)
    return literals


def find_sequence_by_beam_search(table: ReducedMatrix, length: int, deadline: float) -> list[int]:
    """Return an eluder sequence, keeping the largest distinct subclasses at each step.

    `length` is an estimate of the result's, which sets the beam width. The result is empty if
    `table` is too large.
    """
    width = min(
        tuning.MAX_BEAM_WIDTH,
        tuning.MAX_BEAM_OPERATIONS // (length * table.matrix.size),
        tuning.MAX_BEAM_ENTRIES // (length * (table.row_count + table.column_count)),
    )
    if width < 2:
        return []
    # All sums are of integers and below 2**53, so they are exact in any order.
    sides = table.labels[:, table.literals].astype(float)
    row_hashes = np.random.default_rng(0).integers(2**52 // table.row_count, size=table.row_count)
    subclasses, sequences = np.ones((1, table.row_count)), np.zeros((1, 0), int)
    while True:
        check_deadline(deadline)
        sizes = subclasses @ sides
        sizes[sizes == subclasses.sum(axis=1)[:, None]] = 0
        if not sizes.any():
            return [table.literals[index] for index in sequences[0]]
        # Of equal parts, prefer those of a subclass that more literals split.
        split_fractions = np.count_nonzero(sizes, axis=1)[:, None] / (sides.shape[1] + 1)
        scores = sizes + (sizes > 0) * split_fractions
        moves = np.flatnonzero(scores)
        if len(moves) > 4 * width:
            cutoff = np.partition(scores.ravel()[moves], -4 * width)[-4 * width]
            moves = moves[scores.ravel()[moves] >= cutoff]
        moves = moves[np.argsort(-scores.ravel()[moves], kind="stable")[: 4 * width]]
        parents, literals = np.divmod(moves, sides.shape[1])
        parts = subclasses[parents] * sides.T[literals]
        kept = np.sort(np.unique(parts @ row_hashes, return_index=True)[1])[:width]
        subclasses = parts[kept]
        sequences = np.column_stack([sequences[parents[kept]], literals[kept]])


def generate_stars(table: ReducedMatrix, deadline: float) -> Iterator[list[int]]:
    """Yield the literals of ever larger stars around the row with the fewest ones, by tabu search.

    A star is a set of cells that differ from the base, of which no two *conflict*: neither's row
    differs from the base at the other's point. Each move adds a cell and removes its conflicts.
    """
    base = table.matrix[table.matrix.sum(axis=1, dtype=np.int64).argmin()]
    differs = (table.matrix ^ base).view(bool)
    differs_by_point = np.ascontiguousarray(differs.T)
    rows, points = np.nonzero(differs)

    def find_conflicts(cell: int) -> np.ndarray:
        return differs_by_point[points[cell]].take(rows) | differs[rows[cell]].take(points)

    # A cell's penalty is its number of conflicts with the star, plus `tabu_penalty` while it is in
    # the star or tabu. Ties go to cells in sparse rows and columns, with some noise.
    degrees = np.bincount(rows)[rows] + np.bincount(points)[points]
    tie_breaks = (degrees / (2 * degrees.max() + 1)).astype(np.float32)
    noise = np.random.default_rng(0).random(2 * len(rows), np.float32) * tie_breaks.mean()
    penalties, is_selected = np.zeros(len(rows), np.float32), np.zeros(len(rows), bool)
    tabu_penalty, releases = table.row_count, dict[int, list[int]]()
    random, size, best_size = Random(0), 0, 0
    # The search ends after `max_idle_moves` without a larger star.
    max_idle_moves = min(
        tuning.IDLE_MOVES_PER_POINT * table.column_count, tuning.MAX_IDLE_CELL_UPDATES // len(rows)
    )
    last_move = max_idle_moves
    for move in range(tuning.MAX_STAR_CELL_UPDATES // len(rows)):
        if move > last_move:
            break
        check_deadline(deadline)
        for cell in releases.pop(move, ()):
            penalties[cell] -= tabu_penalty
        offset = random.randrange(len(rows))
        cell = int((penalties + tie_breaks + noise[offset : offset + len(rows)]).argmin())
        if is_selected[cell]:
            continue  # every other cell is tabu
        conflicts = find_conflicts(cell)
        removed_cells = np.flatnonzero(conflicts & is_selected).tolist()
        if removed_cells and size > best_size:
            best_size = size
            yield (2 * points + base[points])[is_selected].tolist()
        for removed in removed_cells:
            penalties -= find_conflicts(removed)
            is_selected[removed] = False
            releases.setdefault(move + random.randint(*tuning.TABU_MOVES), []).append(removed)
        penalties += conflicts
        penalties[cell] += tabu_penalty
        is_selected[cell], size = True, size + 1 - len(removed_cells)
        if size > best_size:
            last_move = move + max_idle_moves
    if size > best_size:
        yield (2 * points + base[points])[is_selected].tolist()
