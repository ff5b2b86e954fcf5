"""The families by name, with arguments as command-line strings."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from satclass.classes import families
from satclass.classes.geometric_families import Coordinates
from satclass.classes.graph_families import Graph
from satclass.classes.isomorphism import isomorphic
from satclass.classes.separations import create_teaching_gap
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.exact_numbers import parse_fraction
from satclass.model.function_class import FunctionClass
from satclass.model.name_suggestions import is_typo

Family = Callable[..., ConceptClass | FunctionClass]
#: Maps the annotation of a parameter to the function that reads its value from a path.
FileReaders = Mapping[Any, Callable[[str], Any]]
_FILE_TYPES = (Coordinates, Graph)
_EXPRESSIONS = {"teaching-gap": create_teaching_gap}
BINARY_FAMILIES: dict[str, Family] = {
    "warmuth": families.warmuth,
    "c0": families.c0,
    "teaching-gap": families.teaching_gap,
    "singletons": families.singletons,
    "thresholds": families.thresholds,
    "intervals": families.intervals,
    "parities": families.parities,
    "all-subsets": families.all_subsets,
    "hamming-ball": families.hamming_ball,
    "uniform": families.uniform,
    "projective-plane": families.projective_plane,
    "fano": families.fano,
    "graph-balls": families.graph_balls,
    "halfspaces": families.halfspaces,
    "boxes": families.boxes,
    "monotone-monomials": families.monotone_monomials,
    "decision-lists": families.decision_lists,
    "triangular": families.triangular,
    "sample-and-delete": families.sample_and_delete,
    "random": families.random,
}
REAL_FAMILIES: dict[str, Family] = {
    "linear": families.linear,
    "generalised-linear": families.generalised_linear,
    "relu": families.relu,
    "exponentials": families.exponentials,
    "ramps": families.ramps,
    "sign-thresholds": families.sign_thresholds,
    "doubling": families.doubling,
    "relu-packing": families.relu_packing,
    "near-thresholds": families.near_thresholds,
}
FAMILIES = BINARY_FAMILIES | REAL_FAMILIES
_SECTIONS = {"Concept classes": BINARY_FAMILIES, "Real-valued classes": REAL_FAMILIES}
#: Other names of the same classes, for suggestions.
_SYNONYMS = {
    "balls": "graph-balls",
    "generalized-linear": "generalised-linear",
    "halfplanes": "halfspaces",
    "linear-thresholds": "halfspaces",
    "monotone-conjunctions": "monotone-monomials",
    "powerset": "all-subsets",
    "rectangles": "boxes",
}


def _format_usage(name: str, family: Family) -> str:
    words = (
        parameter.name.upper()
        if parameter.default is parameter.empty
        else f"[{parameter.name.upper()}]"
        for parameter in inspect.signature(family).parameters.values()
    )
    return " ".join([name, *words])


def format_family_list() -> str:
    lines = []
    for title, section in _SECTIONS.items():
        lines.append(f"\n{title}:")
        for name, family in section.items():
            summary = (family.__doc__ or "").partition("\n")[0]
            lines.append(f"  {_format_usage(name, family)}\n      {summary}")
    return "\n".join(lines).strip()


def create_family(
    name: str,
    arguments: Sequence[str],
    allow_expression: bool = False,
    readers: FileReaders | None = None,
) -> Any:
    """Return the family `name`. Each of `arguments` is a value, or NAME=VALUE."""
    name = _resolve_name(name)
    signature = inspect.signature(FAMILIES[name])
    pairs = list(map(_split_argument, arguments))
    keywords = {key: text for key, text in pairs if key}
    try:
        bound = signature.bind(*(text for key, text in pairs if not key), **keywords)
    except TypeError as error:
        raise BadInput(f"{error}: write `family {_format_usage(name, FAMILIES[name])}`") from None
    parameters = signature.parameters
    family = _EXPRESSIONS.get(name, FAMILIES[name]) if allow_expression else FAMILIES[name]
    return family(
        **{
            k: _parse_argument(parameters[k], text, readers or {})
            for k, text in bound.arguments.items()
        }
    )


def has_file_argument(name: str) -> bool:
    """Return whether an argument of the family `name` is a path on the command line."""
    parameters = inspect.signature(FAMILIES[_resolve_name(name)]).parameters
    return any(parameter.annotation in _FILE_TYPES for parameter in parameters.values())


def _resolve_name(name: str) -> str:
    name = name.lower().replace("_", "-")
    if name not in FAMILIES:
        raise _create_unknown_family_error(name)
    return name


def _create_unknown_family_error(name: str) -> BadInput:
    """Suggest only the correction of a typo or a synonym: a similar name is another class."""
    for spelling in [*FAMILIES, *_SYNONYMS]:
        # A digit is a parameter, as in relu6.
        if name == spelling or (is_typo(name, spelling) and not re.search("[0-9]", name)):
            suggestion = _SYNONYMS.get(spelling, spelling)
            return BadInput(f"unknown family {name!r}: did you mean {suggestion}?")
    return BadInput(f"unknown family {name!r}: choose from {', '.join(FAMILIES)}")


def _split_argument(argument: str) -> tuple[str, str]:
    """Return the parameter name, or "", and the value. A path such as ./n=5.csv has no name."""
    match = re.fullmatch(r"([\w-]+)=(.*)", argument)
    return (match[1].lower().replace("-", "_"), match[2]) if match else ("", argument)


def _parse_argument(parameter: inspect.Parameter, text: str, readers: FileReaders) -> Any:
    if parameter.annotation in _FILE_TYPES:
        if parameter.annotation not in readers:
            raise BadInput(f"{parameter.name} is a file, which only `satclass family` reads")
        return readers[parameter.annotation](text)
    if parameter.annotation is str:
        return text
    number = parse_fraction(text, parameter.name)
    if parameter.annotation not in (int, int | None):
        return number
    if number.denominator != 1 or abs(number) >= 2**63:
        raise BadInput(f"{parameter.name} must be an integer below 2^63, got {text!r}")
    return int(number)


def is_isomorphic_to_family(concept_class: ConceptClass, family: str) -> bool:
    """Return whether the class is isomorphic to `family`, a name and its arguments."""
    name, *arguments = family.split() or [""]
    return isomorphic(concept_class, create_family(name, arguments))
