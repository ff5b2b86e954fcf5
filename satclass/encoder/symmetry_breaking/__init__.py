"""Lex-leader symmetry breaking. See encodings/symmetry.md."""
