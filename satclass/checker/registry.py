"""The checker's definition and certificate check for each measure and property of a class."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from . import certificates, compression, definitions, one_inclusion, queries, stars
from .certificates import Certificate, NamedClass
from .definitions import Rows
from .errors import CheckError
from .sparse import SparseClass


class Definition(NamedTuple):
    """Both functions take the K of name-K, or the row of name@base, as their last argument."""

    compute_value: Callable[..., int] | None
    check_certificate: Callable[..., int] | None = None


DEFINITIONS: dict[str, Definition] = {
    "concepts": Definition(len),
    "vcd": Definition(definitions.compute_vcd, certificates.check_vcd),
    "dual-vcd": Definition(definitions.compute_dual_vcd, certificates.check_dual_vcd),
    "tsmin": Definition(definitions.compute_tsmin, certificates.check_tsmin),
    "td": Definition(definitions.compute_td, certificates.check_td),
    "rtd": Definition(definitions.compute_rtd, certificates.check_rtd),
    "nctd": Definition(definitions.compute_nctd, certificates.check_nctd),
    "edim": Definition(definitions.compute_edim, certificates.check_edim),
    "sdim": Definition(definitions.compute_sdim, certificates.check_sdim),
    "tdim": Definition(definitions.compute_tdim, certificates.check_tdim),
    "ldim": Definition(definitions.compute_ldim, certificates.check_ldim),
    "patterns": Definition(definitions.count_patterns, certificates.check_patterns),
    "lsc": Definition(compression.compute_lsc, compression.check_lsc),
    "usc": Definition(compression.compute_usc, compression.check_usc),
    "hollow-star": Definition(stars.compute_hollow_star, stars.check_hollow_star),
    "min-sdim": Definition(stars.compute_min_sdim, stars.check_min_sdim),
    "xtd": Definition(queries.compute_xtd, queries.check_xtd),
    "mq": Definition(queries.compute_mq, queries.check_mq),
    "sdl": Definition(queries.compute_sdl, queries.check_sdl),
    "positive-nctd": Definition(
        partial(definitions.compute_nctd, is_positive=True), certificates.check_positive_nctd
    ),
    "projected-rtd": Definition(
        definitions.compute_projected_rtd, certificates.check_projected_rtd
    ),
    "strong-vcd": Definition(one_inclusion.compute_strong_vcd, one_inclusion.check_strong_vcd),
    "max-degree": Definition(one_inclusion.compute_max_degree, one_inclusion.check_degree),
    "min-degree": Definition(one_inclusion.compute_min_degree, one_inclusion.check_degree),
    "degeneracy": Definition(one_inclusion.compute_degeneracy, one_inclusion.check_degeneracy),
    "corners": Definition(one_inclusion.count_corners, one_inclusion.check_corners),
    "rank": Definition(definitions.compute_rank),
    "sign-rank": Definition(None),  # no exact algorithm is practical
    "maximum": Definition(definitions.is_maximum),
    "maximal": Definition(definitions.is_maximal),
    "ample": Definition(definitions.is_ample),
    "intersection-closed": Definition(definitions.is_intersection_closed),
    "down-closed": Definition(definitions.is_down_closed),
    "uniform": Definition(definitions.is_uniform),
}


def _parse_name(name: str, point_count: int) -> tuple[Definition, list[str | int]]:
    """Return the definition of `name`, and a list with its base or its size if it has one."""
    match = re.fullmatch(r"([a-z-]*[a-z])(?:-(\d+))?(?:@(zeros|ones|[01]+))?", name)
    if not match or match[1] not in DEFINITIONS:
        return Definition(None), []
    base = {"zeros": "0" * point_count, "ones": "1" * point_count}.get(match[3], match[3])
    return DEFINITIONS[match[1]], [base] if base else [int(match[2])] if match[2] else []


def compute_value(name: str, rows: Rows) -> int:
    """Return the measure or property `name`, such as "patterns-3", "edim@zeros" or "ample"."""
    definition, arguments = _parse_name(name, len(next(iter(rows))))
    if not definition.compute_value:
        raise CheckError(f"the checker has no definition of {name!r}")
    return definition.compute_value(rows, *arguments)


def derive_bound(
    name: str, rows: Mapping[str, Any], points: Sequence[str], certificate: Certificate
) -> int:
    """Return the bound on the measure `name` that `certificate` proves, or raise CheckError.

    `rows` maps the name of each concept to its bits, and `points` lists the names of the points.
    For vcd, dual-vcd, tsmin, td and rtd, a row may instead be the indices of its ones.
    """
    definition, arguments = _parse_name(name, len(points))
    if not definition.check_certificate:
        raise CheckError(f"the checker has no certificate check for {name!r}")
    is_dense = isinstance(next(iter(rows.values()), ""), str)
    concepts = NamedClass(rows, points) if is_dense else SparseClass(rows, points)
    try:
        return definition.check_certificate(concepts, certificate, *arguments)
    except KeyError as error:
        raise CheckError(f"{error} is unknown or missing in this certificate of {name}") from None
