"""Evaluation of conditions on user-defined measures, and tests of their declarations.

A false declaration would give a false "unsat". Soundness depends on the declarations only within
the function's *domain*: the classes that meet the built-in conditions, or all if it is total.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from random import Random
from zlib import crc32

from satclass import checker, measures
from satclass.classes.isomorphism import get_canonical_key
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import (
    Condition,
    Expression,
    MeasureRef,
    Number,
    Property,
    list_measures,
)
from satclass.model.evaluation import Bounds, decide_condition
from satclass.model.measure_registry import get_registered_declaration, is_total
from satclass.model.question import Question
from satclass.symmetry.permutation import SignedPermutation

_MAX_EXHAUSTIVE_POINT_COUNT = 3
_RANDOM_CLASS_COUNT = 60
_MAX_RANDOM_CONCEPT_COUNT = 24
_MAX_NEIGHBOR_COUNT = 8

Codes = frozenset[int]


class ConditionEvaluator:
    """Evaluates conditions. An invariant user function is called once per isomorphism type."""

    def __init__(self, question: Question) -> None:
        self._question = question
        # Whether a cover exists is not a function of the class alone.
        self._builtin_conditions = [
            condition
            for condition in question.without_filters().conditions
            if all(measure.spec.subject == "class" for measure in list_measures(condition))
        ]
        self._user_values: dict[Hashable, Number] = {}

    def is_in_domain(self, measure: MeasureRef, concepts: ConceptClass) -> bool:
        """Return whether the function of the user-defined `measure` may receive `concepts`."""
        return is_total(measure.name) or all(
            self.evaluate(condition, concepts) for condition in self._builtin_conditions
        )

    def evaluate(self, condition: Condition, concepts: ConceptClass) -> bool:
        @cache
        def get_bounds(leaf: Expression) -> Bounds:
            value = self._compute_value(leaf, concepts)
            return value, value

        return bool(decide_condition(condition, get_bounds))

    def _compute_value(self, leaf: Expression, concepts: ConceptClass) -> Number:
        if isinstance(leaf, Property):
            return int(checker.compute_value(str(leaf), concepts.rows))
        if not isinstance(leaf, MeasureRef):
            return concepts.points
        if leaf.spec.subject != "class":
            raise BadInput(f"{leaf} cannot share a condition with a user-defined measure")
        if not leaf.declaration:
            return measures.evaluate(concepts, leaf)
        key = leaf, get_canonical_key(concepts) if leaf.spec.invariant else concepts
        if key not in self._user_values:
            self._user_values[key] = measures.evaluate(concepts, leaf)
        return self._user_values[key]


def check_declarations(question: Question, examples: Iterable[Iterable[str]] | None = None) -> None:
    """Raise BadInput if a user-defined measure of `question` contradicts its declaration.

    The measure is evaluated around `examples`, or by default around small and random classes.
    """
    user_measures = [measure for measure in question.measures if measure.declaration]
    if not user_measures or question.has_any_points:
        return
    if examples is None:
        classes = _list_sample_classes(question.point_count)
    else:
        classes = [frozenset(int(row, 2) for row in rows) for rows in examples]
    for measure in user_measures:
        _check_declaration(measure, question, classes)


def hash_user_measures(question: Question) -> str:
    """Return a hash that tells redefined measures apart; empty if `question` names none."""
    values = [
        (measure.name, _create_function(measure, question)(codes))
        for measure in question.measures
        if measure.declaration
        for codes in _list_sample_classes(question.point_count)
    ]
    return f"{crc32(str(values).encode()):08x}" if values else ""


def _create_function(measure: MeasureRef, question: Question) -> Callable[[Codes], Number | None]:
    """Return the measure's function, which gives None outside its domain."""
    evaluator = ConditionEvaluator(question)

    @cache
    def compute_value(codes: Codes) -> Number | None:
        concepts = ConceptClass.from_codes(sorted(codes), question.point_count)
        is_in_domain = evaluator.is_in_domain(measure, concepts)
        return measures.evaluate(concepts, measure) if is_in_domain else None

    return compute_value


def _check_declaration(measure: MeasureRef, question: Question, classes: list[Codes]) -> None:
    assert measure.declaration is not None
    compute_value, random = _create_function(measure, question), Random(0)
    registered = get_registered_declaration(measure.name).to_json()

    def describe_value(codes: Codes) -> str:
        rows = " ".join(format(code, f"0{question.point_count}b") for code in sorted(codes))
        return f"{compute_value(codes)} on {{{rows}}}"

    for fact, is_declared in measure.declaration.to_json().items():
        if not is_declared:
            continue
        if not registered[fact]:
            raise BadInput(f"{measure} is assumed {fact}, but is registered with {fact}=False")
        list_neighbors = _list_subclasses if fact == "monotone" else _list_images
        for codes in classes:
            if (value := compute_value(codes)) is None:
                continue
            for neighbor in list_neighbors(codes, question.point_count, random):
                other = compute_value(neighbor)
                if other is not None and (other > value if fact == "monotone" else other != value):
                    raise BadInput(
                        f"{measure} is declared {fact}, but it is {describe_value(codes)} "
                        f"and {describe_value(neighbor)}"
                    )


def _list_sample_classes(point_count: int) -> list[Codes]:
    """The function may be defined for one number of points only, so no other is used."""
    cube_size = 2**point_count
    if point_count <= _MAX_EXHAUSTIVE_POINT_COUNT:
        masks = sorted(range(1, 2**cube_size), key=int.bit_count)
        return [frozenset(code for code in range(cube_size) if mask >> code & 1) for mask in masks]
    random = Random(0)
    classes = [frozenset(codes) for codes in ([0], [cube_size - 1], [0, 1], [0, cube_size - 1])]
    for index in range(_RANDOM_CLASS_COUNT):
        # Alternate uniform rows with connected ones, on which graph measures are not trivial.
        codes = [random.randrange(cube_size)]
        for _ in range(index * _MAX_RANDOM_CONCEPT_COUNT // _RANDOM_CLASS_COUNT):
            neighbor = random.choice(codes) ^ 1 << random.randrange(point_count)
            codes.append(neighbor if index % 2 else random.randrange(cube_size))
        classes.append(frozenset(codes))
    return classes


def _list_subclasses(codes: Codes, point_count: int, random: Random) -> Iterator[Codes]:
    if len(codes) > 1:
        for code in random.sample(sorted(codes), min(len(codes), _MAX_NEIGHBOR_COUNT)):
            yield codes - {code}


def _list_images(codes: Codes, point_count: int, random: Random) -> Iterator[Codes]:
    """Yield the images under generators of the signed permutations, and under a random one."""
    points = list(range(1, point_count + 1))
    shuffled = [point * random.choice((1, -1)) for point in random.sample(points, point_count)]
    for images in ([-1, *points[1:]], [*points[1:], 1], points[1::-1] + points[2:], shuffled):
        yield frozenset(SignedPermutation.from_images(images).map_concepts(list(codes)).tolist())
