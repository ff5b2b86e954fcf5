"""Checked witnesses, checked proofs and exact dimensions for finite concept classes.

Names are imported on first use, so that `import satclass` and `satclass --help` are fast. A public
name is listed twice: in `_NAMES_BY_MODULE` for run time, and in __init__.pyi for type checkers.
"""

from importlib import import_module

__version__ = "0.2.0"

_NAMES_BY_MODULE = {
    "classes": "families",
    "classes.isomorphism": "automorphisms canonical isomorphic",
    "classes.operations": "closure dual product restrict union",
    "decoder.record": "Record",
    "errors": "BadInput CheckFailed SatclassError SolverError TooLarge",
    "io.read": "read_class read_table",
    "io.write": "write_class",
    "measures": "Measurement measure",
    "measures.values": (
        "corners degeneracy dual_vcd edim hollow_star ldim lsc max_degree min_degree min_sdim mq "
        "nctd patterns positive_nctd projected_rtd rtd sdim sdl strong_vcd td tdim tsmin usc vcd "
        "xtd"
    ),
    "measures.constructions": "lemma4_order lemma4_teacher teaching_bound star_or_threshold",
    "measures.ranks.embedding": "check_embedding",
    "measures.ranks.sigma_rank": "eluder_bound sigma_rank",
    "measures.real_valued": "measure_scaled scale_steps",
    "model.concept_class": "ConceptClass",
    "model.construction": "Construction",
    "model.function_class": "FunctionClass",
    "model.measure_registry": "register_measure",
    "reports.group_search_table": "hunted",
    "reports.relations": "relations",
    "reports.show": "show",
    "reports.tables": "table",
    "runner.bundle": "bundle",
    "runner.cover": "amplify cover",
    "runner.exchange": "decode encode",
    "runner.experiment": "run",
    "runner.group_search.api": "hunt",
    "runner.search": "search",
    "runner.census.api": "census",
    "runner.check": "check",
    "reports.measure_table": "measure_table",
    "runner.verify": "verify",
}
_MODULE_BY_NAME = {
    name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()
}

__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> object:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_MODULE_BY_NAME[name]}")
    if hasattr(module, name):
        return getattr(module, name)
    return import_module(f"{module.__name__}.{name}")


def __dir__() -> list[str]:
    return __all__
