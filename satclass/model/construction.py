"""A class as an expression over small matrices, which is expanded only on request."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from satclass.checker import CheckError, expressions
from satclass.errors import BadInput
from satclass.model.concept_class import ConceptClass
from satclass.model.matrix_conversion import require_size

_MAX_POWER = 100


@dataclass(frozen=True)
class Construction:
    """Products (`a * b`), unions (`a | b`), amplifications and padding of small classes.

    Args:
        node: The expression, in the JSON form of docs/constructions.md.

    Raises:
        BadInput: `node` is not a valid expression.

    >>> square = Construction.from_class(["0", "1"]) * ["0", "1"]
    >>> square.pad(3).expand().rows
    ['000', '010', '100', '110']
    """

    node: expressions.Node

    def __post_init__(self) -> None:
        try:
            expressions.get_shape(self.node)
        except CheckError as error:
            raise BadInput(str(error)) from None

    @classmethod
    def from_class(cls, concepts: Any) -> "Construction":
        """Return `concepts` if it is a construction, and otherwise the expression of its matrix."""
        if isinstance(concepts, Construction):
            return concepts
        return cls({"rows": ConceptClass.from_any(concepts).rows})

    @classmethod
    def from_blocks(cls, blocks: Iterable[Iterable[int]], part_count: int) -> "Construction":
        """Return the class with a single 1 in each part of one block, and 1 outside that block.

        Each block lists its points, counted from 1, part by part.
        """
        blocks = [list(map(int, block)) for block in blocks]
        texts = [" ".join(map(str, block)) for block in blocks]
        return cls({"blocks": texts, "parts": part_count, "points": max(map(max, blocks))})

    @cached_property
    def points(self) -> int:
        return expressions.get_shape(self.node)[1]

    def __mul__(self, other: Any) -> "Construction":
        return Construction({"product": [self.node, self.from_class(other).node]})

    def __pow__(self, copy_count: int) -> "Construction":
        if not 1 <= copy_count <= _MAX_POWER:
            raise BadInput(f"the power must be between 1 and {_MAX_POWER}, got {copy_count}")
        return Construction({"product": [self.node] * copy_count}) if copy_count > 1 else self

    def __or__(self, other: Any) -> "Construction":
        return Construction({"union": [self.node, self.from_class(other).node]})

    def amplify(self, cover: Any) -> "Construction":
        """Return two copies of the class for each row of `cover`. No hypothesis is checked."""
        return Construction({"amplify": self.node, "cover": self.from_class(cover).node})

    def pad(self, point_count: int) -> "Construction":
        """Return the class on `point_count` points. The new points have label 0."""
        if point_count == self.points:
            return self
        return Construction({"pad": self.node, "points": point_count})

    def expand(self) -> ConceptClass:
        """Return the explicit class, or raise TooLarge if it would exceed the size limits."""
        require_size(*expressions.get_shape(self.node))
        byte_count = -(-self.points // 8)
        data = b"".join(row.to_bytes(byte_count) for row in expressions.expand(self.node))
        packed = np.frombuffer(data, dtype=np.uint8).reshape(-1, byte_count)
        return ConceptClass(np.unpackbits(packed, axis=1)[:, -self.points :])

    def __iter__(self) -> Iterator[str]:
        return iter(self.expand())

    def summary(self) -> str:
        row_count = expressions.get_shape(self.node)[0]
        return f"an expression for {row_count:,} rows on {self.points:,} points"

    def __str__(self) -> str:
        return json.dumps({"construction": self.node}, indent=1)

    def __repr__(self) -> str:
        return f"<Construction: {self.summary()}>"


class CoveredClass(ConceptClass):
    """A witness of a question with conditions on a cover, together with that cover."""

    def __init__(self, concepts: Any, cover: Any) -> None:
        super().__init__(concepts)
        self.cover = ConceptClass.from_any(cover)
