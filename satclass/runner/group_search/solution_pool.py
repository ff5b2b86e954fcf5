"""The checked classes of a group search, one of each isomorphism type."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from satclass.classes.isomorphism import automorphisms
from satclass.decoder.record import Record
from satclass.decoder.witness import create_witness_record, get_isomorphism_key
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.question import Goal, Question, SolverOptions


@dataclass
class SolutionPool:
    solver_options: SolverOptions
    #: Continue after the first class, for more isomorphism types.
    find_all: bool = False
    #: Continue for classes on fewer points.
    minimize_points: bool = False
    #: Continue for classes with a lower value of this measure.
    objective: MeasureRef | None = None
    _records: dict[Hashable, Record] = field(default_factory=dict)
    _visited_rows: set[tuple[str, ...]] = field(default_factory=set)

    @property
    def records(self) -> list[Record]:
        """The records, best first."""
        return sorted(self._records.values(), key=self._get_sort_key)

    @property
    def best_record(self) -> Record | None:
        return min(self._records.values(), key=self._get_sort_key, default=None)

    def list_local_search_starts(self) -> list[Record]:
        records = self.records
        return [
            record
            for record in records
            if self.find_all or self._get_sort_key(record)[0] == self._get_sort_key(records[0])[0]
        ]

    def get_open_question(self, question: Question) -> Question | None:
        """Return `question` with the current objective bound, or None if it is no longer needed."""
        if self.find_all or (best := self.best_record) is None:
            return question
        if self.objective:
            return (
                self._with_goal(question).with_objective_bound(best.objective_value)
                if best.objective_value
                else None
            )
        return question if self.minimize_points and question.point_count < best.points else None

    def add_class(
        self, question: Question, rows: tuple[str, ...], generators: str
    ) -> Record | None:
        """Check a class and return its record; None if its isomorphism type is known."""
        if rows in self._visited_rows:
            return None
        self._visited_rows.add(rows)
        if (key := get_isomorphism_key(question, rows)) in self._records:
            return None
        witness = ConceptClass(rows)
        automorphism_group = automorphisms(witness)
        self._records[key] = create_witness_record(
            self._with_goal(question),
            self.solver_options,
            witness,
            found_under=generators,
            automorphisms={
                "order": automorphism_group.order,
                "generators": str(automorphism_group.group),
            },
        )
        return self._records[key]

    def _with_goal(self, question: Question) -> Question:
        goal = Goal("minimize", self.objective) if self.objective else None
        return replace(question, goal=goal)

    def _get_sort_key(self, record: Record) -> tuple[Any, int]:
        sizes = record.points, record.measures["concepts"]
        return sizes if record.objective_value is None else (record.objective_value, record.points)
