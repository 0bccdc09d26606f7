"""A slow cluster is not held against the component."""

import time
from types import SimpleNamespace

import pytest

from pytest_schedtest.harness.state.deadlines import Deadlines
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.transport.calls import Call


@pytest.mark.parametrize(
    ("call", "restarts_after"),
    [
        ({"ended": 0.5}, 0),
        ({"ended": 20}, 20),
        ({"ended": None}, 60),
        ({"ended": 20, "fault": "held, then released"}, 0),
        ({"ended": 20, "resource": "events"}, 0),
        ({"ended": 20, "verb": "list"}, 20),
    ],
)
def test_the_clock_starts_again_after_a_slow_answer(call, restarts_after):
    began, history = time.monotonic() - 100, History(ignores=lambda _: False)
    fields = {"verb": "create", "resource": "pods", **call, "ended": call["ended"] and began + call["ended"]}
    history.calls.append(Call(by="scheduler", path="", began=began, **fields))
    target = SimpleNamespace(install=[], max_backoff=1, retry_period=0)
    deadlines = Deadlines(SimpleNamespace(target=target, long_running=list), history, pods={}, scale=1)
    assert deadlines.due(began) - began == pytest.approx(restarts_after + 6)
