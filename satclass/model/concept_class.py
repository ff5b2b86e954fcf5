"""A concept class: a non-empty set of 0/1 rows over the same points."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from satclass.errors import BadInput
from satclass.model.matrix_conversion import (
    Matrix,
    convert_to_dense,
    convert_to_matrix,
    convert_to_sparse,
    create_incidence_matrix,
    list_distinct_rows,
    make_names_unique,
    require_size,
    should_store_sparsely,
    take_rows,
)
from satclass.model.sparse_matrix import SparseMatrix
from satclass.util.text import format_count

_MAX_NOTEBOOK_ROWS, _MAX_NOTEBOOK_POINTS = 100, 60


class ConceptClass:
    """A non-empty set of concepts on the same points.

    Rows keep their order. Duplicate rows merge under the name of the first; duplicate columns stay.
    A large class with few ones is stored sparsely. Its `matrix`, `rows` and `codes` are built on
    first use, and raise TooLarge beyond the size limit of a dense matrix.

    Args:
        concepts: Bit strings, an array or DataFrame of 0/1 or -1/+1, a scipy.sparse matrix of 0/1,
            or sets of points. The keys of a mapping are the row names.
        row_names: A name for each input row.
        column_names: A name for each point.

    Raises:
        BadInput: The input is empty or ragged, has an invalid label, or has the wrong number of
            names.
        TooLarge: The input exceeds the size limits.

    >>> ConceptClass(["000", "011", "011"]).rows
    ['000', '011']
    >>> ConceptClass([{1, 3}, set()]).rows
    ['101', '000']
    """

    #: The parts of the source file that were not data, such as "header: line 1".
    source_notes: tuple[str, ...] = ()

    def __init__(
        self,
        concepts: Iterable[Any] | SparseMatrix,
        row_names: Iterable[Any] | None = None,
        column_names: Iterable[Any] | None = None,
    ) -> None:
        matrix, default_row_names, default_column_names = _unpack_concepts(concepts)
        row_count, column_count = matrix.shape
        rows = make_names_unique(
            default_row_names if row_names is None else row_names, row_count, "row"
        )
        kept_indices = list_distinct_rows(matrix)
        matrix = take_rows(matrix, kept_indices)
        #: The numbers of concepts and of points.
        self.shape: tuple[int, int] = len(kept_indices), column_count
        #: The ones of a class that is stored sparsely, or None.
        self.sparse: SparseMatrix | None = None
        if should_store_sparsely(matrix):
            self.sparse = convert_to_sparse(matrix)
        else:
            self.matrix = _freeze_array(convert_to_dense(matrix))
        #: The explicit names, or None. `row_names` and `column_names` fill in numbers.
        self.given_row_names: list[str] | None = rows and [rows[index] for index in kept_indices]
        self.given_column_names: list[str] | None = make_names_unique(
            default_column_names if column_names is None else column_names, column_count, "column"
        )
        #: The number of duplicate rows that were removed.
        self.merged: int = row_count - len(kept_indices)
        self._source_indices: list[int] = kept_indices
        if isinstance(concepts, ConceptClass):
            self.merged, self._source_indices = concepts.merged, concepts._source_indices

    @classmethod
    def from_any(cls, concepts: Any) -> "ConceptClass":
        """Return `concepts` if it is a ConceptClass, and otherwise the class built from it."""
        return concepts if isinstance(concepts, ConceptClass) else cls(concepts)

    @classmethod
    def from_codes(cls, codes: Iterable[int] | np.ndarray, point_count: int) -> "ConceptClass":
        """Return the class whose rows are `codes` in binary. Point 1 is the highest bit."""
        return cls([format(code, f"0{point_count}b") for code in codes])

    @property
    def points(self) -> int:
        """The number of points."""
        return self.shape[1]

    @property
    def label_count(self) -> int:
        """The size of `matrix`, which this does not build."""
        return self.shape[0] * self.shape[1]

    @cached_property
    def matrix(self) -> np.ndarray:
        """The labels as a read-only uint8 array, with a row for each concept."""
        return _freeze_array(convert_to_dense(self.sparse))

    @property
    def stored_matrix(self) -> Matrix:
        """`sparse` if the class is stored sparsely, and otherwise `matrix`."""
        return self.matrix if self.sparse is None else self.sparse

    @cached_property
    def rows(self) -> list[str]:
        """The concepts as bit strings."""
        text, column_count = (self.matrix + np.uint8(ord("0"))).tobytes().decode(), self.points
        return [text[start : start + column_count] for start in range(0, len(text), column_count)]

    @cached_property
    def codes(self) -> list[int]:
        """The concepts as numbers; point 1 is the highest bit."""
        return [int(row, 2) for row in self.rows]

    @cached_property
    def row_names(self) -> list[str]:
        """Distinct row names. The default is the row number before duplicates were merged."""
        return self.given_row_names or [str(index + 1) for index in self._source_indices]

    @cached_property
    def column_names(self) -> list[str]:
        """Distinct column names. The default is 1, 2, ..."""
        return self.given_column_names or [str(index + 1) for index in range(self.points)]

    def summary(self, include_source_notes: bool = True) -> str:
        """Return text such as "10 concepts on 5 points (2 repeated rows merged)"."""
        notes = [f"{format_count(self.merged, 'repeated row')} merged"] if self.merged else []
        notes += self.source_notes if include_source_notes else ()
        return format_summary(format_count(len(self), "concept"), self.points, notes)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.matrix, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ConceptClass)
            and self.shape == other.shape
            and self._get_row_keys() == other._get_row_keys()
        )

    def __hash__(self) -> int:
        return hash(self._get_row_keys())

    def _get_row_keys(self) -> frozenset[str | bytes]:
        """Equal classes have the same shape and number of ones, and so the same storage."""
        return frozenset(self.rows if self.sparse is None else self.sparse.iterate_row_keys())

    def __mul__(self, other: "ConceptClass") -> "ConceptClass":
        """Return the Cartesian product: each row of this class joined to each row of `other`."""
        if not isinstance(other, ConceptClass):
            return NotImplemented
        require_size(len(self) * len(other), self.points + other.points)
        left, right = self.matrix.repeat(len(other), axis=0), np.tile(other.matrix, (len(self), 1))
        rows = columns = None
        if self.given_row_names or other.given_row_names:
            rows = [
                f"{left_name}*{right_name}"
                for left_name in self.row_names
                for right_name in other.row_names
            ]
        if self.given_column_names or other.given_column_names:
            columns = self.column_names + other.column_names
        return ConceptClass(np.hstack([left, right]), rows, columns)

    def __pow__(self, copy_count: int) -> "ConceptClass":
        """Return the product of `copy_count` copies of this class."""
        if copy_count < 1:
            raise BadInput(f"the power of a class must be >= 1, got {copy_count}")
        require_size(len(self) ** min(copy_count, 64), self.points * copy_count)
        if copy_count == 1:
            return self
        half = self ** (copy_count // 2)
        return half * half * self if copy_count % 2 else half * half

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"<ConceptClass: {self.summary()}>"

    def _repr_html_(self) -> str:
        """Return the HTML table that a notebook displays."""
        first_rows = take_rows(self.stored_matrix, range(min(len(self), _MAX_NOTEBOOK_ROWS)))
        visible = convert_to_dense(first_rows)[:, :_MAX_NOTEBOOK_POINTS]
        style = "padding:1px 6px;text-align:center;color:#111;background:"
        cells = [f'<td style="{style}#fff">0</td>', f'<td style="{style}#b9d3ee">1</td>']
        header = "".join(
            f"<th>{escape(name)}</th>" for name in self.column_names[:_MAX_NOTEBOOK_POINTS]
        )
        body = "".join(
            f"<tr><th>{escape(name)}</th>{''.join(cells[label] for label in row)}</tr>"
            for name, row in zip(self.row_names, visible.tolist(), strict=False)
        )
        truncation_note = "; the first {} by {} are shown".format(*visible.shape)
        caption = self.summary() + (truncation_note if visible.size < self.label_count else "")
        # The CSS classes keep a notebook from typesetting a name that has dollar signs.
        return (
            f'<p>{caption}</p><table class="tex2jax_ignore mathjax_ignore">'
            f"<tr><th></th>{header}</tr>{body}</table>"
        )


def format_summary(row_description: str, point_count: int, notes: Sequence[str]) -> str:
    suffix = f" ({'; '.join(notes)})" if notes else ""
    return f"{row_description} on {format_count(point_count, 'point')}{suffix}"


def _freeze_array(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _unpack_concepts(
    concepts: Any,
) -> tuple[Matrix, Sequence[Any] | None, Sequence[Any] | None]:
    """Return the matrix of `concepts`, with its row names and column names or None."""
    if isinstance(concepts, ConceptClass):
        return concepts.stored_matrix, concepts.given_row_names, concepts.given_column_names
    if isinstance(concepts, SparseMatrix) or hasattr(concepts, "tocoo"):
        return convert_to_sparse(concepts), None, None
    if isinstance(concepts, np.ndarray):
        return convert_to_matrix(concepts), None, None
    if hasattr(concepts, "columns") and hasattr(concepts, "to_numpy"):
        return (
            convert_to_matrix(concepts.to_numpy()),
            getattr(concepts, "index", None),
            concepts.columns,
        )
    if isinstance(concepts, str | bytes) or not isinstance(concepts, Iterable):
        raise BadInput(
            f"concepts must be a collection of rows, got {type(concepts).__name__}: "
            "use read_class to read a file"
        )
    row_names = None
    if isinstance(concepts, Mapping):
        row_names, concepts = list(concepts), concepts.values()
    rows = list(concepts)
    matrix: Matrix
    # The literal {} is a dict, but among sets it is meant as the empty set.
    if rows and all(isinstance(row, Set) or (isinstance(row, dict) and not row) for row in rows):
        matrix, column_names = create_incidence_matrix(rows)
    else:
        matrix, column_names = convert_to_matrix(rows), None
    if isinstance(concepts, set | frozenset):  # Their order changes from run to run.
        ones = convert_to_sparse(matrix)
        # This is the order of the bit strings.
        order = sorted(range(len(ones)), key=lambda row: (-ones.get_row(row)).tolist())
        matrix = take_rows(matrix, order)
    return matrix, row_names, column_names
