"""`python launch_mutant.py NAME FILE ARGUMENTS...` runs the bundled scheduler with one defect.

The scheduler survives an exception in a plugin, so a broken patch could pass for the defect that was meant.
Each such exception is written to FILE.
"""

import logging
import sys

from mutation import load_mutants

from pytest_schedtest.bundled.scheduler.command import main

if __name__ == "__main__":
    name, file, *arguments = sys.argv[1:]
    tracebacks = logging.FileHandler(file, encoding="utf-8", delay=True)
    tracebacks.addFilter(lambda record: bool(record.exc_info))
    logging.getLogger("pytest_schedtest").addHandler(tracebacks)
    load_mutants()[name].apply()
    sys.exit(main(arguments))
