"""Membership queries and self-directed learning: the cheapest tree that identifies the concept.

A subclass is a bit set of rows. A query is a literal: its point, and the label that is predicted.
"""

from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from typing import ClassVar, Self

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.base import Search, get_halving_bounds
from satclass.measures.certificates import Certificate, get_names
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

#: It yields (subclass, budget), is sent whether that budget suffices, and returns a query or None.
_QuerySearch = Generator[tuple[int, int], bool, int | None]


class _TreeSearch(Search):
    shows = "upper"
    certifies_checkpoints = False
    #: The cost of a query whose prediction is right. A wrong one costs 1.
    correct_cost: ClassVar[int]

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, min(table.column_count, self._get_greedy_bound(table.row_count)))
        #: For a subclass: the largest budget that failed; the least that sufficed, with its query.
        self._failed: dict[int, int] = {}
        self._solved: dict[int, tuple[int, int]] = {}
        #: The query at each inner node of a tree whose cost is `upper`.
        self._tree: dict[int, int] | None = None

    @staticmethod
    @abstractmethod
    def _get_greedy_bound(row_count: int) -> int:
        """Return a budget that suffices for the most balanced queries."""

    @abstractmethod
    def _find_query(self, subclass: int, budget: int) -> _QuerySearch:
        """Find the first query of a tree within `budget`, which is at least 1."""

    def _list_queries(self, subclass: int) -> list[tuple[int, int]]:
        """Return (minority size, majority literal) for each split, the most balanced first."""
        size, queries = subclass.bit_count(), {}
        for point, column in enumerate(self.table.columns):
            ones = subclass & column
            if 0 < (count := ones.bit_count()) < size:
                query = min(count, size - count), 2 * point + (2 * count > size)
                queries[min(ones, subclass ^ ones)] = query
        return sorted(queries.values(), reverse=True)

    def complete_witness(self) -> None:
        if self._tree is None:
            self._build_tree()

    def _build_tree(self) -> None:
        tree, max_cost, pending = {}, 0, [(self.table.all_rows, 0)]
        while pending:
            check_deadline(self.deadline)
            subclass, cost = pending.pop()
            max_cost = max(max_cost, cost)
            if subclass & subclass - 1:
                query = (self._solved.get(subclass) or self._list_queries(subclass)[0])[1]
                tree[subclass], side = query, self.table.sides[query]
                pending += (subclass & side, cost + self.correct_cost), (subclass & ~side, cost + 1)
        self._tree, self.upper = tree, max_cost

    def test_bound(self, k: int) -> None:
        self.complete_witness()
        if k > self.upper:
            return
        if self._is_within_budget(self.table.all_rows, k - 1):
            self._build_tree()
        else:
            self.lower = k

    def _is_within_budget(self, subclass: int, budget: int) -> bool:
        """A tree can be as deep as the class is large, so the recursion uses an explicit stack."""
        stack: list[tuple[int, int, _QuerySearch]] = []
        answer = self._get_cached_answer(subclass, budget)
        while stack or answer is None:
            check_deadline(self.deadline)
            if answer is None:
                stack.append((subclass, budget, self._find_query(subclass, budget)))
            try:
                subclass, budget = stack[-1][2].send(answer)  # type: ignore[arg-type]
                answer = self._get_cached_answer(subclass, budget)
            except StopIteration as result:
                subclass, budget, _ = stack.pop()
                if answer := result.value is not None:
                    self._solved[subclass] = budget, result.value
                else:
                    if (
                        len(self._failed) * (self.table.row_count // 8 + 100)
                        > tuning.TREE_CACHE_BYTES
                    ):
                        self._failed.clear()
                    self._failed[subclass] = budget
        return answer

    def _get_cached_answer(self, subclass: int, budget: int) -> bool | None:
        if budget >= self._get_greedy_bound(subclass.bit_count()):
            return True
        if subclass in self._solved and self._solved[subclass][0] <= budget:
            return True
        return False if budget <= self._failed.get(subclass, 0) else None

    @classmethod
    def _iterate_examples(cls, searches: Sequence[Self]) -> Iterator[tuple[int, int]]:
        """Yield the tree of the product in preorder. It identifies one factor after another."""
        pending = [(0, searches[0].table.all_rows)]
        while pending:
            index, subclass = pending.pop()
            table, tree = searches[index].table, searches[index]._tree or {}
            if subclass in tree:
                ((point, label),) = table.decode_sample([tree[subclass]])
                yield point, label
                ones = table.sides[tree[subclass] ^ label ^ 1]
                pending += (index, subclass & ones), (index, subclass & ~ones)
            elif index + 1 < len(searches):
                pending.append((index + 1, searches[index + 1].table.all_rows))

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        is_too_large = len(concepts) > tuning.MAX_TEACHING_CERTIFICATE_ROWS
        if is_too_large or any(search._tree is None for search in searches):
            return None
        examples = list(cls._iterate_examples(searches))
        queries = {"queries": get_names(concepts.column_names, (point for point, _ in examples))}
        predictions = {"predictions": "".join(str(label) for _, label in examples)}
        return queries if cls.correct_cost else queries | predictions

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        queries = certificate["queries"]
        return f"a decision tree that starts with point {queries[0]}" if queries else "no query"


class MembershipQueries(_TreeSearch):
    correct_cost = 1

    @staticmethod
    def _get_greedy_bound(row_count: int) -> int:
        return row_count - 1

    def _find_query(self, subclass: int, budget: int) -> _QuerySearch:
        size, queries = subclass.bit_count(), self._list_queries(subclass)
        # On the path of majority answers, the queries must exclude all rows but one.
        if sum(minority_size for minority_size, _ in queries[:budget]) < size - 1:
            return None
        for minority_size, query in queries:
            if size - minority_size > 1 << budget - 1:
                break
            side = self.table.sides[query]
            if (yield subclass & side, budget - 1) and (yield subclass & ~side, budget - 1):
                return query
        return None


class SelfDirectedMistakes(_TreeSearch):
    correct_cost = 0

    @staticmethod
    def _get_greedy_bound(row_count: int) -> int:
        return row_count.bit_length() - 1

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    def _find_query(self, subclass: int, budget: int) -> _QuerySearch:
        """sdl is monotone, so any query that can afford a mistake is as good as any other."""
        queries = [query for _, query in reversed(self._list_queries(subclass))]
        for query in [*queries, *(query ^ 1 for query in reversed(queries))]:
            side = self.table.sides[query]
            if (yield subclass & ~side, budget - 1):
                return query if (yield subclass & side, budget) else None
        return None
