"""Performing the steps of one scenario, and cleaning up after it."""
