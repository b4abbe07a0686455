"""The game as values: a variant, a position, a move. There is no I/O and no heavy import here."""
