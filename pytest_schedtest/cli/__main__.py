"""`python -m pytest_schedtest.cli`."""

from pytest_schedtest.cli import main

main()
