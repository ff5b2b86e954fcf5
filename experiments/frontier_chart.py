"""For each (vcd, tsmin): the numbers of points that are refuted, open and attained."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from satclass.decoder import store
from satclass.decoder.record import Record
from satclass.model.conditions import MeasureRef
from satclass.reports.plots import serialize_figure
from satclass.util.atomic_write import open_atomically

PAPER_DIRECTORY, FRONTIER_DIRECTORY = Path("results/figure3"), Path("results/frontier")
SEPARATIONS_DIRECTORY = Path("results/separations")
POINT_COUNTS = [*range(4, 15), 128, 304, 480]
COLOURS = {"refuted": "#e69f00", "open": "#eeeeee", "attained": "#56b4e9"}


def load_records(directory: Path) -> list[Record]:
    return list(map(store.load_record, store.list_record_paths(directory)))


def get_vcd_and_tsmin(record: Record) -> tuple[int | None, int]:
    question = record.question
    max_vcd = question.get_upper_bound(MeasureRef("vcd"))
    return max_vcd, question.get_lower_bound(MeasureRef("tsmin"))


def get_cell_state(records: list[Record], pair: tuple[int | None, int], point_count: int) -> str:
    """A point can be repeated, so a class on few points gives one on more."""
    for record in records:
        if get_vcd_and_tsmin(record) != pair:
            continue
        if record.status == "sat" and record.points <= point_count:
            return "attained"
        if record.evidence == "proof" and not record.scope and record.points >= point_count:
            return "refuted"
    return "open"


def main() -> None:
    paper_records, new_records = load_records(PAPER_DIRECTORY), load_records(FRONTIER_DIRECTORY)
    new_records += [record for record in load_records(SEPARATIONS_DIRECTORY) if record.construction]
    pairs = sorted(set(map(get_vcd_and_tsmin, paper_records + new_records)))
    figure = Figure(figsize=(7.2, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel="points", ylabel="(vcd, tsmin)")
    for row, pair in enumerate(pairs):
        for column, point_count in enumerate(POINT_COUNTS):
            colour = COLOURS[get_cell_state(paper_records + new_records, pair, point_count)]
            axes.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, color=colour))
            if get_cell_state(paper_records, pair, point_count) != "open":
                (dot,) = axes.plot(column, row, "k.", label="follows from Figure 3")
    axes.set(xlim=(-0.5, len(POINT_COUNTS) - 0.5), ylim=(len(pairs) - 0.5, -0.5))
    axes.set_xticks(range(len(POINT_COUNTS)), map(str, POINT_COUNTS))
    axes.set_yticks(range(len(pairs)), map(str, pairs))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    handles = [Patch(color=colour, label=name) for name, colour in COLOURS.items()]
    figure.legend(handles=[*handles, dot], loc="outside upper center", ncols=4, frameon=False)
    with open_atomically(FRONTIER_DIRECTORY / "chart.png") as stream:
        stream.write(serialize_figure(figure, "png"))


if __name__ == "__main__":
    main()
