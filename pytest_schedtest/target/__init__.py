"""Loads target files, which describe what is tested, and launches their components."""
