"""Constraints on a cover or a partner of the class. See encodings/covers.md."""

from satclass.encoder.circuit import Literals
from satclass.encoder.constraints.dimensions import encode_tsmin_at_least, encode_vcd_at_least
from satclass.encoder.representations import Representation
from satclass.model.cnf import TRUE


def require_cover(representation: Representation, cover: Representation, min_tsmin: int) -> None:
    """Require that each minimum teaching sample of the class agrees with a row of `cover`."""
    circuit = representation.circuit
    for level in range(min(min_tsmin, representation.point_count), representation.point_count + 1):
        subcubes = representation.list_subcubes(level)
        is_minimum = encode_tsmin_at_least(representation, level) if level > min_tsmin else TRUE
        is_teaching = circuit.add_and_elementwise(
            representation.get_nonempty_literals(subcubes),
            -representation.get_multiple_concept_literals(subcubes),
        )
        circuit.add_constraint(
            circuit.add_or_elementwise(
                -is_minimum, -is_teaching, cover.get_nonempty_literals(subcubes)
            )
        )


def require_partner(
    representation: Representation, partner: Representation, min_tsmin: int
) -> None:
    """Require that `partner` is disjoint from the class, is covered by it, and has the same vcd and
    tsmin.
    """
    circuit = representation.circuit
    concepts = representation.list_subcubes(representation.point_count)
    require_cover(partner, representation, min_tsmin)
    circuit.add_constraint(
        circuit.add_or_elementwise(
            -representation.get_nonempty_literals(concepts),
            -partner.get_nonempty_literals(concepts),
        )
    )
    for encode_bound in (encode_vcd_at_least, encode_tsmin_at_least):
        for bound in range(1, representation.point_count + 1):
            left, right = encode_bound(representation, bound), encode_bound(partner, bound)
            circuit.add_constraint(
                [circuit.add_or_elementwise(-left, right), circuit.add_or_elementwise(left, -right)]
            )


def encode_common_vcd_at_least(representation: Representation, bound: int) -> Literals:
    """Return a literal that is true if the class and its partner both shatter `bound` points."""
    patterns = representation.list_point_sets(bound).get_siblings()
    in_both = representation.circuit.add_and_elementwise(
        representation.get_nonempty_literals(patterns),
        representation.companion.get_nonempty_literals(patterns),
    )
    return representation.circuit.add_or(representation.circuit.add_and(in_both))
