"""The independent checker, which recomputes every claim from the definitions.

It imports only the standard library, so a copy of this directory runs anywhere. It is a deliberate
second implementation, optimized for readability.
"""

from .errors import CheckError
from .proofs import check_drup, check_lrat
from .registry import compute_value
from .witness import check_witness, evaluate_condition

__all__ = [
    "CheckError",
    "check_drup",
    "check_lrat",
    "check_witness",
    "compute_value",
    "evaluate_condition",
]
