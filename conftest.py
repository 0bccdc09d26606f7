"""Lets the project's tests run pytest itself. The schedtest plugin comes from its entry point."""

pytest_plugins = ["pytester"]
