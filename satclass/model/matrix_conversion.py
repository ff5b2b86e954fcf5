"""Conversion of Python objects to a 0/1 matrix with row and column names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from satclass.errors import BadInput, TooLarge
from satclass.model.sparse_matrix import SparseMatrix

Matrix = np.ndarray | SparseMatrix

MAX_CONCEPTS = MAX_POINTS = 2**21
MAX_LABELS = 2**28
#: Within MAX_LABELS, a class is stored sparsely from this size on, up to this fraction of ones. On
#: fewer points it may be a product, which only the dense measures detect.
MIN_SPARSE_LABELS, MIN_SPARSE_POINTS, MAX_SPARSE_DENSITY = 2**20, 1025, 0.02
#: In a set of points, a larger integer is a name rather than a position.
_MAX_POSITION = 10_000
_LABEL_VALUES = {0: 0, 1: 1, -1: -1, "0": 0, "1": 1}
_EMPTY_CLASS_MESSAGE = "a class needs at least one concept and one point"


def require_size(concept_count: int, point_count: int) -> None:
    """Raise TooLarge if a dense matrix of this shape would exceed the size limits."""
    require_sparse_size(concept_count, point_count)
    if concept_count * point_count > MAX_LABELS:
        raise TooLarge(
            f"the class is too large for a dense matrix: {concept_count:,} x {point_count:,} "
            f"exceeds the limit of {MAX_LABELS:,} labels"
        )


def require_sparse_size(concept_count: int, point_count: int) -> None:
    """Raise TooLarge if a class of this shape would exceed the size limits in any storage."""
    if concept_count > MAX_CONCEPTS or point_count > MAX_POINTS:
        raise TooLarge(
            f"the class is too large: the limits are {MAX_CONCEPTS:,} concepts and "
            f"{MAX_POINTS:,} points"
        )


def should_store_sparsely(matrix: Matrix) -> bool:
    row_count, point_count = matrix.shape
    if (label_count := row_count * point_count) > MAX_LABELS:
        return True
    if label_count < MIN_SPARSE_LABELS or point_count < MIN_SPARSE_POINTS:
        return False
    one_count = np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else len(matrix.indices)
    return bool(one_count <= MAX_SPARSE_DENSITY * label_count)


def convert_to_dense(matrix: Any) -> np.ndarray:
    """Return an array, a SparseMatrix or a scipy.sparse matrix as an array, or raise TooLarge."""
    if isinstance(matrix, np.ndarray):
        return matrix
    require_size(*matrix.shape)
    return matrix.to_dense() if isinstance(matrix, SparseMatrix) else matrix.toarray()


def convert_to_sparse(matrix: Any) -> SparseMatrix:
    """Return an array of labels, a SparseMatrix or a scipy.sparse matrix as a SparseMatrix."""
    if isinstance(matrix, SparseMatrix):
        return matrix
    if isinstance(matrix, np.ndarray):
        return SparseMatrix.from_dense(matrix)
    if matrix.ndim != 2:
        raise BadInput(f"the array of a class must have 2 dimensions, got {matrix.ndim}")
    require_sparse_size(*matrix.shape)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    for index in np.flatnonzero(entries.data != 1)[:1]:
        raise _create_label_error(entries.row[index], entries.col[index])
    return SparseMatrix.from_pairs(entries.row, entries.col, entries.shape)


def list_distinct_rows(matrix: Matrix) -> list[int]:
    """Return the first index of each distinct row, in ascending order."""
    if 0 in matrix.shape:
        raise BadInput(_EMPTY_CLASS_MESSAGE)
    keys = matrix.iterate_row_keys() if isinstance(matrix, SparseMatrix) else pack_rows(matrix)
    first_indices: dict[bytes, int] = {}
    for index, key in enumerate(keys):
        first_indices.setdefault(key, index)
    return list(first_indices.values())


def take_rows(matrix: Matrix, rows: Sequence[int]) -> Matrix:
    return matrix.take_rows(rows) if isinstance(matrix, SparseMatrix) else matrix.take(rows, axis=0)


def take_columns(matrix: Matrix, columns: Sequence[int]) -> np.ndarray:
    """Return a few columns as a dense matrix."""
    if isinstance(matrix, SparseMatrix):
        return matrix.T.take_rows(columns).to_dense().T
    return matrix[:, columns]


def pack_rows(matrix: np.ndarray) -> list[bytes]:
    """Return each row packed into bytes, which sort in the same order as the rows."""
    packed = np.ascontiguousarray(np.packbits(matrix, axis=1))
    return packed.view(f"V{packed.shape[1]}").ravel().tolist()


def convert_to_matrix(rows: Sequence[Any] | np.ndarray) -> np.ndarray:
    """Return bit strings, or rows of 0/1 or of -1/+1, as a uint8 matrix."""
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf":
        if rows.ndim != 2:
            raise BadInput(f"the array of a class must have 2 dimensions, got {rows.ndim}")
        return _convert_numbers(np.asarray(rows))
    rows = rows.tolist() if isinstance(rows, np.ndarray) else rows
    if not isinstance(rows, Sequence) or not rows:
        raise BadInput(_EMPTY_CLASS_MESSAGE)
    if all(isinstance(row, str) for row in rows):
        _require_rectangle(rows)
        characters = np.frombuffer("".join(rows).encode("ascii", "replace"), dtype=np.uint8)
        return _convert_numbers(characters.reshape(len(rows), -1) - np.uint8(ord("0")))
    values = [_parse_labels(row, row_number) for row_number, row in enumerate(rows, 1)]
    _require_rectangle(values)
    return _convert_numbers(np.array(values, dtype=np.int8))


def _parse_labels(row: Any, row_number: int) -> list[int]:
    if isinstance(row, set | frozenset | dict) or not isinstance(row, Iterable):
        raise BadInput(f"row {row_number} must be a sequence of labels, got {type(row).__name__}")
    try:
        return [_LABEL_VALUES[label] for label in row]
    except (KeyError, TypeError):
        raise BadInput(f"row {row_number} has a label other than 0 and 1") from None


def _require_rectangle(rows: Sequence[Any]) -> None:
    column_count = len(rows[0])
    for row_number, row in enumerate(rows, 1):
        if len(row) != column_count:
            raise BadInput(f"row {row_number} has {len(row)} labels, and row 1 has {column_count}")
    if not column_count:
        raise BadInput(_EMPTY_CLASS_MESSAGE)


def _convert_numbers(values: np.ndarray) -> np.ndarray:
    if not values.size:
        raise BadInput(_EMPTY_CLASS_MESSAGE)
    require_size(*values.shape)
    if values.dtype == np.uint8 and values.max() <= 1:
        return values
    ones, zeros = values == 1, values == 0
    is_invalid = ~(ones | (zeros if zeros.any() else values == -1))
    if is_invalid.any():
        raise _create_label_error(*np.argwhere(is_invalid)[0])
    return ones.view(np.uint8)


def _create_label_error(row: int, column: int) -> BadInput:
    return BadInput(f"row {row + 1} has a label other than 0 and 1, in column {column + 1}")


def create_incidence_matrix(
    sets: Iterable[Iterable[Any]], points: Iterable[Any] | None = None
) -> tuple[Matrix, list[str] | None]:
    """Return a row for each set, and the column names, or None if they are 1, 2, ..."""
    members = [[str(point) for point in point_set] for point_set in sets]
    used_names = set().union(*members)
    names = _infer_domain(used_names) if points is None else [str(point) for point in points]
    column_indices = {name: index for index, name in enumerate(names)}
    if missing := used_names - column_indices.keys():
        raise BadInput(f"a set contains {min(missing)!r}, which is not in points")
    if not members or not names:
        raise BadInput(_EMPTY_CLASS_MESSAGE)
    require_sparse_size(len(members), len(names))
    rows = [[column_indices[point] for point in point_set] for point_set in members]
    matrix: Matrix
    if len(rows) * len(names) >= MIN_SPARSE_LABELS:
        matrix = SparseMatrix.from_lists(rows, len(names))
    else:
        matrix = np.zeros((len(rows), len(names)), np.uint8)
        matrix.put([i * len(names) + point for i, row in enumerate(rows) for point in row], 1)
    has_default_names = all(name == str(index) for index, name in enumerate(names, 1))
    return matrix, None if has_default_names else names


def _infer_domain(used_names: set[str]) -> list[str]:
    """Return the points. Small integers are positions, so the gaps between them are points too."""
    are_positions = all(re.fullmatch("0|[1-9][0-9]{0,4}", name) for name in used_names)
    if are_positions and (max_position := max(map(int, used_names), default=0)) <= _MAX_POSITION:
        return [str(point) for point in range("0" not in used_names, max_position + 1)]
    return sort_naturally(used_names)


def sort_naturally(names: Iterable[str]) -> list[str]:
    """Return `names` sorted with numbers compared by value: x2 before x10."""
    digits = re.compile("[0-9]+")
    return sorted(names, key=lambda name: (digits.sub(lambda run: run[0].zfill(24), name), name))


def make_names_unique(
    names: Iterable[Any] | None, expected_count: int, axis_name: str
) -> list[str] | None:
    """Return distinct names: an empty name becomes its position, and a second "a" "a (2)"."""
    if names is None:
        return None
    texts = [str(name) or str(index) for index, name in enumerate(names, 1)]
    if len(texts) != expected_count:
        raise BadInput(f"{axis_name}_names must have {expected_count} entries, got {len(texts)}")
    unique_names = set(texts)
    if len(unique_names) < expected_count:
        occurrence_counts: Counter[str] = Counter()
        for index, text in enumerate(texts):
            occurrence_counts[text] += 1
            if occurrence_counts[text] > 1:
                while f"{text} ({occurrence_counts[text]})" in unique_names:
                    occurrence_counts[text] += 1
                texts[index] = f"{text} ({occurrence_counts[text]})"
    return texts
