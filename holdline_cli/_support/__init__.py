"""What every layer needs and that knows nothing of the game: errors, rows, files, progress."""
