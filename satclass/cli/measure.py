"""The commands that analyse a given class: measure, sigma-rank, teach and extract."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from satclass.cli import options
from satclass.cli.options import ClassFile, ReadOptions
from satclass.cli.output import ExitStatus, get_exit_status, print_result
from satclass.cli.terminal import ProgressDisplay
from satclass.errors import BadInput, NotCheckable


def measure_class(
    *,
    files: options.ClassFiles,
    names: Annotated[
        list[str] | None,
        Option("--measures", "-m", metavar="NAMES", help="Comma-separated measures or properties."),
    ] = None,
    expectations: Annotated[
        list[str] | None,
        Option("--expect", metavar="CONDITIONS", help="Exit 1 unless these conditions hold."),
    ] = None,
    scale: Annotated[
        str | None,
        Option(metavar="EPS|all", help="For real values: the maximum over all scales >= EPS."),
    ] = None,
    exact_scale: Annotated[bool, Option("--exact-scale", help="Measure at EPS only.")] = False,
    plot_path: Annotated[
        Path | None,
        Option("--plot", metavar="FILE", help="With --scale all: plot the step functions."),
    ] = None,
    table_format: Annotated[
        Literal["markdown", "latex", "csv"] | None,
        Option("--format", case_sensitive=False, help="Print a table, with a row for each class."),
    ] = None,
    timeout: options.Timeout = None,
    as_json: options.AsJson = False,
    read_options: ReadOptions,
) -> ExitStatus:
    """Compute the dimensions of a class, or a table for many classes.

    \b
    Example: satclass measure class.txt -m vcd,rtd,sdim@zeros

    \b
    By default: vcd dual-vcd tsmin td rtd ldim edim sdim tdim
    Others:     nctd concepts patterns-K rank sign-rank lsc usc hollow-star
                min-sdim xtd mq sdl positive-nctd projected-rtd strong-vcd
                max-degree min-degree degeneracy corners
    Properties: maximum maximal ample intersection-closed down-closed uniform-K

    Several measures share a timeout of 30 seconds, unless --timeout or --expect is given. A measure
    that times out gets proven bounds, and the exit status is 3. --json has the full certificates.
    """
    from satclass.cli.measure_run import MeasureRun

    run = MeasureRun(names or [], expectations or [], timeout, read_options, as_json)
    is_table = len(files) > 1 or table_format is not None
    if scale is not None or exact_scale or plot_path:
        if is_table:
            raise BadInput("--scale takes one file and no --format")
        return run.measure_real_valued(files[0], scale, exact_scale, plot_path)
    if is_table:
        return run.measure_files(files, table_format or "markdown")
    return run.measure_binary(files[0])


def bound_sigma_rank(
    *,
    file: ClassFile,
    activation: Annotated[
        str,
        Option(
            metavar="A",
            help="identity, relu, or the knots of a monotone piecewise linear function, "
            "as in -1:-0.1,0:0,1:1.",
        ),
    ] = "identity",
    radius: Annotated[
        str | None, Option(metavar="R", help="An upper bound on max |w(f)| times max |phi(x)|.")
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="FILE", help="An embedding to check: one row per function.")
    ] = None,
    features: Annotated[
        str | None,
        Option(metavar="FILE", help="The features of that embedding: one row per point."),
    ] = None,
    timeout: options.Timeout = None,
    as_json: options.AsJson = False,
    read_options: ReadOptions,
) -> ExitStatus:
    """Bound the dimension of a table as a generalised linear model.

    \b
    Example: satclass sigma-rank table.csv --activation relu --radius 2

    An embedding has f(x) = activation(<w(f), phi(x)>). With --weights and --features, that
    embedding is checked instead. The default timeout of the search is 10 seconds. If the bounds
    differ, the exit status is 3. --json has the vectors.
    """
    from satclass.cli.measure_output import format_embedding, format_sigma_rank
    from satclass.io.read import read_table
    from satclass.measures.anytime import get_deadline, run_anytime
    from satclass.measures.ranks.embedding import check_embedding
    from satclass.measures.ranks.sigma_rank import sigma_rank

    if bool(weights) != bool(features):
        raise BadInput("--weights and --features must be given together")
    table = read_table(file, **read_options)
    header = [] if as_json else [table.summary()]
    if weights and features:
        factors = read_table(weights), read_table(features)
        with ProgressDisplay("sigma-rank", heartbeat=True):
            embedding = run_anytime(
                lambda: check_embedding(table, *factors, activation, radius),
                None,
                get_deadline(timeout),
            )
        if embedding is None:
            raise NotCheckable(f"timeout of {timeout:g} s exceeded while checking the embedding")
        line = f"The embedding is valid: {format_embedding(embedding)}"
        print_result({"embedding": embedding.summary()}, [*header, line], as_json)
        return ExitStatus.ANSWERED
    with ProgressDisplay("sigma-rank", heartbeat=True):
        bounds = sigma_rank(table, activation, radius, timeout)
    print_result(bounds.summary(), [*header, *format_sigma_rank(bounds)], as_json)
    return get_exit_status(bounds.value is not None)


def build_teaching_sets(
    *,
    file: ClassFile,
    teach_all: Annotated[
        bool, Option("--all", help="Teach every concept in turn (Theorem 3).")
    ] = False,
    points_per_step: Annotated[
        int | None, Option(min=1, metavar="K", help="Default: 2^d (d-1) + 1, for vcd d.")
    ] = None,
    as_json: options.AsJson = False,
    read_options: ReadOptions,
) -> None:
    """Build a teaching set by Lemma 4 of the teaching paper.

    Each step selects the smallest non-empty restriction of the class.

    \b
    Example: satclass teach class.txt --points-per-step 1
    """
    from satclass.cli.measure_output import format_teaching_sets, serialize_teaching_sets
    from satclass.io.read import read_class
    from satclass.measures.constructions import lemma4_order, lemma4_teacher

    concepts = read_class(file, **read_options)
    with ProgressDisplay("teach", heartbeat=True):
        if teach_all:
            teaching_sets = lemma4_order(concepts, points_per_step)
        else:
            teaching_sets = [lemma4_teacher(concepts, points_per_step)]
    result = serialize_teaching_sets(teaching_sets)
    print_result(result, [concepts.summary(), *format_teaching_sets(result)], as_json)


def extract_subsequences(
    *,
    file: ClassFile,
    base: Annotated[
        str | None,
        Option(metavar="BITS", help="zeros, ones or a row (default: a concept of maximum edim)."),
    ] = None,
    timeout: options.Timeout = None,
    as_json: options.AsJson = False,
    read_options: ReadOptions,
) -> None:
    """Extract a star and a threshold from an eluder sequence.

    This is Theorem 8 of the eluder paper. Each of the three sequences is the longest that is found
    within --timeout (default: 30).

    \b
    Example: satclass extract class.txt --base zeros
    """
    from satclass.cli.measure_output import format_extraction, serialize_extraction
    from satclass.cli.measure_run import DEFAULT_TIMEOUT_SECONDS
    from satclass.io.read import read_class
    from satclass.measures.constructions import star_or_threshold

    concepts = read_class(file, **read_options)
    with ProgressDisplay("extract", heartbeat=True):
        extraction = star_or_threshold(concepts, None, base, timeout or DEFAULT_TIMEOUT_SECONDS)
    result = serialize_extraction(extraction)
    print_result(result, [concepts.summary(), *format_extraction(result)], as_json)
