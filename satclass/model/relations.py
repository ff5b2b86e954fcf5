"""Proved inequalities between measures. The proofs are in encodings/relations.md."""

from functools import cache

from satclass.model.conditions import MeasureRef

#: (smaller, larger): for every class, the first measure is at most the second.
RELATIONS = (
    ("tsmin", "rtd"),
    ("rtd", "td"),
    ("nctd", "rtd"),
    ("td", "sdim"),
    ("vcd", "ldim"),
    ("vcd", "sdim"),
    ("vcd", "tdim"),
    ("ldim", "edim"),
    ("sdim", "edim"),
    ("tdim", "edim"),
    ("strong-vcd", "vcd"),
    ("strong-vcd", "degeneracy"),
    ("min-degree", "degeneracy"),
    ("min-degree", "tsmin"),
    ("degeneracy", "max-degree"),
    ("degeneracy", "rtd"),
    ("max-degree", "td"),
    ("td", "xtd"),
    ("xtd", "mq"),
    ("ldim", "mq"),
    ("mq", "edim"),
    ("rtd", "sdl"),
    ("sdl", "ldim"),
    ("vcd", "projected-rtd"),
    ("rtd", "projected-rtd"),
    ("projected-rtd", "ldim"),
    ("projected-rtd", "min-sdim"),
    ("nctd", "positive-nctd"),
    ("lsc", "usc"),
    ("vcd", "usc"),
    ("usc", "ldim"),
    ("usc", "min-sdim"),
    ("min-sdim", "sdim"),
    ("corners", "concepts"),
)


@cache
def _list_upper_bounds(name: str) -> frozenset[str]:
    direct = [larger for smaller, larger in RELATIONS if smaller == name]
    return frozenset({name}).union(*map(_list_upper_bounds, direct))


def is_at_most(smaller: MeasureRef, larger: MeasureRef) -> bool:
    """Return whether the relations imply smaller <= larger for every class.

    Those between measures that take a base hold at each base.
    """
    if smaller == larger:
        return True
    if smaller.declaration or larger.declaration or smaller.base != larger.base:
        return False
    return smaller.size == larger.size and larger.name in _list_upper_bounds(smaller.name)
