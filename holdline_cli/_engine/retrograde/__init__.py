"""The engine that solves a whole game: it finds every class, and then gives each its value."""
