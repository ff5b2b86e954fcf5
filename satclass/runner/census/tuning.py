"""Tuning constants of the census. None affects soundness. `make bench-census` set them."""

#: A census with a larger estimate is refused. A type takes 12 bytes.
MAX_TYPE_COUNT = 50_000_000
MAX_NOMINAL_SECONDS = 1800
#: The most classes in the record of `search --all`.
MAX_LISTED_CLASSES = 100_000

#: Nominal costs in nanoseconds: of generating a type, for each group element and in addition; of
#: testing an extension, apart from its kernels; and of a measure that has no kernel.
GROUP_ELEMENT_NANOSECONDS = 1
TYPE_NANOSECONDS = 200
EXTENSION_NANOSECONDS = 40
INTERPRETED_NANOSECONDS = 1_000_000
#: A measure is bounded through related ones first, if they are this many times cheaper.
MIN_BOUND_SPEEDUP = 30
ESTIMATE_SAMPLE_SIZE = 128

PARENTS_PER_BATCH = 16_384
CLASSES_PER_BATCH = 65_536
#: Smaller, so that a search stops calling a slow function soon after it finds a class.
CLASSES_PER_INTERPRETED_BATCH = 1024

#: The point counts on which `search` may select the census.
AUTOMATIC_POINT_COUNTS = range(4, 6)
MAX_AUTOMATIC_INTERPRETED_TYPES = 2_000_000
#: The solver's budget before the census takes over. The larger one applies where a counterexample
#: excludes many classes, and the census would call an interpreted function on each.
PROBE_CONFLICTS = 5_000
MONOTONE_PROBE_CONFLICTS = 50_000
#: `--all` counts by census after the solver has listed this many classes.
PROBE_CLASS_COUNT = 50
#: A list of at most this length is left to the solver, which gives a proof.
MAX_PROVED_CLASS_COUNT = 500
