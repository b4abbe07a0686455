"""Users' sheets: reading a file, detecting which cells hold the games, and writing rows."""
