"""The results for one question under each group, and their checkpoint.

Log entries are idempotent, so concurrent runs can share a checkpoint. Their tags are fixed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from math import inf, log2
from pathlib import Path
from statistics import fmean
from typing import Any

from satclass.decoder.user_measures import hash_user_measures
from satclass.model.concept_class import ConceptClass
from satclass.model.question import Question
from satclass.runner.group_search import tuning
from satclass.runner.group_search.bounded_search import (
    GroupOutcome,
    GroupVerdict,
)
from satclass.runner.group_search.candidates import Candidate
from satclass.util.append_log import AppendLog

VERDICTS: tuple[GroupVerdict, ...] = ("class", "ruled out", "undecided", "too large")
_CHECKPOINT_NAME = "hunt-{}.log"


@dataclass(frozen=True)
class Trial:
    """A candidate group and the result of its last search."""

    candidate: Candidate
    #: None until the group is searched.
    verdict: GroupVerdict | None = None
    #: Of the last search.
    budget_level: int = -1
    remaining_orbit_count: int = 0

    @property
    def is_decided(self) -> bool:
        return self.verdict in ("class", "ruled out")


class GroupSearchState:
    def __init__(self, question: Question, path: Path | None) -> None:
        self.question, self.question_hash = question, question.digest
        self.trials: dict[str, Trial] = {}
        #: By source and batch index, the number of new groups.
        self.batch_yields: dict[str, dict[int, int]] = defaultdict(dict)
        #: The rows of each class that was found, and the generators of its group.
        self.classes: dict[tuple[str, ...], str] = {}
        #: The classes whose local search is complete.
        self.searched_rows: set[tuple[str, ...]] = set()
        #: The measured time of all trials. It is reported, and never affects the search.
        self.cpu_seconds = 0.0
        self._queues: list[list[tuple[float, str]]] = [[] for _ in range(tuning.BUDGET_LEVEL_COUNT)]
        self._log = AppendLog(path)
        self._root_state: GroupSearchState = self
        self.read_checkpoint()

    @classmethod
    def from_question(
        cls, question: Question, directory: Path | None, relaxed: "GroupSearchState | None" = None
    ) -> "GroupSearchState":
        """Open the checkpoint in `directory`, and inherit the results of a `relaxed` question."""
        # A redefined user measure keeps the question's hash, but not its verdicts.
        key = question.digest[:16] + (hash_user_measures(question) if directory else "")
        state = cls(question, directory and directory / "proofs" / _CHECKPOINT_NAME.format(key))
        state._log.append(["question", question.to_json()])
        if relaxed:
            state._inherit_results(relaxed)
        return state

    @classmethod
    def load_all(cls, directory: Path) -> list["GroupSearchState"]:
        states = []
        for path in sorted(directory.glob(f"proofs/{_CHECKPOINT_NAME.format('*')}")):
            headers = (
                entry[1] for entry in AppendLog(path).read_new_entries() if entry[0] == "question"
            )
            if header := next(headers, None):
                states.append(cls(Question.from_json(header), path))
        return states

    @property
    def completed_trials(self) -> list[Trial]:
        return [trial for trial in self.trials.values() if trial.verdict]

    def count_verdicts(self) -> dict[GroupVerdict, int]:
        counts = Counter(trial.verdict for trial in self.trials.values())
        return {verdict: counts[verdict] for verdict in VERDICTS}

    def to_json(self) -> dict[str, Any]:
        """Return the question, and the generators of the groups by verdict."""
        groups: dict[str | None, list[str]] = {verdict: [] for verdict in VERDICTS}
        for trial in self.completed_trials:
            groups[trial.verdict].append(trial.candidate.generators)
        question = self.question.to_json()
        return {
            "conditions": question["conditions"],
            "points": question["points"],
            "groups": groups,
        }

    def get_yield_ratio(self, source: str) -> float:
        """Return the mean number of new groups in recent batches, relative to the maximum."""
        counts = list(self.batch_yields[source].values()) or [0]
        return (1 + fmean(counts[-tuning.YIELD_WINDOW_BATCHES :])) / (1 + max(counts))

    def read_checkpoint(self) -> None:
        for entry in self._log.read_new_entries():
            self._apply_entry(entry)

    def add_groups(
        self, candidates: Iterable[Candidate], batch: tuple[str, int] | None = None
    ) -> None:
        """Add the new `candidates`, and mark the `batch` (source name, index) as complete."""
        entries = [
            [
                "group",
                candidate.point_count,
                candidate.generators,
                candidate.order,
                candidate.orbit_sizes,
                candidate.key,
                candidate.rank,
            ]
            for candidate in candidates
            if candidate.key not in self.trials
        ]
        self._append_entries(*entries, *([["wave", *batch, len(entries)]] if batch else []))

    def add_outcomes(
        self, budget_level: int, outcomes: Iterable[tuple[str, GroupOutcome, float]]
    ) -> None:
        entries: list[list[Any]] = []
        for key, outcome, seconds in outcomes:
            # The class is written first, so that a crash cannot lose it and keep the verdict.
            if outcome.witness is not None:
                self.add_class(outcome.witness, self.trials[key].candidate.generators)
            entries.append(
                [
                    "tried",
                    key,
                    outcome.verdict,
                    budget_level,
                    outcome.remaining_orbit_count,
                    round(seconds, 4),
                ]
            )
        self._append_entries(*entries)

    def add_class(self, witness: ConceptClass, generators: str) -> None:
        """Record `witness` for the unbounded question, where a later run starts."""
        self._root_state._append_entries(["class", witness.rows, generators])

    def mark_searched(self, witness: ConceptClass) -> None:
        self._append_entries(["polished", witness.rows])

    def has_queued_groups(self, budget_level: int) -> bool:
        queue = self._queues[budget_level]
        while queue and not self._is_due_at(queue[0][1], budget_level):
            heappop(queue)
        return bool(queue)

    def dequeue_groups(
        self, budget_level: int, max_count: int, try_lease: Callable[[str], bool]
    ) -> list[Candidate]:
        """Remove the best-ranked groups. The caller enqueues those that it does not search.

        A group whose lease another run holds is ranked last, since that run may be killed.
        """
        candidates: list[Candidate] = []
        queue = self._queues[budget_level]
        while len(candidates) < max_count and self.has_queued_groups(budget_level):
            if queue[0][0] == inf and candidates:
                break
            rank, key = heappop(queue)
            if rank == inf or try_lease(key):
                candidates.append(self.trials[key].candidate)
            else:
                heappush(queue, (inf, key))
        return candidates

    def enqueue_groups(self, candidates: Iterable[Candidate], budget_level: int) -> None:
        for candidate in candidates:
            if budget_level < tuning.BUDGET_LEVEL_COUNT and self._is_due_at(
                candidate.key, budget_level
            ):
                rank = candidate.rank + log2(1 + self.trials[candidate.key].remaining_orbit_count)
                heappush(self._queues[budget_level], (rank, candidate.key))

    def _inherit_results(self, relaxed: "GroupSearchState") -> None:
        """Copy the groups of a question with more solutions, and its "ruled out" verdicts."""
        self._root_state = relaxed._root_state
        self.add_groups(trial.candidate for trial in relaxed.trials.values())
        entries: list[list[Any]] = [
            ["tried", key, trial.verdict, trial.budget_level, 0, 0]
            for key, trial in relaxed.trials.items()
            if trial.verdict == "ruled out" and not self.trials[key].is_decided
        ]
        for source, yields in relaxed.batch_yields.items():
            entries += (
                ["wave", source, *item]
                for item in yields.items()
                if item[0] not in self.batch_yields[source]
            )
        self._append_entries(*entries)

    def _is_due_at(self, key: str, budget_level: int) -> bool:
        return not self.trials[key].is_decided and self.trials[key].budget_level == budget_level - 1

    def _append_entries(self, *entries: list[Any]) -> None:
        self._log.append(*entries)
        self.read_checkpoint()
        for entry in entries:
            self._apply_entry(entry)

    def _apply_entry(self, entry: list[Any]) -> None:
        match entry:
            case ["group", point_count, generators, order, orbits, key, rank] if (
                key not in self.trials
            ):
                candidate = Candidate(point_count, generators, order, tuple(orbits), key, rank)
                self.trials[key] = Trial(candidate)
                self.enqueue_groups([candidate], 0)
            case ["tried", key, verdict, budget_level, remaining_orbit_count, seconds] if (
                key in self.trials
            ):
                previous = self.trials[key]
                updated = replace(
                    previous,
                    verdict=verdict,
                    budget_level=budget_level,
                    remaining_orbit_count=remaining_orbit_count,
                )
                if not previous.is_decided and (
                    updated.is_decided or budget_level > previous.budget_level
                ):
                    self.trials[key] = updated
                    self.cpu_seconds += seconds
                    self.enqueue_groups([previous.candidate], budget_level + 1)
            case ["wave", source, batch_index, count]:
                self.batch_yields[source].setdefault(batch_index, count)
            case ["class", rows, generators]:
                self.classes.setdefault(tuple(rows), generators)
            case ["polished", rows]:
                self.searched_rows.add(tuple(rows))
