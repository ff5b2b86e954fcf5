import io
import re
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import satclass as sc
from satclass import checker
from satclass.measures.registry import ALGORITHMS

WARMUTH, RANDOM = sc.families.warmuth(), sc.families.random(14, 6, seed=3)
SPECIAL_NAMES = sc.ConceptClass(["00", "01"], ["<script>&", "\\input{x}$%"], ["\x1b[2J", "a b_c~"])
FIGURE_OPTIONS = [{}, {"measure": "td", "orbits": "rotation"}, {"measure": "ldim"}, {"graph": True}]
requires_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler-utils")


def list_svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall("{*}text")]


def parse_marked_rows(picture):
    """Each row of a LaTeX figure, and the indices of its underlined cells."""
    rows = [line.split(r" \\")[0].split(" & ")[1:] for line in picture.latex().splitlines()]
    return [
        (
            re.sub("[^01]", "", "".join(row)),
            [index for index, cell in enumerate(row) if len(cell) > 1],
        )
        for row in [row for row in rows if row][1:]
    ]


def is_teaching_set(row, points, rows):
    return [other for other in rows if all(other[x] == row[x] for x in points)] == [row]


def test_td_orbit_figure_matches_paper_figure_4():
    c0 = sc.families.c0()
    picture = sc.show(c0, "td", orbits="rotation")
    figure_rows = parse_marked_rows(picture)
    assert len(figure_rows) == 9 and all(
        len(columns) == 5 and is_teaching_set(row, columns, c0) for row, columns in figure_rows
    )
    assert sc.read_class(picture.latex().encode(), close="rotation") == c0
    assert picture.text().count("[") == 45 and picture.text().count("orbit of 12") == 8
    assert len(parse_marked_rows(sc.show(c0, orbits="all"))) == 2


def test_rtd_figure_is_in_teaching_order():
    figure_rows = parse_marked_rows(sc.show(RANDOM, "rtd"))
    rows = [row for row, _ in figure_rows]
    assert all(
        is_teaching_set(row, points, rows[index:])
        for index, (row, points) in enumerate(figure_rows)
    )
    assert max(len(points) for _, points in figure_rows) == checker.compute_value(
        "rtd", RANDOM.rows
    )


@pytest.mark.parametrize("measure", ["edim", "sdim", "tdim", "edim@zeros", "tdim@ones"])
def test_sequence_figure_is_triangular(measure):
    (base, _), *figure_rows = parse_marked_rows(sc.show(RANDOM, measure))
    size = checker.compute_value(measure, RANDOM.rows)
    assert [points[0] for _, points in figure_rows] == list(range(size))
    for index, (row, marked_columns) in enumerate(figure_rows):
        differences = [column for column in range(size) if row[column] != base[column]]
        assert marked_columns == differences
        if measure.startswith("sdim"):
            assert differences == [index]
        if measure.startswith("tdim"):
            assert differences == list(range(index, size))


def test_other_certificate_figures():
    assert [row for row, _ in parse_marked_rows(sc.show(WARMUTH, "vcd"))] == [
        "00",
        "01",
        "10",
        "11",
    ]
    assert sc.show(WARMUTH, "tsmin").text().count("[") == 3
    assert max(len(points) for _, points in parse_marked_rows(sc.show(WARMUTH, "nctd"))) == 2
    for measure in (name for name, algorithm in ALGORITHMS.items() if algorithm.legend):
        assert sc.show(["01"], measure).png().startswith(b"\x89PNG")


def test_graph_edges_are_pairs_at_distance_one():
    picture = sc.show(RANDOM, graph=True)
    differences = {
        pair: [x for x in range(6) if pair[0][x] != pair[1][x]]
        for pair in combinations(sorted(RANDOM), 2)
    }
    expected_edges = {
        f"{a} -- {b}  at {columns[0] + 1}"
        for (a, b), columns in differences.items()
        if len(columns) == 1
    }
    assert {line for line in picture.text().splitlines() if "--" in line} == expected_edges
    assert (
        picture.latex().count(r"\draw") == picture.svg().count("<path") == len(expected_edges) > 3
    )
    assert set(RANDOM) <= set(list_svg_texts(picture.svg()))
    assert picture.svg() == sc.show(RANDOM, graph=True).svg()


@pytest.mark.parametrize("graph", [False, True])
def test_names_are_escaped(graph):
    picture = sc.show(SPECIAL_NAMES, graph=graph)
    assert set(SPECIAL_NAMES.row_names) <= set(list_svg_texts(picture.svg()))
    assert "\x1b" not in picture.text() and "\\input" not in picture.latex()


def test_text_and_latex_round_trip():
    assert sc.read_class(sc.show(WARMUTH).text().encode()).rows == WARMUTH.rows
    parsed_class = sc.read_class(sc.show(SPECIAL_NAMES).latex().encode())
    assert (parsed_class.row_names, parsed_class.column_names[1]) == (
        SPECIAL_NAMES.row_names,
        "a b_c~",
    )


def test_large_class_is_rasterized():
    concepts = sc.families.random(500, 500)
    dark = np.array(Image.open(io.BytesIO(sc.show(concepts).png())).convert("L")) < 128
    assert (dark[-1012:-12:2, 12:1012:2] == concepts.matrix).all()
    assert len(sc.show(concepts).svg()) < 200_000


def test_show_command(cli):
    sc.write_class(WARMUTH, "w.txt")
    assert cli("show", "w.txt").out.startswith("10 concepts on 5 points\n")
    assert cli("show", "w.txt", "-o", "w.png").status == 0 and Image.open("w.png").width > 200
    assert list_svg_texts(cli("show", "w.txt", "--format", "svg").out).count("0") == 25
    for invalid_options in [
        "-o w.txt",
        "-o w.eps",
        "-m ldim --orbits rotation",
        "--orbits (1,2)",
        "--graph -m td",
        "-o .",
    ]:
        assert cli("show", "w.txt", *invalid_options.split()).status == 2
    assert Path("w.txt").read_text().split() == WARMUTH.rows


def test_png_imports_no_heavy_library():
    script = (
        "import sys, satclass as sc; sc.show(['0', '1'], graph=True).png();"
        "print({'matplotlib', 'numba', 'ortools'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("concepts", [WARMUTH, RANDOM, sc.families.all_subsets(5)])
def test_ldim_tree_is_shattered(concepts):
    picture = sc.show(concepts, "ldim", caption=False)
    depth = checker.compute_value("ldim", concepts.rows)
    points, labels, leaves = [], [], []
    for line in picture.text().splitlines():
        indent, label, role, name = re.fullmatch(r"( *)(?:(.): )?(\w+) (\d+)", line).groups()
        level = len(indent) // 2
        points, labels = points[:level], [*labels[: level - 1], label] if level else []
        if role == "point":
            points.append(int(name) - 1)
        else:
            assert [concepts.rows[int(name) - 1][point] for point in points] == labels
            leaves.append("".join(labels))
    assert leaves == sc.families.all_subsets(depth).rows
    edge_count = 2 * len(leaves) - 2
    assert picture.latex().count(r"\draw") == picture.svg().count("<path") == edge_count
    drawn_nodes = [text for text in list_svg_texts(picture.svg()) if text not in "01"]
    assert drawn_nodes == [
        "xc"[role == "concept"] + name for role, name in re.findall(r"(\w+) (\d+)", picture.text())
    ]


def test_deep_tree_is_text_only():
    picture = sc.show(sc.families.all_subsets(10), "ldim", caption=False)
    assert picture.text().count("concept") == 1024
    with pytest.raises(sc.TooLarge, match="--format text"):
        picture.svg()


def test_tree_names_are_escaped():
    picture = sc.show(SPECIAL_NAMES, "ldim")
    assert set(SPECIAL_NAMES.row_names) <= set(list_svg_texts(picture.svg()))
    assert "\\input" not in picture.latex()
    assert "\x1b" not in sc.show(sc.ConceptClass(["0", "1"], None, ["\x1b[2J"]), "ldim").text()


@pytest.mark.parametrize("options", FIGURE_OPTIONS)
def test_caption_is_omitted(options):
    captioned, bare = sc.show(WARMUTH, **options), sc.show(WARMUTH, caption=False, **options)
    assert captioned.text().splitlines() == [*bare.caption, *bare.text().splitlines()]
    for format in ("latex", "svg"):
        assert b"10 concepts" in captioned.to_bytes(format)
        assert b"10 concepts" not in bare.to_bytes(format)


def test_pdf_is_reproducible_and_ignores_matplotlib_settings():
    from matplotlib import rc_context

    data = sc.show(WARMUTH, "td").pdf()
    with rc_context({"text.usetex": True, "savefig.bbox": "tight", "pdf.use14corefonts": True}):
        assert sc.show(WARMUTH, "td").pdf() == data
    assert b"/FontFile2" in data and b"/Type3" not in data and b"/Subtype /Image" not in data


@requires_poppler
@pytest.mark.parametrize("options", [{}, {"graph": True}, {"measure": "ldim"}])
def test_pdf_names_are_literal_text(options):
    names = ["$x^2$", "(a\\b) größe"]
    data = sc.show(sc.ConceptClass(["0", "1"], names), **options).pdf()
    text = subprocess.check_output(["pdftotext", "-", "-"], input=data).decode()
    assert all(name in text for name in names)


@requires_poppler
@pytest.mark.parametrize("concepts", [RANDOM, sc.families.thresholds(80)])
def test_pdf_matches_png(concepts):
    picture = sc.show(concepts)
    rendered = subprocess.check_output(["pdftoppm", "-r", "72", "-png"], input=picture.pdf())
    images = [Image.open(io.BytesIO(data)).convert("L") for data in (rendered, picture.png())]
    pdf_pixels, png_pixels = (np.array(image.resize((20, 30)), dtype=int) for image in images)
    assert np.abs(pdf_pixels - png_pixels).max() < 20


def test_show_command_writes_pdf_without_caption(cli):
    sc.write_class(WARMUTH, "w.txt")
    result = cli("show", "w.txt", "-m", "ldim", "--no-caption", "-o", "w.pdf")
    assert result.status == 0 and "ldim 3" in result.err
    assert Path("w.pdf").read_bytes() == sc.show(WARMUTH, "ldim", caption=False).pdf()
