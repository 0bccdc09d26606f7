"""What `is:` and `boundTo:` mean for one object."""

from pytest_schedtest.harness.conditions import Condition
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.wording import shorten
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.proxy.transport.calls import refusal_of


def departure_from(condition: Condition, run: Run, obj: Obj, *, gone: bool, since: float) -> str:
    """How an object departs from a condition, as in `is bound to n2`. Empty if it doesn't."""
    state, key = condition.is_, key_of(obj)
    if state == "unbound" and (binds := run.record.binds(obj, since)) and not node_of(obj):
        return f"has no node, but {binds[0].by} tried to bind it to {binds[0].node or 'one'}"
    if state == "evicted" and not run.record.was_evicted(key):
        return "was deleted, not evicted" if gone or is_terminating(obj) else "has not been evicted"
    removal = {"terminating": is_terminating(obj), "gone": gone, "removed": gone or is_terminating(obj)}
    if not removal.get(state or "", True):
        return "is still terminating" if is_terminating(obj) else "exists, and is not being deleted"
    if condition.kind_name == "Pod" and not _is_placed_as(condition, run, obj):
        return describe_pod(run, obj)
    return ""


def _is_placed_as(condition: Condition, run: Run, pod: Obj) -> bool:
    node = node_of(pod)
    if condition.bound_to and node not in condition.bound_to:
        return False
    match condition.is_:
        case "bound" | "unbound":
            return bool(node) == (condition.is_ == "bound")
        case "running":
            return bool(node) and dig(pod, "status", "phase") == "Running"
        case "unschedulable":
            return not node and bool(refusal_of(pod)) and _was_refused(run, pod)
        case "held":
            return run.driver.is_held(pod)
    return True


def _was_refused(run: Run, pod: Obj) -> bool:
    return run.record.was_refused(pod) or not run.target.components  # With no proxy, the writer is unknown.


def describe_pod(run: Run, pod: Obj) -> str:
    """Where a pod stands with the scheduler."""
    if node := node_of(pod):
        return f"is bound to {node} ({dig(pod, 'status', 'phase')})"
    if gates := gates_of(pod):
        return f"has no node, and still has the gate {', '.join(gates)}"
    if run.target.permit and run.driver.is_held(pod):
        return f"is held {run.driver.where}"
    binds = run.record.binds(pod)
    tries = f"{len(binds)} bind attempt{'s' * (len(binds) != 1)}" if binds else "no bind attempt"
    tries = tries if run.target.components else "no bind that took effect"
    if refusal := refusal_of(pod):
        said = shorten(": ".join(filter(None, map(refusal.get, ("reason", "message")))) or "no reason", 300)
        if not _was_refused(run, pod):
            return f"has no node, and a PodScheduled=False that the scheduler did not write itself ({said})"
        return f"has no node: the scheduler made {tries}, and wrote PodScheduled=False ({said})"
    return f"has no node: the scheduler made {tries}, and has not written PodScheduled=False"
