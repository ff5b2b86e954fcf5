"""Definitions and certificate checks for learners that choose their points: xtd, mq and sdl."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

from .certificates import Certificate, NamedClass, check_condition
from .definitions import Rows, parse_rows
from .samples import is_teachable

_Subclass = frozenset[int]


def _is_specifiable(labelling: int, concepts: _Subclass, size: int) -> bool:
    """Whether `size` labels of `labelling` leave at most one consistent concept."""
    exceptions = [labelling] if labelling in concepts else concepts
    return any(is_teachable(labelling, concepts - {c} | {labelling}, size) for c in exceptions)


def compute_xtd(rows: Rows) -> int:
    """Over all labellings, the most points needed to leave at most one consistent concept."""
    concepts, n = parse_rows(rows)
    return next(k for k in count() if all(_is_specifiable(f, concepts, k) for f in range(2**n)))


def _iterate_splits(subclass: _Subclass, n: int) -> Iterator[tuple[_Subclass, _Subclass]]:
    """Yield the two parts for each point on which `subclass` has both labels."""
    for index in range(n):
        ones = frozenset(concept for concept in subclass if concept >> index & 1)
        if ones and ones != subclass:
            yield subclass - ones, ones


def compute_mq(rows: Rows) -> int:
    """The least depth of a decision tree of membership queries that identifies the concept."""
    concepts, n = parse_rows(rows)

    @cache
    def has_tree(subclass: _Subclass, depth: int) -> bool:
        if len(subclass) == 1 or len(subclass) > 2**depth:
            return len(subclass) == 1
        splits = _iterate_splits(subclass, n)
        return any(all(has_tree(part, depth - 1) for part in parts) for parts in splits)

    return next(depth for depth in count() if has_tree(concepts, depth))


def compute_sdl(rows: Rows) -> int:
    """The worst-case mistakes of the best learner that chooses which point to predict next."""
    concepts, n = parse_rows(rows)

    @cache
    def has_learner(subclass: _Subclass, mistakes: int) -> bool:
        if len(subclass) == 1 or mistakes == 0:
            return len(subclass) == 1
        return any(
            has_learner(wrong, mistakes - 1) and has_learner(right, mistakes)
            for parts in _iterate_splits(subclass, n)
            for wrong, right in (parts, parts[::-1])
        )

    return next(mistakes for mistakes in count() if has_learner(concepts, mistakes))


def check_xtd(concepts: NamedClass, certificate: Certificate) -> int:
    """Any `size` - 1 labels of `labelling` leave two concepts, by exhaustive search."""
    size, columns = certificate["size"], concepts.list_differing(certificate["labelling"])
    pending = [((1 << len(concepts.rows)) - 1, columns, size - 1)] if size > 0 else []
    while pending:
        consistent, columns, budget = pending.pop()
        others = consistent & consistent - 1
        check_condition(others > 0, f"fewer than {size} labels leave at most one concept")
        excluded_counts = sorted(((consistent & c).bit_count() for c in columns), reverse=True)
        if sum(excluded_counts[:budget]) >= others.bit_count():
            pair = consistent ^ others | others & -others  # One of these two must be excluded.
            later_columns = [column for column in columns if not column & pair]
            for column in (column for column in columns if column & pair):
                pending.append((consistent & ~column, later_columns, budget - 1))
                later_columns = [*later_columns, column]
    return size


def _check_tree(concepts: NamedClass, points: Sequence[str], free_labels: Sequence[str]) -> int:
    """Return the largest cost of a path. Node i costs 1, unless the answer is `free_labels[i]`.

    The nodes are in preorder, with label 0 first. A leaf is a single concept, and is not listed.
    """
    check_condition(len(points) == len(free_labels), "expected one prediction for each query")
    pending, max_cost, node = [(list(concepts.rows.values()), 0)], 0, 0
    while pending:
        rows, cost = pending.pop()
        max_cost = max(max_cost, cost)
        if len(rows) > 1:
            check_condition(node < len(points), "the queries do not identify every concept")
            column = concepts.point_index[points[node]]
            for label in "10":
                part = [row for row in rows if row[column] == label]
                check_condition(bool(part), f"the query {points[node]} has only one answer")
                pending.append((part, cost + (label != free_labels[node])))
            node += 1
    return max_cost


def check_mq(concepts: NamedClass, certificate: Certificate) -> int:
    return _check_tree(concepts, certificate["queries"], "*" * len(certificate["queries"]))


def check_sdl(concepts: NamedClass, certificate: Certificate) -> int:
    return _check_tree(concepts, certificate["queries"], certificate["predictions"])
