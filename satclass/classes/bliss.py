"""A class as a colored graph, for igraph's BLISS.

There is a vertex for each row, and one for each distinct column, adjacent to the rows with its
minority label. So sparse classes give sparse graphs, and repeated columns cost nothing. A symmetry
can flip only a balanced column, which gets a vertex for each label.
"""

import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from math import factorial, prod
from typing import Any

import numpy as np

from satclass.classes.limits import MAX_GRAPH_EDGES
from satclass.errors import TooLarge
from satclass.model.matrix_conversion import pack_rows

_INITIAL_EDGES_PER_POINT, _MAX_LAYERS = 32, 8


@cache
def import_graph_type() -> Any:
    """igraph's compiled core alone: the package around it spends 0.5 s importing matplotlib."""
    name = "igraph._igraph"
    if name not in sys.modules:
        package: Any = find_spec("igraph")
        core: Any = PathFinder.find_spec(name, package.submodule_search_locations)
        sys.modules[name] = module_from_spec(core)
        core.loader.exec_module(sys.modules[name])
    return sys.modules[name].GraphBase


class ColumnGraph:
    """The graph of distinct rows with colors. Permutations are signed images, counted from 1."""

    def __init__(self, matrix: np.ndarray, row_colors: Sequence[int], flips: bool) -> None:
        row_count = len(matrix)
        excess = 2 * matrix.sum(axis=0, dtype=np.int64) - row_count
        is_flipped = (excess > 0) | ((excess == 0) & (matrix[0] == 1) & flips)
        minority = matrix ^ is_flipped
        column_types: dict[tuple[bytes, bool], list[int]] = {}
        for point, (column, flip) in enumerate(
            zip(pack_rows(minority.T), is_flipped.tolist(), strict=True), 1
        ):
            signed = -point if flip and flips else point
            column_types.setdefault((column, flip and not flips), []).append(signed)
        #: For each column vertex, the signed points whose label 1 it stands for.
        self._points = list(column_types.values())
        self._type_count = len(column_types)
        first_columns = [abs(points[0]) - 1 for points in self._points]
        balanced = np.flatnonzero(excess[first_columns] == 0).tolist() if flips else []
        colors = [2 * len(points) + flip for (_, flip), points in column_types.items()]
        colors += [colors[type_index] for type_index in balanced]
        self._points += [[-point for point in self._points[type_index]] for type_index in balanced]

        adjacency = minority.take(
            first_columns + [first_columns[type_index] for type_index in balanced], axis=1
        ).view(bool)
        adjacency[:, self._type_count :] ^= True
        if np.count_nonzero(adjacency) > MAX_GRAPH_EDGES:
            raise TooLarge(
                f"automorphisms need at most {MAX_GRAPH_EDGES:,} labels that are the minority "
                f"in their column, got {np.count_nonzero(adjacency):,}"
            )
        rows, vertices = np.divmod(np.flatnonzero(adjacency), len(colors))
        edges = list(zip(vertices.tolist(), (rows + len(colors)).tolist(), strict=True))
        edges += [
            (type_index, opposite) for opposite, type_index in enumerate(balanced, self._type_count)
        ]
        first_row_color = max(colors) + 1
        self._colors = colors + [first_row_color + color for color in row_colors]
        self._graph = import_graph_type()(len(self._colors), edges)
        self._point_count = matrix.shape[1]

    def list_canonical_points(self) -> list[int]:
        """Return the signed points in an order that gives isomorphic classes equal rows."""
        order: dict[int, int] = {}
        for vertex in self._graph.canonical_permutation(color=self._colors):
            if vertex < len(self._points):
                for point in self._points[vertex]:
                    order.setdefault(abs(point), point)
        return list(order.values())

    def count_automorphisms(self) -> int:
        repeats = prod(factorial(len(points)) for points in self._points[: self._type_count])
        return self._graph.count_automorphisms(color=self._colors) * repeats

    def list_generators(self) -> list[list[int]]:
        column_types = self._points[: self._type_count]
        mappings = [
            [
                pair
                for type_index, image in enumerate(vertices[: self._type_count])
                if type_index != image
                for pair in zip(column_types[type_index], self._points[image], strict=True)
            ]
            for vertices in self._graph.automorphism_group(color=self._colors)
        ]
        for points in column_types:  # A swap and a long cycle generate all orders of equal columns.
            for cycle in (points[:2], points)[: len(points) - 1]:
                mappings.append(list(zip(cycle, cycle[1:] + cycle[:1], strict=True)))
        return [create_images(pairs, self._point_count) for pairs in mappings]


def list_symmetric_matrix_generators(values: np.ndarray) -> list[np.ndarray]:
    """Return generators of a group that has each permutation p with `values[p][:, p] == values`.

    The rarest values usually determine that group, so BLISS gets more of them only while its
    generators change `values`, and up to MAX_GRAPH_EDGES. Points are counted from 0.
    """
    size = len(values)
    signatures = np.column_stack([values.diagonal(), np.sort(values, axis=1)])
    color_indices: dict[bytes, int] = {}
    colors = [color_indices.setdefault(row.tobytes(), len(color_indices)) for row in signatures]
    if len(color_indices) == size:
        return []
    pairs = np.column_stack(np.triu_indices(size, 1))
    _, value_indices, counts = np.unique(
        values[tuple(pairs.T)], return_inverse=True, return_counts=True
    )
    order = np.argsort(counts, kind="stable")
    ranks, edge_counts = np.argsort(order)[value_indices], counts[order][:-1].cumsum()
    probe = np.random.default_rng(0).integers(2**20, size=size)
    probe_image = values @ probe
    generators: list[np.ndarray] = []
    rank_count, max_edges = 0, _INITIAL_EDGES_PER_POINT * size
    while rank_count < len(edge_counts) and edge_counts[rank_count] <= MAX_GRAPH_EDGES:
        rank_count = max(rank_count + 1, int(np.searchsorted(edge_counts, max_edges, "right")))
        max_edges = min(4 * edge_counts[rank_count - 1], MAX_GRAPH_EDGES)
        is_edge = ranks < rank_count
        generators = _list_layered_generators(colors, pairs[is_edge], ranks[is_edge] % _MAX_LAYERS)
        if all(np.array_equal(values @ probe[p], probe_image[p]) for p in generators):
            break
    return generators


def _list_layered_generators(
    colors: list[int], pairs: np.ndarray, layers: np.ndarray
) -> list[np.ndarray]:
    """BLISS has no edge colors, so the edges of each color join their own copy of the points."""
    size, layer_count = len(colors), int(layers.max()) + 1
    edges = [(vertex % size, vertex) for vertex in range(size, size * layer_count)]
    edges += zip(*(pairs.T + size * layers).tolist(), strict=True)
    graph = import_graph_type()(size * layer_count, edges)
    layer_colors = [layer * size + color for layer in range(layer_count) for color in colors]
    return [np.array(images[:size]) for images in graph.automorphism_group(color=layer_colors)]


def create_images(pairs: Sequence[tuple[int, int]], point_count: int) -> list[int]:
    """Return the permutation that maps the first signed point of each pair to the second."""
    images = list(range(1, point_count + 1))
    for source, target in pairs:
        images[abs(source) - 1] = target if source > 0 else -target
    return images
