"""What the engine needs to know of one test."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.validation import validate
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.plugin.collection import case_of
from pytest_schedtest.plugin.settings import Settings


@dataclass(frozen=True)
class Subject:
    """A scenario's case, or a Python test, on one target."""

    spec: Spec
    case: str
    target: str


def target_of(item: pytest.Item) -> str | None:
    """None for a test that does not use the `schedtest` fixture."""
    if "schedtest" not in getattr(item, "fixturenames", ()):
        return None
    target: str | None = getattr(getattr(item, "callspec", None), "params", {}).get("schedtest_target")
    return target


def subject_of(item: pytest.Item, target: str, *, repeated: bool) -> Subject:
    """Raises InputError for a bad marker."""
    if case := case_of(item):
        return Subject(case.spec, case.name, target)
    path, line, _ = item.reportinfo()
    place = Place(Path(path), (line or 0) + 1)
    name, _, parameters = item.name.removesuffix("]").partition("[")
    header: dict[str, object] = {"id": re.sub(r"[^-\w.]", "-", name, flags=re.ASCII)[:200]}
    for marker in reversed(list(item.iter_markers("schedtest"))):
        if marker.args:
            raise InputError("pytest.mark.schedtest takes keywords, like requires=['permit']", place)
        header |= {
            key: list(value) if isinstance(value, tuple) else value for key, value in marker.kwargs.items()
        }
    parameters = parameters.rpartition("-")[0] if repeated else parameters
    return Subject(validate(Spec, header, place), parameters.removesuffix(target).removesuffix("-"), target)


def rerun_command(item: pytest.Item, target: str, settings: Settings) -> str:
    file, _, rest = item.nodeid.partition("::")
    if item.path.exists():
        file = os.path.relpath(item.path, item.config.invocation_params.dir)
    file = f"./{file}" if file.startswith(("-", "@")) else file
    return shlex.join(["pytest", "-p", "schedtest", *settings.words(target), f"{file}::{rest}"])
