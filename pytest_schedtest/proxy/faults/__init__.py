"""Describes the faults that a scenario injects, and the requests that each one applies to."""
