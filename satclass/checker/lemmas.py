"""Bounds on the measures of a construction, without expanding it.

Each hypothesis is computed on the factors. Each conclusion is proved in encodings/constructions.md.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb, inf, prod

from .errors import CheckError
from .expressions import Node, expand, get_node_type, get_shape, parse_blocks
from .registry import compute_value
from .samples import compute_tsmin, compute_vcd, is_cover

#: Proven lower and upper bounds. The upper one may be infinite.
Interval = tuple[int, float]
_MAX_FACTOR_LABELS = 2**18
_MAX_BLOCK_SUBSETS = 2**22
_UNKNOWN: Interval = (0, inf)
_AT_LEAST = {"rtd": "tsmin", "td": "tsmin"} | dict.fromkeys(("ldim", "edim", "sdim", "tdim"), "vcd")
_ADDITIVE = ("vcd", "tsmin", "td", "rtd")


def derive_bounds(node: Node, name: str) -> Interval:
    """Return bounds on the measure `name`, or raise Rejected if a hypothesis fails."""
    return _derive_cached(json.dumps(node), name)


def uses_theorem(node: Node) -> bool:
    """Return whether some hypothesis is taken from the proof instead of being computed."""
    return '"polynomial_blocks"' in json.dumps(node)


@lru_cache(maxsize=256)
def _derive_cached(text: str, name: str) -> Interval:
    node = json.loads(text)
    node_type = get_node_type(node)
    if name not in (*_ADDITIVE, "concepts"):
        return _derive_implied(node, name)
    if node_type == "pad":
        return derive_bounds(node["pad"], name)
    if node_type == "product":
        combine = prod if name == "concepts" else sum
        lowers, uppers = zip(
            *(derive_bounds(factor, name) for factor in node["product"]), strict=True
        )
        return combine(lowers), inf if inf in uppers else combine(uppers)
    if node_type == "amplify":
        bounds = _apply_amplification_lemma(text)
    elif node_type in ("blocks", "polynomial_blocks"):
        bounds = _apply_block_lemma(node)
    elif node_type == "union" and _is_union_of_products(node):
        bounds = _apply_union_lemma(text)
    else:
        point_count = get_shape(node)[1]
        rows = [format(row, f"0{point_count}b") for row in _expand_factor(node)]
        value = compute_value(name, rows)
        return value, value
    return bounds.get(name) or _derive_implied(node, name)


def _derive_implied(node: Node, name: str) -> Interval:
    return (derive_bounds(node, _AT_LEAST[name])[0], inf) if name in _AT_LEAST else _UNKNOWN


def _require_hypothesis(condition: bool, hypothesis: str) -> None:
    if not condition:
        raise CheckError(f"a hypothesis of the construction fails: {hypothesis}")


def _expand_factor(node: Node) -> frozenset[int]:
    if prod(get_shape(node)) > _MAX_FACTOR_LABELS:
        raise CheckError(f"no lemma applies to a factor of over {_MAX_FACTOR_LABELS:,} labels")
    return frozenset(expand(node))


@lru_cache(maxsize=16)
def _apply_amplification_lemma(text: str) -> dict[str, Interval]:
    node = json.loads(text)
    concepts, cover = _expand_factor(node["amplify"]), _expand_factor(node["cover"])
    cover_size, point_count = get_shape(node["cover"])
    _require_hypothesis(len(concepts) > 1, "the amplified class needs at least two concepts")
    _require_hypothesis(len(cover) == cover_size, "the cover repeats a row")
    _require_hypothesis(
        is_cover(cover, concepts, point_count), "a minimum teaching sample is not covered"
    )
    union_vcd = compute_vcd([concepts | cover], point_count)
    concept_count = 2 * len(cover) * len(concepts) - len(cover & concepts)
    return {
        "concepts": (concept_count, concept_count),
        "vcd": (union_vcd, max(union_vcd, compute_vcd([cover], point_count) + 2)),
        "tsmin": (compute_tsmin(concepts) + 1, inf),
    }


def _iterate_subsets(node: Node, size: int) -> Iterator[tuple[int, ...]]:
    """Yield each set of `size` points once for each block that contains it."""
    blocks = parse_blocks(node)
    if len(blocks) * comb(len(blocks[0]), size) > _MAX_BLOCK_SUBSETS:
        raise CheckError(f"the blocks have more than {_MAX_BLOCK_SUBSETS:,} subsets to compare")
    return (subset for block in blocks for subset in combinations(sorted(block), size))


def _apply_block_lemma(node: Node) -> dict[str, Interval]:
    vcd = node.get("polynomial_blocks") or node["parts"]
    if "blocks" in node:
        _require_hypothesis(vcd >= 2, "a block needs at least two parts")
        _require_hypothesis(
            len(parse_blocks(node)[0]) > vcd * vcd, f"a part needs more than {vcd} points"
        )
        max_count = max(Counter(_iterate_subsets(node, vcd - 1)).values())
        _require_hypothesis(max_count == 1, f"two blocks share {vcd - 1} points")
        min_count = min(Counter(_iterate_subsets(node, vcd - 2)).values())
        _require_hypothesis(
            2 * (min_count - 1) >= vcd, f"{vcd - 2} points of a block are in too few others"
        )
    values = {"concepts": get_shape(node)[0], "vcd": vcd, "tsmin": 2 * vcd - 1}
    return {name: (value, value) for name, value in values.items()}


@dataclass(frozen=True)
class _Pair:
    """Two disjoint classes with equal tsmin that cover each other. These are upper bounds."""

    union_vcd: int
    common_vcd: int
    union_tsmin: int


def _is_union_of_products(node: Node) -> bool:
    splits = [
        [get_shape(factor)[1] for factor in member.get("product", ())] for member in node["union"]
    ]
    return len(splits) == len(splits[0]) == 2 and splits[0] == splits[1]


def _check_pair(first: Node, second: Node) -> _Pair:
    tsmin = derive_bounds(first, "tsmin")
    is_equal = tsmin == derive_bounds(second, "tsmin") == (tsmin[0], tsmin[0])
    _require_hypothesis(is_equal, "the classes of a pair need the same tsmin")
    if "blocks" in first and "blocks" in second:
        vcd = first["parts"]
        for node in (first, second):
            _require_hypothesis(
                len(parse_blocks(node)[0]) >= vcd * (vcd + 2), f"a part needs {vcd + 2} points"
            )
        is_covered = set(_iterate_subsets(first, vcd - 1)) == set(_iterate_subsets(second, vcd - 1))
        _require_hypothesis(
            is_covered, f"{vcd - 1} points of a block are in no block of the other class"
        )
        is_sparse = set(_iterate_subsets(first, vcd)).isdisjoint(_iterate_subsets(second, vcd))
        _require_hypothesis(is_sparse, f"two blocks of a pair share {vcd} points")
        return _Pair(vcd + 1, vcd - 1, 2 * vcd)
    left, right, point_count = _expand_factor(first), _expand_factor(second), get_shape(first)[1]
    _require_hypothesis(left.isdisjoint(right), "the classes of a pair share a concept")
    is_covered = is_cover(left, right, point_count) and is_cover(right, left, point_count)
    _require_hypothesis(is_covered, "the classes of a pair do not cover each other")
    return _Pair(
        compute_vcd([left | right], point_count),
        compute_vcd([left, right], point_count),
        compute_tsmin(left | right),
    )


@lru_cache(maxsize=16)
def _apply_union_lemma(text: str) -> dict[str, Interval]:
    products = json.loads(text)["union"]
    factors = zip(*(product["product"] for product in products), strict=True)
    left, right = (_check_pair(*pair) for pair in factors)
    left_tsmin, right_tsmin = (derive_bounds(f, "tsmin")[0] for f in products[0]["product"])
    vcd_lowers, vcd_uppers = zip(
        *(derive_bounds(product_node, "vcd") for product_node in products), strict=True
    )
    mixed_vcd = max(left.union_vcd + right.common_vcd, left.common_vcd + right.union_vcd)
    lowers, uppers = zip(
        *(derive_bounds(product_node, "concepts") for product_node in products), strict=True
    )
    return {
        "concepts": (sum(lowers), sum(uppers)),
        "vcd": (max(vcd_lowers), max(mixed_vcd, *vcd_uppers)),
        "tsmin": (
            left_tsmin + right_tsmin + 1,
            min(left.union_tsmin + right_tsmin, left_tsmin + right.union_tsmin),
        ),
    }
