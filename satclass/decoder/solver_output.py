"""Parsing of the output of an external solver."""

import re

import numpy as np

from satclass.errors import BadInput


def parse_solver_output(text: str, variable_count: int) -> np.ndarray | None:
    """Return the model in `text`, indexed by variable, or None if the status is unsatisfiable.

    Reads the competitions' "s" and "v" lines, MiniSat's result file, and the "x12 1" lines of the
    solution files of HiGHS, SCIP, CBC and Gurobi.
    """
    text = re.sub(r"(?m)^c\b.*", "", text.lower())
    literal_lines = re.findall(r"(?m)^(?:v )?((?:[ \t]*-?x?\d{1,9}\b)+)[ \t\r]*$", text)
    named_values = re.findall(
        r"(?m)^[ \t]*(?:\d+[ \t]+)?x(\d{1,9})[ \t]+([-+]?\d[\d.]*(?:e[-+]?\d+)?)", text
    )
    if named_values:
        true_variables = [
            int(name) for name, value in named_values if re.match(r"\+?(1|0\.9|9\.9)", value)
        ]
    else:
        true_variables = [
            literal
            for literal in map(int, " ".join(literal_lines).replace("x", "").split())
            if literal > 0
        ]
    unsat_match = re.search(
        r"(?m)^(s )?unsat(isfiable)?\s*$|^infeasible\b|status\W+infeasible\b", text
    )
    if unsat_match and not re.search(r"(?m)^(s )?sat(isfiable)?\s*$", text):
        return None
    if not true_variables:
        raise BadInput("the solver's output has neither a model nor an UNSATISFIABLE status")
    if max(true_variables) > variable_count:
        raise BadInput(
            f"the model names variable {max(true_variables)}, and the formula has {variable_count}"
        )
    model = np.zeros(variable_count + 1, dtype=bool)
    model[true_variables] = True
    return model
