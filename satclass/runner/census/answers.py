"""Answers to the questions of `search` by census."""

import logging
from collections.abc import Collection, Hashable
from dataclasses import replace

from satclass.decoder.record import Record
from satclass.decoder.refutation import CensusRefutation
from satclass.decoder.witness import create_witness_record, get_isomorphism_key
from satclass.errors import BadInput, CheckFailed, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.evaluation import requires_negative_value
from satclass.model.question import Question
from satclass.runner.census import tuning
from satclass.runner.census.batch import decode_mask, encode_mask
from satclass.runner.census.generation import list_images
from satclass.runner.census.plan import CensusPlan, select_symmetries
from satclass.runner.census.routing import CENSUS
from satclass.runner.census.selection import apply_selectors, list_leaves
from satclass.util.process import send_message

logger = logging.getLogger(__name__)


def create_plan(start: Record) -> CensusPlan:
    """Return the census of the classes that answer the question better than `start` does."""
    question = start.question
    return CensusPlan(
        question.with_objective_bound(start.objective_value),
        list_leaves(question.objective or 0),
        start.solver_options.relations,
    )


def create_automatic_plan(start: Record) -> CensusPlan | None:
    """Return `create_plan(start)`, or None if that census is too large to be preferred."""
    plan = create_plan(start)
    logger.debug(
        "census: about %.3g types in %.3g s", plan.estimate.type_count, plan.estimate.seconds
    )
    is_small = plan.estimate.type_count <= tuning.MAX_AUTOMATIC_INTERPRETED_TYPES
    return plan if plan.is_feasible and (plan.is_compiled or is_small) else None


def solve_by_census(start: Record, plan: CensusPlan) -> Record:
    """Settle a plain question or an optimum. Each better class is sent to the parent.

    It stops early once only a negative value could be better, which the optimizer refutes faster.
    """
    logger.debug("method: census")
    question, record = start.question, start
    for _, batch, indices, _ in plan.iterate_selections():
        while len(indices):
            checked = create_witness_record(
                question, start.solver_options, batch.get_class(indices[0])
            )
            if question.objective is None:
                return checked
            value, previous_value = checked.objective_value, record.objective_value
            if previous_value is not None and not question.is_better(value or 0, previous_value):
                raise CheckFailed(f"the census and the checker differ on {question.objective}")
            send_message(
                record := replace(record, witness=checked.witness, measures=checked.measures)
            )
            stricter_question = question.with_objective_bound(value)
            is_optional = start.solver_options.encoding != CENSUS
            if is_optional and any(map(requires_negative_value, stricter_question.filters)):
                return record
            plan.set_conditions(stricter_question)
            indices = apply_selectors(plan.filters, batch, indices[1:])
    return replace(record, refutation=CensusRefutation(), proved_bound=record.objective_value)


def list_type_masks(question: Question, plan: CensusPlan) -> list[int]:
    """Return a class of each type that `--all` distinguishes. Raise TooLarge for too many."""
    masks: dict[Hashable, int] = {}
    for _, batch, indices, _ in plan.iterate_selections():
        for mask in batch.masks[indices].tolist():
            masks.setdefault(_get_type_key(question, mask), mask)
        if len(masks) > tuning.MAX_LISTED_CLASSES:
            where = ", ".join(map(str, question.conditions))
            where_option = f' --where "{where}"' if where else ""
            raise TooLarge(
                f"--all stores at most {tuning.MAX_LISTED_CLASSES} classes, but there are more: "
                f"use satclass census --points {question.point_count}{where_option} -o FILE.csv"
            )
    return list(masks.values())


def _get_type_key(question: Question, mask: int) -> Hashable:
    """The census may distinguish more classes than `--all` if a measure is not invariant."""
    if all(measure.spec.invariant for measure in question.measures):
        return mask
    return get_isomorphism_key(question, decode_mask(mask, question.point_count))


def list_remaining_classes(
    start: Record, listed_classes: Collection[ConceptClass], is_required: bool
) -> list[ConceptClass] | None:
    """Return a class of each type that is not yet listed, or None if the solver should go on.

    The solver keeps a short list, which it can prove complete, unless `is_required`.
    """
    question = start.question
    if start.solver_options.encoding == CENSUS:
        plan = create_plan(start)
    else:
        group_order = select_symmetries(question).create_table().shape[1]
        is_short = 2**2**question.point_count <= tuning.MAX_PROVED_CLASS_COUNT * group_order
        automatic_plan = None if is_short and not is_required else create_automatic_plan(start)
        if automatic_plan is None:
            return None
        plan = automatic_plan
    masks = list_type_masks(question, plan)
    if len(masks) <= tuning.MAX_PROVED_CLASS_COUNT and not is_required:
        return None
    logger.debug("method: census")
    listed_keys: set[Hashable] = set()
    mask_set = set(masks)
    for concepts in listed_classes:
        mask = encode_mask(concepts.codes)
        listed_keys.add(_get_type_key(question, mask))
        listed_keys |= mask_set.intersection(list_images(mask, plan.table).tolist())
    remaining_masks = [mask for mask in masks if _get_type_key(question, mask) not in listed_keys]
    if len(remaining_masks) + len(listed_classes) != len(masks):
        raise CheckFailed("the census lacks a type that the solver found")
    return [decode_mask(mask, question.point_count) for mask in remaining_masks]


def verify_census(record: Record) -> None:
    """Run the census of `record` again. Its witnesses must have been checked."""
    question = record.encoded_question
    try:
        plan = CensusPlan(question, use_relations=record.solver_options.relations)
        if question.is_enumerating:
            type_count = len(list_type_masks(question, plan))
            if type_count != len(record.witnesses):
                raise CheckFailed(
                    f"the record lists {len(record.witnesses)} types, but there are {type_count}"
                )
            return
        for _, batch, indices, _ in plan.iterate_selections():
            if len(indices):
                rows = " ".join(batch.get_class(indices[0]))
                raise CheckFailed(f"the record excludes a class {question}, but {rows} is one")
    except TooLarge:
        raise
    except BadInput as error:
        raise CheckFailed(str(error)) from None
