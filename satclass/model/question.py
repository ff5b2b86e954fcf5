"""A question, which is mathematics only, and the options with which it is solved."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from satclass.checker.statements import describe_question
from satclass.errors import BadInput, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.condition_parser import parse_conditions, parse_objective
from satclass.model.conditions import (
    Comparison,
    Condition,
    Expression,
    Inequality,
    MeasureRef,
    Number,
    Operation,
    Property,
    list_measures,
    list_properties,
    split_conditions,
)
from satclass.model.evaluation import is_integer_valued
from satclass.model.measure_registry import UNBOUNDED, UserMeasureSpec, register_temporarily
from satclass.symmetry.group import Group

MAX_SYMMETRIC_POINTS = 1024
MAX_PADDED_POINTS = 2**21


@dataclass(frozen=True)
class Goal:
    """The optimum of an objective, or all classes up to isomorphism."""

    direction: Literal["minimize", "maximize", "all"]
    objective: Expression | None = None

    @classmethod
    def parse(cls, text: str) -> "Goal":
        direction, _, objective = text.partition(" ")
        if direction == "minimize" or direction == "maximize":
            return cls(direction, parse_objective(objective))  # type: ignore[arg-type]
        if text != "all":
            raise BadInput(f"unknown goal {text!r}")
        return cls("all")

    def __str__(self) -> str:
        return f"{self.direction} {self.objective}" if self.objective else self.direction


@dataclass(frozen=True)
class Question:
    """Is there a class on these points that meets the conditions, is invariant under the group
    and contains the required concepts?"""

    conditions: tuple[Condition, ...]
    group: Group
    contains: tuple[str, ...] = ()
    goal: Goal | None = None

    @classmethod
    def parse(
        cls,
        conditions: str | Iterable[str],
        points: int | str,
        symmetry: str | None = None,
        contains: Iterable[Any] | None = None,
        goal: str | None = None,
    ) -> "Question":
        if points == "any":
            return cls._parse_any_points(conditions, symmetry or contains is not None, goal)
        if type(points) is not int or points < 1:
            raise BadInput(f'points must be a positive integer or "any", got {points!r}')
        max_points = MAX_SYMMETRIC_POINTS if symmetry else MAX_PADDED_POINTS
        if points > max_points:
            raise TooLarge(f"this search can have at most {max_points} points, got {points}")
        rows = () if contains is None else tuple(sorted(ConceptClass(contains)))
        if rows and len(rows[0]) != points:
            raise BadInput(f"the concepts to contain have {len(rows[0])} points, expected {points}")
        group = Group.parse(symmetry, points)
        question = cls(
            parse_conditions(conditions), group, rows, Goal.parse(goal) if goal else None
        )
        for measure in question.measures:
            measure.get_base_row(points)
            if not measure.spec.searchable:
                raise BadInput(f"{measure} can be measured, but cannot be a condition of a search")
        if question.is_enumerating and question.needs_cover:
            raise BadInput("--all cannot be combined with conditions on a cover or a pair")
        return question

    @classmethod
    def _parse_any_points(
        cls, conditions: str | Iterable[str], is_point_specific: object, goal: str | None
    ) -> "Question":
        text = conditions if isinstance(conditions, str) else ",".join(conditions)
        if is_point_specific or goal == "all" or re.search(r"@\s*[01]", f"{text} {goal}"):
            raise BadInput(
                "--points any cannot be combined with --symmetry, --contains, --all "
                "or a base written in bits"
            )
        return cls.parse(text, 1, goal=goal).with_points(0)

    @property
    def has_any_points(self) -> bool:
        """Whether the class may have any number of points. `point_count` is then 0."""
        return self.point_count == 0

    def with_points(self, point_count: int) -> "Question":
        return replace(self, group=Group(point_count))

    @property
    def needs_cover(self) -> bool:
        return any(measure.spec.subject != "class" for measure in self.measures)

    @property
    def needs_pair(self) -> bool:
        return any(measure.spec.subject == "pair" for measure in self.measures)

    @property
    def point_count(self) -> int:
        return self.group.point_count

    @property
    def properties(self) -> list[Property]:
        """Every property that a condition names, also inside an expression."""
        return list_properties(*self.conditions)

    @property
    def depends_on_labels(self) -> bool:
        """Whether flipping labels can change a built-in measure or a property that it names."""
        return any(measure.spec.depends_on_labels for measure in self.measures) or not all(
            condition.spec.survives_flips for condition in self.properties
        )

    @property
    def is_linear(self) -> bool:
        """Whether each condition is a `Comparison` or a `Property`."""
        return not any(isinstance(condition, Operation) for condition in self.conditions)

    @cached_property
    def inequalities(self) -> list[Inequality]:
        comparisons = (
            condition for condition in self.conditions if isinstance(condition, Comparison)
        )
        return [
            inequality for comparison in comparisons for inequality in comparison.to_inequalities()
        ]

    @cached_property
    def measures(self) -> list[MeasureRef]:
        return list_measures(*self.conditions, self.objective or 0)

    @cached_property
    def filters(self) -> list[Condition]:
        """The conditions that name a user-defined measure. They are evaluated, not encoded."""
        return [
            condition
            for condition in self.conditions
            if any(measure.declaration for measure in list_measures(condition))
        ]

    def without_filters(self) -> "Question":
        conditions = tuple(
            condition for condition in self.conditions if condition not in self.filters
        )
        return replace(self, conditions=conditions, goal=None)

    @property
    def marked_row_sets(self) -> list[tuple[str, ...]]:
        """The sets of rows that a symmetry must fix: the required concepts, and each base."""
        rows = (measure.get_base_row(self.point_count) for measure in self.measures)
        return list(dict.fromkeys(filter(None, (self.contains, *((row,) for row in rows if row)))))

    @property
    def objective(self) -> Expression | None:
        return self.goal.objective if self.goal else None

    @property
    def is_minimizing(self) -> bool:
        return self.goal is not None and self.goal.direction == "minimize"

    @property
    def is_enumerating(self) -> bool:
        return self.goal is not None and self.goal.direction == "all"

    def get_upper_bound(self, measure: MeasureRef) -> int | None:
        """Return the least constant that a comparison puts above an integer measure."""
        inequalities = (
            inequality for inequality in self.inequalities if inequality.smaller.measure == measure
        )
        limits = (
            inequality.get_max_smaller(0)
            for inequality in inequalities
            if not inequality.larger.measure
        )
        return min(limits, default=None)

    def get_lower_bound(self, measure: MeasureRef) -> int:
        """Return the greatest constant that a comparison puts below an integer measure."""
        inequalities = (
            inequality for inequality in self.inequalities if inequality.larger.measure == measure
        )
        limits = (
            inequality.get_min_larger(0)
            for inequality in inequalities
            if not inequality.smaller.measure
        )
        return max([0, *limits])

    def get_range(self, leaf: Expression) -> tuple[int, int]:
        """Return bounds that a measure, a property or POINTS has in every class."""
        if isinstance(leaf, Property):
            return 0, 1
        if self.has_any_points:
            return 0, UNBOUNDED
        if isinstance(leaf, MeasureRef):
            return 0, leaf.spec.max_value(self.point_count, leaf.size)
        return self.point_count, self.point_count

    def with_conditions(self, conditions: str) -> "Question":
        return replace(self, conditions=self.conditions + parse_conditions(conditions))

    def with_objective_bound(self, value: Number | None) -> "Question":
        """Return the plain question for a class with a better objective than `value`, if given."""
        if value is None or self.objective is None:
            return replace(self, goal=None)
        operator, step = ("<", -1) if self.is_minimizing else (">", 1)
        if is_integer_valued(self.objective):
            operator, value = f"{operator}=", value + step
        bound = split_conditions(Operation(operator, (self.objective, value)))
        return replace(self, conditions=(*self.conditions, *bound), goal=None)

    def is_better(self, value: Number, other: Number) -> bool:
        return value < other if self.is_minimizing else value > other

    def with_group(self, group: Group) -> "Question":
        return replace(self, group=group)

    def to_json(self) -> dict[str, Any]:
        """The form that records hold and the checker reads."""
        data = {
            "points": self.point_count or "any",
            "conditions": [str(condition) for condition in self.conditions],
            "symmetry": str(self.group) or None,
            "generators": [generator.images for generator in self.group.generators],
            "contains": list(self.contains),
        }
        declarations = {
            measure.name: measure.declaration.to_json()
            for measure in self.measures
            if measure.declaration
        }
        optional = {"goal": str(self.goal or ""), "own_measures": declarations}
        return data | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Question":
        rows = data["contains"] or None
        declarations = {
            name: UserMeasureSpec.from_json(declaration)
            for name, declaration in data.get("own_measures", {}).items()
        }
        with register_temporarily(declarations):
            points, goal = data["points"], data.get("goal")
            question = cls.parse(data["conditions"], points, data["symmetry"], rows, goal)
        if question.to_json() != data:
            raise BadInput("the question is not in the form that satclass writes")
        return question

    @property
    def digest(self) -> str:
        """A hash of the mathematics alone: the order of conditions and group names do not count."""
        data = self.to_json() | {"symmetry": None, "conditions": sorted(map(str, self.conditions))}
        return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()

    def __str__(self) -> str:
        """The words that follow "a class"."""
        return describe_question(self.to_json())


@dataclass(frozen=True)
class SolverOptions:
    encoding: str = "auto"
    solver: str = "auto"
    proof: bool = True
    #: Break symmetries. None leaves it to the encoding: all do but the paper's.
    breaking: bool | None = None
    seed: int = 0
    timeout: float | None = field(default=None, compare=False)
    #: How many processes may work at once; None is one for each core.
    jobs: int | None = field(default=None, compare=False)
    #: The address of a Dask scheduler that solves the cubes of a long refutation.
    scheduler: str | None = field(default=None, compare=False)
    #: Stop once the time that a long refutation needs has been estimated.
    dry_run: bool = field(default=False, compare=False)
    #: Use the proved inequalities between measures.
    relations: bool = True

    def __post_init__(self) -> None:
        if self.timeout is not None and not self.timeout > 0:
            raise BadInput(f"timeout must be > 0 seconds, got {self.timeout}")
        if self.jobs is not None and self.jobs < 1:
            raise BadInput(f"jobs must be >= 1, got {self.jobs}")
        if not 0 <= self.seed < 10**9:
            raise BadInput(f"seed must be between 0 and 999999999, got {self.seed}")

    def to_json(self) -> dict[str, Any]:
        """Return the options that a record stores. The others do not affect an answer."""
        return {
            "encoding": self.encoding,
            "solver": self.solver,
            "proof": self.proof,
            "breaking": self.breaking,
            "seed": self.seed,
            "timeout": self.timeout,
        } | ({} if self.relations else {"relations": False})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "SolverOptions":
        return cls(
            data["encoding"],
            data["solver"],
            data["proof"],
            data["breaking"],
            data["seed"],
            data["timeout"],
            relations=data.get("relations", True),
        )
