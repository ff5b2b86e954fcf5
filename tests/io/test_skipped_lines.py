"""A line that could be data is read or rejected, and the summary names the other lines."""

import pytest

import satclass as sc
from satclass.io.read import read_classes


@pytest.mark.parametrize("header", [None, False])
@pytest.mark.parametrize(
    "text",
    [
        "00011 (base)\n01011\n11000",
        "00011 is the base concept\n01011\n11000",
        "0001 (truncated)\n01011\n11000",
        "base: 00011\n01011\n11000",
        "00011 a\n01011 b\n11000 c\n00001",
        "0 1 1 is the base concept of this class\n1 0 1\n1 1 0",
        "0011 first\n{0101, 1001}",
        "01*\n1*0\n*01\n000",
        "01x\n1x0\nx01\n000",
        "xx0\n011\n101",
        "*,*,0\n0,1,1\n1,1,0",
        "x,x,0\n0,1,1\n1,1,0",
        "Y,N,Y\n0,1,1\n1,1,0",
        "#b,1,1\na,0,1\nc,0,0",
        "#1,0,1,1\n1,0,1\n1,1,1",
    ],
)
def test_possible_first_row_is_rejected(text, header):
    with pytest.raises(sc.BadInput, match=r"^line 1\b"):
        sc.read_class(text.encode(), header=header)


@pytest.mark.parametrize(
    ("text", "options", "expected_rows", "expected_notes"),
    [
        ("name,x,y\n#1,0,1\n#2,1,1\nc3,0,0", {}, "01 11 00", "header: line 1; row names: column 1"),
        ("#1: 01\n#2: 11 # note", {}, "01 11", "row names: column 1; comments: line 2"),
        ("#,x,y\n1,0,1\n2,1,1", {}, "01 11", "header: line 1; row names: column 1"),
        ("#1: 2\n#2: 1 2", {"form": "sets"}, "01 11", "row names: column 1"),
        ("0,0,1\n1,1,0\n2,1,1", {}, "01 10 11", "row names: column 1"),
        ("#0,0\n1,0\n1,1", {}, "10 11", "comments: line 1"),
        ("# a\n# b\n00011\n00110", {}, "00011 00110", "comments: lines 1-2"),
        ("A title\nA second\nA third\n001\n011", {}, "001 011", "title: lines 1-3"),
        ("A title\n{01, 11}", {}, "01 11", "title: line 1"),
        ("Title\n--- +-+\n--+", {"form": "bits"}, "000 101 001", "title: line 1"),
        ("Sets\n2\n\n1 2", {"form": "sets"}, "01 11", "title: line 1; without a set: line 3"),
        (
            "from,to,w\n1,2,9",
            {"form": "edges"},
            "01 10",
            "header: line 1; ignored: columns after 2",
        ),
        ("Title\n0001\n", {"close": "reflection"}, "0001 1000", "title: line 1"),
    ],
)
def test_summary_names_skipped_lines(text, options, expected_rows, expected_notes):
    concepts = sc.read_class(text.encode(), **options)
    assert concepts.rows == expected_rows.split()
    assert concepts.summary().endswith(f"points ({expected_notes})")


@pytest.mark.parametrize(
    "text",
    ["f,0.1,0.2\na,1,2\nb,2,4", "x 1 2\nf 1 2\ng 2 4", "name,5,3\na,1,2\nb,2,4", "$1,$3\n1,2\n2,4"],
)
def test_numeric_header_requires_option(text):
    with pytest.raises(sc.BadInput, match=r"line 1 .*--header"):
        sc.read_table(text.encode())
    table = sc.read_table(text.encode(), header=True)
    assert table.rows == [(1, 2), (2, 4)]
    assert "header: line 1" in table.summary()


def test_coordinate_column_requires_option():
    data = b"x,f,g\n0.1,1,2\n0.2,3,1\n0.4,0,0"
    with pytest.raises(sc.BadInput, match="--row-names"):
        sc.read_table(data, transpose=True)
    assert sc.read_table(data, transpose=True, row_names=True).rows == [(1, 3, 0), (2, 1, 0)]


@pytest.mark.parametrize(
    ("text", "wrong_option"),
    [
        ("2,2,0\n0,1,2\n1,1,2", "--from"),
        ("021\n120\n201", "--from"),
        ("0 x 1\n0 1 1\n1 1 0", "--header"),
        ("*,0,1\n*,1,1\n0,0,0", "--row-names"),
        ("a,b,c", "--from"),
    ],
)
def test_error_omits_inapplicable_option(text, wrong_option):
    with pytest.raises(sc.BadInput) as error:
        sc.read_class(text.encode())
    assert wrong_option not in str(error.value)


def test_duplicate_json_row_name_is_rejected():
    with pytest.raises(sc.BadInput, match="'a' occurs twice"):
        sc.read_class(b'{"rows": {"a": "01", "a": "10"}}')


def test_record_with_several_classes(tmp_path):
    record = sc.search("concepts==2", points=2, all=True, out=tmp_path)
    for reader in (sc.read_class, sc.read_table):
        with pytest.raises(sc.BadInput, match="the record has 2 classes"):
            reader(record.path)
    assert read_classes(record.path) == list(record.witnesses)
    assert read_classes(b"01\n11") == [sc.ConceptClass(["01", "11"])]
