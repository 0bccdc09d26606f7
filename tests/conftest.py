"""Fixtures that run schedtest as a user does, in a process of its own, and read its JUnit file.

Each such run starts a control plane, so the tests of one module share one run and one xdist worker.
"""

import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

_HEADER = "apiVersion: sched.test/v1\nkind: Scenario\n"
_SECONDS = 3600
_OUTER_SETTING = re.compile(r"PYTEST_(?!XDIST_WORKER$)")
"""That variable stays, so that a control plane knows that it shares the cores."""


@dataclass(frozen=True)
class Result:
    """`outcome` is passed, failed, error, skipped or xfailed."""

    outcome: str
    text: str


@dataclass(frozen=True)
class Report:
    """`results` is by test name, in the order that they ran."""

    status: int
    output: str
    results: dict[str, Result]
    folder: Path

    def __getitem__(self, name):
        """The one result with that name, with or without its parameters."""
        found = [result for key, result in self.results.items() if name in (key, key.partition("[")[0])]
        assert len(found) == 1, f"{len(found)} results for {name}:\n{self.output}"
        return found[0]

    def not_passed(self, test_ids):
        """The text of each of these tests that did not pass, by its name."""
        results = {name: self[name] for name in (one.rpartition("::")[2] for one in test_ids)}
        return {name: result.text for name, result in results.items() if result.outcome != "passed"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # These mostly wait for deadlines, so started late they would leave the cores idle at the end.
    items.sort(key=lambda item: item.path.parent.name != "mutants")
    for item in items:
        if "result" in getattr(item, "fixturenames", ()) and item.get_closest_marker("scenario"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def inner_environment():
    """The variables for a pytest that a test runs. They leave out work that would only slow it down."""
    return {"PYTEST_ADDOPTS": "-p no:hypothesispytest -p no:anyio -W error"}


@pytest.fixture(scope="session")
def judge(tmp_path_factory, inner_environment):
    """Runs pytest with these arguments in a new folder that holds `files`, and returns a Report."""

    def run(*arguments, files=None):
        folder = tmp_path_factory.mktemp("judged")
        for name, text in {"pytest.ini": "[pytest]\nfilterwarnings = error\n", **(files or {})}.items():
            (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-p", "schedtest", "--junitxml=junit.xml", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if not _OUTER_SETTING.match(name)}
            | inner_environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_SECONDS,
            check=False,
        )
        output = done.stdout + done.stderr
        assert (folder / "junit.xml").exists(), output
        cases = ET.parse(folder / "junit.xml").iter("testcase")  # noqa: S314 - pytest wrote it
        results = {}
        for case in cases:
            if case.get("name") not in results or _result(case).outcome != "passed":
                results[case.get("name")] = _result(case)
        return Report(done.returncode, output, results, folder)

    return run


@pytest.fixture(scope="module")
def scenario_report(request, judge):
    """One run of the module's selected scenarios. The module has `ARGUMENTS`, and may have `FILES`."""
    files = dict(getattr(request.module, "FILES", {}))
    names = []
    for item in request.session.items:
        if item.path == request.path and (marker := item.get_closest_marker("scenario")):
            text = textwrap.dedent(marker.args[0]).strip()
            for name, value in getattr(getattr(item, "callspec", None), "params", {}).items():
                text = text.replace(f"<{name}>", str(value))
            names.append(f"{_id_of(item)}.sched.yaml")
            files[names[-1]] = f"{_HEADER}id: {_id_of(item)}\n{text}\n"
    return judge(*request.module.ARGUMENTS, *names, files=files)


@pytest.fixture
def result(request, scenario_report):
    """The Result of the scenario in the test's `scenario` marker.

    The marker's text begins on line 4 of its file, and `<name>` in it is the test's parameter of that name.
    """
    return scenario_report[_id_of(request.node)]


def _id_of(item):
    siblings = [other for other in item.session.items if other.path == item.path]
    return f"{re.sub('_', '-', item.originalname.removeprefix('test_'))}-{siblings.index(item)}"


def _result(case):
    for tag, outcome in (("error", "error"), ("failure", "failed"), ("skipped", "skipped")):
        if (element := case.find(tag)) is not None:
            text = element.text or element.get("message", "")
            return Result("xfailed" if element.get("type") == "pytest.xfail" else outcome, text)
    return Result("passed", "")
