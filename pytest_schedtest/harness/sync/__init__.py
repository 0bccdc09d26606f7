"""Keeping a scenario and its components in step, so that no race decides a verdict."""
