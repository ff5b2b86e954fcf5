"""Tuning constants of the runner. None affects soundness. Each names the benchmark that set it."""

# make bench-refutation
#: The budgets of the whole formula and of each other node of the tree.
ROOT_CONFLICTS = 6_000
CUBE_CONFLICTS = 20_000
#: The levels of forks below a loaded cube, which bound a task's time and its proof's size.
FORK_DEPTH = 3
#: A larger formula forks only once in a task, since each of its conflicts takes longer.
MAX_DEEP_FORK_LITERALS = 5e5
#: What the true side of a split adds to the depth if the false side is refuted without a split.
CHAIN_FORK_DEPTH = 0.25
FAILED_LITERAL_CONFLICTS = 10
MAX_FAILED_LITERAL_PROBES = 40
BRANCHING_VARIABLE_COUNT = 64
#: Enough for the whole first generation, where one cube may hold most of the work.
SAMPLED_CUBES_PER_GENERATION = 20
#: A part of the formula is tried first only if it has at most this fraction of the literals.
MAX_PART_LITERAL_FRACTION = 0.9
MAX_ATTEMPTS_PER_CUBE = 3
LEASE_POLL_SECONDS = 0.2
#: Tasks queued beyond the free threads, so that an adaptive Dask cluster scales up.
DASK_EXTRA_TASK_COUNT = 2
DASK_CONNECT_TIMEOUT_SECONDS = 10
DASK_RESULT_POLL_SECONDS = 0.02
DASK_CANCEL_POLL_SECONDS = 1

# make bench-solvers
#: A longer proof without hints would take the checker minutes; CaDiCaL proves the formula instead.
MAX_DRUP_BYTES = 200_000
QUICK_CONFLICTS = 30_000
MAX_BOUND_PROBES = 4
MAX_BOUND_PROBE_LITERALS = 5e6
CONFLICTS_PER_CEGAR_ROUND = 50
MAX_GENERALIZED_POINTS = 10
DECLARATION_TEST_CUT_COUNT = 8
RESTRICTIONS_PER_ROUND = 12

# make bench-hunts
#: On fewer points the direct search finds a class as quickly, and on more one group takes long.
GROUP_SEARCH_POINTS = range(9, 17)
#: The group search's work on 9 points, in nominal seconds. It grows with each further point.
GROUP_SEARCH_FIRST_WORK_SECONDS = 1.0
GROUP_SEARCH_WORK_GROWTH_PER_POINT = 10
#: The work before the direct search, which finds the class of an easy question sooner.
FIRST_GROUPS_WORK_SECONDS = 0.3
GROUP_SEARCH_MAX_WORK_SECONDS = 30.0
#: A larger formula takes longer to build than the group search takes to find an easy class.
MAX_DIRECT_FIRST_LITERALS = 5e6
#: The same if tsmin < 2 vcd, where the root budget is slow and rarely decides.
MAX_DENSE_FIRST_LITERALS = 5e5
MAX_COVER_LATTICE_POINTS = 8

# make bench-commands
FIRST_PASS_SECONDS = 6.0
MAX_RECORDS_PER_PROCESS = 200
VERIFY_BATCHES_PER_JOB = 16

# Limits of `--points any` and of `cover`. No benchmark set them.
ANY_POINTS_SMALL_POINT_COUNTS = range(1, 8)
ANY_POINTS_SYMMETRIC_POINT_COUNTS = range(8, 17)
ANY_POINTS_CONFLICTS = 20_000
ANY_POINTS_GROUP_SEARCH_WORK_SECONDS = 10.0
MAX_FACTOR_COUNT = 4
MAX_FACTOR_POWER = 30
#: A construction with at most this many matrix entries is stored as an explicit witness.
MAX_EXPLICIT_LABELS = 1200
MAX_SAMPLE_ROW_PAIRS = 2_000_000

# Saving the record of a running search.
SAVE_INTERVAL_SECONDS = 5
MAX_SAVE_TIME_FRACTION = 0.05

# Minimum intervals between progress messages.
PROGRESS_INTERVAL_SECONDS = 10
BOUND_PROGRESS_INTERVAL_SECONDS = 2
