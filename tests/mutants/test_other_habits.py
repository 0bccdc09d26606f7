"""No `must` rests on one implementation's habits: a correct scheduler with other habits breaks none.

A quick selection runs by default, and everything with SCHEDTEST_ALL_MUTANTS=1.
"""

import os
from pathlib import Path

import pytest

TARGET = f"--schedtest-target={Path(__file__).with_name('timer.yaml')}"
QUICK = [
    "bind/late-status-write",
    "bind/retried-without-echo",
    "bind/slow-bind-keeps-its-room",
    "gating/partial-removal",
    "placement/other-schedulers-pod",
    "recovery/api-outage",
    "recovery/gates-still-hold",
    "requeue/event-mid-attempt",
]


def with_outcome(report, *outcomes):
    return [name for name, result in report.results.items() if result.outcome in outcomes]


def test_quick_selection(judge):
    """It passes the scenarios that are most about watches, status writes and binds under way."""
    report = judge(TARGET, *(f"schedtest/suites/{name}.sched.yaml" for name in QUICK))
    assert with_outcome(report, "passed") == list(report.results), report.output
    assert report.status == 0


@pytest.mark.skipif(os.environ.get("SCHEDTEST_ALL_MUTANTS") != "1", reason="set SCHEDTEST_ALL_MUTANTS=1")
def test_all_suites(judge):
    """No verdict is failed or error, and at least 50 are passed."""
    report = judge(TARGET, "-n", "3")
    assert with_outcome(report, "failed", "error") == [], report.output
    assert len(with_outcome(report, "passed")) >= 50
