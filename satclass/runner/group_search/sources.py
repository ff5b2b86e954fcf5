"""Sources of groups: built in, GAP's libraries, or a file. Each has reproducible batches."""

import hashlib
import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from satclass.errors import BadInput
from satclass.runner.group_search import tuning
from satclass.runner.group_search.random_groups import iterate_coset_actions, sample_groups
from satclass.symmetry.group import Group, generate_elements
from satclass.symmetry.permutation import Generators, SignedPermutation, convert_gap_syntax

_GAP_INSTALL_HINT = "on Debian, install gap-core, gap-transgrp, gap-primgrp and gap-smallgrp"
_GAP_SCRIPT = """
SetPrintFormattingStatus("*stdout*", false);
if ForAny(["transgrp", "primgrp", "smallgrp"], name -> LoadPackage(name, false) = fail) then
  QuitGap(1);
fi;
show := function(group)
  local degree;
  degree := LargestMovedPoint(group);
  if degree in [2 .. 250] then
    Print(List(SmallGeneratingSet(group), g -> ListPerm(g, degree) - 1), "\\n");
  fi;
end;;
for k in [{first} .. Minimum({last}, NrTransitiveGroups({points}))] do
  show(TransitiveGroup({points}, k));
od;
for degree in Filtered([2 .. {points}], degree -> {first} = 1) do
  for k in [1 .. NrPrimitiveGroups(degree)] do show(PrimitiveGroup(degree, k)); od;
od;
if {order} <= 500 then
  count := NrSmallGroups({order});;
  for k in Set([1 .. {count}], step -> QuoInt(step * count + {count} - 1, {count})) do
    group := Image(IsomorphismPermGroup(SmallGroup({order}, k)));;
    show(Image(SmallerDegreePermutationRepresentation(group : cheap)));
  od;
fi;
Print("done\\n");
QuitGap(0);
"""


@dataclass(frozen=True)
class GroupSource:
    #: Sources with the same name have the same batches.
    name: str
    #: Takes the point count, the batch index, and whether labels may be flipped.
    create_batch: Callable[[int, int, bool], Iterable[Group]]
    #: The source is exhausted after this many consecutive batches without a new group.
    max_empty_batches: int

    def is_exhausted(self, batch_index: int, batch_yields: Mapping[int, int]) -> bool:
        """Return whether the batches before `batch_index` had no new group."""
        return all(
            batch_yields.get(batch_index - offset) == 0
            for offset in range(1, self.max_empty_batches + 1)
        )


def create_builtin_source(seed: int) -> GroupSource:
    return _create_seeded_source(f"builtin {seed}", sample_groups, tuning.MAX_EMPTY_BUILTIN_BATCHES)


def create_gap_source(seed: int) -> GroupSource:
    if not shutil.which("gap"):
        raise BadInput(f"GAP is not installed: {_GAP_INSTALL_HINT}")
    return _create_seeded_source(f"gap {seed}", _iterate_gap_groups, tuning.MAX_EMPTY_GAP_BATCHES)


def _create_seeded_source(
    name: str, sample_batch: Callable[[int, int, Random], Iterable[Group]], max_empty_batches: int
) -> GroupSource:
    def create_batch(point_count: int, batch_index: int, flips: bool) -> Iterable[Group]:
        groups = sample_batch(
            point_count, batch_index, Random(f"{name} {point_count} {batch_index}")
        )
        return groups if flips else map(_remove_flips, groups)

    return GroupSource(name, create_batch, max_empty_batches)


def _remove_flips(group: Group) -> Group:
    images = ([abs(image) for image in generator.images] for generator in group.generators)
    return Group(group.point_count, tuple(map(SignedPermutation.from_images, images)))


def parse_group_source(text: str, max_point_count: int) -> GroupSource:
    """Parse one group on each line, in the syntax of --symmetry or GAP.

    Each group is used for every point count that includes the points it moves.
    """
    lines = list(_split_groups(text))
    for line_number, line in lines:
        try:
            Group.parse(line, max_point_count)
        except BadInput as error:
            raise BadInput(f"line {line_number}: {error}") from None
    if not lines:
        raise BadInput(
            "the file contains no group: expected one on each line, such as (1,2,3); (1,-1)"
        )

    def create_batch(point_count: int, batch_index: int, flips: bool) -> Iterator[Group]:
        for _, line in lines if batch_index == 0 else ():
            with suppress(BadInput):
                yield Group.parse(line, point_count)

    return GroupSource(
        hashlib.sha256(text.encode()).hexdigest()[:12], create_batch, max_empty_batches=1
    )


def _split_groups(text: str) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the generators of each group.

    GAP wraps its output at 80 columns, so a group continues until its brackets are closed.
    """
    statement, start, depth = "", 0, 0
    for line_number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].rstrip()
        start = start if statement else line_number
        statement += line + "\n"
        depth += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
        if depth > 0 or line.endswith("\\"):
            continue
        group_list = re.fullmatch(r"\s*\[\s*(Group\b.*)\][\s;]*", statement, re.DOTALL)
        for group in re.split(r"(?=\bGroup\b)", group_list[1]) if group_list else [statement]:
            if generators := convert_gap_syntax(group):
                yield start, generators
        statement, depth = "", 0
    if statement:
        raise BadInput(f"line {start} has an unclosed bracket")


def _iterate_gap_groups(point_count: int, batch_index: int, random: Random) -> Iterator[Group]:
    """Yield each group's natural action, if on `point_count` points, and its coset actions."""
    for generators in _query_gap(point_count, batch_index):
        if len(generators[0]) == point_count:
            images = ([image + 1 for image in generator] for generator in generators)
            yield Group(point_count, tuple(map(SignedPermutation.from_images, images)))
        if generate_elements(generators, tuning.MAX_ABSTRACT_GROUP_ORDER):
            yield from iterate_coset_actions(generators, point_count, random)


def _query_gap(point_count: int, batch_index: int) -> list[Generators]:
    """Return a batch of transitive groups, and of small groups of an order divisible by
    `point_count`. Batch 0 also has the primitive groups of every degree up to `point_count`.
    """
    script = _GAP_SCRIPT.format(
        points=max(point_count, 2),
        first=batch_index * tuning.GAP_TRANSITIVE_GROUPS_PER_BATCH + 1,
        last=(batch_index + 1) * tuning.GAP_TRANSITIVE_GROUPS_PER_BATCH,
        order=(batch_index + 2) * point_count,
        count=tuning.GAP_SMALL_GROUPS_PER_BATCH,
    )
    command = ["gap", "-q", "-A", "-r", "--quitonbreak"]
    process = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    if process.returncode or not process.stdout.endswith("done\n"):
        raise BadInput(
            f"GAP could not list its groups on {point_count} points: {_GAP_INSTALL_HINT}"
        )
    lines = (line for line in process.stdout.splitlines() if line.startswith("["))
    return [list(map(bytes, json.loads(line))) for line in lines]
