"""Questions on any number of points: constructions, small searches, then a finite reduction."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import combinations_with_replacement
from math import inf, prod
from operator import mul

from satclass.checker.expressions import MAX_THEOREM_VCD, get_shape
from satclass.classes.separations import create_teaching_gap
from satclass.decoder.record import Record
from satclass.decoder.witness import create_witness_record
from satclass.encoder.reductions import get_sufficient_point_count
from satclass.errors import CheckFailed, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import LinearExpression, MeasureRef
from satclass.model.question import Question, SolverOptions
from satclass.runner import tuning
from satclass.runner.group_search.representatives import search_representatives
from satclass.runner.group_search.scheduler import find_symmetric_class
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS
from satclass.util.process import send_message

Decide = Callable[..., Record]


def decide_any_points(
    question: Question, solver_options: SolverOptions, decide: Decide, conflict_budget: int | None
) -> Record:
    """Return a witness, a refutation on every number of points, or what was tried."""
    if (record := find_construction(question, solver_options)) is not None:
        return record
    attempts = ["products of the known constructions"]
    sufficient_count = get_sufficient_point_count(question)
    for point_count in tuning.ANY_POINTS_SMALL_POINT_COUNTS:
        if sufficient_count and point_count >= sufficient_count:
            break
        answer = decide(
            question.with_points(point_count),
            solver_options,
            conflict_budget=tuning.ANY_POINTS_CONFLICTS,
        )
        if answer.witness is not None:
            return create_witness_record(question, solver_options, answer.witness)
        attempts.append(f"{point_count} points: {answer.status}")
        send_message(Record(question, solver_options, notes={"tried": attempts}))
    if sufficient_count is None or sufficient_count > MAX_FORMULA_POINTS:
        attempts.append(f"no proved reduction to at most {MAX_FORMULA_POINTS} points applies")
    else:
        try:
            # Either reduction leaves about as many concepts as points, which suits a matrix.
            options = (
                replace(solver_options, encoding="matrix")
                if solver_options.encoding == "auto"
                and sufficient_count not in tuning.ANY_POINTS_SMALL_POINT_COUNTS
                else solver_options
            )
            answer = decide(
                question.with_points(sufficient_count), options, conflict_budget=conflict_budget
            )
        except TooLarge as error:
            attempts.append(f"{sufficient_count} points would suffice, but {error}")
        else:
            if answer.witness is not None:
                return create_witness_record(question, solver_options, answer.witness)
            refutation = answer.refutation and replace(
                answer.refutation, point_count=sufficient_count
            )
            return Record(question, solver_options, refutation=refutation)
    if conflict_budget is None and (witness := _search_groups(question, solver_options, attempts)):
        return create_witness_record(question, solver_options, witness)
    return Record(question, solver_options, notes={"tried": attempts})


def _search_groups(
    question: Question, solver_options: SolverOptions, attempts: list[str]
) -> ConceptClass | None:
    """Search for a symmetric class. Without a timeout the work is bounded, so it terminates."""

    questions = list(map(question.with_points, tuning.ANY_POINTS_SYMMETRIC_POINT_COUNTS))
    attempts.append(
        f"symmetric classes on {questions[0].point_count} to {questions[-1].point_count} points"
    )
    send_message(Record(question, solver_options, notes={"tried": attempts}))
    if question.needs_cover:
        records = (
            search_representatives(finite_question, solver_options, 1)
            for finite_question in questions
        )
        return next(filter(None, (record.witness for record in records)), None)
    work_seconds = inf if solver_options.timeout else tuning.ANY_POINTS_GROUP_SEARCH_WORK_SECONDS
    record = find_symmetric_class(questions, solver_options, work_seconds)
    return None if record is None else record.witness


#: A factor with a larger vcd rests on a theorem, not on recomputed hypotheses.
_MAX_CHECKED_VCD = 5

_get_factor = cache(create_teaching_gap)


def find_construction(question: Question, solver_options: SolverOptions) -> Record | None:
    """Return the record of the product with the fewest points that the checker accepts."""
    if not question.group.is_trivial or question.contains or question.properties:
        return None
    candidates = sorted(
        (vcds for vcds in _list_factor_vcds() if _is_candidate(question, vcds)),
        key=lambda vcds: (vcds[0] > _MAX_CHECKED_VCD, sum(_get_factor(d).points for d in vcds)),
    )
    for vcds in candidates:
        construction = reduce(mul, map(_get_factor, vcds))
        if question.has_any_points or construction.points <= question.point_count:
            padded = construction.pad(question.point_count or construction.points)
            is_small = prod(get_shape(padded.node)) <= tuning.MAX_EXPLICIT_LABELS
            try:
                return create_witness_record(
                    question, solver_options, padded.expand() if is_small else padded
                )
            except CheckFailed:
                continue
    return None


@cache
def _count_concepts(vcd: int) -> int:
    return get_shape(_get_factor(vcd).node)[0]


def _list_factor_vcds() -> Iterator[tuple[int, ...]]:
    vcds = range(1, _MAX_CHECKED_VCD + 1)
    for factor_count in range(1, tuning.MAX_FACTOR_COUNT + 1):
        yield from combinations_with_replacement(vcds, factor_count)
    yield from (
        (vcd,) * power
        for vcd in vcds
        for power in range(tuning.MAX_FACTOR_COUNT + 1, tuning.MAX_FACTOR_POWER)
    )
    yield from ((vcd,) for vcd in range(_MAX_CHECKED_VCD + 1, MAX_THEOREM_VCD + 1))


def _is_candidate(question: Question, vcds: tuple[int, ...]) -> bool:
    """Filter by the values that the factors are built to have. The checker decides afterwards."""
    vcd, tsmin = sum(vcds), 2 * sum(vcds) - len(vcds)
    values = {"vcd": vcd, "tsmin": tsmin, "rtd": tsmin, "td": tsmin}

    def evaluate_expression(expression: LinearExpression, default: float) -> float:
        if expression.measure is None:
            return expression.offset
        if expression.measure == MeasureRef("concepts"):
            return expression.coefficient * prod(map(_count_concepts, vcds)) + expression.offset
        return (
            expression.coefficient * values.get(expression.measure.name, default)
            + expression.offset
        )

    return all(
        evaluate_expression(inequality.larger, vcd)
        >= evaluate_expression(inequality.smaller, inf) + inequality.gap
        for inequality in question.inequalities
    )
