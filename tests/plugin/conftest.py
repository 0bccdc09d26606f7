"""A user's project folder, in which pytest is run."""

import json
import os
import shlex
import subprocess
import sys
from xml.etree import ElementTree as ET

import pytest

import pytest_schedtest.plugin.scenario_plugin  # noqa: F401 - or each run in this process would import it again
from pytest_schedtest.cluster.cache import BinaryCache

CACHE = BinaryCache().root  # Found before pytester moves the home folder.


class Project:
    STOCK = "--schedtest-target=kube-scheduler"
    PASSES = ({"create": {"node": "n1"}}, {"expect": {"node": "n1"}})
    FAILS = (PASSES[0], {"expect": {"node": "n1", "is": "gone", "within": "10ms"}})
    BREAKS = ({"create": {"apiVersion": "v1", "kind": "Nonesuch", "metadata": {"name": "x"}}},)

    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def scenarios(self, name, /, **by_id):
        """Each is its steps, or a mapping with its steps and more."""
        header = {"apiVersion": "sched.test/v1", "kind": "Scenario"}
        documents = [
            {**header, "id": key, **(body if isinstance(body, dict) else {"steps": body})}
            for key, body in by_id.items()
        ]
        return self.write(name, "\n---\n".join(map(json.dumps, documents)))

    def target(self, name, /, **keys):
        """The option that names it."""
        header = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": "kube-scheduler"}
        self.write(f"{name}.yaml", json.dumps({**header, **keys}))
        return f"--schedtest-target={name}.yaml"

    def inline(self, *words):
        """For a run that starts no cluster."""
        return self.pytester.runpytest_inprocess(*words)

    def collect(self, *words):
        result = self.inline("--collect-only", "-q", *words)
        assert result.ret in (0, 5), result.stdout.str() + result.stderr.str()
        return [line for line in result.outlines if "::" in line]

    def run(self, *words):
        return self.pytester.run(sys.executable, "-m", "pytest", "--junitxml=junit.xml", *words, timeout=300)

    def rerun(self, finding):
        """Paste a finding's command into a shell."""
        command = finding.rpartition("to run it again:\n")[2].strip()
        assert "pytest" in shlex.split(command)[0] or shlex.split(command)[1:3] == ["-m", "pytest"]
        return self.pytester.run("sh", "-c", f"{command} --junitxml=junit.xml", timeout=300)

    def start(self, *words, **env):
        return subprocess.Popen(
            [sys.executable, "-m", "pytest", *words],
            env={**os.environ, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def outcomes(self):
        """From the last run's JUnit file, in order: passed, failure, error, xfail or skip."""
        kinds = {name: [*case, ET.Element("passed")][0] for name, case in self._cases()}
        return {name: kind.get("type", kind.tag).removeprefix("pytest.") for name, kind in kinds.items()}

    def report(self, folder="out"):
        return json.loads((self.path / folder / "report.json").read_text())

    def texts(self):
        return {name: case[0].text or case[0].get("message") for name, case in self._cases() if len(case)}

    def _cases(self):
        return [(case.get("name"), case) for case in ET.parse(self.path / "junit.xml").iter("testcase")]  # noqa: S314


@pytest.fixture
def project(pytester, monkeypatch, inner_environment):
    monkeypatch.setenv("SCHEDTEST_CACHE_DIR", str(CACHE))
    for name in ("CI", "BUILD_NUMBER"):  # On CI, pytest prints each failure twice.
        monkeypatch.delenv(name, raising=False)
    for name, value in inner_environment.items():
        monkeypatch.setenv(name, value)
    return Project(pytester)
