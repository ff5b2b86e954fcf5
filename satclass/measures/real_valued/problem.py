"""One scale-sensitive dimension of one table: its bases, its levels and its witnesses."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import comb, floor, inf
from typing import Any

import numpy as np

from satclass.checker import real_valued
from satclass.errors import BadInput, translate_checker_errors
from satclass.measures import tuning
from satclass.measures.certificates import get_names
from satclass.measures.real_valued import kernel
from satclass.measures.real_valued.sequence_search import Gaps, Witness
from satclass.model.exact_numbers import (
    format_number,
    format_root,
    parse_fraction,
    scale_to_integers,
)
from satclass.model.function_class import FunctionClass
from satclass.model.measure_registry import MEASURE_SPECS
from satclass.util.memory import require_memory

#: Each scale-sensitive dimension: its sequence type, and whether it compares pairs of functions.
_DIMENSIONS = {
    "edim": (kernel.ELUDER, False),
    "sdim": (kernel.STAR, False),
    "tdim": (kernel.THRESHOLD, False),
    "pair-edim": (kernel.ELUDER, True),
}
NAMES = {
    alias: name
    for name, spec in MEASURE_SPECS.items()
    for alias in (name, *spec.aliases)
    if name in _DIMENSIONS
} | {"pair-edim": "pair-edim", "russo-van-roy": "pair-edim"}
Row = tuple[Fraction, ...]


def convert_table(table: Any) -> FunctionClass:
    """Return `table` as a FunctionClass, without a copy if it is one already."""
    return table if isinstance(table, FunctionClass) else FunctionClass(table)


class Problem:
    def __init__(self, table: FunctionClass, term: str, base: Any = None) -> None:
        word, separator, base_text = (part.strip() for part in term.partition("@"))
        word = re.sub("[ _]", "-", word)
        if word.lower() not in NAMES:
            raise BadInput(f"{word!r} has no scale: only edim, sdim, tdim and pair-edim do")
        if separator and base is not None:
            raise BadInput(f"base must be None, because name={term!r} includes a base")
        self.table, self.name = table, NAMES[word.lower()]
        self.sequence_type, self.is_pairwise = _DIMENSIONS[self.name]
        base = base_text if separator else base
        if base is not None and self.is_pairwise:
            raise BadInput("pair-edim takes no base: it compares pairs of functions")
        self.base = None if base is None else _parse_base(table, base)
        self.deadline = inf

    # The conversions are lazy, so that they count towards a timeout and validation is fast.
    @cached_property
    def _integers(self) -> tuple[np.ndarray, int, int]:
        numbers, unit = scale_to_integers([*self.table.rows, *([self.base] if self.base else [])])
        numbers -= numbers.min(axis=0)
        ceiling = int(numbers.max()) ** 2
        fits_int64 = ceiling * self.table.points < 2**62
        return numbers.astype(np.int64) if fits_int64 else numbers, unit, ceiling

    @property
    def numbers(self) -> np.ndarray:
        """The rows, and then the base, as multiples of 1 / `unit` above each column's minimum."""
        return self._integers[0]

    @property
    def unit(self) -> int:
        return self._integers[1]

    @property
    def ceiling(self) -> int:
        """The level at which no gap is large."""
        return self._integers[2]

    @cached_property
    def distinct(self) -> np.ndarray:
        """The index of the first occurrence of each distinct row."""
        rows = list(enumerate(self.numbers[: len(self.table)].tolist()))
        return np.array(sorted({tuple(row): index for index, row in reversed(rows)}.values()))

    @property
    def is_small(self) -> bool:
        return len(self.table) * self.table.points <= tuning.MAX_INLINE_REAL_CELLS

    @property
    def trivial_upper_bound(self) -> int:
        """A bound that needs only the shape of the table."""
        row_count = len(self.table)
        return min(self.table.points, comb(row_count, 2) if self.is_pairwise else row_count)

    @property
    def is_binary(self) -> bool:
        """Every gap is 0 or of one size, and the measure has a version for concept classes."""
        positive = self.numbers[self.numbers > 0]
        return not self.is_pairwise and len(positive) > 0 and positive.min() == positive.max()

    def get_level(self, square: Fraction) -> int:
        return min(floor(square * self.unit**2), self.ceiling)

    def get_squared_scale(self, level: int) -> Fraction:
        return Fraction(level, self.unit**2)

    def get_upper_bound(self, level: int) -> int:
        """Proposition 1's bound, counting only the points at which some gap is large."""
        points = int((self.numbers.max(axis=0) ** 2 > level).sum())
        if self.is_pairwise:
            # Closeness is not transitive, so every pair may support a point.
            return min(points, comb(len(self.distinct), 2))
        outside = self.base is not None and self.base not in self.table.rows
        return min(points, len(self.distinct) - (not outside))

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray, Gaps]:
        """The first and second function of each pair with gaps of its own, and those gaps."""
        size = 60 * len(self.distinct) ** 2 * self.table.points
        require_memory(size, "pair-edim", "use edim, which fixes one function of each pair")
        first, second = (self.distinct[indices] for indices in np.triu_indices(len(self.distinct)))
        squares = (self.numbers[first] - self.numbers[second]) ** 2
        kept = list({tuple(row): index for index, row in enumerate(squares.tolist())}.values())
        return first[kept], second[kept], Gaps(self.sequence_type, squares[kept], 0, inf)

    def iterate_bases(self) -> Iterator[Gaps]:
        if self.is_pairwise:
            self._pairs[2].deadline = self.deadline
            yield self._pairs[2]
            return
        rows = self.numbers[self.distinct]
        # A central base tends to have the longest sequence, and finding that early prunes most.
        spread = (abs(rows * len(rows) - rows.sum(axis=0))).sum(axis=1)
        central_first = self.distinct[np.argsort(spread, kind="stable")]
        for base in central_first.tolist() if self.base is None else [len(self.table)]:
            yield self.compute_gaps(base)

    def compute_gaps(self, base: int) -> Gaps:
        squares = (self.numbers[self.distinct] - self.numbers[base]) ** 2
        return Gaps(self.sequence_type, squares, base, self.deadline)

    def find_highest(self, length: int, low: int, high: int) -> tuple[Witness, int] | None:
        """A sequence at least this long at any base, and the highest level that has one."""
        best = None
        for gaps in self.iterate_bases():
            if witness := gaps.find_highest(length, low, high):
                best = witness, min(witness.highest, high)
                low = best[1] + 1
            if low > high:
                break
        return best

    def create_certificate(self, witness: Witness | None, square: Fraction) -> dict[str, Any]:
        """Return the checked certificate at this scale, or at the next where `witness` is valid."""
        if witness is None:
            return {"shows": "lower", "scale": format_root(square), "points": [], "functions": []}
        rows, square = self.table.rows, max(square, self.get_squared_scale(witness.lowest))
        base_fields: dict[str, Any]
        if self.is_pairwise:
            functions, others = (indices[witness.rows].tolist() for indices in self._pairs[:2])
            bases = [rows[second] for second in others]
            base_fields = {"against": get_names(self.table.row_names, others)}
        else:
            functions = self.distinct[witness.rows].tolist()
            bases = [self.base or rows[witness.base]] * len(witness)
            base_fields = {"base": list(map(format_number, bases[0]))}
            inside = [rows.index(bases[0])] if bases[0] in rows else []
            base_fields["base_function"] = next(iter(get_names(self.table.row_names, inside)), None)
        steps = list(zip(witness.points, (rows[f] for f in functions), bases, strict=True))
        with translate_checker_errors():
            real_valued.check_sequence(self.name, steps, square)
        return {
            "shows": "lower",
            "scale": format_root(square),
            "points": get_names(self.table.column_names, witness.points),
            "functions": get_names(self.table.row_names, functions),
        } | base_fields


def _parse_base(table: FunctionClass, base: Any) -> Row:
    """Parse zeros, ones, a function's name, row3, a list of values, or bits for a 0/1 table."""
    if isinstance(base, str):
        word, names = base.lower(), table.given_row_names or []
        if word in ("zeros", "ones"):
            return (Fraction(word == "ones"),) * table.points
        if names.count(base) > 1:
            raise BadInput(f"several functions are named {base!r}: write the base as in @row3")
        if base in names:
            return table.rows[names.index(base)]
        if match := re.fullmatch("row ?([0-9]{1,9})", word):
            if not 1 <= int(match[1]) <= len(table):
                raise BadInput(f"there is no {base}: the rows are 1 to {len(table)}")
            return table.rows[int(match[1]) - 1]
        if re.fullmatch("[01]+", base) and set(table.levels) <= {0, 1}:
            base = list(base)
        elif ":" in base:
            base = base.split(":")
        else:
            raise BadInput(
                f"invalid base {base!r}: write zeros, ones, a function's name, "
                "row3, or values as in 0:0.5:1"
            )
    if not np.iterable(base):
        raise BadInput(f'the base {base!r} is not a list of values: for a row, write "row{base}"')
    row = tuple(
        parse_fraction(cell, f"value {index} of the base") for index, cell in enumerate(base, 1)
    )
    if len(row) != table.points:
        raise BadInput(f"the base has {len(row)} values, expected {table.points}")
    return row
