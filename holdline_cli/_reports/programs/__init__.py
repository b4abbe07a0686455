"""Trials of another person's program: of its rules, and of its play."""
