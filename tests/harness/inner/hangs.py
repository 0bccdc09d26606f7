"""Scenarios that run in this order. Each `test_next` must pass, whatever became of the processes before."""

import os
import signal

import pytest

GATED = {"pod": "p", "gates": ["g"]}

seen = {}


def place(schedtest, **annotations):
    """Both the scheduler and the helper do some work."""
    schedtest.create(node="n1", labels={"seen": "no"}, annotations=annotations)
    schedtest.expect(node="n1", match={"metadata": {"labels": {"seen": "yes"}}})
    schedtest.create(pod="p", labels={"toy": "sign"})
    return int(schedtest.expect(pod="p", bound_to="n1")["metadata"]["annotations"]["pid"])


def test_stopped_in_last_stays(schedtest):
    """The scheduler answers both canaries of the catching up first."""
    schedtest.create(GATED, labels={"toy": "stop", "canaries": "2"})
    schedtest.stays(pod="p", is_="unbound", for_=0.2)


@pytest.mark.schedtest(level="should")
def test_deadlock_behind_a_known_failure(schedtest):
    schedtest.create(GATED, labels={"toy": "deadlock"})
    schedtest.expect(pod="p", is_="bound", within=0.001)


def test_slow_crash(schedtest):
    """The steps end long before the process does."""
    schedtest.create(GATED, labels={"toy": "sign-and-crash-slowly"})
    schedtest.expect(pod="p", match={"metadata": {"annotations": {"pid": {"$regex": "."}}}})


def test_slow_crash_in_clean_up(schedtest):
    place(schedtest, toy="crash-slowly")


def test_next_after_slow_crash(schedtest):
    place(schedtest, helper="deadlock")


def test_next_after_helpers_deadlock(schedtest):
    place(schedtest, helper="crash-slowly")


def test_next_after_helpers_slow_crash(schedtest):
    seen["pid"] = place(schedtest)


def test_plain_test_stops_the_scheduler():
    os.kill(seen["pid"], signal.SIGSTOP)


def test_next_after_stop(schedtest):
    """The process deadlocks in the run's last clean-up."""
    place(schedtest, toy="deadlock")
