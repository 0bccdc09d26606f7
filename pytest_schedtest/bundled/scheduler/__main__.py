"""`python -m pytest_schedtest.bundled.scheduler`, which `schedtest scheduler` runs."""

from pytest_schedtest.bundled.launch import launch

launch("scheduler")
