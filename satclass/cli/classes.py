"""The commands that create, transform, compare and display classes."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from satclass.cli import options
from satclass.cli.options import ClassFile, ClassFiles, ReadOptions, WriteOptions
from satclass.cli.output import (
    ExitStatus,
    emit_bytes,
    emit_class,
    get_exit_status,
    print_json,
    print_result,
)
from satclass.cli.terminal import ProgressDisplay, print_status
from satclass.errors import BadInput
from satclass.util.text import format_count

if TYPE_CHECKING:
    from satclass.model.concept_class import ConceptClass
    from satclass.model.function_class import FunctionClass


def _read_classes(files: Sequence[str], read_options: ReadOptions) -> "list[ConceptClass]":
    """Read each distinct file once, and print its summary on standard error."""
    from satclass.io.read import read_class

    classes = {file: read_class(file, **read_options) for file in dict.fromkeys(files)}
    for concepts in classes.values():
        print_status(f"Read {concepts.summary()}")
    return [classes[file] for file in files]


def _read_operands(
    files: Sequence[str], read_options: ReadOptions, write_options: WriteOptions
) -> list[Any]:
    """Like `_read_classes`, but return unexpanded constructions for --format expression."""
    from satclass.io.read import read_class_or_construction
    from satclass.model.construction import Construction

    if write_options.get("format") != "expression":
        return _read_classes(files, read_options)
    operands = {
        file: read_class_or_construction(file, **read_options) for file in dict.fromkeys(files)
    }
    return [Construction.from_class(operands[file]) for file in files]


def show_class(
    *,
    file: ClassFile,
    figure_format: Annotated[
        Literal["text", "latex", "svg", "png", "pdf"] | None,
        Option("--format", case_sensitive=False, help="Default: text."),
    ] = None,
    measure: Annotated[
        str | None,
        Option(
            "--measure",
            "-m",
            metavar="M",
            help="Show the certificate of td, rtd, nctd, tsmin, vcd, ldim, edim, sdim or tdim.",
        ),
    ] = None,
    orbits: Annotated[
        str | None,
        Option(metavar="GROUP", help="One concept per orbit; `all` is the automorphism group."),
    ] = None,
    graph: Annotated[bool, Option("--graph", help="Show the one-inclusion graph.")] = False,
    caption: Annotated[
        bool,
        Option(help="Whether the figure has its caption. Otherwise it goes to standard error."),
    ] = True,
    timeout: options.Timeout = None,
    output: options.OutputFile = None,
    overwrite: options.Overwrite = False,
    read_options: ReadOptions,
) -> None:
    """Show a class as text, as LaTeX or as an image.

    \b
    Example: satclass show c0.txt --orbits rotation -m td -o c0.svg
    """
    from satclass.io.read import read_class
    from satclass.reports.show import show

    concepts = read_class(file, **read_options)
    with ProgressDisplay("show"):
        figure = show(
            concepts, measure=measure, orbits=orbits, graph=graph, caption=caption, timeout=timeout
        )
    if not caption:
        # After a timeout, only the caption shows that the certificate may not be optimal.
        print_status(". ".join(figure.caption))
    if output:
        figure.save(output, figure_format, overwrite)
    else:
        emit_bytes(
            figure.to_bytes(figure_format or "text"), is_binary=figure_format in ("png", "pdf")
        )


def print_family(
    *,
    name: Annotated[str | None, Argument(metavar="NAME", help="The name of a family.")] = None,
    arguments: Annotated[
        list[str] | None, Argument(metavar="ARGUMENTS", help="Values, or NAME=VALUE pairs.")
    ] = None,
    seed: options.Seed = None,
    read_options: ReadOptions,
    write_options: WriteOptions,
) -> None:
    """Print a named class, or list the families and their arguments.

    GRAPH is a graph file, and COORDINATES is a table with a row for each point. The options for
    reading apply to them.

    \b
    Example: satclass family hamming-ball 5 2
    Example: satclass family graph-balls edges.txt radius=2
    """
    from satclass.classes.family_registry import (
        create_family,
        format_family_list,
        has_file_argument,
    )
    from satclass.classes.geometric_families import Coordinates
    from satclass.classes.graph_families import Graph

    if name is None:
        print(format_family_list())
        return
    arguments = [*(arguments or ()), *([] if seed is None else [f"seed={seed}"])]
    if not has_file_argument(name) and read_options != {"transpose": False}:
        raise BadInput(f"the options for reading require a family that reads a file, got {name!r}")
    readers: dict[Any, Any] = {
        Graph: partial(_read_graph, read_options),
        Coordinates: partial(_read_coordinates, read_options),
    }
    family = create_family(name, arguments, allow_expression=True, readers=readers)
    emit_class(family, write_options)


def _read_graph(read_options: ReadOptions, file: str) -> "ConceptClass":
    from satclass.io.read import read_class

    graph_options: ReadOptions = {"form": "edges", **read_options}
    graph = read_class(file, **graph_options)
    _print_input_summary(f"a graph of order {graph.points}", graph.source_notes)
    return graph


def _read_coordinates(read_options: ReadOptions, file: str) -> "FunctionClass":
    from satclass.io.read import read_table

    table = read_table(file, **read_options)
    summary = f"{format_count(len(table), 'point')} in dimension {table.points}"
    _print_input_summary(summary, table.source_notes)
    return table


def _print_input_summary(summary: str, notes: Sequence[str]) -> None:
    print_status(f"Read {summary} ({'; '.join(notes)})" if notes else f"Read {summary}")


def print_product(
    *,
    files: ClassFiles,
    power: Annotated[int, Option(min=1, metavar="K", help="Take K copies.")] = 1,
    read_options: ReadOptions,
    write_options: WriteOptions,
) -> None:
    """Print the Cartesian product of classes.

    Its vcd, tsmin and rtd are the sums of those of the factors.

    \b
    Example: satclass product c0.txt warmuth.txt
    """
    from satclass.classes.operations import product

    emit_class(product(*_read_operands(files, read_options, write_options)) ** power, write_options)


def print_union(files: ClassFiles, read_options: ReadOptions, write_options: WriteOptions) -> None:
    """Print the union of classes on the same points.

    \b
    Example: satclass union first.txt second.txt
    """
    from satclass.classes.operations import union

    emit_class(union(*_read_operands(files, read_options, write_options)), write_options)


def print_dual(file: ClassFile, read_options: ReadOptions, write_options: WriteOptions) -> None:
    """Print the dual class, with concepts and points exchanged.

    \b
    Example: satclass dual class.txt
    """
    from satclass.classes.operations import dual

    emit_class(dual(*_read_classes([file], read_options)), write_options)


def print_restriction(
    *,
    file: ClassFile,
    points: Annotated[
        str | None, Option(metavar="LIST", help="The points to keep, in order: 1,3..5 or names.")
    ] = None,
    where: Annotated[
        str | None, Option(metavar="LABELS", help="Keep the concepts with these labels: 2=0,x3=1.")
    ] = None,
    read_options: ReadOptions,
    write_options: WriteOptions,
) -> None:
    """Print a class restricted to some points or to some labels.

    Points are identified by their names in FILE. Without options, the class is printed as parsed.

    \b
    Example: satclass restrict class.txt --points 1..4 --where 5=1
    """
    from satclass.classes.operations import restrict

    (concepts,) = _read_classes([file], read_options)
    selected_points = None if points is None else _parse_points(points, concepts.column_names)
    labels = _parse_labels(where) if where else None
    emit_class(restrict(concepts, selected_points, labels), write_options)


def _parse_points(text: str, names: list[str]) -> list[str]:
    points = []
    for item in map(str.strip, text.split(",")):
        first, _, last = map(str.strip, item.partition(".."))
        if first in names and last in names[names.index(first) :]:
            points += names[names.index(first) : names.index(last) + 1]
        else:
            points.append(item)
    return points


def _parse_labels(text: str) -> dict[str, int]:
    labels: dict[str, int] = {}
    for item in text.split(","):
        point, _, label = map(str.strip, item.rpartition("="))
        if not point or label not in ("0", "1"):
            raise BadInput(f"--where expects POINT=0 or POINT=1, got {item!r}")
        if labels.setdefault(point, int(label)) != int(label):
            raise BadInput(f"--where assigns both labels to point {point!r}")
    return labels


def find_cover(
    *,
    file: ClassFile,
    max_vcd: Annotated[
        int | None, Option(min=0, metavar="C", help="An upper bound on the vcd of the cover.")
    ] = None,
    timeout: options.Timeout = None,
    read_options: ReadOptions,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Find a minimum cover of a class, or prove that none exists.

    A cover is a set of rows that agree with every minimum teaching sample.

    \b
    Example: satclass cover warmuth.txt --max-vcd 1
    """
    from satclass.runner.cover import cover

    (concepts,) = _read_classes([file], read_options)
    with ProgressDisplay("cover"):
        result = cover(concepts, max_vcd, timeout=timeout)
    if as_json:
        print_json(result.summary())
    elif result.cover is None:
        print(result.sentence())
    else:
        # Only the rows go to standard output, so that it can be saved for `amplify --cover`.
        print_status(result.sentence())
        print(result.cover)
    return get_exit_status(result.settled)


def amplify_class(
    *,
    file: ClassFile,
    cover_file: Annotated[
        str | None, Option("--cover", metavar="FILE", help="Default: search for a minimum cover.")
    ] = None,
    timeout: options.Timeout = None,
    read_options: ReadOptions,
    write_options: WriteOptions,
) -> None:
    """Print a class with the same vcd and a larger tsmin.

    If the construction does not apply, the error names the hypothesis that fails.

    \b
    Example: satclass amplify class.txt --cover cover.txt
    """
    from satclass.runner.cover import create_amplification

    files = [file, cover_file] if cover_file else [file]
    concepts, *covers = _read_operands(files, read_options, write_options)
    with ProgressDisplay("amplify"):
        amplification = create_amplification(concepts, covers[0] if covers else None, timeout)
    emit_class(amplification, write_options)


def print_canonical_form(
    *,
    file: ClassFile,
    flips: options.Flips = True,
    read_options: ReadOptions,
    write_options: WriteOptions,
) -> None:
    """Print the canonical representative of an isomorphism type.

    \b
    Example: satclass canonical class.txt --no-flips
    """
    from satclass.classes.isomorphism import canonical

    emit_class(canonical(_read_classes([file], read_options)[0], flips), write_options)


def check_isomorphism(
    *,
    files: ClassFiles,
    flips: options.Flips = True,
    read_options: ReadOptions,
    as_json: options.AsJson = False,
) -> None:
    """Test whether classes are isomorphic, and print the mapping.

    An isomorphism permutes the points and flips their labels. More than two files are grouped by
    isomorphism type. The exit status is 0 for either answer.

    \b
    Example: satclass isomorphic found.txt published.txt
    """
    from satclass.classes import isomorphism

    if len(files) < 2:
        raise BadInput(f"isomorphic requires two files or more, got {len(files)}")
    classes = _read_classes(files, read_options)
    if len(files) == 2:
        source, target = classes
        images = isomorphism.find_isomorphism(source, target, flips)
        result: dict[str, Any] = {"isomorphic": images is not None, "images": images}
        lines = _format_mapping(images, source.column_names, target.column_names) if images else []
    else:
        files_by_type: dict[Any, list[str]] = {}
        for file, concepts in zip(files, classes, strict=True):
            key = isomorphism.get_canonical_key(concepts, flips)
            files_by_type.setdefault(key, []).append(file)
        types = list(files_by_type.values())
        result = {"isomorphic": len(types) == 1, "types": types}
        lines = [f"type {number}: {', '.join(names)}" for number, names in enumerate(types, 1)]
    print_result(
        result, ["isomorphic" if result["isomorphic"] else "not isomorphic", *lines], as_json
    )


def _format_mapping(images: list[int], sources: list[str], targets: list[str]) -> list[str]:
    return [
        f"{source} -> {targets[abs(image) - 1]}{', flipped' * (image < 0)}"
        for source, image in zip(sources, images, strict=True)
    ]


def print_automorphisms(
    *,
    file: ClassFile,
    flips: options.Flips = True,
    read_options: ReadOptions,
    as_json: options.AsJson = False,
) -> None:
    """Print the order and generators of the automorphism group.

    The generators are in the syntax of --symmetry.

    \b
    Example: satclass automorphisms class.txt
    """
    from satclass.classes import isomorphism, operations
    from satclass.io.read import read_class

    concepts = read_class(file, **read_options)
    sys.set_int_max_str_digits(0)  # The order may have more digits than Python prints by default.
    group = isomorphism.automorphisms(concepts, flips)
    orbits, cycles = operations.list_row_orbits(concepts, group.generators), group.cycles()
    result = {
        "concepts": len(concepts),
        "points": concepts.points,
        "order": group.order,
        "generators": cycles,
        "orbits": [[concepts.row_names[row] for row in sorted(orbit)] for orbit in orbits],
    }
    lines = [
        concepts.summary(),
        f"order {group.order}, {format_count(len(orbits), 'orbit')} of concepts",
    ]
    if cycles:
        lines.append(f"generators {'; '.join(cycles)}")
    print_result(result, lines, as_json)
