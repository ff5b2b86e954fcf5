"""Build and check the classes with tsmin = 2 vcd - 1, and draw the factor of the (4, 7) class."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import satclass as sc
from satclass.classes.separations import combine_pairs, create_grid_pair, create_parabola_pair
from satclass.reports.plots import serialize_figure
from satclass.util.atomic_write import open_atomically, write_text_atomically

OUTPUT_DIRECTORY = Path("results/separations")


def create_records() -> list[sc.Record]:
    def solve_gap_question(vcd: int, **options: Any) -> sc.Record:
        return sc.search(f"vcd<={vcd}, tsmin>={2 * vcd - 1}", out=OUTPUT_DIRECTORY, **options)

    return [
        solve_gap_question(4, points="any"),
        solve_gap_question(5, points="any"),
        solve_gap_question(
            6, witness=combine_pairs(create_parabola_pair(), create_parabola_pair())
        ),
        solve_gap_question(2, points="any", minimize="concepts"),
    ]


def draw_factor() -> Figure:
    first, second = (member.expand().matrix.reshape(-1, 8, 8) for member in create_grid_pair())
    panels = [
        ("A concept of A", first[2 * 16 + 6]),
        ("A concept of B", second[5 * 16 + 13]),
        ("A minimum sample of A,\non a concept of B", second[3 * 16 + 1]),
    ]
    figure = Figure(figsize=(7.8, 3.1), layout="constrained")
    for axes, (title, labels) in zip(figure.subplots(1, 3), panels, strict=True):
        axes.pcolormesh(labels, cmap="Blues", vmin=0, vmax=3, edgecolors="#888888", linewidth=0.4)
        for (row, column), label in np.ndenumerate(labels):
            axes.text(column + 0.5, row + 0.55, str(label), ha="center", va="center", fontsize=8)
        axes.set(aspect=1, xticks=[], yticks=[], ylim=(8, 0))
        axes.set_title(title, fontsize=10)
    for axes in (figure.axes[0], figure.axes[2]):
        axes.scatter([1.5, 3.5, 6.5], [2.5] * 3, s=230, facecolors="none", edgecolors="#c2570c")
    return figure


def main() -> None:
    table = sc.table(create_records())
    write_text_atomically(OUTPUT_DIRECTORY / "table.md", table)
    with open_atomically(OUTPUT_DIRECTORY / "factor.png") as stream:
        stream.write(serialize_figure(draw_factor(), "png"))
    print(table, end="")


if __name__ == "__main__":
    main()
