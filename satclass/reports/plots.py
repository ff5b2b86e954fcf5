"""Plots of dimensions against a scale or a size. Importing this module loads matplotlib."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from satclass.measures.real_valued.step_function import Step
from satclass.util.text import replace_control_characters

# Curves often coincide, so each is thinner than the one beneath it.
_STYLES: list[dict[str, Any]] = [
    {"color": "#0072b2", "linewidth": 3.2},
    {"color": "#e69f00", "linewidth": 2.2, "linestyle": "--"},
    {"color": "#009e73", "linewidth": 1.4},
    {"color": "#cc79a7", "linewidth": 1.4, "linestyle": "-."},
    {"color": "#555555", "linewidth": 1.4, "linestyle": ":"},
]
# Without dates and random ids, the same plot is the same file.
_METADATA_WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def create_step_plot(curves: Mapping[str, Sequence[Step]], title: str) -> Figure:
    """Each dimension against the scale. Where only bounds are known, a band lies between them."""
    figure, axes = _create_axes(title, "scale", "dimension")
    right = 1.1 * max(steps[-1].start for steps in curves.values()) or 1
    for (name, steps), style in zip(curves.items(), cycle(_STYLES)):
        edges = [*(step.start for step in steps), right]
        lower = [step.measurement.lower for step in steps]
        upper = [step.measurement.upper for step in steps]
        axes.stairs(lower, edges, baseline=None, label=replace_control_characters(name), **style)
        axes.stairs(upper, edges, baseline=lower, fill=True, color=style["color"], alpha=0.2)
    axes.set_xlim(0, right)
    return _add_legend(figure, axes)


def create_growth_plot(
    sizes: Sequence[int], curves: Mapping[str, Sequence[float]], title: str, size_name: str
) -> Figure:
    """Each dimension against a size."""
    figure, axes = _create_axes(title, size_name, "dimension")
    for (name, values), style in zip(curves.items(), cycle(_STYLES)):
        axes.plot(
            sizes, values, marker="o", markersize=2.5 * style["linewidth"], label=name, **style
        )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _add_legend(figure, axes)


def serialize_figure(figure: Figure, format: str) -> bytes:
    """The picture as svg, png or pdf."""
    stream = io.BytesIO()
    with rc_context({"svg.hashsalt": "satclass"}):
        figure.savefig(stream, format=format, dpi=110, metadata=_METADATA_WITHOUT_DATE[format])
    return stream.getvalue()


def _create_axes(title: str, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.set_title(title, fontsize=11)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e5e5")
    axes.set_axisbelow(True)
    return figure, axes


def _add_legend(figure: Figure, axes: Axes) -> Figure:
    top = max(axes.dataLim.y1, 1)
    axes.set_ylim(-0.03 * top, 1.05 * top)
    for text in figure.legend(loc="outside right upper", frameon=False).get_texts():
        text.set_parse_math(False)
    return figure
