"""A question asked of each row of a sheet."""
