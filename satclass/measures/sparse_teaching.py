"""Teaching sets in a sparse table, in time that depends on the rows near a concept only.

A teaching set must hit the concept's difference from each other row. It is found for a few of those
rows, the *conflicts*, and the nearest rows that it misses are added until it misses none.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.base import Search
from satclass.measures.sparse_table import SparseTable

Points = frozenset[int]
#: For some rows of a table, the points of a teaching set.
SparseTeacher = dict[int, list[int]]


class SparseTeachingSetFinder:
    """Finds teaching sets with respect to the active rows, within its search's deadline."""

    def __init__(self, search: Search, table: SparseTable) -> None:
        self._search, self._columns, self._rows = search, table.transpose, table.transpose.T
        self._get_points: Callable[[int], Points] = cache(
            lambda row: frozenset(self._rows.get_row(row).tolist())
        )
        self._set_active_rows(np.arange(table.row_count))

    def _set_active_rows(self, active_rows: np.ndarray) -> None:
        order = active_rows[self._rows.row_weights[active_rows].argsort(kind="stable")]
        #: In ascending order of weight. A plain dict is slow to iterate after many deletions.
        self._active_rows = OrderedDict.fromkeys(order.tolist())
        self._active_columns: dict[int, set[int]] = {}
        #: For each row that failed: a size below which it fails, and the conflicts that prove it.
        self._failures: dict[int, tuple[int, list[int]]] = {}

    def find_teaching_sets(
        self, target_rows: np.ndarray, max_size: int, stop_at_first: bool = False
    ) -> SparseTeacher:
        """Return a teaching set of at most `max_size` points for each target row that has one."""
        teacher: SparseTeacher = {}
        if max_size == 0 and len(self._active_rows) > 1:
            return teacher
        # Among all rows 1 is the rarer label, so one negative example leaves half of them.
        needs_positive = max_size == 1 and len(self._active_rows) == len(self._rows) > 2
        find_points = self._select_positive_points if needs_positive else self._find_teaching_set
        for row in target_rows.tolist():
            if (points := find_points(row, max_size)) is not None:
                teacher[row] = points
                if stop_at_first:
                    break
        return teacher

    def remove_teachable_rows(
        self, active_rows: np.ndarray, max_size: int
    ) -> Iterator[SparseTeacher]:
        """Repeatedly yield and remove a row with a teaching set of at most `max_size` points."""
        if max_size == 0 and len(active_rows) > 1:
            return
        self._set_active_rows(active_rows)
        removals = (
            self._iterate_by_weights() if max_size == 1 else self._iterate_by_search(max_size)
        )
        for row, points in removals:
            yield {row: points}
            del self._active_rows[row]
            for point in self._get_points(row):
                self._active_columns.get(point, set()).discard(row)

    def _iterate_by_weights(self) -> Iterator[tuple[int, list[int]]]:
        """One point teaches a row if it is 1 in that row only, or in all the other rows."""
        points = self._rows.take_rows(list(self._active_rows)).indices
        weights = np.bincount(points).tolist()
        single_points = [point for point, weight in enumerate(weights) if weight == 1]
        while len(self._active_rows) > 1:
            check_deadline(self._search.deadline)
            if single_points:
                if not weights[point := single_points.pop()]:
                    continue
                (row,) = self._get_column(point)
            else:
                first, second = map(self._get_points, islice(self._active_rows, 2))
                common = [p for p in first | second if weights[p] == len(self._active_rows) - 1]
                if not common:
                    return
                (row,) = self._active_rows.keys() - self._get_column(point := common[0])
            yield row, [point]
            for point in self._get_points(row):
                weights[point] -= 1
                if weights[point] == 1:
                    single_points.append(point)
        yield next(iter(self._active_rows)), []

    def _iterate_by_search(self, max_size: int) -> Iterator[tuple[int, list[int]]]:
        """A row that fails is tried again once one of its conflicts is removed."""
        queue = deque(reversed(self._active_rows))
        blocked_rows: defaultdict[int, list[int]] = defaultdict(list)
        # A conflict that shares no point with a row is easy to replace, so that retry comes last.
        deferred_rows: list[int] = []
        while queue:
            row = queue.popleft()
            if (points := self._find_teaching_set(row, max_size)) is None:
                for conflict in self._failures[row][1]:
                    blocked_rows[conflict].append(row)
            else:
                yield row, points
                ones = self._get_points(row)
                for other in blocked_rows.pop(row, ()):
                    if ones.isdisjoint(self._get_points(other)):
                        deferred_rows.append(other)
                    elif self._failures.pop(other, None):
                        queue.append(other)
            if not queue:
                queue += [other for other in deferred_rows if self._failures.pop(other, None)]
                deferred_rows.clear()

    def _get_column(self, point: int) -> set[int]:
        """Return the active rows that have 1 at `point`."""
        if point not in self._active_columns:
            rows = self._columns.get_row(point).tolist()
            self._active_columns[point] = set(filter(self._active_rows.__contains__, rows))
        return self._active_columns[point]

    def _find_teaching_set(self, row: int, max_size: int) -> list[int] | None:
        lower_bound, conflicts = self._failures.pop(row, (0, []))
        ones = self._get_points(row)
        if not conflicts:
            if (points := self._select_positive_points(row, max_size)) is not None:
                return points
            conflicts = self._list_first_conflicts(row, max_size)
        while lower_bound <= max_size:
            differences = sorted((ones ^ self._get_points(other) for other in conflicts), key=len)
            points = _find_hitting_set(differences, ones, max_size, self._search.deadline)
            if points is None:
                lower_bound = max(_count_disjoint(differences), max_size + 1)
            elif missed := self._list_missed_rows(row, points, 2 + len(conflicts) // 2):
                conflicts = conflicts + missed
            else:
                return points
        self._failures[row] = lower_bound, conflicts
        return None

    def _list_first_conflicts(self, row: int, max_size: int) -> list[int]:
        """Return a few rows from the column of each of the row's ones, and the lightest rows."""
        columns = sorted(map(self._get_column, self._get_points(row)), key=len)
        sources: list[Iterable[int]] = [
            *columns[: tuning.FIRST_CONFLICT_COLUMNS],
            self._active_rows,
        ]
        rows = {other for source in sources for other in islice(source, min(max_size, 2) + 1)}
        return list(rows - {row})

    def _select_positive_points(self, row: int, max_size: int) -> list[int] | None:
        """Return the row's rarest ones if they teach it, as they do for most rows."""
        check_deadline(self._search.deadline)
        points: list[int] = []
        consistent: set[int] | OrderedDict[int, None] = self._active_rows
        for column_point in sorted(self._get_points(row), key=lambda p: len(self._get_column(p))):
            if len(consistent) == 1 or len(points) == max_size:
                break
            column = self._get_column(column_point)
            remaining = column.intersection(consistent) if points else column
            if len(remaining) < len(consistent):
                consistent = remaining
                points.append(column_point)
        return points if len(consistent) == 1 else None

    def _list_missed_rows(self, row: int, points: list[int], max_count: int) -> list[int]:
        """Return some other rows that agree with `row` on `points`, preferring near ones."""
        ones = self._get_points(row)
        zeros = set(points) - ones
        columns = sorted(map(self._get_column, ones.intersection(points)), key=len)
        candidates: Iterable[int] = self._active_rows
        if columns:
            smallest, *other_columns = columns
            candidates = smallest.intersection(*other_columns) if other_columns else smallest
        missed = (r for r in candidates if r != row and zeros.isdisjoint(self._get_points(r)))
        scanned = islice(missed, max_count * (tuning.SCANNED_ROWS_PER_CONFLICT if columns else 1))

        def get_distance(other: int) -> int:
            """Up to a constant."""
            other_ones = self._get_points(other)
            return len(other_ones) - 2 * len(ones & other_ones)

        return sorted(scanned, key=get_distance)[:max_count]


def _count_disjoint(sets: list[Points]) -> int:
    """Return a lower bound on a hitting set: disjoint sets need a point each."""
    used: set[int] = set()
    count = 0
    for points in sorted(sets, key=len):
        if used.isdisjoint(points):
            used |= points
            count += 1
    return count


def _find_hitting_set(
    sets: list[Points], preferred: Points, max_size: int, deadline: float
) -> list[int] | None:
    """Return at most `max_size` points that hit all `sets`, trying the `preferred` points first."""
    stack: list[tuple[list[Points], list[int], Points]] = [(sets, [], frozenset())]
    while stack:
        check_deadline(deadline)
        sets, selected, excluded = stack.pop()
        if selected:
            sets = [points for points in sets if selected[-1] not in points]
        if max_size - len(selected) <= 2:
            last_points = _find_hitting_pair(sets, preferred, max_size - len(selected))
            if last_points is not None:
                return selected + last_points
            continue
        sets = [points - excluded for points in sets] if excluded else sets
        if not all(sets) or len(selected) + _count_disjoint(sets) > max_size:
            continue
        sets, forced = _reduce_sets(sets, preferred)
        selected = selected + forced
        if len(selected) + _count_disjoint(sets) > max_size:
            continue
        if not sets:
            return selected
        smallest = min(sets, key=len)
        branches = sorted(
            smallest,
            key=lambda point: (point not in preferred, -sum(point in s for s in sets), point),
        )
        for index in reversed(range(len(branches))):
            stack.append((sets, [*selected, branches[index]], frozenset(branches[:index])))
    return None


def _find_hitting_pair(sets: list[Points], preferred: Points, max_size: int) -> list[int] | None:
    """`_find_hitting_set` for `max_size` <= 2, where reductions cost more than they save."""
    if not sets or not max_size:
        return None if sets else []
    if common := _intersect_sets(sets):
        return [min(common & preferred or common)]
    if max_size == 2:
        for point in chain(sets[0] & preferred, sets[0] - preferred):
            if common := _intersect_sets(points for points in sets if point not in points):
                return [point, min(common & preferred or common)]
    return None


def _intersect_sets(sets: Iterable[Points]) -> Points | None:
    common = None
    for points in sets:
        common = points if common is None else common & points
        if not common:
            break
    return common


def _reduce_sets(sets: list[Points], preferred: Points) -> tuple[list[Points], list[int]]:
    """Drop each point whose sets another point hits too, and select the sets of one point.

    Returns the sets that remain to be hit, and the selected points.
    """
    forced: list[int] = []
    while True:
        masks: defaultdict[int, int] = defaultdict(int)
        for index, points in enumerate(sets):
            for point in points:
                masks[point] |= 1 << index
        # A dominating point comes first in this order, and shares the other point's last set.
        kept: set[int] = set()
        for point in sorted(masks, key=lambda p: (-masks[p].bit_count(), p not in preferred, p)):
            mask = masks[point]
            if all(mask & ~masks[other] for other in sets[mask.bit_length() - 1] & kept):
                kept.add(point)
        sets = [points & kept for points in sets]
        units = {point for points in sets if len(points) == 1 for point in points}
        if not units:
            return sets, forced
        forced += sorted(units)
        sets = [points for points in sets if points.isdisjoint(units)]
