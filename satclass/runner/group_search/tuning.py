"""Constants that affect the speed of the group search, never the soundness of a result.

`python -m experiments.benchmarks.hunts` is the benchmark for all of them. A *work second* is
computed from counters, never from a clock, and approximates a second of processor time.
"""

# The work model. The benchmark prints the ratio of processor seconds to work seconds.
TASK_WORK_SECONDS = 0.01
GENERATION_WORK_SECONDS_PER_POINT = 0.045
LOCAL_SEARCH_WORK_SECONDS = 0.5
#: Backtracking: per call, per concept of the cube, per candidate concept, and per kernel step.
BACKTRACKING_WORK_SECONDS = (1.8e-3, 3e-8, 2e-7, 2.4e-9)
#: SAT: per call, per concept of the cube, per pair of orbits, per literal, and per conflict.
SOLVER_WORK_SECONDS = (5.5e-3, 3e-7, 5e-7, 3e-7, 5e-5)
#: Presolve compares pairs only among about this many orbits.
MAX_CHARGED_PAIR_ORBITS = 1000

# Scheduling.
#: A task solves groups until it has done this much work; a fork costs more than most groups.
BATCH_WORK_SECONDS = 0.2
MAX_COMPILED_BATCH_GROUPS, MAX_INTERPRETED_BATCH_GROUPS = 200, 16
#: The work after which a group is undecided at budget level 0.
FIRST_LEVEL_WORK_SECONDS = 0.01
#: The work for generating groups, relative to budget level 0. Each level gets half of the previous.
GENERATION_WORK_FRACTION = 0.25
#: The number of pending tasks starts at the minimum and grows by one per interval of work.
MIN_PENDING_TASKS, MAX_PENDING_TASKS, PENDING_TASK_INTERVAL_WORK_SECONDS = 2, 128, 2.0
#: The kernels are never loaded up to the first point count, and at once above the second.
MAX_INTERPRETED_POINTS, MAX_DEFERRED_COMPILATION_POINTS = 7, 14
#: Between these, they are loaded after this much work.
COMPILATION_DELAY_WORK_SECONDS = 2.0
#: The number of batches over which the yield ratio of a source is averaged.
YIELD_WINDOW_BATCHES = 8

# Budgets for one group at level 0. Conflicts and steps grow by BUDGET_GROWTH_FACTOR per level.
BUDGET_LEVEL_COUNT, BUDGET_GROWTH_FACTOR = 6, 8
FIRST_LEVEL_CONFLICTS, FIRST_LEVEL_STEPS = 500, 4_000_000
FIRST_LEVEL_ORBITS, ORBIT_GROWTH_FACTOR = 8000, 3
FIRST_LEVEL_LITERALS, LITERAL_GROWTH_FACTOR, MAX_LITERALS = 1e6, 4, 1.5e7
#: From this level on, a solver follows backtracking if at most this many orbits remain.
MIN_SOLVER_FALLBACK_LEVEL, MAX_SOLVER_FALLBACK_ORBITS = 2, 150
MAX_ANTIPODAL_CENTERS = 64

# Kernels.
FIRST_ORBIT_STEPS, MAX_DEPTH_ORBITS, MAX_COMPARED_TEACHING_SETS = 1 << 20, 250, 12
MAX_FILTERED_CONCEPTS, MAX_FILTERED_WORDS = 1 << 24, 1 << 25

# Generating groups.
CLASSICAL_GROUPS_PER_BATCH, SOLVABLE_CHAINS_PER_BATCH = 24, 8
GAP_TRANSITIVE_GROUPS_PER_BATCH, GAP_SMALL_GROUPS_PER_BATCH = 60, 40
#: A source is exhausted after this many consecutive batches without a new group.
MAX_EMPTY_BUILTIN_BATCHES, MAX_EMPTY_GAP_BATCHES = 8, 3
MAX_ABSTRACT_GROUP_ORDER, MAX_EXTENDED_GROUP_ORDER, MAX_POINT_ORBITS = 7000, 400, 4
SUBGROUP_CHAINS, SUBGROUP_CHAIN_SAMPLES, ACTION_SUM_SAMPLES = 10, 8, 24

# Overgroups of a prescribed group.
NORMALIZER_SAMPLES, MAX_OVERGROUPS, OVERGROUP_BUDGET_LEVELS = 40, 16, (1, 1)
#: Below this range the prescribed group takes milliseconds; above it no orbit table fits in memory.
OVERGROUP_POINTS = range(8, 29)

# Local search around a witness.
SUBGROUP_SAMPLES, MAX_LOCAL_SEARCH_GROUPS, LOCAL_SEARCH_BUDGET_LEVEL = 60, 4, 1
#: Subtracted from the rank of the subgroups of a witness's automorphism group.
SUBGROUP_RANK_BONUS = 4

# Orbit representatives, in the first round.
REPRESENTATIVE_CONFLICTS, REPRESENTATIVE_ORBITS, TEACHING_SETS_PER_REFINEMENT = 4000, 2, 16
