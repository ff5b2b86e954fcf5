"""Checking that a CNF formula is unsatisfiable, from a text or binary LRAT or DRAT proof.

A proof adds lemmas that preserve satisfiability, and ends with the empty clause. A lemma must be

- RUP: assigning false to all its literals gives a conflict by unit propagation; or
- RAT on one of its literals, the pivot: for every clause that contains the negated pivot (a
  candidate), the lemma together with the candidate's other literals is RUP. A model that falsifies
  the lemma then remains a model when the pivot is flipped.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from .errors import CheckError
from .proof_formats import read_text_lines

Clause = tuple[int, ...]
Key = TypeVar("Key")
_INCOMPLETE_MESSAGE = "the proof ends before the empty clause"


def iterate_cubes(tree: Iterable[int]) -> Iterator[tuple[int, ...]]:
    """Yield the cube of each leaf of a binary tree. Every assignment satisfies exactly one cube.

    `tree` is in preorder: 0 is a leaf, and a variable is followed by the subtree where it is false
    and then by the subtree where it is true.
    """
    unvisited_cubes: list[tuple[int, ...]] = [()]
    for variable in tree:
        if not unvisited_cubes:
            raise CheckError("invalid tree: it has nodes after its last leaf")
        cube = unvisited_cubes.pop()
        if variable == 0:
            yield cube
        elif variable < 0 or variable in cube or -variable in cube:
            raise CheckError(f"invalid tree: split variable {variable} is negative or repeated")
        else:
            unvisited_cubes += [(*cube, variable), (*cube, -variable)]
    if unvisited_cubes:
        raise CheckError(f"invalid tree: cube {unvisited_cubes[-1]} has no leaf")


def check_lrat(
    clauses: Iterable[Iterable[int]], proof: Iterable[bytes], ids: Iterable[int] | None = None
) -> None:
    """Raise Rejected unless `proof`, a binary stream or lines, is an LRAT refutation of `clauses`.

    A step is "id literals 0 hints 0" or "id d ids 0". The hints are the ids of the clauses to
    propagate, in order. `clauses` are numbered from 1, or by `ids` if they are part of a formula.
    """
    if not _add_lemmas(_create_database(clauses, ids), proof, allow_rat=True):
        raise CheckError(_INCOMPLETE_MESSAGE)


def check_lrat_tree(
    clauses: Iterable[Iterable[int]],
    ids: Iterable[int] | None,
    segments: Iterable[tuple[Clause, int, Iterable[bytes]]],
) -> set[Clause]:
    """Return the cubes under which a tree of LRAT segments refutes `clauses`.

    A segment is a cube, the id of the unit clause of the cube's last literal, and proof lines. It
    continues the segment of the cube without that literal, so the segments come in preorder, from
    the empty cube. Its lemmas must be RUP: a RAT lemma need not hold once a unit clause is added.
    """
    #: The current cube and its prefixes, each with clauses that it and `clauses` imply.
    path: list[tuple[Clause, dict[bytes, Clause]]] = []
    refuted_cubes = set()
    for cube, unit_id, lines in segments:
        del path[len(cube) :]
        if not cube:
            database = _create_database(clauses, ids)
        elif path and path[-1][0] == cube[:-1]:
            database = path[-1][1] | {b"%d" % unit_id: cube[-1:]}
        else:
            raise CheckError(f"the proof segment of cube {cube} does not follow its parent")
        path.append((cube, database))
        if _add_lemmas(database, lines, allow_rat=False):
            refuted_cubes.add(cube)
    return refuted_cubes


def _create_database(
    clauses: Iterable[Iterable[int]], ids: Iterable[int] | None
) -> dict[bytes, Clause]:
    numbered_clauses = enumerate(clauses, 1) if ids is None else zip(ids, clauses, strict=True)
    return {b"%d" % clause_id: tuple(clause) for clause_id, clause in numbered_clauses}


def _add_lemmas(database: dict[bytes, Clause], proof: Iterable[bytes], allow_rat: bool) -> bool:
    """Check each LRAT step and apply it to `database`. Return whether one is the empty clause."""
    occurrences = _OccurrenceIndex(lambda clause_id: database.get(clause_id, ()), database)
    get_clause, mark_unindexed = database.__getitem__, occurrences.unindexed_keys.append
    for line_number, line in enumerate(read_text_lines(proof, "lrat"), 1):
        tokens = line.split()
        if not tokens or tokens[0] == b"c":
            continue
        if tokens[1:2] == [b"d"]:
            for clause_id in tokens[2:-1]:
                database.pop(clause_id, None)
            continue
        try:
            separator_index = tokens.index(b"0", 1)
            lemma = tuple(map(int, tokens[1:separator_index]))
        except ValueError:
            raise _create_syntax_error(line_number) from None
        if tokens[-1] != b"0" or 0 in lemma:
            raise _create_syntax_error(line_number)
        hints = tokens[separator_index + 1 : -1]
        if not _propagate_hints(get_clause, hints, set(lemma)) and not (
            allow_rat and lemma and _is_hinted_rat(database, occurrences, lemma, hints)
        ):
            raise _create_lemma_error(line_number)
        if not lemma:
            return True
        database[tokens[0]] = lemma
        mark_unindexed(tokens[0])
    return False


def _propagate_hints(
    get_clause: Callable[[bytes], Clause], hints: list[bytes], false_literals: set[int]
) -> bool:
    """Extend `false_literals` by unit propagation, and return whether `hints` reach a conflict.

    Propagation stops at a hint that is not a unit clause, or not in the database.
    """
    try:
        for clause in map(get_clause, hints):
            unit = None
            for literal in clause:
                if literal not in false_literals:
                    if unit is not None and unit != literal:
                        return False
                    unit = literal
            if unit is None:
                return True
            false_literals.add(-unit)
    except KeyError:
        pass
    return False


def _is_hinted_rat(
    database: dict[bytes, Clause],
    occurrences: "_OccurrenceIndex[bytes]",
    lemma: Clause,
    hints: list[bytes],
) -> bool:
    """`hints` has shared hints first, then for each candidate its negated id and its own hints.

    The candidates come from `database`, so a proof cannot omit one that is not already satisfied.
    """
    shared_hints: list[bytes] = []
    hints_by_candidate: dict[bytes, list[bytes]] = {}
    current_hints = shared_hints
    for hint in hints:
        if hint.startswith(b"-"):
            current_hints = hints_by_candidate[hint[1:]] = []
        else:
            current_hints.append(hint)
    pivot, false_literals = lemma[0], set(lemma)
    _propagate_hints(database.__getitem__, shared_hints, false_literals)
    for candidate_id in occurrences.find_keys(-pivot):
        other_literals = set(database[candidate_id]) - {-pivot}
        if any(-literal in false_literals for literal in other_literals):
            continue
        candidate_hints = hints_by_candidate.get(candidate_id, [])
        resolvent = false_literals | other_literals
        if not _propagate_hints(database.__getitem__, candidate_hints, resolvent):
            return False
    return True


def check_drup(clauses: Iterable[Iterable[int]], proof: Iterable[bytes]) -> None:
    """Raise Rejected unless `proof`, a binary stream or lines, is a DRAT refutation of `clauses`.

    A step is "literals 0" or "d literals 0". Without hints this is much slower than `check_lrat`.
    """
    propagator = _Propagator()
    for clause in clauses:
        propagator.add_clause(frozenset(clause))
    for line_number, line in enumerate(read_text_lines(proof, "drup"), 1):
        if propagator.is_refuted:
            return
        tokens = line.split()
        if not tokens or tokens[0] == b"c":
            continue
        is_deletion = tokens[0] == b"d"
        try:
            *literals, terminator = map(int, tokens[is_deletion:])
        except ValueError:
            raise _create_syntax_error(line_number) from None
        if terminator != 0 or 0 in literals:
            raise _create_syntax_error(line_number)
        if is_deletion:
            propagator.delete_clause(frozenset(literals))
        elif propagator.is_rup(literals) or propagator.is_rat(literals):
            propagator.add_clause(frozenset(literals))
        else:
            raise _create_lemma_error(line_number)
    if not propagator.is_refuted:
        raise CheckError(_INCOMPLETE_MESSAGE)


def _create_syntax_error(line_number: int) -> CheckError:
    return CheckError(f"line {line_number} of the proof is not a list of integers terminated by 0")


def _create_lemma_error(line_number: int) -> CheckError:
    return CheckError(f"line {line_number} of the proof fails the RUP and RAT checks")


class _OccurrenceIndex(Generic[Key]):
    """Maps literals to clause keys. It is updated on lookup, so only RAT steps pay for it.

    `get_clause` returns no literals for a deleted key. Append each new key to `unindexed_keys`.
    """

    def __init__(self, get_clause: Callable[[Key], Iterable[int]], keys: Iterable[Key]) -> None:
        self.unindexed_keys = list(keys)
        self._get_clause = get_clause
        self._keys_by_literal: dict[int, list[Key]] = defaultdict(list)

    def find_keys(self, literal: int) -> list[Key]:
        """Return the keys of all current clauses that contain `literal`."""
        for key in self.unindexed_keys:
            for clause_literal in self._get_clause(key):
                self._keys_by_literal[clause_literal].append(key)
        self.unindexed_keys.clear()
        keys = self._keys_by_literal[literal]
        keys[:] = [key for key in keys if literal in self._get_clause(key)]
        return keys


class _Propagator:
    """Unit propagation, with the first two literals of each clause watched.

    Top-level assignments are permanent: each acts as a unit clause that no deletion removes.
    """

    def __init__(self) -> None:
        self.is_refuted = False
        self._false_literals: set[int] = set()
        self._watches: dict[int, list[list[int]]] = defaultdict(list)
        self._copies: dict[frozenset[int], list[list[int]]] = defaultdict(list)
        self._occurrences: _OccurrenceIndex[frozenset[int]] = _OccurrenceIndex(
            lambda clause: clause if self._copies[clause] else (), ()
        )

    def add_clause(self, literals: frozenset[int]) -> None:
        clause = [literal for literal in literals if literal not in self._false_literals]
        if len(clause) < 2:
            self.is_refuted |= not clause or self._propagate([-clause[0]], [])
            return
        self._copies[literals].append(clause)
        self._occurrences.unindexed_keys.append(literals)
        self._watches[clause[0]].append(clause)
        self._watches[clause[1]].append(clause)

    def delete_clause(self, literals: frozenset[int]) -> None:
        if self._copies.get(literals):
            self._copies[literals].pop().clear()

    def is_rup(self, lemma: list[int]) -> bool:
        trail: list[int] = []
        has_conflict = self._propagate(lemma, trail)
        self._false_literals.difference_update(trail)
        return has_conflict

    def is_rat(self, lemma: list[int]) -> bool:
        """Return whether `lemma`, which is not RUP, is RAT on any of its literals."""
        return any(
            all(
                self.is_rup([*lemma, *(candidate - {-pivot})])
                for candidate in self._occurrences.find_keys(-pivot)
            )
            for pivot in lemma
            # A false pivot has a unit clause as a candidate, whose resolvent is `lemma` itself.
            if pivot not in self._false_literals
        )

    def _propagate(self, literals: list[int], trail: list[int]) -> bool:
        """Assign false to `literals`, propagate, and return whether there is a conflict.

        `trail` collects the literals that became false.
        """
        false_literals = self._false_literals
        for literal in set(literals) - false_literals:
            if -literal in false_literals:
                return True
            false_literals.add(literal)
            trail.append(literal)
        for literal in trail:
            watchers, self._watches[literal] = self._watches[literal], []
            for index, clause in enumerate(watchers):
                if not clause or self._move_watch(clause, literal):
                    continue
                self._watches[literal].append(clause)
                if clause[0] in false_literals:
                    self._watches[literal] += watchers[index + 1 :]
                    return True
                if -clause[0] not in false_literals:
                    false_literals.add(-clause[0])
                    trail.append(-clause[0])
        return False

    def _move_watch(self, clause: list[int], literal: int) -> bool:
        """Move the false `literal` to index 1; return whether a non-false literal replaced it."""
        if clause[0] == literal:
            clause[0], clause[1] = clause[1], literal
        if -clause[0] not in self._false_literals:
            for index in range(2, len(clause)):
                if clause[index] not in self._false_literals:
                    clause[1], clause[index] = clause[index], literal
                    self._watches[clause[1]].append(clause)
                    return True
        return False
