"""The base classes of the algorithms in `registry.ALGORITHMS`.

A measure with one exact computation extends `DirectAlgorithm`. One that tightens its bounds step by
step extends `Search`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, ClassVar, Literal, Self

from satclass.errors import BadInput
from satclass.measures import tuning
from satclass.measures.anytime import publish_checkpoint, run_anytime, split_deadline
from satclass.measures.certificates import Certificate, check_certificate
from satclass.measures.factorization import factorize
from satclass.measures.measurement import Measurement
from satclass.measures.reduced_matrix import ReducedMatrix, Sample
from satclass.measures.sparse_table import SparseTable
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.measure_registry import UNBOUNDED


class Algorithm(ABC):
    """How one measure is computed, certified, described and drawn."""

    #: The bound that its certificate proves.
    shows: ClassVar[Literal["lower", "upper"]] = "lower"
    #: The caption of its certificate's figure; None if it has no figure.
    legend: ClassVar[str | None] = None
    #: Its figure stays valid with only one row of each orbit.
    supports_orbits: ClassVar[bool] = False
    #: It calls `check_deadline` every few milliseconds, so a small input needs no child process.
    checks_deadline: ClassVar[bool] = False
    #: Without a timeout, its bounds always meet.
    is_exact: ClassVar[bool] = True
    #: `measure` also takes a FunctionClass, and needs no scale for it.
    accepts_real_values: ClassVar[bool] = False
    #: It and its certificate check need no dense matrix of a class that is stored sparsely.
    accepts_sparse: ClassVar[bool] = False
    #: On a large class it runs a compiled kernel.
    uses_kernel: ClassVar[bool] = False

    @classmethod
    def get_trivial_bounds(cls, concepts: ConceptClass, ref: MeasureRef) -> tuple[int, Any]:
        """Return bounds that follow from the shape of `concepts`. The upper may be infinite."""
        max_value = ref.spec.max_value(concepts.points, ref.size)
        return 0, inf if max_value == UNBOUNDED else max_value

    @classmethod
    @abstractmethod
    def compute_bounds(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float, is_probe: bool
    ) -> Measurement:
        """Compute in this process. A probe's result is used only if it is exact."""

    @classmethod
    def describe_certificate(cls, certificate: Certificate) -> str:
        """Return one line that names the certificate's content, and states no bound."""
        return certificate.get("summary", "")

    @classmethod
    def measure(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float, is_probe: bool = False
    ) -> Measurement:
        """Return the value with its certificate, or the bounds that are proven by `deadline`."""
        return run_anytime(
            lambda: cls.compute_bounds(concepts, ref, deadline, is_probe),
            Measurement(*cls.get_trivial_bounds(concepts, ref)),
            deadline,
            is_small=cls.checks_deadline and concepts.label_count <= tuning.MAX_INLINE_CELLS,
            has_grace=not is_probe,
        )

    @classmethod
    def compute_value(cls, concepts: ConceptClass, ref: MeasureRef) -> int:
        if not cls.is_exact:
            raise BadInput(f"{ref} may be known only within bounds: call measure")
        if (value := cls.measure(concepts, ref, inf).value) is None:
            raise TimeoutError  # the step limit was exceeded
        return value

    @classmethod
    def is_at_least(cls, concepts: ConceptClass, ref: MeasureRef, bound: int) -> bool:
        return cls.compute_value(concepts, ref) >= bound

    @classmethod
    def find_witness_points(
        cls, concepts: ConceptClass, ref: MeasureRef, bound: int
    ) -> Sequence[int] | None:
        """Return points on which the value is still >= `bound`; None if it is below `bound`."""
        return range(concepts.points) if cls.is_at_least(concepts, ref, bound) else None

    @classmethod
    def certify(
        cls, concepts: ConceptClass, ref: MeasureRef, bounds: Measurement, data: Certificate | None
    ) -> Measurement:
        """Return `bounds` with the certificate `data`; CheckFailed if the checker rejects that."""
        if data is None:
            return bounds
        certificate = {"shows": cls.shows, **data}
        check_certificate(
            concepts, ref, certificate, getattr(bounds, cls.shows), cls.accepts_sparse
        )
        return replace(bounds, certificate=certificate)


class DirectAlgorithm(Algorithm):
    """A plain function or a SAT computation. After a timeout, only the trivial bounds are known."""

    @classmethod
    @abstractmethod
    def solve(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float
    ) -> tuple[int, Certificate | None]:
        """Return the value and its certificate, if any. It may raise TimeoutError."""

    @classmethod
    def compute_bounds(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float, is_probe: bool
    ) -> Measurement:
        try:
            value, certificate = cls.solve(concepts, ref, deadline)
        except TimeoutError:
            return Measurement(*cls.get_trivial_bounds(concepts, ref))
        return cls.certify(concepts, ref, Measurement(value, value), certificate)

    @classmethod
    def compute_value(cls, concepts: ConceptClass, ref: MeasureRef) -> int:
        return cls.solve(concepts, ref, inf)[0]


class Search(Algorithm):
    """An instance tightens the bounds for one factor of a class. They stay valid on a timeout."""

    checks_deadline = True
    #: Its certificate is cheap enough to be part of every checkpoint.
    certifies_checkpoints: ClassVar[bool] = True

    def __init__(self, table: ReducedMatrix, upper: int = 0) -> None:
        self.table = table
        self.lower, self.upper = 0, upper
        self.deadline = inf
        #: Called after each test of `raise_lower_bound` and `reduce_upper_bound`.
        self.on_progress: Callable[[], None] = lambda: None

    @abstractmethod
    def test_bound(self, k: int) -> None:
        """Given lower < k, make `lower` >= k or `upper` < k. It may raise TimeoutError."""

    @classmethod
    @abstractmethod
    def create_certificate(
        cls, concepts: ConceptClass, ref: MeasureRef, searches: Sequence[Self]
    ) -> Certificate | None:
        """Combine the witnesses of the factors, with the row and column names of `concepts`."""

    @classmethod
    def select_witness_points(cls, searches: Sequence[Self], bound: int) -> Sequence[int] | None:
        """Return the points that prove the lower `bound`; None if all points are needed."""
        return None

    def complete_witness(self) -> None:
        """Find the witness for a bound that so far follows only from counting."""

    def raise_lower_bound(self) -> None:
        while self.lower < self.upper:
            self.test_bound(self.lower + 1)
            self.on_progress()

    def reduce_upper_bound(self) -> None:
        while self.lower < self.upper:
            self.test_bound(self.upper - (self.upper - self.lower) // 4)
            self.on_progress()

    @classmethod
    def create_searches(cls, concepts: ConceptClass, ref: MeasureRef) -> list[Self]:
        """Return searches, not yet run, whose values add up to the measure."""
        if cls.accepts_sparse and concepts.sparse is not None:
            return [cls(SparseTable(concepts.sparse.T))]
        table = ReducedMatrix.from_matrix(concepts.matrix, ref.get_base_row(concepts.points))
        return list(map(cls, factorize(table) if ref.spec.additive else [table]))

    @classmethod
    def compute_bounds(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float, is_probe: bool
    ) -> Measurement:
        searches = cls.create_searches(concepts, ref)

        def get_bounds() -> Measurement:
            return Measurement(sum(s.lower for s in searches), sum(s.upper for s in searches))

        def certify_bounds() -> Measurement:
            certificate = cls.create_certificate(concepts, ref, searches)
            return cls.certify(concepts, ref, get_bounds(), certificate)

        def publish_progress() -> None:
            if get_bounds().value is None and cls.certifies_checkpoints:
                publish_checkpoint(certify_bounds)
            else:
                publish_checkpoint(get_bounds, force=True)

        if is_probe:
            try:
                for search in searches:
                    search.deadline = deadline
                    search.raise_lower_bound()
                    search.complete_witness()
            except TimeoutError:
                return Measurement(0, UNBOUNDED)
            return certify_bounds()
        publish_checkpoint(get_bounds, force=True)
        publish_progress()
        for index, search in enumerate(searches):
            search.on_progress = publish_progress
            search._run_until(split_deadline(deadline, 1 / (len(searches) - index)))
        return certify_bounds()

    def _run_until(self, deadline: float) -> None:
        with suppress(TimeoutError):
            self.deadline = split_deadline(deadline, 1 - tuning.UPPER_BOUND_TIME_FRACTION)
            self.raise_lower_bound()
        with suppress(TimeoutError):
            self.deadline = deadline
            self.complete_witness()
            self.reduce_upper_bound()

    @classmethod
    def compute_value(cls, concepts: ConceptClass, ref: MeasureRef) -> int:
        searches = cls.create_searches(concepts, ref)
        for search in searches:
            search.raise_lower_bound()
        return sum(search.lower for search in searches)

    @classmethod
    def is_at_least(cls, concepts: ConceptClass, ref: MeasureRef, bound: int) -> bool:
        return _prove_lower_bound(cls.create_searches(concepts, ref), bound)

    @classmethod
    def find_witness_points(
        cls, concepts: ConceptClass, ref: MeasureRef, bound: int
    ) -> Sequence[int] | None:
        if not _prove_lower_bound(searches := cls.create_searches(concepts, ref), bound):
            return None
        points = cls.select_witness_points(searches, bound)
        return range(concepts.points) if points is None else points


def _prove_lower_bound(searches: Sequence[Search], bound: int) -> bool:
    *others, last = searches
    for search in others:
        search.raise_lower_bound()
        bound -= search.lower
    if last.lower < bound <= last.upper:
        last.test_bound(bound)
    return last.lower >= bound


class SampleSearch(Search):
    """A search whose witness is a sequence of labelled points."""

    literals: Sequence[int] = ()

    @classmethod
    def get_sample(cls, searches: Sequence[Self]) -> Sample:
        """Return the concatenated witnesses of `searches`."""
        return [pair for s in searches for pair in s.table.decode_sample(s.literals)]

    @classmethod
    def get_points(cls, searches: Sequence[Self]) -> list[int]:
        return [point for point, _ in cls.get_sample(searches)]


def get_halving_bounds(concepts: ConceptClass) -> tuple[int, int]:
    """Return the trivial bounds of a measure that is at most log2 of the number of concepts."""
    return 0, min(len(concepts).bit_length() - 1, concepts.points)
