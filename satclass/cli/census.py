"""The commands that list all small classes: census and relations."""

from pathlib import Path
from typing import Annotated

from typer import Option

from satclass.cli import options
from satclass.cli.output import ExitStatus, emit_bytes, get_exit_status, print_json
from satclass.cli.terminal import ProgressDisplay
from satclass.errors import BadInput

Where = Annotated[
    list[str] | None, Option(metavar="CONDITIONS", help="Only classes that meet these conditions.")
]
Measures = Annotated[
    list[str] | None, Option("--measures", "-m", metavar="NAMES", help="Names between commas.")
]
UseRelations = Annotated[
    bool, Option("--relations/--no-relations", help="Use proved inequalities between measures.")
]


def count_classes(
    points: Annotated[str, Option("--points", "-n", metavar="N", help="The number of points.")],
    where: Where = None,
    measures: Measures = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write a row for each type.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace FILE.csv.")] = False,
    use_relations: UseRelations = True,
    timeout: options.Timeout = None,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Count or list the classes on at most 6 points, one of each isomorphism type.

    \b
    Example: satclass census --points 5 --where "vcd<=2" -m rtd,nctd -o classes.csv
    """
    from satclass.reports.tables import render_table
    from satclass.runner.census.api import census, require_csv_path

    if output:
        require_csv_path(output, overwrite)
    with ProgressDisplay("census") as display:
        result = census(
            points,
            where or (),
            measures or (),
            relations=use_relations,
            timeout=timeout,
            progress=display.report,
        )
        if is_written := output is not None and result.is_complete:
            result.write_csv(str(output), overwrite)
    if as_json:
        print_json(result.summary() | {"output": str(output) if is_written else None})
        return get_exit_status(result.is_complete)
    print(result.sentence())
    if rows := result.count_by_values():
        cells = [[*map(str, row["values"].values()), str(row["count"])] for row in rows]
        print(f"\n{render_table([[*rows[0]['values'], 'types'], *cells])}", end="")
    if output:
        print(f"\n{'Written' if is_written else 'Not written'}: {output}")
    return get_exit_status(result.is_complete)


def compare_measures(
    measures: Measures = None,
    points: Annotated[
        str | None,
        Option("--points", "-n", metavar="N|A..B", help="The numbers of points (default: 1..5)."),
    ] = None,
    where: Where = None,
    output_format: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="markdown (default), latex, csv, svg, png or pdf."),
    ] = None,
    output: options.OutputFile = None,
    overwrite: options.Overwrite = False,
    use_relations: UseRelations = True,
    timeout: options.Timeout = None,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Compare each ordered pair of measures on all small classes.

    Each pair gets its largest gap with the smallest witness, or else "holds".

    \b
    Example: satclass relations -m vcd,rtd,ldim,edim --points 1..5
    """
    from satclass.io.write import write_bytes
    from satclass.reports.relations import BINARY_FORMATS, relations, select_format

    if as_json and output_format and not output:
        raise BadInput(
            f"--json and --format {output_format} both need standard output: add -o FILE"
        )
    output_format = select_format(output_format, output)
    with ProgressDisplay("relations") as display:
        result = relations(
            measures or None,
            points,
            where=where or (),
            relations=use_relations,
            timeout=timeout,
            progress=display.report,
        )
    if output:
        write_bytes(output, result.render(output_format), overwrite)
    if as_json:
        print_json(result.summary())
    elif not output:
        emit_bytes(result.render(output_format), is_binary=output_format in BINARY_FORMATS)
    return get_exit_status(result.is_complete)
