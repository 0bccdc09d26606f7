"""Writes a run's results as JSON, Markdown and HTML, and compares and merges reports."""
