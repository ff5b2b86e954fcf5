"""A minimal clause-learning SAT solver, for definitions that plain backtracking cannot decide."""

from collections import defaultdict
from collections.abc import Iterable

_ACTIVITY_GROWTH = 1.05
_RESTART_CONFLICTS = 64


class _Solver:
    def __init__(self, clauses: list[list[int]]) -> None:
        #: For each true literal: its decision level, and the clause that implied it.
        self.assigned: dict[int, tuple[int, list[int]]] = {}
        self.trail: list[int] = []
        self.propagated_count = self.level = 0
        #: A clause is listed under its first two literals.
        self.watchers: dict[int, list[list[int]]] = defaultdict(list)
        self.activity = {abs(literal): 0.0 for clause in clauses for literal in clause}
        self.phases = {variable: variable for variable in self.activity}
        self.increment = 1.0

    def assign(self, literal: int, reason: list[int]) -> None:
        self.assigned[literal] = self.level, reason
        self.phases[abs(literal)] = literal
        self.trail.append(literal)

    def watch(self, clause: list[int]) -> None:
        for literal in clause[:2]:
            self.watchers[literal].append(clause)

    def propagate(self) -> list[int] | None:
        """Assign the literals of unit clauses, and return a false clause if one arises."""
        assigned = self.assigned
        while self.propagated_count < len(self.trail):
            false_literal = -self.trail[self.propagated_count]
            self.propagated_count += 1
            clauses, self.watchers[false_literal] = self.watchers[false_literal], []
            for position, clause in enumerate(clauses):
                if clause[0] == false_literal:
                    clause[0], clause[1] = clause[1], clause[0]
                if clause[0] not in assigned:
                    for index in range(2, len(clause)):
                        if -clause[index] not in assigned:
                            clause[1], clause[index] = clause[index], clause[1]
                            break
                    else:
                        if -clause[0] in assigned:
                            self.watchers[false_literal] += clauses[position:]
                            return clause
                        self.assign(clause[0], clause)
                self.watchers[clause[1]].append(clause)
        return None

    def learn_clause(self, conflict: list[int]) -> None:
        """Resolve until one literal of the current level remains, backjump, and assign it."""
        literals, resolved = set(conflict), set()
        current = {item for item in literals if self.assigned[-item][0] == self.level}
        for literal in reversed(self.trail):
            if len(current) == 1:
                break
            if -literal in current:
                reason = set(self.assigned[literal][1]) - {literal}
                literals |= reason
                resolved.add(-literal)
                current.remove(-literal)
                current.update(item for item in reason if self.assigned[-item][0] == self.level)
        self.increment *= _ACTIVITY_GROWTH
        for literal in literals:
            self.activity[abs(literal)] += self.increment
        clause = sorted(literals - resolved, key=lambda item: -self.assigned[-item][0])
        self.backtrack(self.assigned[-clause[1]][0] if clause[1:] else 0)
        if clause[1:]:
            self.watch(clause)
        self.assign(clause[0], clause)

    def backtrack(self, level: int) -> None:
        while self.trail and self.assigned[self.trail[-1]][0] > level:
            del self.assigned[self.trail.pop()]
        self.level, self.propagated_count = level, min(self.propagated_count, len(self.trail))

    def solve(self) -> bool:
        conflict_count, order = 0, iter(self.activity)
        while True:
            if (conflict := self.propagate()) is not None:
                if self.level == 0:
                    return False
                self.learn_clause(conflict)
                if (conflict_count := conflict_count + 1) % _RESTART_CONFLICTS == 0:
                    self.activity = {v: a / self.increment for v, a in self.activity.items()}
                    self.increment = 1.0
                    if self.level:
                        self.backtrack(0)
                order = iter(sorted(self.activity, key=self.activity.__getitem__, reverse=True))
                continue
            free = (v for v in order if v not in self.assigned and -v not in self.assigned)
            if (variable := next(free, None)) is None:
                return True
            self.level += 1
            self.assign(self.phases[variable], [])


def is_satisfiable(clauses: Iterable[Iterable[int]]) -> bool:
    """Return whether the clauses, whose literals are non-zero integers, have a model."""
    lists = [list(dict.fromkeys(clause)) for clause in clauses]
    solver = _Solver(lists)
    for clause in lists:
        if len(clause) > 1:
            solver.watch(clause)
        elif not clause or -clause[0] in solver.assigned:
            return False
        elif clause[0] not in solver.assigned:
            solver.assign(clause[0], clause)
    return solver.solve()
