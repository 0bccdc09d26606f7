"""The `schedtest` object: verbs, conditions, invariants, catching up, permit drivers and verdicts."""
