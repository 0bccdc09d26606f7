"""`python -m pytest_schedtest.cli`."""

import sys

from pytest_schedtest.cli import main

sys.exit(main())
