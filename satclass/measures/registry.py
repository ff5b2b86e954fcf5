"""The algorithm for each measure of a class in `model.measure_registry`."""

from math import inf

from satclass.errors import BadInput
from satclass.measures.anytime import limit_steps
from satclass.measures.base import Algorithm, DirectAlgorithm
from satclass.measures.compression import LabelledCompression, UnlabelledCompression
from satclass.measures.decision_trees import MembershipQueries, SelfDirectedMistakes
from satclass.measures.hollow_star import HollowStarNumber
from satclass.measures.labelling_search import ExtendedTeachingDimension, MinimumStarNumber
from satclass.measures.littlestone import LittlestoneDimension
from satclass.measures.matrix_rank import MatrixRank
from satclass.measures.measurement import Measurement
from satclass.measures.no_clash import NoClashDimension
from satclass.measures.one_inclusion import (
    Corners,
    Degeneracy,
    MaxDegree,
    MinDegree,
    StrongVcDimension,
)
from satclass.measures.positive_no_clash import PositiveNoClashDimension
from satclass.measures.projected_teaching import ProjectedTeachingDimension
from satclass.measures.sequence_dimensions import EluderDimension, StarNumber, ThresholdDimension
from satclass.measures.sign_rank import SignRank
from satclass.measures.teaching import (
    RecursiveTeachingDimension,
    SmallestTeachingSet,
    TeachingDimension,
)
from satclass.measures.vc import DualVcDimension, Patterns, VcDimension
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef


class ConceptCount(DirectAlgorithm):
    accepts_sparse = True

    @classmethod
    def solve(cls, concepts: ConceptClass, ref: MeasureRef, deadline: float) -> tuple[int, None]:
        return len(concepts), None

    @classmethod
    def measure(
        cls, concepts: ConceptClass, ref: MeasureRef, deadline: float, is_probe: bool = False
    ) -> Measurement:
        return cls.compute_bounds(concepts, ref, deadline, is_probe)  # It needs no child process.


class UserFunction(DirectAlgorithm):
    @classmethod
    def solve(cls, concepts: ConceptClass, ref: MeasureRef, deadline: float) -> tuple[int, None]:
        assert ref.spec.function
        # Under a step limit, a call such as sc.vcd in the user's function would return a bound.
        with limit_steps(inf):
            return ref.spec.function(concepts), None


ALGORITHMS: dict[str, type[Algorithm]] = {
    "concepts": ConceptCount,
    "vcd": VcDimension,
    "dual-vcd": DualVcDimension,
    "patterns": Patterns,
    "tsmin": SmallestTeachingSet,
    "td": TeachingDimension,
    "rtd": RecursiveTeachingDimension,
    "nctd": NoClashDimension,
    "ldim": LittlestoneDimension,
    "edim": EluderDimension,
    "sdim": StarNumber,
    "tdim": ThresholdDimension,
    "lsc": LabelledCompression,
    "usc": UnlabelledCompression,
    "hollow-star": HollowStarNumber,
    "min-sdim": MinimumStarNumber,
    "xtd": ExtendedTeachingDimension,
    "mq": MembershipQueries,
    "sdl": SelfDirectedMistakes,
    "positive-nctd": PositiveNoClashDimension,
    "projected-rtd": ProjectedTeachingDimension,
    "strong-vcd": StrongVcDimension,
    "max-degree": MaxDegree,
    "min-degree": MinDegree,
    "degeneracy": Degeneracy,
    "corners": Corners,
    "rank": MatrixRank,
    "sign-rank": SignRank,
}
#: The measures that are defined for a real-valued table without a scale.
RANKS = tuple(name for name, algorithm in ALGORITHMS.items() if algorithm.accepts_real_values)
#: The measures that need no dense matrix.
SPARSE_MEASURES = tuple(name for name, algorithm in ALGORITHMS.items() if algorithm.accepts_sparse)


def get_algorithm(ref: MeasureRef) -> type[Algorithm]:
    """Return the algorithm for `ref`; BadInput if that is not a measure of a single class."""
    spec = ref.spec
    if spec.subject != "class":
        raise BadInput(
            f"{ref} is a measure of a {spec.subject}, not of one class: "
            "use it in the conditions of search"
        )
    return UserFunction if spec.function else ALGORITHMS[ref.name]
