"""`python launch_mutant.py MODULE NAME FILE ARGUMENTS...` runs a bundled component with one defect.

A component logs most exceptions and continues, so a broken patch could be mistaken for the intended defect.
Each logged exception is therefore also written to FILE.
"""

import gc
import logging
import sys

from mutation import load_mutants

from pytest_schedtest.bundled.launch import launch

if __name__ == "__main__":
    module, name, file = sys.argv[1:4]
    tracebacks = logging.FileHandler(file, encoding="utf-8", delay=True)
    tracebacks.addFilter(lambda record: bool(record.exc_info))
    logging.getLogger("pytest_schedtest").addHandler(tracebacks)
    gc.disable()  # `launch` enables it again, after the imports.
    mutant = load_mutants(module)[name]
    mutant.apply()
    del sys.argv[1:4]
    launch(mutant.component)
