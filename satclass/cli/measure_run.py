"""One invocation of `satclass measure`: read the class, measure it, and print each result."""

import logging
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from satclass.cli import measure_output
from satclass.cli.expectations import evaluate_condition, list_requests
from satclass.cli.options import ReadOptions
from satclass.cli.output import ExitStatus, get_exit_status, print_json
from satclass.cli.terminal import ProgressDisplay, print_status
from satclass.errors import BadInput, MultipleClassesError
from satclass.io.read import Source, read_bytes, read_class, read_table
from satclass.measures.api import RANKS, MeasureRequest, can_measure, measure_each, parse_name
from satclass.measures.measurement import Measurement
from satclass.model.concept_class import ConceptClass
from satclass.model.condition_parser import parse_conditions
from satclass.model.conditions import MeasureRef
from satclass.model.exact_numbers import format_root, parse_squared_length
from satclass.reports.measure_table import (
    DEFAULT_NAMES,
    format_measure_table,
    measure_classes,
    read_labelled_classes,
)

logger = logging.getLogger(__name__)

DEFAULT_TIMEOUT_SECONDS = 30
_DEFAULT_REAL_VALUED_NAMES = ["edim", "sdim", "tdim"]
_PLOT_SUFFIXES = (".svg", ".png", ".pdf")


class MeasureRun:
    """The options that apply to both binary and real-valued classes, and a method for each."""

    def __init__(
        self,
        names: list[str],
        expectations: list[str],
        timeout: float | None,
        read_options: ReadOptions,
        as_json: bool,
    ) -> None:
        self.names = list(dict.fromkeys(filter(None, map(str.strip, ",".join(names).split(",")))))
        if names and not self.names:
            raise BadInput("--measures is empty: expected names, as in -m vcd,rtd")
        self.conditions = parse_conditions(",".join(expectations))
        if expectations and not self.conditions:
            raise BadInput('--expect is empty: expected conditions, as in --expect "vcd==3"')
        self.timeout, self.read_options, self.as_json = timeout, read_options, as_json

    def _list_requests(self) -> dict[str, MeasureRequest]:
        requests = {name: parse_name(name) for name in self._select_names(list(DEFAULT_NAMES))}
        for request in list_requests(self.conditions):
            if request not in requests.values():
                requests[str(request)] = request
        for request in requests.values():
            _require_class_measure(request)
        return requests

    def measure_files(self, files: list[str], table_format: str) -> ExitStatus:
        """Print one table, with a row for each class of each file."""
        requests = self._list_requests()
        labelled = read_labelled_classes(files, **self.read_options)
        default_timeout = self._select_timeout(len(requests))
        timeout = self.timeout or (default_timeout and default_timeout * len(labelled))
        with ProgressDisplay("measure", heartbeat=True):
            measured = list(measure_classes(labelled, requests, timeout))
        if self.as_json:
            rows = [
                {"class": label} | _summarize_results(concepts, results)
                for label, concepts, results in measured
            ]
            print_json({"results": rows})
        else:
            print(format_measure_table(measured, table_format), end="")
        statuses = set()
        for label, concepts, results in measured:
            if concepts.source_notes:
                logger.warning("%s: %s", label, concepts.summary())
            by_request = {str(requests[name]): results[name] for name in requests}
            statuses.add(self._check_results(by_request, concepts.points, f"{label}: "))
        return ExitStatus.FAILED if ExitStatus.FAILED in statuses else max(statuses)

    def measure_binary(self, file: str) -> ExitStatus:
        """Measure a concept class. If only ranks are requested, `file` may have real values."""
        requests = self._list_requests()
        has_only_ranks = all(request.name in RANKS for request in requests.values())
        # Standard input is buffered, because it may be parsed twice.
        source = read_bytes(file) if has_only_ranks and file == "-" else file
        try:
            concepts = read_class(source, **self.read_options)
        except MultipleClassesError:
            if file == "-":
                raise
            return self.measure_files([file], "markdown")
        except BadInput:
            if has_only_ranks:
                return self.measure_real_valued(source)
            raise
        if not self.names and not self.conditions:
            requests = {name: ref for name, ref in requests.items() if can_measure(concepts, ref)}
        self._print_text(concepts.summary())
        timeout = self._select_timeout(len(requests))
        result_iterator = measure_each(concepts, list(requests.values()), timeout)
        results, name_width = {}, max(map(len, requests))
        for name in requests:
            with ProgressDisplay(name, heartbeat=True):
                results[name] = next(result_iterator)
            self._print_text(measure_output.format_measurement(name, results[name], name_width))
        if self.as_json:
            print_json(_summarize_results(concepts, results))
        return self._check_results(
            {str(requests[name]): results[name] for name in requests}, concepts.points
        )

    def measure_real_valued(
        self,
        source: Source,
        scale: str | None = None,
        exact_scale: bool = False,
        plot_path: Path | None = None,
    ) -> ExitStatus:
        """Measure a table of real values at `scale`, or at every scale if that is "all"."""
        from satclass.measures.real_valued import measure_scaled, scale_steps
        from satclass.measures.real_valued.problem import Problem

        all_scales = scale is not None and scale.lower() == "all"
        if exact_scale and scale is None:
            raise BadInput("--exact-scale requires --scale, as in --scale 0.1 --exact-scale")
        if plot_path:
            _validate_plot_path(plot_path, all_scales)
        if self.conditions and all_scales:
            raise BadInput(f"--expect requires a single scale, got --scale {scale}")
        names = self._select_names(_DEFAULT_REAL_VALUED_NAMES)
        names = list(dict.fromkeys([*names, *map(str, list_requests(self.conditions))]))
        scale_text = scale
        if scale is not None and not all_scales:
            scale_text = format_root(parse_squared_length(scale, "the scale"))
        table = read_table(source, **self.read_options)
        for name in names:
            if all_scales or name.lower() not in RANKS:
                Problem(table, name)  # An invalid name or base is reported before any work.
        scope = measure_output.format_scale(None if all_scales else scale_text, exact_scale)
        if not self.as_json:
            self._print_text(table.summary() + ("" if scale is None else f"; {scope}"))
        steps_by_name, results, summaries = {}, {}, {}
        for name, timeout in _split_timeout(names, self._select_timeout(len(names))):
            with ProgressDisplay(name, heartbeat=True):
                if all_scales:
                    steps = steps_by_name[name] = scale_steps(table, name, exact_scale, timeout)
                    results[name] = steps[0].measurement  # A timeout leaves this step undecided.
                    summaries[name] = {"steps": [step.summary() for step in steps]}
                    text = measure_output.format_steps(name, steps)
                else:
                    result = results[name] = measure_scaled(
                        table, name, scale, exact_scale, timeout
                    )
                    summaries[name] = result.summary()
                    text = measure_output.format_measurement(name, result, max(map(len, names)))
            self._print_text(text)
        if self.as_json:
            print_json(
                {
                    "concepts": len(set(table.rows)),
                    "points": table.points,
                    "source_notes": list(table.source_notes),
                    "scale": scale_text,
                    "exact_scale": exact_scale,
                    "measures": summaries,
                }
            )
        if plot_path:
            _save_plot(steps_by_name, scope.capitalize(), plot_path)
        return self._check_results(results, table.points)

    def _select_names(self, default_names: list[str]) -> list[str]:
        return self.names if self.names or self.conditions else default_names

    def _select_timeout(self, measure_count: int) -> float | None:
        """Return --timeout, or a default that keeps one slow measure from blocking the others."""
        if self.timeout is None and measure_count > 1 and not self.conditions:
            return DEFAULT_TIMEOUT_SECONDS
        return self.timeout

    def _print_text(self, text: str) -> None:
        if not self.as_json:
            print(text, flush=True)

    def _check_results(
        self, results: Mapping[str, Measurement], point_count: int, prefix: str = ""
    ) -> ExitStatus:
        """Log each undecided measure and unmet expectation, and return the exit status."""
        undecided_names = [name for name, result in results.items() if result.value is None]
        if undecided_names:
            logger.warning(
                "%sundecided: %s; the bounds are proven, and a longer --timeout may tighten them",
                prefix,
                measure_output.format_list(undecided_names),
            )
        if not self.conditions:
            return get_exit_status(not undecided_names)
        outcomes = [
            evaluate_condition(condition, results, point_count) for condition in self.conditions
        ]
        for condition, outcome in zip(self.conditions, outcomes, strict=True):
            if not outcome:
                values = ", ".join(
                    f"{request} is {measure_output.format_value(results[str(request)])}"
                    for request in list_requests([condition])
                )
                verdict = "is undecided" if outcome is None else "fails"
                logger.error("%sthe expectation %s %s: %s", prefix, condition, verdict, values)
        return ExitStatus.FAILED if False in outcomes else get_exit_status(None not in outcomes)


def _summarize_results(
    concepts: ConceptClass, results: Mapping[str, Measurement]
) -> dict[str, Any]:
    return {
        "concepts": len(concepts),
        "points": concepts.points,
        "merged": concepts.merged,
        "source_notes": list(concepts.source_notes),
        "measures": {name: result.summary() for name, result in results.items()},
    }


def _require_class_measure(request: MeasureRequest) -> None:
    if isinstance(request, MeasureRef) and request.spec.subject != "class":
        raise BadInput(
            f"{request} measures a {request.spec.subject}, not a single class: use it in the "
            "conditions of `satclass search`, or run `satclass cover`"
        )


def _split_timeout(names: list[str], timeout: float | None) -> Iterator[tuple[str, float | None]]:
    """Yield each name with an equal share of the part of `timeout` that remains at that time."""
    start_time = time.monotonic()
    for index, name in enumerate(names):
        remaining_seconds = timeout and start_time + timeout - time.monotonic()
        yield name, remaining_seconds and max(remaining_seconds, 0) / (len(names) - index)


def _validate_plot_path(path: Path, all_scales: bool) -> None:
    if not all_scales:
        raise BadInput("--plot requires --scale all")
    if path.suffix.lower() not in _PLOT_SUFFIXES:
        raise BadInput(f"--plot must end in one of {', '.join(_PLOT_SUFFIXES)}, got {path}")
    if path.exists():
        raise BadInput(f"--plot {path} already exists: remove it, or choose another path")


def _save_plot(steps_by_name: dict[str, Any], title: str, path: Path) -> None:
    from satclass.io.write import write_bytes
    from satclass.reports import plots

    figure = plots.create_step_plot(steps_by_name, title)
    write_bytes(path, plots.serialize_figure(figure, path.suffix.lower()[1:]), overwrite=False)
    print_status(f"Wrote {path}")
