"""Constants that affect the size of a formula and the time to build or solve it, never soundness.

Each group names the benchmark that measures its effect.
"""

# Symmetry breaking: experiments/benchmarks/refutation.py and figure3.py.
#: The length of each lex-leader comparison.
MAX_LEX_LEADER_PAIRS = 30
#: The size of each sunflower at the start of the variable order.
SUNFLOWER_PETAL_COUNT = 4
#: The number of nested smallest subcubes, from level max vcd up.
SMALLEST_CHAIN_LENGTH = 2
#: With tsmin < 2 vcd the classes are dense, and from this many points sunflowers are faster.
MIN_SUNFLOWER_POINTS = 8
#: The level that is compared if the question has no upper bound on vcd.
DEFAULT_LEX_LEADER_LEVEL = 3
#: The implied constraints on pairs of patterns grow as 4**level, and are omitted above this level.
#: A record does not store it, so a change invalidates the formula hash of stored refutations.
MAX_PATTERN_PAIR_LEVEL = 5
#: A relaxation that allows more shattered sets usually has a model: Warmuth's class times a cube.
MAX_RELAXED_SHATTERED_SETS = 9

# Presolve and lazy clauses: experiments/benchmarks/hunts.py.
#: A batch of point sets has about this many (concept, point set) pairs.
PRESOLVE_BATCH_PAIRS = 1 << 15
#: The teaching filter is quadratic in the number of orbits, and is skipped above this count.
MAX_TEACHING_FILTER_ORBITS = 3000
#: A round of lazy clauses tries this many column orders, and takes this many sets from each.
COLUMN_ORDERS_PER_ROUND, SHATTERED_SETS_PER_ORDER = 6, 4

# Memory estimates and output: experiments/benchmarks/commands.py.
#: The copies of a literal in the encoder, the solver and the checker, together.
BYTES_PER_LITERAL = 130
#: The orbit tables of a level.
BYTES_PER_SUBCUBE = 32
#: Above this estimate, the choice of an encoding depends on memory alone.
MAX_PREFERRED_FORMULA_BYTES = 2**32
#: The DIMACS writer formats this many literals at a time.
EXPORT_CHUNK_LITERALS = 1 << 18

# Selection of an encoding: experiments/benchmarks/figure3.py and solvers.py.
#: Up to here the lattice is built in milliseconds, and refutes fastest.
MAX_SMALL_LATTICE_POINTS = 8
#: The lattice is preferred to a formula that is up to this many times smaller.
LATTICE_PREFERENCE_FACTOR = 10
#: In a matrix, an upper bound that needs more literals is added lazily.
MAX_EAGER_LITERALS = 4e7
#: The literals of all optional constraints together. Lazy clauses replace those that do not fit.
MAX_OPTIONAL_LITERALS = 5e6
#: A cut covers as many images of its class as fit.
MAX_LITERALS_PER_CUT = 1 << 15
