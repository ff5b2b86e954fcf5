"""JSON, and bracketed lists in the syntax of papers, Python, numpy, MATLAB and Mathematica."""

import json
import re
from itertools import chain, pairwise
from typing import Any

from satclass.errors import BadInput, MultipleClassesError
from satclass.io.cell_values import is_number
from satclass.io.grid import Grid, Row, quote_cell

_DATA_KEYS = ("concepts", "rows", "witness", "data")
_ROW_NAME_KEYS = ("row_names", "index")
_COLUMN_NAME_KEYS = ("column_names", "columns", "points")
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|[][(){};\n]|[^][(){};\s,:=$\\]+""")
_EMPTY_SET = re.compile(r"\N{EMPTY SET}|\\emptyset|\\varnothing")
_CONSTRUCTORS = re.compile(r",\s*dtype=[\w.'<]+|\b(?:np\.|numpy\.)?(?:array|frozenset|set)(?=\()")
_MAX_DEPTH = 8


def is_nested_list(text: str) -> bool:
    """A table ends with a value, even if its title or names contain brackets."""
    has_opening = re.match(r"""\s*(\{|\[\s*["'[])""", text)
    stripped = text.rstrip().rstrip(",;.$")
    has_closing = stripped.endswith((*_CLOSING_BRACKETS.values(), "\N{EMPTY SET}"))
    return bool((has_opening or has_closing) and re.search(r"[\[({]\s*[^\])}\s]", text))


def parse_nested_list(text: str, has_sets: bool) -> Grid:
    """Return a row for each list item. If `has_sets`, a flat list is a single row."""
    try:
        # Numbers stay text, to be parsed exactly.
        data = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_create_dict
        )
    except BadInput:
        raise
    except (ValueError, RecursionError) as error:
        if re.match(r'\s*(//.*\s*)*\{\s*"[^"]*"\s*:', text):
            raise BadInput(f"invalid JSON: {error}") from None
        return _parse_bracketed_text(text, has_sets)
    if isinstance(data, dict) and data:
        return _convert_object(data)
    return _convert_items(data or [], has_sets)


def list_witnesses(text: str) -> list[Any]:
    """Return the "witnesses" of a JSON record, or [] if `text` is not such a record."""
    try:
        return _get_witnesses(json.loads(text))
    except (ValueError, RecursionError):
        return []


def _get_witnesses(data: Any) -> list[Any]:
    witnesses = data.get("witnesses") if isinstance(data, dict) else None
    return witnesses if isinstance(witnesses, list) else []


def _create_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """By default, json discards all but the last row of a repeated name."""
    data: dict[str, Any] = {}
    for key, value in pairs:
        if data.setdefault(key, value) != value:
            raise BadInput(f"the JSON key {quote_cell(key)} occurs twice with different values")
    return data


def _convert_object(data: dict[str, Any]) -> Grid:
    def find_keys(keys: tuple[str, ...]) -> list[str]:
        return [key for key in keys if isinstance(data.get(key), list | dict)]

    def get_names(keys: tuple[str, ...]) -> list[str] | None:
        return next((list(map(str, data[key])) for key in find_keys(keys)), None) or None

    if (class_count := len(_get_witnesses(data))) > 1:
        raise MultipleClassesError(
            f'the record has {class_count} classes under "witnesses", and one class is required: '
            "save one of them to its own file"
        )
    keys = find_keys(_DATA_KEYS)
    if not keys:
        if "witness" in data:
            raise BadInput(f"the record has no class: its status is {data.get('status')!r}")
        raise BadInput('a JSON object requires a list under "concepts", "rows" or "witness"')
    items = data[keys[0]]
    if isinstance(items, dict):
        grid = _convert_items(list(items.values()), has_sets=False)
        grid.row_names = list(items)
    else:
        grid = _convert_items(items, has_sets=False)
        grid.row_names = get_names(_ROW_NAME_KEYS)
    grid.column_names = get_names(_COLUMN_NAME_KEYS)
    grid.notes = tuple(f'ignored: key "{key}"' for key in keys[1:])
    return grid


def _convert_items(items: list[Any], has_sets: bool) -> Grid:
    # [0, 1, 1] is one concept, since a class on one point has at most two.
    is_one_concept = len(items) > 2 and all(item in ("0", "1") for item in items)
    if is_one_concept or (has_sets and not any(isinstance(item, list) for item in items)):
        items = [items]
    rows = [item if isinstance(item, list) else [item] for item in items]
    if set(map(type, chain.from_iterable(rows))) - {str}:
        rows = [[_convert_cell(cell, number) for cell in row] for number, row in enumerate(rows, 1)]
    return Grid(list(rows), range(1, len(rows) + 1), unit="row", is_list=True)


def _convert_cell(cell: Any, row_number: int) -> str:
    if isinstance(cell, list | dict):
        raise BadInput(f"row {row_number} contains a list or an object instead of a value")
    return "" if cell is None else str(cell)


class _ListNode(list[Any]):
    """The items between a pair of brackets."""

    def __init__(self, line_number: int, closing_bracket: str = "") -> None:
        self.line_number, self.closing_bracket = line_number, closing_bracket
        #: For each semicolon or line break: the index of the next item, and the line it ends.
        self.breaks: list[tuple[int, int]] = []


def _parse_bracketed_text(text: str, has_sets: bool) -> Grid:
    root = _parse_tree(_CONSTRUCTORS.sub("", _EMPTY_SET.sub("{}", text)))
    nodes, names, titles = _split_top_level(root)
    items: list[Any] = nodes
    while len(items) == 1 and isinstance(items[0], _ListNode):
        children = _split_matlab_rows(items[0], has_sets)
        is_flat = not any(isinstance(child, list) for child in children)
        if is_flat and (has_sets or items is not nodes):
            break
        if any(names):
            titles.append((nodes[0].line_number, names))
        items, names = children, []
    grid = _convert_items(items, has_sets)
    if all(isinstance(item, _ListNode) for item in items):
        line_numbers = [item.line_number for item in items]
        if len(set(line_numbers)) > 1:
            grid.line_numbers, grid.unit = line_numbers, "line"
    grid.titles = tuple(titles)
    if any(names):
        grid.row_names, grid.notes = names, ("row names: text before the brackets",)
    return grid


def _split_matlab_rows(node: _ListNode, has_sets: bool) -> list[Any]:
    """MATLAB ends a row with a semicolon or a line break."""
    if has_sets or node.closing_bracket != "]":
        return node
    if not all(isinstance(item, str) and not re.fullmatch("0[01]+", item) for item in node):
        return node
    boundaries = sorted({0, *(index for index, _ in node.breaks), len(node)})
    rows = [node[start:stop] for start, stop in pairwise(boundaries)]
    return rows if len(rows) > 1 else node


def _split_top_level(root: _ListNode) -> tuple[list[_ListNode], list[str], list[tuple[int, Row]]]:
    """Return the lists, the text before each list as its name, and the titles above the first."""
    nodes: list[_ListNode] = []
    names = []
    titles: list[tuple[int, Row]] = []
    for (start, _), (stop, line_number) in pairwise([(0, 0), *root.breaks]):
        words: list[str] = []
        for item in root[start:stop]:
            if isinstance(item, _ListNode):
                nodes.append(item)
                names.append(" ".join(words))
                words = []
            elif item != ".":
                words.append(item)
        if words and (nodes or all(map(is_number, "".join(words)))):
            text = quote_cell(" ".join(words))
            raise BadInput(f"line {line_number}: {text} is outside the brackets")
        if words:
            titles.append((line_number, words))
    return nodes, names, titles


def _parse_tree(text: str) -> _ListNode:
    line_number, stack = 1, [_ListNode(1)]
    for token in _TOKEN.findall(text + "\n"):
        if token in _CLOSING_BRACKETS:
            if len(stack) > _MAX_DEPTH:
                raise BadInput(f"line {line_number}: the nesting depth exceeds {_MAX_DEPTH}")
            stack.append(_ListNode(line_number, _CLOSING_BRACKETS[token]))
            stack[-2].append(stack[-1])
        elif token in ")]}":
            if token != stack.pop().closing_bracket:
                raise BadInput(f"line {line_number}: {token!r} has no matching opening bracket")
        elif token in ";\n":
            stack[-1].breaks.append((len(stack[-1]), line_number))
            line_number += token == "\n"
        else:
            stack[-1].append(token.strip("\"'"))
    if len(stack) > 1:
        raise BadInput(f"line {stack[-1].line_number} has an unclosed bracket")
    return stack[0]
