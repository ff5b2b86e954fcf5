"""Parsers of class files. Text is tokenized into a `Grid`, which is then converted to a matrix."""

#: The values of `--from`: interpretations that cannot be detected from the file.
FORMS = {
    "sets": "each concept lists its points",
    "edges": "a graph, for its open neighbourhoods",
    "closed-edges": "a graph, for its closed neighbourhoods",
    "ints": "each concept is a number, with point 1 as its highest bit",
    "bits": "each word is a concept",
    "matrix": "each row is a concept",
}
GRAPH_FORMS = ("edges", "closed-edges")
