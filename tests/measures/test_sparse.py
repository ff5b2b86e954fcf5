"""Sparse storage, from the reader to the kernels, against dense storage and the checker."""

import io
import tracemalloc
from functools import cache

import numpy as np
import pytest
import scipy.io
import scipy.sparse

import satclass as sc
from satclass import checker
from satclass.checker import CheckError
from satclass.checker.registry import derive_bound
from satclass.errors import BadInput, TooLarge
from satclass.io import matrix_files, sets_and_edges
from satclass.measures import tuning
from satclass.model import matrix_conversion

NAMES = ["vcd", "dual-vcd", "tsmin", "td", "rtd"]


def force_sparse_storage(monkeypatch):
    monkeypatch.setattr(matrix_conversion, "MIN_SPARSE_LABELS", 0)
    monkeypatch.setattr(matrix_conversion, "MIN_SPARSE_POINTS", 0)
    monkeypatch.setattr(matrix_conversion, "MAX_SPARSE_DENSITY", 1)
    monkeypatch.setattr(matrix_files, "MAX_DENSE_ENTRIES", 0)


def create_random_matrix(seed, max_rows=40, max_points=9):
    generator = np.random.default_rng(seed)
    shape = generator.integers(1, max_rows + 1), generator.integers(1, max_points + 1)
    densities = generator.choice([0.1, 0.25, 0.5, 0.9], size=shape[1] if seed % 2 else 1)
    return (generator.random(shape) < densities).astype(np.uint8)


@cache
def list_expected_values(name):
    matrices = [create_random_matrix(seed) for seed in range(100)]
    matrices += [
        np.vstack([np.tri(6), 1 - np.eye(6)[:count]]).astype(np.uint8) for count in range(6)
    ]
    matrices += [np.zeros((1, 3), np.uint8), np.eye(8, 7, dtype=np.uint8)]
    return [(m, checker.compute_value(name, sc.ConceptClass(m).rows)) for m in matrices]


@pytest.mark.parametrize("name", NAMES)
def test_sparse_measures_agree_with_checker(name, monkeypatch):
    expected_values = list_expected_values(name)
    force_sparse_storage(monkeypatch)
    monkeypatch.setattr(tuning, "MAX_INTERPRETED_STEPS", 10**15)
    for matrix, expected in expected_values:
        concepts = sc.ConceptClass(matrix)
        result = sc.measure(concepts, name)
        assert (result.value, "matrix" in vars(concepts)) == (expected, False), matrix
        rows = dict(zip(concepts.row_names, concepts.rows, strict=True))
        assert derive_bound(name, rows, concepts.column_names, result.certificate) == expected


@pytest.mark.parametrize("name", ["vcd", "td", "rtd"])
def test_sparse_measures_agree_with_dense_measures(name, monkeypatch):
    """For vcd, the local rows need several words."""
    shape = (900, 16) if name == "vcd" else (50, 16)
    matrices = [create_random_matrix(seed, *shape) for seed in range(30)]
    expected = [sc.measure(matrix, name).value for matrix in matrices]
    force_sparse_storage(monkeypatch)
    monkeypatch.setattr(tuning, "MAX_INTERPRETED_STEPS", 0)
    results = [sc.measure(matrix, name) for matrix in matrices]
    assert [result.value for result in results] == expected
    if name == "vcd":
        monkeypatch.setattr(tuning, "SINGLE_THREAD_STEPS", 0)
        monkeypatch.setattr(tuning, "SPARSE_SHATTERING_TASKS", 3)
        assert [sc.measure(matrix, name) for matrix in matrices] == results


@pytest.mark.parametrize("name", NAMES)
def test_sparse_checker_agrees_with_dense_checker_on_wrong_classes(name):
    def get_verdict(rows):
        try:
            return derive_bound(name, rows, concepts.column_names, certificate)
        except CheckError:
            return None

    verdicts = set()
    for seed in range(60):
        concepts = sc.ConceptClass(create_random_matrix(seed, 12, 6))
        certificate = sc.measure(concepts, name).certificate
        matrix = concepts.matrix ^ (np.random.default_rng(seed).random(concepts.shape) < 0.1)
        rows = dict(zip(concepts.row_names, matrix.tolist(), strict=True))
        verdict = get_verdict({key: "".join(map(str, row)) for key, row in rows.items()})
        assert (
            get_verdict({key: np.flatnonzero(row).tolist() for key, row in rows.items()}) == verdict
        )
        verdicts.add(verdict is None)
    assert verdicts == {False, True}


def describe_class(concepts):
    attributes = ["rows", "codes", "row_names", "column_names", "merged", "points", "source_notes"]
    return [getattr(concepts, name) for name in attributes], concepts._repr_html_()


def test_sparse_class_has_the_attributes_of_a_dense_class(monkeypatch):
    matrices = [create_random_matrix(seed) for seed in range(20)]
    dense_classes = [sc.ConceptClass(matrix) for matrix in matrices]
    expected = [(describe_class(c), sc.ldim(c), sc.edim(c)) for c in dense_classes]
    force_sparse_storage(monkeypatch)
    for matrix, description in zip(matrices, expected, strict=True):
        concepts = sc.ConceptClass(scipy.sparse.csr_array(matrix))
        assert concepts.sparse is not None
        assert (describe_class(concepts), sc.ldim(concepts), sc.edim(concepts)) == description
        assert len({concepts, sc.ConceptClass(matrix[::-1]), sc.ConceptClass(concepts)}) == 1
        assert concepts != sc.ConceptClass(np.pad(matrix, [(0, 0), (0, 1)]))


def test_scipy_matrix_with_another_label_is_refused():
    with pytest.raises(BadInput, match="row 2 has a label other than 0 and 1, in column 3"):
        sc.ConceptClass(scipy.sparse.coo_array(([1, 1], ([1, 1], [2, 2]))))


@pytest.mark.parametrize("form", ["edges", "closed-edges", None])
@pytest.mark.parametrize("save", [scipy.io.mmwrite, lambda f, m: scipy.io.savemat(f, {"A": m})])
def test_sparse_files_read_as_dense_ones_do(save, form, monkeypatch):
    upper = np.triu(np.random.default_rng(0).integers(3 if form else 2, size=(9, 9)), 1)
    save(stream := io.BytesIO(), scipy.sparse.csc_array(upper.astype(float)))
    expected = describe_class(sc.read_class(stream.getvalue(), form=form))
    force_sparse_storage(monkeypatch)
    assert describe_class(sc.read_class(stream.getvalue(), form=form)) == expected


def read_edges(data, **options):
    try:
        return describe_class(sc.read_class(data, form="edges", **options))
    except BadInput as error:
        return str(error)


def test_integer_edge_path_agrees_with_the_general_parser(monkeypatch):
    generator, files = np.random.default_rng(0), []
    for _ in range(200):
        delimiter, newline = generator.choice([" ", "\t", ","]), generator.choice(["\n", "\r\n"])
        edges = generator.integers(6, size=(generator.integers(1, 7), 2))
        edges = edges * generator.choice([1, 1, 1000]) + generator.integers(2)
        comments = [[], ["# a b", "#"], ["% 3 4"]][generator.integers(3)]
        lines = [*comments, *(delimiter.join(map(str, edge)) for edge in edges)]
        files.append((newline.join(lines) + generator.choice(["", newline])).encode())
    assert sum(sets_and_edges.parse_integer_edges(data) is not None for data in files) > 100
    results = [(read_edges(data), read_edges(data, header=False)) for data in files]
    monkeypatch.setattr(sets_and_edges, "parse_integer_edges", lambda data: None)
    assert [(read_edges(data), read_edges(data, header=False)) for data in files] == results


@pytest.fixture(scope="module")
def large_cycle(tmp_path_factory):
    """Its dense matrix would have 400 million labels."""
    path = tmp_path_factory.mktemp("sparse") / "cycle.txt"
    path.write_text("".join(f"{vertex} {(vertex + 1) % 20_000}\n" for vertex in range(20_000)))
    return path


def test_class_beyond_the_dense_limit(large_cycle):
    tracemalloc.start()
    concepts = sc.read_class(large_cycle, form="closed-edges")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 20_000_000
    assert (sc.vcd(concepts), sc.tsmin(concepts)) == (2, 2)
    with pytest.raises(TooLarge, match="too large for a dense matrix: 20,000 x 20,000"):
        _ = concepts.matrix
    with pytest.raises(TooLarge, match="ldim needs a dense matrix"):
        sc.measure(concepts, "ldim", timeout=10)


def test_sparse_timeout_gives_valid_bounds(large_cycle):
    result = sc.measure(sc.read_class(large_cycle, form="closed-edges"), "td", timeout=0.05)
    assert result.lower <= 2 <= result.upper
    assert result.value is None
