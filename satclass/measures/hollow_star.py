"""The hollow star number: the size of a largest minimal unrealizable sample."""

from collections.abc import Iterator, Sequence
from typing import Self

from satclass.measures.anytime import check_deadline
from satclass.measures.certificates import Certificate, format_names, get_names
from satclass.measures.factorization import factorize
from satclass.measures.reduced_matrix import ReducedMatrix, Sample
from satclass.measures.subsearch import UnreducedSearch
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef

#: A sample's literals; the rows consistent with it; for each literal, the rows that disagree with
#: that one alone; and the literals that may be added.
_Node = tuple[list[int], int, list[int], list[int]]


class HollowStarNumber(UnreducedSearch):
    """A hollow star of three or more points has no redundant point, and lies in one factor."""

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, min(table.matrix.shape))
        self._sample = _find_redundant_sample(table)
        self.lower = len(self._sample)

    def test_bound(self, k: int) -> None:
        for factor in factorize(ReducedMatrix.from_matrix(self.table.matrix)):
            is_cube = factor.row_count == 1 << factor.column_count
            if not is_cube and (literals := self._find_star(factor, k)):
                self._sample, self.lower = factor.decode_sample(literals), len(literals)
                return
        self.upper = k - 1

    def _find_star(self, table: ReducedMatrix, min_size: int) -> list[int] | None:
        root: _Node = [], table.all_rows, [], list(table.literals)
        stack = [iter([root])]
        while stack:
            check_deadline(self.deadline)
            if (node := next(stack[-1], None)) is None:
                stack.pop()
            elif node[1]:
                stack.append(_iterate_children(table, node, min_size))
            elif len(node[0]) >= min_size:
                return node[0]
        return None

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate:
        sample = sorted(searches[0]._sample)
        return {
            "points": get_names(concepts.column_names, (point for point, _ in sample)),
            "labels": "".join(str(label) for _, label in sample),
        }

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        examples = list(map("{}={}".format, certificate["points"], certificate["labels"]))
        return f"the unrealizable sample {format_names(examples)}" if examples else "no sample"


def _find_redundant_sample(table: ReducedMatrix) -> Sample:
    """Return a hollow star on two equal or opposite points, or else on a constant point."""
    sample: Sample = []
    first_literals: dict[int, int] = {}
    for literal, side in enumerate(table.sides):
        if not side:
            sample = [divmod(literal, 2)]
        elif side != table.all_rows and first_literals.setdefault(side, literal) != literal:
            return [divmod(first_literals[side] ^ 1, 2), divmod(literal, 2)]
    return sample


def _iterate_children(table: ReducedMatrix, node: _Node, min_size: int) -> Iterator[_Node]:
    """Branch on the literals that exclude one consistent row, as every completion has one."""
    literals, consistent, flipped, candidates = node
    sides = table.sides
    for rows in flipped:
        candidates = [literal for literal in candidates if rows & sides[literal]]
    candidates = [literal for literal in candidates if consistent & sides[literal ^ 1]]
    point_count = len({literal >> 1 for literal in candidates})
    if len(literals) + min(point_count, consistent.bit_count()) < min_size:
        return
    row = consistent & -consistent
    allowed = [literal for literal in candidates if sides[literal] & row]
    for literal in reversed(candidates):
        side = sides[literal]
        if not side & row:
            still_flipped = [consistent & ~side, *(rows & side for rows in flipped)]
            others = [other for other in allowed if other != literal ^ 1]
            yield [*literals, literal], consistent & side, still_flipped, others
            allowed.append(literal)
