"""Decoding users' text, and escaping it for each output format."""

import re

from satclass.errors import BadInput

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "<=": r"$\le$",
    ">=": r"$\ge$",
    "<": "$<$",
    ">": "$>$",
}


def replace_control_characters(text: str) -> str:
    """Replace control characters, which a terminal would interpret, with spaces."""
    return "".join(char if char.isprintable() else " " for char in text)


def escape_latex(text: str) -> str:
    return re.sub("|".join(map(re.escape, _LATEX)), lambda match: _LATEX[match[0]], text)


def escape_spreadsheet(text: str) -> str:
    """Prefix a quote to a cell that a spreadsheet would evaluate as a formula."""
    return re.sub(r"^(?=\s*[=+@-])", "'", text)


def decode_text(data: bytes) -> str:
    """Decode UTF-8, Windows-1252, or UTF-16 with a byte-order mark. Line endings are unchanged.

    Raises:
        BadInput: `data` is binary or has another encoding.

    >>> decode_text("größe".encode("utf-16")), decode_text("größe".encode("cp1252"))
    ('größe', 'größe')
    """
    from charset_normalizer import from_bytes

    # Tables of symbols fail the library's natural-language scoring. A one-byte sample disables
    # it, so that the first encoding that decodes all of `data` is selected.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise BadInput("the data is not UTF-8, Windows-1252, or UTF-16 with a byte-order mark")
    return text


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
