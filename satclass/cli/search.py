"""The commands that take conditions: search, hunt, hunted, encode and decode."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from satclass.cli import options
from satclass.cli.output import (
    ExitStatus,
    get_exit_status,
    print_json,
    print_record,
    summarize_record,
)
from satclass.cli.terminal import ProgressDisplay
from satclass.errors import BadInput
from satclass.solvers import BACKENDS

Solver = Annotated[str | None, Option(metavar="NAME", help=f"auto, {', '.join(BACKENDS)}.")]
Proof = Annotated[bool | None, Option(help='Prove an "unsat" (default: yes).')]


def search_class(
    *,
    conditions: options.Conditions = None,
    question_options: options.QuestionOptions,
    minimize: Annotated[
        str | None,
        Option(metavar="EXPRESSION|points", help="Find the minimum value, and prove it."),
    ] = None,
    maximize: Annotated[
        str | None, Option(metavar="EXPRESSION", help="Find the maximum value, and prove it.")
    ] = None,
    list_all: Annotated[
        bool | None, Option("--all", help="List one class of each isomorphism type.")
    ] = None,
    each: Annotated[
        bool | None, Option("--each", help="Answer every number of points in the range.")
    ] = None,
    solver: Solver = None,
    proof: Proof = None,
    execution_options: options.ExecutionOptions,
    seed: options.Seed = None,
    output_directory: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Find a class that satisfies conditions, or prove that none exists.

    \b
    Example: satclass search "vcd<=3, tsmin>=5" --points 12 --symmetry rotation
    """
    from satclass.runner.search import search

    with ProgressDisplay("search") as display:
        record = search(
            ",".join(conditions or ()),
            minimize=minimize,
            maximize=maximize,
            all=list_all,
            each=each,
            solver=solver,
            proof=proof,
            seed=seed,
            out=output_directory,
            progress=display.report,
            on_class=None if as_json else lambda concepts: display.print_result(f"{concepts}\n"),
            **question_options,
            **execution_options,
        )
    if not isinstance(record, list):
        return print_record(record, as_json)
    if as_json:
        print_json({"results": list(map(summarize_record, record))})
        return get_exit_status(all(answer.settled for answer in record))
    return max([print_record(answer, as_json=False) for answer in record])


def check_statement(
    *,
    statement: Annotated[
        list[str], Argument(metavar="STATEMENT", help="Conditions that may hold for every class.")
    ],
    where: Annotated[
        list[str] | None, Option(metavar="CONDITIONS", help="Consider only these classes.")
    ] = None,
    question_options: options.QuestionOptions,
    solver: Solver = None,
    proof: Proof = None,
    execution_options: options.ExecutionOptions,
    seed: options.Seed = None,
    output_directory: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Find the smallest counterexample to a statement, or prove that there is none.

    By default it searches 1 to 5 points. The exit status is 0 if the statement holds, 1 with a
    counterexample, and 3 if undecided.

    \b
    Example: satclass check "rtd<=vcd" --points 1..6
    """
    from satclass.runner.check import check

    with ProgressDisplay("check") as display:
        result = check(
            statement,
            where=where or (),
            solver=solver,
            proof=proof,
            seed=seed,
            out=output_directory,
            progress=display.report,
            **question_options,
            **execution_options,
        )
    if as_json:
        print_json(result.summary() | summarize_record(result.record))
    else:
        print(result.sentence().splitlines()[0])
        print_record(result.record, as_json=False)
    return ExitStatus.FAILED if result.holds is False else get_exit_status(bool(result.holds))


def search_groups(
    conditions: options.Conditions = None,
    points: Annotated[
        str | None,
        Option(
            "--points",
            "-n",
            metavar="N|A..B",
            help="The number of points. A range shares the time.",
        ),
    ] = None,
    groups: Annotated[
        list[str] | None,
        Option(
            metavar="SOURCE",
            help="builtin (the default), gap, or a file with one group per line. May be repeated.",
        ),
    ] = None,
    list_all: Annotated[
        bool, Option("--all", help="Continue, and keep one class of each isomorphism type.")
    ] = False,
    minimize: Annotated[
        str | None,
        Option(metavar="MEASURE|points", help="Continue, and search for smaller values."),
    ] = None,
    solver: Solver = None,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = None,
    output_directory: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Search for a class under many symmetry groups.

    A second run with the same --out resumes the first. It never answers "unsat".

    \b
    Example: satclass hunt "vcd<=3, tsmin>=5" --points 12
    """
    from satclass.reports.group_search_table import CAVEAT, tabulate_questions
    from satclass.reports.tables import render_table
    from satclass.runner.group_search.api import hunt

    if not conditions:
        raise BadInput('CONDITIONS is required, as in satclass hunt "vcd<=3, tsmin>=5" -n 12')
    with ProgressDisplay("hunt") as display:
        result = hunt(
            ",".join(conditions),
            points=points,
            groups=groups or (),
            all=list_all,
            minimize=minimize,
            solver=solver,
            timeout=timeout,
            jobs=jobs,
            scheduler=scheduler,
            seed=seed,
            out=output_directory,
            progress=display.report,
        )
    if as_json:
        print_json(result.summary())
    else:
        print(result.sentence())
        if result.witness is not None:
            print(result.witness)
        for record in result.records if list_all else result.records[:1]:
            print(f"Record: {record.path}")
            print(f"  found under {record.notes['found_under'] or 'no symmetry'}")
        print(f"\n{render_table(tabulate_questions(result.states))}\n{CAVEAT}")
        print(f"To list the groups: satclass hunted {output_directory} --each")
    return get_exit_status(result.witness is not None)


def list_searched_groups(
    directory: Annotated[
        Path, Argument(metavar="DIR", help="The --out directory of `satclass hunt`.")
    ] = options.DEFAULT_OUTPUT_DIRECTORY,
    per_group: Annotated[
        bool, Option("--each", help="One row per group, with its generators.")
    ] = False,
    table_format: options.TableFormat = "markdown",
) -> None:
    """List the groups that `hunt` has tried, with their outcomes.

    \b
    Example: satclass hunted results --each --format csv
    """
    from satclass.reports.group_search_table import CAVEAT, hunted

    print(hunted(directory, table_format, per_group), end="")
    if table_format == "markdown":
        print(f"\n{CAVEAT}")


def encode_question(
    *,
    conditions: options.Conditions = None,
    question_options: options.QuestionOptions,
    formula_format: Annotated[
        str, Option("--format", metavar="NAME", help="dimacs, icnf, opb or lp.")
    ] = "dimacs",
) -> None:
    """Print the formula of a question, for an external solver.

    \b
    Example: satclass encode "vcd<=2, tsmin>=3" --points 5 > warmuth.cnf
    """
    from satclass.runner.exchange import encode

    arguments: dict[str, Any] = {**question_options, "format": formula_format.lower()}
    with ProgressDisplay("encode"):
        text = encode(",".join(conditions or ()), **arguments)
    print(text, end="")


def decode_solver_output(
    formula: Annotated[Path, Argument(metavar="FORMULA", help="The output of `satclass encode`.")],
    solver_output: Annotated[
        Path, Argument(metavar="SOLVER-OUTPUT", help="The output of the solver.")
    ],
    proof: Annotated[
        Path | None, Option(metavar="FILE", help="The solver's LRAT or DRAT proof.")
    ] = None,
    output_directory: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Check and store the answer of an external solver.

    \b
    Example: satclass decode warmuth.cnf cadical-output.txt
    """
    from satclass.runner.exchange import decode

    with ProgressDisplay("decode"):
        record = decode(formula, solver_output, proof=proof, out=output_directory)
    return print_record(record, as_json)
