"""Starts a bundled component quickly. A test run starts hundreds, and most of that time goes to imports."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn


def launch(component: str) -> NoReturn:
    """Runs a component with the process's arguments, and exits with its status."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Finding them reads every installed package.
    gc.disable()  # Imports leave almost no garbage.
    command = import_module(f"pytest_schedtest.bundled.{component}.command")
    gc.freeze()  # Later collections skip the modules, and so does the one at exit.
    gc.enable()
    sys.exit(command.main(sys.argv[1:]))
