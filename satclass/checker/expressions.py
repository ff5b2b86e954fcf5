"""The class that a construction denotes. The node types are in docs/constructions.md."""

import re
from collections.abc import Mapping
from itertools import count, product
from math import prod
from typing import Any

from .errors import CheckError

Node = Mapping[str, Any]
MAX_THEOREM_VCD = 100
_MAX_DEPTH = 32
_KEYS = {
    "rows": set(),
    "product": set(),
    "union": set(),
    "amplify": {"cover"},
    "pad": {"points"},
    "blocks": {"parts", "points"},
    "polynomial_blocks": set(),
}


def _require_valid_node(condition: object, message: str) -> None:
    if not condition:
        raise CheckError(f"invalid construction: {message}")


def get_node_type(node: Node) -> str:
    _require_valid_node(isinstance(node, dict), "a node must be an object")
    node_type = next((key for key in _KEYS if {key, *_KEYS[key]} == node.keys()), "")
    _require_valid_node(node_type, f"no node has the keys {sorted(node)}")
    return node_type


def get_shape(node: Node, depth: int = 0) -> tuple[int, int]:
    """Validate `node`. Return its row count, repeated rows included, and its point count."""
    _require_valid_node(depth <= _MAX_DEPTH, f"it is nested more than {_MAX_DEPTH} deep")
    node_type = get_node_type(node)
    value = node[node_type]
    for key in {"points", "parts", "polynomial_blocks"} & node.keys():
        _require_valid_node(
            type(node[key]) is int and node[key] > 0, f"{key} must be a positive integer"
        )
    if node_type in ("rows", "blocks", "product", "union"):
        _require_valid_node(
            isinstance(value, list) and value, f"{node_type} must be a non-empty list"
        )
    if node_type in ("rows", "blocks"):
        _require_valid_node(
            all(isinstance(item, str) for item in value), f"{node_type} must be strings"
        )
    if node_type == "rows":
        _require_valid_node(re.fullmatch("[01]+", "".join(value)), "rows must be bit strings")
        _require_valid_node(len(set(map(len, value))) == 1, "rows must have one length")
        return len(value), len(value[0])
    if node_type == "blocks":
        part_size = len(parse_blocks(node)[0]) // node["parts"]
        return len(value) * part_size ** node["parts"], node["points"]
    if node_type == "polynomial_blocks":
        _require_valid_node(
            2 <= value <= MAX_THEOREM_VCD, f"the vcd must be 2 to {MAX_THEOREM_VCD}"
        )
        prime = _find_prime(value * (value + 1))
        return prime ** (value - 1) * (value + 1) ** value, value * (value + 1) * prime
    children: Any = {"amplify": [value, node.get("cover")], "pad": [value]}.get(node_type, value)
    row_counts, point_counts = zip(
        *(get_shape(child, depth + 1) for child in children), strict=True
    )
    if node_type == "product":
        return prod(row_counts), sum(point_counts)
    if node_type == "pad":
        _require_valid_node(node["points"] >= point_counts[0], "padding cannot remove points")
        return row_counts[0], node["points"]
    _require_valid_node(
        len(set(point_counts)) == 1, f"{node_type} needs equal point counts: {point_counts}"
    )
    if node_type == "union":
        return sum(row_counts), point_counts[0]
    return 2 * prod(row_counts), 2 * row_counts[1] * point_counts[0]


def parse_blocks(node: Node) -> list[list[int]]:
    """Return the points of each block, counted from 1."""
    _require_valid_node(
        re.fullmatch("[0-9]{1,9}( [0-9]{1,9})*", " ".join(node["blocks"])), "invalid block"
    )
    blocks = [list(map(int, text.split())) for text in node["blocks"]]
    size = len(blocks[0])
    _require_valid_node(
        size % node["parts"] == 0, f"{size} points do not form {node['parts']} equal parts"
    )
    for block in blocks:
        _require_valid_node(
            len(set(block)) == len(block) == size, f"a block needs {size} distinct points"
        )
        _require_valid_node(
            min(block) >= 1 and max(block) <= node["points"], "a point is out of range"
        )
    return blocks


def _find_prime(minimum: int) -> int:
    return next(p for p in count(minimum) if all(p % divisor for divisor in range(2, p)))


def create_polynomial_blocks(vcd: int) -> Node:
    """Return the blocks that are graphs of polynomials of degree at most `vcd` - 2."""
    size = vcd * (vcd + 1)
    prime = _find_prime(size)
    blocks = [
        " ".join(
            str(1 + x * prime + sum(c * x**power for power, c in enumerate(coefficients)) % prime)
            for x in range(size)
        )
        for coefficients in product(range(prime), repeat=vcd - 1)
    ]
    return {"blocks": blocks, "parts": vcd, "points": size * prime}


def expand(node: Node) -> list[int]:
    """Return the rows of a valid node, repeats included. The caller limits the size."""
    node_type, point_count = get_node_type(node), get_shape(node)[1]
    value = node[node_type]
    if node_type == "rows":
        return [int(row, 2) for row in value]
    if node_type == "union":
        return [row for member in value for row in expand(member)]
    if node_type == "pad":
        shift = point_count - get_shape(value)[1]
        return [row << shift for row in expand(value)]
    if node_type == "polynomial_blocks":
        return expand(create_polynomial_blocks(value))
    rows = [0] if node_type == "product" else []
    if node_type == "product":
        for factor in value:
            shift, factor_rows = get_shape(factor)[1], expand(factor)
            rows = [left << shift | right for left in rows for right in factor_rows]
    elif node_type == "amplify":
        block_size, concepts, cover = get_shape(value)[1], expand(value), expand(node["cover"])
        shifts = range(point_count - block_size, -1, -block_size)
        for index, shift in enumerate(shifts):
            outside = sum(cover[index // 2] << other for other in shifts if other != shift)
            rows += (outside | concept << shift for concept in concepts)
    else:
        for block in parse_blocks(node):
            bits, size = [1 << point_count - point for point in block], len(block) // node["parts"]
            outside = (1 << point_count) - 1 - sum(bits)
            parts = (bits[start : start + size] for start in range(0, len(bits), size))
            rows += (outside + sum(ones) for ones in product(*parts))
    return rows
