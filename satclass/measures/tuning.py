"""Constants that affect the speed of measures and the width of bounds, never their soundness."""

# Timeouts: `anytime`.
#: How long a child may run past its deadline, to check the final certificate.
GRACE_SECONDS = 0.4
#: An input of at most this many cells is first tried without a child process, for this long.
MAX_INLINE_CELLS, MAX_INLINE_REAL_CELLS, INLINE_SECONDS = 5000, 200, 0.05
#: The interpreted steps that a kernel takes in about INLINE_SECONDS.
INLINE_STEPS = 400_000
#: A step limit of about 10 ms. A step is one of an interpreted kernel; other work is converted.
QUICK_CHECK_STEPS = 25_000
STEPS_PER_DEADLINE_CHECK, STEPS_PER_PROPAGATION, SUBCUBES_PER_STEP = 50, 2, 50
#: Checkpoints may take this long, plus this fraction of the elapsed time.
CHECKPOINT_FREE_SECONDS, CHECKPOINT_TIME_FRACTION = 0.02, 0.1
#: A supervisor cannot kill its child while it imports numba, which takes less than this under load.
MAX_NUMBA_IMPORT_SECONDS = 6
#: Measures that share a timeout first get this long each, so that only the slow ones divide it.
PROBE_SECONDS = 0.1
#: The part of a timeout reserved for lowering the upper bound, if the value is not found.
UPPER_BOUND_TIME_FRACTION = 0.25

# Interpreted or compiled kernels: `make bench-measures` and `make bench-real`.
#: Once numba is imported, loading a kernel is about this many times faster.
IMPORTED_NUMBA_SPEEDUP = 8
#: The steps that a process interprets of each kernel: about as long as importing numba takes.
MAX_INTERPRETED_STEPS = 4_000_000
#: On a class of at most this many cells, a later measure gets this long to ask for its kernel.
MAX_PRECOMPILATION_CELLS, PRECOMPILATION_SEARCH_SECONDS = 2**24, 2
#: A compiled search starts threads only after this many steps.
SINGLE_THREAD_STEPS = 1_000_000
#: The corresponding limits for the real-valued kernel.
MAX_INTERPRETED_SECONDS, MAX_INTERPRETED_CELLS = 0.7, 2000

# Real-valued sequences: `make bench-real`.
#: Compiled loops are fastest over a multiple of this many functions.
SIMD_LANE_COUNT = 32
THRESHOLD_CACHE_ENTRIES = 8192
#: The arithmetic operations between two deadline checks.
OPERATIONS_PER_SLICE = 10**8
#: Ordering more points than a threshold has takes time exponential in this excess.
MAX_THRESHOLD_EXCESS_POINTS = 4

# Binary measures: `make bench-measures`.
#: Automorphisms are computed for a matrix within these limits, once a search has taken this long.
#: They prune only branches that would fail, so the time does not affect the witness.
SMALL_SYMMETRY_POINTS, SMALL_SYMMETRY_CELLS, SYMMETRY_DELAY_SECONDS = 300, 300_000, 0.004
#: A larger matrix waits this many times as long, and once more for each such number of cells.
LARGE_SYMMETRY_DELAY_RATIO, CELLS_PER_DELAY = 250, 200_000
#: Row orbits wait this much longer, because most teaching searches are short.
ROW_SYMMETRY_EXTRA_DELAY_SECONDS = 0.05
#: BLISS gets a matrix up to this many ones, and this size of its longest list of generators.
MAX_EXACT_SYMMETRY_ONES, MAX_EXACT_SYMMETRY_CELLS = 600_000, 2**22
#: Otherwise it gets the co-occurrences of the points, within these limits.
MAX_COOCCURRENCE_POINTS, MAX_COOCCURRENCE_POINTS_PER_ROW = 4096, 0.25
#: Automorphisms of the co-occurrences: the random ones tried, the number of them that suffices if
#: they preserve the matrix, and otherwise the limit on those together with BLISS's generators.
MAX_RANDOM_PRODUCTS, RANDOM_AUTOMORPHISM_COUNT, MAX_VERIFIED_AUTOMORPHISMS = 200, 6, 40
#: The search for patterns screens its candidates if a column has this many 64-bit words.
MIN_SCREENED_WORDS = 64
#: The first points of the sparse search for shattered sets are divided into this many tasks.
#: One in so many is tried before the cost of the others decides whether to compile.
SPARSE_SHATTERING_TASKS, SPARSE_EARLY_TASK_RATIO = 1024, 32
#: The sparse search for a teaching set adds the nearest one of every so many consistent rows.
SCANNED_ROWS_PER_CONFLICT = 16
#: It starts with rows from this many of the concept's rarest points.
FIRST_CONFLICT_COLUMNS = 8
#: The largest matrix whose rank modulo 2 is computed as an upper bound.
MAX_BINARY_RANK_CELLS = 2**21
#: Narrower classes are faster to measure than to factorize, and larger ones are slow to factorize.
MIN_FACTORIZATION_POINTS, MAX_FACTORIZATION_POINTS, MAX_FACTORIZATION_CELLS = 11, 1024, 2**26
#: The subcube DP takes time 3^points and a search about rows^2. The DP is used up to the first
#: number of points always, and up to the others if 3^points <= ratio * rows^2.
SMALL_DP_POINTS, MAX_PATTERN_DP_POINTS, MAX_TEACHING_DP_POINTS = 8, 20, 16
PATTERN_DP_COST_RATIO, TEACHING_DP_COST_RATIO = 60, 100
#: The teaching ratio is divided by this for each point beyond the given number, because the DP's
#: arrays then exceed the processor's cache.
TEACHING_DP_CACHED_POINTS, TEACHING_DP_RATIO_DECAY = 13, 3
#: The pattern DP recurses on more points than this, which bounds its memory.
MAX_DP_BLOCK_POINTS = 11
#: Up to this many rows over all projections, enumerating them takes a few hundredths of a second.
MAX_PROJECTION_ROWS = 100_000
#: An eluder test reads all rows again for each base, at about this many rows per step.
ELUDER_ROWS_PER_STEP = 16
ELUDER_CACHE_BYTES = 2**27
LITTLESTONE_CACHE_BYTES = 2**28
TEACHING_STEPS_PER_BATCH = 1_000_000
#: Checking a teaching set for each concept takes time quadratic in their number.
MAX_TEACHING_CERTIFICATE_ROWS = 100_000
#: The work that Glucose does between two deadline checks.
CONFLICTS_PER_SLICE, PROPAGATIONS_PER_SLICE = 2000, 200_000
#: nctd adds at most this many violated clauses for each concept in one refinement.
MAX_CLASHES_PER_CONCEPT = 4
#: On more points one slice can take seconds, so Glucose runs in a child process.
MAX_SLICED_POINTS = 500
MAX_CP_SAT_LITERALS = 2**22
#: Glucose runs alone for about 0.2 s. Then it races CP-SAT, with work compared at this rate.
GLUCOSE_ONLY_PROPAGATIONS, PROPAGATIONS_PER_DETERMINISTIC_SECOND = 200_000, 1_000_000
#: Before that race, nctd tries teachers that are invariant under some of the sampled subgroups.
SAMPLED_SUBGROUP_COUNT, MAX_TRIED_SUBGROUPS, PROPAGATIONS_PER_SUBGROUP = 40, 12, 150_000

# Bounds on edim, sdim and tdim of large tables: `make bench-measures`.
#: With this many rows and columns, heuristics run after this many steps of the exact search.
MIN_HEURISTIC_SIDE, STEPS_BEFORE_HEURISTICS = 28, 400_000
#: The beam search's width, and its multiplications and array entries over all steps.
MAX_BEAM_WIDTH, MAX_BEAM_OPERATIONS, MAX_BEAM_ENTRIES = 2000, 10**10, 10**7
#: The tabu search and the linear program each update every one of the matrix in each iteration.
MAX_STAR_HEURISTIC_ONES, MAX_STAR_CELL_UPDATES, MAX_LP_CELL_UPDATES = 200_000, 10**8, 10**7
MAX_LP_ITERATIONS, TABU_MOVES = 500, (5, 15)
#: The tabu search ends after this much work without progress.
IDLE_MOVES_PER_POINT, MAX_IDLE_CELL_UPDATES = 25, 10**7
#: The parts of an eluder sequence's points on which rectangles are sought, in this order.
RECTANGLE_POINT_FRACTIONS = 0.35, 0.5
#: The exact search gets this part of a timeout, and then rectangles up to this part of the rest.
TIME_FRACTION_BEFORE_RECTANGLES, RECTANGLE_TIME_FRACTION = 0.25, 0.8
#: The limit on a star search's bit sets of private rows.
MAX_PRIVATE_ROW_BITS = 2**26

# Ranks: limits on work, which affect how tight an interval is.
#: The default timeouts of the searches for a factorisation and for an embedding.
SIGN_RANK_SECONDS, SIGMA_RANK_SECONDS = 5, 10
#: The checker's elimination takes about a second at this rank.
MAX_CHECKED_RANK = 200
#: Beyond these, the spectrum or the polynomials' coefficients take too long to compute.
MAX_SPECTRAL_OPERATIONS, MAX_POLYNOMIAL_DEGREE = 2**31, 64
MAX_DESCENT_STEPS = 1500
SIGN_THRESHOLD_COUNT = 3
MAX_PROJECTION_STEPS, MAX_BALANCING_STEPS = 1500, 200
#: Corrections of an embedding that depend on each other would otherwise grow without bound.
MAX_CORRECTION_BITS = 400

# Sample compression, decision trees and projected-rtd: `make bench-further_measures`.
#: One refinement of a compression scheme adds clauses for at most this many samples.
MAX_SAMPLES_PER_REFINEMENT = 200
#: A scheme with more keys gets no certificate.
MAX_SCHEME_KEYS = 200_000
#: The memory for the subclasses on which a decision tree was refuted.
TREE_CACHE_BYTES = 2**28
#: On more points, projected-rtd tries the bound min-sdim before it enumerates restrictions.
MAX_ENUMERATED_RESTRICTION_POINTS = 12
