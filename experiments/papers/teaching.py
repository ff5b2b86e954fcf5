"""Chen, Cheng and Tang, "On the Recursive Teaching Dimension of VC Classes"."""

import tempfile
from itertools import pairwise
from pathlib import Path
from random import Random

import satclass as sc
from experiments.papers.report import Paper, create_random_classes, list_small_classes, require_all
from satclass import checker
from satclass.runner.experiment import find_mismatches

PAPER = Paper("Chen, Cheng and Tang: On the Recursive Teaching Dimension of VC Classes")
WARMUTH, C0 = sc.families.warmuth(), sc.families.c0()


def _compute_values(concepts: sc.ConceptClass) -> list[int]:
    return [len(concepts), sc.vcd(concepts), sc.tsmin(concepts), sc.rtd(concepts)]


def _list_teaching_inputs() -> list[sc.ConceptClass]:
    return [*list_small_classes(), *create_random_classes(30, 40, 14), WARMUTH**2, C0]


@PAPER.register_check("Definition 1", "rtd, by a teaching order; it lies between tsmin and td")
def _check_definition_1() -> str:
    for concepts in list_small_classes():
        rtd = sc.rtd(concepts)
        require_all(
            rtd == checker.compute_value("rtd", concepts.rows),
            sc.tsmin(concepts) <= rtd <= sc.td(concepts),
        )
    return "for every small class, a checked order attains the largest tsmin of a subclass"


@PAPER.register_check("Example 2", "the singletons with the empty concept have td n and rtd 1")
def _check_example_2() -> str:
    for point_count in range(1, 31):
        singletons = sc.families.singletons(point_count)
        require_all(sc.td(singletons) == point_count, sc.rtd(singletons) == 1)
    return "n from 1 to 30"


@PAPER.register_check("Theorem 3", "rtd <= 2^(d+1) (d - 2) + d + 4, where d is the vcd")
def _check_theorem_3() -> str:
    for concepts in _list_teaching_inputs():
        largest = max(len(result.labels) for result in sc.lemma4_order(concepts))
        require_all(sc.rtd(concepts) <= largest <= sc.teaching_bound(sc.vcd(concepts)))
    return "the proof's teaching order on every small class, 30 random ones, Warmuth squared and C0"


@PAPER.register_check("Lemma 4", "tsmin has the same bound")
def _check_lemma_4() -> str:
    for concepts in _list_teaching_inputs():
        size = len(sc.lemma4_teacher(concepts).labels)
        require_all(sc.tsmin(concepts) <= size <= sc.teaching_bound(sc.vcd(concepts)))
    return "the proof's teaching set on the same classes"


@PAPER.register_check(
    "Figure 1", "the smallest restriction to 2^d (d - 1) + 1 points lowers the vcd"
)
def _check_figure_1() -> str:
    traces = [sc.lemma4_teacher(concepts).trace for concepts in _list_teaching_inputs()]
    for trace in filter(None, traces):
        require_all(trace[-1].left == 1, all(a.vcd > b.vcd for a, b in pairwise(trace)))
    return f"each of the {sum(map(len, traces))} steps on the same classes"


@PAPER.register_check(
    "Figure 2", "Warmuth's class has vcd 2 and rtd 3, and is the smallest such class"
)
def _check_figure_2() -> str:
    record = sc.search("vcd<=2, tsmin>=3", "1..5", all=True)
    require_all(_compute_values(WARMUTH) == [10, 2, 3, 3], record.count == 1)
    require_all(sc.isomorphic(record.witness, WARMUTH))
    return "its measures; no such class on 4 points, and no other type on 5, with checked proofs"


@PAPER.register_check("Lemma 5", "under products tsmin and vcd add, and rtd at most adds")
def _check_lemma_5() -> str:
    random = Random(0)
    for _ in range(100):
        first, second = random.choices(list_small_classes(), k=2)
        product = (first * second).rows
        for name in ("tsmin", "vcd", "rtd"):
            parts = sc.measure(first, name).lower + sc.measure(second, name).lower
            require_all(checker.compute_value(name, product) == parts)
    return "the checker's values on 100 products of small classes; rtd adds exactly"


@PAPER.register_check(
    "Section 3",
    "the formula is satisfiable exactly when there is a class",
    "it needs a clause that the class is not empty",
)
def _check_formula() -> str:
    text = sc.encode("vcd<=2, tsmin>=4", 5, encoding="paper")
    clauses = [line.split()[:-1] for line in text.splitlines() if line[0] not in "cp"]
    # Variable 1 is the constant true, and the empty class makes every other variable false.
    violated_clauses = [clause for clause in clauses if all(int(x) >= -1 for x in clause)]
    require_all(sorted(map(len, violated_clauses)) == [1, 2**5])
    require_all(sc.search("vcd<=2, tsmin>=4", 5, encoding="paper").status == "unsat")
    return "for (2, 4, 5) the empty class meets every printed clause, though there is no class"


@PAPER.register_check("Figure 3", "seven verdicts for (vcd, tsmin, n)")
def _check_figure_3() -> str:
    with tempfile.TemporaryDirectory() as directory:
        records = sc.run(Path(__file__).parents[1] / "figure3.toml", directory)
    require_all(
        not find_mismatches(records),
        all(record.evidence in ("witness", "proof") for record in records),
    )
    return "all seven, each with a checked witness or a checked proof"


@PAPER.register_check(
    "Figure 4", "C0 has 100 concepts, vcd 3 and rtd 5, so its powers have ratio 5/3"
)
def _check_figure_4() -> str:
    require_all(
        _compute_values(C0) == [100, 3, 5, 5], _compute_values(C0**2) == [10_000, 6, 10, 10]
    )
    return "the measures of C0 and of its square"
