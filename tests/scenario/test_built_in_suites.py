"""The built-in suites and targets lint themselves."""

from collections import Counter

from pytest_schedtest.files.shipped import SUITES, TARGETS, suite_names, target_names
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.loading import load_target


def test_suites():
    """Every scenario loads, is named for its suite alone, and has a title and a reference."""
    found = [(path, one) for path in SUITES.rglob("*.sched.y*ml") for one in load_scenarios(path, eager=True)]
    assert {path.parent.name for path, _ in found} == set(suite_names())
    for path, scenario in found:
        assert path.relative_to(SUITES).match("*/*.sched.yaml")
        assert path.parent.parent == SUITES
        assert scenario.id.startswith(f"{path.parent.name}-"), path
        assert scenario.title, path
        assert all(case.spec.reference for case in scenario.cases), path
    assert [name for name, uses in Counter(scenario.id for _, scenario in found).items() if uses > 1] == []


def test_targets():
    """Each loads, under the name of its file."""
    assert "kube-scheduler" in target_names()
    for name in target_names():
        target = load_target(name, TARGETS)
        check_target(target)
        assert target.name == name
