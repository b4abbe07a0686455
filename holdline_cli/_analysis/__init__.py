"""The questions. They do not care whether a table, a proof or a search answers."""
