"""Which cells hold the games. Nothing here knows a format."""
