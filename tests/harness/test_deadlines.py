"""A slow cluster is not held against the component."""

import time
from types import SimpleNamespace

import pytest

from pytest_schedtest.harness.state.deadlines import Deadlines
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.model import ComponentSpec, Target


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
    target = Target.model_construct(max_backoff=1)
    deadlines = Deadlines(SimpleNamespace(target=target, long_running=list), history, pods={}, scale=1)
    assert deadlines.due(began) - began == pytest.approx(restarts_after + 6)


@pytest.mark.parametrize(("listed_after", "restarts_after"), [(8, 8), (40, 1)])
def test_the_clock_starts_again_while_a_new_process_makes_its_first_lists(listed_after, restarts_after):
    """That ends with the time that a process has for its start."""
    began = time.monotonic() - 100
    reads = {("", "pods"): began + 1, ("", "nodes"): began + listed_after}
    process = SimpleNamespace(name="s", running=True, caller=Caller("s", admitted=began, first_reads=reads))
    installed = SimpleNamespace(
        target=Target.model_construct(max_backoff=1), long_running=lambda: [process], plain_webhook_servers=()
    )
    deadlines = Deadlines(installed, History(ignores=lambda _: False), pods={}, scale=1)
    assert deadlines.due(began) - began == pytest.approx(restarts_after + 6)


def test_a_controller_gets_its_settle_time():
    """The target says that it may take that long over a pod, before the scheduler even begins."""
    components = {"grouper": ComponentSpec.model_construct(role="controller")}
    target = Target.model_construct(max_backoff=1, settle=3, components=components)
    assert Deadlines(SimpleNamespace(target=target), None, pods={}, scale=1).answer_seconds() == 9
