"""A reader for each format offers tables of cells, and `decision` picks how to read them."""
