"""The Kubernetes API over plain dicts: client, informer, quantities, selectors and pod arithmetic."""
