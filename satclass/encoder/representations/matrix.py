"""One variable for each entry of a fixed number of rows. See encodings/matrix.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from satclass.encoder.cardinality import encode_at_least
from satclass.encoder.circuit import Circuit, Literals, add_lex_at_most
from satclass.encoder.representations.base import Representation
from satclass.model.cnf import FALSE, TRUE
from satclass.model.concept_class import ConceptClass
from satclass.symmetry.group import Group
from satclass.symmetry.orbits import SubcubeAction
from satclass.symmetry.permutation import SignedPermutation
from satclass.symmetry.subcubes import Subcubes


class MatrixRepresentation(Representation):
    """A class as the set of rows of a matrix of literals. Rows may repeat.

    Args:
        circuit: The circuit that receives the gates.
        entries: The labels, of shape (row count, point count).
        is_row_present: A literal for each row that is true if the row is in the class. By default
            all rows are.

    >>> circuit = Circuit()
    >>> MatrixRepresentation(circuit, circuit.create_variables(4, 3)).point_count
    3
    """

    def __init__(
        self, circuit: Circuit, entries: Literals, is_row_present: Literals | None = None
    ) -> None:
        super().__init__(circuit, SubcubeAction(Group(entries.shape[1])))
        self.entries = entries
        self._is_row_present = (
            np.full(len(entries), TRUE) if is_row_present is None else is_row_present
        )
        self._nonempty_cache: dict[int, dict[int, int]] = defaultdict(dict)
        #: For each column from `select_columns`: a variable for each signed point that it may copy.
        self._column_selectors: list[Literals] = []

    @classmethod
    def create_triangular(
        cls, circuit: Circuit, point_count: int, with_base: bool
    ) -> "MatrixRepresentation":
        """Return an eluder sequence at the zero base: row i is 0 before point i, and 1 at it."""
        entries = np.where(np.eye(point_count + with_base, point_count, dtype=bool), TRUE, FALSE)
        upper_triangle = np.triu_indices(point_count, 1)
        entries[upper_triangle] = circuit.create_variables(len(upper_triangle[0]))
        return cls(circuit, entries)

    def get_nonempty_literals(self, subcubes: Subcubes) -> Literals:
        """Return literals for "the subcube contains a concept", creating gates on demand."""
        positions, inverse = np.unique(subcubes.get_positions(), return_inverse=True)
        cache = self._nonempty_cache[subcubes.level]
        if uncached := [position for position in positions.tolist() if position not in cache]:
            row_matches = self._encode_row_matches(
                Subcubes.from_positions(self.point_count, subcubes.level, np.array(uncached))
            )
            cache.update(zip(uncached, self.circuit.add_or(row_matches).tolist(), strict=True))
        literals = np.array([cache[position] for position in positions.tolist()], dtype=np.int32)
        return literals[inverse].reshape(subcubes.value.shape)

    def _encode_row_matches(self, subcubes: Subcubes) -> Literals:
        """Return literals, by subcube and row, for "the row is present and in the subcube"."""
        bits = 1 << np.arange(self.point_count)[::-1]
        fixed_columns = np.nonzero(subcubes[:].mask[:, None] & bits)[1].reshape(
            len(subcubes), subcubes.level
        )
        signs = np.where(subcubes.value[:, None] & bits[fixed_columns], 1, -1).astype(np.int32)
        agreeing = (self.entries.astype(np.int32)[:, fixed_columns] * signs).transpose(1, 0, 2)
        is_present = np.broadcast_to(self._is_row_present[:, None], (*agreeing.shape[:2], 1))
        return self.circuit.add_and(np.concatenate([agreeing, is_present], axis=2))

    def _encode_equal(self, rows: Literals, others: Literals) -> Literals:
        conjoin = self.circuit.add_and_elementwise
        differing = self.circuit.add_or_elementwise(conjoin(rows, -others), conjoin(-rows, others))
        return -self.circuit.add_or(differing)

    def get_count_literals(self) -> tuple[Literals, np.ndarray]:
        """Return a literal of weight 1 for each row: it differs from every earlier row."""
        row_count = len(self.entries)
        later, earlier = np.tril_indices(row_count, -1)
        equal = self._encode_equal(self.entries[later], self.entries[earlier])
        return -self.circuit.add_or_ragged(equal, np.arange(row_count)), np.ones(
            row_count, dtype=np.int64
        )

    def encode_subset_of(self, codes: np.ndarray) -> Literals:
        row_matches = self._encode_row_matches(
            Subcubes.from_concepts(self.point_count, codes.ravel())
        )
        return self.circuit.add_and(
            self.circuit.add_or(row_matches.reshape(*codes.shape, -1).swapaxes(1, 2))
        )

    def encode_uniform(self, size: int) -> Literals:
        has_min_ones, has_excess_ones = (
            encode_at_least(self.circuit, self.entries, bound) for bound in (size, size + 1)
        )
        return self.circuit.add_and(np.concatenate([has_min_ones, -has_excess_ones]))

    def create_subclass(self) -> Representation:
        return MatrixRepresentation(
            self.circuit, self.entries, self.circuit.create_variables(len(self.entries))
        )

    def restrict(self, columns: Sequence[int]) -> "MatrixRepresentation":
        """Return the restriction of the class to `columns`, counted from 0."""
        return MatrixRepresentation(self.circuit, self.entries[:, list(columns)])

    def select_columns(
        self, column_count: int, base: str | None
    ) -> tuple["MatrixRepresentation", Literals]:
        """Return new columns, and a literal that makes each a copy of a solver-selected column.

        A copy is flipped where `base` is 1. If `base` is None, the solver selects the signs too.
        """
        circuit = self.circuit
        signed = np.stack([self.entries, -self.entries], axis=2).reshape(len(self.entries), 1, -1)
        selectors = circuit.create_variables(column_count, 2 * self.point_count)
        if base is not None:
            selectors[:, [2 * point + 1 - int(label) for point, label in enumerate(base)]] = FALSE
        self._column_selectors.append(selectors)
        copies = circuit.create_variables(len(self.entries), column_count, 1)
        agreeing = [
            circuit.add_or_elementwise(-selectors, sign * signed, -sign * copies).ravel()
            for sign in (1, -1)
        ]
        is_copy = circuit.add_and(np.concatenate([circuit.add_or(selectors), *agreeing]))
        return MatrixRepresentation(circuit, copies[..., 0]), is_copy

    def require_invariance(self, group: Group) -> None:
        """Require that each generator of `group` maps every row to some row."""
        for generator in group.generators:
            matches = self._encode_equal(self._map_entries(generator)[:, None], self.entries[None])
            self.circuit.add_constraint(self.circuit.add_or(matches))

    def require_order(self, symmetries: Sequence[SignedPermutation]) -> None:
        """Require sorted rows, and a matrix <= its image under each symmetry, read row by row."""
        add_lex_at_most(self.circuit, self.entries[:-1], self.entries[1:])
        for symmetry in symmetries:
            image = self._map_entries(symmetry)
            is_moved = image != self.entries
            add_lex_at_most(self.circuit, self.entries[is_moved][None], image[is_moved][None])

    def require_sequence_order(self) -> None:
        """Break the symmetry of swapping steps i and i + 1 of a triangular matrix.

        The swap is valid if row i is 0 at point i + 1. Read by columns, each from the diagonal up,
        the matrix must be lexicographically <= the swapped matrix.
        """
        entries = self.entries
        for index in range(self.point_count - 1):
            original = [FALSE, *entries[:index, index][::-1], *entries[index + 1, index + 2 :]]
            swapped = [*entries[: index + 1, index + 1][::-1], *entries[index, index + 2 :]]
            add_lex_at_most(self.circuit, np.array([original]), np.array([swapped]))

    def _map_entries(self, symmetry: SignedPermutation) -> Literals:
        sources = np.array(symmetry.invert().images)
        return self.entries[:, np.abs(sources) - 1] * np.sign(sources)

    def list_variable_names(self) -> Iterator[tuple[int, str]]:
        for (row, point), literal in np.ndenumerate(self.entries):
            yield int(literal), f"row {row + 1} labels point {point + 1} with 1"

    def decode(self, assignment: np.ndarray) -> ConceptClass:
        labels = (assignment[np.abs(self.entries)] | (np.abs(self.entries) == TRUE)) == (
            self.entries > 0
        )
        return ConceptClass(labels.astype(np.uint8))

    def get_renaming(self, symmetry: SignedPermutation) -> tuple[Literals, Literals]:
        inputs = [self.entries, *self._column_selectors]
        images = [self._map_entries(symmetry.invert())]
        images += [selectors[:, list(symmetry.slots)] for selectors in self._column_selectors]
        return np.concatenate(inputs, axis=None), np.concatenate(images, axis=None)
