"""Listing one class of each isomorphism type. See encodings/cuts.md."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from satclass.decoder.record import Record
from satclass.decoder.refutation import CensusRefutation, Refutation
from satclass.decoder.user_measures import check_declarations
from satclass.decoder.witness import create_witness_record, get_isomorphism_key
from satclass.encoder.config_selection import select_config
from satclass.encoder.encode import encode_question
from satclass.encoder.lazy_clauses import BlockingClause
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.runner.cegar import CegarLoop
from satclass.runner.census import answers, routing
from satclass.runner.census.tuning import PROBE_CLASS_COUNT
from satclass.runner.pipeline import refute_with_cuts
from satclass.solvers.base import SolveStatus
from satclass.util.process import send_message


def enumerate_classes(start: Record, directory: Path | None = None) -> Record:
    """Resume from `start.witnesses`. Send the parent the first record, and then each class."""
    question, solver_options = start.question, start.solver_options
    if solver_options.encoding == "paper":
        raise BadInput("--all does not support --encoding paper: use --encoding auto")
    listing = _Listing(start)
    if solver_options.encoding == routing.CENSUS:
        for witness in start.witnesses:
            listing.add_class(witness)
        listing.try_census(is_required=True)
        return listing.record
    check_declarations(question)
    budget = routing.get_probe_budget(question, solver_options)
    may_select_census = routing.may_select_census(question, solver_options)
    with CegarLoop(
        encode_question(question, select_config(question, solver_options)), solver_options
    ) as loop:
        for witness in start.witnesses:
            listing.add_class(witness)
            loop.add_cut(BlockingClause(tuple(witness)))
        while (result := loop.find_class(budget)) is not SolveStatus.UNSAT:
            if isinstance(result, ConceptClass):
                listing.add_class(result)
                loop.add_cut(BlockingClause(tuple(result)))
            is_slow = result is SolveStatus.UNKNOWN or len(listing.witnesses) >= PROBE_CLASS_COUNT
            if may_select_census and is_slow:
                if listing.try_census(is_required=budget is not None):
                    return listing.record
                may_select_census, budget = False, None
    listing.finish(refute_with_cuts(question, loop.config, solver_options, directory).refutation)
    return listing.record


class _Listing:
    """The checked classes so far, one of each type."""

    def __init__(self, start: Record) -> None:
        self.record = Record(start.question, start.solver_options)
        self.witnesses: list[ConceptClass] = []
        self._keys: set[Hashable] = set()

    def add_class(self, witness: ConceptClass) -> None:
        if (key := get_isomorphism_key(self.record.question, witness)) not in self._keys:
            self._keys.add(key)
            self._add_new_type(witness)

    def _add_new_type(self, witness: ConceptClass) -> None:
        checked = create_witness_record(self.record.question, self.record.solver_options, witness)
        if not self.witnesses:
            self.record = checked
            send_message(checked)
        self.witnesses.append(witness)
        send_message(witness)

    def try_census(self, is_required: bool) -> bool:
        """Return whether a census completed the list."""
        remaining_classes = answers.list_remaining_classes(self.record, self.witnesses, is_required)
        if remaining_classes is None:
            return False
        for witness in remaining_classes:
            self._add_new_type(witness)
        self.finish(CensusRefutation())
        return True

    def finish(self, refutation: Refutation | CensusRefutation | None) -> None:
        self.record = replace(self.record, witnesses=tuple(self.witnesses), refutation=refutation)
