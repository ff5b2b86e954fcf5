"""Subcubes, signed permutations, groups and their orbits."""
