"""Sheets: files of paths in, and rows out."""
