"""The names of measures and properties, and the facts about each that make reductions sound."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import inf
from numbers import Rational, Real
from typing import Any, Literal

from satclass.errors import BadInput, NotCheckable
from satclass.model.concept_class import ConceptClass

#: (point_count, K of name-K) -> a value that no class exceeds.
MaxValue = Callable[[int, int | None], int]
UNBOUNDED = 2**200


@dataclass(frozen=True, kw_only=True)
class MeasureSpec:
    """A measure. A fact that soundness depends on has no default, and is tested by brute force."""

    max_value: MaxValue
    #: Deleting a concept never raises it.
    monotone: bool
    #: Deleting a point never raises it.
    monotone_in_points: bool
    #: Permuting the points and flipping their labels leaves it unchanged.
    invariant: bool
    #: Adding a constant point, or a copy of a point, leaves it unchanged.
    ignores_redundant_points: bool
    #: Deleting a point never lowers it, if the concepts stay distinct.
    antitone_in_points: bool
    #: Shifting labels down to 0 (encodings/reductions.md) never raises it.
    monotone_under_shifting: bool
    #: Its value on a product is the sum of its values on the factors.
    additive: bool
    aliases: tuple[str, ...] = ()
    #: It is not `invariant` only because flips change it: permuting the points does not.
    depends_on_labels: bool = False
    #: It may be written name@base.
    takes_base: bool = False
    #: It is written name-K.
    takes_size: bool = False
    #: It may stand in the conditions of a search.
    searchable: bool = True
    #: What it measures: the class, a cover of it, or a pair of classes that cover each other.
    subject: Literal["class", "cover", "pair"] = "class"
    #: The function of a user-defined measure, which the checker has no definition of.
    function: Callable[[ConceptClass], int] | None = None
    declaration: "UserMeasureSpec | None" = None


def _create_spec_without_facts(**fields: Any) -> MeasureSpec:
    """Return the entry of a measure about which nothing is assumed, apart from `fields`."""
    assumptions = {
        "max_value": lambda point_count, size: UNBOUNDED,
        "monotone": False,
        "monotone_in_points": False,
        "invariant": False,
        "antitone_in_points": False,
        "ignores_redundant_points": False,
        "monotone_under_shifting": False,
        "additive": False,
    }
    return MeasureSpec(**assumptions | fields)  # type: ignore[arg-type]


@dataclass(frozen=True)
class UserMeasureSpec:
    """What a user has declared of their own measure. A record stores this, but not the function."""

    monotone: bool
    invariant: bool

    def to_json(self) -> dict[str, bool]:
        return {"monotone": self.monotone, "invariant": self.invariant}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "UserMeasureSpec":
        return cls(data["monotone"], data["invariant"])

    def to_spec(self, name: str) -> MeasureSpec:
        return _create_spec_without_facts(
            monotone=self.monotone,
            invariant=self.invariant,
            function=partial(_call_user_function, name),
            declaration=self,
        )


def _get_point_count(point_count: int, size: int | None) -> int:
    return point_count


def _get_pattern_count(point_count: int, size: int | None) -> int:
    return 2 ** (point_count if size is None else min(point_count, size))


MEASURE_SPECS: dict[str, MeasureSpec] = {
    "concepts": MeasureSpec(
        aliases=("size",),
        max_value=_get_pattern_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=True,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=True,
        additive=False,
    ),
    "vcd": MeasureSpec(
        aliases=("vc", "vcdim", "vc-dimension"),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=False,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=True,
        additive=True,
    ),
    "tsmin": MeasureSpec(
        aliases=("ts-min", "tdmin"),
        max_value=_get_point_count,
        monotone=False,
        monotone_in_points=False,
        antitone_in_points=True,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
    ),
    "td": MeasureSpec(
        aliases=("teaching-dimension",),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=False,
        antitone_in_points=True,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
    ),
    "rtd": MeasureSpec(
        aliases=("recursive-teaching-dimension", "pbtd"),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=False,
        antitone_in_points=True,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
    ),
    "nctd": MeasureSpec(
        aliases=("no-clash-teaching-dimension",),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=False,
        antitone_in_points=True,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=False,
    ),
    "edim": MeasureSpec(
        aliases=("eluder", "eluder-dimension"),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=False,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
        takes_base=True,
    ),
    "sdim": MeasureSpec(
        aliases=("star", "star-number"),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=False,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
        takes_base=True,
    ),
    "tdim": MeasureSpec(
        aliases=("threshold", "threshold-dimension"),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=False,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
        takes_base=True,
    ),
    "ldim": MeasureSpec(
        aliases=("littlestone", "littlestone-dimension"),
        max_value=_get_point_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=False,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=False,
        additive=True,
    ),
    "patterns": MeasureSpec(
        max_value=_get_pattern_count,
        monotone=True,
        monotone_in_points=True,
        antitone_in_points=False,
        invariant=True,
        ignores_redundant_points=True,
        monotone_under_shifting=True,
        additive=False,
        takes_size=True,
    ),
    **{
        name: _create_spec_without_facts(max_value=max_value, invariant=True, subject=subject)
        for name, max_value, subject in (
            ("cover-size", _get_pattern_count, "cover"),
            ("cover-vcd", _get_point_count, "cover"),
            ("pair-vcd", _get_point_count, "pair"),
            ("pair-common-vcd", _get_point_count, "pair"),
        )
    },
    # The facts of the following measures are proved in encodings/measure-facts.md.
    "dual-vcd": _create_spec_without_facts(
        aliases=("dual-vc-dimension",),
        max_value=lambda point_count, size: point_count.bit_length() - 1,
        depends_on_labels=True,
        monotone=True,
        monotone_in_points=True,
    ),
    "lsc": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        monotone_in_points=True,
    ),
    "usc": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        monotone_in_points=True,
    ),
    "hollow-star": _create_spec_without_facts(
        aliases=("co-vcd",),
        max_value=_get_point_count,
        invariant=True,
        monotone_in_points=True,
    ),
    "min-sdim": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        monotone_in_points=True,
    ),
    "xtd": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        antitone_in_points=True,
    ),
    "mq": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        antitone_in_points=True,
        additive=True,
    ),
    "sdl": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        antitone_in_points=True,
        additive=True,
    ),
    "positive-nctd": _create_spec_without_facts(
        max_value=_get_point_count,
        depends_on_labels=True,
        monotone=True,
        antitone_in_points=True,
    ),
    "projected-rtd": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        ignores_redundant_points=True,
        monotone=True,
        monotone_in_points=True,
        additive=True,
    ),
    "strong-vcd": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        monotone=True,
        antitone_in_points=True,
        additive=True,
    ),
    "max-degree": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        monotone=True,
        antitone_in_points=True,
        additive=True,
    ),
    "min-degree": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        antitone_in_points=True,
        additive=True,
    ),
    "degeneracy": _create_spec_without_facts(
        max_value=_get_point_count,
        invariant=True,
        monotone=True,
        antitone_in_points=True,
        additive=True,
    ),
    "corners": _create_spec_without_facts(
        max_value=_get_pattern_count,
        invariant=True,
    ),
    "rank": _create_spec_without_facts(searchable=False),
    "sign-rank": _create_spec_without_facts(searchable=False),
}


@dataclass(frozen=True)
class PropertySpec:
    """What is known of a property. Permuting the points preserves every one of them."""

    survives_flips: bool
    survives_deleting_concepts: bool
    takes_size: bool = False


PROPERTY_SPECS: dict[str, PropertySpec] = {
    "maximum": PropertySpec(survives_flips=True, survives_deleting_concepts=False),
    "maximal": PropertySpec(survives_flips=True, survives_deleting_concepts=False),
    "ample": PropertySpec(survives_flips=True, survives_deleting_concepts=False),
    "intersection-closed": PropertySpec(survives_flips=False, survives_deleting_concepts=False),
    "down-closed": PropertySpec(survives_flips=False, survives_deleting_concepts=False),
    "uniform": PropertySpec(survives_flips=False, survives_deleting_concepts=True, takes_size=True),
}

PROPERTY_ALIASES = {"extremal": "ample"}

#: Reductions rely on these. A user's measure may replace any other, so that adding a built-in
#: measure never invalidates a record.
_RESERVED_NAMES = (
    *("concepts", "vcd", "tsmin", "td", "rtd", "nctd", "edim", "sdim", "tdim", "ldim"),
    *("dual-vcd", "rank", "sign-rank"),
)
_USER_FUNCTIONS: dict[str, Callable[[ConceptClass], int]] = {}
_IS_TOTAL: dict[str, bool] = {}


def list_measure_names() -> list[str]:
    return [name for key, spec in MEASURE_SPECS.items() for name in (key, *spec.aliases)]


def resolve_measure_name(name: str) -> str:
    """Return the registry's key for an alias, and any other name unchanged."""
    keys = (key for key, spec in MEASURE_SPECS.items() if name in spec.aliases)
    return name if name in MEASURE_SPECS else next(keys, name)


def register_measure(
    name: str,
    function: Callable[[ConceptClass], Any],
    *,
    monotone: bool = False,
    invariant: bool = False,
    total: bool = False,
) -> None:
    """Make a function of a class usable as a measure, in conditions and objectives too.

    The declarations speed a search up. They are tested, and a counterexample is an error.

    Args:
        name: Letters, digits and hyphens. It may replace any but the basic built-in measures.
        function: Returns a non-negative integer or fraction for a `ConceptClass`. A float counts as
            the decimal that it prints as.
        monotone: Whether deleting a concept never raises the value.
        invariant: Whether permuting points and flipping labels never changes the value.
        total: Whether `function` may also receive classes that fail the built-in conditions of a
            question. With `monotone`, far smaller counterexamples then prune the search.

    Raises:
        BadInput: `name` is invalid or reserved.

    >>> register_measure("heaviest", lambda c: c.matrix.sum(axis=1).max(), monotone=True)
    """
    name = _normalize_user_name(name)
    MEASURE_SPECS[name] = UserMeasureSpec(monotone, invariant).to_spec(name)
    _USER_FUNCTIONS[name], _IS_TOTAL[name] = function, total


@contextmanager
def register_temporarily(declarations: Mapping[str, UserMeasureSpec]) -> Iterator[None]:
    """Make these names parse as a record declares them, and restore the registry afterwards."""
    previous_specs = dict(MEASURE_SPECS)
    try:
        for name, declaration in declarations.items():
            MEASURE_SPECS[_normalize_user_name(name)] = declaration.to_spec(name)
        yield
    finally:
        MEASURE_SPECS.clear()
        MEASURE_SPECS.update(previous_specs)


def _normalize_user_name(name: str) -> str:
    name = name.lower().replace("_", "-")
    is_basic = resolve_measure_name(name) in _RESERVED_NAMES and name != "pbtd"
    if is_basic or name in (*PROPERTY_SPECS, "not", "and", "or") or name.startswith("patterns"):
        raise BadInput(f"the name {name!r} is reserved by satclass")
    if not re.fullmatch("[a-z][a-z0-9]*(-[a-z][a-z0-9]*)*", name):
        raise BadInput(f"a measure's name must be letters, digits and hyphens, got {name!r}")
    return name


def get_registered_declaration(name: str) -> UserMeasureSpec:
    """Return the current declaration of a user-defined measure, or raise NotCheckable."""
    declaration = MEASURE_SPECS[name].declaration if name in MEASURE_SPECS else None
    if declaration is None or name not in _USER_FUNCTIONS:
        raise NotCheckable(f"measure {name} is user-defined: register it, or name its --plugin")
    return declaration


def is_total(name: str) -> bool:
    """Return whether a user-defined measure accepts every class. A record does not store this."""
    return _IS_TOTAL.get(name, False)


def _call_user_function(name: str, concepts: ConceptClass) -> Any:
    get_registered_declaration(name)
    value = _USER_FUNCTIONS[name](concepts)
    number = value.item() if hasattr(value, "item") else value
    if not isinstance(number, Real) or number < 0 or not number < inf:
        raise BadInput(f"the measure {name} must return a finite number >= 0, got {value!r}")
    fraction = Fraction(number if isinstance(number, Rational) else str(number))
    return fraction.numerator if fraction.denominator == 1 else fraction
