"""Scenario files: reading them, checking them without a cluster, and running their steps."""
