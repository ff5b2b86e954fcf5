from itertools import permutations
from math import comb

import numpy as np
import pytest

import satclass as sc
from satclass import checker
from satclass.classes import families, family_registry


@pytest.mark.parametrize(
    ("command", "values"),
    [
        ("warmuth", {"concepts": 10, "vcd": 2, "rtd": 3}),
        ("warmuth 2", {"concepts": 100, "vcd": 4, "tsmin": 6}),
        ("c0", {"concepts": 100, "vcd": 3, "tsmin": 5}),
        ("singletons 4", {"concepts": 5, "sdim": 4, "edim": 4, "td": 4, "rtd": 1}),
        ("thresholds 5", {"concepts": 6, "edim": 5, "sdim": 2, "sdim@zeros": 1}),
        ("intervals 5", {"concepts": 16, "vcd": 2}),
        ("parities 3", {"concepts": 8, "edim": 3, "sdim": 3, "tdim": 3}),
        ("all-subsets 4", {"concepts": 16, "vcd": 4}),
        ("hamming-ball 5 2", {"concepts": 16, "vcd": 2}),
        ("hamming-ball radius=9 3", {"concepts": 8}),
        ("uniform 40 39", {"concepts": 40}),
        ("uniform 6 3", {"concepts": comb(6, 3), "vcd": 3}),
        ("Fano", {"vcd": 2, "td": 2, "rtd": 2, "ldim": 2, "sdim": 3, "edim": 3, "tdim": 3}),
        ("triangular 6 3", {"concepts": 7, "edim": 6, "edim@ones": 6}),
        ("random 16 4 1/10", {"concepts": 16}),
        ("random 300 14 0.2 7", {"concepts": 300}),
    ],
)
def test_known_values(command, values):
    name, *arguments = command.split()
    rows = family_registry.create_family(name, arguments).rows
    assert {measure: checker.compute_value(measure, rows) for measure in values} == values


def test_c0_copies_form_product():
    c0 = families.c0()
    assert set(families.c0(2)) == {one + other for one in c0 for other in c0}


@pytest.mark.parametrize("order", [2, 3, 4, 5, 8, 9, 16, 25, 27])
def test_projective_plane_axioms(order):
    lines = families.projective_plane(order).matrix.astype(float)
    expected = order * np.eye(order**2 + order + 1) + 1
    assert (lines @ lines.T == expected).all() and (lines.T @ lines == expected).all()


@pytest.mark.parametrize("seed", range(6))
def test_sample_and_delete_leaves_no_staircase(seed):
    concepts = families.sample_and_delete(7, 0.7, seed)
    ones = [set(np.flatnonzero(row)) for row in concepts.matrix]
    for a, b, c, d in permutations(ones, 4):
        assert len(a) < 4 or len(a & b) < 3 or len(a & b & c) < 2 or not a & b & c & d
    assert checker.compute_value("edim@ones", concepts.rows) <= 4 < concepts.matrix.sum()


@pytest.mark.parametrize("points", [10, 200])
def test_random_family_uses_seed_and_density(points):
    sample = families.random(40, points, 0.25, seed=1)
    assert sample == families.random(40, points, 0.25, 1) != families.random(40, points, 0.25, 2)
    assert 0.18 < sample.matrix.mean() < 0.36


@pytest.mark.parametrize("name", family_registry.BINARY_FAMILIES)
@pytest.mark.parametrize("text", ["-1", "0", "1", "1e15", "1e99", "1e-999", "x"])
def test_invalid_argument_gives_one_line_error(name, text):
    for arguments in ([text], [text, text], ["9", text], ["9", "9", text]):
        try:
            assert len(family_registry.create_family(name, arguments))
        except sc.BadInput as error:
            assert str(error).isprintable()


def test_family_command(cli):
    listing = cli("family").out
    assert "hamming-ball POINTS RADIUS" in listing and "relu DIMENSION STEPS" in listing
    assert cli("family", "thresholds", 2).out == "11\n01\n00\n"
    seeded = cli("family", "random", 5, 9, "--seed", 4).out
    assert seeded.split() == families.random(5, 9, seed=4).rows
    assert cli("family", "ramps", 3, "-o", "ramps.csv").status == 0
    assert sc.read_table("ramps.csv").rows == sc.families.ramps(3).rows
    for arguments, message in [
        (["warmut"], "did you mean warmuth"),
        (["hamming-ball", 3], "hamming-ball POINTS RADIUS"),
        (["projective-plane", 6], "prime power"),
        (["c0", 4], "too large"),
        (["random", 9, 3], "only 8"),
        (["random", 99, 99, "1e-9"], "too few"),
    ]:
        result = cli("family", *arguments)
        assert result.status == 2 and message in result.err


def test_registry_lists_each_exported_family():
    exported = {name.replace("_", "-"): getattr(families, name) for name in families.__all__}
    assert exported == family_registry.FAMILIES
