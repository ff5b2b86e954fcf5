"""Standard output and exit statuses."""

import json
import sys
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import typer

from satclass.cli.options import WriteOptions
from satclass.errors import BadInput
from satclass.util.text import replace_control_characters

if TYPE_CHECKING:
    from satclass.decoder.record import Record


class ExitStatus(IntEnum):
    ANSWERED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130


def get_exit_status(is_decided: bool) -> ExitStatus:
    return ExitStatus.ANSWERED if is_decided else ExitStatus.UNDECIDED


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=1, default=str))  # A fraction becomes a string such as "3/2".


def print_result(data: dict[str, Any], lines: list[str], as_json: bool) -> None:
    """Print `data` as JSON, or else `lines`, which may contain names from the user's files."""
    if as_json:
        print_json(data)
    else:
        emit_bytes("".join(f"{replace_control_characters(line)}\n" for line in lines).encode())


def summarize_record(record: "Record") -> dict[str, Any]:
    optimum = {"optimum": record.optimum} if record.has_fewest_points else {}
    return record.summary() | optimum | {"record": record.path and str(record.path)}


def print_record(record: "Record", as_json: bool) -> ExitStatus:
    """Print the answer in `record`, and return its exit status."""
    if as_json:
        print_json(summarize_record(record))
    else:
        print(record.sentence())
        if record.has_fewest_points:
            print(f"The least number of points in the range is {record.points}.")
        if record.witness is not None and not record.question.is_enumerating:
            print(record.witness)
        if record.cover is not None:
            print(f"Cover:\n{record.cover}")
        if record.construction:
            print(f"Construction: {record.construction.summary()}")
        if record.path:
            print(f"Record: {record.path}")
    return get_exit_status(record.settled)


def emit_bytes(data: bytes, is_binary: bool = False) -> None:
    if is_binary and sys.stdout.isatty():
        raise BadInput("binary output cannot be written to a terminal: use --output FILE")
    typer.echo(data, nl=False)


def emit_class(concepts: Any, write_options: WriteOptions) -> None:
    """Write a class, a table or a construction to --output, or else to standard output."""
    from satclass.io.write import serialize_class, write_class

    output_format = write_options.get("format")
    if path := write_options.get("output"):
        write_class(concepts, path, output_format, write_options["overwrite"])
    else:
        emit_bytes(serialize_class(concepts, output_format), is_binary=output_format == "npy")
