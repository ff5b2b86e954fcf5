"""Rows of a 0/1 matrix as sets of bits. Column i is bit i."""

from collections.abc import Iterator

import numpy as np

_MAX_STRIDED_CELLS = 2**18


def pack_words(matrix: np.ndarray) -> np.ndarray:
    """Return each row as 64-bit words."""
    if matrix.size > _MAX_STRIDED_CELLS and matrix.flags.f_contiguous and matrix.itemsize == 1:
        return _pack_transposed(matrix.T.view(np.uint8))
    packed = np.zeros((len(matrix), 8 * max(1, -(-matrix.shape[1] // 64))), np.uint8)
    packed[:, : -(-matrix.shape[1] // 8)] = np.packbits(matrix, axis=1, bitorder="little")
    return packed.view("<i8")


def _pack_transposed(matrix: np.ndarray) -> np.ndarray:
    """Return each column as 64-bit words. It reads whole rows, which `packbits` would not."""
    packed = np.zeros((8 * -(-len(matrix) // 64), matrix.shape[1]), np.uint8)
    for bit in range(8):
        rows = matrix[bit::8]
        packed[: len(rows)] |= rows * np.uint8(1 << bit)
    return packed.T.copy().view("<i8")


def pack_integers(matrix: np.ndarray) -> list[int]:
    """Return each row as one integer."""
    packed = pack_words(matrix)
    if packed.shape[1] == 1:
        return packed.view("<u8").ravel().tolist()
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def iterate_bits(bits: int) -> Iterator[int]:
    """Yield the indices of the set bits in ascending order."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def find_distinct_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first index of each distinct row, and each row's index in that array."""
    packed = pack_words(matrix)
    keys = packed if packed.shape[1] == 1 else packed.view(f"V{8 * packed.shape[1]}")
    return np.unique(keys.ravel(), return_index=True, return_inverse=True)[1:]
