"""A request, parsed from keyword arguments or from a TOML file with the same keys."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from satclass.classes.operations import closure
from satclass.errors import BadInput, TooLarge, create_unknown_name_error
from satclass.model.concept_class import ConceptClass
from satclass.model.construction import Construction, CoveredClass
from satclass.model.question import Question, SolverOptions
from satclass.solvers import get_backend
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS
from satclass.util.text import decode_text

_SOLVER_OPTION_NAMES = [field.name for field in fields(SolverOptions)]
OPTION_TYPES: dict[str, Any] = {
    "conditions": str | list,
    "points": int | str,
    "symmetry": str,
    "contains": str | list,
    "witness": str | list,
    "minimize": str,
    "maximize": str,
    "all": bool,
    "each": bool,
    "encoding": str,
    "solver": str,
    "proof": bool,
    "breaking": bool,
    "relations": bool,
    "seed": int,
    "jobs": int,
    "scheduler": str,
    "dry_run": bool,
    "timeout": int | float,
}


@dataclass(frozen=True)
class Request:
    #: One question for each number of points, solved in order until one is not refuted.
    questions: tuple[Question, ...]
    solver_options: SolverOptions
    #: A class to check instead of searching. Its rows may be orbit representatives.
    witness: ConceptClass | Construction | None = None
    #: Answer every question, instead of stopping at the first that is not refuted.
    answers_each: bool = False
    #: The goal is the fewest points, so the first question with a class gives the optimum.
    minimizes_points: bool = False

    @classmethod
    def from_options(
        cls,
        conditions: str | Iterable[str] = "",
        points: int | str | Iterable[int] | None = None,
        symmetry: str | None = None,
        contains: Any = None,
        witness: Any = None,
        minimize: str | None = None,
        maximize: str | None = None,
        all: bool = False,
        each: bool = False,
        **solver_options: Any,
    ) -> "Request":
        for key in solver_options.keys() - set(_SOLVER_OPTION_NAMES):
            raise create_unknown_name_error("option", key, OPTION_TYPES)
        contains = _to_concept_class(contains)
        if isinstance(witness, str | Path):
            from satclass.io.read import read_class_or_construction

            witness = read_class_or_construction(witness)
        witness = witness if isinstance(witness, Construction) else _to_concept_class(witness)
        minimizes_points = (minimize or "").strip().lower() == "points"
        if minimizes_points:
            if maximize or all or each:
                raise BadInput("--minimize points excludes --maximize, --all and --each")
            minimize, points = None, _list_increasing_counts(points)
        if points is None:
            if contains is None and witness is None:
                raise BadInput("--points is required, as in --points 5 or --points 1..6")
            points = (contains or witness).points
        conditions = conditions if isinstance(conditions, str) else ",".join(map(str, conditions))
        point_counts = parse_point_counts(points)
        goals = [f"minimize {minimize}"] * bool(minimize) + [f"maximize {maximize}"] * bool(
            maximize
        )
        goal, *other_goals = goals + ["all"] * bool(all) or [""]
        if other_goals:
            raise BadInput(
                f"--minimize, --maximize and --all are exclusive, got {[goal, *other_goals]}"
            )
        questions = tuple(
            Question.parse(conditions, n, symmetry, contains, goal) for n in point_counts
        )
        parsed_options = SolverOptions(
            **{key: value for key, value in solver_options.items() if value is not None}
        )
        if parsed_options.solver != "auto":
            get_backend(parsed_options.solver)
        return cls(questions, parsed_options, witness, each, minimizes_points)

    def get_witness(self, question: Question) -> ConceptClass | Construction | None:
        """Return the class to check, closed under the question's group."""
        witness = self.witness
        if not isinstance(witness, ConceptClass) or witness.points != question.point_count:
            return witness
        return witness if isinstance(witness, CoveredClass) else closure(witness, question.group)

    @classmethod
    def read(cls, conditions: str | Path | Iterable[str], **options: Any) -> "Request":
        """Parse conditions or a TOML file. Each option that is not None overrides its key."""
        keys: dict[str, Any] = {"conditions": conditions}
        if isinstance(conditions, str | Path) and str(conditions).lower().endswith(".toml"):
            keys = convert_toml_table(read_toml(Path(conditions)), Path(conditions))
        return cls.from_options(
            **keys | {key: value for key, value in options.items() if value is not None}
        )


def _list_increasing_counts(points: int | str | Iterable[int] | None) -> list[int]:
    """Return the point counts for --minimize points. A single count is the largest to try."""
    counts = parse_point_counts("any" if points is None else points)
    if len(counts) > 1:
        return sorted(counts)
    return parse_point_counts(f"1..{MAX_FORMULA_POINTS if counts == ['any'] else counts[0]}")


def parse_point_counts(points: int | str | Iterable[int]) -> list[Any]:
    """Parse 5, "1..6", "any" or an iterable of integers."""
    if isinstance(points, str) and points.strip().lower() == "any":
        return ["any"]
    if isinstance(points, str):
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:(?:\.\.|-)\s*([0-9]{1,9})\s*)?", points)
        if not match:
            raise BadInput(f"points must be a number, a range like 1..6, or any, got {points!r}")
        first, last = int(match[1]), int(match[2] or match[1])
        if first < last > MAX_FORMULA_POINTS:
            raise TooLarge(f"a range of points can end at {MAX_FORMULA_POINTS} at most, got {last}")
        points = range(first, last + 1)
    point_counts = list(points) if isinstance(points, Iterable) else [points]
    if not point_counts:
        raise BadInput("the range of points is empty: its start must be <= its end")
    return [count.__index__() if hasattr(count, "__index__") else count for count in point_counts]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode_text(path.read_bytes()))
    except ValueError as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from None


def convert_toml_table(table: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return keywords for `Request.from_options`, with file names resolved relative to `path`."""
    keys = {key.lower(): value for key, value in table.items()}
    for key, value in keys.items():
        if key not in OPTION_TYPES:
            raise BadInput(f"{path}: {create_unknown_name_error('key', key, OPTION_TYPES)}")
        if not isinstance(value, OPTION_TYPES[key]):
            raise BadInput(
                f"{path}: {key} cannot be {value!r}, which has type {type(value).__name__}"
            )
        if key in ("contains", "witness") and isinstance(value, str):
            keys[key] = path.parent / value
    return keys


def _to_concept_class(source: Any) -> Any:
    if source is None or isinstance(source, ConceptClass):
        return source
    from satclass.io.read import read_class

    return read_class(source) if isinstance(source, str | Path) else ConceptClass(source)
