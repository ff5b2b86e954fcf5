"""Counting the rows that each pair of columns shares, several times faster than BLAS does."""

import numpy as np

from satclass.measures.bitset import pack_words
from satclass.util.jit import bit_count, compile_kernel


def count_cooccurrences(matrix: np.ndarray) -> np.ndarray:
    """Return, for each pair of columns, the number of rows that have 1 in both."""
    arguments = pack_words(matrix.T), np.zeros((matrix.shape[1],) * 2, np.int64)
    compile_kernel(_fill_counts, arguments)(*arguments)
    return arguments[1]


def _fill_counts(columns: np.ndarray, counts: np.ndarray) -> None:
    for first in range(len(columns)):
        for second in range(first + 1):
            count = 0
            for word in range(columns.shape[1]):
                count += bit_count(columns[first, word] & columns[second, word])
            counts[first, second] = counts[second, first] = count
