"""A reader for each format offers tables of cells, and `weighing` picks how to read them."""
