"""Size limits of this package. They bound memory and time, and never change a result."""

#: The edges of the graph that BLISS receives; each is a Python tuple of about 100 bytes.
MAX_GRAPH_EDGES = 5_000_000
#: The signed points of a `Group` must fit in a byte.
MAX_GROUP_POINTS = 128
#: `sample_and_delete` takes cubic time.
MAX_SAMPLED_POINTS = 2048
#: The rounds in which `random` samples concepts before it reports too few distinct ones.
MAX_SAMPLING_ROUNDS = 50
#: The exact fractions that a real-valued family may compute.
MAX_REAL_CELLS = 10**6
#: The concepts of a family that is enumerated one concept at a time, in the interpreter.
MAX_ENUMERATED_CONCEPTS = 2**20
#: Cover's bound times the number of points: `halfspaces` computes a determinant for each label.
MAX_HALFSPACE_LABELS = 2**26
#: The concepts times the dimension: `boxes` visits each concept twice for each axis.
MAX_BOX_STEPS = 2**22
#: 7 variables have more than 3 million 1-decision lists.
MAX_DECISION_LIST_VARIABLES = 6
#: 5 variables have more than 2^20 2-decision lists.
MAX_WIDE_DECISION_LIST_VARIABLES = 4
