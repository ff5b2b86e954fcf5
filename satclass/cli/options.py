"""The arguments and options that several commands share.

An option group is a TypedDict whose keys are keyword parameters of the library. A command that has
a parameter of such a type accepts all its options, and receives those that are not None.
The default of an option in a group is False for the type `bool`, and otherwise None.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from typer import Argument, BadParameter, Option

from satclass.io import FORMS

if TYPE_CHECKING:
    InputForm = str
else:
    InputForm = Literal[tuple(FORMS)]

DEFAULT_OUTPUT_DIRECTORY = Path("results")

ClassFile = Annotated[
    str, Argument(metavar="FILE", help="A class, a record, or - for standard input.")
]
ClassFiles = Annotated[list[str], Argument(metavar="FILES", help="Classes or records.")]
Conditions = Annotated[
    list[str] | None,
    Argument(metavar="CONDITIONS", help="Conditions in quotes, or a .toml file."),
]

Verbose = Annotated[bool, Option("--verbose", "-v", help="Log diagnostics to standard error.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Run this file first, to register its measures."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of text.")]


def _check_timeout(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise BadParameter(f"timeout must be > 0 seconds, got {seconds}")
    return seconds


Timeout = Annotated[
    float | None, Option(callback=_check_timeout, metavar="S", help="Stop after S seconds.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Distribute the work through a Dask scheduler.")
]
Seed = Annotated[int | None, Option(metavar="K", help="The seed of random choices.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="J", help="Number of processes (default: one per core)."),
]
Flips = Annotated[
    bool, Option("--flips/--no-flips", help="Whether the labels of a point may be flipped.")
]
OutputDirectory = Annotated[Path, Option("--out", metavar="DIR", help="The directory for records.")]
OutputFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write to FILE; its extension sets the format."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace FILE if it differs.")]
TableFormat = Annotated[
    Literal["markdown", "latex", "csv"],
    Option("--format", case_sensitive=False, help="The format of the table."),
]


class ReadOptions(TypedDict, total=False):
    """How to parse a class file: keyword arguments of `read_class` and `read_table`."""

    transpose: Annotated[
        bool, Option("--transpose", help="The file has a column for each concept.")
    ]
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")]
    row_names: Annotated[bool | None, Option(help="Whether the first column names the rows.")]
    form: Annotated[
        InputForm | None,
        Option(
            "--from",
            metavar="FORM",
            case_sensitive=False,
            help="How to interpret the file. " + "; ".join(map(": ".join, FORMS.items())) + ".",
        ),
    ]
    width: Annotated[
        int | None, Option(metavar="N", help="The number of points, with --from sets or ints.")
    ]
    close: Annotated[
        str | None,
        Option(metavar="GROUP", help="Add the images of the rows under a group, such as rotation."),
    ]


class WriteOptions(TypedDict, total=False):
    """Where and how `output.emit_class` writes a class."""

    format: Annotated[
        Literal["bits", "csv", "json", "npy", "expression"] | None,
        Option(
            case_sensitive=False,
            help="Default: bits, or csv for a class with names. "
            "expression does not expand a construction.",
        ),
    ]
    output: OutputFile
    overwrite: Overwrite


class QuestionOptions(TypedDict, total=False):
    """The question and its encoding: keyword arguments of `search` and `encode`."""

    points: Annotated[
        str | None,
        Option(
            "--points",
            "-n",
            metavar="N|A..B|any",
            help="The number of points. A range stops at the first class.",
        ),
    ]
    symmetry: Annotated[
        str | None,
        Option(metavar="GROUP", help='rotation, dihedral, or generators: "(1,2,3); (1,-1)".'),
    ]
    contains: Annotated[
        Path | None, Option(metavar="FILE", help="Concepts that the class must contain.")
    ]
    encoding: Annotated[
        str | None,
        Option(
            metavar="NAME", help="auto, lattice, orbits, matrix, representatives, census or paper."
        ),
    ]
    breaking: Annotated[
        bool | None, Option(help="Break symmetries (default: yes, except with --encoding paper).")
    ]
    relations: Annotated[
        bool | None, Option(help="Use proved inequalities between measures (default: yes).")
    ]


class ExecutionOptions(TypedDict, total=False):
    """The resources of a search: keyword arguments of `search` and `run`."""

    timeout: Timeout
    dry_run: Annotated[
        bool | None, Option("--dry-run", help="Only estimate how long a refutation would take.")
    ]
    jobs: Jobs
    scheduler: Scheduler
