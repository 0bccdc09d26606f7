"""Finds out whether a component was active during a scenario."""

from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.kube.objects import uid_of
from pytest_schedtest.kube.resources import is_custom_group
from pytest_schedtest.target.component import Component


def was_given_work(component: Component, log: EventLog, *, counts_informers: bool = True) -> bool:
    """Whether the component runs, and has made a request or may have been sent a change.

    Without `counts_informers`, the lists and watches with which it starts up are not counted as requests.
    """
    caller = component.caller
    if not component.running:
        return False
    if component.spec.serves_webhooks and not caller.last_call:
        return False  # It acts only within the write that it is called for.
    if not caller.watches or caller.unwatched():
        return True  # It reads on a timer, and the proxy can't tell what it will read next.
    calls = [call for call in log.history.calls if not call.is_event_or_lease]
    changed = {(change.resource_id, uid_of(change.obj)) for change in log.changes}
    unseen = {
        call.resource_id
        for call in calls
        if call.is_write and not call.on_pod and (call.resource_id, call.uid) not in changed
    }
    ignored = () if counts_informers else ("list", "watch")
    return any(call.by == component.name and call.verb not in ignored for call in calls) or any(
        watch.call.resource_id in unseen
        or any(
            change.resource_id == watch.call.resource_id and any(map(watch.covers, (change.old, change.new)))
            for change in log.changes
        )
        for watch in caller.watches
    )


def may_do_more_than_schedule(installed: InstalledTarget, log: EventLog) -> bool:
    """Whether a non-scheduler was active, or a custom resource, which a scheduler may serve, changed."""
    responders = installed.responders()
    callers = {call.by for call in log.history.calls}
    return any(map(is_custom_group, log.changed_groups())) or any(
        component.name in callers if component.spec.one_shot else was_given_work(component, log)
        for component in installed.components.values()
        if component not in responders
    )
