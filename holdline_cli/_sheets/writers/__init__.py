"""One writer for each format. Each takes a sheet and a binary stream."""
