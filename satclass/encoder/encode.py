"""The encoding pipeline: reduce, presolve, add constraints, break symmetries, add cuts."""

from dataclasses import dataclass, field

import numpy as np

from satclass.encoder.circuit import Circuit, Literals
from satclass.encoder.config import EncodingConfig
from satclass.encoder.constraint_encoder import ConstraintEncoder
from satclass.encoder.lazy_clauses import parse_cuts
from satclass.encoder.presolve import find_candidate_orbits
from satclass.encoder.reductions import get_eluder_measure
from satclass.encoder.representations import (
    ORBIT_REPRESENTATIONS,
    MatrixRepresentation,
    Representation,
)
from satclass.encoder.representations.reference import ReferenceRepresentation
from satclass.encoder.size_estimate import count_matrix_rows, require_formula_memory
from satclass.encoder.sparsest_subcube import require_few_shattered_sets
from satclass.encoder.symmetry_breaking.lex_leader import break_symmetries
from satclass.encoder.symmetry_breaking.validation import check_symmetries
from satclass.errors import TooLarge
from satclass.model.question import Question
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS


@dataclass(frozen=True)
class Encoding:
    """The circuit of a question, with the data needed to decode and to validate it."""

    #: The original question, before any reduction.
    question: Question
    config: EncodingConfig
    representation: Representation
    #: None for the paper's formula, which encodes the conditions itself.
    constraint_encoder: ConstraintEncoder | None
    #: The constraints that were added before symmetry breaking.
    unbroken_constraints: Literals
    #: Presolve removed orbits, so no proof of this formula would cover the question.
    is_presolved: bool
    #: The literals that the lex-leader constraints compare, in order. Empty for a matrix.
    branching_order: Literals = field(default_factory=lambda: np.zeros(0, dtype=np.int32))

    @property
    def circuit(self) -> Circuit:
        return self.representation.circuit

    @property
    def is_complete(self) -> bool:
        """Whether every model is a witness, so that no lazy clause can be needed."""
        return self.constraint_encoder is None or self.constraint_encoder.is_complete

    def check_symmetries(self) -> None:
        """Raise CheckFailed unless each broken symmetry is a symmetry of the circuit."""
        if self.config.symmetry_breaking:
            check_symmetries(
                self.representation, self.unbroken_constraints, self.config.symmetry_breaking
            )


def encode_question(
    question: Question, config: EncodingConfig, *, presolve: bool = False
) -> Encoding:
    """Return the encoding of `question`. Equal arguments give equal formulas.

    Args:
        question: The question, before any reduction.
        config: The representation, reductions, symmetry breaking and cuts.
        presolve: Whether to eliminate orbits first. No proof covers that step.

    Raises:
        TooLarge: The formula would exceed the point limit or the available memory.
        CheckFailed: `config` has a reduction or a symmetry that is invalid for `question`.

    >>> encode_question(Question.parse("vcd<=1", 3), EncodingConfig("lattice")).is_complete
    True
    """
    if not 1 <= question.point_count <= MAX_FORMULA_POINTS:
        raise TooLarge(
            f"a formula can have at most {MAX_FORMULA_POINTS} points, got {question.point_count}"
        )
    reduced_question = config.reduce(question)
    action, is_candidate = SubcubeAction(reduced_question.group), None
    if presolve and config.encoding == "orbits" and not reduced_question.group.is_trivial:
        require_formula_memory(reduced_question, config, orbit_count=0)
        is_candidate = find_candidate_orbits(reduced_question, action)
    require_formula_memory(
        reduced_question, config, None if is_candidate is None else int(is_candidate.sum())
    )
    circuit, constraint_encoder = Circuit(), None
    representation: Representation
    if config.encoding == "paper":
        representation = ReferenceRepresentation(circuit, action, reduced_question)
    else:
        if config.encoding == "matrix":
            representation = _create_matrix_representation(
                circuit, question, reduced_question, config
            )
        else:
            representation = ORBIT_REPRESENTATIONS[config.encoding](circuit, action, is_candidate)
        constraint_encoder = ConstraintEncoder(
            reduced_question,
            representation,
            config.lazy,
            config.relations,
            config.encodes_filters,
            config.direct,
        )
    if config.subcube_level:
        require_few_shattered_sets(representation, reduced_question, config.subcube_level)
    unbroken_constraints = np.concatenate(circuit.constraints)
    branching_order = unbroken_constraints[:0]
    if not isinstance(representation, MatrixRepresentation):
        if config.symmetry_breaking:
            branching_order = break_symmetries(representation, config.symmetry_breaking)
    elif config.is_triangular:
        representation.require_sequence_order()
    else:
        representation.require_order(
            config.symmetry_breaking.symmetries if config.symmetry_breaking else ()
        )
    if constraint_encoder:
        for cut in parse_cuts(config.cuts, reduced_question, config.encodes_filters):
            constraint_encoder.add_cut(cut)
    is_presolved = is_candidate is not None and not is_candidate.all()
    return Encoding(
        question,
        config,
        representation,
        constraint_encoder,
        unbroken_constraints,
        is_presolved,
        branching_order,
    )


def _create_matrix_representation(
    circuit: Circuit, question: Question, reduced_question: Question, config: EncodingConfig
) -> MatrixRepresentation:
    if config.is_triangular:
        with_base = get_eluder_measure(question).base is None
        return MatrixRepresentation.create_triangular(
            circuit, reduced_question.point_count, with_base
        )
    representation = MatrixRepresentation(
        circuit,
        circuit.create_variables(
            count_matrix_rows(reduced_question, config), reduced_question.point_count
        ),
    )
    representation.require_invariance(reduced_question.group)
    return representation
