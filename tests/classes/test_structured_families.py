"""Balls, halfspaces, boxes, monomials and decision lists, against their definitions."""

from fractions import Fraction
from functools import partial
from itertools import combinations, combinations_with_replacement, product
from math import comb
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.optimize import linprog

import satclass as sc
from satclass import checker
from satclass.classes import families, family_registry


def format_rows(rows):
    return {"".join(str(int(label)) for label in row) for row in rows}


def create_grid_points(seed):
    """Return points with many repetitions, collinear triples and equal coordinates."""
    return np.random.default_rng(seed).integers(-1, 2, size=(7, 1 + seed % 4))


def is_separable(points, labels):
    signed = np.column_stack([points, np.ones(len(points))]) * (1 - 2 * np.array(labels))[:, None]
    costs = np.zeros(signed.shape[1])
    return linprog(costs, signed, -np.ones(len(points)), bounds=(None, None)).success


def list_balls(graph, radii):
    return format_rows(
        [vertex in nx.ego_graph(graph, centre, radius) for vertex in sorted(graph)]
        for centre in graph
        for radius in radii
    )


@pytest.mark.parametrize("seed", range(8))
def test_halfspaces_match_linear_programming(seed):
    points = create_grid_points(seed)
    labelings = [(0, *labels) for labels in product((0, 1), repeat=len(points) - 1)]
    separable = np.array([labels for labels in labelings if is_separable(points, labels)])
    assert set(families.halfspaces(points)) == format_rows([*separable, *(1 - separable)])


@pytest.mark.parametrize(("point_count", "dimension"), [(1, 2), (9, 1), (20, 2), (11, 4), (5, 9)])
@pytest.mark.parametrize("step", [1, Fraction(10**12 + 1, 7)])
def test_halfspaces_in_general_position_match_cover_count(point_count, dimension, step):
    moment_curve = [[(t * step) ** (k + 1) for k in range(dimension)] for t in range(point_count)]
    concepts = families.halfspaces(moment_curve)
    assert len(concepts) == 2 * sum(comb(point_count - 1, k) for k in range(dimension + 1))
    assert all(row.count("01") + row.count("10") <= dimension for row in concepts)


def test_halfspaces_on_cube_are_threshold_functions():
    classes = [families.halfspaces(list(product((0, 1), repeat=n))) for n in range(1, 5)]
    assert list(map(len, classes)) == [4, 14, 104, 1882]
    assert checker.compute_value("vcd", classes[2].rows) == 4


def test_halfspaces_are_exact():
    assert len(families.halfspaces([(0.1, 0.3), (0.2, 0.6), (0.3, 0.9)])) == 6
    assert len(families.halfspaces([(0, 0), (1, 1), (2, 2 + Fraction(1, 10**40))])) == 8
    assert len(families.halfspaces([[t] * 50 for t in range(60)])) == 120


@pytest.mark.parametrize("seed", range(12))
def test_boxes_match_all_interval_products(seed):
    points = create_grid_points(seed)
    intervals = list(combinations_with_replacement((-1, 0, 1), 2))
    corners = (np.transpose(box) for box in product(intervals, repeat=points.shape[1]))
    expected = format_rows(((low <= points) & (points <= high)).all(1) for low, high in corners)
    assert set(families.boxes(points)) == expected | {"0" * len(points)}


def test_boxes_have_known_values():
    assert families.boxes([[t] for t in range(9)]) == families.intervals(9)
    assert len(families.boxes(list(product(range(5), range(4))))) == 15 * 10 + 1
    cross = np.vstack([np.eye(3), -np.eye(3), np.zeros((1, 3))])
    assert checker.compute_value("vcd", families.boxes(cross).rows) == 6


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("radius", [None, 0, 1, 2, 99])
def test_graph_balls_match_networkx(seed, radius):
    graph = nx.gnp_random_graph(7, 0.15 + seed / 8, seed)
    expected = list_balls(graph, range(7) if radius is None else [radius])
    edges = [*graph.edges, *((vertex,) for vertex in graph)]
    neighbourhoods = sc.ConceptClass(nx.to_numpy_array(graph))
    for source in (graph, nx.to_dict_of_lists(graph), edges, neighbourhoods):
        assert set(families.graph_balls(source, radius)) == expected


def test_graph_balls_have_known_vcd():
    for graph, expected in [(nx.balanced_tree(2, 2), 2), (nx.cycle_graph(8), 3)]:
        assert checker.compute_value("vcd", families.graph_balls(graph).rows) == expected


@pytest.mark.parametrize("name", ["g.txt", "g.g6", "g.gml", "g.graphml", "g.mtx"])
def test_graph_balls_command_reads_graph_formats(cli, name):
    graph = nx.complete_bipartite_graph(2, 3)  # Its equal neighbourhoods merge when it is read.
    nx.write_edgelist(graph, "g.txt")
    nx.write_graph6(graph, "g.g6")
    nx.write_gml(graph, "g.gml")
    nx.write_graphml(graph, "g.graphml")
    mmwrite("g.mtx", nx.to_scipy_sparse_array(graph))
    result = cli("family", "graph-balls", name, "radius=1")
    assert set(sc.read_class(result.out.encode())) == list_balls(graph, [1])


def test_coordinates_command_keeps_point_names(cli):
    Path("n=3.csv").write_text("name,x,y\np,0,0\nq,1/3,0.5\nr,2/3,1\n")
    for name, expected_count in [("halfspaces", 6), ("boxes", 7)]:
        result = cli("family", name, "./n=3.csv")
        concepts = sc.read_class(result.out.encode())
        assert (len(concepts), concepts.column_names) == (expected_count, ["p", "q", "r"])
        assert "3 points in dimension 2" in result.err
    assert cli("family", "thresholds", 3, "--no-header").status == 2


@pytest.mark.parametrize("max_literals", [0, 2, 4, None])
def test_monotone_monomials_match_their_names(max_literals):
    concepts = families.monotone_monomials(4, max_literals)
    assert len(concepts) == {0: 1, 2: 11}.get(max_literals, 16)
    for name, row in zip(concepts.row_names, concepts, strict=True):
        indices = [int(digit) - 1 for digit in name if digit.isdigit()]
        labels = [all(point[index] == "1" for index in indices) for point in concepts.column_names]
        assert {row} == format_rows([labels])
    assert checker.compute_value("vcd", concepts.rows) == {0: 0, 2: 3}.get(max_literals, 4)


@pytest.mark.parametrize("max_literals", [0, 1, 2, 3, 9])
def test_decision_lists_match_rivest_algorithm(max_literals):
    points = list(product((0, 1), repeat=3))
    terms = [
        {point for point in points if tuple(point[index] for index in indices) == signs}
        for size in range(min(max_literals, 3) + 1)
        for indices in combinations(range(3), size)
        for signs in product((0, 1), repeat=size)
    ]

    def is_decision_list(labels):
        remaining = dict(zip(points, labels, strict=True))
        for term in terms * len(points):
            if len({remaining[point] for point in term & remaining.keys()}) == 1:
                remaining = {point: remaining[point] for point in remaining.keys() - term}
        return not remaining

    expected = format_rows(filter(is_decision_list, product((0, 1), repeat=8)))
    assert set(families.decision_lists(3, max_literals)) == expected


def test_decision_lists_have_known_values():
    assert [len(families.decision_lists(n)) for n in range(1, 5)] == [4, 14, 96, 1050]
    assert checker.compute_value("vcd", families.decision_lists(3).rows) == 4


@pytest.mark.parametrize(
    ("family", "argument", "message"),
    [
        (families.halfspaces, [(t, t * t) for t in range(407)], "too large"),
        (families.halfspaces, np.eye(40), "too large"),
        (families.halfspaces, [(0, 1), (2,)], "row 2"),
        (families.halfspaces, "points.csv", "read_table"),
        (families.boxes, [(0, float("nan"))], "finite"),
        (families.boxes, np.eye(100), "too large"),
        (families.boxes, [[t] for t in range(2000)], "too large"),
        (families.graph_balls, [], "at least one vertex"),
        (families.graph_balls, [(1, 2, 3)], "2 vertices"),
        (families.graph_balls, ["ab"], "must list vertices"),
        (families.graph_balls, [(1, "1")], "print equally"),
        (families.graph_balls, nx.DiGraph([(1, 2)]), "undirected"),
        (families.graph_balls, families.thresholds(3), "not symmetric"),
        (families.decision_lists, 7, "variables must be <= 6"),
        (partial(families.decision_lists, 5), 2, "variables must be <= 4"),
        (families.monotone_monomials, 15, "too large"),
    ],
)
def test_invalid_argument_is_refused(family, argument, message):
    with pytest.raises(sc.BadInput, match=message):
        family(argument)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("half-spaces", "did you mean halfspaces"),
        ("decision_list", "did you mean decision-lists"),
        ("rectangles", "did you mean boxes"),
        ("monomials", "choose from"),
        ("monotone-polynomials", "choose from"),
        ("decision-trees", "choose from"),
        ("affine-plane", "choose from"),
        ("hamming-sphere", "choose from"),
        ("k-intervals", "choose from"),
        ("triangles", "choose from"),
        ("relu6", "choose from"),
    ],
)
def test_suggestion_never_names_another_class(name, expected):
    with pytest.raises(sc.BadInput, match=expected):
        family_registry.create_family(name, [])
