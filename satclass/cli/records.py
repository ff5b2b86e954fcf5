"""The commands that work on stored records: run, table, verify and bundle."""

import logging
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from satclass.cli import options
from satclass.cli.output import ExitStatus, get_exit_status, print_json
from satclass.cli.terminal import ProgressDisplay
from satclass.util.text import replace_control_characters

logger = logging.getLogger(__name__)

#: The first of these outcomes that occurs determines the exit status of `verify`.
_EXIT_STATUS_BY_OUTCOME = {
    "failed": ExitStatus.FAILED,
    "unreadable": ExitStatus.BAD_INPUT,
    "not checked": ExitStatus.UNDECIDED,
}


def run_experiment(
    *,
    path: Annotated[Path, Argument(metavar="EXPERIMENT", help="A TOML file of questions.")],
    again: Annotated[
        bool, Option("--again", help="Also solve the questions that have a record.")
    ] = False,
    execution_options: options.ExecutionOptions,
    output_directory: Annotated[
        Path | None,
        Option("--out", metavar="DIR", help="The directory (default: results/EXPERIMENT)."),
    ] = None,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Answer a table of questions, resuming from the records in --out.

    \b
    Example: satclass run experiments/figure3.toml
    """
    from satclass.reports.tables import table
    from satclass.runner import experiment
    from satclass.util.atomic_write import write_text_atomically

    output_directory = output_directory or experiment.get_default_directory(path)
    with ProgressDisplay("run") as display:
        records = experiment.run(
            path, output_directory, again=again, progress=display.report, **execution_options
        )
    text = table(records)
    write_text_atomically(output_directory / "table.md", text)
    if as_json:
        print_json([record.summary() | {"record": str(record.path)} for record in records])
    else:
        print(text, end="")
    if mismatches := experiment.find_mismatches(records):
        for record in mismatches:
            logger.error("not as expected: %s", record.sentence())
        return ExitStatus.FAILED
    return get_exit_status(all(record.settled for record in records))


def print_table(
    path: Annotated[Path, Argument(metavar="PATH", help="A record, or a directory of records.")],
    table_format: options.TableFormat = "markdown",
) -> None:
    """Print records as a table.

    \b
    Example: satclass table results/figure3 --format latex
    """
    from satclass.reports.tables import table

    print(table(path, table_format), end="")


def verify_records(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATHS", help="Records, directories of records, or bundles."),
    ],
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
) -> ExitStatus:
    """Verify records or bundles.

    Each witness is recomputed. Each refuted formula is rebuilt from its question, and its proof is
    checked, or regenerated if it is missing. A record that exceeds --timeout (default: 60) is
    listed as not checked.

    \b
    Example: satclass verify results
    """
    from satclass.runner.verify import DEFAULT_TIMEOUT_SECONDS, iterate_checks

    checks = []
    with ProgressDisplay("verify") as display:
        for check in iterate_checks(
            *paths,
            timeout=timeout or DEFAULT_TIMEOUT_SECONDS,
            jobs=jobs,
            scheduler=scheduler,
            progress=display.report,
        ):
            checks.append(
                {"record": str(check.path), "outcome": check.outcome, "detail": check.detail}
            )
            if not as_json:
                line = f"{check.outcome}: {check.path}: {check.detail}"
                display.print_result(replace_control_characters(line))
    counts = Counter(entry["outcome"] for entry in checks)
    if as_json:
        print_json(checks)
    else:
        print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    statuses = (status for outcome, status in _EXIT_STATUS_BY_OUTCOME.items() if counts[outcome])
    return next(statuses, ExitStatus.ANSWERED)


def create_bundle(
    record_path: Annotated[Path, Argument(metavar="RECORD", help="The JSON file of a record.")],
    bundle_directory: Annotated[Path, Option("--out", metavar="DIR", help="A new directory.")],
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Export a record and its proofs with a standalone Python checker.

    \b
    Example: satclass bundle results/n7_vcd-le-2_tsmin-ge-4-*.json --out proof
    """
    from satclass.runner.bundle import bundle

    with ProgressDisplay("bundle") as display:
        bundle(
            record_path, bundle_directory, jobs=jobs, scheduler=scheduler, progress=display.report
        )
    print(f"Bundle: {bundle_directory}\nTo check it: python3 {bundle_directory / 'check.py'}")
