"""The record, and its JSON form. See docs/records.md."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from satclass import __version__
from satclass.checker import CheckError, statements
from satclass.checker.conditions import parse_number, serialize_number
from satclass.checker.lemmas import uses_theorem
from satclass.decoder.refutation import (
    CensusRefutation,
    ProgressEstimate,
    Refutation,
    parse_refutation,
)
from satclass.encoder.reductions import get_sufficient_point_count
from satclass.errors import BadInput, CheckFailed, require_valid_record
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef, Number
from satclass.model.construction import Construction, CoveredClass
from satclass.model.question import Question, SolverOptions

FORMAT_VERSION = 2
_STOP_REASONS: dict[str | None, str] = {
    "timeout": "timeout exceeded",
    "dry-run": "dry run stopped after the estimate",
}


@dataclass(frozen=True)
class Record:
    """The answer to a question: a checked witness, a refutation, or neither.

    `search`, `run` and `decode` return records. docs/records.md describes their JSON form.

    Attributes:
        question: The conditions, point count, symmetry group and goal.
        solver_options: The options of the search.
        witness: The class that satisfies the conditions, or None.
        measures: The witness's values of the measures that the question names.
        witnesses: With `all`, one class of each isomorphism type.
        construction: An expression for a class that is too large for `witness`, or None.
        refutation: The refuted formula's configuration and hash, the mark of a census, or None.
        path: The JSON file, or None if the record is not stored.

    Raises:
        TypeError: From `bool(record)`, since "unknown" is neither true nor false.

    >>> import satclass as sc
    >>> record = sc.search("vcd<=1", points=3, maximize="concepts")
    >>> record.status, record.optimum, record.refutation_evidence
    ('sat', 4, 'proof')
    """

    question: Question
    solver_options: SolverOptions
    witness: ConceptClass | None = None
    #: The witness's values of the measures that the question names.
    measures: dict[str, Any] = field(default_factory=dict)
    refutation: Refutation | CensusRefutation | None = None
    #: Unchecked metadata, such as the larger group under which the witness was found.
    notes: dict[str, Any] = field(default_factory=dict)
    #: With an objective: the value that the refutation shows no class improves on.
    proved_bound: Number | None = None
    #: With `all`: one of each isomorphism type. `witness` is the first.
    witnesses: tuple[ConceptClass, ...] = ()
    seconds: float = field(default=0.0, compare=False)
    #: The JSON file, or None if the record is not stored.
    path: Path | None = field(default=None, compare=False)
    #: A class that is too large for `witness`, and the checker's bounds on its measures.
    construction: Construction | None = None
    bounds: dict[str, list[Any]] = field(default_factory=dict)
    #: With --minimize points: each smaller count was refuted, in a record of its own. Not stored.
    has_fewest_points: bool = field(default=False, compare=False)

    @property
    def solution(self) -> ConceptClass | Construction | None:
        """The class that answers the question, explicit or not."""
        return self.construction or self.witness

    @property
    def cover(self) -> ConceptClass | None:
        """The cover or partner of the witness, if the question has a condition on one."""
        return self.witness.cover if isinstance(self.witness, CoveredClass) else None

    @property
    def status(self) -> str:
        """One of "sat", "unsat" and "unknown"."""
        if self.solution is not None:
            return "sat"
        return "unsat" if self.refutation and self.proved_bound is None else "unknown"

    @property
    def evidence(self) -> str | None:
        """The basis of `status`: "witness", "theorem", "proof", "census", "solver-only", None."""
        if self.construction and uses_theorem(self.construction.node):
            return "theorem"
        return {"sat": "witness", "unsat": self.refutation_evidence}.get(self.status)

    @property
    def refutation_evidence(self) -> str | None:
        """The basis of an "unsat", optimum or count: "proof", "census", "solver-only" or None."""
        if not self.refutation:
            return None
        if isinstance(self.refutation, CensusRefutation):
            return "census"
        return "proof" if self.refutation.proof_format else "solver-only"

    @property
    def scope(self) -> str | None:
        """The classes that the refutation covers, or None if no symmetry group restricts it."""
        if self.refutation and not self.question.group.is_trivial:
            return f"classes invariant under {self.question.group}"
        return None

    @property
    def evaluators(self) -> list[str]:
        """The measures for which the refutation trusts a program, and not only the formula."""
        if isinstance(self.refutation, CensusRefutation):
            return statements.list_census_evaluators(self.question.to_json())
        cuts = self.refutation.config.cuts if self.refutation else ()
        return statements.list_evaluators(self.question.to_json(), cuts) if cuts else []

    @property
    def estimate(self) -> ProgressEstimate | None:
        """The progress of an interrupted cube-and-conquer run, or None."""
        return (
            ProgressEstimate.from_json(self.notes["estimate"]) if "estimate" in self.notes else None
        )

    @property
    def points(self) -> int:
        """The question's point count. On any number of points: the class's, or else 0."""
        return self.question.point_count or (self.solution.points if self.solution else 0)

    @property
    def objective_value(self) -> Number | None:
        """The witness's value of the objective."""
        return self.measures.get(str(self.question.objective)) if self.question.objective else None

    @property
    def interval(self) -> tuple[Number | None, Number | None] | None:
        """The lower and upper bound on the optimum. A bound of None is infinite."""
        if self.objective_value is None:
            return None
        if self.question.is_minimizing:
            is_measure = isinstance(self.question.objective, MeasureRef)
            return self.proved_bound or 0 if is_measure else self.proved_bound, self.objective_value
        return self.objective_value, self.proved_bound

    @property
    def optimum(self) -> Number | None:
        """The proved optimum of the objective, or None."""
        if self.has_fewest_points:
            return self.points
        return self.objective_value if self.objective_value == self.proved_bound else None

    @property
    def count(self) -> int | None:
        """The number of isomorphism types, or None unless the enumeration is complete."""
        return len(self.witnesses) if self.question.is_enumerating and self.refutation else None

    @property
    def settled(self) -> bool:
        """Whether the status, and any requested optimum or count, is determined."""
        if self.status != "sat":
            return self.status == "unsat"
        return not self.question.goal or self.optimum is not None or self.count is not None

    @property
    def refuted_question(self) -> Question:
        """The question that the refutation applies to, including the objective bound."""
        return (
            self.question.with_objective_bound(self.proved_bound)
            if self.question.objective
            else self.question
        )

    @property
    def encoded_question(self) -> Question:
        """The question of the refuted formula. CheckFailed if it has too few points."""
        question = self.refuted_question
        if not (question.has_any_points and self.refutation):
            return question
        point_count = self.refutation.point_count or 0
        if point_count < (get_sufficient_point_count(question) or point_count + 1):
            raise CheckFailed(
                f"invalid record: no reduction shows that {point_count} points suffice"
            )
        return question.with_points(point_count)

    def describe_refuted_claim(self) -> str:
        other = "other isomorphism type of " if self.witnesses else ""
        return f"there is no {other}class {self.refuted_question}"

    def __bool__(self) -> bool:
        raise TypeError('a Record has no truth value, since it may be "unknown": use .status')

    def sentence(self) -> str:
        """Return the answer in English, with its scope and evidence."""
        reason = _STOP_REASONS.get(self.notes.get("stop_reason"), "the search stopped")
        if self.status == "unknown":
            progress = f" So far: {self.estimate}." if self.estimate else ""
            if "tried" in self.notes:
                progress += f" Tried: {'; '.join(map(str, self.notes['tried']))}."
            return f"unknown ({reason}): is there a class {self.question}?{progress}"
        claim = statements.describe_claim(self.to_json())
        return claim if self.settled else f"{claim} Incomplete: {reason}."

    def describe_value(self) -> str:
        """Return the optimum or the count, or its bounds; empty if neither was requested."""
        return statements.describe_value(self.summary())

    def __repr__(self) -> str:
        return f"<{self.sentence()}>"

    def summary(self) -> dict[str, Any]:
        """Return the keys that a record shares with the output of `search --json`."""
        keys: dict[str, Any] = {
            "status": self.status,
            "evidence": self.evidence,
            "scope": self.scope,
            "evaluators": self.evaluators,
            "points": self.points or None,
            "measures": {name: serialize_number(value) for name, value in self.measures.items()},
            "witness": None if self.witness is None else self.witness.rows,
        }
        if self.construction:
            keys |= {"construction": self.construction.node, "bounds": self.bounds}
        if self.cover:
            keys["cover"] = self.cover.rows
        if self.question.goal:
            keys["refutation_evidence"] = self.refutation_evidence
        if self.question.objective:
            keys["optimum"] = serialize_number(self.optimum)
            keys["interval"] = self.interval and list(map(serialize_number, self.interval))
        if self.question.is_enumerating:
            keys |= {"count": self.count, "witnesses": [witness.rows for witness in self.witnesses]}
        return keys

    def to_json(self) -> dict[str, Any]:
        """Return the JSON form, which `from_json` reads."""
        return {
            "format": FORMAT_VERSION,
            "satclass": __version__,
            "question": self.question.to_json(),
            "question_hash": self.question.digest,
            "method": self.solver_options.to_json(),
            "seconds": round(self.seconds, 3),
            "notes": self.notes,
            **self.summary(),
            "unbeaten": serialize_number(self.proved_bound),
            "refutation": self.refutation and self.refutation.to_json(),
        }

    @classmethod
    def from_json(cls, data: Any, path: Path | None = None) -> "Record":
        """Return the record that `data` describes. Its witness and proof are not checked.

        Args:
            data: The parsed JSON of a record.
            path: The file that `data` was read from.

        Raises:
            BadInput: `data` is not a record, or has an unsupported format version.
            CheckFailed: Its keys are malformed or inconsistent.
        """
        if not isinstance(data, dict) or "format" not in data:
            raise BadInput("not a satclass record: the key 'format' is missing")
        if data["format"] not in (1, FORMAT_VERSION):
            raise BadInput(f"record format must be 1 to {FORMAT_VERSION}, got {data['format']!r}")
        try:
            question = Question.from_json(data["question"])
            refutation_data = data["refutation"]
            if data["format"] == 1 and refutation_data and "own_measures" in data["question"]:
                refutation_data = refutation_data | {"encodes_filters": True}
            witness = None if data["witness"] is None else ConceptClass(data["witness"])
            if "cover" in data:
                witness = CoveredClass(witness, data["cover"])
            record = cls(
                question,
                SolverOptions.from_json(data["method"]),
                witness,
                {str(name): parse_number(value) for name, value in data["measures"].items()},
                None
                if refutation_data is None
                else parse_refutation(refutation_data, question.point_count),
                dict(data["notes"]),
                parse_number(data["unbeaten"]),
                tuple(map(ConceptClass, data.get("witnesses", ()))),
                float(data["seconds"]),
                path,
                Construction(data["construction"]) if "construction" in data else None,
                dict(data.get("bounds", {})),
            )
            str(record.estimate)  # reject a malformed estimate at load time
            for key, value in record.summary().items():
                require_valid_record(data[key] == value, f"{key}={data[key]!r:.60}")
            statements.check_derived_keys(data)
        except CheckError as error:
            raise CheckFailed(f"invalid record: {error}") from None
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise CheckFailed(f"invalid record ({type(error).__name__}: {error})") from None
        return record
