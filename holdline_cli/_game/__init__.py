"""Rules, positions, classes and notation, with no I/O and no heavy import."""
