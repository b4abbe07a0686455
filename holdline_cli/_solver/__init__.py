"""The core: typed answers about a position, from a table, a proof or a search."""
