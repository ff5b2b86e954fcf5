"""`satclass measure` on the closed neighbourhoods of sparse graphs, beside an optional baseline.

The baseline is run as `PROGRAM closed`, reads an edge list from standard input, and prints the VC
dimension last. Without files, the benchmark generates its own graphs.
"""

import argparse
import resource
import shlex
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from experiments.benchmarks.timing import SATCLASS, Timing, time_command
from satclass.io.read import read_bytes
from satclass.reports.tables import render_table


def create_uniform_edges(vertex_count: int, generator: np.random.Generator) -> np.ndarray:
    return generator.integers(vertex_count, size=(2 * vertex_count, 2))


def create_power_law_edges(vertex_count: int, generator: np.random.Generator) -> np.ndarray:
    """A random tree, and edges whose ends have a degree distribution with exponent 2.67."""
    children = np.arange(1, vertex_count)
    ends = (vertex_count * generator.random((3 * vertex_count, 2)) ** 2.5).astype(int)
    return np.vstack([np.column_stack([children, generator.integers(children)]), ends])


def create_collaboration_edges(vertex_count: int, generator: np.random.Generator) -> np.ndarray:
    """Overlapping cliques of up to 40 vertices with nearby numbers."""
    cliques = []
    for size in np.minimum(generator.zipf(2.3, vertex_count // 2) + 1, 40):
        members = generator.integers(vertex_count) + generator.geometric(0.01, size)
        cliques.append(members[np.column_stack(np.triu_indices(size, 1))] % vertex_count)
    return np.vstack(cliques)


GRAPHS: dict[str, tuple[Callable[[int, np.random.Generator], np.ndarray], int]] = {
    "uniform": (create_uniform_edges, 5000),
    "collaboration": (create_collaboration_edges, 20_000),
    "power-law": (create_power_law_edges, 50_000),
    "million": (create_power_law_edges, 1_000_000),
}


def write_graphs(names: list[str], files: list[Path], directory: Path) -> Iterator[Path]:
    """Yield uncompressed edge lists, so that both programs read the same bytes."""
    for file in files:
        (path := directory / file.name.removesuffix(".gz")).write_bytes(read_bytes(file))
        yield path
    for name in names:
        create_edges, vertex_count = GRAPHS[name]
        edges = create_edges(vertex_count, np.random.default_rng(0))
        with (path := directory / name).open("w") as stream:
            for block in np.array_split(edges, 100):
                stream.write("%d %d\n" * len(block) % tuple(block.ravel().tolist()))
        yield path


def time_processor(command: list[str], timeout: float) -> tuple[Timing, str]:
    """Return the timing of `command`, and its elapsed and processor seconds as text."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timing = time_command(command, timeout=timeout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return timing, f"{'over ' * timing.timed_out}{timing.seconds:.2f} s ({seconds:.2f} s)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="edge lists, which may be gzip data")
    parser.add_argument("--baseline", type=Path, help="a program that computes vcd")
    parser.add_argument("--generate", nargs="*", choices=GRAPHS, help="default: all, if no files")
    parser.add_argument("--measure", default="vcd")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each command")
    options = parser.parse_args()
    names = options.generate or ([] if options.files else list(GRAPHS))
    cells = [["graph", "vertices", options.measure, "time (processor)", "memory", "baseline"]]
    with tempfile.TemporaryDirectory() as directory:
        for path in write_graphs(names, options.files, Path(directory)):
            arguments = ["measure", str(path), "--from", "closed-edges", "-m", options.measure]
            timing, time_text = time_processor([*SATCLASS, *arguments], options.timeout)
            if timing.status and not timing.timed_out:
                raise SystemExit(f"satclass failed on {path.name} with status {timing.status}")
            summary, result = [*map(str.split, timing.output.splitlines()), [], []][:2]
            value, baseline_text = "".join(result[1:2]), ""
            if options.baseline and options.measure == "vcd":
                program, source = (
                    shlex.quote(str(options.baseline.resolve())),
                    shlex.quote(str(path)),
                )
                baseline, baseline_text = time_processor(
                    ["sh", "-c", f"exec {program} closed < {source}"], options.timeout
                )
                if value and not baseline.timed_out and baseline.output.split()[-1:] != [value]:
                    raise SystemExit(f"{path.name}: vcd {value}, baseline {baseline.output!r}")
            vertex_count, memory = "".join(summary[3:4]), f"{timing.megabytes:.0f} MB"
            cells.append([path.name, vertex_count, value, time_text, memory, baseline_text])
    print(render_table(cells))


if __name__ == "__main__":
    main()
