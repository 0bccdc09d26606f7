"""`lint`, `list` and `fetch`, which start no cluster."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_schedtest.cli.catalogue import REGENERATE
from pytest_schedtest.cluster.binaries import find_binaries

DOCS = Path(__file__).parents[2] / "docs"
SCENARIO = """\
apiVersion: sched.test/v1
kind: Scenario
id: mine
steps:
  - create: {pod: p}
  - expect: {pod: p}
"""
TARGET = "apiVersion: sched.test/v1\nkind: Target\nname: t\ncomponents: {s: {command: [x]}}\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def test_lint_reports_every_bad_file(command):
    write(
        {
            "a.sched.yaml": SCENARIO.replace("create", "craete"),
            "deep/\x1b.sched.yml": "steps: [",
            "good.sched.yaml": SCENARIO,
            "other.yaml": "kind: [",
            ".hidden/c.sched.yaml": "steps: [",
        }
    )
    ran = command("lint")
    assert ran.status == 2
    assert "a.sched.yaml:5: error: unknown step 'craete'; did you mean 'create'?" in ran.out
    assert "deep/\\x1b.sched.yml:1: error: this is not valid YAML" in ran.out
    assert ran.out.endswith("checked 3 files: 2 errors, 0 warnings\n")
    write({"t.yaml": TARGET + "feature: []\n"})
    ran = command("lint", ".")
    assert (ran.status, "t.yaml:5: error: unknown key 'feature'" in ran.out) == (4, True)


def test_lint_warns(command):
    issues = "knownIssues:\n  mine: A\n  gating-*: B\n  gating-one-gat: C\n"
    write({"a.sched.yaml": SCENARIO, "b.sched.yaml": SCENARIO, "t.yaml": TARGET + issues})
    ran = command("lint", ".")
    assert (ran.status, command("lint", "--strict").status) == (0, 1)
    assert re.findall(r"(\S+): warning", ran.out) == ["b.sched.yaml:1", "t.yaml:8"]
    assert "did you mean 'gating-one-gate'?" in ran.out


def test_lint_of_nothing_is_no_success(command):
    assert (command("lint").status, command("lint", "missing").status) == (5, 4)


def test_list_says_what_a_target_would_skip(command):
    write({"t.yaml": TARGET})
    data = json.loads(command("list", "permit", "--schedtest-target=t.yaml", "--json").out)
    assert [(suite["name"], suite["skipped"] == suite["tests"]) for suite in data["suites"]] == [
        ("permit", True)
    ]
    assert all("lacks the feature" in entry["skipped"][0]["reason"] for entry in data["scenarios"])
    assert "skipped: the target t lacks the feature permit" in command("list", "permit", "t.yaml").out


def test_list_shows_everything_by_default(command):
    firsts = {line.partition(" ")[0] for line in command("list").out.splitlines()}
    assert {"gating", "gating-one-gate", "pod-affinity", "kube-scheduler"} <= firsts


def test_the_catalogue_is_current(command):
    is_current = command("list", "--format=markdown").out == (DOCS / "catalogue.md").read_text()
    assert is_current, f"docs/catalogue.md is stale; run: {REGENERATE}"


def test_fetch_prints_the_cached_folder(command):
    folder = find_binaries(None, None)
    assert command("fetch") == command("fetch", f"--k8s={folder.name}") == (0, f"{folder}\n", "")


def test_fetch_into_a_file_is_an_error(command, monkeypatch, tmp_path):
    write({"cache": ""})
    monkeypatch.setenv("SCHEDTEST_CACHE_DIR", str(tmp_path / "cache"))
    ran = command("fetch")
    assert (ran.status, "SCHEDTEST_CACHE_DIR" in ran.err) == (3, True)


@pytest.mark.parametrize("words", ["list gatng", "list --suite=x", "list --k8s=x", "fetch new", "schema pod"])
def test_a_bad_value_is_refused(command, words):
    ran = command(*words.split())
    assert (ran.status, ran.out, re.split("[ =]", words)[-1] in ran.err) == (4, "", True)


@pytest.mark.parametrize("name", ["init", "doctor", "lint", "list", "fetch", "schema"])
def test_every_option_is_in_the_manual(command, name):
    section = (DOCS / "command.md").read_text().partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    options = set(re.findall(r"^  (?:-\w(?: \w+)?, )?(--[-\w]+)", command(name, "--help").out, re.MULTILINE))
    assert {option for option in options if option not in section} <= {"--help"} <= options


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    argv = [sys.executable, "-m", "pytest_schedtest.cli", "fetch"]
    done = subprocess.run(argv, stdout=writer, stderr=subprocess.PIPE, timeout=600, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
