"""Searches for scheduler bugs that no scenario describes."""
