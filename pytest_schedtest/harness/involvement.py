"""Whether a component has had any part in a scenario."""

from pytest_schedtest.harness.liveness import answerers
from pytest_schedtest.harness.run import Run
from pytest_schedtest.kube.objects import uid_of
from pytest_schedtest.target.component import Component


def was_given_work(run: Run, component: Component) -> bool:
    """Whether it runs, and has made a request or may have been sent a change."""
    caller = component.caller
    if not component.running:
        return False
    if not caller.watches or caller.unwatched():
        return True  # It reads on a timer, and there is no telling what.
    calls = [call for call in run.history.calls if not call.is_event_or_lease]
    changed = {(c.resource_id, uid_of(c.new or c.old or {})) for c in run.record.changes}
    unseen = {
        call.resource_id
        for call in calls
        if call.is_write and not call.on_pod and (call.resource_id, call.uid) not in changed
    }
    return any(call.by == component.name for call in calls) or any(
        view.call.resource_id in unseen
        or any(
            c.resource_id == view.call.resource_id and any(map(view.covers, c[1:3]))
            for c in run.record.changes
        )
        for view in caller.watches
    )


def busy_helpers(run: Run) -> list[Component]:
    """The components that are not schedulers, and that may have something to do."""
    others = (component for component in run.stage.components.values() if component.spec.role != "scheduler")
    return [component for component in others if was_given_work(run, component)]


def may_do_more_than_schedule(run: Run) -> bool:
    """Whether a component may have had a duty other than placing pods, such as making or removing objects.

    That is so if a helper was at work, or if there is a custom resource, which a scheduler may serve too.
    """
    proven = answerers(run.stage)
    others = [component for component in run.stage.components.values() if component not in proven]
    callers = {call.by for call in run.history.calls}
    groups = {change.resource_id[0] for change in run.record.changes}
    return any("." in group and not group.endswith(".k8s.io") for group in groups) or any(
        component.name in callers if component.spec.one_shot else was_given_work(run, component)
        for component in others
    )
