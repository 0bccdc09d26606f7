"""`python -m pytest_schedtest.bundled.descheduler`, which `schedtest descheduler` runs."""

from pytest_schedtest.bundled.launch import launch

launch("descheduler")
