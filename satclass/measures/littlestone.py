"""The Littlestone dimension."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.base import Search, get_halving_bounds
from satclass.measures.bitset import iterate_bits
from satclass.measures.certificates import Certificate
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

#: None, or a point of the given class with the trees for its labels 0 and 1.
Tree = tuple[int, "Tree", "Tree"] | None


class LittlestoneDimension(Search):
    legend = "each leaf is a concept with the labels on its path"

    def __init__(self, table: ReducedMatrix) -> None:
        max_column_weight = table.columns[-1].bit_count() if table.column_count else 0
        super().__init__(
            table,
            min(table.max_halvings, max_column_weight.bit_length(), table.max_sequence_length),
        )
        self.tree: Tree = None
        self._caches: list[dict[int, Tree]] = [{} for _ in range(self.upper + 1)]
        self._max_cache_entries = (
            tuning.LITTLESTONE_CACHE_BYTES // (200 + table.row_count // 7) // (self.upper + 1)
        )
        self._column_indices, self._flipped = table.column_indices.tolist(), table.flipped.tolist()

    def test_bound(self, k: int) -> None:
        if tree := self._find_tree(self.table.all_rows, k, list(range(self.table.column_count))):
            self.lower, self.tree = k, tree
        else:
            self.upper = k - 1

    def _find_tree(self, subclass: int, depth: int, points: list[int]) -> Tree:
        """Return a complete tree of `depth`, or None. `subclass` has >= 2^depth concepts."""
        cache = self._caches[depth]
        if subclass not in cache:
            if len(cache) > self._max_cache_entries:
                cache.clear()
            cache[subclass] = (
                self._search_tree(subclass, depth, points)
                if depth > 1
                else self._create_stump(subclass)
            )
        return cache[subclass]

    def _create_stump(self, subclass: int) -> Tree:
        rows, concepts = self.table.rows, iterate_bits(subclass)
        difference = rows[next(concepts)] ^ rows[next(concepts)]
        return self._column_indices[difference.bit_length() - 1], None, None

    def _search_tree(self, subclass: int, depth: int, points: list[int]) -> Tree:
        check_deadline(self.deadline)
        columns, size, min_size = self.table.columns, subclass.bit_count(), 1 << depth - 1
        counts = {
            point: count
            for point in self._get_relevant_points(subclass, size, points)
            if 2 <= (count := (subclass & columns[point]).bit_count()) <= size - 2
        }
        points = list(counts)
        roots = [point for point, count in counts.items() if min_size <= count <= size - min_size]
        roots.sort(key=lambda point: abs(size - 2 * counts[point]))
        for point in roots:
            ones = subclass & columns[point]
            rare = 2 * counts[point] < size
            smaller = ones if rare else subclass ^ ones
            if (first := self._find_tree(smaller, depth - 1, points)) and (
                second := self._find_tree(subclass ^ smaller, depth - 1, points)
            ):
                zero, one = (second, first) if rare ^ self._flipped[point] else (first, second)
                return self._column_indices[point], zero, one
        return None

    def _get_relevant_points(self, subclass: int, size: int, points: list[int]) -> Iterable[int]:
        """Return a superset of the useful `points`, from the rows if `subclass` is sparse."""
        if 8 * size > len(points):
            return points
        once = twice = 0
        for concept in iterate_bits(subclass):
            twice |= once & self.table.rows[concept]
            once |= self.table.rows[concept]
        return iterate_bits(twice) if 4 * twice.bit_count() < len(points) else points

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        trees = [search.tree for search in searches]
        return {"tree": _concatenate_trees(concepts, trees, np.arange(len(concepts)))}

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        root = certificate["tree"].get("point")
        return "a tree of one leaf" if root is None else f"a tree with point {root} as its root"

    @classmethod
    def select_witness_points(cls, searches: Sequence[Self], bound: int) -> Sequence[int] | None:
        return [point for search in searches for point in _list_points(search.tree)]


def _list_points(tree: Tree) -> list[int]:
    return [tree[0], *_list_points(tree[1]), *_list_points(tree[2])] if tree else []


def _concatenate_trees(concepts: ConceptClass, trees: list[Tree], rows: np.ndarray) -> Certificate:
    """Attach each tree to every leaf of the previous one, with one of `rows` for each path."""
    trees = [tree for tree in trees if tree]
    if not trees or not (tree := trees[0]):
        return {"concept": concepts.row_names[rows[0]]}
    labels = concepts.matrix[rows, tree[0]]
    return {
        "point": concepts.column_names[tree[0]],
        "0": _concatenate_trees(concepts, [tree[1], *trees[1:]], rows[labels == 0]),
        "1": _concatenate_trees(concepts, [tree[2], *trees[1:]], rows[labels == 1]),
    }
