"""Each lemma against brute force, and the records that rest on the lemmas."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations, count, product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import satclass as sc
from satclass.checker import CheckError, evaluate_condition, lemmas, samples
from satclass.classes import separations
from satclass.decoder.store import load_record
from satclass.runner import tuning

SINGLETONS = sc.ConceptClass(["100", "010", "001"])


def project(rows, points):
    return ["".join(row[point] for point in points) for row in rows]


def compute_vcd(*classes):
    def is_shattered(points):
        return all(len(set(project(rows, points))) == 2 ** len(points) for rows in classes)

    points = range(len(classes[0][0]))
    return next(k for k in count() if not any(map(is_shattered, combinations(points, k + 1))))


def list_minimum_samples(rows):
    for size in count():
        teaching_samples = [
            (points, pattern)
            for points in combinations(range(len(rows[0])), size)
            for pattern, frequency in Counter(project(rows, points)).items()
            if frequency == 1
        ]
        if teaching_samples:
            return teaching_samples


def compute_tsmin(rows):
    return len(list_minimum_samples(rows)[0][0])


def is_cover(cover, rows):
    return all(pattern in project(cover, points) for points, pattern in list_minimum_samples(rows))


def create_random_rows(random, point_count, row_count):
    codes = random.sample(range(2**point_count), min(row_count, 2**point_count))
    return [format(code, f"0{point_count}b") for code in codes]


def assert_bounds_hold(construction, compute=(compute_vcd, compute_tsmin)):
    rows = construction.expand().rows
    for name, function in zip(("concepts", "vcd", "tsmin"), (len, *compute), strict=True):
        lower, upper = lemmas.derive_bounds(construction.node, name)
        assert lower <= function(rows) <= upper, name


@pytest.mark.parametrize("seed", range(60))
def test_sample_searches_match_brute_force(seed):
    random = Random(seed)
    first, second = (create_random_rows(random, 5, random.randint(1, 20)) for _ in range(2))
    codes = [sc.ConceptClass(rows).codes for rows in (first, second)]
    assert samples.compute_vcd(codes, 5) == compute_vcd(first, second)
    assert len(samples.list_minimum_samples(codes[0])) == len(list_minimum_samples(first))
    assert samples.is_cover(codes[1], codes[0], 5) == is_cover(second, first)


def test_amplification_lemma_matches_brute_force():
    random, outcomes = Random(0), Counter()
    for _ in range(150):
        rows = create_random_rows(random, 3, random.randint(2, 6))
        cover = create_random_rows(random, 3, random.randint(1, 2))
        construction = sc.Construction.from_class(rows).amplify(cover)
        outcomes[is_cover(cover, rows)] += 1
        if is_cover(cover, rows):
            assert_bounds_hold(construction)
        else:
            with pytest.raises(CheckError, match="not covered"):
                lemmas.derive_bounds(construction.node, "tsmin")
    assert min(outcomes[True], outcomes[False]) > 10


@pytest.mark.parametrize("vcd, step_count", [(2, 1), (3, 1)])
def test_amplification_theorem_matches_exhaustive_search(vcd, step_count):
    concepts = sc.ConceptClass(np.eye(vcd + 1)) ** vcd
    for zero_count in range(step_count):
        cover = 1 - sc.families.uniform(concepts.points, zero_count).matrix
        concepts = sc.amplify(concepts, cover)
    assert (sc.vcd(concepts), sc.tsmin(concepts)) == (vcd, vcd + step_count)


def create_random_pair(random):
    """Return two disjoint classes, which in two cases of three meet the pair's hypotheses."""
    is_valid = random.random() < 2 / 3
    while True:
        rows = create_random_rows(random, random.randint(2, 4), random.randint(4, 9))
        first, second = rows[::2], rows[1::2]
        meets_hypotheses = compute_tsmin(first) == compute_tsmin(second)
        meets_hypotheses &= is_cover(first, second) and is_cover(second, first)
        if meets_hypotheses == is_valid:
            return first, second, is_valid


@pytest.mark.parametrize("seed", range(60))
def test_union_lemma_matches_brute_force(seed):
    random = Random(seed)
    (*left, is_left_valid), (*right, is_right_valid) = (create_random_pair(random) for _ in "lr")
    pairs = (tuple(map(sc.Construction.from_class, pair)) for pair in (left, right))
    construction = separations.combine_pairs(*pairs)
    if is_left_valid and is_right_valid:
        assert_bounds_hold(construction)
        assert lemmas.derive_bounds(construction.node, "vcd")[1] == sc.vcd(construction)
    else:
        with pytest.raises(CheckError, match="hypothesis"):
            lemmas.derive_bounds(construction.node, "vcd")


def test_block_lemma_matches_exhaustive_search():
    theorem = sc.Construction({"polynomial_blocks": 2})
    # Three blocks through each point: the lines of three directions in a 12 x 12 torus.
    grid = np.arange(1, 145).reshape(12, 12)
    diagonals = [np.roll(grid, shift, axis=1).diagonal() for shift in range(12)]
    net = sc.Construction.from_blocks([*grid, *grid.T, *diagonals], 3)
    for construction, vcd in ((theorem, 2), (net, 3)):
        codes = construction.expand().codes
        assert samples.compute_vcd([codes], construction.points) == vcd
        assert lemmas.derive_bounds(construction.node, "vcd") == (vcd, vcd)
        assert lemmas.derive_bounds(construction.node, "tsmin") == (2 * vcd - 1,) * 2
        assert lemmas.derive_bounds(construction.node, "concepts")[0] == len(codes)
        for concept in codes[::97]:
            assert samples.is_teachable(concept, codes, 2 * vcd - 1)
            assert not samples.is_teachable(concept, codes, 2 * vcd - 2)


@pytest.mark.parametrize(
    "blocks, message",
    [
        ([range(1, 7), range(6, 12)], "share 1 points"),
        ([range(1, 7)], "too few others"),
        ([range(1, 5), range(5, 9)], "a part needs"),
    ],
)
def test_block_lemma_rejects_a_failed_hypothesis(blocks, message):
    construction = sc.Construction.from_blocks(blocks, 2)
    assert (sc.vcd(construction), sc.tsmin(construction)) != (2, 3)
    with pytest.raises(CheckError, match=message):
        lemmas.derive_bounds(construction.node, "vcd")


def test_block_pair_lemma_matches_the_definitions():
    grid = np.arange(1, 65).reshape(8, 8)
    blocks = [sc.Construction.from_blocks(lines, 2).node for lines in (grid, grid.T)]
    matrices = [member.node for member in separations.create_grid_pair()]
    assert lemmas._check_pair(*blocks) == lemmas._check_pair(*matrices)
    with pytest.raises(CheckError, match="share 2 points"):
        lemmas._check_pair(blocks[0], blocks[0])


@pytest.mark.parametrize(
    "vcd, point_count, evidence",
    [(2, 5, "witness"), (4, 128, "witness"), (5, 304, "witness"), (6, 1806, "theorem")],
)
def test_any_points_finds_the_teaching_gap(vcd, point_count, evidence, tmp_path):
    record = sc.search(f"vcd<={vcd}, tsmin>={2 * vcd - 1}", "any", out=tmp_path)
    assert (record.status, record.points, record.evidence) == ("sat", point_count, evidence)
    assert (record.measures["vcd"], record.measures["tsmin"]) == (vcd, 2 * vcd - 1)
    assert ("theorem" in record.sentence()) == (evidence == "theorem")
    assert sc.verify(tmp_path) and record.path.stat().st_size < 100_000
    assert load_record(record.path) == record


def test_fixed_points_get_the_padded_class(cli):
    answer = json.loads(cli("search", "3*rtd>5*vcd, vcd<=4", "-n", 130, "--json").out)
    assert answer["witness"] is None and answer["construction"]["points"] == 130
    assert cli("restrict", answer["record"], "-o", "class.npy").status == 0
    assert np.load("class.npy").shape == (32768, 130)
    assert cli("search", "vcd<=4, tsmin>=7", "-n", 127).status == 2


def flip_label(data):
    rows = data["construction"]["union"][0]["product"][0]["rows"]
    rows[0] = rows[0][:-1] + "0"


def raise_tsmin(data):
    data["measures"]["tsmin"], data["bounds"]["tsmin"] = 8, [8, 8]


def drop_covering_rows(data):
    del data["construction"]["union"][1]["product"][1]["rows"][:16]


@pytest.fixture(scope="module")
def construction_bundle(tmp_path_factory):
    bundle = sc.bundle(sc.search("vcd<=4, tsmin>=7", "any"), tmp_path_factory.mktemp("bundle"))
    (bundle / "SHA256SUMS").write_text("")
    command = [sys.executable, "-S", "-E", bundle / "check.py"]
    assert b"ACCEPTED" in subprocess.run(command, capture_output=True).stdout
    return bundle


@pytest.mark.parametrize("edit", [flip_label, raise_tsmin, drop_covering_rows])
def test_corrupted_construction_is_rejected(edit, construction_bundle, tmp_path):
    bundle = shutil.copytree(construction_bundle, tmp_path / "bundle")
    command = [sys.executable, "-S", "-E", bundle / "check.py"]
    data = json.loads((bundle / "record.json").read_text())
    edit(data)
    for path in (bundle / "record.json", tmp_path / "record.json"):
        path.write_text(json.dumps(data))
        assert sc.verify(path)[0].outcome == "failed"
    assert subprocess.run(command, capture_output=True).stderr.startswith(b"REJECTED")


@pytest.mark.parametrize(
    "conditions, point_count",
    [("vcd<=1, tsmin>=2, concepts<=6", 5), ("edim>=4, sdim<=2, tdim<=2", 4), ("vcd>=2, size<4", 4)],
)
def test_any_points_refutes_through_a_finite_reduction(conditions, point_count, tmp_path):
    record = sc.search(conditions, "any", out=tmp_path)
    assert (record.status, record.evidence) == ("unsat", "proof") and sc.verify(tmp_path)
    data = json.loads(record.path.read_text())
    assert data["refutation"]["points"] <= point_count
    data["refutation"].update(points=data["refutation"]["points"] - 1, breaking=None)
    record.path.write_text(json.dumps(data))
    assert "points suffice" in sc.verify(tmp_path)[0].detail


@pytest.mark.parametrize("seed", range(40))
def test_any_points_matches_enumeration_of_columns(seed):
    """Up to redundant points, a class of four concepts is a set of its seven possible columns."""
    random, names = Random(seed), ["vcd", "tsmin", "td", "rtd", "edim", "sdim", "tdim", "ldim"]
    right = random.choice([*names, "1", "2", "3"])
    conditions = [f"{random.choice(names)}{random.choice(['<', '>', '=='])}{right}", "concepts<=4"]
    columns = [format(code, "04b") for code in range(1, 8)]
    classes = (
        sorted({"".join(row) for row in zip("0000", *subset, strict=True)})
        for size in range(8)
        for subset in combinations(columns, size)
    )
    expected = any(evaluate_condition(conditions[0], rows, {}) for rows in classes)
    assert sc.search(conditions, "any").status == ("sat" if expected else "unsat")


def test_any_points_minimizes_concepts():
    """Three points are shattered only by at least 2**3 concepts."""
    record = sc.search("vcd>=3", "any", minimize="concepts")
    assert (record.optimum, record.refutation_evidence) == (8, "proof")


def test_any_points_without_a_reduction_is_unknown(monkeypatch):
    monkeypatch.setattr(tuning, "ANY_POINTS_SYMMETRIC_POINT_COUNTS", range(8, 9))
    monkeypatch.setattr(tuning, "ANY_POINTS_GROUP_SEARCH_WORK_SECONDS", 0.1)
    record = sc.search("vcd<=1, tsmin>=2", "any")
    assert record.status == "unknown" and "Tried: products" in record.sentence()


def find_smallest_cover(rows, max_vcd):
    cube = ["".join(row) for row in product("01", repeat=len(rows[0]))]
    covers = (cover for size in range(1, len(cube) + 1) for cover in combinations(cube, size))
    sizes = (len(c) for c in covers if is_cover(c, rows) and compute_vcd(c) <= max_vcd)
    return next(sizes, None)


@pytest.mark.parametrize("seed", range(30))
def test_cover_matches_brute_force(seed):
    random = Random(seed)
    rows, max_vcd = (
        create_random_rows(random, 3, random.randint(1, 7)),
        random.choice([0, 1, 2, None]),
    )
    result, expected = (
        sc.cover(rows, max_vcd),
        find_smallest_cover(rows, 3 if max_vcd is None else max_vcd),
    )
    assert (result.size, result.status) == (expected, "sat" if expected else "unsat")
    assert result.cover is None or is_cover(result.cover.rows, rows)


@pytest.mark.parametrize("family, max_vcd, sample_count", [("warmuth", 1, 40), ("c0", 2, 1320)])
def test_known_classes_have_no_cover_of_lower_vcd(cli, family, max_vcd, sample_count):
    cli("family", family, "-o", "class.txt")
    answer = json.loads(cli("cover", "class.txt", "--max-vcd", max_vcd, "--json").out)
    assert (answer["status"], answer["samples"]) == ("unsat", sample_count)


@pytest.mark.parametrize(
    "concepts, cover, message",
    [
        (SINGLETONS, ["111"], "vcd >= 2"),
        (SINGLETONS**2, ["011111"], "no row agrees with the sample 1=1"),
        (SINGLETONS**2, ["111111", "000000"], r"vcd\(cover\) <= 0"),
        (sc.families.warmuth(), None, "no cover has vcd <= 0"),
    ],
)
def test_amplify_names_the_failed_hypothesis(concepts, cover, message):
    with pytest.raises(sc.BadInput, match=message):
        sc.amplify(concepts, cover)


def test_commands_build_an_expression_without_expanding_it(cli):
    sc.write_class(SINGLETONS**2, "base.txt")
    options = ["--format", "expression", "-o"]
    assert cli("amplify", "base.txt", *options, "amplified.json").status == 0
    assert cli("product", "amplified.json", "--power", 9, *options, "power.json").status == 0
    assert "too large" in cli("restrict", "power.json").err
    record = sc.search("vcd==18, tsmin>=27", witness=Path("power.json"))
    assert (record.evidence, record.measures["concepts"]) == ("witness", 18**9)
    assert len(cli("union", "base.txt", "base.txt").out.split()) == 9
