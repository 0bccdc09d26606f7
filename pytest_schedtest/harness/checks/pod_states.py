"""Evaluates the keys `is`, `boundTo` and `match` of a condition against one object."""

from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.matching import mismatch
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.proxy.transport.calls import refusal_of


def explain_mismatch(
    condition: Condition, obj: Obj, state: ScenarioState, *, gone: bool = False, since: float = 0
) -> str:
    """Returns how an object breaks a condition, like `is bound to n2`, or "" if it does not.

    `gone` says that `obj` is the last state of a deleted object. Bind attempts before `since` don't count.
    """
    wanted = condition.is_
    if wanted == "unbound" and (binds := state.log.binds(obj, since)) and not node_of(obj):
        return f"has no node, but {binds[0].by} tried to bind it to {binds[0].node or 'one'}"
    if wanted == "evicted" and not state.log.was_evicted(key_of(obj)):
        return "was deleted, not evicted" if gone or is_terminating(obj) else "has not been evicted"
    removal = {"terminating": is_terminating(obj), "gone": gone, "removed": gone or is_terminating(obj)}
    if not removal.get(wanted or "", True):
        return "is still terminating" if is_terminating(obj) else "exists, and is not being deleted"
    if condition.kind_name == "Pod" and not _is_placed_as(condition, obj, state):
        return describe_pod(obj, state)
    difference = "" if condition.match is None else mismatch(condition.match, obj)
    return f"does not match: {difference}" if difference else ""


def describe_pod(pod: Obj, state: ScenarioState) -> str:
    """Returns a phrase that describes a pod's scheduling state, like `is bound to n1 (Running)`."""
    if node := node_of(pod):
        return f"is bound to {node} ({dig(pod, 'status', 'phase')})"
    if gates := gates_of(pod):
        return f"has no node, and still has the gate {', '.join(gates)}"
    if state.is_held(pod):
        return f"is held {state.hold_location}"
    binds = len(state.log.binds(pod))
    tries = f"{binds or 'no'} bind {'attempts' if binds > 1 else 'attempt'}"
    tries = tries if state.target.components else "no bind that took effect"
    if refusal := refusal_of(pod):
        said = ": ".join(filter(None, map(refusal.get, ("reason", "message")))) or "no reason"
        if not _was_refused(pod, state):
            return f"has no node, and a PodScheduled=False that the scheduler did not write itself ({said})"
        return f"has no node: the scheduler made {tries}, and wrote PodScheduled=False ({said})"
    return f"has no node: the scheduler made {tries}, and has not written PodScheduled=False"


def _is_placed_as(condition: Condition, pod: Obj, state: ScenarioState) -> bool:
    node = node_of(pod)
    if condition.bound_to and node not in condition.bound_to:
        return False
    match condition.is_:
        case "bound" | "unbound":
            is_so = bool(node) == (condition.is_ == "bound")
        case "running":
            is_so = bool(node) and dig(pod, "status", "phase") == "Running"
        case "unschedulable":
            is_so = not node and bool(refusal_of(pod)) and _was_refused(pod, state)
        case "gated":
            is_so = bool(gates_of(pod))
        case "held":
            is_so = state.is_held(pod)
        case _:
            is_so = True
    return is_so


def _was_refused(pod: Obj, state: ScenarioState) -> bool:
    # Without the proxy, there is no record of who wrote PodScheduled=False.
    return state.log.was_refused(pod) or not state.target.components
