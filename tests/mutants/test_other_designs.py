"""Checks that correct schedulers which work differently from kube-scheduler pass every `must` scenario.

A selection runs in `tox -e slow`, and everything with SCHEDTEST_ALL_MUTANTS=1.
"""

import os
from pathlib import Path

import pytest

QUICK = {
    "timer": [
        "bind/late-status-write",
        "bind/retried-without-echo",
        "bind/slow-bind-keeps-its-room",
        "gating/partial-removal",
        "placement/other-schedulers-pod",
        "recovery/api-outage",
        "recovery/gates-still-hold",
        "requeue/event-mid-attempt",
    ],
    "contrary": [
        "gang/preempts",
        "permit/rejected-pod-returns",
        "placement/occupant-counts",
        "preemption/waits-for-victim",
        "requeue/blocker-released",
        "requeue/nomination-ended",
    ],
}

# With the fewest tests that each must pass, so that skipping them is no way to succeed.
WHOLE_RUNS = {
    "timer": ([], 50),
    "contrary": ([], 400),
}


def target_option(name):
    return f"--schedtest-target={Path(__file__).with_name(f'{name}.yaml')}"


def with_outcome(report, *outcomes):
    return [name for name, result in report.results.items() if result.outcome in outcomes]


@pytest.mark.parametrize("scheduler", QUICK)
@pytest.mark.slow
def test_quick_selection(judge, scheduler):
    """Each passes the scenarios that are closest to how it differs."""
    files = [f"schedtest/suites/{name}.sched.yaml" for name in QUICK[scheduler]]
    report = judge(target_option(scheduler), *files)
    assert with_outcome(report, "passed") == list(report.results), report.output
    assert report.status == 0


@pytest.mark.skipif(os.environ.get("SCHEDTEST_ALL_MUTANTS") != "1", reason="set SCHEDTEST_ALL_MUTANTS=1")
@pytest.mark.parametrize("scheduler", WHOLE_RUNS)
def test_all_suites(judge, scheduler):
    """No verdict is failed or error."""
    selection, fewest = WHOLE_RUNS[scheduler]
    report = judge(target_option(scheduler), "-n", "3", *selection)
    assert with_outcome(report, "failed", "error") == [], report.output
    assert len(with_outcome(report, "passed")) >= fewest
