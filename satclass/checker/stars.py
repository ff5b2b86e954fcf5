"""Definitions and certificate checks for the hollow star number and the minimum star number."""

from .certificates import Certificate, NamedClass, check_condition
from .definitions import Rows, compute_sdim, parse_rows


def compute_hollow_star(rows: Rows) -> int:
    """The most examples in an unrealizable sample that is realizable after any one flip."""
    concepts, n = parse_rows(rows)

    def get_max_size(consistent: list[int], flipped: list[list[int]], start: int) -> int:
        """`flipped[i]` holds the concepts that disagree with the i-th example and no other."""
        if not all(flipped):
            return 0
        if not consistent:
            return len(flipped)
        sizes = [0]
        for index in range(start, n):
            for label in (0, 1):
                agreeing, *others = (
                    [concept for concept in group if concept >> index & 1 == label]
                    for group in (consistent, *flipped)
                )
                others.append([c for c in consistent if c >> index & 1 != label])
                sizes.append(get_max_size(agreeing, others, index + 1))
        return max(sizes)

    return get_max_size(list(concepts), [], 0)


def compute_min_sdim(rows: Rows) -> int:
    """The least star number over all bases, in the class or not."""
    n = parse_rows(rows)[1]
    return min(compute_sdim(rows, format(base, f"0{n}b")) for base in range(2**n))


def check_hollow_star(concepts: NamedClass, certificate: Certificate) -> int:
    points, labels = certificate["points"], certificate["labels"]
    is_sample = len(set(points)) == len(points) == len(labels) and set(labels) <= set("01")
    check_condition(is_sample, "expected distinct points, and one label for each")
    patterns = {concepts.get_labels(name, points) for name in concepts.rows}
    check_condition(not points or labels not in patterns, "the sample is realizable")
    for index, label in enumerate(labels):
        flipped = labels[:index] + "10"[int(label)] + labels[index + 1 :]
        check_condition(flipped in patterns, f"flipping {points[index]} leaves it unrealizable")
    return len(points)


def check_min_sdim(concepts: NamedClass, certificate: Certificate) -> int:
    """No short proof of an upper bound is known, so the star number at the base is recomputed."""

    def get_max_size(consistent: int, flipped: list[int], candidates: list[int]) -> int:
        """`flipped[i]` holds the concepts that differ on the i-th point of the star alone."""
        for group in flipped:
            candidates = [differing for differing in candidates if group & ~differing]
        candidates = [differing for differing in candidates if consistent & differing]
        best = len(flipped)
        for index, differing in enumerate(candidates):
            if len(flipped) + len(candidates) - index > best:
                groups = [consistent & differing, *(group & ~differing for group in flipped)]
                size = get_max_size(consistent & ~differing, groups, candidates[index + 1 :])
                best = max(best, size)
        return best

    return get_max_size(
        (1 << len(concepts.rows)) - 1, [], concepts.list_differing(certificate["base"])
    )
