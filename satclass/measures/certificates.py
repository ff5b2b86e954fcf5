"""Checking certificates, and the parts that several measures' certificates share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from satclass.checker import CheckError
from satclass.checker.registry import derive_bound
from satclass.errors import CheckFailed
from satclass.measures.reduced_matrix import Sample
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.model.matrix_conversion import take_columns
from satclass.model.sparse_matrix import SparseMatrix

#: JSON data with the row and column names of the class. See docs/measures.md.
Certificate = dict[str, Any]
_MAX_LISTED_NAMES = 12


class _SparseRows(Mapping[str, list[int]]):
    """The indices of the points with label 1, by concept name. Each list is built on request."""

    def __init__(self, names: Sequence[str], matrix: SparseMatrix) -> None:
        self._indices, self._matrix = dict(zip(names, range(len(names)), strict=True)), matrix

    def __getitem__(self, name: str) -> list[int]:
        return self._matrix.get_row(self._indices[name]).tolist()

    def __iter__(self) -> Iterator[str]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)


def check_certificate(
    concepts: ConceptClass,
    ref: MeasureRef,
    certificate: Certificate,
    bound: int,
    accepts_sparse: bool = False,
) -> None:
    """Raise CheckFailed unless the checker derives exactly `bound` from `certificate`."""
    rows: Mapping[str, Any]
    if accepts_sparse and concepts.sparse is not None:
        rows = _SparseRows(concepts.row_names, concepts.sparse)
    else:
        rows = dict(zip(concepts.row_names, concepts.rows, strict=True))
    try:
        derived_bound = derive_bound(str(ref), rows, concepts.column_names, certificate)
    except CheckError as error:
        raise CheckFailed(f"the checker rejects the certificate of {ref}: {error}") from None
    if derived_bound != bound:
        raise CheckFailed(f"the certificate of {ref} proves {derived_bound}, expected {bound}")


def get_names(names: Sequence[str], indices: Iterable[int]) -> list[str]:
    return [names[index] for index in indices]


def format_names(names: Sequence[str], brackets: str = "{}") -> str:
    """Return `names` within `brackets`, abbreviated if there are many."""
    suffix = f", ... ({len(names)} in all)" if len(names) > _MAX_LISTED_NAMES else ""
    return brackets[0] + ", ".join(names[:_MAX_LISTED_NAMES]) + suffix + brackets[1]


def compare_with_sample(concepts: ConceptClass, sample: Sample) -> tuple[np.ndarray, int]:
    """Return where each row differs from `sample`, and the first row that is consistent with it."""
    columns = take_columns(concepts.stored_matrix, [point for point, _ in sample])
    differs = columns != [label for _, label in sample]
    return differs, int(differs.any(axis=1).argmin())
