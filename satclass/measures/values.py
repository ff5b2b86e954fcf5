"""A function for each measure that returns only its value. `measure` adds the certificate."""

from typing import Any

from satclass.measures.api import measure


def vcd(concepts: Any) -> int:
    """Compute the VC dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum number of points on which every pattern occurs.

    Raises:
        BadInput: `concepts` is not a class.

    >>> vcd(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "vcd").lower


def dual_vcd(concepts: Any) -> int:
    """Compute the dual VC dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The VC dimension of the transposed matrix.

    Raises:
        BadInput: `concepts` is not a class.

    >>> dual_vcd(["000", "100", "010", "001"])
    1
    """
    return measure(concepts, "dual-vcd").lower


def patterns(concepts: Any, size: int) -> int:
    """Compute the growth function.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        size: the number of points.

    Returns:
        The maximum number of patterns that occur on `size` points.

    Raises:
        BadInput: `concepts` or `size` is invalid.

    >>> patterns(["000", "100", "010", "001"], 2)
    3
    """
    return measure(concepts, f"patterns-{size}").lower


def tsmin(concepts: Any) -> int:
    """Compute the minimum teaching set size.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The minimum number of labelled points with which exactly one concept is consistent.

    Raises:
        BadInput: `concepts` is not a class.

    >>> tsmin(["000", "100", "010", "001"])
    1
    """
    return measure(concepts, "tsmin").lower


def td(concepts: Any) -> int:
    """Compute the teaching dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum, over the concepts, of the size of a smallest teaching set.

    Raises:
        BadInput: `concepts` is not a class.

    >>> td(["000", "100", "010", "001"])
    3
    """
    return measure(concepts, "td").lower


def rtd(concepts: Any) -> int:
    """Compute the recursive teaching dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum tsmin of any subclass.

    Raises:
        BadInput: `concepts` is not a class.

    >>> rtd(["000", "100", "010", "001"])
    1
    """
    return measure(concepts, "rtd").lower


def nctd(concepts: Any) -> int:
    """Compute the no-clash teaching dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The minimum k for which each concept can be assigned k points so that no two concepts are
        consistent with each other's labelled points.

    Raises:
        BadInput: `concepts` is not a class.

    >>> nctd(["000", "100", "010", "001"])
    1
    """
    return measure(concepts, "nctd").lower


def ldim(concepts: Any) -> int:
    """Compute the Littlestone dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum depth of a complete binary tree of points with a concept for every path.

    Raises:
        BadInput: `concepts` is not a class.

    >>> ldim(["000", "100", "010", "001"])
    1
    """
    return measure(concepts, "ldim").lower


def edim(concepts: Any, base: str | None = None, **scaling: Any) -> int:
    """Compute the eluder dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        base: "zeros", "ones" or a row of bits; None for the maximum over the concepts as bases.
        **scaling: `scale` and `exact_scale`, as in `measure`.

    Returns:
        The maximum length of a sequence of points such that, for each point, some concept differs
        from the base on it and on no earlier point.

    Raises:
        BadInput: `concepts`, `base` or `scale` is invalid.

    >>> edim(["100", "010", "001"]), edim(["100", "010", "001"], "zeros")
    (2, 3)
    """
    return _compute_at_base("edim", concepts, base, scaling)


def sdim(concepts: Any, base: str | None = None, **scaling: Any) -> int:
    """Compute the star number.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        base: "zeros", "ones" or a row of bits; None for the maximum over the concepts as bases.
        **scaling: `scale` and `exact_scale`, as in `measure`.

    Returns:
        The maximum size of a set of points such that, for each point, some concept differs from
        the base on it and on no other point of the set.

    Raises:
        BadInput: `concepts`, `base` or `scale` is invalid.

    >>> sdim(["100", "010", "001"], "zeros")
    3
    """
    return _compute_at_base("sdim", concepts, base, scaling)


def tdim(concepts: Any, base: str | None = None, **scaling: Any) -> int:
    """Compute the threshold dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.
        base: "zeros", "ones" or a row of bits; None for the maximum over the concepts as bases.
        **scaling: `scale` and `exact_scale`, as in `measure`.

    Returns:
        The maximum length of a sequence of points such that, for each point, some concept differs
        from the base on exactly that point and the later ones.

    Raises:
        BadInput: `concepts`, `base` or `scale` is invalid.

    >>> tdim(["001", "011", "111"], "zeros")
    3
    """
    return _compute_at_base("tdim", concepts, base, scaling)


def _compute_at_base(name: str, concepts: Any, base: str | None, scaling: dict[str, Any]) -> int:
    # The explicit None refuses a caller's timeout, which could turn the value into a bound.
    return measure(concepts, name if base is None else f"{name}@{base}", None, **scaling).lower


def lsc(concepts: Any) -> int:
    """Compute the size of a smallest labelled sample compression scheme.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The least k such that at most k examples of any realizable sample, with no side
        information, decode to a labelling that fits the sample.

    Raises:
        BadInput: `concepts` is not a class.

    >>> lsc(["000", "011", "101", "110"])
    1
    """
    return measure(concepts, "lsc").lower


def usc(concepts: Any) -> int:
    """Compute the size of a smallest unlabelled sample compression scheme.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The least k such that at most k points of any realizable sample, without their labels,
        decode to a labelling that fits the sample.

    Raises:
        BadInput: `concepts` is not a class.

    >>> usc(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "usc").lower


def hollow_star(concepts: Any) -> int:
    """Compute the hollow star number, also called co-VC dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum size of an unrealizable sample that is realizable after flipping any one
        label; 0 if there is none.

    Raises:
        BadInput: `concepts` is not a class.

    >>> hollow_star(["000", "011", "101", "110"])
    3
    """
    return measure(concepts, "hollow-star").lower


def min_sdim(concepts: Any) -> int:
    """Compute the minimum star number.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The least star number over all bases, in the class or not.

    Raises:
        BadInput: `concepts` is not a class.

    >>> min_sdim(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "min-sdim").lower


def xtd(concepts: Any) -> int:
    """Compute the extended teaching dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum, over all labellings, of the points needed to leave at most one consistent
        concept.

    Raises:
        BadInput: `concepts` is not a class.

    >>> xtd(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "xtd").lower


def mq(concepts: Any) -> int:
    """Compute the membership query complexity.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The least depth of a decision tree of points that identifies the concept.

    Raises:
        BadInput: `concepts` is not a class.

    >>> mq(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "mq").lower


def sdl(concepts: Any) -> int:
    """Compute the self-directed learning complexity.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The worst-case mistakes of the best learner that chooses which point to predict next.

    Raises:
        BadInput: `concepts` is not a class.

    >>> sdl(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "sdl").lower


def positive_nctd(concepts: Any) -> int:
    """Compute the no-clash teaching dimension with positive examples only.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        As `nctd`, where each concept is assigned only points that it labels 1.

    Raises:
        BadInput: `concepts` is not a class.

    >>> positive_nctd(["000", "011", "101", "110"])
    1
    """
    return measure(concepts, "positive-nctd").lower


def projected_rtd(concepts: Any) -> int:
    """Compute the projected recursive teaching dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum rtd of a restriction to some of the points.

    Raises:
        BadInput: `concepts` is not a class.

    >>> projected_rtd(["000", "011", "101", "110"])
    2
    """
    return measure(concepts, "projected-rtd").lower


def strong_vcd(concepts: Any) -> int:
    """Compute the strong VC dimension.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The dimension of the largest subcube inside the class.

    Raises:
        BadInput: `concepts` is not a class.

    >>> strong_vcd(["000", "100", "010", "110", "001"])
    2
    """
    return measure(concepts, "strong-vcd").lower


def max_degree(concepts: Any) -> int:
    """Compute the maximum degree of the one-inclusion graph.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum number of concepts that differ from one concept on exactly one point.

    Raises:
        BadInput: `concepts` is not a class.

    >>> max_degree(["000", "100", "010", "110", "001"])
    3
    """
    return measure(concepts, "max-degree").lower


def min_degree(concepts: Any) -> int:
    """Compute the minimum degree of the one-inclusion graph.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The minimum number of concepts that differ from one concept on exactly one point.

    Raises:
        BadInput: `concepts` is not a class.

    >>> min_degree(["000", "100", "010", "110", "001"])
    1
    """
    return measure(concepts, "min-degree").lower


def degeneracy(concepts: Any) -> int:
    """Compute the degeneracy of the one-inclusion graph.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The maximum min-degree of any subclass.

    Raises:
        BadInput: `concepts` is not a class.

    >>> degeneracy(["000", "100", "010", "110", "001"])
    2
    """
    return measure(concepts, "degeneracy").lower


def corners(concepts: Any) -> int:
    """Compute the number of corners.

    Args:
        concepts: a ConceptClass, or anything that converts to one, such as a list of bit strings.

    Returns:
        The number of concepts that lie in exactly one maximal subcube of the class.

    Raises:
        BadInput: `concepts` is not a class.

    >>> corners(["000", "011", "101", "110"])
    4
    """
    return measure(concepts, "corners").lower
