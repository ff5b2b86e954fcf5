"""Labelled and unlabelled sample compression, by counting and by SAT with lazy clauses.

A sample is a pair of bit sets: its points, and those labelled 1. A *key* is what a scheme keeps of
a sample, and has no label 1 if the scheme is unlabelled. A scheme decodes each key to a labelling.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import combinations, count, islice
from math import comb
from typing import ClassVar, Self

from satclass.measures import tuning
from satclass.measures.anytime import check_deadline
from satclass.measures.base import get_halving_bounds
from satclass.measures.bitset import iterate_bits
from satclass.measures.certificates import Certificate, get_names
from satclass.measures.reduced_matrix import ReducedMatrix
from satclass.measures.sat_slices import solve_slice
from satclass.measures.subsearch import UnreducedSearch, create_subsearch, decide_bound
from satclass.measures.vc import VcDimension
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.solvers.sliced import SlicedSolver

_Sample = tuple[int, int]
Scheme = dict[_Sample, int]


def serialize_scheme(concepts: ConceptClass, scheme: Scheme) -> Certificate:
    """Return the certificate of `scheme`, in whose bit sets column i is bit i."""
    entries = [
        {
            "points": get_names(concepts.column_names, iterate_bits(points)),
            "labelling": format(labelling, f"0{concepts.points}b")[::-1],
        }
        for (points, _), labelling in sorted(scheme.items())
    ]
    return {"scheme": entries}


class _CompressionSearch(UnreducedSearch):
    shows = "upper"
    certifies_checkpoints = False
    is_labelled: ClassVar[bool]

    def __init__(self, table: ReducedMatrix) -> None:
        super().__init__(table, table.max_halvings)
        self._scheme: Scheme | None = None
        self._samples: list[_Sample] = []

    def _set_scheme(self, scheme: Scheme) -> None:
        self._scheme, self.upper = scheme, max(points.bit_count() for points, _ in scheme)

    def complete_witness(self) -> None:
        """Keep the mistakes of the halving algorithm. See encodings/relations.md."""
        if self._scheme is not None:
            return
        table = self.table
        scheme: Scheme = {}
        pending = [(0, 0, table.all_rows)]
        while pending and len(scheme) < tuning.MAX_SCHEME_KEYS:
            check_deadline(self.deadline)
            points, labelling, consistent = pending.pop()
            size = consistent.bit_count()
            for point in range(points.bit_length(), table.column_count):
                label = 2 * (consistent & table.columns[point]).bit_count() > size
                labelling |= label << point
                if minority := consistent & table.sides[2 * point + 1 - label]:
                    pending.append((points | 1 << point, labelling ^ 1 << point, minority))
            scheme[points, labelling & points * self.is_labelled] = labelling
        if not pending:
            self._set_scheme(scheme)

    def test_bound(self, k: int) -> None:
        if not self._has_too_few_keys(k - 1) and (
            scheme := next(filter(None, self._iterate_attempts(k - 1)), None)
        ):
            self._set_scheme(scheme)
        else:
            self.lower = k

    def _iterate_attempts(self, max_size: int) -> Iterator[Scheme | None]:
        """Yield a scheme or None for each method, cheapest first. Only the last is complete."""
        all_points = (1 << self.table.column_count) - 1
        for base in dict.fromkeys([all_points, 0, all_points ^ self.table.rows[0]]):
            yield self._create_closure_scheme(base, max_size)
        yield self._peel_concepts(max_size)
        yield self._solve(max_size)

    def _create_closure_scheme(self, base: int, max_size: int) -> Scheme | None:
        """Keep a minimal set of examples that implies all those that agree with `base`.

        The keys are stars at `base`. See encodings/relations.md.
        """
        table = self.table
        agreeing = [table.sides[2 * x + (base >> x & 1)] for x in range(table.column_count)]
        scheme: Scheme = {}
        # A key, its consistent rows, and for each of its points the rows that differ only there.
        pending: list[tuple[int, int, list[int]]] = [(0, table.all_rows, [])]
        while pending:
            check_deadline(self.deadline)
            points, consistent, flipped = pending.pop()
            if len(flipped) > max_size or len(scheme) == tuning.MAX_SCHEME_KEYS:
                return None
            unimplied = sum(1 << x for x, rows in enumerate(agreeing) if consistent & ~rows)
            scheme[points, base & points * self.is_labelled] = base ^ unimplied
            for point in iterate_bits(unimplied & -(1 << points.bit_length())):
                rows = agreeing[point]
                still_flipped = [consistent & ~rows, *(others & rows for others in flipped)]
                if consistent & rows and all(still_flipped):
                    pending.append((points | 1 << point, consistent & rows, still_flipped))
        return scheme

    def _peel_concepts(self, max_size: int) -> Scheme | None:
        """Remove concepts of least degree, each with the points of its edges as its key.

        That often gives a scheme for an ample class, where SAT is slow because no key is spare.
        """
        rows, columns = set(self.table.rows), range(self.table.column_count)
        edges = {}
        for row in sorted(rows):
            check_deadline(self.deadline)
            edges[row] = sum(1 << point for point in columns if row ^ 1 << point in rows)
        scheme: Scheme = {}
        while edges:
            check_deadline(self.deadline)
            row = min(edges, key=lambda row: edges[row].bit_count())
            points = edges.pop(row)
            key = points, row & points * self.is_labelled
            if points.bit_count() > max_size or scheme.setdefault(key, row) != row:
                return None
            for point in iterate_bits(points):
                edges[row ^ 1 << point] ^= 1 << point
        return None if next(self._iterate_unserved_samples(scheme), None) else scheme

    def _has_too_few_keys(self, max_size: int) -> bool:
        """Different samples on the same points need different keys. Try all, and shattered sets."""

        def count_keys(point_count: int) -> int:
            return sum(comb(point_count, i) << i * self.is_labelled for i in range(max_size + 1))

        if count_keys(self.table.column_count) < self.table.row_count:
            return True
        size = next(size for size in count(1) if count_keys(size) < 2**size)
        return decide_bound(create_subsearch(VcDimension, self.table.matrix, self.deadline), size)

    def _solve(self, max_size: int) -> Scheme | None:
        column_count, variable_count = self.table.column_count, 0
        #: The label of point x in a key's labelling is the variable at this offset plus x.
        offsets: dict[_Sample, int] = {}
        with SlicedSolver() as solver:
            samples = self._samples
            while True:
                for points, labels in samples:
                    signs = [(x, 1 if labels >> x & 1 else -1) for x in iterate_bits(points)]
                    selectors = []
                    for key in self._iterate_keys(points, labels, max_size):
                        check_deadline(self.deadline)
                        if key not in offsets:
                            offsets[key] = variable_count + 1
                            variable_count += column_count
                        selectors.append(variable_count := variable_count + 1)
                        for point, sign in signs:
                            solver.add_clause([-variable_count, sign * (offsets[key] + point)])
                    solver.add_clause(selectors)
                while (is_satisfiable := solve_slice(solver, self.deadline)) is None:
                    pass
                if not is_satisfiable:
                    return None
                scheme = self._decode_scheme(solver.get_model(), offsets)
                unserved = self._iterate_unserved_samples(scheme)
                if not (samples := list(islice(unserved, tuning.MAX_SAMPLES_PER_REFINEMENT))):
                    return scheme
                self._samples += samples

    def _iterate_keys(self, points: int, labels: int, max_size: int) -> Iterator[_Sample]:
        bits = [1 << point for point in iterate_bits(points)]
        for size in range(max_size + 1):
            for subset in map(sum, combinations(bits, size)):
                yield subset, labels & subset * self.is_labelled

    def _decode_scheme(self, model: list[int], offsets: dict[_Sample, int]) -> Scheme:
        scheme = {}
        for (points, labels), offset in offsets.items():
            literals = model[offset - 1 : offset - 1 + self.table.column_count]
            labelling = sum(1 << point for point, literal in enumerate(literals) if literal > 0)
            scheme[points, labels] = labelling & ~points | labels if self.is_labelled else labelling
        return scheme

    def _iterate_unserved_samples(self, scheme: Scheme) -> Iterator[_Sample]:
        """Yield realizable samples that no key serves, smallest first; at least one if any exists.

        If a key serves a sample, a larger unserved one has an example that contradicts the key.
        """
        entries = sorted(scheme.items(), key=lambda entry: entry[0][0].bit_count())
        columns, all_keys = range(self.table.column_count), (1 << len(entries)) - 1
        #: Bit sets of keys: those that keep a point, and those whose labelling is 1 on it.
        keeping: dict[int, int] = defaultdict(int)
        ones: dict[int, int] = defaultdict(int)
        for index, ((points, _), labelling) in enumerate(entries):
            check_deadline(self.deadline)
            for keys, bits in ((keeping, points), (ones, labelling)):
                for point in iterate_bits(bits):
                    keys[point] |= 1 << index
        pending = deque([(0, 0, 0, self.table.all_rows, all_keys)])
        while pending:
            check_deadline(self.deadline)
            points, labels, excluded_literals, consistent, agreeing = pending.popleft()
            free_points, serving = [x for x in columns if not points >> x & 1], agreeing
            for point in free_points:
                serving &= ~keeping[point]
            if not serving:
                yield points, labels
                continue
            labelling = entries[serving.bit_length() - 1][1]
            literals = (2 * point + (~labelling >> point & 1) for point in free_points)
            branches = [(consistent & self.table.sides[literal], literal) for literal in literals]
            # Later branches exclude the literals of earlier ones, so the most restrictive go first.
            for rows, literal in sorted(branches, key=lambda branch: branch[0].bit_count()):
                point, label = divmod(literal, 2)
                if rows and not excluded_literals >> literal & 1:
                    sample = points | 1 << point, labels | label << point
                    remaining_keys = agreeing & (ones[point] if label else ~ones[point])
                    pending.append((*sample, excluded_literals, rows, remaining_keys))
                    excluded_literals |= 1 << literal

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, int]:
        return get_halving_bounds(concepts)

    @classmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        scheme = searches[0]._scheme
        return None if scheme is None else serialize_scheme(concepts, scheme)

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        return f"a compression scheme; number of keys: {len(certificate['scheme'])}"


class LabelledCompression(_CompressionSearch):
    is_labelled = True


class UnlabelledCompression(_CompressionSearch):
    is_labelled = False
