"""The known issues of the built-in kube-scheduler target, and their page in the manual."""

import re
from pathlib import Path

import pytest

from pytest_schedtest.files.shipped import SUITES, TARGETS
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.loading import load_target

ROOT = Path(__file__).parents[2]
TARGET = load_target("kube-scheduler", TARGETS)
RELEASES = [
    tuple(map(int, n.split("."))) for n in re.findall(r"k8s=([\d.]+)", (ROOT / "tox.ini").read_text())
] + [(1, 35, 0), (1, 36, 0), (1, 37, 0)]


def rows():
    """One for each reason and range of releases."""
    tests = {}
    for pattern, issues in TARGET.known_issues.items():
        for issue in issues:
            releases = (issue.k8s.text.replace("||", "or") if issue.k8s else "all") + ", flaky" * issue.flaky
            tests.setdefault((issue.reason, releases), []).append(f"`{pattern}`")
    for (reason, releases), patterns in tests.items():
        linked = re.sub(r"https://\S+/(\d+)", r"[\1](\g<0>)", reason)
        yield f"| {linked} | {releases} | {'<br>'.join(patterns)} |"


def test_the_manual_has_the_targets_table():
    """If this fails, paste the table that it prints into the page."""
    table = "\n".join(rows())
    assert f"|---|---|---|\n{table}\n\n" in (ROOT / "docs" / "kube-scheduler.md").read_text(), table


@pytest.mark.slow
def test_every_entry_applies_somewhere():
    """Each is the first to fit some built-in test on some release, so none is misspelt or shadowed."""
    cases = [case for path in SUITES.glob("*/*.sched.yaml") for s in load_scenarios(path) for case in s.cases]
    used = {
        id(TARGET.known_issue(case.header.id, case.name, release)) for case in cases for release in RELEASES
    }
    assert [key for key, issues in TARGET.known_issues.items() if not used >= set(map(id, issues))] == []
