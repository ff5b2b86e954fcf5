"""Reading, writing, canonical forms and figures, against pandas, numpy, igraph and matplotlib.

Each case is a statement for satclass and one for its peer. "Call" times the statement after a first
run; "process" is a fresh interpreter that imports what it needs and runs it once, or the command.
"""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import satclass as sc
from experiments.benchmarks.timing import SATCLASS, Timing, time_command
from satclass.reports.tables import render_table

TIMEOUT_SECONDS = 15
IMPORTS = {
    "satclass": "import satclass as sc",
    "numpy": "import numpy as np",
    "pandas": "import numpy as np, pandas as pd",
    "igraph": "import numpy as np, igraph",
    "matplotlib": "import numpy as np; from matplotlib.figure import Figure",
}
# The usual graph of a class: a vertex for each concept, and a joined pair for each point.
BLISS = """
m, n = a.shape
pairs = [(r, m + 2 * x + bit) for r, bits in enumerate(a.tolist()) for x, bit in enumerate(bits)]
graph = igraph.Graph(pairs + [(m + 2 * x, m + 2 * x + 1) for x in range(n)])
graph.canonical_permutation(color=[0] * m + [1] * 2 * n)
"""
PLOT = """
figure = Figure()
axes = figure.subplots()
axes.imshow(a, aspect="auto")
for (y, x), bit in np.ndenumerate(a) if a.size <= 5000 else ():
    axes.text(x, y, bit)
figure.savefig("out.png")
"""


@dataclass(frozen=True)
class Case:
    name: str
    statement: str
    peer: str
    peer_statement: str
    #: The matrix that both statements see as `a`.
    matrix: Path | None = None
    command: tuple[str, ...] = ()


def create_cases(directory: Path) -> list[Case]:
    cases = []
    c0, warmuth = sc.families.c0(), sc.families.warmuth()
    for concepts in [c0, c0 * warmuth, c0 * c0, sc.families.random(30, 5000)]:
        size = "{:,} x {:,}".format(*concepts.matrix.shape)
        bare, named, npy = (
            directory / f"{len(concepts)}.{suffix}" for suffix in ("txt", "csv", "npy")
        )
        np.savetxt(bare, concepts.matrix, "%d")
        sc.write_class(concepts, named)
        sc.write_class(concepts, npy)
        read, read_csv = "sc.read_class({!r})".format, f"pd.read_csv({str(named)!r}, index_col=0)"
        write, draw = "sc.write_class(a, 'out.csv', overwrite=True)", "sc.show(a).png()"
        loadtxt = f"np.loadtxt({str(bare)!r}, np.uint8)"
        cases += [
            Case(f"read bare matrix, {size}", read(str(bare)), "numpy", loadtxt),
            Case(f"read CSV with names, {size}", read(str(named)), "pandas", read_csv),
            Case(f"write CSV, {size}", write, "pandas", "pd.DataFrame(a).to_csv('out.csv')", npy),
            Case(f"canonical, {size}", "sc.canonical(a)", "igraph", BLISS, npy, ("canonical",)),
            Case(f"PNG, {size}", draw, "matplotlib", PLOT, npy, ("show", "-o", "out.png")),
        ]
    for vertex_count in (500, 5000):
        path = str(directory / f"{vertex_count}.edges")
        np.savetxt(
            path, np.random.default_rng(0).integers(vertex_count, size=(2 * vertex_count, 2)), "%d"
        )
        peer_statement = (
            f"g = igraph.Graph.Read_Edgelist({path!r}, False); e = np.array(g.get_edgelist()).T\n"
            "a = np.zeros((g.vcount(),) * 2, np.uint8); a[e[0], e[1]] = a[e[1], e[0]] = 1"
        )
        statement = f"sc.read_class({path!r}, form='edges')"
        cases.append(
            Case(f"read edges, {vertex_count:,} vertices", statement, "igraph", peer_statement)
        )
    return sorted(cases, key=lambda case: case.name.partition(",")[0])


def time_statement(case: Case, library: str, statement: str) -> tuple[float, Timing]:
    """Return the seconds of one call, and the timing of a whole process."""
    setup = IMPORTS[library]
    if case.matrix:
        setup += f"\nimport numpy; a = numpy.load({str(case.matrix)!r})"
    script = (
        f"{setup}\nimport timeit\ntimer = timeit.Timer({statement!r}, globals=globals())\n"
        "first = timer.timeit(1)\n"
        "print(min(timer.repeat(max(1, min(20, int(0.2 / first))), 1)))"
    )
    if library == "satclass" and case.command:
        process_timing = time_command(
            [*SATCLASS, *case.command, str(case.matrix)], timeout=TIMEOUT_SECONDS
        )
    else:
        process_timing = time_command(
            [sys.executable, "-c", f"{setup}\n{statement}"], timeout=TIMEOUT_SECONDS
        )
    call = time_command([sys.executable, "-c", script], timeout=TIMEOUT_SECONDS)
    if process_timing.status or call.status:
        raise SystemExit(f"{case.name} failed or took over {TIMEOUT_SECONDS} s with {library}")
    return json.loads(call.output), process_timing


def main() -> None:
    cells = [["task", "peer", "call", "peer's", "ratio", "process", "peer's", "ratio", "memory"]]
    with tempfile.TemporaryDirectory() as directory:
        for case in create_cases(Path(directory)):
            call, process_timing = time_statement(case, "satclass", case.statement)
            peer_call, peer = time_statement(case, case.peer, case.peer_statement)
            cells.append(
                [
                    *(case.name, case.peer),
                    *(f"{call * 1000:.1f} ms", f"{peer_call * 1000:.1f} ms"),
                    f"{peer_call / call:.1f}x",
                    *(f"{process_timing.seconds:.2f} s", f"{peer.seconds:.2f} s"),
                    f"{peer.seconds / process_timing.seconds:.1f}x",
                    f"{process_timing.megabytes:.0f} MB against {peer.megabytes:.0f}",
                ]
            )
    print(render_table(cells))
    print("A ratio above 1 means that satclass is faster. The peers do not merge repeated rows.")


if __name__ == "__main__":
    main()
