"""`python launch_mutant.py MODULE NAME FILE ARGUMENTS...` runs a bundled component with one defect.

A component logs most exceptions and continues, so a broken patch could be mistaken for the intended defect.
Each logged exception is therefore also written to FILE.
"""

import logging
import sys
from importlib import import_module

from mutation import load_mutants

if __name__ == "__main__":
    module, name, file, *arguments = sys.argv[1:]
    tracebacks = logging.FileHandler(file, encoding="utf-8", delay=True)
    tracebacks.addFilter(lambda record: bool(record.exc_info))
    logging.getLogger("pytest_schedtest").addHandler(tracebacks)
    mutant = load_mutants(module)[name]
    mutant.apply()
    sys.exit(import_module(f"pytest_schedtest.bundled.{mutant.component}.command").main(arguments))
