"""The running cluster: reading it, writing to it, and undoing the writes."""
