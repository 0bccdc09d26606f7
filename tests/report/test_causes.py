"""Failures with one cause are shown as one, and a feature's basic test blocks the tests that depend on it."""

import json
from pathlib import Path

import pytest

HARNESS = Path(__file__).parents[1] / "harness"
_OWN = """
    apiVersion: sched.test/v1
    kind: Scenario
    id: refused
    cases: {small: {cpu: 1}, large: {cpu: 20}}
    steps:
      - create: [{node: n1}, {pod: "p${cpu}", cpu: "${cpu}", labels: {refuse: "yes"}}]
      - expect: {pods: {}, is: unschedulable}
      - expect: {pods: {}, is: bound, within: 100ms}
"""
_BASIC = "schedtest/suites/placement/pod-affinity-basic.sched.yaml"
_DEPENDENTS = [f"schedtest/suites/placement/{name}.sched.yaml" for name in ("anti-affinity", "self-affinity")]


def extending(base, **keys):
    return json.dumps(
        {"apiVersion": "sched.test/v1", "kind": "Target", "extends": str(HARNESS / base), **keys}
    )


@pytest.mark.slow
def test_one_reason_is_shown_once_and_whole(judge):
    options = [f"--schedtest-target={HARNESS / 'pipeline.yaml'}", "--schedtest-report=report"]
    report = judge(*options, "own.sched.yaml", files={"own.sched.yaml": _OWN})
    shown = {name: (report.folder / f"report/report.{name}").read_text() for name in ("md", "html")}
    for text in (report.output.partition("schedtest causes")[2], *shown.values()):
        cause = text.partition("One cause for 2 tests on pipeline")[2]
        assert cause.index("to the very end") < cause.index("large") < cause.index("small"), report.output


@pytest.fixture(scope="module")
def blocked(judge):
    """The toy claims pod affinity, which it ignores. Only the target `aware` knows that."""
    claim = {"features": ["pod-affinity"]}
    files = {
        "boastful.yaml": extending("toy.yaml", **claim),
        "aware.yaml": extending("toy.yaml", **claim, knownIssues={"placement-pod-affinity-basic": "TOY-3"}),
    }
    core = "schedtest/suites/gating/one-gate.sched.yaml"
    return {
        name: judge(
            f"--schedtest-target={name}", "--schedtest-report=report", core, _BASIC, *_DEPENDENTS, files=files
        )
        for name in files
    }


@pytest.mark.xdist_group("blocked")
@pytest.mark.parametrize(("target", "verdict", "status"), [("boastful", "failed", 1), ("aware", "known", 0)])
def test_dependents_are_blocked_even_before_the_basic_tests_turn(blocked, target, verdict, status):
    report = blocked[f"{target}.yaml"]
    saved = json.loads((report.folder / "report/report.json").read_text())
    assert {(result["id"], result["verdict"], result["blockedBy"]) for result in saved["results"]} == {
        ("gating-one-gate", "passed", ""),
        ("placement-anti-affinity", "blocked", "placement-pod-affinity-basic"),
        ("placement-pod-affinity-basic", verdict, ""),
        ("placement-self-affinity", "blocked", "placement-pod-affinity-basic"),
    }
    assert report["placement-self-affinity"].outcome == "skipped"
    assert f"One cause for 5 tests on {target}, of which 4 blocked" in report.output
    assert (report.status, saved["complete"]) == (status, False)


def test_a_start_up_error_in_a_basic_test_that_runs_out_of_turn_is_reported(judge):
    scheduler = {"command": ["sh", "-c", "echo out of order; exit 1"], "args": None}
    files = {"t.yaml": extending("toy.yaml", features=["pod-affinity"], components={"scheduler": scheduler})}
    report = judge("--schedtest-target=t.yaml", *_DEPENDENTS, _BASIC, files=files)
    assert report.status == pytest.ExitCode.INTERNAL_ERROR
    assert "out of order" in report.output


@pytest.mark.xdist_group("blocked")
def test_the_page_lists_failures_first(blocked):
    matrix = (blocked["boastful.yaml"].folder / "report/report.html").read_text().partition('id="matrix"')[2]
    names = ("placement-pod-affinity-basic", "placement-anti-affinity", "gating-one-gate")
    assert sorted(names, key=matrix.index) == list(names)
