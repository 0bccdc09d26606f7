"""A helper is restarted between scenarios only if it has had work to do."""

from types import SimpleNamespace

import pytest

from pytest_schedtest.harness.state.component_activity import was_given_work
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.recording.callers import Caller, Subscription
from pytest_schedtest.proxy.transport.calls import Call


@pytest.mark.parametrize(
    ("verbs", "changed", "has_worked"),
    [
        (["list", "watch"], "pods", False),
        (["list", "watch"], "configmaps", True),
        (["list", "watch", "get"], "pods", True),
        (["list", "watch", "create"], "pods", True),
    ],
)
def test_starting_informers_is_no_work(verbs, changed, has_worked):
    """If it were, each restart would cause another one after the next scenario."""
    log = EventLog(is_foreign=lambda _: False)
    log.history.calls += [Call("helper", verb, "", resource="configmaps") for verb in verbs]
    log.on_change(Change(("", changed), None, {"metadata": {"name": "a", "uid": "1"}}, 1))
    caller = Caller("helper", watches={Subscription(log.history.calls[1], {})})
    helper = SimpleNamespace(
        name="helper", running=True, caller=caller, spec=SimpleNamespace(serves_webhooks=False)
    )
    assert was_given_work(helper, log, counts_informers=False) is has_worked
    assert was_given_work(helper, log)
