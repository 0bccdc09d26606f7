"""Evaluating a scenario's conditions, and the invariants that hold in every scenario."""
