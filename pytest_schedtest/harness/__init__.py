"""Runs scenarios against a target. docs/design.md shows how the sub-packages work together."""
