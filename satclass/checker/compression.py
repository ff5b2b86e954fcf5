"""Definitions and certificate checks for sample compression without side information.

A *key* is what a scheme keeps of a sample: some of its examples, or only their points. The scheme
decodes each key to a labelling, and each realizable sample needs a key whose labelling fits it.
"""

from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations, count

from .certificates import Certificate, NamedClass, check_condition
from .definitions import Rows, parse_rows
from .errors import CheckError
from .samples import Sample, list_points
from .satisfiability import is_satisfiable


def _has_scheme(rows: Rows, size: int, is_labelled: bool) -> bool:
    """A variable says that a key's labelling is 1 on a point, or that a key serves a sample."""
    concepts, n = parse_rows(rows)
    if len(concepts) < 2 ** (size + 1):
        return True  # Keep the mistakes of the halving algorithm: see encodings/relations.md.
    variables: dict[Hashable, int] = defaultdict(count(1).__next__)
    clauses = []
    for points in sorted(range(2**n), key=int.bit_count, reverse=True):
        patterns = sorted({concept & points for concept in concepts})
        subsets = [sum(s) for k in range(size + 1) for s in combinations(list_points(points), k)]
        uses: dict[Sample, list[int]] = defaultdict(list)
        for labels in patterns:
            keys = [(subset, labels & subset * is_labelled) for subset in subsets]
            clauses.append([variables[key, points, labels] for key in keys])
            for key in keys:
                uses[key].append(serves := variables[key, points, labels])
                for point in list_points(points):
                    clauses.append([-serves, variables[key, point] * (1 if labels & point else -1)])
        # Different samples on the same points need different keys.
        if len(uses) < len(patterns):
            return False
        if len(uses) == len(patterns):
            clauses += uses.values()
    return is_satisfiable(clauses)


def compute_lsc(rows: Rows) -> int:
    """The least k such that a scheme keeps at most k examples of every realizable sample."""
    return next(k for k in count() if _has_scheme(rows, k, is_labelled=True))


def compute_usc(rows: Rows) -> int:
    """The least k such that a scheme keeps at most k points, without their labels."""
    return next(k for k in count() if _has_scheme(rows, k, is_labelled=False))


def _check_scheme(concepts: NamedClass, certificate: Certificate, is_labelled: bool) -> int:
    """Search for a realizable sample that no key serves, by adding one example at a time.

    If a key serves a sample, such a larger sample has an example that its labelling gets wrong.
    """
    decoder: dict[Sample, int] = {}
    for entry in certificate["scheme"]:
        points = concepts.get_point_set(entry["points"])
        labelling = concepts.parse_labelling(entry["labelling"])
        key = points, labelling & points * is_labelled
        check_condition(key not in decoder, f"the key {entry['points']} is decoded twice")
        decoder[key] = labelling
    codes, n = parse_rows(concepts.rows.values())
    entries = sorted(
        ((key[0], row) for key, row in decoder.items()), key=lambda e: -e[0].bit_count()
    )
    # A sample, the points that may not be labelled 0 and 1, and what is consistent with the sample.
    pending = [(0, (0, 0), list(codes), entries)]
    while pending:
        points, excluded, consistent, entries = pending.pop()
        fitting = next((row for key_points, row in entries if not key_points & ~points), None)
        if fitting is None:
            sample = format(consistent[0] & points, f"0{n}b")
            raise CheckError(f"no key serves the labels {sample} on the points {points:0{n}b}")
        allowed = (1 << n) - 1 & ~points & ~(excluded[0] & fitting | excluded[1] & ~fitting)
        branches = [(x, [c for c in consistent if (c ^ fitting) & x]) for x in list_points(allowed)]
        # Later branches exclude the examples of earlier ones, so the most restrictive go first.
        for point, remaining in sorted(branches, key=lambda branch: len(branch[1])):
            if remaining:
                value = ~fitting & point
                agreeing = [entry for entry in entries if entry[1] & point == value]
                pending.append((points | point, excluded, remaining, agreeing))
                excluded = excluded[0] | point ^ value, excluded[1] | value
    return max(points.bit_count() for points, _ in decoder)


def check_lsc(concepts: NamedClass, certificate: Certificate) -> int:
    """A key's labels are those that its labelling has on its points."""
    return _check_scheme(concepts, certificate, is_labelled=True)


def check_usc(concepts: NamedClass, certificate: Certificate) -> int:
    return _check_scheme(concepts, certificate, is_labelled=False)
