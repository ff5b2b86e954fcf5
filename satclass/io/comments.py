"""Removal of comments, Markdown code fences and horizontal rules. Line numbers are preserved."""

import re

from satclass.errors import BadInput
from satclass.io.cell_values import is_number
from satclass.io.grid import is_majority, quote_cell, take_sample

# These are cells, not comments: a spreadsheet's #N/A or #DIV/0!, the header cell in "#,x,y", and
# the "#2" in "item #2,0,1" or "item #2 0 1".
_COMMENT = re.compile(
    r"^\s*#(?!N/A|[A-Z/0]+[!?]|[,;]\s*[^\s,;]).*"
    r'|(?<=[\s01])#(?![0-9]++[\s:=]++[-+0-9][-+0-9\s.]*+$)(\s[^"]*|[^,;\t|"]*)$'
)
_HASH_NAME = re.compile(r"\s*+#[^\s#,;]")
_TOKEN = re.compile(r"""[^\s,;:=|&"'(){}[\]]+""")
_FENCE_OR_RULE = re.compile(
    r"^[ \t]*+(```(?:[A-Za-z]\w*+)?[ \t]*+|(?=.*(?:[-=_]{3}|:-))[-=_|:+ ]++)$", re.MULTILINE
)
_SIGN_STRINGS = re.compile(r"^[- \t]*+\+[-+ \t]*+$", re.MULTILINE)


def remove_comments(text: str, is_ragged: bool, prefix: str = "") -> tuple[str, list[int]]:
    """Return `text` without comments, and the numbers of the lines that had one.

    `is_ragged` is true if rows may differ in length. `prefix` also starts a comment line.
    """
    line_numbers = []
    if "#" in text or (prefix and prefix in text):
        lines = text.split("\n")
        row_indices = _find_hash_named_rows(lines, is_ragged)
        for index, line in enumerate(lines):
            if prefix and line.startswith(prefix):
                lines[index] = ""
            elif "#" in line:
                start = line.index("#") + 1 if index in row_indices else 0
                if comment := _COMMENT.search(line, start):
                    lines[index] = line[: comment.start()]
            if lines[index] != line:
                line_numbers.append(index + 1)
        text = "\n".join(lines)
    if any(marker in text for marker in ("```", "---", "===", "___")):
        # Among sign strings such as +-+, a line of dashes is a concept.
        signs = "+- " if _SIGN_STRINGS.search(text) else " "
        text = _FENCE_OR_RULE.sub(lambda match: "" if match[1].strip(signs) else match[0], text)
    return text, line_numbers


def _tokenize_row(line: str) -> list[str]:
    """Return the tokens of `line` if it has the syntax of a data row, and otherwise []."""
    tokens = _TOKEN.findall(re.split(r"\s#", line.strip(), maxsplit=1)[0])
    values = tokens[1:] or tokens
    return tokens if all(is_number(token) or not token.strip("01+-*?") for token in values) else []


def _find_hash_named_rows(lines: list[str], is_ragged: bool) -> set[int]:
    """Return the indices of the lines such as "#1,0,1" that are named rows and not comments."""
    candidates = {
        index: tokens
        for index, line in enumerate(lines)
        if _HASH_NAME.match(line) and len(tokens := _tokenize_row(line)) > 1
    }
    if not candidates:
        return set()
    other_lines = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    other_rows = list(filter(None, map(_tokenize_row, take_sample(other_lines))))
    if not other_rows:
        # At most a title and a header remain, unless the rows are text, such as named vertices.
        return set() if is_ragged and other_lines else set(candidates)
    has_names = is_majority([len(row) > 1 and not is_number(row[0]) for row in other_rows])
    row_indices = set()
    for index, tokens in candidates.items():
        has_row_length = is_ragged or any(len(row) == len(tokens) for row in other_rows)
        # Among unnamed rows of the same length, "#0,1,1" is a row that was commented out.
        if tokens[0][1:].isdecimal() and (has_names or not has_row_length):
            row_indices.add(index)
        elif has_names and has_row_length:
            raise BadInput(
                f"line {index + 1} is a comment or a row named {quote_cell(tokens[0])}: "
                "insert a space after # for a comment, or remove # for a row"
            )
    return row_indices
