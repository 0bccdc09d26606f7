"""The built-in suites and targets lint themselves."""

import re
from collections import Counter
from pathlib import Path

import pytest

from pytest_schedtest.files.shipped import SUITES, TARGETS, suite_names, target_names
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.batch_steps import STEP_NAMES
from pytest_schedtest.target.loading import load_target

pytestmark = pytest.mark.xdist_group("built-in-suites")

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def found():
    """Every built-in scenario, with its file."""
    return [(path, one) for path in SUITES.rglob("*.sched.y*ml") for one in load_scenarios(path, eager=True)]


def can_state_a_rule(reference, features):
    """Documentation can. Source code, tests and issue trackers show only what one implementation does."""
    if reference.startswith("docs/"):
        # Our own pages define features. What is asked of every scheduler must be written by Kubernetes.
        return bool(set(features) - {"proxy"})
    page = reference.partition("#")[0]
    if page.startswith("https://github.com/"):
        return bool(re.fullmatch(r"https://github\.com/[^/]+/[^/]+(/blob/.+\.md)?", page))
    return page.startswith(("https://kubernetes.io/docs/", "https://pkg.go.dev/k8s.io/api/"))


def test_suites(found):
    """Every scenario loads, is named for its suite alone, and has a title and a reference."""
    assert {path.parent.name for path, _ in found} == set(suite_names())
    for path, scenario in found:
        assert path.relative_to(SUITES).match("*/*.sched.yaml")
        assert path.parent.parent == SUITES
        assert scenario.id.startswith(f"{path.parent.name}-"), path
        assert scenario.title, path
        assert all(case.full_header.reference for case in scenario.cases), path
    assert [name for name, uses in Counter(scenario.id for _, scenario in found).items() if uses > 1] == []


def test_every_must_cites_documentation(found):
    """At least one reference of each `must` is of a kind that can state a rule."""
    unfounded = {
        scenario.id
        for _, scenario in found
        for spec in (case.full_header for case in scenario.cases)
        if spec.level == "must" and not any(can_state_a_rule(one, spec.requires) for one in spec.reference)
    }
    assert unfounded == set()


@pytest.mark.parametrize(
    "reference",
    [
        "https://github.com/kubernetes/kubernetes/issues/126502",
        "https://github.com/kubernetes/kubernetes/pull/129058",
        "https://github.com/kubernetes/kubernetes/blob/master/test/e2e/scheduling/preemption.go#L90",
        "https://github.com/kubernetes-sigs/scheduler-plugins/tree/master/pkg/coscheduling",
        "https://pkg.go.dev/k8s.io/kubernetes/pkg/scheduler",
        "docs/targets.md#features",
    ],
)
def test_what_states_no_rule_for_every_scheduler(reference):
    """The check above refuses trackers, source, tests, and our own pages where no feature is required."""
    assert not can_state_a_rule(reference, ["proxy"])


def test_references_to_our_docs_lead_to_a_heading(found):
    """Renaming a page or a heading must not leave a scenario without its rule."""
    references = {
        one for _, scenario in found for case in scenario.cases for one in case.full_header.reference
    }
    for reference in sorted(one for one in references if one.startswith("docs/")):
        page, _, anchor = reference.partition("#")
        headings = re.findall(r"^#+ (.+)", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE)
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings], reference


@pytest.mark.usefixtures("vendor_checkouts")
def test_targets():
    """Each loads, under the name of its file."""
    assert "kube-scheduler" in target_names()
    for name in target_names():
        target = load_target(name, TARGETS)
        check_target(target)
        assert target.name == name


def test_reference_targets_define_every_name(found):
    """A misspelt `do` step or param in a built-in scenario would make it unsupported on every target."""
    targets = [load_target(name, TARGETS) for name in ("bundled", "kube-scheduler")]
    steps = {name for target in targets for name in target.define} | STEP_NAMES
    params = {name for target in targets for name in target.params}
    cases = [case for _, scenario in found for case in scenario.cases]
    assert {name for case in cases for name, _ in case.facts.calls} <= steps
    assert {name for case in cases for name in (*case.full_header.params, *dict(case.facts.params))} <= params


def test_reading_the_steps_late_changes_nothing():
    """A built-in file is first read up to `steps`. So it must hold one scenario, with that key last."""

    def content(path, *, eager):
        return [
            (one.id, one.title, one.place, case.name, case.header, case.document, case.document.places)
            for one in load_scenarios(path, eager=eager)
            for case in one.cases
        ]

    for path in SUITES.rglob("*.sched.y*ml"):
        assert content(path, eager=False) == content(path, eager=True)
