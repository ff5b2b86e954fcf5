"""Compute the finite content of both papers, and write one report. Exit 1 if a check fails."""

import sys

from experiments.papers import combinatorial, ranks, scaled, teaching
from experiments.papers.report import FAILED, OUTPUT_DIRECTORY, list_small_classes
from satclass.util.atomic_write import write_text_atomically
from satclass.util.process import ProcessPool

PAPERS = [teaching.PAPER, scaled.PAPER, ranks.PAPER, combinatorial.PAPER]
HEADING = """# Both papers, computed

`make papers` writes this page. A verdict covers what was computed, and proves no general statement.
"Every small class" is one class of each of the {} isomorphism types on 4 points.
"""


def main() -> int:
    parts, failure_count = [HEADING.format(len(list_small_classes()))], 0
    with ProcessPool(None) as pool:
        for paper in PAPERS:
            rows = []
            for row in pool.map_in_order(lambda statement: statement.evaluate(), paper.statements):
                print(f"{row[0]}: {row[-1].partition(':')[0]}", file=sys.stderr)
                rows.append(row)
            failure_count += sum(row[-1] == FAILED for row in rows)
            parts += paper.render_section(rows)
    write_text_atomically(OUTPUT_DIRECTORY / "README.md", "\n".join(parts))
    print(f"{failure_count} checks failed. The report is {OUTPUT_DIRECTORY / 'README.md'}")
    return int(failure_count > 0)


sys.exit(main())
