"""Brute-force oracles over all classes on a few points."""

from functools import cache
from itertools import product
from random import Random

from satclass import checker
from satclass.model.question import Question


def get_rows(concept_mask, point_count):
    """Return the class whose concepts are the set bits of `concept_mask`."""
    return tuple(
        format(code, f"0{point_count}b")
        for code in range(2**point_count)
        if concept_mask >> code & 1
    )


@cache
def list_all_classes(point_count):
    return [get_rows(concept_mask, point_count) for concept_mask in range(1, 2**2**point_count)]


@cache
def list_invariant_classes(group):
    orbits = {
        sum(1 << image for image in group.close_concepts([code]))
        for code in range(2**group.point_count)
    }
    unions = map(sum, product(*((0, orbit) for orbit in sorted(orbits))))
    return [get_rows(concept_mask, group.point_count) for concept_mask in unions if concept_mask]


def sample_classes(group, count, seed=0):
    classes = list_invariant_classes(group)
    return classes if len(classes) <= count else Random(seed).sample(classes, count)


@cache
def _get_value_cache(rows):
    return {}


def compute_value(name, rows):
    checker.evaluate_condition(f"{name}>=0", rows, _get_value_cache(rows))
    return _get_value_cache(rows)[name]


def is_solution(question: Question, rows):
    conditions = map(str, question.conditions)
    return set(question.contains) <= set(rows) and all(
        checker.evaluate_condition(condition, rows, _get_value_cache(rows))
        for condition in conditions
    )


def iterate_solutions(question: Question):
    return (rows for rows in list_invariant_classes(question.group) if is_solution(question, rows))


def compute_status(question: Question):
    return "sat" if next(iterate_solutions(question), None) else "unsat"
