"""`python launch_mutant.py MODULE NAME FILE ARGUMENTS...` runs a bundled component with one defect.

A component survives most exceptions, so a broken patch could pass for the defect that was meant.
Each such exception is written to FILE.
"""

import logging
import sys
from importlib import import_module

import gang_plugin
from mutation import load_mutants

if __name__ == "__main__":
    module, name, file, *arguments = sys.argv[1:]
    tracebacks = logging.FileHandler(file, encoding="utf-8", delay=True)
    tracebacks.addFilter(lambda record: bool(record.exc_info))
    logging.getLogger("pytest_schedtest").addHandler(tracebacks)
    gang_plugin.register()
    mutant = load_mutants(module)[name]
    mutant.apply()
    sys.exit(import_module(f"pytest_schedtest.bundled.{mutant.component}.command").main(arguments))
