"""The eluder paper's statements about real-valued classes at a scale."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import e, floor, inf, log, log2
from random import Random
from typing import Any

import satclass as sc
from experiments.papers.report import Paper, require_all, save_plot
from satclass.checker import real_valued
from satclass.classes.real_families import list_ball_points
from satclass.reports.plots import create_step_plot

PAPER = Paper("Li, Kamath, Foster and Srebro: Understanding the Eluder Dimension, at a scale")
PAPER.plots["scales"] = "Linear and ReLU classes against the scale"
TABLES_TEXT = "60 seeded tables with many ties"
SCALES = [Fraction(1, denominator) for denominator in (2, 4, 8)]
LEAKY = "-1:-0.5,0:0,1:1"


def _generate_tables() -> Iterator[tuple[list[list[int]], Fraction]]:
    random = Random(0)
    for _ in range(60):
        rows = [random.choices([0, 0, 0, 3, 4, 5, 6], k=4) for _ in range(random.randint(2, 7))]
        yield rows, Fraction(random.choice([0, 1, 3, 4, 5]))


def _measure_at_exact_scale(table: Any, name: str, scale: Fraction) -> int:
    return sc.measure_scaled(table, name, scale, exact_scale=True).lower


def _require_at_most(smaller_name: str, larger_name: str) -> None:
    for rows, scale in _generate_tables():
        require_all(
            _measure_at_exact_scale(rows, smaller_name, scale)
            <= _measure_at_exact_scale(rows, larger_name, scale)
        )


def _compare_with_checker(name: str) -> str:
    for (rows, scale), exact in product(_generate_tables(), (True, False)):
        value = sc.measure_scaled(rows, name, scale, exact).value
        require_all(value == real_valued.compute_scaled_value(name, rows, scale**2, exact))
    return f"the search agrees with the definition in exact fractions on {TABLES_TEXT}"


@PAPER.register_check(
    "Definition 1", "Edim at a scale; it is at most Russo and Van Roy's, over pairs"
)
def _check_definition_1() -> str:
    _require_at_most("edim", "pair-edim")
    return _compare_with_checker("edim")


@PAPER.register_check("Definition 2", "Sdim at a scale")
def _check_definition_2() -> str:
    return _compare_with_checker("sdim")


@PAPER.register_check("Definition 5", "Tdim at a scale; it is at most Edim")
def _check_definition_5() -> str:
    _require_at_most("tdim", "edim")
    return _compare_with_checker("tdim")


@PAPER.register_check("Proposition 1", "Sdim <= Edim <= min(points, functions - 1)")
def _check_proposition_1() -> str:
    for rows, scale in _generate_tables():
        for base in rows:
            sdim, edim = (
                real_valued.compute_scaled_value(name, rows, scale**2, True, base)
                for name in ("sdim", "edim")
            )
            require_all(sdim <= edim <= min(len(base), len(rows) - 1))
    return f"every base of {TABLES_TEXT}"


@PAPER.register_check(
    "Proposition 2",
    "n thresholds have Sdim 2 and Edim n at the zero function",
    "Sdim is 1 there, and 2 is the largest over all bases",
)
def _check_proposition_2() -> str:
    for point_count in range(2, 21):
        table = sc.families.thresholds(point_count).matrix
        values = [
            _measure_at_exact_scale(table, name, SCALES[0])
            for name in ("sdim@zeros", "sdim", "edim@zeros")
        ]
        require_all(values == [1, 2, point_count])
    return "n from 2 to 20"


def _check_eluder_bound(activation: str, min_slope: Fraction) -> str:
    table, pairs = sc.families.generalised_linear(2, 3, activation), []
    for scale in SCALES:
        edim, bound = (
            _measure_at_exact_scale(table, "edim", scale),
            sc.eluder_bound(2, 1, scale, min_slope),
        )
        require_all(edim <= bound)
        pairs.append(f"{edim} <= {bound:.0f} at scale {scale}")
    return f"on the grid of thirds in the unit disc, {', '.join(pairs)}"


@PAPER.register_check(
    "Claim 13, Proposition 4 (i)", "Edim <= 3e/(e-1) d log(24 R^2/eps^2) at rank d"
)
def _check_claim_13() -> str:
    return _check_eluder_bound("identity", Fraction(1))


@PAPER.register_check(
    "Claim 14, Proposition 4 (ii)", "the same times L^2/mu^2, for slopes from mu to L"
)
def _check_claim_14() -> str:
    return f"with slopes 1/2 and 1 {_check_eluder_bound(LEAKY, Fraction(1, 2))}"


@PAPER.register_check("Lemma 12", "if (1+a)^k <= 1 + bk, then k <= e/(e-1) (1+a)/a ln(2b(1+a)/a)")
def _check_lemma_12() -> str:
    factors = [Fraction(2) ** power for power in range(-5, 8)]
    triples = product(factors, factors, range(1, 200))
    cases = [(a, b, k) for a, b, k in triples if (1 + a) ** k <= 1 + b * k]
    for a, b, k in cases:
        require_all(k <= e / (e - 1) * (1 + a) / a * log(2 * b * (1 + a) / a))
    return f"the {len(cases):,} cases with k below 200, and a and b powers of 2 from 1/32 to 128"


@PAPER.register_check(
    "Proposition 5, Appendix C", "linear functions have Edim of order d log(1/eps)"
)
def _check_proposition_5() -> str:
    for dimension, scale in product((1, 2, 3), [*SCALES, Fraction(1, 100)]):
        step_count = floor(log2(1 / (scale * 5 / 4))) + 1
        edim = _measure_at_exact_scale(sc.families.doubling(dimension, scale), "edim@row1", scale)
        require_all(edim == dimension * step_count)
    return "the sequence has length d (k + 1), for d up to 3 and scales down to 1/100"


@PAPER.register_check(
    "Theorem 7 (i)",
    "ReLUs with biases have relu-rank at most d + 1 at scale R",
    "the scale must be sqrt(2) R",
)
def _check_theorem_7_rank() -> str:
    table = sc.families.relu(1, 4)
    require_all(sc.sigma_rank(table, "relu", 1).lower == inf)
    sc.check_embedding(
        table, list_ball_points(2, 4), [[*x, 1] for x in list_ball_points(1, 4)], "relu", "1.4143"
    )
    return "on a grid with d = 1 and R = 1, no embedding has radius 1, and the paper's has 1.4143"


@PAPER.register_check(
    "Theorem 7 (ii)",
    "they have Sdim at least (R / 4 eps)^(d/2), by a packing of the sphere",
    "each ReLU must exceed eps, not equal it, and the packing is smaller than stated",
)
def _check_theorem_7_star() -> str:
    scale = Fraction(1, 100)
    star = _measure_at_exact_scale(sc.families.relu_packing(2, scale), "sdim@row1", scale)
    require_all(
        star == 44,
        _measure_at_exact_scale([[0, 0], [scale, 0], [0, scale]], "sdim@row1", scale) == 0,
    )
    grids = {"linear": sc.families.linear(2, 3), "ReLU": sc.families.relu(2, 3)}
    curves = {
        f"{family} {name}": sc.scale_steps(table, f"{name}@zeros", timeout=15)
        for (family, table), name in product(grids.items(), ("edim", "sdim"))
    }
    save_plot(
        "scales",
        create_step_plot(curves, "On the grid of thirds in the unit disc, at the zero function"),
    )
    return f"with d = 2, R = 2 and eps = 0.01 the circle gives a star of {star}, not 50"


@PAPER.register_check(
    "Section 5.3",
    "the matrix has (Edim, Sdim, Tdim) = (N, 2, 1) at scale eps",
    "that is at 0.995 eps; at eps all three are 0",
)
def _check_section_5_3() -> str:
    for size, (scale, nonzero) in product(
        range(3, 13), [(Fraction(1), False), (Fraction("0.995"), True)]
    ):
        table, names = sc.families.near_thresholds(size), ("edim", "sdim", "tdim")
        values = [_measure_at_exact_scale(table, f"{name}@zeros", scale) for name in names]
        require_all(values == ([size, 2, 1] if nonzero else [0, 0, 0]))
    return "N from 3 to 12, at both scales"
