"""The descheduler's window, triggers and recovery, as pure decisions."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from descheduled_objects import node, pod, several

from pytest_schedtest.bundled.descheduler.config.window import DailyWindow, parse_clock
from pytest_schedtest.bundled.descheduler.loop import node_event
from pytest_schedtest.bundled.descheduler.recovery import RecoveryTracker
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod
from pytest_schedtest.files.validation import validate
from pytest_schedtest.kube.objects import merge_patch

PARIS = ZoneInfo("Europe/Paris")
NIGHT = validate(DailyWindow, {"from": "10:00PM", "for": "4h", "timeZone": "Europe/Paris"})
UNREADY = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=PARIS).timestamp()


@pytest.mark.parametrize(
    ("clock", "is_open"),
    [
        ("21:59:59", False),
        ("22:00", True),
        ("23:37", True),
        ("00:00", True),
        ("01:59:59", True),
        ("02:00", False),
    ],
)
def test_a_window_spans_midnight(clock, is_open):
    assert NIGHT.is_open(at(f"2026-01-01 {clock}")) is is_open


def test_a_window_keeps_to_the_clock_when_summer_time_begins():
    assert NIGHT.next_opening(at("2026-03-28 22:00")) - at("2026-03-28 22:00") == 23 * 3600
    assert NIGHT.next_opening(at("2026-03-29 01:00")) == at("2026-03-29 22:00")


@pytest.mark.parametrize(("text", "hour"), [("12:00AM", 0), ("12:00 pm", 12), ("1:00PM", 13), ("0:00", 0)])
def test_times_of_day(text, hour):
    assert parse_clock(text).hour == hour


@pytest.mark.parametrize(
    ("before", "after", "event"),
    [
        (None, {}, "node n became usable"),
        ({"spec": {"unschedulable": True}}, {}, "node n became usable"),
        (UNREADY, {}, "node n became usable"),
        ({"spec": {"taints": [{"key": "k"}]}}, {}, "node n changed its taints"),
        ({}, {"metadata": {"labels": {"a": "b"}}}, "node n changed its labels"),
        ({}, {"metadata": {"annotations": {"beat": "2"}}}, ""),
        ({}, UNREADY, ""),
        (None, UNREADY, ""),
        ({}, None, ""),
    ],
)
def test_node_events(before, after, event):
    old, new = (None if change is None else merge_patch(node("n"), change) for change in (before, after))
    assert node_event(old, new) == event


@pytest.mark.parametrize(
    ("later", "complete", "helped"),
    [
        (None, False, True),
        (pod("new", "cold", merge=UNREADY), False, True),
        (pod("new", "cold", owner="db"), False, True),
        (pod("new", "cold"), True, True),
        (pod("new", "hot"), True, False),
    ],
)
def test_recovery_needs_a_ready_replacement(later, complete, helped):
    """The evicted pod is not its own replacement, even while it is still seen as ready."""
    before = list(map(PlacedPod, several(3, "hot")))
    recovery = RecoveryTracker(before[:1], before)
    for seen in [*before, *([PlacedPod(later)] if later else [])]:
        recovery.observe(seen, 1)
    assert (recovery.is_complete, recovery.has_helped) == (complete, helped)


def test_nothing_is_awaited_for_an_ownerless_pod():
    bare = PlacedPod(pod("bare", "hot", owner=None))
    assert RecoveryTracker([bare], [bare]).is_complete
