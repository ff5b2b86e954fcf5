"""A relaxation to the subcube that shatters the fewest sets. See encodings/reductions.md.

Unlike a reduction, it is one-sided: a refutation covers the question, but a model shows nothing.
"""

from math import comb

from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.representations import Representation
from satclass.errors import CheckFailed
from satclass.model.conditions import TSMIN, VCD
from satclass.model.question import Question


def relax_to_subcube(question: Question, level: int) -> Question:
    """Return the conditions on a non-empty subcube of `level`, apart from its shattered sets."""
    max_vcd, min_tsmin = question.get_upper_bound(VCD), question.get_lower_bound(TSMIN)
    if max_vcd is None or not 0 < level <= max_vcd < min_tsmin <= question.point_count:
        raise CheckFailed(f"the relaxation to a subcube of level {level} does not apply")
    conditions = f"vcd<={max_vcd}, tsmin>={min_tsmin - level}"
    return Question.parse(conditions, question.point_count - level)


def get_max_shattered_count(relaxed_question: Question, level: int) -> int:
    """Return a bound on the sets of the largest size that the sparsest subcube shatters.

    No two of the 2^`level` subcubes on the same points shatter the same such set.
    """
    return comb(relaxed_question.point_count, _get_max_vcd(relaxed_question)) >> level


def require_few_shattered_sets(
    representation: Representation, relaxed_question: Question, level: int
) -> None:
    circuit = representation.circuit
    patterns = representation.list_point_sets(_get_max_vcd(relaxed_question)).get_siblings()
    is_shattered = circuit.add_and(representation.get_nonempty_literals(patterns))
    max_count = get_max_shattered_count(relaxed_question, level)
    circuit.add_constraint(-encode_at_least(circuit, is_shattered, max_count + 1))


def _get_max_vcd(relaxed_question: Question) -> int:
    max_vcd = relaxed_question.get_upper_bound(VCD)
    assert max_vcd is not None
    return max_vcd
