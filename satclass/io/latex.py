"""Tokenization of a LaTeX tabular, array or matrix."""

import re
from functools import cache

from satclass.errors import BadInput
from satclass.io.grid import Grid, describe_lines, trim_grid

_ARGUMENT = r"\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_POSITION = r"(?:\s*\[\w*\])?"
_BEGIN = re.compile(
    rf"\\begin\{{(?:(?:tabular\*|tabularx)\}}{_ARGUMENT}{_POSITION}{_ARGUMENT}"
    rf"|(?:tabular|array|longtable)\}}{_POSITION}{_ARGUMENT}|(?:small|[pbBvV])?matrix\}})"
)
_ROW_END = re.compile(r"\\\\\*?(?:\[[^\]\n]{0,30}\])?|\\tabularnewline|\\cr\b")
_RULES = re.compile(
    r"\\(?:hline|hdashline|(?:top|mid|bottom)rule|addlinespace|endhead)(?:\[[^\]\n]{0,30}\])?"
    rf"|\\(?:cline|cmidrule(?:\(\w*\))?|noalign|caption|label){_ARGUMENT}"
)
_INVISIBLE = re.compile(
    rf"\\(?:(?:cell|row|text)?color(?:\[\w*\])?|[hv]?phantom|hspace|multicolumn\{{\d+\}}){_ARGUMENT}"
)
_FRACTION = re.compile(r"\\[dt]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))")
_STYLES = "underline uline ul emph bf bm it boldsymbol boxed fbox mbox text quad"
_COMMANDS = dict.fromkeys(_STYLES.split(), "") | {
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textbar": "|",
    "le": "<=",
    "ge": ">=",
}


def is_latex(text: str) -> bool:
    return "\\" in text and bool(
        _BEGIN.search(text) or re.search(r"^[^&\n]*+&.*\\\\\s*$", text, re.M)
    )


def parse_latex(text: str) -> Grid:
    """Return the cells of the only table in `text`."""
    source_lines = text.split("\n")
    text = re.sub(r"(\\.)|%.*", lambda match: match[1] or "", text)
    lines = text.split("\n")
    begin_matches = list(_BEGIN.finditer(text))
    if len(begin_matches) > 1:
        line_number = text.count("\n", 0, begin_matches[1].start()) + 1
        raise BadInput(f"line {line_number} begins a second table: a file may have only one")
    start = begin_matches[0].end() if begin_matches else 0
    body, end_command, _ = text[start:].partition(r"\end{")
    if begin_matches and not end_command:
        raise BadInput(r"the table has no \end: the file is truncated")
    body = _RULES.sub(lambda match: "\n" * match[0].count("\n"), body)
    first_line_number = line_number = text.count("\n", 0, start) + 1
    rows, line_numbers, render_cell = [], [], cache(_render_cell)
    for row in _ROW_END.split(body):
        line_numbers.append(line_number + row.count("\n", 0, len(row) - len(row.lstrip())))
        cells = re.split(r"(?<!\\)&", row) if "\\&" in row else row.split("&")
        rows.append(list(map(render_cell, cells)))
        line_number += row.count("\n")
    ignored_lines = [
        number
        for number, line in enumerate(lines, 1)
        if line.strip() and not first_line_number <= number <= line_number
    ]
    comment_lines = [
        number for number, line in enumerate(lines, 1) if line != source_lines[number - 1]
    ]
    notes = (
        *describe_lines("outside the table", ignored_lines),
        *describe_lines("comments", comment_lines),
    )
    return trim_grid(Grid(list(rows), line_numbers, delimiter="&", notes=notes))


def _render_cell(cell: str) -> str:
    """Return the text that `cell` prints. An unknown command is replaced by its name."""
    cell = _INVISIBLE.sub("", cell)
    cell = _FRACTION.sub(lambda match: "/".join(filter(None, match.groups())), cell)
    return " ".join(re.sub(r"\\([A-Za-z]+)|\\(.)|[${}~]", _render_token, cell).split())


def _render_token(match: re.Match[str]) -> str:
    if command := match[1]:
        is_font = re.fullmatch("(text|math)(bf|it|rm|sf|tt|sc)", command)
        return "" if is_font else _COMMANDS.get(command, command)
    return " " if match[0] == "~" else (match[2] or "").strip("(),;! ")
