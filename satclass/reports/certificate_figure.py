"""Which rows and columns a figure shows, and which labels it marks."""

from dataclasses import replace
from typing import Any

import numpy as np

from satclass.classes.isomorphism import automorphisms
from satclass.classes.operations import list_row_orbits, parse_generators
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.conditions import MeasureRef
from satclass.reports.matrix_figure import BASE_SUFFIX, MatrixFigure
from satclass.reports.tree_figure import TreeFigure
from satclass.symmetry.group import Group
from satclass.util.text import format_count


def create_figure(
    concepts: ConceptClass, measure: str | None, group: str | Group | None, timeout: float | None
) -> MatrixFigure | TreeFigure:
    ref = MeasureRef.parse(measure) if measure else None
    if ref:
        _check_measure(ref, bool(group))
    orbits = _list_orbits(concepts, group) if group else None
    figure = (
        _create_measure_figure(concepts, ref, timeout) if ref else MatrixFigure.from_class(concepts)
    )
    if not orbits or isinstance(figure, TreeFigure):
        return figure
    group_name = "its automorphisms" if group == "all" else str(group)
    representatives = figure.with_rows([orbit[0] for orbit in orbits])
    legend = f"One concept from each of {format_count(len(orbits), 'orbit')} under {group_name}"
    return replace(
        representatives,
        notes=[f"orbit of {len(orbit)}" for orbit in orbits],
        caption=[concepts.summary(include_source_notes=False), legend, *figure.caption[1:]],
    )


def _check_measure(ref: MeasureRef, has_orbits: bool) -> None:
    from satclass.measures.registry import ALGORITHMS

    names = [
        name
        for name, algorithm in ALGORITHMS.items()
        if algorithm.legend and (algorithm.supports_orbits or not has_orbits)
    ]
    if ref.name not in names:
        suffix = " with orbits" if has_orbits else ""
        raise BadInput(f"measure {ref} has no figure{suffix}: choose from {', '.join(names)}")


def _list_orbits(concepts: ConceptClass, group: str | Group) -> list[list[int]]:
    if group == "all":
        return list_row_orbits(concepts, automorphisms(concepts).generators)
    return list_row_orbits(concepts, parse_generators(group, concepts.points))


def _create_measure_figure(
    concepts: ConceptClass, ref: MeasureRef, timeout: float | None
) -> MatrixFigure | TreeFigure:
    from satclass.measures import measure
    from satclass.measures.registry import get_algorithm

    measurement = measure(concepts, str(ref), timeout=timeout)
    certificate, full_figure = measurement.certificate, MatrixFigure.from_class(concepts)
    value = (
        f"{measurement.lower} to {measurement.upper}"
        if measurement.value is None
        else measurement.value
    )
    if not certificate:
        return replace(
            full_figure,
            caption=[
                *full_figure.caption,
                f"{ref} {value}: timeout exceeded before a certificate was found",
            ],
        )
    caption = [*full_figure.caption, f"{ref} {value}: {get_algorithm(ref).legend}"]
    if ref.name == "ldim":
        return TreeFigure(certificate["tree"], caption, full_figure.letters)
    if "concepts" in certificate:
        figure = _select_witness(full_figure, certificate)
    else:
        figure = _mark_teaching_sets(full_figure, certificate)
    return replace(figure, caption=caption)


def _index_names(names: list[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def _mark_teaching_sets(full_figure: MatrixFigure, certificate: dict[str, Any]) -> MatrixFigure:
    row, column = _index_names(full_figure.row_names), _index_names(full_figure.column_names)
    sets = certificate.get("teaching_sets") or {certificate["concept"]: certificate["points"]}
    marks = np.zeros_like(full_figure.marks)
    for name, points in sets.items():
        marks[row[name], [column[point] for point in points]] = True
    order = certificate.get("order", full_figure.row_names)
    return replace(full_figure, marks=marks).with_rows([row[name] for name in order])


def _select_witness(full_figure: MatrixFigure, certificate: dict[str, Any]) -> MatrixFigure:
    """The certificate's concepts on its points, in its order, below the base if there is one."""
    row, column = _index_names(full_figure.row_names), _index_names(full_figure.column_names)
    if not certificate["points"]:
        return full_figure
    columns = [column[point] for point in certificate["points"]]
    selected = full_figure.with_rows([row[name] for name in certificate["concepts"]])
    labels, names = selected.labels[:, columns], selected.row_names
    marks = np.zeros(labels.shape, dtype=bool)
    if "base" in certificate:
        base = np.array([certificate["base"][index] == "1" for index in columns], dtype=np.uint8)
        labels = np.vstack([base, labels])
        marks, name = labels != base, certificate["base_concept"]
        names = ["base" if name is None else name + BASE_SUFFIX, *names]
    return replace(
        selected, labels=labels, marks=marks, row_names=names, column_names=certificate["points"]
    )
