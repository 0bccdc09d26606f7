"""Reads the files that users write: YAML with line numbers, variables, and errors that name a line."""
