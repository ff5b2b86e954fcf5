"""Random groups: coset actions of classical groups and their subgroups, and solvable groups."""

from collections.abc import Iterator
from itertools import product
from math import gcd
from random import Random

from satclass.runner.group_search import tuning
from satclass.runner.group_search.overgroups import iterate_normalizing_permutations
from satclass.symmetry.finite_field import create_field_tables, list_primitive_powers
from satclass.symmetry.group import Group, generate_elements
from satclass.symmetry.permutation import (
    Generators,
    SignedPermutation,
    compose_permutations,
    concatenate_permutations,
    invert_permutation,
    sample_element,
    sample_power,
)

#: By the order of the field.
_FIELD_CHARACTERISTICS = {
    p**k: p for p in (2, 3, 5, 7, 11, 13, 17, 19, 23) for k in range(1, 5) if 2 < p**k < 26
}


def sample_groups(point_count: int, batch_index: int, random: Random) -> Iterator[Group]:
    """Yield random groups. Later batches admit smaller ones, which take longer to decide."""
    min_order = max(2, point_count**2 // (6 + batch_index))
    return (
        group for group in _iterate_samples(point_count, random) if group.min_order >= min_order
    )


def _iterate_samples(point_count: int, random: Random) -> Iterator[Group]:
    for _ in range(tuning.CLASSICAL_GROUPS_PER_BATCH):
        if generators := _sample_abstract_group(max(point_count, 2), random):
            yield from iterate_coset_actions(generators, point_count, random)
    for _ in range(tuning.SOLVABLE_CHAINS_PER_BATCH):
        yield from _sample_solvable_chain(point_count, random)


def _sample_solvable_chain(point_count: int, random: Random) -> Iterator[Group]:
    """Yield a cyclic group and its repeated extensions by a normalizing element."""
    images: list[int] = []
    length = random.randint(1, point_count)
    while free_count := point_count - len(images):
        size = max(divisor for divisor in range(1, free_count + 1) if length % divisor == 0)
        first = len(images) + 1
        images += [*range(first + 1, first + size), random.choice([first, first, -first])]
    group = Group(point_count, (SignedPermutation.from_images(images),))
    while True:
        if len(group.list_point_orbits()) <= tuning.MAX_POINT_ORBITS:
            yield group
        if not (extra := next(iterate_normalizing_permutations(group, random), None)):
            return
        group = group.with_generator(SignedPermutation(sample_power(extra.slots, random)))
        if len(group.generators) > 5 or not generate_elements(
            [g.slots for g in group.generators], tuning.MAX_EXTENDED_GROUP_ORDER
        ):
            return


def _create_cyclic(degree: int) -> Generators:
    return [bytes([*range(1, degree), 0])]


def _create_affine(modulus: int, factors: list[int]) -> Generators:
    """Return x -> ax + b for the units a in `factors`. The factor -1 gives the dihedral group."""
    return _create_cyclic(modulus) + [
        bytes(a * x % modulus for x in range(modulus)) for a in factors
    ]


def _create_symmetric(degree: int) -> Generators:
    return [*_create_cyclic(degree), bytes([1, 0, *range(2, degree)])]


def _create_affine_space(prime: int, dimension: int) -> Generators:
    """Return the affine group over GF(`prime`), for 2, 3 or 5. The translation is last."""
    indices = {x: index for index, x in enumerate(product(range(prime), repeat=dimension))}
    maps = [
        [(*x[1:], x[0]) for x in indices],
        [(x[0] + x[1], *x[1:]) for x in indices],
        [(min(2, prime - 1) * x[0], *x[1:]) for x in indices],
        [(x[0] + 1, *x[1:]) for x in indices],
    ]
    return [
        bytes(indices[tuple(coordinate % prime for coordinate in x)] for x in images)
        for images in maps
    ]


def _create_projective_line(order: int) -> Generators:
    """Return x -> x + 1, wx, x^p and 1/x over GF(`order`), where infinity has the index `order`.

    The first three generate the affine maps of the field, and all four the group PGammaL(2, q).
    """
    prime, powers = _FIELD_CHARACTERISTICS[order], list_primitive_powers(order)
    log = {element: exponent for exponent, element in enumerate(powers)}

    def map_exponents(factor: int, offset: int) -> list[int]:
        return [powers[(factor * log[x] + offset) % (order - 1)] for x in range(1, order)]

    return [
        bytes([*create_field_tables(order)[0][1].tolist(), order]),
        bytes([0, *map_exponents(1, 1), order]),
        bytes([0, *map_exponents(prime, 0), order]),
        bytes([order, *map_exponents(-1, 0), 0]),
    ]


def _create_direct_product(first: Generators, other: Generators) -> Generators:
    left, right = bytes(range(len(first[0]))), bytes(range(len(other[0])))
    pairs = [(generator, right) for generator in first] + [(left, generator) for generator in other]
    return [concatenate_permutations(pair) for pair in pairs]


def _create_wreath_product(base: Generators, top: Generators) -> Generators:
    """Return copies of `base` on blocks that the transitive group `top` permutes."""
    size, block_count = len(base[0]), len(top[0])
    identity = bytes(range(size * (block_count - 1)))
    block_permutations = [
        bytes(size * block + x for block in generator for x in range(size)) for generator in top
    ]
    return [
        concatenate_permutations([generator, identity]) for generator in base
    ] + block_permutations


def _sample_abstract_group(point_count: int, random: Random) -> Generators | None:
    """Return a group that probably acts on `point_count` points; None if it is too large."""
    sizes = [
        size
        for size in range(2, point_count + 1)
        if point_count % size == 0 or random.random() < 0.25
    ]
    size = random.choice(sizes)
    generators = _sample_classical(size, random)
    variant = random.random()
    if variant < 0.2 and 2 * size <= point_count:
        generators = _create_wreath_product(
            generators, _create_symmetric(min(point_count // size, random.randint(2, 4)))
        )
    elif variant < 0.5:
        other = random.choice([point_count - size, point_count // size])
        generators = _create_direct_product(generators, _sample_classical(max(other, 2), random))
    if random.random() < 0.5:
        generators = _create_direct_product(generators, _create_cyclic(random.choice([2, 2, 2, 4])))
    if random.random() < 0.3 and generate_elements(generators, 1000):
        return generators
    for _ in range(6):
        subgroup = [sample_element(generators, random) for _ in range(random.randint(2, 3))]
        if len(generate_elements(subgroup, tuning.MAX_ABSTRACT_GROUP_ORDER) or ()) >= size:
            return subgroup
    return None


def _sample_classical(degree: int, random: Random) -> Generators:
    """Return a group with an action whose degree divides `degree`."""
    degree = random.choice([degree, *(d for d in range(2, degree + 1) if degree % d == 0)])
    modulus = degree * random.choice([1, 1, 2])
    units = [a for a in range(1, modulus) if gcd(a, modulus) == 1]
    choices = [_create_affine(modulus, random.choice([[], [-1], random.choices(units, k=2)]))]
    if degree <= 6:
        choices.append(_create_symmetric(degree))
    if degree - 1 in _FIELD_CHARACTERISTICS:
        choices += [_create_projective_line(degree - 1)] * 2
    if degree in _FIELD_CHARACTERISTICS:
        choices.append(_create_projective_line(degree)[:3])
    for prime, dimension in ((2, 3), (2, 4), (3, 2), (3, 3), (5, 2)):
        if degree == prime**dimension:
            choices.append(_create_affine_space(prime, dimension))
        if degree * (prime - 1) + 1 == prime**dimension:
            choices.append(_create_affine_space(prime, dimension)[:-1])
    return random.choice(choices)


def iterate_coset_actions(
    generators: Generators, point_count: int, random: Random
) -> Iterator[Group]:
    """Yield random actions of a small group on `point_count` points: transitive ones, and sums.

    A transitive action by signed permutations is given by a subgroup H, whose cosets are the
    points, and a homomorphism from H to {0, 1}, which determines the flips.
    """
    parts = _list_transitive_actions(generators, point_count, random)
    sums: set[tuple[int, ...]]
    sums = {(index,) for index, part in enumerate(parts) if len(part[0]) == 2 * point_count}
    for _ in range(tuning.ACTION_SUM_SAMPLES):
        selected_indices: list[int] = []
        free_slot_count = 2 * point_count
        while free_slot_count and len(selected_indices) < tuning.MAX_POINT_ORBITS:
            eligible_indices = [
                index for index, part in enumerate(parts) if len(part[0]) <= free_slot_count
            ]
            selected_indices += random.choices(
                eligible_indices, [len(parts[index][0]) ** 2 for index in eligible_indices]
            )
            free_slot_count -= len(parts[selected_indices[-1]][0])
        if not free_slot_count:
            sums.add(tuple(sorted(selected_indices)))
    for indices in sorted(sums):
        slots = map(
            concatenate_permutations, zip(*(parts[index] for index in indices), strict=True)
        )
        yield Group(point_count, tuple(map(SignedPermutation, slots)))


def _list_transitive_actions(
    generators: Generators, point_count: int, random: Random
) -> list[Generators]:
    """Return the slots of the generators, for each action on at most `point_count` points."""
    elements = sorted(generate_elements(generators) or ())
    visited_subgroups: set[frozenset[bytes]] = set()
    parts = []
    for subgroup_generators, members in _sample_subgroups(generators, elements, random):
        if len(members) * point_count >= len(elements) and members not in visited_subgroups:
            cosets, decomposition = _decompose_into_cosets(elements, members)
            for representative in cosets:
                inverse, table = invert_permutation(representative), representative.ljust(256)
                visited_subgroups.add(
                    frozenset(
                        compose_permutations(inverse, permutation).translate(table)
                        for permutation in members
                    )
                )
            coset_maps = [
                [
                    decomposition[compose_permutations(representative, permutation)]
                    for representative in cosets
                ]
                for permutation in generators
            ]
            parts += [
                [_create_slots(coset_map, sign) for coset_map in coset_maps]
                for sign in _iterate_sign_homomorphisms(subgroup_generators)
            ]
    return parts


def _sample_subgroups(
    generators: Generators, elements: list[bytes], random: Random
) -> Iterator[tuple[Generators, frozenset[bytes]]]:
    """Yield the generators and members of the full and the trivial subgroup, then of random
    ascending chains in a point stabilizer and in the full group.
    """
    yield generators, frozenset(elements)
    yield elements[:1], frozenset(elements[:1])
    stabilizer = [permutation for permutation in elements if permutation[0] == 0]
    for pool in [stabilizer] + [elements] * tuning.SUBGROUP_CHAINS:
        subgroup_generators: Generators = []
        members = frozenset(elements[:1])
        for _ in range(tuning.SUBGROUP_CHAIN_SAMPLES):
            if (extra := sample_power(random.choice(pool), random)) not in members and (
                larger := generate_elements([*subgroup_generators, extra], len(elements) // 2)
            ):
                subgroup_generators, members = [*subgroup_generators, extra], larger
                yield subgroup_generators, members


def _decompose_into_cosets(
    elements: list[bytes], members: frozenset[bytes]
) -> tuple[list[bytes], dict[bytes, tuple[int, bytes]]]:
    """Return a representative t of each coset, and for each element ht its coset index and h."""
    representatives: list[bytes] = []
    decomposition: dict[bytes, tuple[int, bytes]] = {}
    for element in elements:
        if element not in decomposition:
            table = element.ljust(256)
            decomposition |= {
                permutation.translate(table): (len(representatives), permutation)
                for permutation in members
            }
            representatives.append(element)
    return representatives, decomposition


def _iterate_sign_homomorphisms(generators: Generators) -> Iterator[dict[bytes, int]]:
    """Yield each homomorphism to {0, 1}: signs of the generators that satisfy every relation."""
    tables = [(generator.ljust(256), 1 << index) for index, generator in enumerate(generators)]
    queue = [bytes(range(len(generators[0])))]
    # For each member, the generators that occur an odd number of times in one of its words.
    parities, relations = {queue[0]: 0}, set()
    for member in queue:
        for table, bit in tables:
            if (product := member.translate(table)) in parities:
                relations.add(parities[product] ^ parities[member] ^ bit)
            else:
                parities[product] = parities[member] ^ bit
                queue.append(product)
    for signs in range(1 << len(generators)):
        if not any((signs & relation).bit_count() & 1 for relation in relations):
            yield {member: (signs & word).bit_count() & 1 for member, word in parities.items()}


def _create_slots(coset_map: list[tuple[int, bytes]], sign: dict[bytes, int]) -> bytes:
    return bytes(
        2 * coset + (side ^ sign[member]) for coset, member in coset_map for side in (0, 1)
    )
