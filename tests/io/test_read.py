import gzip
import io
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satclass as sc
from satclass.io import FORMS, read

ROWS = ["0011", "0101", "1001", "1110"]
MATRIX = [[int(bit) for bit in row] for row in ROWS]
COLUMN_NAMES, ROW_NAMES = ["a", "b", "c", "d"], ["c1", "c2", "c3", "c4"]


def format_rows(delimiter, zero="0", one="1", prefix="", suffix=""):
    rows = (delimiter.join([zero, one][bit] for bit in row) for row in MATRIX)
    return "".join(
        f"{prefix.replace('?', str(number))}{row}{suffix}\n" for number, row in enumerate(rows, 1)
    )


def parse_class(text, **options):
    return sc.read_class(text.encode(), **options)


def parse_table(text, **options):
    return sc.read_table(text.encode(), **options)


UNNAMED_FILES = [
    *(format_rows(delimiter) for delimiter in ["", " ", "  ", "\t", ",", ";", ", ", " & ", "\xa0"]),
    format_rows(" ", "0.000e+00", "1.000e+00"),
    format_rows(";", "0,0", "1,0"),
    format_rows(" ", "-1", "+1"),
    format_rows(" ", "\N{MINUS SIGN}1", "1"),
    format_rows("", "-", "+"),
    format_rows(" ", "-", "+"),
    format_rows(",", "FALSE", "TRUE"),
    format_rows("\t", "False", "True"),
    format_rows(",", '"0"', '"1"'),
    format_rows("", prefix='"', suffix='",'),
    format_rows("", "\N{FULLWIDTH DIGIT ZERO}"),
    format_rows(",", suffix=","),
    format_rows(",", suffix=";"),
    format_rows(" ", suffix=";"),
    format_rows(" | ", prefix="| ", suffix=" |"),
    format_rows(", ", prefix="(", suffix=")"),
    format_rows(",", prefix="[", suffix="]"),
    format_rows("", suffix="  # a comment, with a comma"),
    format_rows(" & ", suffix=r" \\"),
    *(
        f"{title}\n\n{format_rows(delimiter)}"
        for title in ["Table 1", "My class"]
        for delimiter in ["", ","]
    ),
    "sep=;\nExported;2024-01-01\nRows;4\n" + format_rows(";") + ";;;\n",
    "n = 4\n" + format_rows(""),
    "C0\n" + format_rows(""),
    "```text\n" + format_rows("") + "```\n",
    "0011 0101 1001 1110",
    "0011, 0101, 1001, 1110\n",
    "{0011, 0101,\n 1001, 1110}",
    "A title\nC = {0011, 0101, 1001, 1110}.",
    r"$\{0011, 0101, 1001, 1110\}$",
    "[0 0 1 1; 0 1 0 1; 1 0 0 1; 1 1 1 0];",
    "A = [0 0 1 1\n0 1 0 1\n1 0 0 1\n1 1 1 0]",
    str(MATRIX).replace("[", "{").replace("]", "}"),
    *map(str, [ROWS, list(map(tuple, MATRIX)), np.array(MATRIX)]),
    repr(np.array(MATRIX, dtype=np.uint8)),
    *map(json.dumps, [ROWS, MATRIX, np.array(MATRIX, dtype=bool).tolist()]),
    *(json.dumps({"points": 4, key: ROWS}, indent=1) for key in ["concepts", "rows", "witness"]),
    "\\begin{pmatrix}\n" + format_rows("&", suffix=r"\\[2pt] % a comment") + "\\end{pmatrix}",
    "1,2,3,4\n" + format_rows(","),
    "  1 2 3 4\n" + format_rows(" ", prefix="? "),
    format_rows(" ", prefix="? "),
    format_rows("", prefix="?,"),
    format_rows(" ", prefix="?: "),
]


@pytest.mark.parametrize("text", UNNAMED_FILES)
def test_unnamed_formats_with_each_line_ending(text):
    for variant in [
        text,
        "\ufeff" + text.replace("\n", "\r\n"),
        text.replace("\n", " \r") + "\n \n",
    ]:
        concepts = parse_class(variant)
        assert (concepts.rows, concepts.given_row_names, concepts.given_column_names) == (
            ROWS,
            None,
            None,
        )


FRAME = pd.DataFrame(MATRIX, index=ROW_NAMES, columns=COLUMN_NAMES)
NAMED_FILES = [
    FRAME.to_csv(),
    FRAME.to_csv(sep="\t", index_label="concept"),
    FRAME.to_csv(quoting=1),
    FRAME.to_string(),
    FRAME.to_latex(),
    FRAME.to_json(orient="split"),
    "A title;;;;\n;;;;\n;left;;right;\nname;a;b;c;d\n" + format_rows(";", prefix="c?;"),
    "| | a | b | c | d |\n|:-:|---|---|---|---|\n"
    + format_rows(" | ", prefix="| c? | ", suffix=" |"),
    "a b c d\n" + format_rows("", prefix="c? "),
    "a,b,c,d\n" + format_rows(",", prefix="c?: "),
    "\\begin{tabular}[t]{@{}c|*{4}{c}@{}}\\toprule\n & $a$ & \\textbf{b} & {\\bf c} & \\(d\\) \\\\"
    + format_rows("&", r"\underline{0}", r"\cellcolor{red!9}$1$", r"\hline $c{?}$&", r"\\")
    + "\\end{tabular}",
]


@pytest.mark.parametrize("text", NAMED_FILES)
def test_row_and_column_names(text):
    concepts = parse_class(text)
    assert (concepts.rows, concepts.row_names, concepts.column_names) == (
        ROWS,
        ROW_NAMES,
        COLUMN_NAMES,
    )
    transposed = parse_class(text, transpose=True)
    assert (transposed.matrix.T.tolist(), transposed.row_names) == (MATRIX, COLUMN_NAMES)
    assert parse_table(text).rows == list(map(tuple, MATRIX))


@pytest.mark.parametrize("row_count", [1, 2, 3, 12])
@pytest.mark.parametrize("column_count", [1, 2, 3, 12])
@pytest.mark.parametrize("dtype", [int, float, bool])
def test_pandas_csv_round_trip(row_count, column_count, dtype):
    matrix = np.random.default_rng(row_count + column_count).integers(
        2, size=(row_count, column_count)
    )
    frame = pd.DataFrame(matrix.astype(dtype))
    assert parse_class(frame.to_csv()) == sc.ConceptClass(matrix)
    assert parse_class(frame[::-1].to_csv()) == sc.ConceptClass(matrix)
    assert parse_table(frame.to_csv()).rows == list(map(tuple, matrix.tolist()))
    assert parse_class(frame.to_csv(index=False), header=True) == sc.ConceptClass(matrix)
    if column_count > 2 or (column_count == 2 and dtype is not int):
        assert parse_class(frame.to_csv(index=False)) == sc.ConceptClass(matrix)


def test_options_resolve_ambiguity():
    pairs = "0,1\n0,0\n1,0\n1,1\n"
    assert (len(parse_class(pairs, header=True)), len(parse_class(pairs, header=False))) == (3, 4)
    for title in ["sep=,\n", "A title,\n", "A title\n"]:
        assert parse_class(title + pairs, header=True).rows == ["00", "10", "11"]
    for preamble in ["x,x\n", "x,y\n", ",y\n"]:
        assert len(parse_class(preamble + pairs, header=True, row_names=False)) == 4
    assert parse_class("bits\n01\n10\n", header=True).rows == ["01", "10"]
    assert parse_class("00 11\n01 01\n", form="bits").rows == ["00", "11", "01"]
    assert parse_class("00 11\n01 01\n", form="matrix").rows == ["0011", "0101"]
    assert parse_class("00 11\n01 01\n", row_names=True).rows == ["11", "01"]
    assert parse_class("00011\n01011\n", close="rotation") == sc.families.warmuth()
    assert parse_class("3\n5, 9\n0xe\n", form="ints").rows == ROWS
    assert parse_class("[1, 2]", form="ints", width=3).rows == ["001", "010"]
    assert parse_class("{1,2}", form="sets", width=3, close="rotation").rows == [
        "011",
        "101",
        "110",
    ]
    assert parse_class("0: 0 1\n1: 1 1\n").rows == parse_class("1. 01\n2. 11").rows == ["01", "11"]
    assert (
        parse_class("0,01\n1,11\n2,01").rows
        == parse_class("a\tb\n0\t1\t\n1\t1\t\n").rows
        == ["01", "11"]
    )
    assert parse_class("1: 2\n2: 1 2\n", form="sets").rows == ["01", "11"]
    assert parse_table('"a" "b"\n"1" 0 1\n"2" 1 1').rows == [(0, 1), (1, 1)]
    assert parse_class("[0, 1, 1]").rows == ["011"]
    assert parse_class("---\n+-+\n").rows == ["000", "101"]


@pytest.mark.parametrize(
    "text",
    [
        "{3,4}\n{2,4}\n{1,4}\n{1,2,3}\n{}",
        "Some sets\nA = {3, 4}\nB = {2, 4}\nC = {1, 4}\nD = {1, 2, 3}\nE = \N{EMPTY SET}",
        r"\{\{3,4\}, \{2,4\}, \{1,4\}, \{1,2,3\}, \emptyset\}",
        "[[3, 4], [2, 4], [1, 4], [1, 2, 3], []]",
        "[{3, 4}, {2, 4}, {1, 4}, {1, 2, 3}, set()]",
        "Some sets\n3 4\n2 4\n1 4\n1 2 3\n{}",
        "3 4\n{}\n2 4\n1 4\n1 2 3\n",
        "a,3,4,\nb,2,4,\nc,1,4,\nd,1,2,3.0\ne,,,",
        "a: 3 4\nb: 2 4\nc: 1 4\nd: 1 2 3\ne:",
        "c d\nb d\na d\na b c\n\N{EMPTY SET}",
    ],
)
def test_sets(text):
    assert parse_class(text, form="sets") == sc.ConceptClass([*ROWS, "0000"])


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n4\n",
        "A path\n% and a vertex\n1 2 {}\n3 2 {'weight': 2}\n4\n",
        "Source,Target,Weight\n1,2,0.5\n2,3,1\n4,,\n",
        "c a path\np edge 4 2\ne 1 2\ne 2 3\n",
        "[[1, 2], [2, 3], [4]]",
        "1.000e+00 2.000e+00\n2 \N{FULLWIDTH DIGIT THREE}\n4.0",
    ],
)
def test_edges(text):
    assert parse_class(text, form="edges").rows == ["0100", "1010", "0000"]
    assert parse_class(text, form="closed-edges").rows == ["1100", "1110", "0110", "0001"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0,1\n0,0\n1,0\n1,1\n", {}, "line 1 .* --header or --no-header"),
        ("00 11\n01 01\n", {}, "--from bits"),
        ("00011\n0101\n00110\n", {}, "line 2 has 4 labels, and line 1 has 5"),
        ("# c\n0101\n00011\n00110\n", {}, "line 2 has 4"),
        ("0 1\n0 1 1\n1 1 0\n1 0 0\n", {}, "line 1 has 2"),
        ("c1 0 1\nc2 0 1 1\nc3 1 1 0\n", {}, "line 1 has 2"),
        ("c1 0\nc2 0 1\nc3 1 1\n", {}, "line 1 has 1"),
        ("0O011\n01011\n00110\n", {}, "line 1, column 2: 'O'"),
        ("O 0 1\n0 1 1\n1 1 0\n", {}, "line 1, column 1: 'O'"),
        ("0 x 1\n0 1 1\n1 1 0\n", {}, "line 1, column 2: 'x'"),
        ("0 1 1\n2 0 1\n1 1 0\n", {}, "line 2, column 1: '2'"),
        ("0011\n0101\nthe end\n", {}, "line 3"),
        ("a,b,c\n0,,1\n0,1,1\n", {}, "line 2, column 'b': the cell is empty"),
        (",1,1\n0,0,1\n1,1,1\n", {}, "line 1, column 1: the cell is empty"),
        ("a,b\n#N/A,1\n0,1\n", {}, "line 2, column 'a'"),
        ("0 1 1\n0 -1 1\n", {}, "line 2, column 2: '-1' is a third label"),
        ("0 0.99999999999999999999\n1 1\n", {}, "line 1"),
        ("{4,5}\n{2,4,5}\n", {}, "--from sets"),
        ("Y,0\nN,1\nY,1\n", {}, "--row-names"),
        ("a,1,0\nb,0,1\nTotal,1,1\n", {}, "line 3 .* totals"),
        ("[[0, 1],\n [1, 0]", {}, "line 1 has an unclosed bracket"),
        ("[[0, 1],\n ...,\n [1, 0]]", {}, "'...'"),
        ('{"rows": ["01",]}', {}, "JSON"),
        ('{"rows": ["01", "10"], "row_names": ["a"]}', {}, "row_names must have 2 entries"),
        ('{"status": "unsat", "witness": null}', {}, "has no class: its status is 'unsat'"),
        ('"a,0,1\nb,1,1\nc,0,0\n', {}, "line 1 has an unclosed quotation"),
        ("\\begin{matrix}0&1\\\\", {}, "truncated"),
        ("\\begin{matrix}0\\end{matrix}\n\\begin{matrix}1\\end{matrix}", {}, "line 2"),
        ("\\begin{matrix}1&\\bar{1}\\\\1&1\\end{matrix}", {}, "bar1"),
        ("# nothing\n", {}, "no rows"),
        ("1 2 3\n", {"form": "edges"}, "line 1 has 3 cells"),
        ("3 2\n1 2\n2 3\n", {"form": "edges"}, "--header or --no-header"),
        ("x 2\n2 3\n3 4\n", {"form": "edges"}, "line 1 has both text and numbers"),
        ("source,target\nx,2\n2,3\n", {"form": "edges"}, "line 2 has both text and numbers"),
        ("1,2\n,3\n", {"form": "edges"}, "line 2 has no first vertex"),
        ("1,2\nNaN,3\n", {"form": "edges"}, "line 2 has a missing value"),
        ("c1,0,1,2\nc2,0,1,1\n", {}, "line 1, column 4"),
        ("a,b\n", {}, "no line consists of labels"),
        ("1\n-2\n", {"form": "ints"}, "line 2"),
        ("9\n", {"form": "ints", "width": 3}, "4 bits"),
        ("01\n", {"form": "set"}, "did you mean sets"),
        ("p edge 9999999 0\n", {"form": "edges"}, "too large"),
    ],
)
def test_invalid_class_error_message(text, options, message):
    with pytest.raises(sc.BadInput, match=message):
        parse_class(text, **options)


def test_corrupt_cell_is_rejected():
    for delimiter in ["", " ", ","]:
        for preamble, prefix in [("", ""), ("A title\n", ""), ("", "c?" + (delimiter or " "))]:
            text = format_rows(delimiter, "o", "i", prefix)
            for index in (index for index, cell in enumerate(text) if cell in "oi"):
                for symbol in ["x", "7", "?"]:
                    corrupt = (text[:index] + symbol + text[index + 1 :]).translate(
                        {111: "0", 105: "1"}
                    )
                    with pytest.raises(sc.BadInput, match="line"):
                        pytest.fail(
                            f"{preamble + corrupt!r} gave {parse_class(preamble + corrupt)!r}"
                        )


def test_real_table_is_exact_and_retains_duplicates():
    expected = [(Fraction(1, 10), Fraction(-1, 4))] * 2 + [(10, 11)]
    for text in [
        "0.1 -1/4\n1e-1 -.25\n10 11",
        "x;y\n0,1;-0,25\n0,1;-0,25\n10;11",
        "[[0.1, -0.25], [0.1, -0.25], [10, 11]]",
        "(0.1, -0.25) (0.1, -1/4) (10, 11)",
        r"0.1 & $-\frac14$ \\ \frac{1}{10} & -0.25 \\ 10 & 11 \\",
        pd.DataFrame(expected).astype(float).to_csv(index=False),
    ]:
        assert parse_table(text).rows == expected
    assert parse_table("10 11\n11 10").rows == [(10, 11), (11, 10)]
    assert (
        parse_table("10\n01").rows == parse_table("{1} {2}", form="sets").rows == [(1, 0), (0, 1)]
    )
    assert parse_table("+-\n-+").rows == [(1, -1), (-1, 1)]
    with pytest.raises(sc.BadInput, match="--scale"):
        parse_class("0.5 0.25\n0.1 0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f"0.5,{cell},1\n2,3,4\n", "line 1, column 2") for cell in ["nan", "-inf", "", "-"]),
        ("nan,nan\n2,3\n", "line 1, column 1"),
        ("0.5,1e99999\n2,3\n", "line 1, column 2"),
        ("[[0.5, NaN]]", "row 1, column 2"),
        ("5\t1,234\n2\t3\n", "thousands"),
        ("x,1,2,3\nf,5,5,5\n", "--header or --no-header"),
        ("0,1,2\n5,5,5\n", "--header or --no-header"),
        ("a,b\n1,0.5\n2,0.5\n3,0.1\n", "--row-names or --no-row-names"),
    ],
)
def test_invalid_table_error_message(text, message):
    with pytest.raises(sc.BadInput, match=message):
        parse_table(text)


def encode_npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def test_binary_files_and_standard_input(tmp_path, monkeypatch):
    assert sc.read_class(gzip.compress(encode_npy(np.array(MATRIX, dtype=bool)))).rows == ROWS
    assert sc.read_table(encode_npy(np.float32([[0.1, 2]]))).rows == [(Fraction(1, 10), 2)]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(format_rows("").encode())))
    assert sc.read_class("-").rows == ROWS
    monkeypatch.setattr(read, "MAX_BYTES", 2**20)
    for data, message in [
        (format_rows("").encode("utf-16-le"), "byte-order mark"),
        (gzip.compress(b"01")[:-3], "gzip"),
        (gzip.compress(bytes(2**22)), "limit of 1 MB"),
        (encode_npy(np.eye(9))[:-3], "npy"),
        (encode_npy(np.array([{}])), "npy"),
        (encode_npy(np.zeros((2, 2, 2))), "matrix"),
    ]:
        (path := tmp_path / "bad").write_bytes(data)
        with pytest.raises(sc.BadInput, match=f"bad: .*{message}"):
            sc.read_class(path)


@pytest.mark.parametrize("fragment", [" ", "&", "\\\\[", "[", "#", "a:", "+"])
def test_long_symbol_run_is_rejected(fragment):
    with pytest.raises(sc.BadInput):
        parse_class(f"---\n{fragment * 50_000}x&\\\n")


FRAGMENTS = [
    *'01 \n\n,;\t{}[]()"#:=&|-+.2a\x00',
    "0",
    "1",
    "01",
    "\\\\",
    "\\begin{matrix}",
    "\\end{",
]
FRAGMENTS += ['"rows":', "null", "0,1\n", "1 0\n", "id", "\N{SUPERSCRIPT TWO}"]
OPTIONAL_FLAG = st.sampled_from([None, None, True, False])


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(FRAGMENTS)),
    st.sampled_from([None] * 4 + [*FORMS]),
    OPTIONAL_FLAG,
    OPTIONAL_FLAG,
)
def test_fuzzed_text_parses_or_raises_bad_input(fragments, form, header, row_names):
    for reader in (parse_class, parse_table):
        try:
            assert len(reader("".join(fragments), form=form, header=header, row_names=row_names))
        except sc.BadInput as error:
            assert str(error).isprintable()
