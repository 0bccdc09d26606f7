"""`python -m pytest_schedtest.bundled.scheduler`, which `schedtest scheduler` runs."""

import sys

from pytest_schedtest.bundled.scheduler.command import main

sys.exit(main(sys.argv[1:]))
