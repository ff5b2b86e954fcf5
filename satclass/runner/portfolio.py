"""The order in which methods are tried on one question. It never depends on the clock."""

import logging
from functools import partial
from pathlib import Path

from satclass.decoder.record import Record
from satclass.decoder.user_measures import check_declarations
from satclass.decoder.witness import create_witness_record
from satclass.encoder.config import EncodingConfig
from satclass.encoder.config_selection import select_config, select_subcube_config
from satclass.encoder.size_estimate import estimate_size
from satclass.model.question import Question, SolverOptions
from satclass.runner import tuning
from satclass.runner.census import routing
from satclass.runner.group_search.overgroups import find_under_overgroups
from satclass.runner.pipeline import find_sunflower_checkpoint, solve_question
from satclass.solvers import get_backend
from satclass.solvers.solve import DEFAULT_SOLVER, get_solver_name
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS

logger = logging.getLogger(__name__)


def decide(
    question: Question,
    solver_options: SolverOptions,
    directory: Path | None = None,
    conflict_budget: int | None = None,
) -> Record:
    """Return a witness or a refutation, unless `conflict_budget` is exhausted."""
    if solver_options.encoding == routing.CENSUS:
        from satclass.runner.census import answers

        start = Record(question, solver_options)
        return answers.solve_by_census(start, answers.create_plan(start))
    if question.has_any_points:
        from satclass.runner.any_points import decide_any_points

        decide_finite = partial(decide, directory=directory)
        return decide_any_points(question, solver_options, decide_finite, conflict_budget)
    check_declarations(question)
    is_auto = solver_options.encoding == "auto"
    if is_auto and question.point_count > tuning.GROUP_SEARCH_POINTS[-1]:
        from satclass.runner.any_points import find_construction

        record = find_construction(question, solver_options)
        if record is not None:
            logger.debug("method: product of known constructions")
            return record
    if solver_options.encoding == "representatives" or (
        is_auto and _needs_representatives(question)
    ):
        from satclass.runner.group_search.representatives import search_representatives

        logger.debug("method: orbit representatives")
        return search_representatives(question, solver_options, conflict_budget and 1)
    config = select_config(question, solver_options)
    if conflict_budget is None and get_solver_name(solver_options) == DEFAULT_SOLVER:
        if directory and (
            resumed_config := find_sunflower_checkpoint(question, config, solver_options, directory)
        ):
            return solve_question(question, solver_options, directory, config=resumed_config)
        if subcube_config := select_subcube_config(question, config):
            refute = partial(_refute_subcube, question, subcube_config, solver_options, directory)
            return solve_question(
                question, solver_options, directory, config=config, find_if_hard=refute
            )
    if get_backend(get_solver_name(solver_options)).supports_budget:
        if config.encoding == "orbits" and (
            pair := find_under_overgroups(question, solver_options)
        ):
            witness, group = pair
            logger.debug("witness found under the overgroup %s", group)
            return create_witness_record(question, solver_options, witness, found_under=str(group))
        if is_auto and conflict_budget is None and _is_group_search_suitable(question, config):
            return _solve_with_group_searches(question, config, solver_options, directory)
    if conflict_budget is None and (budget := routing.get_probe_budget(question, solver_options)):
        record = solve_question(question, solver_options, directory, budget, config)
        if record.settled:
            return record
        from satclass.runner.census import answers

        if plan := answers.create_automatic_plan(record):
            return answers.solve_by_census(record, plan)
    return solve_question(question, solver_options, directory, conflict_budget, config)


def _refute_subcube(
    question: Question,
    config: EncodingConfig,
    solver_options: SolverOptions,
    directory: Path | None,
) -> Record | None:
    logger.debug("method: the sparsest subcube of level %d", config.subcube_level)
    record = solve_question(question, solver_options, directory, config=config)
    return record if record.settled else None


def _needs_representatives(question: Question) -> bool:
    if question.needs_cover:
        return question.point_count > tuning.MAX_COVER_LATTICE_POINTS
    return question.point_count > MAX_FORMULA_POINTS and not question.group.is_trivial


def _is_group_search_suitable(question: Question, config: EncodingConfig) -> bool:
    is_unconstrained = question.group.is_trivial and not (question.contains or question.needs_cover)
    is_in_range = question.point_count in tuning.GROUP_SEARCH_POINTS
    return is_unconstrained and is_in_range and not config.is_triangular


def _solve_with_group_searches(
    question: Question,
    config: EncodingConfig,
    solver_options: SolverOptions,
    directory: Path | None,
) -> Record:
    """Try a few groups, the root budget if the formula is small, many groups, and then cubes."""
    from satclass.runner.group_search.scheduler import find_symmetric_class

    if question.point_count > tuning.GROUP_SEARCH_POINTS[0]:
        record = find_symmetric_class([question], solver_options, tuning.FIRST_GROUPS_WORK_SECONDS)
        if record is not None:
            return record
    search_groups = partial(_search_many_groups, question, solver_options)
    solve = partial(solve_question, question, solver_options, directory, config=config)
    literal_count = estimate_size(config.reduce(question), config).literal_count
    is_dense = config.symmetry_breaking and config.symmetry_breaking.petals
    max_literals = tuning.MAX_DENSE_FIRST_LITERALS if is_dense else tuning.MAX_DIRECT_FIRST_LITERALS
    if literal_count <= max_literals:
        return solve(find_if_hard=search_groups)
    record = search_groups()
    return solve() if record is None else record


def _search_many_groups(question: Question, solver_options: SolverOptions) -> Record | None:
    from satclass.runner.group_search.scheduler import find_symmetric_class

    extra_point_count = question.point_count - tuning.GROUP_SEARCH_POINTS[0]
    work_seconds = min(
        tuning.GROUP_SEARCH_FIRST_WORK_SECONDS
        * tuning.GROUP_SEARCH_WORK_GROWTH_PER_POINT**extra_point_count,
        tuning.GROUP_SEARCH_MAX_WORK_SECONDS,
    )
    logger.debug("method: group search with a budget of %g nominal seconds", work_seconds)
    return find_symmetric_class([question], solver_options, work_seconds)
