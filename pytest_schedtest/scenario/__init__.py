"""Reads scenario files, and checks them without a cluster."""
