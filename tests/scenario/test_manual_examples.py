"""The manual's scenarios pass, and its workflow's commands work."""

import re
import shlex
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pytest_schedtest.cli import main
from pytest_schedtest.files.shipped import suite_names
from pytest_schedtest.report.folder import read_report

ROOT = Path(__file__).parents[2]
TARGET = "{apiVersion: sched.test/v1, kind: Target, extends: bundled}"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.slow
def test_scenarios_pass(judge):
    pages = ["README.md", *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")))]
    texts = [text for page in pages for text in blocks(page, "yaml") if "kind: Scenario" in text]
    files = {f"example-{number}.sched.yaml": text for number, text in enumerate(texts)}
    (files["test_example.py"],) = blocks("docs/scenarios.md", "python")
    report = judge(".", files=files)
    assert {result.outcome for result in report.results.values()} == {"passed"}, report.output
    assert len(report.results) > len(files)


@pytest.mark.slow
def test_workflow(judge, tmp_path, monkeypatch):
    """Its jobs cover every suite between them. Here each runs one test, in one process."""
    (text,) = blocks("docs/ci.md", "yaml")
    jobs = YAML(typ="safe").load(text)["jobs"]
    shares = jobs["suites"]["strategy"]["matrix"]["suites"]
    assert sorted(",".join(shares).split(",")) == suite_names()
    commands = {
        step["run"].split()[0]: step["run"] for job in jobs.values() for step in job["steps"] if "run" in step
    }
    parts = []
    for share in shares:
        words = shlex.split(commands["pytest"].replace("${{ matrix.suites }}", share))[1:]
        ran = judge(*words, "-n", "0", "-k", "one-gate or asks-for-nothing", files={"acme.yaml": TARGET})
        assert ran.status == 0, ran.output
        parts.append(str(ran.folder / "out"))
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(commands["schedtest"].replace("parts/*", shlex.join(parts)))[1:]) == 0
    merged = read_report(Path(shlex.split(commands["cat"])[1]).parent).report
    assert {result.suite for result in merged.results} == {"gating", "placement"}
    assert merged.suites_not_run == []
