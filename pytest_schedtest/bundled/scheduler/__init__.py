"""A Kubernetes scheduler with the upstream framework's extension points. Plugins import `sdk`."""
