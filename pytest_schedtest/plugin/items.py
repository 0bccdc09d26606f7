"""Describes a pytest item as a scenario test: its id, case, target, suite and rerun command."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map
from pytest_schedtest.files.shipped import SUITES, suite_names
from pytest_schedtest.files.validation import validate
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.plugin.collection import case_of
from pytest_schedtest.plugin.settings import Settings
from pytest_schedtest.scenario.checks import check_header
from pytest_schedtest.scenario.loading import Case


@dataclass(frozen=True)
class ScenarioTest:
    """A scenario's case, or a Python test, on one target."""

    id: str
    source: Case | ScenarioHeader
    case: str
    target: str
    suite: str
    place: Place
    round: int
    full_id: str = ""
    """The test's id in a report. It has a prefix if another test of the suite has the same id."""

    @property
    def cluster_needs(self) -> tuple[str, bool]:
        """Tests that differ in this may need different clusters. Before 1.34, devices take feature gates."""
        return str(self._written_header.api_settings), "devices" in self._written_header.requires

    @property
    def process_needs(self) -> tuple[bool, str]:
        """Tests with the same params can share processes. Those that start any are slow, and sort first."""
        header = self._written_header
        return not (header.controllers or header.params), as_text(header.params)

    @property
    def _written_header(self) -> ScenarioHeader:
        """The header as far as it is known without reading the steps."""
        return self.source.header if isinstance(self.source, Case) else self.source

    @property
    def header(self) -> ScenarioHeader:
        return self.source.full_header if isinstance(self.source, Case) else self.source


def target_of(item: pytest.Item) -> str | None:
    """Returns the name of a test's target, or None if the test does not use the `schedtest` fixture."""
    if "schedtest" not in getattr(item, "fixturenames", ()):
        return None
    target: str | None = getattr(getattr(item, "callspec", None), "params", {}).get("schedtest_target")
    return target


def describe_test(item: pytest.Item, target: str, *, repeated: bool) -> ScenarioTest:
    """Returns the ScenarioTest for a pytest item. Raises InputError for a bad `schedtest` marker."""
    number = getattr(getattr(item, "callspec", None), "params", {}).get("schedtest_round", 1)
    if isinstance(item, pytest.Function) and (case := case_of(item)):
        place = Place(Path(item.function.__code__.co_filename), item.function.__code__.co_firstlineno)
        return ScenarioTest(
            case.header.id, case, case.name, target, suite_of(place.path, item.config.rootpath), place, number
        )
    path, line, _ = item.reportinfo()
    place = Place(Path(path), (line or 0) + 1)
    name, _, parameters = item.name.removesuffix("]").partition("[")
    keys = Map(place)
    keys["id"] = re.sub(r"[^-\w.]", "-", name, flags=re.ASCII)[:200]
    for marker in reversed(list(item.iter_markers("schedtest"))):
        if marker.args:
            raise InputError("pytest.mark.schedtest takes keywords, like requires=['permit']", place)
        keys |= {
            key: list(value) if isinstance(value, tuple) else value for key, value in marker.kwargs.items()
        }
    parameters = parameters.rpartition("-")[0] if repeated else parameters
    header = validate(ScenarioHeader, keys, place)
    check_header(keys)
    case_name = parameters.removesuffix(target).removesuffix("-")
    return ScenarioTest(
        header.id, header, case_name, target, suite_of(item.path, item.config.rootpath), place, number
    )


def suite_of(file: Path, root: Path) -> str:
    """Returns the name of a file's suite: its folder, with `./` added if that name is a built-in suite's."""
    if file.parent.parent == SUITES:
        return file.parent.name
    name = file.parent.relative_to(root).as_posix() if root in file.parent.parents else "own"
    return f"./{name}" if name in suite_names() else name


def rerun_command(item: pytest.Item, target: str, settings: Settings) -> str:
    file, _, rest = item.nodeid.partition("::")
    if item.path.exists():
        file = os.path.relpath(item.path, item.config.invocation_params.dir)
    file = f"./{file}" if file.startswith(("-", "@")) else file
    words = [*_program(item.config), "-p", "schedtest", *settings.as_options(target)]
    if ini := item.config.getoption("inifilename"):
        words += ["-c", ini]
    return shlex.join([*words, f"{file}::{rest}"])


def _program(config: pytest.Config) -> list[str]:
    """Returns the command for the running pytest, whose virtual environment need not be active."""
    script = Path(sysconfig.get_path("scripts")) / "pytest"
    if not script.exists():
        return [sys.executable, "-m", "pytest"]
    if (found := shutil.which("pytest")) and script.samefile(found):
        return ["pytest"]
    here = config.invocation_params.dir
    return [str(script.relative_to(here) if here in script.parent.parents else script)]
