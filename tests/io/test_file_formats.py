"""Graph, hypergraph, matrix, spreadsheet and group files, and text encodings."""

import gzip
import io
from fractions import Fraction

import networkx as nx
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import satclass as sc
from satclass.runner.group_search import sources
from satclass.symmetry.group import Group
from satclass.util.text import decode_text

MATRIX = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 0], [1, 1, 0]])
ROWS = ["001", "011", "100", "110"]


def encode_matrix_market(matrix):
    scipy.io.mmwrite(stream := io.BytesIO(), matrix)
    return stream.getvalue()


def encode_matlab(**variables):
    scipy.io.savemat(stream := io.BytesIO(), variables)
    return stream.getvalue()


def encode_workbook(number_format="General", **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
            sheet.cell(sheet.max_row, 1).number_format = number_format
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def encode_metis(graph):
    rows = (" ".join(str(neighbour + 1) for neighbour in graph[vertex]) for vertex in graph)
    return "\n".join([f"{len(graph)} {graph.size()}", *rows, ""]).encode()


def encode_dimacs(graph):
    edges = (f"e {source + 1} {target + 1}" for source, target in graph.edges)
    return "\n".join(["c comment", f"p edge {len(graph)} {graph.size()}", *edges]).encode()


GRAPH_ENCODERS = {
    "graph6": lambda graph: nx.to_graph6_bytes(graph, header=False),
    "sparse6": lambda graph: nx.to_sparse6_bytes(graph, header=False),
    "GML": lambda graph: "\n".join(nx.generate_gml(graph)).encode(),
    "GraphML": lambda graph: "\n".join(nx.generate_graphml(graph)).encode(),
    "METIS": encode_metis,
    "DIMACS": encode_dimacs,
    "Matrix Market": lambda graph: encode_matrix_market(nx.to_scipy_sparse_array(graph)),
    "MATLAB": lambda graph: encode_matlab(A=nx.to_scipy_sparse_array(graph, dtype=float)),
}


@pytest.mark.parametrize("format_name", GRAPH_ENCODERS)
@pytest.mark.parametrize("vertex_count", [7, 70])
def test_graph_formats_retain_isolated_vertices(format_name, vertex_count):
    graph = nx.gnp_random_graph(vertex_count, 0.5, seed=1)
    graph.add_node(vertex_count)
    data, adjacency = GRAPH_ENCODERS[format_name](graph), nx.to_numpy_array(graph)
    concepts = sc.read_class(data, form="edges")
    assert concepts.rows == sc.ConceptClass(adjacency).rows
    assert f"format: {format_name}" in concepts.summary()
    closed = sc.ConceptClass(adjacency + np.eye(len(graph)))
    assert sc.read_class(data, form="closed-edges").rows == closed.rows


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.hgr", "3 4\n1 2\n1 3\n2 3\n", {}),
        ("a.HGR.gz", "3 4\n1 2\n1 3\n2 3\n", {"form": "sets"}),
        ("a.hgr", "3 4 11\n9 1 2\n4 1 3\n1 2 3\n5\n5\n5\n5\n", {}),
        ("a.txt", "% comment\n3 4\n1 2\n1 3\n2 3\n", {"form": "sets"}),
        ("a.txt", "3 4\n1 2\n1 3\n2 3\n", {"form": "sets", "header": True}),
        ("a.hgr", "c comment\np hs 4 3\n1 2\n1 3\nc comment\n2 3\n", {"form": "sets"}),
        ("a.txt", "p htd 4 3\n1 1 2\n2 1 3\n3 2 3\n", {}),
    ],
)
def test_hypergraph_header_sets_point_count(tmp_path, name, text, options):
    path = tmp_path / name
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    assert sc.read_class(path, **options).rows == ["1100", "1010", "0110"]


@pytest.mark.parametrize(
    ("name", "text", "header"),
    [
        ("a.graph", "3 1\n2\n1\n\n", None),
        ("a.graph", "% comment\n3 1 011 2\n7 7 2 9\n7 7 1 9\n7 7\n", None),
        ("a.txt", "3 1\n2\n1\n\n", True),
        ("a.txt", "3 2\n1 2\n2 1\n", True),
    ],
)
def test_graph_header_sets_vertex_count(tmp_path, name, text, header):
    (path := tmp_path / name).write_text(text)
    assert sc.read_class(path, form="edges", header=header).rows == ["010", "100", "000"]


def test_matrix_formats():
    named_rows = [[f"c{index}", *row] for index, row in enumerate(MATRIX.tolist())]
    for data in [
        encode_matrix_market(MATRIX),
        encode_matrix_market(scipy.sparse.coo_array(MATRIX)).decode().encode("utf-16"),
        encode_matlab(C=MATRIX.astype(bool), n=3, title="a class"),
        encode_workbook(data=[["Title"], [], ["name", "x", "y", "z"], *named_rows]),
        encode_workbook(notes=[["Read this first"]], data=MATRIX.astype(bool).tolist()),
        encode_workbook("000", data=[[int(row)] for row in ROWS]),
    ]:
        assert sc.read_class(data).rows == ROWS


def test_matrix_formats_with_real_values():
    values = [[0.1, 10], [-2.5, 11]]
    for data in [
        encode_matrix_market(np.array(values)),
        encode_matlab(F=values),
        encode_workbook(data=values),
    ]:
        assert sc.read_table(data).rows == [(Fraction(1, 10), 10), (Fraction(-5, 2), 11)]


MATRIX_MARKET_HEADER = b"%%MatrixMarket matrix coordinate real general\n"
INVALID_FILES = [
    (b"Dhc\n", None, "graph6 format: use --from edges"),
    (b"Dhc\n", "sets", "graph6 format: use --from edges"),
    (b"Dhc\nDQc\n", "edges", "2 graphs"),
    (b"Dh\n", "edges", "no edges"),
    (b">>graph6<<Dh\n", "edges", "invalid graph6"),
    (b":~~~~~~~~\n", "edges", "too large"),
    (b"&DI?AO?\n", "edges", "digraph6"),
    (GRAPH_ENCODERS["GML"](nx.DiGraph([(0, 1)])), "edges", "directed"),
    (GRAPH_ENCODERS["GML"](nx.path_graph(3))[:-3], "edges", "invalid GML"),
    (b"<graphml><graph></graph><graph></graph></graphml>", "edges", "2 graphs"),
    (b"3 4\n1 2\n1 3\n2 3\n", "sets", "line 1 is the hMETIS header or a data row"),
    (b"3 2\n2\n1 3\n2\n", "edges", "line 1 is the METIS header or a data row"),
    (b"5 2\n1 2\n2 3\n", "edges", "line 1 is the vertex and edge counts"),
    (b"p hs 3 2\n1 2\n", "sets", "line 1 declares 2 hyperedges, but 1 follow"),
    (b"p hs 3 1\n1 4\n", "sets", "line 2: vertex 4 is not in 1..3"),
    (b"p hs 3 1\n1 2\n", "edges", "use --from sets"),
    (b"p edge 4 3\ne 1 2\n", "edges", "declares 3 edges"),
    (b"p edge 3 1:\ne 1 2\n", "edges", "line 1"),
    (b"p cnf 2 1\n1 2 0\n", None, "CNF"),
    (MATRIX_MARKET_HEADER + b"2 2 1\n1 1 0,5\n", None, "line 3"),
    (MATRIX_MARKET_HEADER + b"2 2 2\n1 1 1\n", None, "declares 2 entries"),
    (MATRIX_MARKET_HEADER + b"9999999 99999 0\n", None, "too large"),
    (encode_matrix_market(MATRIX), "edges", "square"),
    (encode_matrix_market(MATRIX), "sets", "omit --from"),
    (encode_matlab(A=np.roll(np.eye(3), 1, 0)), "edges", "not symmetric"),
    (encode_matlab(A=MATRIX, B=MATRIX), None, "one numeric matrix, got 2"),
    (encode_matlab(A=MATRIX)[:-9], None, "invalid MATLAB"),
    (encode_workbook(a=[[0, 1]], b=[["01"]]), None, "one sheet with data, got 2"),
    (encode_workbook(a=[[0, 1], ["=1-A1", "=1-B1"]]), None, "cell A2 has a formula"),
    (encode_workbook(a=[[0, 1]])[:-9], None, "invalid xlsx"),
]


@pytest.mark.parametrize(
    ("data", "form", "message"), INVALID_FILES, ids=[case[2] for case in INVALID_FILES]
)
def test_invalid_file_error_message(data, form, message):
    with pytest.raises(sc.BadInput, match=message):
        sc.read_class(data, form=form)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_encodings(encoding):
    text = "name;größe;€\r\nZoë;\N{EN DASH}1;1\r\nAndré;1;1\r\n"
    concepts = sc.read_class(text.encode(encoding))
    assert concepts.rows == ["01", "11"]
    assert (concepts.row_names, concepts.column_names) == (["Zoë", "André"], ["größe", "€"])


@given(st.text("01 ,\n#é名\N{MINUS SIGN}\N{EMPTY SET}\xa0"), st.sampled_from(["utf-8", "utf-16"]))
def test_decode_text_round_trip(text, encoding):
    assert decode_text(text.encode(encoding)) == text


WRAPPED_GROUP = "Group([ ( 1, 2, 3)( 4, 5,\n   6), ( 1,1\\\n2)\n  ( 2,11),\n  (7,8) ])"
GENERATORS = "(1,2,3)(4,5,6); (1,12)(2,11); (7,8)"


@pytest.mark.parametrize(
    "text",
    [
        f"{WRAPPED_GROUP}\n(1,2)\n",
        f"# comment\nG := {WRAPPED_GROUP};;\nGroup((1,2));".replace("\n", "\r\n"),
        f"[ {WRAPPED_GROUP}, \n  Group([ (1,2) ]) ]\n",
    ],
)
def test_wrapped_gap_groups(text):
    groups = list(sources.parse_group_source(text, 12).create_batch(12, 0, True))
    assert groups == [Group.parse(GENERATORS, 12), Group.parse("(1,2)", 12)]


def test_wrapped_generator():
    assert Group.parse("( 1,1\\\n2)\n( 2,\n11)", 12) == Group.parse("(1,12)(2,11)", 12)


def test_truncated_gap_group_is_rejected():
    with pytest.raises(sc.BadInput, match="line 2 has an unclosed bracket"):
        sources.parse_group_source(f"(1,2)\n{WRAPPED_GROUP[:-2]}", 12)
