"""Recognizing a proof's format by its content, and converting binary LRAT and DRAT to text.

Soundness does not depend on this module: the checker validates whatever lines it returns.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from .errors import CheckError

#: Maximum number of leading bytes that format detection needs.
PREFIX_BYTES = 1 << 16
_MAX_VARINT_BYTES = 10  # enough for 64 bits
_VARINT = re.compile(rb"[\x80-\xff]+[\x01-\x7f]?|[\x01-\x7f]")


def detect_format(prefix: bytes) -> str | None:
    """Return "lrat", "drup" (which includes DRAT), or None for any other format.

    `prefix` is the first PREFIX_BYTES bytes of the proof, or all of a shorter proof.
    """
    if _is_binary(prefix):
        return _detect_binary_format(prefix)
    for line in prefix.splitlines():
        tokens = line.split()
        if not tokens or tokens[0] == b"c":
            continue
        if not re.fullmatch(rb"[-0-9d\s]+", line):
            return None
        return "lrat" if tokens[1:2] == [b"d"] or tokens.count(b"0") > 1 else "drup"
    return "drup"  # a formula that unit propagation refutes needs no lemma


def read_text_lines(proof: Iterable[bytes], proof_format: str) -> Iterator[bytes]:
    """Iterate over the text lines of `proof`, which is a binary stream or a sequence of lines."""
    chunks, prefix_chunks, prefix_size = iter(proof), [], 0
    for chunk in chunks:
        prefix_chunks.append(chunk)
        prefix_size += len(chunk)
        if prefix_size >= PREFIX_BYTES:
            break
    chunks = chain(prefix_chunks, chunks)
    if _is_binary(b"".join(prefix_chunks)):
        return _convert_binary(chunks, has_hints=proof_format == "lrat")
    return chunks


def _is_binary(prefix: bytes) -> bool:
    """A binary step starts with "a" or "d" and ends with a NUL byte, which text never contains."""
    return prefix[:1] in (b"a", b"d") and b"\0" in prefix


def _detect_binary_format(prefix: bytes) -> str:
    """Every DRAT field starts with a tag. An LRAT hint list has no tag."""
    fields = prefix.split(b"\0")[:-1]
    if not all(field[:1] in (b"a", b"d") for field in fields):
        return "lrat"
    # Hint 50 is encoded as "d", so a short LRAT proof can resemble alternating DRAT steps.
    is_alternating = re.fullmatch(rb"(ad)+", bytes(field[0] for field in fields))
    return (
        "lrat" if is_alternating and len(prefix) < PREFIX_BYTES and b"a" not in fields else "drup"
    )


def _convert_binary(chunks: Iterable[bytes], has_hints: bool) -> Iterator[bytes]:
    fields = _split_fields(chunks)
    for step_number, field in enumerate(fields, 1):
        tag = field[:1]
        if tag not in (b"a", b"d"):
            raise CheckError(f"binary proof step {step_number} starts with {tag!r}, not 'a' or 'd'")
        numbers = _decode_field(field[1:])
        if tag == b"d":
            # The text format has a clause id before "d", which checkers ignore.
            yield b"%sd %s0\n" % (b"1 " if has_hints else b"", numbers)
        elif not has_hints:
            yield b"%s0\n" % numbers
        elif (hints := next(fields, None)) is not None:
            yield b"%s0 %s0\n" % (numbers, _decode_field(hints))


def _split_fields(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the NUL-terminated fields. An unterminated last field is dropped."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        if b"\0" in chunk:
            *fields, remainder = bytes(buffer).split(b"\0")
            buffer[:] = remainder
            yield from fields


def _decode_field(field: bytes) -> bytes:
    return b"".join(map(_decode_varint, _VARINT.findall(field)))


@lru_cache(maxsize=1 << 18)
def _decode_varint(varint: bytes) -> bytes:
    """Return decimal text and a space. The encoding is 2 * abs(n) + (n < 0) in LEB128."""
    if len(varint) > _MAX_VARINT_BYTES or varint[-1] & 0x80:
        raise CheckError(f"invalid integer in the binary proof: {varint[:_MAX_VARINT_BYTES].hex()}")
    value = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(varint))
    return b"%s%d " % (b"-" if value & 1 else b"", value >> 1)
