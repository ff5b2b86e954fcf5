"""Figures of the classes that experiments/gallery.toml lists, and their relation to C0."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import satclass as sc
from satclass.util.atomic_write import write_text_atomically

OUTPUT_DIRECTORY = Path("results/gallery")
STRUCTURE_TEXT = (
    "C0 consists of the edges and triangles of an icosahedron, and the complements of the edges "
    "and triangles of another on the same points, once some labels are flipped. These classes "
    "have that structure with other graphs."
)


def list_addable_concepts() -> list[str]:
    """Return the concepts that keep vcd 3 and tsmin 5 when added to C0 alone."""
    rows = sc.families.c0().rows
    others = (row for row in sc.families.all_subsets(12).rows if row not in rows)
    return [row for row in others if sc.vcd([*rows, row]) == 3 and sc.tsmin([*rows, row]) == 5]


def compute_rtd_after_deletion(concepts: sc.ConceptClass, axis: int) -> int:
    """Return the largest rtd after deleting one concept (axis 0) or one point (axis 1)."""
    matrix = concepts.matrix
    return max(sc.rtd(np.delete(matrix, index, axis)) for index in range(matrix.shape[axis]))


def render_class(concepts: sc.ConceptClass, number: int, name: str = "") -> str:
    sc.show(concepts, "td", orbits="all").save(OUTPUT_DIRECTORY / f"{number}.png", overwrite=True)
    title = f"{name}{len(concepts)} concepts, {sc.automorphisms(concepts).order} automorphisms"
    return f"### {title}\n\n![{title}]({number}.png)"


def render_16_point_section(records: list[sc.Record], first_number: int) -> Iterator[str]:
    yield "## On 16 points"
    yield STRUCTURE_TEXT
    for number, record in enumerate(records, first_number):
        assert record.witness is not None
        yield render_class(record.witness, number, f"{record.notes['name']}: ")
        concept, point = (compute_rtd_after_deletion(record.witness, axis) for axis in (0, 1))
        yield f"Deleting any concept leaves rtd <= {concept}, and any point rtd <= {point}."


def render_12_point_section(types: list[sc.ConceptClass]) -> Iterator[str]:
    addable = list_addable_concepts()
    union_vcd = sc.vcd([*sc.families.c0().rows, *addable])
    yield "## On 12 points"
    yield f"These {len(types)} types are all that have a symmetry of [the table](table.md)."
    yield (
        f"There are {len(addable)} concepts that can each be added to C0. With all of them "
        f"its vcd is {union_vcd}, and a union of classes with tsmin 5 has tsmin at least 5."
    )
    yield from (render_class(concepts, number) for number, concepts in enumerate(types, 1))


def main() -> None:
    records = sc.run(Path(__file__).with_suffix(".toml"))
    types = {sc.canonical(witness): witness for record in records for witness in record.witnesses}
    paragraphs = [
        "# Classes with vcd 3 and tsmin 5",
        "`make gallery` writes this page. Each figure has one concept of each orbit of the "
        "class's automorphisms, with a smallest teaching set underlined.",
        *render_16_point_section(
            [record for record in records if record.points == 16], len(types) + 1
        ),
        *render_12_point_section(sorted(types.values(), key=len)),
    ]
    write_text_atomically(OUTPUT_DIRECTORY / "README.md", "\n\n".join(paragraphs) + "\n")


if __name__ == "__main__":
    main()
