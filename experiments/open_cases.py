"""Search for a compression scheme or a no-clash teacher that is invariant under a subgroup.

Usage: python -m experiments.open_cases [TIMEOUT [CASE...]], with TIMEOUT in seconds for each case.
Each attempt is logged, so a later run continues with other groups. A certificate is stored only
after the checker accepts it, and is checked again on every run. An attempt that finds nothing
excludes only its own group, and has no proof.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
from pysat.card import CardEnc
from pysat.solvers import Cadical195

import satclass as sc
from satclass.checker.registry import derive_bound
from satclass.measures.bitset import iterate_bits
from satclass.measures.certificates import Certificate, get_names
from satclass.measures.compression import serialize_scheme
from satclass.runner.group_search.random_groups import sample_groups
from satclass.symmetry.group import Group
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation, compute_orbit_minima, sample_element
from satclass.symmetry.subcubes import Subcubes, list_subsets
from satclass.util.append_log import AppendLog
from satclass.util.atomic_write import write_text_atomically
from satclass.util.process import ChildProcess
from satclass.util.timing import get_cpu_seconds

OUTPUT_DIRECTORY = Path("results/open-cases")
CONFLICTS_PER_GROUP = 5000
#: A group is tried if the class has at most this many orbits under it.
MAX_CUBE_ORBITS, MAX_TEACHER_ORBITS = 60, 500
CLASHES_PER_CONCEPT = 30
#: A certificate; False if there is no invariant one; None if the conflicts were used up.
Outcome = Certificate | bool | None


def _solve_within_budget(solver: Cadical195) -> bool | None:
    solver.conf_budget(max(CONFLICTS_PER_GROUP - solver.accum_stats()["conflicts"], 1))
    return solver.solve_limited()


def _number_orbits(shape: tuple[int, int], maps: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Return a variable for each cell, shared by its orbit. A map permutes rows and columns."""
    images = [(rows[:, None] * shape[1] + columns).ravel() for rows, columns in maps]
    minima = compute_orbit_minima(shape[0] * shape[1], images)
    return np.unique(minima, return_inverse=True)[1].reshape(shape) + 1


def find_cube_scheme(cube: sc.ConceptClass, group: Group, size: int) -> Outcome:
    """A variable says that a key's labelling has an example. A key need not label every point."""
    point_count, action = cube.points, SubcubeAction(group)
    examples, tables, variable_count = Subcubes.from_level(point_count, 1), [], 0
    with Cadical195() as solver:
        for level in range(size + 1):
            keys = Subcubes.from_level(point_count, level)
            maps = [
                (g(keys).get_positions(), g(examples).get_positions()) for g in group.generators
            ]
            tables.append(_number_orbits((len(keys), len(examples)), maps) + variable_count)
            variable_count = int(tables[-1].max())
            solver.append_formula((-np.unique(tables[-1].reshape(-1, 2), axis=0)).tolist())
        for level in range(point_count, 0, -1):
            samples = action.get_orbits(level).representatives
            bits = samples.mask[:, None] ^ samples.get_parents().mask
            indices = Subcubes(point_count, 1, bits, samples.value[:, None] & bits).get_positions()
            options = []
            for key_level, table in enumerate(tables[: level + 1]):
                masks = bits @ (list_subsets(level, key_level) >> np.arange(level)[:, None] & 1)
                keys = Subcubes(point_count, key_level, masks, samples.value[:, None] & masks)
                options.append(table[keys.get_positions()[..., None], indices[:, None]])
            for sample_options in np.concatenate(options, axis=1).tolist():
                selectors = []
                for variables in dict.fromkeys(tuple(sorted(set(v))) for v in sample_options):
                    selectors.append(variable_count := variable_count + 1)
                    solver.append_formula([-variable_count, variable] for variable in variables)
                solver.add_clause(selectors)
        if not (is_satisfiable := _solve_within_budget(solver)):
            return is_satisfiable
        is_true = np.array([0, *solver.get_model()]) > 0
    scheme = {}
    for level, table in enumerate(tables):
        keys = Subcubes.from_level(point_count, level)
        labellings = is_true[table[:, 1::2]] @ (1 << np.arange(point_count))
        for points, labels, row in np.column_stack([keys.mask, keys.value, labellings]).tolist():
            scheme[points, labels] = row & ~points | labels
    return serialize_scheme(cube, scheme)  # It reverses the points, which preserves a cube.


def find_teacher(concepts: sc.ConceptClass, group: Group, size: int) -> Outcome:
    """A variable says that a concept's set has a point. Clashes are excluded as they occur."""
    codes, bits = np.array(concepts.codes), 1 << np.arange(concepts.points)
    order = np.argsort(codes)
    maps = [
        (
            order[np.searchsorted(codes[order], generator.map_concepts(codes))],
            np.searchsorted(bits, generator.map_sets(bits)),
        )
        for generator in group.generators
    ]
    variables = _number_orbits(concepts.matrix.shape, maps)
    representatives = np.unique(compute_orbit_minima(len(codes), [rows for rows, _ in maps]))
    with Cadical195() as solver:
        for row in representatives:
            # A stabilizer makes a variable count more than once, so each point gets a copy.
            first = max(solver.nof_vars(), int(variables.max())) + 1
            copies = list(range(first, first + concepts.points))
            solver.append_formula(np.column_stack([-variables[row], copies]).tolist())
            solver.append_formula(CardEnc.atmost(copies, size, top_id=copies[-1]).clauses)
        while is_satisfiable := _solve_within_budget(solver):
            sets = (np.array([0, *solver.get_model()]) > 0)[variables] @ bits
            has_clash = False
            for row in representatives:
                differences = codes ^ codes[row]
                others = np.flatnonzero(differences & (sets | sets[row]) == 0)
                nearest = others[np.argsort(np.bitwise_count(differences[others]), kind="stable")]
                for other in nearest[1 : CLASHES_PER_CONCEPT + 1]:
                    separators = variables[[row, other]][:, differences[other] & bits > 0]
                    solver.add_clause(np.unique(separators).tolist())
                    has_clash = True
            if not has_clash:
                names = concepts.column_names[::-1]
                points = (get_names(names, iterate_bits(code))[::-1] for code in sets.tolist())
                return {"teaching_sets": dict(zip(concepts.row_names, points, strict=True))}
    return is_satisfiable


def iterate_cube_groups(cube: sc.ConceptClass) -> Iterator[Group]:
    for batch_index in count():
        yield from sample_groups(cube.points, batch_index, Random(batch_index))


def iterate_automorphism_subgroups(concepts: sc.ConceptClass) -> Iterator[Group]:
    random = Random(0)
    generators = [generator.slots for generator in sc.automorphisms(concepts).group.generators]
    while True:
        elements = [sample_element(generators, random) for _ in range(random.randint(1, 3))]
        yield Group(concepts.points, tuple(map(SignedPermutation, elements)))


def compute_orbit_sizes(concepts: sc.ConceptClass, group: Group) -> list[list[int]]:
    """Return [size, count] for the orbits of concepts."""
    codes = np.sort(concepts.codes)
    images = [np.searchsorted(codes, g.map_concepts(codes)) for g in group.generators]
    sizes = np.unique(compute_orbit_minima(len(codes), images), return_counts=True)[1]
    return sorted(map(list, Counter(sizes.tolist()).items()))


@dataclass(frozen=True)
class Case:
    concepts: sc.ConceptClass
    measure: str
    size: int
    iterate_groups: Callable[[sc.ConceptClass], Iterator[Group]]
    find_certificate: Callable[[sc.ConceptClass, Group, int], Outcome]
    max_orbits: int

    def check_certificate(self, certificate: Certificate) -> None:
        rows = dict(zip(self.concepts.row_names, self.concepts.rows, strict=True))
        bound = derive_bound(self.measure, rows, self.concepts.column_names, certificate)
        if bound > self.size:
            raise sc.CheckFailed(f"the certificate proves {bound}, expected {self.size}")


def create_cases() -> dict[str, Case]:
    """The first case of each measure has a known answer, and is a control for the method."""
    c0 = sc.families.c0()
    cube_method = iterate_cube_groups, find_cube_scheme, MAX_CUBE_ORBITS
    teacher_method = iterate_automorphism_subgroups, find_teacher, MAX_TEACHER_ORBITS
    return {
        **{
            f"lsc-cube-{n}": Case(sc.families.all_subsets(n), "lsc", 3, *cube_method)
            for n in (8, 9, 10)
        },
        "nctd-c0": Case(c0, "nctd", 3, *teacher_method),
        "nctd-c0-squared": Case(c0 * c0, "nctd", 5, *teacher_method),
    }


def run_case(name: str, case: Case, timeout: float) -> str:
    """Try further groups for `timeout` seconds, and return the case's row of the table."""
    deadline = time.monotonic() + timeout
    log, path = (
        AppendLog(OUTPUT_DIRECTORY / f"{name}.log"),
        OUTPUT_DIRECTORY / f"{name}.certificate",
    )
    attempts, groups = list(log.read_new_entries()), case.iterate_groups(case.concepts)
    tried_groups = {attempt["group"] for attempt in attempts}
    while not path.exists() and time.monotonic() < deadline:
        if str(group := next(groups)) in tried_groups:
            continue
        tried_groups.add(str(group))
        orbit_sizes = compute_orbit_sizes(case.concepts, group)
        if sum(orbit_count for _, orbit_count in orbit_sizes) > case.max_orbits:
            continue
        start_seconds = get_cpu_seconds()
        try:
            with ChildProcess(
                partial(case.find_certificate, case.concepts, group, case.size)
            ) as child:
                outcome = child.result(deadline)
        except TimeoutError:
            break  # The next run tries this group again.
        if isinstance(outcome, dict):
            case.check_certificate(outcome)
            write_text_atomically(path, json.dumps(outcome) + "\n")
        status = "found" if outcome else "undecided" if outcome is None else "none"
        seconds = round(get_cpu_seconds() - start_seconds, 2)
        attempts.append(
            {"group": str(group), "orbits": orbit_sizes, "status": status, "seconds": seconds}
        )
        log.append(attempts[-1])
    answer = "open"
    if path.exists():
        case.check_certificate(json.loads(path.read_text()))
        answer = f"yes: [checked certificate]({path.name})"
    statuses = Counter(attempt["status"] for attempt in attempts)
    total_seconds = sum(attempt["seconds"] for attempt in attempts)
    cells = (
        name,
        f"{case.measure} <= {case.size}",
        answer,
        len(attempts),
        statuses["none"],
        statuses["undecided"],
        round(total_seconds),
    )
    return f"| {' | '.join(map(str, cells))} |\n"


def main(timeout: str = "3600", *names: str) -> None:
    cases = create_cases()
    if unknown_names := set(names) - set(cases):
        raise SystemExit(f"unknown cases {sorted(unknown_names)}, expected some of {list(cases)}")
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    table = "| case | question | answer | groups | nothing invariant | undecided | seconds |\n"
    table += "|---" * 7 + "|\n"
    for name, case in cases.items():
        table += run_case(name, case, float(timeout) if name in (names or cases) else 0)
    write_text_atomically(OUTPUT_DIRECTORY / "table.md", table)
    print(table, end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
