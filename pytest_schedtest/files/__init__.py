"""The files that users write: YAML with line numbers, variables, and errors that say where and what."""
