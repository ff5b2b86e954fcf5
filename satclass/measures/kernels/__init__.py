"""The inner searches, each written once and run either interpreted or compiled.

A kernel loops over the words of its bit sets. Small searches are interpreted, with lists for arrays
and one unbounded Python integer for a whole set. Once a kernel has exceeded its step budget, numba
compiles the same code for 64-bit words, and long searches then use all cores.
"""
