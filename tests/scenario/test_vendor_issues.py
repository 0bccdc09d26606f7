"""The known issues of the built-in targets for other schedulers, and their page in the manual."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pytest_schedtest.files.shipped import SUITES, TARGETS
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.model import Target

PAGE = Path(__file__).parents[2] / "docs" / "other-schedulers.md"
NAMES = ["capacity-scheduling", "coscheduling", "kai", "kueue", "volcano", "yunikorn"]


def own_issues(name):
    """Reads the file without loading it, which would take the vendor's checkout."""
    issues = YAML(typ="safe").load(TARGETS / f"{name}.yaml")["knownIssues"]
    return {pattern: issue for pattern, issue in issues.items() if issue}


def table(name):
    tests = {}
    for pattern, issue in own_issues(name).items():
        tests.setdefault(issue["reason"], []).append(f"`{pattern}`" + " (flaky)" * issue.get("flaky", False))
    linked = {reason: re.sub(r"https://\S+/(\d+)", r"[\1](\g<0>)", reason) for reason in tests}
    return "\n".join(f"| {linked[reason]} | {'<br>'.join(patterns)} |" for reason, patterns in tests.items())


@pytest.mark.parametrize("name", NAMES)
def test_the_manual_has_the_targets_table(name):
    """If this fails, paste the table that it prints into the page."""
    assert f"|---|---|\n{table(name)}\n\n" in PAGE.read_text(), table(name)


def test_every_entry_names_a_test():
    tests = [
        (one.id, case.name)
        for path in SUITES.glob("*/*.yaml")
        for one in load_scenarios(path)
        for case in one.cases
    ]
    for pattern in (pattern for name in NAMES for pattern in own_issues(name)):
        target = Target.model_construct(known_issues={pattern: ["listed"]})
        assert any(target.known_issues_of(*test) for test in tests), pattern
