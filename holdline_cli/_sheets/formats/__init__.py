"""Bytes to rows of cells, and back. Nothing here knows the game."""
