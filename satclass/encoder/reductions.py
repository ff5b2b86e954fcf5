"""Reductions that preserve satisfiability. Each is proved in encodings/reductions.md.

A record lists those that it used, and `verify` checks that they apply.
"""

from collections.abc import Callable
from dataclasses import replace

from satclass.encoder.constraints import MEASURE_CONSTRAINTS, get_witness_point_count
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import POINTS, TSMIN, VCD, Condition, MeasureRef, iterate_nodes
from satclass.model.question import Question
from satclass.symmetry.group import Group

ELUDER_SEQUENCE = "eluder-sequence"
_MAX_MAXIMAL_POINTS = 8
_MAX_SHIFTED_POINTS = 12  # on more, a matrix may be the only representation that fits


def _move_lower_bounds_to_tsmin(question: Question, name: str) -> list[Condition] | None:
    """Each lower bound on the named measure, put on tsmin; None unless a subclass would do."""
    measure = MeasureRef(name)
    larger = {inequality.larger.measure for inequality in question.inequalities} - {None, TSMIN}
    if larger != {measure} or not _are_upper_bounds_hereditary(question):
        return None
    return [
        replace(inequality, larger=replace(inequality.larger, measure=TSMIN)).to_comparison()
        for inequality in question.inequalities
        if inequality.larger.measure == measure
    ]


def _reduce_to_hardest_subclass(question: Question) -> Question | None:
    """Pass to the subclass whose tsmin is the rtd."""
    if not (rewritten := _move_lower_bounds_to_tsmin(question, "rtd")):
        return None
    others = [
        inequality
        for inequality in question.inequalities
        if inequality.larger.measure != MeasureRef("rtd")
    ]
    unchanged: list[Condition] = [
        *question.properties,
        *(inequality.to_comparison() for inequality in others),
    ]
    return replace(question, conditions=(*unchanged, *rewritten))


def _reduce_to_no_clash_core(question: Question) -> Question | None:
    """Concepts with small teaching sets do not raise nctd, so leave them out."""
    added = _move_lower_bounds_to_tsmin(question, "nctd")
    return replace(question, conditions=(*question.conditions, *added)) if added else None


def _reduce_to_down_closed(question: Question) -> Question | None:
    """Shifting labels down to 0 keeps the number of concepts, and adds no pattern to any count."""
    larger = {
        inequality.larger.measure.name
        for inequality in question.inequalities
        if inequality.larger.measure
    }
    smaller = [
        inequality.smaller.measure
        for inequality in question.inequalities
        if inequality.smaller.measure
    ]
    survives_shifting = all(measure.spec.monotone_under_shifting for measure in smaller)
    is_unconstrained = question.group.is_trivial and not (question.properties or question.contains)
    if not is_unconstrained or larger != {"concepts"} or not survives_shifting:
        return None
    return (
        question.with_conditions("down-closed")
        if question.point_count <= _MAX_SHIFTED_POINTS
        else None
    )


def _reduce_to_maximal_superclass(question: Question) -> Question | None:
    """Add concepts for as long as the bound on vcd allows. Far fewer classes are then evaluated."""
    sides = [
        (inequality.smaller.measure, inequality.larger.measure)
        for inequality in question.inequalities
    ]
    lower_bounded = [larger for _, larger in sides if larger]
    is_eligible = (
        question.group.is_trivial
        and question.point_count <= _MAX_MAXIMAL_POINTS
        and not question.properties
        and {pair for pair in sides if pair[0]} == {(VCD, None)}
        and all(measure.spec.monotone and not measure.declaration for measure in lower_bounded)
        and any(measure.name in ("lsc", "usc", "positive-nctd") for measure in lower_bounded)
    )
    return question.with_conditions("maximal") if is_eligible else None


def _reduce_to_eluder_sequence(question: Question) -> Question | None:
    """Keep only the points and concepts of one eluder sequence, with its base made all zeros.

    The result has the upper bounds alone, and is meant only for triangular matrices.
    """
    lower = [inequality for inequality in question.inequalities if inequality.larger.measure]
    upper = [inequality for inequality in question.inequalities if not inequality.larger.measure]
    measures = {inequality.larger.measure for inequality in lower}
    if len(measures) != 1 or any(inequality.smaller.measure for inequality in lower):
        return None
    measure, point_count = get_eluder_measure(question), question.point_count
    length, bases = question.get_lower_bound(measure), (None, measure.get_base_row(point_count))
    if measure.name != "edim" or not 1 <= length <= point_count or question.properties:
        return None
    if not question.group.is_trivial or not _are_upper_bounds_hereditary(question):
        return None
    conditions = []
    for inequality in upper:
        bounded = inequality.smaller.measure
        assert bounded is not None
        spec = bounded.spec
        survives_padding = spec.invariant and spec.ignores_redundant_points
        if not (
            spec.monotone_in_points
            and survives_padding
            and bounded.get_base_row(point_count) in bases
        ):
            return None
        rewritten = replace(
            inequality.smaller, measure=replace(bounded, base=bounded.base and "zeros")
        )
        conditions.append(replace(inequality, smaller=rewritten).to_comparison())
    return Question(tuple(conditions), Group(length))


def get_eluder_measure(question: Question) -> MeasureRef:
    """The measure that the question bounds from below."""
    return next(
        inequality.larger.measure
        for inequality in question.inequalities
        if inequality.larger.measure
    )


def lift_eluder_sequence(question: Question, sequence_class: ConceptClass) -> ConceptClass:
    """Put a triangular matrix at the question's base, and pad it with points where all agree."""
    base = int(get_eluder_measure(question).get_base_row(question.point_count) or "0", 2)
    codes = (
        code << question.point_count - sequence_class.points ^ base for code in sequence_class.codes
    )
    return ConceptClass.from_codes(codes, question.point_count)


def _are_upper_bounds_hereditary(question: Question) -> bool:
    smaller = (inequality.smaller.measure for inequality in question.inequalities)
    return (
        not question.contains
        and all(measure.spec.monotone for measure in smaller if measure)
        and all(p.spec.survives_deleting_concepts and not p.negated for p in question.properties)
    )


#: Each gives a question that has a class exactly when the original has, and whose every class
#: yields an answer to the original; or None where it does not apply.
REDUCTIONS: dict[str, Callable[[Question], Question | None]] = {
    "hardest-subclass": _reduce_to_hardest_subclass,
    "no-clash-core": _reduce_to_no_clash_core,
    "shifted-down": _reduce_to_down_closed,
    "maximal-superclass": _reduce_to_maximal_superclass,
    ELUDER_SEQUENCE: _reduce_to_eluder_sequence,
}


def apply_reduction(question: Question, name: str) -> Question | None:
    """Return the reduced question, or None. A reduction keeps some class but not all of them."""
    if name not in REDUCTIONS or question.is_enumerating or not question.is_linear:
        return None
    return REDUCTIONS[name](question)


_MAX_COLUMN_EXPONENT = 20


def get_sufficient_point_count(question: Question) -> int | None:
    """Return n such that `question` has a class on n points if it has one at all, or None."""
    if POINTS in (node for condition in question.conditions for node in iterate_nodes(condition)):
        return None
    counts = (_count_eluder_points(question), _count_separating_points(question))
    return min(filter(None, counts), default=None)


def _count_eluder_points(question: Question) -> int | None:
    measures = [
        inequality.larger.measure
        for inequality in question.inequalities
        if inequality.larger.measure
    ]
    length = question.get_lower_bound(measures[0]) if measures else 0
    applies = length > 0 and apply_reduction(question.with_points(length), ELUDER_SEQUENCE)
    return length if applies else None


def _count_separating_points(question: Question) -> int | None:
    """With at most m concepts, m - 1 points keep them distinct, and 2^(m-1) - 1 columns exist."""
    max_concepts = question.get_upper_bound(MeasureRef("concepts"))
    if (
        max_concepts is None
        or question.properties
        or any(measure.base for measure in question.measures)
    ):
        return None
    specs = [measure.spec for measure in question.measures]
    if not all(spec.invariant and spec.ignores_redundant_points for spec in specs):
        return None
    difference_count = max(max_concepts - 1, 1)
    counts = [2**difference_count - 1] if difference_count <= _MAX_COLUMN_EXPONENT else []
    if not question.is_linear:
        return min(counts, default=None)
    point_count = difference_count
    for inequality in question.inequalities:
        larger, smaller = inequality.larger.measure, inequality.smaller.measure
        if smaller and not smaller.spec.monotone_in_points:
            return min(counts, default=None)
        if larger and not larger.spec.antitone_in_points:
            if (
                smaller
                or larger.name not in MEASURE_CONSTRAINTS
                or not MEASURE_CONSTRAINTS[larger.name].get_witness_point_count
            ):
                return min(counts, default=None)
            bound = min(max(inequality.get_min_larger(0), 1), max_concepts)
            point_count += get_witness_point_count(larger, bound, 2**_MAX_COLUMN_EXPONENT)
    return min([point_count, *counts]) if point_count < 2**_MAX_COLUMN_EXPONENT else None
