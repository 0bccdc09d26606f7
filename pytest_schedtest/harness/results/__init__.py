"""Examining a scenario that has ended, and deciding its verdict."""
