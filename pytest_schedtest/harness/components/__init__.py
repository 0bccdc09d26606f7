"""The target under test: installing it, and starting and stopping its processes."""
