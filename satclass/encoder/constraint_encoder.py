"""A question's conditions, and the cuts that follow, as constraints on a representation."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from functools import cache

import numpy as np

from satclass.encoder import tuning
from satclass.encoder.circuit import Literals
from satclass.encoder.constraints import (
    MEASURE_CONSTRAINTS,
    encode_measure_at_least,
    encode_on_selected_points,
    get_witness_point_count,
)
from satclass.encoder.constraints.covers import require_cover, require_partner
from satclass.encoder.constraints.optional import get_optional_constraint
from satclass.encoder.constraints.properties import encode_property
from satclass.encoder.lazy_clauses import (
    BlockingClause,
    CounterexampleClause,
    Cut,
    EmptyClause,
    FilterClause,
    RestrictionClause,
    get_violation_closure,
)
from satclass.encoder.order_encoding import Atom, list_atom_clauses, list_conflicting_atoms
from satclass.encoder.representations.base import Representation
from satclass.encoder.representations.matrix import MatrixRepresentation
from satclass.encoder.symmetry_breaking.generators import list_adjacent_generators
from satclass.errors import CheckFailed
from satclass.model.cnf import FALSE, TRUE
from satclass.model.conditions import TSMIN, MeasureRef, Property, list_measures, list_properties
from satclass.model.question import Question
from satclass.symmetry.subcubes import Subcubes


def needs_evaluator(atom: Atom) -> bool:
    """Return whether each model must be measured, unless an optional constraint states `atom`."""
    constraint = None if atom.measure.declaration else MEASURE_CONSTRAINTS.get(atom.measure.name)
    return constraint is None or (constraint.is_one_sided and not atom.positive)


def chooses_points(atom: Atom, point_count: int) -> bool:
    """In a matrix, a lower bound that few points show is stated once, on points to be selected."""
    if not atom.positive:
        return False
    return get_witness_point_count(atom.measure, atom.bound, point_count) < point_count


def _create_lazy_variable(
    representation: Representation, measure: MeasureRef, bound: int
) -> Literals:
    return representation.circuit.create_variables()


class ConstraintEncoder:
    """Requires that the represented class is non-empty and meets the conditions.

    An atom that needs an evaluator, or is an upper bound on a `lazy` measure, gets a free variable
    for "measure >= bound", which cuts then tie to the class. Filters are left to cuts entirely.
    A `direct` atom gets its optional constraint instead.
    """

    def __init__(
        self,
        question: Question,
        representation: Representation,
        lazy: Collection[str] = (),
        relations: Collection[str] = (),
        encodes_filters: bool = False,
        direct: Collection[str] = (),
    ) -> None:
        self.question = question
        self.representation = representation
        #: The literal of each atom that is stated by a free variable.
        self.lazy_literals: dict[Atom, int] = {}
        self.filters = [] if encodes_filters else question.filters
        self._lazy, self._direct = lazy, direct
        self._literals: dict[Hashable, int] = {}
        circuit, root = representation.circuit, representation.list_subcubes(0)
        circuit.add_constraint(representation.get_nonempty_literals(root))
        if question.contains:
            codes = [int(row, 2) for row in question.contains]
            concepts = Subcubes.from_concepts(question.point_count, codes)
            circuit.add_constraint(representation.get_nonempty_literals(concepts))
        if question.needs_cover:
            min_tsmin, cover = question.get_lower_bound(TSMIN), representation.companion
            circuit.add_constraint(cover.get_nonempty_literals(root))
            require_cover(representation, cover, min_tsmin)
            if question.needs_pair:
                require_partner(representation, cover, min_tsmin)
        for clause in list_atom_clauses(question, encodes_filters):
            circuit.add_constraint(circuit.add_or([self._get_literal(atom) for atom in clause]))
        for first, second in list_conflicting_atoms(question) if relations else ():
            if f"{first.measure}<={second.measure}" in relations:
                literals = [-self._get_literal(first), -self._get_literal(second)]
                circuit.add_constraint(circuit.add_or(literals))

    @property
    def is_complete(self) -> bool:
        """Whether every model answers the question, with no cut to add."""
        return not (self.lazy_literals or self.filters)

    def _get_literal(self, atom: Atom | Property) -> int:
        """Return a literal that implies `atom`, and can be true whenever `atom` holds."""
        representation = self.representation
        if isinstance(atom, Property):
            if (positive := replace(atom, negated=False)) not in self._literals:
                self._literals[positive] = int(encode_property(representation, positive))
            return -self._literals[positive] if atom.negated else self._literals[positive]
        key: Hashable
        if str(atom) in self._direct:
            if (constraint := get_optional_constraint(atom)) is None:
                raise CheckFailed(f"invalid record: no optional constraint states {atom}")
            if (key := (constraint, atom.bound)) not in self._literals:
                self._literals[key] = int(constraint.encode_at_least(representation, atom.bound))
            return self._literals[key] if atom.positive else -self._literals[key]
        encode: Callable[..., Literals] = encode_measure_at_least
        if needs_evaluator(atom) or (str(atom.measure) in self._lazy and not atom.positive):
            encode = _create_lazy_variable
        elif isinstance(representation, MatrixRepresentation) and chooses_points(
            atom, representation.point_count
        ):
            encode = encode_on_selected_points
        if (key := (encode, atom.measure, atom.bound)) not in self._literals:
            self._literals[key] = int(encode(representation, atom.measure, atom.bound))
        literal = self._literals[key] if atom.positive else -self._literals[key]
        if encode is _create_lazy_variable:
            self.lazy_literals[atom] = literal
        return literal

    def add_cut(self, cut: Cut) -> None:
        circuit = self.representation.circuit
        if isinstance(cut, EmptyClause):
            circuit.add_constraint(np.array(FALSE))
        elif isinstance(cut, BlockingClause):
            circuit.add_constraint(-self._encode_match(cut.rows, False, False, False))
        elif isinstance(cut, FilterClause):
            condition = self.question.filters[cut.filter_index]
            is_invariant = all(map(_is_invariant, list_measures(condition))) and all(
                item.spec.survives_flips for item in list_properties(condition)
            )
            closure = get_violation_closure(condition)
            circuit.add_constraint(-self._encode_match(cut.rows, is_invariant, *closure))
        else:
            if (literal := self.lazy_literals.get(cut.atom.negate())) is None:
                raise CheckFailed(f"invalid record: the formula has no lazy atom for {cut.atom}")
            circuit.add_constraint(circuit.add_or_elementwise(-self._encode_premise(cut), -literal))

    def _encode_premise(self, cut: CounterexampleClause | RestrictionClause) -> Literals:
        """Return literals each of which implies the cut's atom."""
        measure, representation = cut.atom.measure, self.representation
        if isinstance(cut, CounterexampleClause):
            monotone, is_positive = measure.spec.monotone, cut.atom.positive
            closure = monotone and is_positive, monotone and not is_positive
            return self._encode_match(cut.rows, _is_invariant(measure), *closure)
        if not isinstance(representation, MatrixRepresentation):
            raise CheckFailed("invalid record: a cut on some points needs encoding=matrix")
        measure = measure.restrict(cut.points, representation.point_count)
        if cut.atom.bound > measure.spec.max_value(len(cut.points), measure.size):
            return np.array(FALSE)
        return encode_measure_at_least(representation.restrict(cut.points), measure, cut.atom.bound)

    def _encode_match(
        self, rows: tuple[str, ...], or_image: bool, or_superclass: bool, or_subclass: bool
    ) -> Literals:
        """Return a literal for "the class is `rows`", and one for each of some images of `rows`."""
        representation, point_count = self.representation, self.representation.point_count
        images = np.array([[int(row, 2) for row in rows]])
        if or_image and not isinstance(representation, MatrixRepresentation):
            images = np.unique(np.sort(_list_short_symmetries(point_count)[:, images[0]]), axis=0)
        contains, is_within = images[:, :0], np.full(len(images), TRUE)
        if not or_subclass:
            concepts = Subcubes.from_concepts(point_count, images)
            contains = representation.get_nonempty_literals(concepts)
        if not or_superclass:
            is_within = representation.encode_subset_of(images)
        return representation.circuit.add_and(np.column_stack([contains, is_within]))


def _is_invariant(measure: MeasureRef) -> bool:
    return measure.spec.invariant and measure.base is None


@cache
def _list_short_symmetries(point_count: int) -> np.ndarray:
    """Return the shortest products of flips and swaps, each as the images of all concepts."""
    identity, max_count = (
        np.arange(2**point_count),
        max(tuning.MAX_LITERALS_PER_CUT >> point_count, 1),
    )
    generators = [
        generator.map_concepts(identity) for generator in list_adjacent_generators(point_count)
    ]
    symmetries, seen = [identity], {identity.tobytes()}
    for images in (generator[symmetry] for symmetry in symmetries for generator in generators):
        if len(symmetries) == max_count:
            break
        if images.tobytes() not in seen:
            seen.add(images.tobytes())
            symmetries.append(images)
    return np.array(symmetries)
