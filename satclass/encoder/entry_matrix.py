"""A class as a matrix of literals on any number of points, for lazy clauses.

See encodings/covers.md.
"""

from collections.abc import Sequence
from itertools import islice
from random import Random

import numpy as np

from satclass.checker.samples import iterate_shattered_sets
from satclass.encoder import tuning
from satclass.encoder.circuit import Circuit, Literals
from satclass.encoder.constraints.dimensions import encode_vcd_at_least
from satclass.encoder.representations import MatrixRepresentation
from satclass.errors import TooLarge
from satclass.model.cnf import TRUE
from satclass.model.concept_class import ConceptClass
from satclass.symmetry.group import Group

MAX_ROW_COUNT = 4096


def create_orbit_entries(circuit: Circuit, group: Group, orbit_count: int) -> Literals:
    """Return a variable for each entry of the representatives, followed by all their images."""
    sources = [np.array(generator.invert().images, int) for generator in group.generators]
    rows = list(circuit.create_variables(orbit_count, group.point_count))
    seen = {row.tobytes() for row in rows}
    for row in rows:
        for source in sources:
            image = (row.take(np.abs(source) - 1) * np.sign(source)).astype(np.int32)
            if image.tobytes() not in seen:
                seen.add(image.tobytes())
                rows.append(image)
        if len(rows) > MAX_ROW_COUNT:
            raise TooLarge(f"the orbits have more than {MAX_ROW_COUNT} rows: use a smaller group")
    return np.array(rows, dtype=np.int32).reshape(-1, group.point_count)


def decode_entries(entries: Literals, assignment: np.ndarray) -> np.ndarray:
    """Return the 0/1 matrix that an assignment gives the entries."""
    values = assignment.take(np.abs(entries)) | (abs(entries) == TRUE)
    return (values == (entries > 0)).view(np.uint8)


def list_columns(point_mask: int, point_count: int) -> list[int]:
    """Return the column indices in `point_mask`, whose highest bit is column 0."""
    return [index for index, bit in enumerate(format(point_mask, f"0{point_count}b")) if bit == "1"]


def forbid_shattered_sets(
    circuit: Circuit,
    matrices: Sequence[Literals],
    max_size: int,
    assignment: np.ndarray,
    random: Random,
) -> bool:
    """Add clauses against some sets of `max_size` + 1 points that every matrix shatters under
    `assignment`. Return whether there was such a set.
    """
    point_count, max_size = matrices[0].shape[1], max(max_size, -1)
    column_sets: set[tuple[int, ...]] = set()
    for _ in range(tuning.COLUMN_ORDERS_PER_ROUND):
        # Consecutive sets of one enumeration overlap, so each batch has another column order.
        column_order = random.sample(range(point_count), point_count)
        classes = [
            ConceptClass(decode_entries(entries[:, column_order], assignment)).codes
            for entries in matrices
        ]
        shattered = iterate_shattered_sets(classes, point_count)
        violations = (mask for mask in shattered if mask.bit_count() == max_size + 1)
        for point_mask in islice(violations, tuning.SHATTERED_SETS_PER_ORDER):
            column_sets.add(
                tuple(
                    sorted(column_order[index] for index in list_columns(point_mask, point_count))
                )
            )
        if not column_sets:
            return False
    for columns in sorted(column_sets):
        restrictions = (MatrixRepresentation(circuit, entries[:, columns]) for entries in matrices)
        shatters = [
            encode_vcd_at_least(representation, len(columns)) if columns else TRUE
            for representation in restrictions
        ]
        circuit.add_constraint(-circuit.add_and(shatters))
    return True
