"""Compiled solving and proving. Importing a module of this package loads Numba."""
