"""Tables of the groups that `hunt` has searched."""

from collections.abc import Iterable
from pathlib import Path

from satclass.errors import BadInput
from satclass.reports.tables import Cells, render_table
from satclass.runner.group_search.state import VERDICTS, GroupSearchState, Trial
from satclass.symmetry.group import MAX_LISTED_ORDER

CAVEAT = (
    "A group that is ruled out has no invariant class, as reported by presolve or a solver "
    "without a proof."
)


def hunted(directory: str | Path, format: str = "markdown", each: bool = False) -> str:
    """Return a table of the checkpoints that `hunt` wrote.

    Args:
        directory: The `out` directory of `hunt`.
        format: "markdown", "latex" or "csv".
        each: Give one row for each group instead of one for each question.

    Returns:
        The rendered table.

    Raises:
        BadInput: `directory` has no checkpoint, or `format` is unknown.

    >>> print(hunted("results", format="csv"))  # doctest: +SKIP
    """
    if not (states := GroupSearchState.load_all(Path(directory))):
        raise BadInput(f"no hunt has been run with --out {directory}")
    states = [state for state in states if state.completed_trials]
    states.sort(key=lambda state: (_format_conditions(state), state.question.point_count))
    return render_table(tabulate_groups(states) if each else tabulate_questions(states), format)


def tabulate_questions(states: Iterable[GroupSearchState]) -> Cells:
    cells = [["conditions", "points", "groups", "transitive", "orders", *VERDICTS, "seconds"]]
    for state in states:
        trials = sorted(state.completed_trials, key=lambda trial: trial.candidate.order)
        transitive_count = sum(len(trial.candidate.orbit_sizes) == 1 for trial in trials)
        orders = f"{_format_order(trials[0])} to {_format_order(trials[-1])}" if trials else ""
        row = [
            _format_conditions(state),
            state.question.point_count,
            len(trials),
            transitive_count,
            orders,
        ]
        cells.append(
            list(map(str, [*row, *state.count_verdicts().values(), round(state.cpu_seconds)]))
        )
    return cells


def tabulate_groups(states: Iterable[GroupSearchState]) -> Cells:
    cells = [["conditions", "points", "verdict", "effort", "order", "orbits", "generators"]]
    for state in states:
        for trial in sorted(
            state.completed_trials, key=lambda trial: VERDICTS.index(trial.verdict)
        ):
            row = [
                _format_conditions(state),
                state.question.point_count,
                trial.verdict,
                trial.budget_level,
            ]
            orbits = "+".join(map(str, trial.candidate.orbit_sizes))
            cells.append(
                list(map(str, [*row, _format_order(trial), orbits, trial.candidate.generators]))
            )
    return cells


def _format_conditions(state: GroupSearchState) -> str:
    return ", ".join(map(str, state.question.conditions))


def _format_order(trial: Trial) -> str:
    return "over " * (trial.candidate.order >= MAX_LISTED_ORDER) + str(trial.candidate.order)
