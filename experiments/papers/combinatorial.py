"""The eluder paper's statements about binary classes. Its +1 is our label 1."""

from functools import cache
from itertools import permutations, product
from math import comb, log2

import numpy as np

import satclass as sc
from experiments.papers.report import Paper, list_small_classes, require_all, save_plot
from satclass import checker
from satclass.reports.plots import create_growth_plot

PAPER = Paper("The same paper, on binary classes")
PAPER.plots["theorem9"] = "edim against sdim and tdim for the classes of Theorem 9"
MEASURE_NAMES = ("edim", "sdim", "tdim")
BASES = [format(code, "04b") for code in range(16)]
ALL_BASES_TEXT = "every small class at every base"


@cache
def _measure_at_bases(concepts: sc.ConceptClass, name: str) -> dict[str, int]:
    return {base: checker.compute_value(f"{name}@{base}", concepts.rows) for base in BASES}


@PAPER.register_check(
    "Definition 4", "Edim, Sdim and Tdim are Definitions 1, 2 and 5 for values +1, -1"
)
def _check_definition_4() -> str:
    for concepts, name in product(list_small_classes(), MEASURE_NAMES):
        signs = 2 * concepts.matrix.astype(int) - 1
        require_all(
            sc.measure_scaled(signs, name, 1).value == checker.compute_value(name, concepts.rows)
        )
    return "every small class, at scale 1"


@PAPER.register_check(
    "Figure 2", "the three witnesses are a triangular, a diagonal and a staircase matrix"
)
def _check_figure_2() -> str:
    for seed in range(10):
        require_all(sc.edim(1 - sc.families.triangular(6, seed).matrix, "zeros") == 6)
    require_all(sc.sdim(np.eye(6), "zeros") == sc.tdim(np.tri(6).T, "zeros") == 6)
    return "each matrix of size 6 has the value 6, with ten random fillings of the free entries"


@PAPER.register_check("Section 5", "floor(log Tdim) <= Ldim <= 2^Tdim at any concept")
def _check_littlestone() -> str:
    for concepts in list_small_classes():
        ldim = sc.ldim(concepts)
        for tdim in map(_measure_at_bases(concepts, "tdim").__getitem__, concepts.rows):
            require_all(tdim.bit_length() - 1 <= ldim <= 2**tdim)
    return "every small class at each of its concepts"


@PAPER.register_check("Theorem 8", "max(Sdim, Tdim) <= Edim <= 4^max(Sdim, Tdim)")
def _check_theorem_8() -> str:
    for concepts, base in product(list_small_classes(), BASES):
        edim, sdim, tdim = (_measure_at_bases(concepts, name)[base] for name in MEASURE_NAMES)
        require_all(max(sdim, tdim) <= edim <= 4 ** max(sdim, tdim), edim < comb(sdim + tdim, sdim))
    return f"{ALL_BASES_TEXT}; the proof gives the sharper Edim < R(Sdim + 1, Tdim + 1)"


@PAPER.register_check("Figure 3", "an eluder sequence of 6 holds a star or a threshold of 3")
def _check_figure_3() -> str:
    record = sc.search("sdim@zeros<=2, tdim@zeros<=2", 6, maximize="edim@zeros")
    require_all(record.optimum == 5, record.refutation_evidence == "proof")
    for seed in range(100):
        extraction = sc.star_or_threshold(sc.families.triangular(6, seed), base="ones")
        require_all(max(len(extraction.star["points"]), len(extraction.threshold["points"])) >= 3)
    return "a checked proof, a sequence of 5 with neither, and the colouring of 100 sequences"


@PAPER.register_check("Theorem 9", "some classes have Edim N, and Sdim and Tdim of order log N")
def _check_theorem_9() -> str:
    sizes = (4, 8, 12, 16, 24, 32, 40, 48)
    classes = [sc.families.triangular(point_count) for point_count in sizes]
    curves = {
        name: [sc.measure(concepts, name).lower for concepts in classes] for name in MEASURE_NAMES
    }
    ratio = max(
        max(pair) / log2(n) for n, *pair in zip(sizes, curves["sdim"], curves["tdim"], strict=True)
    )
    require_all(curves["edim"] == list(sizes), ratio <= 3)
    save_plot("theorem9", create_growth_plot(sizes, curves, "Random triangular classes", "points"))
    return f"N from 4 to 48: Sdim and Tdim are at most {ratio:.2f} log2 N"


@PAPER.register_check(
    "Lemma 15", "each dimension is at most its values at all +1 and all -1 together"
)
def _check_lemma_15() -> str:
    for concepts, name in product(list_small_classes(), MEASURE_NAMES):
        values = list(_measure_at_bases(concepts, name).values())
        require_all(
            sc.measure(concepts, name).upper
            <= min(map(sum, zip(values, values[::-1], strict=True)))
        )
    return "every small class at every pair of opposite bases"


@PAPER.register_check("Lemma 16", "Tdim is at most twice its value at all +1")
def _check_lemma_16() -> str:
    for concepts in list_small_classes():
        require_all(sc.tdim(concepts) <= 2 * min(_measure_at_bases(concepts, "tdim").values()))
    return ALL_BASES_TEXT


@PAPER.register_check(
    "Lemma 17", "k given steps are a star or a threshold with probability <= 3 / 2^(k(k-1)/2)"
)
def _check_lemma_17() -> str:
    point_count, step_count = 5, 3
    matrices = np.tile(
        np.tri(point_count + 1, point_count, -1, dtype=bool), (2 ** comb(point_count, 2), 1, 1)
    )
    free_rows, free_columns = np.triu_indices(point_count, 1)
    matrices[:, free_rows, free_columns] = (
        np.arange(len(matrices))[:, None] >> np.arange(comb(point_count, 2)) & 1
    )
    shapes = (
        np.eye(step_count, dtype=bool),
        ~np.eye(step_count, dtype=bool),
        np.tri(step_count, k=-1, dtype=bool),
    )
    probability = 0.0
    for rows, columns in product(
        *(permutations(range(n), step_count) for n in (point_count + 1, point_count))
    ):
        submatrices = matrices.take(rows, axis=1).take(columns, axis=2)
        probability = max(
            probability, sum((submatrices == shape).all(axis=(1, 2)).mean() for shape in shapes)
        )
    require_all(probability <= 3 / 2 ** comb(step_count, 2))
    return f"over all matrices with N = 5 and all choices of 3 steps, it is at most {probability:g}"
