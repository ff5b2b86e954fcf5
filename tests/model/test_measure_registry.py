"""Each fact that soundness depends on, against brute force, for every registered measure."""

from dataclasses import MISSING, fields
from itertools import product
from random import Random

import brute
import pytest

from satclass import checker
from satclass.encoder.symmetry_breaking import generators
from satclass.model import measure_registry
from satclass.model.measure_registry import MEASURE_SPECS, PROPERTY_SPECS, MeasureSpec

CLASSES = [
    *(rows for point_count in (1, 2, 3) for rows in brute.list_all_classes(point_count)),
    *(brute.get_rows(Random(seed).getrandbits(16) | 1, 4) for seed in range(40)),
]
MEASURES = [
    (f"{name}-2" if spec.takes_size else name, spec)
    for name, spec in MEASURE_SPECS.items()
    if spec.searchable and not spec.declaration and spec.subject == "class"
]


def normalize(rows):
    return tuple(sorted(set(rows)))


def flip(label):
    return "10"[int(label)]


def list_subclasses(rows):
    return [rows[:index] + rows[index + 1 :] for index in range(len(rows)) if len(rows) > 1]


def list_restrictions(rows):
    points = range(len(rows[0])) if len(rows[0]) > 1 else []
    return [normalize(row[:point] + row[point + 1 :] for row in rows) for point in points]


def list_injective_restrictions(rows):
    return [restriction for restriction in list_restrictions(rows) if len(restriction) == len(rows)]


def list_images(rows):
    generators = [
        lambda row: flip(row[0]) + row[1:],
        lambda row: row[1:] + row[0],
        lambda row: row[1::-1] + row[2:],
    ]
    return [normalize(map(generator, rows)) for generator in generators]


def list_paddings(rows):
    columns = [lambda row: "0", lambda row: "1", lambda row: row[0], lambda row: flip(row[0])]
    return [normalize(row + column(row) for row in rows) for column in columns]


def list_shifts(rows):
    return [normalize(row if "0" + row[1:] in rows else "0" + row[1:] for row in rows)]


FACTS = {
    "monotone": (list_subclasses, int.__le__),
    "monotone_in_points": (list_restrictions, int.__le__),
    "antitone_in_points": (list_injective_restrictions, int.__ge__),
    "invariant": (list_images, int.__eq__),
    "ignores_redundant_points": (list_paddings, int.__eq__),
    "monotone_under_shifting": (list_shifts, int.__le__),
}


def test_every_required_fact_has_a_test():
    required = {field.name for field in fields(MeasureSpec) if field.default is MISSING}
    assert required == {*FACTS, "max_value", "additive"}


@pytest.mark.parametrize(
    "name, fact", [(name, fact) for name, spec in MEASURES for fact in FACTS if getattr(spec, fact)]
)
def test_declared_fact_holds(name, fact):
    list_neighbors, compare = FACTS[fact]
    is_slow = name in ("lsc", "usc", "min-sdim", "projected-rtd")
    for rows in CLASSES[:: 7 if is_slow else 1]:
        for neighbor in list_neighbors(rows):
            assert compare(brute.compute_value(name, neighbor), brute.compute_value(name, rows)), (
                rows,
                neighbor,
            )


@pytest.mark.parametrize("name, spec", MEASURES, ids=dict(MEASURES))
def test_max_value_holds(name, spec):
    for rows in CLASSES:
        assert brute.compute_value(name, rows) <= spec.max_value(
            len(rows[0]), 2 * spec.takes_size or None
        )


@pytest.mark.parametrize("name", [name for name, spec in MEASURES if spec.additive])
def test_additive_measure_adds_on_products(name):
    for left, right in product(brute.list_all_classes(2), brute.list_all_classes(3)[::23]):
        rows = tuple(map("".join, product(left, right)))
        assert brute.compute_value(name, rows) == brute.compute_value(
            name, left
        ) + brute.compute_value(name, right)


@pytest.mark.parametrize("name, spec", PROPERTY_SPECS.items())
def test_property_facts_hold(name, spec):
    name = f"{name}-1" if spec.takes_size else name
    for rows in CLASSES:
        neighbors = list_images(rows)[not spec.survives_flips :]
        neighbors += list_subclasses(rows) * spec.survives_deleting_concepts
        assert not checker.compute_value(name, rows) or all(
            checker.compute_value(name, n) for n in neighbors
        )


def test_new_measure_is_not_bounded_by_the_point_count(monkeypatch):
    import satclass as sc

    def count_edges(rows):
        return sum((int(a, 2) ^ int(b, 2)).bit_count() == 1 for a in rows for b in rows) // 2

    spec = measure_registry._create_spec_without_facts(function=count_edges)
    monkeypatch.setitem(MEASURE_SPECS, "edges", spec)
    record = sc.search("edges>=4", 3)
    assert count_edges(record.witness) >= 4
    assert not generators.ignores_redundant_points(record.question)


@pytest.mark.parametrize("name", [name for name, spec in MEASURES if spec.depends_on_labels])
def test_label_dependent_measure_changes_only_under_flips(name):
    changes = {
        index
        for rows in CLASSES
        for index, image in enumerate(list_images(rows))
        if brute.compute_value(name, image) != brute.compute_value(name, rows)
    }
    assert changes == {0} and not MEASURE_SPECS[name].invariant
