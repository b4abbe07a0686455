"""Boards and charts, as text and as pictures."""
