"""The Kubernetes API on plain dicts: a client, informers, quantities, selectors and pod requests."""
