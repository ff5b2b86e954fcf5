"""`check`: test a statement, by searching for its smallest counterexample."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from satclass.decoder.record import Record
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.condition_parser import negate_conditions, parse_conditions
from satclass.model.construction import Construction
from satclass.runner.request import parse_point_counts
from satclass.runner.search import search

DEFAULT_POINTS = "1..5"


@dataclass(frozen=True)
class CheckResult:
    """The outcome of `check`. `record` answers the search for a counterexample."""

    statement: str
    #: The numbers of points that were to be searched, and the conditions of `where`.
    domain: str
    record: Record

    @property
    def holds(self) -> bool | None:
        """True with a refutation of every counterexample, False with one, and None if undecided."""
        return {"unsat": True, "sat": False}.get(self.record.status)

    @property
    def counterexample(self) -> ConceptClass | Construction | None:
        return self.record.solution

    def __getattr__(self, name: str) -> Any:
        """Give access to `status`, `witness`, `measures` and the record's other attributes."""
        return getattr(vars(self).get("record"), name)

    def __bool__(self) -> bool:
        raise TypeError("a CheckResult has no truth value, since it may be undecided: use .holds")

    def sentence(self) -> str:
        """Return the verdict on the statement, and on a second line the record's answer."""
        verdict = {
            True: f"holds: {self.statement}, for every class {self.domain}.",
            False: f"false: {self.statement} has a counterexample on {self.record.points} points.",
            None: f"undecided: {self.statement}, for classes {self.domain}.",
        }
        return f"{verdict[self.holds]}\n{self.record.sentence()}"

    def summary(self) -> dict[str, Any]:
        """Return the keys of `check --json`: those of `search --json`, and two more."""
        return {"statement": self.statement, "holds": self.holds} | self.record.summary()

    def __repr__(self) -> str:
        return f"<{self.sentence().splitlines()[0]}>"


def check(
    statement: str | Iterable[str],
    points: int | str | Iterable[int] | None = None,
    *,
    where: str | Iterable[str] = "",
    **options: Any,
) -> CheckResult:
    """Find the smallest counterexample to a statement, or prove that there is none.

    The counterexample has the fewest points, and then the fewest concepts.

    Args:
        statement: Conditions that are conjectured to hold for every class.
        points: A number of points, a range, or "any". The default is "1..5".
        where: Conditions that restrict the classes.
        **options: The keyword arguments of `search`, except its goals.

    Returns:
        A result with `holds`, `counterexample` and the attributes of a `Record`, whose `status`
        "sat" means that the statement is false.

    Raises:
        BadInput: The statement is empty or invalid, or `options` has a goal.
        TooLarge, CheckFailed, SolverError: As for `search`.

    >>> check("rtd<=vcd", points="1..6")
    <false: rtd<=vcd has a counterexample on 5 points.>
    """
    if not (conditions := parse_conditions(statement)):
        raise BadInput('statement is empty: expected conditions, as in "rtd<=vcd"')
    if goals := options.keys() & {"minimize", "maximize", "all", "each", "witness"}:
        raise BadInput(f"check takes no {min(goals)}: use search")
    points = DEFAULT_POINTS if points is None else points
    counts = sorted(parse_point_counts(points))
    restrictions = parse_conditions(where)
    negation = map(str, (*restrictions, *negate_conditions(conditions)))
    record = search(
        negation, "any" if counts == ["any"] else counts, minimize="concepts", **options
    )
    is_range = len(counts) > 2 and counts == list(range(counts[0], counts[-1] + 1))
    count_text = f"{counts[0]} to {counts[-1]}" if is_range else " or ".join(map(str, counts))
    domain = f"on {count_text.replace('any', 'any number of')} points"
    if restrictions:
        domain += f" with {', '.join(map(str, restrictions))}"
    if record.question.contains:
        domain += " that contains the given concepts"
    if not record.question.group.is_trivial:
        domain += f", invariant under {record.question.group}"
    return CheckResult(", ".join(map(str, conditions)), domain, record)
