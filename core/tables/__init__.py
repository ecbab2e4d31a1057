"""Typed columns, views of their rows, and a table with a target. No file is involved."""
