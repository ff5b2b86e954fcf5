import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satclass as sc
from satclass.classes.operations import permute_columns
from satclass.io.write import FORMATS, serialize_class
from satclass.symmetry.group import Group

NAMED = sc.ConceptClass(["001", "011", "110"], "abc", "xyz")


def test_concept_class_accepts_python_types():
    rows = [[0, 0, 1], [0, 1, 1], [1, 1, 0]]
    frame = pd.DataFrame(rows, list("abc"), list("xyz"))
    for source in [rows, np.array(rows) * 2 - 1, frame == 1, [{3}, {2, 3}, {1, 2}]]:
        assert sc.ConceptClass(source).rows == NAMED.rows
    assert sc.ConceptClass(frame).column_names == NAMED.column_names
    repeated = sc.ConceptClass(["01", "01", "11"])
    assert repeated.summary() == "2 concepts on 2 points (1 repeated row merged)"
    assert repeated.row_names == ["1", "3"]
    assert "<b>" not in sc.ConceptClass({"<b>": "01"})._repr_html_()
    for invalid in [[], [""], ["01", "1"], ["02"], [[0, 0.5]], np.array([[0, -1]]), "01"]:
        with pytest.raises(sc.BadInput):
            sc.ConceptClass(invalid)


def test_operations_keep_names():
    assert sc.dual(NAMED).row_names == ["x", "y", "z"] and sc.dual(sc.dual(NAMED)) == NAMED
    restricted = sc.restrict(NAMED, ["z", 1], where={"y": 1})
    assert (restricted.rows, restricted.row_names, restricted.column_names) == (
        ["10", "01"],
        ["b", "c"],
        ["z", "x"],
    )
    square = sc.product(NAMED, NAMED)
    assert (square.row_names[1], square.rows[1], square.column_names[3]) == (
        "a*b",
        "001011",
        "x (2)",
    )
    assert sc.product(NAMED, NAMED, NAMED) == NAMED**3


@pytest.mark.parametrize("text", ["rotation", "dihedral", "(1,-2,3); (4,-4)", "(1,2); rotation"])
def test_closure_agrees_with_the_group(text):
    expected = Group.parse(text, 9).close_concepts([0b000101100, 0b1])
    assert sc.closure(["000101100", "000000001"], text).codes == expected


def test_closure_has_no_limit_at_64_points():
    assert sc.closure(np.eye(1, 300), "rotation") == sc.ConceptClass(np.eye(300))
    assert len(sc.closure(np.eye(1, 100), "(1,100,-50)")) == 3


@given(st.permutations(range(1, 7)), st.lists(st.sampled_from([1, -1]), min_size=6, max_size=6))
def test_find_isomorphism_maps_class(order, signs):
    from satclass.classes.isomorphism import find_isomorphism

    one = sc.families.random(12, 6, seed=order[0])
    other = sc.ConceptClass(permute_columns(one.matrix, np.multiply(order, signs))[::-1])
    assert sc.ConceptClass(permute_columns(one.matrix, find_isomorphism(one, other))) == other


@given(st.data(), st.integers(1, 4), st.sampled_from([*FORMATS, "latex"]))
def test_round_trip_with_arbitrary_names(data, points, format):
    codes = data.draw(st.lists(st.integers(0, 2**points - 1), min_size=1, unique=True))
    words = st.sampled_from(["0", "1", "01", "x_1", "nan", "true", "a, b", "#", "# 1", "a: b"])
    name = words | st.text("01a,;|&\"'#%\\{}[]()=-+~^_$\té", min_size=1, max_size=4)
    names = [
        data.draw(st.none() | st.lists(name, min_size=count, max_size=count))
        for count in (len(codes), points)
    ]
    concepts = sc.ConceptClass(sc.ConceptClass.from_codes(codes, points), *names)
    written = (
        sc.show(concepts).to_bytes(format)
        if format == "latex"
        else serialize_class(concepts, format)
    )
    assert sc.read_class(written).rows == concepts.rows


@pytest.mark.parametrize("rows", [["0"], ["1", "0"], ["01"], ["01", "10"]])
def test_csv_round_trip_with_names_that_resemble_data(rows):
    words = ["0", "1", "01", "011", "true", "?", "id", "a"]
    for row_names in permutations(words, len(rows)):
        for column_names in permutations(words[:6], len(rows[0])):
            concepts = sc.ConceptClass(rows, row_names, column_names)
            parsed = sc.read_class(serialize_class(concepts, "csv"))
            assert parsed.rows == rows
            assert (*parsed.row_names, *parsed.column_names) == (*row_names, *column_names)


@pytest.mark.parametrize("name", [";;", ",", "|", '"', "a: b", "a=b", "a|b"])
def test_csv_round_trip_with_delimiters_in_names(name):
    parsed = sc.read_class(serialize_class(sc.ConceptClass(["0", "1"], [name, name * 2], [name])))
    assert parsed.rows == ["0", "1"]
    assert (parsed.row_names, parsed.column_names) == ([name, name * 2], [name])


def test_csv_round_trip_with_whitespace_names():
    concepts = sc.ConceptClass(["01", "11"], ["a", "a\t"], ["\t", " "])
    parsed = sc.read_class(serialize_class(concepts, "csv"))
    assert (parsed.rows, parsed.row_names) == (concepts.rows, ["a", "a (2)"])


@pytest.mark.parametrize("name", ["c.txt", "c.CSV", "c.json", "c.csv.gz"])
def test_files_keep_names_and_are_not_overwritten(tmp_path, name):
    for _ in range(2):
        sc.write_class(NAMED, path := tmp_path / name)
    with pytest.raises(sc.BadInput, match="overwrite"):
        sc.write_class(["0"], path)
    read = sc.read_class(path)
    assert (read.rows, read.row_names, read.column_names) == (NAMED.rows, [*"abc"], [*"xyz"])
    sc.write_class(["0"], path, overwrite=True)
    assert sc.read_class(path).rows == ["0"]


def test_csv_escapes_formula_names():
    assert serialize_class(sc.ConceptClass({"=1+1": "0"})) == b',1\n"\'=1+1",0\n'


def test_operation_commands(cli):
    sc.write_class(NAMED, "a.csv")
    Path("b.txt").write_text("0\n1\n")
    assert cli("product", "b.txt", "b.txt").out == cli("product", "b.txt", "--power", 2).out
    assert cli("product", "b.txt", "b.txt").out.split() == ["00", "01", "10", "11"]
    assert cli("dual", "a.csv").out == ",a,b,c\nx,0,0,1\ny,0,1,1\nz,1,1,0\n"
    assert (
        cli("restrict", "a.csv", "--points", "y..z", "--where", "x=0").out == ",y,z\na,0,1\nb,1,1\n"
    )
    for invalid in [
        ["--points", "w"],
        ["--where", "x=2"],
        ["--where", "x=1,z=1"],
        ["--points", ""],
    ]:
        assert cli("restrict", "a.csv", *invalid).status == 2


def test_isomorphism_commands(cli):
    for name, rows in {"a": "00 01", "b": "01 11", "c": "00 11"}.items():
        Path(name).write_text(rows)
    assert cli("canonical", "a").out == cli("canonical", "b").out != cli("canonical", "c").out
    assert cli("isomorphic", "a", "b").out.startswith("isomorphic\n1 -> 2, flipped\n2 -> 1")
    assert cli("isomorphic", "a", "b", "--no-flips").out == "not isomorphic\n"
    assert json.loads(cli("isomorphic", "a", "c", "b", "--json").out)["types"] == [
        ["a", "b"],
        ["c"],
    ]


def test_printed_generators_generate_the_group(cli):
    sc.write_class(sc.families.c0(), "c0.txt")
    answer = json.loads(cli("automorphisms", "c0.txt", "--json").out)
    group = Group.parse("; ".join(answer["generators"]), 12)
    assert answer["order"] == len(group.elements) == 240
    assert sc.closure(sc.families.c0(), group) == sc.families.c0()
    assert sum(map(len, answer["orbits"])) == 100
    sc.write_class(np.zeros((1, 2000)), "wide.txt")  # Its order, 2000!, has 5736 digits.
    assert len(cli("automorphisms", "wide.txt").out.split()[6]) == len(",") + 5736


def test_real_table_round_trip_keeps_names(tmp_path):
    table = sc.FunctionClass([[0, "1/3"], [0.5, 2]], ["=f", "g, h"], ["0.1", "0.2"])
    sc.write_class(table, path := tmp_path / "table.csv")
    read = sc.read_table(path)
    assert (read.rows, read.column_names) == (table.rows, table.column_names)
    assert read.row_names == ["'=f", "g, h"]
