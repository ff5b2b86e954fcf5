"""What a record claims, derived from its witness and its refutation: as keys, and in words."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from .conditions import list_names, parse_number, serialize_number
from .errors import CheckError
from .expressions import get_shape
from .lemmas import uses_theorem

RecordData = Mapping[str, Any]
_CONSTRUCTION_BASIS = {
    "witness": "The checker computed each hypothesis on the factors, and the lemmas give",
    "theorem": "This rests on the theorem in encodings/constructions.md, not on a computation",
}


def check_derived_keys(record: RecordData) -> None:
    """Raise Rejected unless each key that summarizes the record follows from its evidence."""
    question, witness, refutation = record["question"], record["witness"], record["refutation"]
    direction, _, objective = question.get("goal", "").partition(" ")
    bound, witnesses = parse_number(record["unbeaten"]), record.get("witnesses", [])
    construction = record.get("construction")
    if construction and witness:
        raise CheckError("the record has both a witness and a construction")
    point_count = question["points"]
    if point_count == "any":
        point_count = get_shape(construction)[1] if construction else witness and len(witness[0])
    if construction:
        exact = {name: low for name, (low, high) in record["bounds"].items() if low == high}
        if record["measures"] != exact:
            raise CheckError("the key 'measures' does not follow from the key 'bounds'")
    sat_evidence = "theorem" if construction and uses_theorem(construction) else "witness"
    is_sat = bool(witness or construction)
    status = "sat" if is_sat else "unsat" if refutation and bound is None else "unknown"
    if refutation and refutation.get("method") == "census":
        refutation_evidence, evaluators = "census", list_census_evaluators(question)
    else:
        refutation_evidence = refutation and ("proof" if refutation["proof"] else "solver-only")
        evaluators = list_evaluators(question, refutation["cuts"] if refutation else [])
    hashed = {**question, "symmetry": None, "conditions": sorted(question["conditions"])}
    symmetry = refutation and question["generators"] and question["symmetry"]
    expected = {
        "status": status,
        "evidence": {"sat": sat_evidence, "unsat": refutation_evidence}.get(status),
        "scope": f"classes invariant under {symmetry}" if symmetry else None,
        "evaluators": evaluators,
        "points": point_count,
        "question_hash": hashlib.sha256(json.dumps(hashed, sort_keys=True).encode()).hexdigest(),
    }
    if direction:
        expected["refutation_evidence"] = refutation_evidence
    if objective:
        value = parse_number(record["measures"][objective]) if is_sat else None
        # A measure is never negative, but an expression may be.
        lower_bound = 0 if bound is None and list_names(objective) == [objective] else bound
        interval: Any = [lower_bound, value] if direction == "minimize" else [value, bound]
        expected["optimum"] = serialize_number(value) if value == bound else None
        expected["interval"] = list(map(serialize_number, interval)) if is_sat else None
        if is_sat and bound is not None and interval[0] > interval[1]:
            raise CheckError(f"the witness has {objective}={value}, beyond unbeaten={bound}")
    if direction == "all":
        expected["count"] = len(witnesses) if refutation else None
        expected["witnesses"] = [witness, *witnesses[1:]] if witness else []
    elif is_sat and refutation and bound is None:
        raise CheckError("the record has both a witness and a refutation of the same question")
    if bound is not None and not (objective and refutation):
        raise CheckError(f"unbeaten={bound} needs an objective and a refutation")
    for key in {*expected, "optimum", "interval", "count", "witnesses"}:
        if record.get(key) != expected.get(key):
            raise CheckError(f"the key {key!r} does not follow from the record's evidence")


def list_evaluators(question: RecordData, cuts: Iterable[str]) -> list[str]:
    """Return the measures whose code the cuts of a refutation rest on."""
    names = set()
    for match in filter(
        None, (re.match(r"(\S+?)(<|>=)\d+ in |filter-\d+ in ", cut) for cut in cuts)
    ):
        names |= {match[1]} if match[1] else set(question.get("own_measures", ()))
    return sorted(names)


def list_census_evaluators(question: RecordData) -> list[str]:
    """Return the measures and properties whose code a census of `question` rests on."""
    objective = question.get("goal", "").partition(" ")[2]
    names = list_names(" ".join([*question["conditions"], objective]))
    return sorted(set(names) - {"concepts", "points"})


def describe_question(question: RecordData) -> str:
    """Return the words that follow "a class"."""
    point_count = "any number of" if question["points"] == "any" else question["points"]
    text = f"on {point_count} point{'s' * (point_count != 1)}"
    if question["conditions"]:
        text += " with " + ", ".join(question["conditions"])
    if question["contains"]:
        text += f" that holds the {len(question['contains'])} given concepts"
    return f"{text}, invariant under {question['symmetry']}" if question["generators"] else text


def describe_value(record: RecordData) -> str:
    """Return the optimum or the count, or its bounds; empty if neither was requested."""
    if "witnesses" in record:
        return f"{'at least' if record['count'] is None else 'exactly'} {len(record['witnesses'])}"
    if not record.get("interval"):
        return ""
    lower, upper = record["interval"]
    if record["optimum"] is not None:
        return str(lower)
    if lower is None:
        return f"at most {upper}"
    return f"at least {lower}" if upper is None else f"between {lower} and {upper}"


def describe_answer(record: RecordData) -> str:
    """Return the claim of a record whose status is sat or unsat, as one clause."""
    question = describe_question(record["question"])
    at_points = describe_question({**record["question"], "points": record["points"]})
    direction, _, objective = record["question"].get("goal", "").partition(" ")
    if record["status"] == "unsat":
        return f"unsat: there is no class {question}"
    value = describe_value(record)
    if objective:
        extreme = "least" if direction == "minimize" else "greatest"
        return f"sat: the {extreme} value of {objective} for a class {question} is {value}"
    if direction:
        count = f"is {value} class" if len(record["witnesses"]) == 1 else f"are {value} classes"
        return f"sat: up to isomorphism there {count} {question}"
    return f"sat: there is a class {at_points}"


def describe_claim(record: RecordData) -> str:
    """Return the answer, what it covers and what it rests on."""
    sentences = [describe_answer(record)]
    if record.get("construction"):
        values = ", ".join(
            f"{name} {low}" if low == high else f"{name} {low} to {high or 'infinity'}"
            for name, (low, high) in record["bounds"].items()
        )
        sentences.append(f"{_CONSTRUCTION_BASIS[record['evidence']]}: {values}")
    elif record["witness"] and "witnesses" not in record:
        values = ", ".join(f"{name} {value}" for name, value in record["measures"].items())
        sentences.append(f"The checker computed: {values}")
    if refutation := record["refutation"]:
        if record["scope"]:
            names = list_names(" ".join([*record["question"]["conditions"], *record["measures"]]))
            covers = " and covers" * any(name.startswith(("cover-", "pair-")) for name in names)
            sentences.append(f"Classes{covers} without that symmetry are not ruled out")
        if "points" in refutation:
            sentences.append(f"A proved reduction shows that {refutation['points']} points suffice")
        elif "eluder-sequence" in refutation.get("reductions", ()):
            sentences.append("The refutation holds on any number of points")
        if level := refutation.get("subcube"):
            sentences.append(f"By a proved bound, a subcube of level {level} is refuted instead")
        if refutation.get("method") == "census":
            sentences.append(
                "A census, complete by orbit counting, tested every type, with no proof"
            )
            if record["evaluators"] and record["method"].get("relations", True):
                sentences.append("It may use the proved inequalities between measures")
        elif refutation["proof"]:
            sentences.append(f"The checker accepted the {refutation['proof'].upper()} proof")
        else:
            sentences.append(f"Unverified: reported by {refutation['solver']} without a proof")
        if relations := [r for r in refutation.get("relations", ()) if len(set(r.split("<="))) > 1]:
            sentences.append(f"The formula assumes the proved {', '.join(relations)}")
        if any(cut.endswith(" negative") for cut in refutation.get("cuts", ())):
            sentences.append("That a user-defined measure is never negative was assumed")
        if record["evaluators"]:
            sentences.append(f"It rests on the evaluator of {' and '.join(record['evaluators'])}")
        for name, facts in record["question"].get("own_measures", {}).items():
            if declared := " and ".join(fact for fact, is_declared in facts.items() if is_declared):
                sentences.append(f"That {name} is {declared} was tested, not proved")
    return ". ".join(sentences) + "."
