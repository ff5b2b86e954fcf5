"""The `satclass` command: the list of commands, and the mapping of errors to exit statuses.

To add a command, write a function whose parameters use the aliases and option groups of
`options`, and list it in `COMMANDS`. It returns an `ExitStatus`, or None for success. It imports
the library inside its body, so that `--help` does not wait for numpy.
"""

import atexit
import gc
import inspect
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, get_args, get_type_hints, is_typeddict

import typer

from satclass import __version__
from satclass.cli import census, classes, measure, options, records, search
from satclass.cli.output import ExitStatus, print_record
from satclass.cli.terminal import enable_debug_logging, log_to_stderr
from satclass.errors import BadInput, SatclassError

logger = logging.getLogger(__name__)

Command = Callable[..., ExitStatus | None]

_GC_THRESHOLD = 50_000
_CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}

#: The commands that evaluate measures by name, and so accept --plugin.
_PLUGIN_COMMANDS = {
    *("search", "check", "hunt", "run", "verify", "bundle"),
    *("measure", "census", "relations"),
}
#: In the order of `satclass --help`.
COMMANDS: dict[str, Command] = {
    "search": search.search_class,
    "check": search.check_statement,
    "census": census.count_classes,
    "relations": census.compare_measures,
    "hunt": search.search_groups,
    "hunted": search.list_searched_groups,
    "encode": search.encode_question,
    "decode": search.decode_solver_output,
    "run": records.run_experiment,
    "table": records.print_table,
    "verify": records.verify_records,
    "bundle": records.create_bundle,
    "measure": measure.measure_class,
    "sigma-rank": measure.bound_sigma_rank,
    "teach": measure.build_teaching_sets,
    "extract": measure.extract_subsequences,
    "show": classes.show_class,
    "family": classes.print_family,
    "product": classes.print_product,
    "union": classes.print_union,
    "dual": classes.print_dual,
    "restrict": classes.print_restriction,
    "cover": classes.find_cover,
    "amplify": classes.amplify_class,
    "canonical": classes.print_canonical_form,
    "isomorphic": classes.check_isomorphism,
    "automorphisms": classes.print_automorphisms,
}


def main(arguments: list[str] | None = None) -> int:
    """Run the command line `arguments` (default: `sys.argv[1:]`) and return its exit status."""
    # BLAS threads cost start-up time, and work is distributed over processes instead.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None:
        # Garbage collection during imports and at exit frees almost nothing, and takes a fifth of
        # a short command.
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    with log_to_stderr():
        try:
            return int(_invoke_command(arguments) or ExitStatus.ANSWERED)
        except typer.TyperException as error:
            return _log_error(error.format_message(), ExitStatus.BAD_INPUT)
        except SatclassError as error:
            return _log_error(str(error), error.exit_status)
        except OSError as error:
            prefix = f"{error.filename}: " if error.filename else ""
            return _log_error(f"{prefix}{error.strerror or error}", ExitStatus.BAD_INPUT)
        except (typer.Abort, KeyboardInterrupt):
            return int(ExitStatus.INTERRUPTED)


def _log_error(message: str, exit_status: int) -> int:
    logger.debug("traceback of the error", exc_info=True)
    logger.error("%s", message)
    return int(exit_status)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"satclass {__version__}")
        raise typer.Exit


def _handle_global_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
    verbose: options.Verbose = False,
) -> None:
    """Checked witnesses, checked proofs and exact dimensions for finite concept classes.

    \b
    Example: satclass search "vcd<=2, tsmin>=3" --points 5

    Exit status: 0 answered, 1 a check failed, 2 bad input, 3 undecided, 130 interrupted.
    """
    if verbose:
        enable_debug_logging()


def _invoke_command(arguments: list[str]) -> ExitStatus | None:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,  # Importing rich would double the time of --help.
        context_settings=_CONTEXT_SETTINGS,
    )
    if arguments[0] in COMMANDS:
        # Without the group, typer builds only one parser.
        names, arguments, program = arguments[:1], arguments[1:], f"satclass {arguments[0]}"
    else:
        names, program = list(COMMANDS), "satclass"
        app.callback()(_handle_global_options)
    for name in names:
        description = inspect.cleandoc(COMMANDS[name].__doc__ or "")
        summary = description.partition("\n")[0]
        register = app.command(
            name, help=description, short_help=summary, context_settings=_CONTEXT_SETTINGS
        )
        # The list of commands needs no options, and building all of them is slow.
        is_invoked = name in arguments or len(names) == 1
        register(
            _create_callback(COMMANDS[name], name in _PLUGIN_COMMANDS)
            if is_invoked
            else lambda: None
        )
    return typer.main.get_command(app).main(arguments, prog_name=program, standalone_mode=False)


def _create_callback(command: Command, accepts_plugins: bool) -> Command:
    """Return `command` as typer needs it: with its option groups expanded, and with --verbose."""
    groups: dict[str, dict[str, Any]] = {}
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_typeddict(parameter.annotation):
            groups[name] = get_type_hints(parameter.annotation, include_extras=True)
            parameters += [_create_parameter(*field) for field in groups[name].items()]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
    if accepts_plugins:
        parameters.append(_create_parameter("plugins", options.Plugins))
    parameters.append(_create_parameter("verbose", options.Verbose))

    def run_command(verbose: bool, **values: Any) -> ExitStatus | None:
        if verbose:
            enable_debug_logging()
        for path in values.pop("plugins", None) or ():
            _load_plugin(path)
        for name, fields in groups.items():
            group = {field: values.pop(field) for field in fields}
            values[name] = {field: value for field, value in group.items() if value is not None}
        logger.debug("satclass %s calls %s with %s", __version__, command.__name__, values)
        try:
            return command(**values)
        except OSError as error:
            from satclass.decoder.store import SaveError

            if isinstance(error, SaveError):
                print_record(error.record, values.get("as_json", False))
            raise

    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {item.name: item.annotation for item in parameters}
    return run_command


def _load_plugin(path: Path) -> None:
    """Run a user's file as a module. Only a path on the command line ever gets here."""
    source = path.read_bytes()
    module = sys.modules[f"satclass_plugin_{path.stem}"] = ModuleType(
        f"satclass_plugin_{path.stem}"
    )
    module.__file__ = str(path)
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise BadInput(f"--plugin {path} raised {type(error).__name__}: {error}") from error


def _create_parameter(name: str, annotation: Any) -> inspect.Parameter:
    default = False if get_args(annotation)[0] is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
