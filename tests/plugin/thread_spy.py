"""A plugin for inner runs. It writes to `shared.txt` each use of process-wide state off pytest's thread."""

import os
import sys
import threading
import traceback
import warnings
from pathlib import Path

FOUND = Path("shared.txt").absolute()
FOUND.write_text("")
# Libraries look these up by name, which can't race and changes nothing that the harness does.
DEBUG_SWITCHES = [("PYDANTIC_DISABLE_PLUGINS",), ("YAMLDEBUG",)]


def note(what):
    if threading.current_thread() is not threading.main_thread():
        frames = traceback.StackSummary.extract(traceback.walk_stack(None), limit=25, lookup_lines=False)
        places = "".join(f"  {frame.filename}:{frame.lineno}\n" for frame in frames)
        with FOUND.open("a") as file:
            file.write(f"{what}\n{places}")


def spy_on(owner, name):
    original = getattr(owner, name)

    def spy(*arguments):
        if arguments[1:] not in DEBUG_SWITCHES:
            note(name)
        return original(*arguments)

    setattr(owner, name, spy)


def audit(event, arguments):
    if event == "subprocess.Popen" and None in arguments[2:]:
        note("a child inherits the folder or the environment")
    is_path = event in ("open", "os.mkdir") and isinstance(arguments[0], str | Path)
    # A file that is opened through a folder's descriptor has no mode.
    if is_path and arguments[1] is not None and not Path(arguments[0]).is_absolute():
        note(f"the relative path {arguments[0]}")


spy_on(type(os.environ), "__getitem__")
spy_on(type(os.environ), "__iter__")
spy_on(os, "getcwd")
spy_on(warnings.catch_warnings, "__enter__")
sys.addaudithook(audit)
