"""Exhaustive generation of small classes, one of each type. See encodings/census.md."""
