"""Text and JSON for measurements and their certificates."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any

from satclass.measures import describe_measurement
from satclass.measures.measurement import Measurement
from satclass.model.exact_numbers import format_root, format_root_rounded_up
from satclass.util.text import replace_control_characters

if TYPE_CHECKING:
    from satclass.measures.constructions import Extraction, TeachingSetResult
    from satclass.measures.ranks.embedding import Embedding
    from satclass.measures.ranks.sigma_rank import SigmaRank
    from satclass.measures.real_valued.step_function import Step

_MAX_LISTED_ITEMS = 12


def format_list(items: Sequence[str]) -> str:
    suffix = f", ... ({len(items)} in total)" if len(items) > _MAX_LISTED_ITEMS else ""
    return replace_control_characters(", ".join(items[:_MAX_LISTED_ITEMS])) + suffix


def format_value(result: Measurement) -> str:
    if isinstance(result.lower, bool):
        return "unknown" if result.value is None else "yes" if result.value else "no"
    return f"{result.lower} to {result.upper}" if result.value is None else str(result.value)


def format_measurement(name: str, result: Measurement, name_width: int = 0) -> str:
    """Return one line with `name`, the value or its bounds, and a summary of the certificate.

    Only an undecided measure is described in terms of bounds.
    """
    if "functions" in (result.certificate or {}) and "summary" not in result.certificate:
        prefix = f"lower bound {result.lower}: " if result.value is None else ""
        description = prefix + _format_scaled_sequence(result.certificate)
    else:
        description = describe_measurement(name, result)
    line = f"{name:{name_width}} {format_value(result):3} {description}"
    return replace_control_characters(line.rstrip())


def _format_base(noun: str, base_name: str | None) -> str:
    return "with the given base" if base_name is None else f"with base {noun} {base_name}"


def _format_sequence(certificate: Mapping[str, Any]) -> str:
    base = _format_base("concept", certificate["base_concept"])
    return f"point sequence ({format_list(certificate['points'])}) {base}"


def _format_scaled_sequence(certificate: Mapping[str, Any]) -> str:
    if not certificate["points"]:
        return "the empty sequence"
    points, functions = (format_list(certificate[key]) for key in ("points", "functions"))
    if "against" in certificate:
        base = f"against ({format_list(certificate['against'])})"
    else:
        base = _format_base("function", certificate["base_function"])
    scale = certificate["scale"]
    return f"point sequence ({points}), functions ({functions}) {base}, at scale {scale}"


def format_scale(scale: str | None, exact_scale: bool) -> str:
    """Describe the scales that a value refers to. `scale` is None for a step function."""
    subject = "each scale" if scale is None else f"scale {scale}"
    return f"at exactly {subject}" if exact_scale else f"maximum at {subject} or above"


def format_steps(name: str, steps: "list[Step]") -> str:
    starts = [format_root(step.start_squared) for step in steps]
    values = [format_value(step.measurement) for step in steps]
    rows = [
        ("from", "below", replace_control_characters(name)),
        *zip(starts, [*starts[1:], "infinity"], values, strict=True),
    ]
    width = max(len(text) for row in rows for text in row[:2])
    return "".join(f"\n{start:{width}}  {end:{width}}  {value}" for start, end, value in rows)


def format_embedding(embedding: "Embedding") -> str:
    weight_norm, feature_norm = map(format_root_rounded_up, embedding.norms_squared)
    radius = format_root_rounded_up(embedding.radius_squared)
    return (
        f"dimension {embedding.dimension}, radius at most {radius} "
        f"(norms at most {weight_norm} for the weights and {feature_norm} for the features)"
    )


def format_sigma_rank(bounds: "SigmaRank") -> list[str]:
    if bounds.lower == inf:
        return [f"sigma-rank infinite: {reason}" for reason in bounds.reasons]
    lines = [
        f"  lower bound {bound}: {reason}" for reason, bound in bounds.reasons.items() if bound
    ]
    if not bounds.embedding:
        return [f"sigma-rank {bounds.lower} or more", *lines, "  no embedding was found"]
    value = f"{bounds.lower} to {bounds.upper}" if bounds.value is None else bounds.value
    embedding = f"a checked embedding of {format_embedding(bounds.embedding)}"
    return [f"sigma-rank {value}", *lines, f"  upper bound {bounds.upper}: {embedding}"]


def serialize_teaching_sets(results: Sequence["TeachingSetResult"]) -> dict[str, Any]:
    """Return the output of `teach --json`. Its keys are a public format."""
    from satclass.measures.constructions import teaching_bound

    vcd = results[0].trace[0].vcd if results[0].trace else 0
    return {
        "vcd": vcd,
        "bound": teaching_bound(vcd),
        "largest": max(len(result.labels) for result in results),
        "lessons": [
            {
                "concept": result.concept,
                "labels": result.labels,
                "trace": [
                    {
                        "concepts": step.concepts,
                        "vcd": step.vcd,
                        "allowed": step.allowed,
                        "labels": step.labels,
                        "left": step.left,
                    }
                    for step in result.trace
                ],
            }
            for result in results
        ],
    }


def format_teaching_sets(data: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines of `teach` for the result of `serialize_teaching_sets`."""

    def format_labels(labels: dict[str, int]) -> str:
        return ", ".join(f"{point}={label}" for point, label in labels.items()) or "the empty set"

    for result in data["lessons"]:
        yield f"Concept {result['concept']} is taught by {format_labels(result['labels'])}"
        for step in result["trace"]:
            subclass = f"{step['concepts']} concepts, vcd {step['vcd']}, k = {step['allowed']}"
            yield f"  {subclass}: {format_labels(step['labels'])} leaves {step['left']}"
    yield (
        f"The largest set has size {data['largest']}. "
        f"Theorem 3's bound for vcd {data['vcd']} is {data['bound']}."
    )


def serialize_extraction(extraction: "Extraction") -> dict[str, Any]:
    """Return the output of `extract --json`. Its keys are a public format."""
    return {"eluder": extraction.eluder, "star": extraction.star, "threshold": extraction.threshold}


def format_extraction(data: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines of `extract` for the result of `serialize_extraction`."""
    for name, certificate in data.items():
        sequence, concepts = _format_sequence(certificate), format_list(certificate["concepts"])
        yield f"{name:9} {len(certificate['points']):<3} {sequence}; concepts ({concepts})"
