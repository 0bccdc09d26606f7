"""Tells a bug in schedtest from an exception that a test or the harness raised on purpose."""

import traceback
from pathlib import Path

from pytest_schedtest import harness
from pytest_schedtest.harness.model.errors import SCENARIO_EXCEPTIONS, HarnessError

_HARNESS = Path(harness.__file__).parent


def wrap_harness_bug(error: Exception) -> Exception:
    """Wraps an unexpected exception from the harness in a HarnessError. Returns any other unchanged."""
    files = (Path(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__))
    if isinstance(error, SCENARIO_EXCEPTIONS) or not any(file.is_relative_to(_HARNESS) for file in files):
        return error
    trace = "".join(traceback.format_exception(error, limit=-12))
    return HarnessError(f"schedtest itself broke ({type(error).__name__}); please report this\n\n{trace}")
