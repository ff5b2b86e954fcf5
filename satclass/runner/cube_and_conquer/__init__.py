"""Splitting a hard formula into cubes. See encodings/splitting.md."""
