"""The eluder paper's statements about ranks."""

from fractions import Fraction
from math import inf

import satclass as sc
from experiments.papers.report import (
    Paper,
    create_random_classes,
    list_small_classes,
    require_all,
    save_plot,
)
from satclass.reports.plots import create_growth_plot

PAPER = Paper("The same paper, on ranks")
PAPER.plots["parities"] = "Parities against their sign-rank bound"
CLIPPED = "-2:-1,-1:-1,1:1,2:1"
SIZES = range(2, 9)


def _to_sign_matrix(concepts: sc.ConceptClass) -> list[list[int]]:
    return (2 * concepts.matrix.astype(int) - 1).tolist()


@PAPER.register_check("Definition 3", "sigma-rank; for the identity it is the matrix rank")
def _check_definition_3() -> str:
    for table in map(_to_sign_matrix, create_random_classes(12, 6, 7)):
        rank = sc.measure(sc.FunctionClass(table), "rank").value
        require_all(sc.sigma_rank(table, "identity").value == rank)
    return "12 random sign matrices, each with an embedding that is checked in fractions"


@PAPER.register_check("Equation 3", "a Lipschitz constant can be traded for the radius")
def _check_equation_3() -> str:
    table = sc.families.generalised_linear(2, 2, "-1:-1,0:0,1:3")
    embedding = sc.sigma_rank(table, "-1:-1,0:0,1:3").embedding
    assert embedding is not None
    scaled_embedding = sc.check_embedding(
        table, 3 * embedding.weights, embedding.features, "-3:-1,0:0,3:3"
    )
    require_all(scaled_embedding.radius_squared == 9 * embedding.radius_squared)
    return "an embedding for slopes 1 and 3, tripled, is one for slopes 1/3 and 1"


@PAPER.register_check(
    "Proposition 3", "rank >= rank under any monotone activation >= sign-rank - 1"
)
def _check_proposition_3() -> str:
    for concepts in create_random_classes(12, 6, 7):
        plain, clipped = (
            sc.sigma_rank(_to_sign_matrix(concepts), activation, None, 2)
            for activation in ("identity", CLIPPED)
        )
        require_all(
            plain.lower
            == plain.upper
            >= clipped.upper
            >= sc.measure(concepts, "sign-rank", 1).lower - 1
        )
    return "embeddings of 12 random sign matrices, under the identity and a clipped identity"


@PAPER.register_check(
    "Proposition 11", "a larger radius, or more activations, never raises the rank"
)
def _check_proposition_11() -> str:
    table = sc.families.ramps(4)
    ranks = [sc.sigma_rank(table, "relu", radius, 2) for radius in ("0.5", 1, 2, 4)]
    require_all(ranks[0].lower == inf, ranks[-1].value == 2)
    require_all(all(b.lower <= a.upper for i, a in enumerate(ranks) for b in ranks[i:]))
    return "four ramps have no ReLU embedding of radius 1/2, and rank 2 at radius 4"


@PAPER.register_check(
    "Appendix A, first example", "exp(tx) has rank d on d points, and sigma-rank 1"
)
def _check_exponentials() -> str:
    for size in SIZES:
        table, coordinates = sc.families.exponentials(size), [[k] for k in range(1, size + 1)]
        knots = [(k, (1 + Fraction(1, size**2)) ** k) for k in range(size**2 + 1)]
        sc.check_embedding(table, coordinates, coordinates, knots)
        require_all(sc.measure(table, "rank").value == size)
    return "d from 2 to 8, with a rational base in place of e"


@PAPER.register_check(
    "Appendix A, second example", "ramps have relu-rank 2, and no bounded strict rank"
)
def _check_ramps() -> str:
    for size in SIZES:
        table = sc.families.ramps(size)
        require_all(sc.sigma_rank(table, "relu").upper <= 2)
        require_all(sc.sigma_rank(table, "-1:-0.1,0:0,1:1").lower >= size - 1)
    return "n ramps under a leaky ReLU have rank at least n - 1, for n from 2 to 8"


@PAPER.register_check(
    "Appendix A, third example", "thresholds have sign-rank 2, and no mistake bound"
)
def _check_thresholds() -> str:
    for depth in range(2, 8):
        thresholds = sc.families.thresholds(2**depth - 1)
        require_all(sc.measure(thresholds, "sign-rank").value == 2, sc.ldim(thresholds) == depth)
    return "2^k thresholds have Littlestone dimension k, for k from 2 to 7"


@PAPER.register_check("Theorem 6", "parities on d bits have sign-rank >= 2^(d/2), and Edim <= d")
def _check_theorem_6() -> str:
    sizes = range(1, 8)
    curves: dict[str, list[int]] = {"sign-rank, at least": [], "edim": []}
    for bits in sizes:
        parities = sc.families.parities(bits)
        curves["sign-rank, at least"].append(rank := sc.measure(parities, "sign-rank", 1).lower)
        curves["edim"].append(edim := sc.edim(parities))
        require_all(rank**2 >= 2**bits, edim == bits)
        require_all(bits > 5 or sc.sdim(parities) == sc.tdim(parities) == bits)
    save_plot("parities", create_growth_plot(sizes, curves, "Parities", "bits"))
    return "d from 1 to 7; Edim is exactly d, and so are Sdim and Tdim up to d = 5"


PAPER.register_statement("Figure 1", "a diagram of Propositions 1 to 4 and Theorems 6 and 7")
PAPER.register_statement("Lemma 18", "at most 2^O(r N log N) sign matrices have sign-rank r")


@PAPER.register_check(
    "Theorem 10",
    "some classes have Edim 4 at the all-ones function, and growing sign-rank",
    "Edim is at most 4, at a base outside the class; the sign-rank grows only at very large sizes",
)
def _check_theorem_10() -> str:
    classes = [sc.families.sample_and_delete(points) for points in (8, 16, 32, 64)]
    values = [sc.edim(concepts, "ones") for concepts in classes]
    require_all(
        min(values) < 4,
        max(values) <= 4,
        all("1" * concepts.points not in concepts for concepts in classes),
    )
    return f"the proof's classes on 8, 16, 32 and 64 points have Edim {values}"


@PAPER.register_check(
    "Lemma 19", "with no light 5 x 5 submatrix, any +1 may become -1 and Edim stays <= 4"
)
def _check_lemma_19() -> str:
    for seed in range(20):
        matrix = sc.families.sample_and_delete(24, 0.3, seed).matrix
        thinned = matrix & sc.families.random(len(matrix), 24, 0.8, seed).matrix
        require_all(sc.edim(matrix, "ones") <= 4, sc.edim(thinned, "ones") <= 4)
    return "20 dense samples on 24 points, before and after thinning; the count is asymptotic"


@PAPER.register_check(
    "Conjecture 20",
    "some classes have bounded Edim and growing sign-rank",
    "it is false, because sign-rank <= concepts <= 2^Edim",
)
def _check_conjecture_20() -> str:
    for concepts in [*list_small_classes(), *create_random_classes(30, 20, 10)]:
        require_all(len(concepts) <= 2 ** sc.edim(concepts))
    return "concepts <= 2^Edim for every small class and 30 random ones"
