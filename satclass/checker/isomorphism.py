"""Isomorphism of classes, by backtracking over the images of the points."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from .conditions import list_names
from .errors import CheckError

#: For each row: which of the class and the marked sets contain it, and its labels.
_TaggedRows = list[tuple[Hashable, str]]
_LABEL_DEPENDENT_PROPERTIES = ("intersection-closed", "down-closed", "uniform-")
_LABEL_DEPENDENT_MEASURES = {"dual-vcd", "positive-nctd"}
_FLIP = str.maketrans("01", "10")


def check_enumeration(record: Mapping[str, Any]) -> None:
    """Raise Rejected unless the witnesses are non-isomorphic and cover each excluded class."""
    question, point_count = record["question"], record["question"]["points"]
    conditions = " ".join(question["conditions"])
    builtin_names = set(list_names(conditions)).difference(question.get("own_measures", ()))
    flips = not any(
        name in _LABEL_DEPENDENT_MEASURES or name.startswith(_LABEL_DEPENDENT_PROPERTIES)
        for name in builtin_names
    )
    named_bases = {"zeros": "0" * point_count, "ones": "1" * point_count}
    bases = {name.partition("@")[2] for name in list_names(conditions)} - {""}
    marked = [question["contains"], *([named_bases.get(base, base)] for base in sorted(bases))]
    listed: dict[Hashable, list[_TaggedRows]] = defaultdict(list)

    def add_type(rows: Sequence[str]) -> bool:
        """Return whether the class is of a new type."""
        sets = [set(rows), *map(set, marked)]
        tagged: _TaggedRows = [
            (tuple(row in members for members in sets), row) for row in set().union(*sets)
        ]
        candidates = listed[_compute_invariant(tagged)]
        if any(_can_extend(tagged, other, flips, list(range(point_count))) for other in candidates):
            return False
        candidates.append(tagged)
        return True

    if not all(map(add_type, record["witnesses"])):
        raise CheckError("two of the listed classes are isomorphic")
    for cut in record["refutation"]["cuts"] if record["refutation"] else ():
        if cut.startswith("not in ") and add_type(cut.split()[2:]):
            raise CheckError("the refutation excludes a class that the record does not list")


def _compute_invariant(rows: _TaggedRows) -> Hashable:
    codes = [(tag, int(row, 2)) for tag, row in rows]
    profiles = (
        (tag, *sorted((code ^ other).bit_count() for _, other in codes)) for tag, code in codes
    )
    return frozenset(Counter(profiles).items())


def _can_extend(source: _TaggedRows, target: _TaggedRows, flips: bool, unused: list[int]) -> bool:
    """Map the next source point to an unused target point. Tags hold the labels mapped so far."""
    if Counter(tag for tag, _ in source) != Counter(tag for tag, _ in target):
        return False
    if not unused:
        return True
    source = [((tag, row[0]), row[1:]) for tag, row in source]
    return any(
        _can_extend(
            source,
            [((tag, row[point].translate(table)), row) for tag, row in target],
            flips,
            [other for other in unused if other != point],
        )
        for point in unused
        for table in ([{}, _FLIP] if flips else [{}])
    )
