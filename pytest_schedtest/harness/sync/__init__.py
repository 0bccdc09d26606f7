"""Waits until the components have seen a scenario's changes, so that no race decides a verdict."""
