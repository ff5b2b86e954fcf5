"""`cover` and `amplify`: a smallest cover of a given class, and the class that it amplifies to."""

from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np

from satclass.checker import samples
from satclass.classes.operations import align_points
from satclass.decoder.proof import check_proof
from satclass.encoder.circuit import Circuit, create_constants
from satclass.encoder.entry_matrix import decode_entries, forbid_shattered_sets, list_columns
from satclass.encoder.tseitin import TseitinEncoder
from satclass.errors import BadInput, CheckFailed, NotCheckable, SolverError, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction
from satclass.runner import tuning
from satclass.runner.cegar import LazySolver
from satclass.solvers.solve import DEFAULT_SOLVER, solve_cnf
from satclass.util.process import ChildProcess, send_message
from satclass.util.timing import create_deadline


@dataclass(frozen=True)
class CoverResult:
    """The smallest cover found, and whether a checked proof shows that none is smaller."""

    cover: ConceptClass | None = None
    #: Whether the search ended with a checked proof that no smaller cover, or none at all, exists.
    settled: bool = False
    sample_count: int | None = None
    #: A lower bound: the size of a set of pairwise conflicting samples.
    min_size: int = 1
    max_vcd: int | None = None

    @property
    def status(self) -> str:
        return "sat" if self.cover is not None else "unsat" if self.settled else "unknown"

    @property
    def size(self) -> int | None:
        """The number of rows of a smallest cover, once that is proved."""
        return len(self.cover) if self.cover is not None and self.settled else None

    def __bool__(self) -> bool:
        raise TypeError('a result has no truth value, since it may be "unknown": use .status')

    def summary(self) -> dict[str, Any]:
        """Return the keys of `cover --json`."""
        return {
            "status": self.status,
            "evidence": {"sat": "witness", "unsat": "proof"}.get(self.status),
            "samples": self.sample_count,
            "max_vcd": self.max_vcd,
            "size": self.size,
            "interval": self.cover and [self.size or self.min_size, len(self.cover)],
            "cover": self.cover and self.cover.rows,
        }

    def sentence(self) -> str:
        subject = "cover" + ("" if self.max_vcd is None else f" with vcd<={self.max_vcd}")
        if self.status == "unknown":
            return f"unknown (timeout exceeded): is there a {subject}?"
        subject += f" of the {self.sample_count} minimum teaching samples"
        if self.cover is None:
            return f"unsat: there is no {subject}. The checker accepted the LRAT proof."
        if self.settled:
            basis = "the checker accepted the LRAT proof"
            if self.size == self.min_size:
                basis = f"{self.size} samples conflict pairwise"
            return f"sat: the smallest {subject} has size {self.size}. None is smaller: {basis}."
        return (
            f"sat: the smallest {subject} has size {self.min_size} to {len(self.cover)}. "
            "Incomplete: timeout exceeded."
        )

    def __repr__(self) -> str:
        return f"<{self.sentence()}>"


def cover(
    concepts: Any, max_vcd: int | None = None, *, timeout: float | None = None
) -> CoverResult:
    """Find the fewest rows that agree with every minimum teaching sample of a class.

    Args:
        concepts: A class, or any value that `ConceptClass` accepts.
        max_vcd: An upper bound on the VC dimension of the cover.
        timeout: Seconds after which the best cover so far is returned.

    Returns:
        A result with `status`, `cover`, `size` and `settled`.

    Raises:
        BadInput: `max_vcd` is negative.
        TooLarge: The class has too many minimum teaching samples.

    >>> cover(["100", "010", "001"]).cover.rows
    ['111']
    """
    if max_vcd is not None and max_vcd < 0:
        raise BadInput(f"max_vcd must be >= 0, got {max_vcd}")
    return _run_cover_search(ConceptClass.from_any(concepts), max_vcd, None, timeout)


def amplify(concepts: Any, cover: Any = None, *, timeout: float | None = None) -> ConceptClass:
    """Return a class with the same vcd and a larger tsmin.

    Args:
        concepts: A class with vcd d >= 2.
        cover: A cover with vcd at most d - 2 whose union with the class has vcd d. By default a
            smallest one is searched for.
        timeout: Seconds for that search.

    Returns:
        Two copies of the class for each row of the cover, each on its own block of points.

    Raises:
        BadInput: A hypothesis fails; the message names it.
        TooLarge: The result exceeds the size limits. `Construction.amplify` does not expand it.
        NotCheckable: The timeout expired before a cover was found.

    >>> amplify(ConceptClass(["100", "010", "001"]) ** 2)
    <ConceptClass: 18 concepts on 12 points>
    """
    return create_amplification(concepts, cover, timeout).expand()


def create_amplification(concepts: Any, cover: Any, timeout: float | None) -> Construction:
    """Check the hypotheses of the amplification lemma, and return the expression."""
    input_class = ConceptClass.from_any(concepts)
    codes, point_count = input_class.codes, input_class.points
    vcd = samples.compute_vcd([codes], point_count)
    if vcd < 2:
        raise BadInput(f"the hypothesis vcd >= 2 fails: the class has vcd {vcd}")
    if cover is None:
        result = _run_cover_search(input_class, vcd - 2, vcd, timeout)
        if result.status == "unknown":
            raise NotCheckable(f"timeout of {timeout:g} s exceeded before a cover was found")
        if (cover := result.cover) is None:
            raise BadInput(
                f"the hypotheses fail: no cover has vcd <= {vcd - 2} and keeps the vcd of its "
                f"union with the class at {vcd}"
            )
    cover = align_points(ConceptClass.from_any(cover), input_class)
    uncovered = samples.iterate_uncovered(
        samples.list_minimum_samples(codes), cover.codes, point_count
    )
    for points, labels in uncovered:
        sample = ", ".join(
            f"{input_class.column_names[column]}={labels >> point_count - 1 - column & 1}"
            for column in list_columns(points, point_count)
        )
        raise BadInput(f"the cover hypothesis fails: no row agrees with the sample {sample}")
    for name, rows, limit in (
        ("vcd(cover)", cover.codes, vcd - 2),
        ("vcd(class and cover together)", {*codes, *cover.codes}, vcd),
    ):
        if (value := samples.compute_vcd([rows], point_count)) > limit:
            raise BadInput(f"the hypothesis {name} <= {limit} fails: it is {value}")
    return Construction.from_class(concepts).amplify(cover)


def _run_cover_search(
    concepts: ConceptClass, max_vcd: int | None, max_union_vcd: int | None, timeout: float | None
) -> CoverResult:
    results = [CoverResult(max_vcd=max_vcd)]
    task = lambda: _CoverSearch(concepts, max_vcd, max_union_vcd).run()  # noqa: E731
    with suppress(TimeoutError), ChildProcess(task, results.append) as child:
        return child.result(create_deadline(timeout))
    return results[-1]


class _CoverSearch:
    def __init__(self, concepts: ConceptClass, max_vcd: int | None, max_union_vcd: int | None):
        self._concepts, self._max_vcd, self._max_union_vcd = concepts, max_vcd, max_union_vcd
        self._samples = samples.list_minimum_samples(concepts.codes)
        self._conflicting_samples: list[samples.Sample] = []
        for sample in self._samples:
            if not any(_are_compatible(sample, other) for other in self._conflicting_samples):
                self._conflicting_samples.append(sample)

    def run(self) -> CoverResult:
        result = CoverResult(
            None, False, len(self._samples), len(self._conflicting_samples), self._max_vcd
        )
        # A cover that exists has a subset with at most one row for each sample.
        rows = self._merge_greedily() if self._max_vcd is None else self._find_cover(self._samples)
        while rows is not None:
            result = replace(result, cover=self._check_cover(self._drop_redundant_rows(rows)))
            send_message(result)
            assert result.cover is not None
            if len(result.cover) == result.min_size:
                break
            free_rows = [(0, 0)] * (len(result.cover) - 1 - result.min_size)
            rows = self._find_cover(self._conflicting_samples + free_rows)
        return replace(result, settled=True)

    def _merge_greedily(self) -> list[int]:
        rows = list(self._conflicting_samples)
        for sample in self._samples:
            index = next((i for i, row in enumerate(rows) if _are_compatible(sample, row)), None)
            if index is None:
                rows.append(sample)
            else:
                rows[index] = rows[index][0] | sample[0], rows[index][1] | sample[1]
        return [labels for _, labels in rows]

    def _is_cover(self, rows: list[int]) -> bool:
        uncovered = samples.iterate_uncovered(self._samples, rows, self._concepts.points)
        return next(uncovered, None) is None

    def _drop_redundant_rows(self, rows: list[int]) -> list[int]:
        selected_rows: list[int] = []
        for points, labels in self._samples:
            if not any(row & points == labels for row in selected_rows):
                selected_rows.append(next(row for row in rows if row & points == labels))
        return sorted(selected_rows)

    def _check_cover(self, rows: list[int]) -> ConceptClass:
        point_count = self._concepts.points
        exceeds_vcd = self._max_vcd is not None and (
            samples.compute_vcd([rows], point_count) > self._max_vcd
        )
        if exceeds_vcd or not self._is_cover(rows):
            raise CheckFailed("the checker rejected the solver's cover")
        matrix = ConceptClass.from_codes(rows, point_count).matrix
        return ConceptClass(matrix, column_names=self._concepts.given_column_names)

    def _find_cover(self, fixed_samples: list[samples.Sample]) -> list[int] | None:
        """Return a cover whose row i agrees with `fixed_samples[i]`, or None after a proof."""
        circuit, point_count, random = Circuit(), self._concepts.points, Random(0)
        entries = circuit.create_variables(len(fixed_samples), point_count)

        def split_sample(points: int, labels: int) -> tuple[list[int], np.ndarray]:
            columns = list_columns(points, point_count)
            return columns, create_constants(
                [labels >> point_count - 1 - index & 1 for index in columns]
            )

        for row, sample in zip(entries, fixed_samples, strict=True):
            columns, signs = split_sample(*sample)
            row[columns] = signs
        other_samples = sorted(set(self._samples) - set(fixed_samples))
        if len(other_samples) * len(entries) > tuning.MAX_SAMPLE_ROW_PAIRS:
            raise TooLarge(
                f"{len(self._samples):,} samples on {len(entries):,} rows exceed the limit of "
                f"{tuning.MAX_SAMPLE_ROW_PAIRS:,} pairs: cover each factor of a product instead"
            )
        for columns, signs in (split_sample(*sample) for sample in other_samples):
            circuit.add_constraint(circuit.add_or(circuit.add_and(entries[:, columns] * signs)))
        union = np.vstack([entries, create_constants(self._concepts.matrix)])
        limits = [(entries, self._max_vcd), (union, self._max_union_vcd)]

        def add_violated_clauses(assignment: np.ndarray) -> bool:
            return any(
                forbid_shattered_sets(circuit, [matrix], limit, assignment, random)
                for matrix, limit in limits
                if limit is not None
            )

        with LazySolver(circuit, DEFAULT_SOLVER, 0) as solver:
            result = solver.solve(add_violated_clauses)
        if result.model is not None:
            return ConceptClass(decode_entries(entries, result.model)).codes
        cnf = TseitinEncoder(circuit).encode_new_clauses().finalize()
        if (proof_lines := solve_cnf(cnf, with_proof=True).proof_lines) is None:
            raise SolverError("a solver refuted a formula that was then found to have a model")
        check_proof(cnf, "lrat", proof_lines, None)
        return None


def _are_compatible(first: samples.Sample, second: samples.Sample) -> bool:
    return not (first[1] ^ second[1]) & first[0] & second[0]
