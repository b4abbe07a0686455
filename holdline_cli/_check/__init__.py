"""Checking a table or a proof for logic. A fault is raised as an error."""
