"""Detecting which cells hold the games. Nothing here knows a format."""
