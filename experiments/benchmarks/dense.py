"""vcd and tsmin of three large classes with values 4 and 7, as shuffled and flipped matrices."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np

import satclass as sc
from experiments.benchmarks.measures import shuffle_class
from experiments.benchmarks.sparse import time_processor
from experiments.benchmarks.timing import SATCLASS
from satclass.reports.tables import render_table
from satclass.util.process import ChildProcess

TIMEOUT_SECONDS = 600


def create_block_factor(side: int) -> sc.ConceptClass:
    """A concept has two ones in a block of its own side, and a diagonal of zeros in the other."""
    rows, offsets = [], np.arange(8)
    for block, first, second in product(range(16), range(4), range(4, 8)):
        labels = np.ones((2, 16, 8), np.uint8)
        labels[side, block] = np.isin(offsets, (first, second))
        labels[1 - side, (block + offsets + side) % 16, offsets] = 0
        rows.append(labels.ravel())
    return sc.ConceptClass(np.array(rows))


def create_union_class() -> sc.ConceptClass:
    return sc.union(create_block_factor(0) ** 2, create_block_factor(1) ** 2)


def create_amplified_class() -> sc.ConceptClass:
    """A copy of a product for each row of its cover, and one that has row i on block i."""
    base = sc.Construction.from_class(np.eye(4)) ** 2
    square = (base.amplify(["1" * 8]) ** 2).expand().matrix
    cover = (sc.ConceptClass(1 - np.tile(np.eye(8), 2)) ** 2).matrix
    backgrounds = [np.tile(row, len(cover) + 1) for row in cover] + [np.append(cover, cover[0])]
    matrix = np.repeat(backgrounds, len(square), axis=0)
    blocks = matrix.reshape(len(backgrounds), len(square), len(backgrounds), -1)
    for index in range(len(backgrounds)):
        blocks[index, :, index] = square
    return sc.ConceptClass(matrix)


def write_classes(directory: Path) -> None:
    gap_class = sc.ConceptClass(sc.families.teaching_gap(4))
    for index, concepts in enumerate([gap_class, create_union_class(), create_amplified_class()]):
        sc.write_class(shuffle_class(concepts), directory / f"{index}.txt")


def main() -> None:
    cells = [["class", "time (processor)", "memory"]]
    with tempfile.TemporaryDirectory() as directory:
        # A command's peak memory is at least this process's, so a child builds the matrices.
        with ChildProcess(lambda: write_classes(Path(directory))) as child:
            child.result(None)
        for path in sorted(Path(directory).glob("*.txt")):
            command = [*SATCLASS, "measure", str(path), "--expect", "vcd==4, tsmin==7"]
            timing, time_text = time_processor(command, TIMEOUT_SECONDS)
            summary = timing.output.partition("\n")[0]
            if timing.status and not timing.timed_out:
                raise SystemExit(f"exit status {timing.status}: {timing.output}")
            cells.append([summary, time_text, f"{timing.megabytes:.0f} MB"])
    print(render_table(cells))


if __name__ == "__main__":
    main()
