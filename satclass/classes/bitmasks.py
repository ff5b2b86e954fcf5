"""Sets of points as Python integers, for the families that are enumerated. Bit i is point i + 1."""

from collections.abc import Iterable

import numpy as np

from satclass.model.matrix_conversion import require_size


def pack_mask(labels: np.ndarray) -> int:
    return int.from_bytes(np.packbits(labels, bitorder="little").tobytes(), "little")


def unpack_masks(masks: Iterable[int], point_count: int) -> np.ndarray:
    """Return the 0/1 matrix with a row for each of `masks`."""
    byte_count = (point_count + 7) // 8
    rows = [mask.to_bytes(byte_count, "little") for mask in masks]
    require_size(len(rows), point_count)
    packed = np.frombuffer(b"".join(rows), dtype=np.uint8).reshape(len(rows), byte_count)
    return np.unpackbits(packed, axis=1, count=point_count, bitorder="little")
