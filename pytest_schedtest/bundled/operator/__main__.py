"""`python -m pytest_schedtest.bundled.operator`, which `schedtest operator` runs."""

from pytest_schedtest.bundled.launch import launch

launch("operator")
