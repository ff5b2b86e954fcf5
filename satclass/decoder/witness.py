"""From a model to a class, and from a class to a checked record."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from satclass import checker
from satclass.decoder.record import Record
from satclass.encoder.encode import Encoding
from satclass.encoder.reductions import lift_eluder_sequence
from satclass.errors import CheckFailed, translate_checker_errors
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction, CoveredClass
from satclass.model.question import Question, SolverOptions


def check_witness(question: Question, witness: ConceptClass) -> dict[str, Any]:
    """Return the measures that `question` names. Raise CheckFailed unless `witness` answers it."""
    user_functions = {term: term.spec.function for term in question.measures}
    user_values = {
        str(term): function(witness) for term, function in user_functions.items() if function
    }
    with translate_checker_errors():
        cover = witness.cover.rows if isinstance(witness, CoveredClass) else None
        return checker.check_witness(question.to_json(), witness.rows, user_values, cover)


def check_construction(question: Question, construction: Construction) -> dict[str, list[Any]]:
    """Return the bounds that the lemmas give. Raise CheckFailed unless they answer `question`."""
    with translate_checker_errors():
        return checker.witness.check_construction(question.to_json(), construction.node)


def get_isomorphism_key(question: Question, concepts: Iterable[str]) -> Hashable:
    """Return a key that is equal exactly for isomorphic classes.

    An isomorphism fixes the bases and the `contains` rows of `question`, and flips no label if one
    of its properties or measures depends on labels.
    """
    from satclass.classes.isomorphism import get_canonical_key

    return get_canonical_key(concepts, not question.depends_on_labels, question.marked_row_sets)


def create_witness_record(
    question: Question,
    solver_options: SolverOptions,
    witness: ConceptClass | Construction,
    **notes: Any,
) -> Record:
    """Check `witness` and return its record. Raise CheckFailed unless it answers `question`."""
    try:
        if isinstance(witness, Construction):
            bounds = check_construction(question, witness)
            exact_values = {
                name: lower for name, (lower, upper) in bounds.items() if lower == upper
            }
            return Record(
                question,
                solver_options,
                None,
                exact_values,
                notes=notes,
                construction=witness,
                bounds=bounds,
            )
        measures = check_witness(question, witness)
    except CheckFailed as error:
        raise CheckFailed(f"the checker rejected the class: {error}") from None
    return Record(question, solver_options, witness, measures, notes=notes)


def decode_model(encoding: Encoding, assignment: np.ndarray) -> ConceptClass:
    """Return the class that an assignment of the circuit stands for, on the question's points."""
    concepts = encoding.representation.decode(assignment)
    if encoding.question.needs_cover:
        return CoveredClass(concepts, encoding.representation.companion.decode(assignment))
    if encoding.config.is_triangular:
        return lift_eluder_sequence(encoding.question, concepts)
    return concepts
