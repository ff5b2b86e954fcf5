"""Classes of Boolean functions. The points are the assignments, in binary order, with x1 first."""

from itertools import combinations, product
from math import comb

import numpy as np

from satclass.classes.bitmasks import pack_mask, unpack_masks
from satclass.classes.limits import MAX_DECISION_LIST_VARIABLES, MAX_WIDE_DECISION_LIST_VARIABLES
from satclass.errors import BadInput, TooLarge
from satclass.model.concept_class import ConceptClass
from satclass.model.matrix_conversion import MAX_POINTS, require_size


def monotone_monomials(variables: int, max_literals: int | None = None) -> ConceptClass:
    """The conjunctions of variables, without negation, on all assignments.

    The empty conjunction is the constant 1. The constant 0 is not in the class.

    Args:
        variables: The number of Boolean variables.
        max_literals: The maximum number of variables in a conjunction. None is no limit.

    Returns:
        Concepts named "true", "x1", "x1&x2" and so on, on 2^variables points.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> monotone_monomials(2).rows
    ['1111', '0011', '0101', '0001']
    """
    max_literals = variables if max_literals is None else max_literals
    _validate_arguments(variables, max_literals, MAX_POINTS.bit_length() - 1)
    sizes = range(min(max_literals, variables) + 1)
    require_size(sum(comb(variables, size) for size in sizes), 2**variables)
    values = _tabulate_variables(variables)
    terms = [list(term) for size in sizes for term in combinations(range(variables), size)]
    names = ["&".join(f"x{index + 1}" for index in term) or "true" for term in terms]
    matrix = np.array([values[term].all(axis=0) for term in terms])
    return ConceptClass(matrix, names, _list_assignments(variables))


def decision_lists(variables: int, max_literals: int = 1) -> ConceptClass:
    """Rivest's k-decision lists, of any length, on all assignments; k is MAX_LITERALS.

    A list gives the label of its first rule whose conjunction of at most k literals is true. It
    ends with a default label.

    Args:
        variables: The number of Boolean variables.
        max_literals: The maximum number of literals in a rule.

    Returns:
        The distinct functions, including both constants, on 2^variables points.

    Raises:
        BadInput: An argument is out of range.
        TooLarge: The class exceeds the size limits.

    >>> decision_lists(3).matrix.shape
    (96, 8)
    """
    max_variables = (
        MAX_WIDE_DECISION_LIST_VARIABLES if max_literals > 1 else MAX_DECISION_LIST_VARIABLES
    )
    _validate_arguments(variables, max_literals, max_variables)
    values, size = _tabulate_variables(variables), min(max_literals, variables)
    # A shorter conjunction is equivalent to consecutive rules with `size` literals.
    terms = [
        pack_mask(np.equal(values[list(indices)].T, signs).all(axis=1))
        for indices in combinations(range(variables), size)
        for signs in product((False, True), repeat=size)
    ]
    queue = [0, (1 << 2**variables) - 1]
    masks = set(queue)
    for tail in queue:
        new_masks = ({tail | term for term in terms} | {tail & ~term for term in terms}) - masks
        masks |= new_masks
        queue += new_masks
    matrix = unpack_masks(sorted(masks), 2**variables)
    return ConceptClass(matrix, column_names=_list_assignments(variables))


def _validate_arguments(variables: int, max_literals: int, max_variables: int) -> None:
    if variables < 1:
        raise BadInput(f"variables must be >= 1, got {variables}")
    if max_literals < 0:
        raise BadInput(f"max_literals must be >= 0, got {max_literals}")
    if variables > max_variables:
        raise TooLarge(f"variables must be <= {max_variables} for {max_literals=}, got {variables}")


def _tabulate_variables(variable_count: int) -> np.ndarray:
    """Return a row for each variable, with its value in each assignment."""
    return np.indices((2,) * variable_count, dtype=np.uint8).reshape(variable_count, -1) == 1


def _list_assignments(variable_count: int) -> list[str]:
    return [format(code, f"0{variable_count}b") for code in range(2**variable_count)]
