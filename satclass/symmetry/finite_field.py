"""Finite fields. The base-p digits of an element are the coefficients of a polynomial."""

from functools import cache
from itertools import accumulate

import numpy as np

from satclass.errors import BadInput


@cache
def create_field_tables(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the addition and multiplication tables of GF(`order`). Do not modify them."""
    prime = next((divisor for divisor in range(2, order + 1) if order % divisor == 0), 2)
    weights = prime ** np.arange(max(1, round(np.log(order) / np.log(prime))))
    if weights[-1] * prime != order:
        raise BadInput(f"order must be a prime power, got {order}")
    digits = np.arange(order)[:, None] // weights % prime

    def create_product_table(overflow: np.ndarray) -> np.ndarray:
        times_x = np.vstack([np.eye(len(weights), dtype=int)[1:], overflow])
        shifted = [digits @ np.linalg.matrix_power(times_x, k) for k in range(len(weights))]
        return np.tensordot(digits, shifted, 1) % prime @ weights

    tables = map(create_product_table, digits)
    without_zero_divisors = next(table for table in tables if table[1:, 1:].all())
    return (digits[:, None] + digits) % prime @ weights, without_zero_divisors


def list_primitive_powers(order: int) -> list[int]:
    """Return w^0, ..., w^(order - 2) for the first primitive element w of GF(`order`)."""
    products = create_field_tables(order)[1].tolist()
    sequences = (
        list(accumulate([base] * (order - 2), lambda a, b: products[a][b], initial=1))
        for base in range(1, order)
    )
    return next(powers for powers in sequences if len(set(powers)) == order - 1)
