"""The checks of a stored record that need no solver."""

from math import inf

from satclass import measures
from satclass.checker import bundle
from satclass.decoder.record import Record
from satclass.decoder.refutation import Refutation
from satclass.decoder.user_measures import ConditionEvaluator, check_declarations
from satclass.decoder.witness import check_construction, check_witness, get_isomorphism_key
from satclass.encoder.config import EncodingConfig
from satclass.encoder.lazy_clauses import (
    BlockingClause,
    CounterexampleClause,
    FilterClause,
    parse_cuts,
)
from satclass.encoder.order_encoding import Atom
from satclass.errors import BadInput, CheckFailed, translate_checker_errors
from satclass.model.cnf import Cnf
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import Condition, list_measures
from satclass.util.process import send_message


def check_record_witnesses(record: Record) -> list[str]:
    """Check the classes in `record`, and return a description of each verified claim."""
    _check_witness_file(record)
    if record.construction:
        if check_construction(record.question, record.construction) != record.bounds:
            raise CheckFailed("the construction does not have the bounds that the record states")
        basis = "by the theorem" if record.evidence == "theorem" else "hypotheses recomputed"
        return [f"there is a class {record.question.with_points(record.points or 0)} ({basis})"]
    if record.witness is None:
        return []
    question = record.question
    if check_witness(question, record.witness) != record.measures:
        raise CheckFailed("the witness does not have the measures that the record states")
    if not question.is_enumerating:
        objective_text = (
            f", with {question.objective} {record.objective_value}" if question.objective else ""
        )
        return [f"there is a class {question}{objective_text} (witness recomputed)"]
    for witness in record.witnesses[1:]:
        check_witness(question, witness)
    keys = {get_isomorphism_key(question, witness) for witness in record.witnesses}
    if len(keys) < len(record.witnesses):
        raise CheckFailed("invalid record: two classes in `witnesses` are isomorphic")
    return [f"{len(record.witnesses)} non-isomorphic classes {question} (witnesses recomputed)"]


def _check_witness_file(record: Record) -> None:
    """Users read the class from the record's text file, so it must equal the checked one."""
    if record.path is None or not (path := record.path.with_suffix(".txt")).exists():
        return
    if not path.is_file() or not bundle.is_witness_text(
        path.read_bytes(), list(record.witness or ())
    ):
        raise CheckFailed(f"{path.name} differs from the witness in {record.path.name}")


def is_bundled(record: Record) -> bool:
    return (
        record.path is not None
        and record.path.name == bundle.RECORD
        and any(record.path.with_name(name).exists() for name in (bundle.HASHES, "check.py"))
    )


def check_bundle_files(record: Record) -> None:
    assert record.path is not None
    with translate_checker_errors():
        bundle.check_hashes(record.path.parent)
        bundle.check_presentation(record.path.parent, allow_format_1_wording=True)


def check_bundled_formula(record: Record, rebuilt_cnf: Cnf) -> None:
    assert record.path is not None
    with translate_checker_errors():
        if bundle.read_formula(record.path.parent) != list(rebuilt_cnf):
            raise CheckFailed(f"{bundle.FORMULA} is not the formula of the question")


def evaluate_atom(atom: Atom, concepts: ConceptClass, max_steps: float = inf) -> bool:
    return measures.reaches(concepts, atom.measure, atom.bound, max_steps) == atom.positive


def check_cuts(record: Record, config: EncodingConfig) -> None:
    """Raise CheckFailed if a counterexample is false, or a blocked class is not in `witnesses`."""
    question = record.encoded_question
    witness_keys = {get_isomorphism_key(question, witness) for witness in record.witnesses}
    reduced_question = config.reduce(question)
    cuts = parse_cuts(config.cuts, reduced_question, config.encodes_filters)
    evaluator = ConditionEvaluator(question)
    try:
        check_declarations(question)
        examples = (cut for cut in cuts if isinstance(cut, CounterexampleClause | FilterClause))
        check_declarations(question, (cut.rows for cut in examples))
    except BadInput as error:
        raise CheckFailed(str(error)) from None
    for cut in cuts:
        if isinstance(cut, FilterClause):
            condition = reduced_question.filters[cut.filter_index]
            _check_filter_clause(evaluator, condition, ConceptClass(cut.rows))
        if isinstance(cut, CounterexampleClause) and not evaluate_atom(
            cut.atom, ConceptClass(cut.rows)
        ):
            raise CheckFailed(f"the refutation assumes {cut.atom} of a class where that is false")
        if (
            isinstance(cut, BlockingClause)
            and get_isomorphism_key(question, cut.rows) not in witness_keys
        ):
            raise CheckFailed("the refutation excludes a class that the record does not list")


def _check_filter_clause(
    evaluator: ConditionEvaluator, condition: Condition, concepts: ConceptClass
) -> None:
    for measure in list_measures(condition):
        if measure.declaration and not evaluator.is_in_domain(measure, concepts):
            raise CheckFailed(
                f"the refutation evaluates {measure} outside the built-in conditions, "
                "but it is registered with total=False"
            )
    if evaluator.evaluate(condition, concepts):
        raise CheckFailed(f"the refutation assumes that {condition} fails where it holds")


def is_reusable(record: Record) -> bool:
    """Return whether a stored record still passes every check that needs no solver."""
    try:
        check_record_witnesses(record)
        if isinstance(record.refutation, Refutation):
            check_cuts(record, record.refutation.config)
    except (CheckFailed, BadInput) as error:
        send_message(f"ignoring {record.path}: {error}")
        return False
    return True
