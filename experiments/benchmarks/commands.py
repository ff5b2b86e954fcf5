"""Every command and its Python call, on a typical input and on one ten times the size or more.

The baseline of a command is Python starting and importing numpy. A call is timed after a first one.
"""

import json
import shlex
import sys
import tempfile
from glob import glob
from pathlib import Path

from experiments.benchmarks.timing import SATCLASS, time_command
from satclass.reports.tables import render_table

TIMEOUT_SECONDS = 60
SETUP = """
import pathlib, shutil, satclass as sc
from pysat.formula import CNF
from pysat.solvers import Cadical195
for name, shape in dict(small=(100, 12), large=(20_000, 40), medium=(1000, 14)).items():
    sc.write_class(sc.families.random(*shape, seed=7), f"{name}.txt")
for name, family in dict(few=sc.families.linear(2, 2), many=sc.families.linear(2, 3)).items():
    pathlib.Path(f"{name}.csv").write_text(str(family))
for size in (4, 10):
    singletons = sc.ConceptClass(["0" * i + "1" + "0" * (size - 1 - i) for i in range(size)])
    sc.write_class(singletons**2, f"pairs{size}.txt")
for count in (10, 100):
    pathlib.Path(f"c{count}").mkdir()
    for seed in range(count):
        sc.write_class(sc.families.random(40, 10, seed=seed), f"c{count}/{seed}.txt")
for name, point_count in dict(short=5, long=9).items():
    pathlib.Path(f"{name}.cnf").write_text(sc.encode("vcd<=2, tsmin>=3", point_count))
    with Cadical195(bootstrap_with=CNF(from_file=f"{name}.cnf")) as solver:
        solver.solve()
        model = " ".join(map(str, solver.get_model()))
    pathlib.Path(f"{name}.out").write_text(f"s SATISFIABLE\\nv {model} 0\\n")
for count in (10, 100):
    rows = (f'{{conditions = "concepts=={1 + row}", points = 7}}' for row in range(count))
    pathlib.Path(f"e{count}.toml").write_text(f"question = [{', '.join(rows)}]")
sc.hunt("vcd<=2, tsmin>=3", 8, out="hunts")
shutil.copy(sc.search("vcd<=2, tsmin>=4", 7, out="unsat").path, "unsat.json")
record = sc.search("vcd<=2, tsmin>=3", 5, out="sat").path
for count in (1000, 10_000):
    pathlib.Path(f"r{count}").mkdir()
    for number in range(count):
        shutil.copy(record, f"r{count}/{number}.json")
"""
# A command and its call. `@` stands for the input directory.
CASES = [
    ("--help", ""),
    ("search 'vcd<=2, tsmin>=3' -n 5", "sc.search('vcd<=2, tsmin>=3', 5)"),
    ("search 'rtd>vcd' -n 1..6", "sc.search('rtd>vcd', '1..6')"),
    ("search 'vcd<=2, tsmin>=4' -n 8", "sc.search('vcd<=2, tsmin>=4', 8)"),
    ("search '' -n 4 --all", "sc.search('', 4, all=True)"),
    ("search 'vcd<=2, tsmin>=4' -n 10", "sc.search('vcd<=2, tsmin>=4', 10)"),
    ("search 'vcd<=4, tsmin>=7' -n any", "sc.search('vcd<=4, tsmin>=7', 'any')"),
    ("check 'nctd<=vcd' -n 1..4", "sc.check('nctd<=vcd', '1..4')"),
    ("check 'nctd<=vcd' -n 1..5", "sc.check('nctd<=vcd', '1..5')"),
    ("check 'concepts<=points^ldim+1' -n 1..7", "sc.check('concepts<=points^ldim+1', '1..7')"),
    ("census -n 4 -m vcd,rtd,nctd -o all.csv", "sc.census(4, measures=['vcd', 'rtd', 'nctd'])"),
    ("census -n 5 --where 'vcd<=2'", "sc.census(5, where='vcd<=2')"),
    ("relations -m vcd,rtd,ldim -n 1..4", "sc.relations(['vcd', 'rtd', 'ldim'], '1..4')"),
    ("relations -m vcd,rtd,ldim -n 1..5", "sc.relations(['vcd', 'rtd', 'ldim'], '1..5')"),
    ("hunt 'vcd<=2, tsmin>=3' -n 8", "sc.hunt('vcd<=2, tsmin>=3', 8)"),
    ("hunt 'vcd<=3, tsmin>=5' -n 12", "sc.hunt('vcd<=3, tsmin>=5', 12)"),
    ("hunted @hunts", "sc.hunted('@hunts')"),
    ("run @e10.toml", ""),
    ("run @e100.toml", ""),
    ("decode @short.cnf @short.out", "sc.decode('@short.cnf', '@short.out')"),
    ("decode @long.cnf @long.out", "sc.decode('@long.cnf', '@long.out')"),
    ("encode 'vcd<=3, tsmin>=5' -n 9", "sc.encode('vcd<=3, tsmin>=5', 9)"),
    ("encode 'vcd<=3, tsmin>=5' -n 12 --encoding lattice", ""),
    ("verify @unsat", "sc.verify('@unsat')"),
    ("verify @r1000", "sc.verify('@r1000')"),
    ("verify @r10000", ""),
    ("table @r1000", "sc.table('@r1000')"),
    ("table @r10000", ""),
    ("bundle @unsat.json --out bundle", ""),
    ("measure @small.txt", "sc.measure(sc.read_class('@small.txt'), 'rtd')"),
    ("measure @medium.txt -m vcd,rtd", "sc.measure(sc.read_class('@medium.txt'), 'rtd')"),
    ("measure @c10/*", "sc.measure_table(glob.glob('@c10/*'))"),
    ("measure @c100/*", "sc.measure_table(glob.glob('@c100/*'))"),
    ("measure @few.csv --scale 0.2", "sc.edim(sc.read_table('@few.csv'), scale='0.2')"),
    ("measure @many.csv --scale 0.2", "sc.edim(sc.read_table('@many.csv'), scale='0.2')"),
    ("sigma-rank @many.csv", "sc.sigma_rank(sc.read_table('@many.csv'))"),
    ("teach @medium.txt", "sc.lemma4_teacher(sc.read_class('@medium.txt'))"),
    ("extract @small.txt", "sc.star_or_threshold(sc.read_class('@small.txt'))"),
    ("family c0 2", "sc.families.c0(2)"),
    (
        "product @small.txt @medium.txt",
        "sc.read_class('@small.txt') * sc.read_class('@medium.txt')",
    ),
    ("family teaching-gap 4", "sc.families.teaching_gap(4)"),
    ("union @large.txt @large.txt", "sc.union(*[sc.read_class('@large.txt')] * 2)"),
    ("cover @pairs4.txt", "sc.cover(sc.read_class('@pairs4.txt'))"),
    ("cover @pairs10.txt", "sc.cover(sc.read_class('@pairs10.txt'))"),
    ("amplify @pairs4.txt", "sc.amplify(sc.read_class('@pairs4.txt'))"),
    ("amplify @pairs10.txt", "sc.amplify(sc.read_class('@pairs10.txt'))"),
    ("dual @large.txt", "sc.dual(sc.read_class('@large.txt'))"),
    (
        "restrict @large.txt --points 1..20",
        "sc.restrict(sc.read_class('@large.txt'), range(1, 21))",
    ),
    ("canonical @small.txt", "sc.canonical(sc.read_class('@small.txt'))"),
    ("canonical @large.txt", "sc.canonical(sc.read_class('@large.txt'))"),
    ("isomorphic @large.txt @large.txt", ""),
    ("automorphisms @large.txt", "sc.automorphisms(sc.read_class('@large.txt'))"),
    ("show @small.txt -o a.png", "sc.show(sc.read_class('@small.txt')).png()"),
    ("show @large.txt -o a.png", "sc.show(sc.read_class('@large.txt')).png()"),
]
TIMER = """
import glob, timeit, satclass as sc
print(timeit.repeat(lambda: {}, number=1, repeat=2)[1])
"""


def main() -> None:
    python = [sys.executable, "-c"]
    baseline_seconds = time_command([*python, "import numpy"], repeat_count=5).seconds
    cells = [["command", "time", "over the baseline", "memory", "Python call"]]
    with tempfile.TemporaryDirectory() as directory:
        time_command([*python, f"import os; os.chdir({directory!r})\n{SETUP}"], check=True)
        for command, call in CASES:
            words = shlex.split(command.replace("@", f"{Path(directory)}/"))
            arguments = [path for word in words for path in sorted(glob(word)) or [word]]
            timing = time_command([*SATCLASS, *arguments], timeout=TIMEOUT_SECONDS)
            if timing.status and not (command.startswith("check") and timing.status == 1):
                raise SystemExit(f"exit status {timing.status}: {command}")
            row = [
                f"{timing.seconds:.2f} s",
                f"{timing.seconds / baseline_seconds:.1f}x",
                f"{timing.megabytes:.0f} MB",
            ]
            script = TIMER.format(call.replace("@", f"{directory}/") or None)
            seconds = json.loads(
                time_command([*python, script], timeout=TIMEOUT_SECONDS, check=True).output
            )
            cells.append([command.replace("@", ""), *row, f"{seconds:.2g} s" * bool(call)])
            print(*cells[-1], sep=" | ", file=sys.stderr)
    print(render_table(cells))
    print(f"The baseline: {baseline_seconds:.2f} s")


if __name__ == "__main__":
    main()
