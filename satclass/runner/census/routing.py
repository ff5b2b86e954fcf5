"""The rule by which `search` leaves the solver for a census. It never depends on the clock."""

from satclass.encoder.config_selection import select_config
from satclass.encoder.constraint_encoder import needs_evaluator
from satclass.encoder.order_encoding import list_atoms
from satclass.model.conditions import list_measures
from satclass.model.question import Question, SolverOptions
from satclass.runner.census import tuning
from satclass.runner.census.batch import has_kernel

#: The value of --encoding that forces a census.
CENSUS = "census"


def may_select_census(question: Question, solver_options: SolverOptions) -> bool:
    """Return whether the user left the method open, and a census could answer `question`."""
    return (
        solver_options.encoding == solver_options.solver == "auto"
        and question.point_count in tuning.AUTOMATIC_POINT_COUNTS
        and question.group.is_trivial
        and not question.needs_cover
    )


def get_probe_budget(question: Question, solver_options: SolverOptions) -> int | None:
    """Return the solver's conflicts before a census takes over, or None if it never does.

    A formula that states the question completely is left to the solver, which gives a proof.
    """
    if not may_select_census(question, solver_options):
        return None
    config = select_config(question, solver_options)
    evaluated = [
        atom.measure
        for atom in list_atoms(config.reduce(question))
        if needs_evaluator(atom) and str(atom) not in config.direct
    ]
    evaluated += [item for item in list_measures(*question.filters) if item.declaration]
    if not evaluated:
        return None
    if all(item.spec.monotone for item in evaluated) and not all(map(has_kernel, evaluated)):
        return tuning.MONOTONE_PROBE_CONFLICTS
    return tuning.PROBE_CONFLICTS
