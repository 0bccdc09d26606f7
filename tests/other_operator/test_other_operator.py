"""The operator suite rests on no habit of the bundled operator: one with other habits passes it.

A selection runs in `tox -e slow`, and everything with SCHEDTEST_ALL_MUTANTS=1.
"""

import os
from pathlib import Path

import pytest

TARGET = f"--schedtest-target={Path(__file__).with_name('harbour.yaml')}"
QUICK = ["invalid-spec", "objects-belong-together", "scheduler-schedules", "two-namespaces"]


def outcomes(report):
    return {result.outcome for result in report.results.values()}


@pytest.mark.slow
def test_quick_selection(judge):
    """It passes the scenarios that are most about names, conditions and roles, and its scheduler runs."""
    report = judge(TARGET, *(f"schedtest/suites/operator/{name}.sched.yaml" for name in QUICK))
    assert outcomes(report) == {"passed"}, report.output
    assert report.status == 0


@pytest.mark.skipif(os.environ.get("SCHEDTEST_ALL_MUTANTS") != "1", reason="set SCHEDTEST_ALL_MUTANTS=1")
def test_whole_suite(judge):
    """Nothing is unsupported or advisory, either."""
    report = judge(TARGET, "--schedtest-suite=operator", "-n", "2")
    assert outcomes(report) == {"passed"}, report.output
    assert len(report.results) >= 60
