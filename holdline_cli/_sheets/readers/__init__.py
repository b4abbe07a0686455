"""One reader for each format, and what they share: finding the header and the paths."""
