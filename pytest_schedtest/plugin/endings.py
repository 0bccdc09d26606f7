"""Whose doing an exception is: the component's, schedtest's, or the test's own."""

import traceback
from pathlib import Path

from pytest_schedtest import harness
from pytest_schedtest.harness.errors import Failure, HarnessError, UnsupportedError
from pytest_schedtest.harness.judgement import TROUBLES

FORESEEN = (Failure, UnsupportedError, *TROUBLES)
"""What the harness raises on purpose."""

_HARNESS = Path(harness.__file__).parent


def ending_of(error: Exception) -> Exception:
    """The exception itself, unless it is a bug of schedtest's, which must not pass for a failure."""
    files = (Path(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__))
    if isinstance(error, FORESEEN) or not any(file.is_relative_to(_HARNESS) for file in files):
        return error
    trace = "".join(traceback.format_exception(error, limit=-12))
    return HarnessError(f"schedtest itself broke ({type(error).__name__}); please report this\n\n{trace}")
