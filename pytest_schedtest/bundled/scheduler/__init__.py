"""A Kubernetes scheduler with the extension points of the Scheduling Framework. Plugins import `sdk`."""
