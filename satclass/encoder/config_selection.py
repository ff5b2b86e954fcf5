"""Selection of the reductions, the representation, the lazy measures and symmetry breaking."""

from collections import defaultdict
from dataclasses import replace
from itertools import count

from satclass.checker.satisfiability import is_satisfiable
from satclass.encoder import tuning
from satclass.encoder.config import ENCODINGS, EncodingConfig
from satclass.encoder.constraint_encoder import needs_evaluator
from satclass.encoder.constraints.optional import get_optional_constraint
from satclass.encoder.order_encoding import list_atom_clauses, list_atoms, list_conflicting_atoms
from satclass.encoder.reductions import ELUDER_SEQUENCE, REDUCTIONS, apply_reduction
from satclass.encoder.representations.reference import get_reference_bounds
from satclass.encoder.size_estimate import (
    count_matrix_rows,
    estimate_matrix_literals,
    estimate_size,
)
from satclass.encoder.sparsest_subcube import get_max_shattered_count, relax_to_subcube
from satclass.encoder.symmetry_breaking.generators import is_symmetry, list_adjacent_generators
from satclass.encoder.symmetry_breaking.lex_leader import (
    SymmetryBreakingConfig,
    create_sunflower_config,
    select_lex_leader,
)
from satclass.errors import TooLarge, create_unknown_name_error
from satclass.model.conditions import CONCEPTS, TSMIN
from satclass.model.question import Question, SolverOptions
from satclass.symmetry.subcubes import MAX_FORMULA_POINTS


def select_config(
    question: Question, solver_options: SolverOptions, *, lazily: bool = True
) -> EncodingConfig:
    if solver_options.encoding not in ("auto", *ENCODINGS):
        raise create_unknown_name_error("encoding", solver_options.encoding, ("auto", *ENCODINGS))
    if not 1 <= question.point_count <= MAX_FORMULA_POINTS:
        point_count = question.point_count or "any"
        raise TooLarge(f"a formula can have at most {MAX_FORMULA_POINTS} points, got {point_count}")
    names = [name for name in REDUCTIONS if name != ELUDER_SEQUENCE]
    if solver_options.encoding in ("auto", "matrix") and apply_reduction(question, ELUDER_SEQUENCE):
        names, solver_options = (
            [ELUDER_SEQUENCE],
            replace(solver_options, encoding="matrix", breaking=False),
        )
    reductions: tuple[str, ...] = ()
    for name in names:
        if reduced := apply_reduction(question, name):
            question, reductions = reduced, (*reductions, name)
    encodings = (
        _list_encodings(question)
        if solver_options.encoding == "auto"
        else [solver_options.encoding]
    )
    relations = _select_relations(question) if solver_options.relations else ()
    configs = [EncodingConfig(encoding, reductions, relations=relations) for encoding in encodings]
    configs = [_select_lazy_measures(question, config) if lazily else config for config in configs]
    config = (
        configs[0]
        if len(configs) == 1
        else min(configs, key=lambda config: _estimate_cost(question, config))
    )
    config = _select_direct_atoms(question, config)
    breaks_symmetries = (
        config.encoding != "paper" if solver_options.breaking is None else solver_options.breaking
    )
    return (
        replace(config, symmetry_breaking=_select_symmetry_breaking(question, config.encoding))
        if breaks_symmetries
        else config
    )


def select_subcube_config(question: Question, config: EncodingConfig) -> EncodingConfig | None:
    """Return a config for the sparsest subcube, if that relaxation of `config` may be refutable."""
    breaking = config.symmetry_breaking
    if not (breaking and (breaking.smallest_levels or breaking.petals)):
        return None
    question, max_vcd = config.reduce(question), breaking.level - 1
    min_tsmin = question.get_lower_bound(TSMIN)
    level = min(min_tsmin - max_vcd - 1, max_vcd)
    if level < 1 or min_tsmin > question.point_count:
        return None
    relaxed_question = relax_to_subcube(question, level)
    if get_max_shattered_count(relaxed_question, level) > tuning.MAX_RELAXED_SHATTERED_SETS:
        return None
    # With so few shattered sets the class is close to vcd - 1, so the order is one level lower.
    breaking = create_sunflower_config(relaxed_question, max_vcd)
    return EncodingConfig("lattice", config.reductions, breaking, subcube_level=level)


def _select_relations(question: Question) -> tuple[str, ...]:
    """A relation helps only if its smaller measure is bounded below, and its larger one above."""
    pairs = list_conflicting_atoms(question)
    if question.is_linear and all(first.measure == second.measure for first, second in pairs):
        return ()
    return tuple(dict.fromkeys(f"{first.measure}<={second.measure}" for first, second in pairs))


def _list_encodings(question: Question) -> list[str]:
    if question.point_count <= tuning.MAX_SMALL_LATTICE_POINTS:
        return ["lattice" if question.group.is_trivial else "orbits"]
    has_concept_bound = question.get_upper_bound(CONCEPTS) is not None
    has_concept_bound &= not question.needs_cover
    return ["lattice"] * question.group.is_trivial + ["orbits"] + ["matrix"] * has_concept_bound


def _estimate_cost(question: Question, config: EncodingConfig) -> float:
    """Memory, as a stand-in for time. A matrix states a group poorly, so it is a last resort."""
    size = estimate_size(question, config).byte_count
    if config.encoding == "matrix" and not question.group.is_trivial:
        return max(size, tuning.MAX_PREFERRED_FORMULA_BYTES)
    is_small_lattice = config.encoding == "lattice" and size < tuning.MAX_PREFERRED_FORMULA_BYTES
    return size / tuning.LATTICE_PREFERENCE_FACTOR if is_small_lattice else size


def _select_lazy_measures(question: Question, config: EncodingConfig) -> EncodingConfig:
    if config.encoding != "matrix":
        return config
    row_count = count_matrix_rows(question, config)
    lazy = [
        str(atom.measure)
        for atom in list_atoms(question)
        if not atom.positive
        and atom.measure.spec.monotone_in_points
        and not needs_evaluator(atom)
        and estimate_matrix_literals(atom, question.point_count, row_count)
        > tuning.MAX_EAGER_LITERALS
    ]
    return replace(config, lazy=tuple(dict.fromkeys(lazy)))


def _select_direct_atoms(question: Question, config: EncodingConfig) -> EncodingConfig:
    """Use optional constraints for as long as they add little to the size of the formula."""
    atoms = list(filter(get_optional_constraint, list_atoms(question)))
    if not atoms or config.encoding == "paper":
        return config
    if config.relations and _is_refuted_by_relations(question):
        return config
    max_bytes = estimate_size(question, config).byte_count
    max_bytes += tuning.MAX_OPTIONAL_LITERALS * tuning.BYTES_PER_LITERAL
    for atom in atoms:
        larger = replace(config, direct=(*config.direct, str(atom)))
        if estimate_size(question, larger).byte_count <= max_bytes:
            config = larger
    return config


def _is_refuted_by_relations(question: Question) -> bool:
    """Return whether the conditions contradict the relations, whatever the atoms mean."""
    variables: dict[object, int] = defaultdict(count(1).__next__)
    clauses = [[variables[atom] for atom in clause] for clause in list_atom_clauses(question)]
    clauses += [[-variables[atom] for atom in pair] for pair in list_conflicting_atoms(question)]
    return not is_satisfiable(clauses)


def _select_symmetry_breaking(question: Question, encoding: str) -> SymmetryBreakingConfig | None:
    if encoding not in ("paper", "matrix"):
        return select_lex_leader(question, encoding)
    if not question.group.is_trivial:
        return None
    if encoding == "paper":
        has_sets = get_reference_bounds(question)[0] < question.point_count
        return select_lex_leader(question, encoding) if has_sets else None
    generators = list_adjacent_generators(question.point_count)
    symmetries = tuple(generator for generator in generators if is_symmetry(question, generator))
    return SymmetryBreakingConfig(1, 1, symmetries) if symmetries else None
