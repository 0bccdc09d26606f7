"""The faults that can be added to a case. Each function returns None for a case that it does not suit."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.cluster_model import (
    THROTTLES,
    ClusterModel,
    Step,
    kind_and_name,
    patch_step,
    reference,
    stays_terminating,
)
from pytest_schedtest.explore.fit import blocking_rules_now
from pytest_schedtest.explore.script import Script, expect_match, script_without_fault
from pytest_schedtest.kube.objects import Obj, merge_patch
from pytest_schedtest.kube.pods import node_of

_WATCHED = {
    "Pod": "pods",
    "Node": "nodes",
    "Throttle": "throttles",
    "ClusterThrottle": "clusterthrottles",
    "ResourceClaim": "resourceclaims",
    "ResourceSlice": "resourceslices",
    "DeviceClass": "deviceclasses",
}
_STOP, _START = {"stop": "scheduler"}, {"start": "scheduler"}
_RELEASE, _RELEASE_WITH_ERROR = {"release": "slow"}, {"release": {"fault": "slow", "do": "fail"}}
_PIN = {"pinned": "here"}
_REMOVAL = {"verb": ["delete", "create"]}
"""Matches the deletion or the eviction of a preemption's victim."""


def watched_resource(case: GeneratedCase) -> str | None:
    """Returns the resource whose watch carries the case's change, if there is exactly one."""
    kinds = {kind_and_name(body)[0] for step in case.change.steps for body in step.values()}
    return _WATCHED.get(kinds.pop()) if len(kinds) == 1 else None


def _watch_fault(resource: str, action: str, **more: str) -> Step:
    """Returns a `fault` step for a resource's watch. It is optional, as a scheduler need not watch."""
    return {"fault": {"watch": resource, "do": action, "optional": True, **more}}


def _request_fault(request: str | Obj, pod: Obj, action: str, **more: Any) -> Step:
    return {"fault": {"request": request, **pod, "do": action, **more}}


def _hold_once(request: str | Obj, pod: Obj, action: str = "hold") -> Step:
    return _request_fault(request, pod, action, times=1, **{"as": "slow"})


def _expect_bind_request(pod: Obj) -> Step:
    return {"expect": {"requests": "bind", **pod}}


def _pod_to_bind(case: GeneratedCase, script: Script) -> Obj | None:
    """Returns a reference to the pending pod, if there is only one and the goal is that it is bound."""
    is_suitable = "pod" in script.goal["expect"] and case.change.kind != "own-name-reused"
    return reference(case.end.pending_pod) if is_suitable else None


def _fits_somewhere(cluster: ClusterModel, *, lenient: bool) -> bool:
    pod = cluster.pending_pod
    return any(not blocking_rules_now(cluster, pod, node, lenient=lenient) for node in cluster.nodes)


def _watch_gap(ending: str, case: GeneratedCase, script: Script) -> Script | None:
    if not (resource := watched_resource(case)):
        return None
    pause = _watch_fault(resource, "pause", **{"as": "gap"})
    return script.around_change([pause], [_watch_fault(resource, ending), {"release": "gap"}])


def _outage(case: GeneratedCase, script: Script) -> Script | None:
    if (resource := watched_resource(case)) not in ("pods", "nodes"):
        return None
    read = {"verb": ["list", "watch"], "resource": resource}
    fault = {"fault": {"request": read, "do": "fail", "status": 503, "as": "gap"}}
    failure = {"expect": {"requests": {**read, "status": 503}}}
    return script.around_change([fault, _watch_fault(str(resource), "cut"), failure], [{"release": "gap"}])


def _stopped(_: GeneratedCase, script: Script) -> Script:
    return script.around_change([_STOP], [_START])


def _restarted(case: GeneratedCase, script: Script) -> Script:
    caught_up = {"stays": {**reference(case.start.pending_pod), "is": "unbound"}}
    return script.around_change([{"restart": "scheduler"}, caught_up])


def _during_refusal(case: GeneratedCase, script: Script) -> Script | None:
    pod = _pod_to_bind(case, script)
    if not pod or case.earlier_changes or "expect" not in script.wait[0]:
        return None
    refusal = {"verb": ["patch", "update"], "subresource": "status"}
    return script.around_change([], [_RELEASE])._replace(
        arrive=[_request_fault(refusal, pod, "hold", **{"as": "slow"}), *script.arrive],
        wait=[{"expect": {"requests": refusal, **pod}}],
    )


def _bind_fails(status: int, times: int, case: GeneratedCase, script: Script) -> Script | None:
    if not (pod := _pod_to_bind(case, script)):
        return None
    return script.around_change([_request_fault("bind", pod, "fail", status=status, times=times)])


def _during_bind(
    event: Literal["lag", "kill", "replace"], case: GeneratedCase, script: Script
) -> Script | None:
    """Adds steps that hold the pod's bind request, cause the `event`, and then fail the bind."""
    if not (pod := _pod_to_bind(case, script)):
        return None
    replacement = [{"delete": pod}, {"create": pod}]
    if event == "replace" and not _fits_somewhere(case.end.after(replacement), lenient=False):
        return None
    endings: dict[str, list[Step]] = {
        "lag": [_watch_fault("pods", "pause"), _RELEASE_WITH_ERROR],
        "kill": [_STOP, _RELEASE_WITH_ERROR, _START],
        "replace": [*replacement, _RELEASE_WITH_ERROR],
    }
    return script.around_change([_hold_once("bind", pod)], [_expect_bind_request(pod), *endings[event]])


def _rejected(case: GeneratedCase, script: Script, *, late: bool = False) -> Script | None:
    """Adds steps that hold the pod at Permit, reject it and relabel a node. `late` relabels first."""
    pod = _pod_to_bind(case, script)
    if not pod or case.change.kind != "pod-deleted" or case.start.nominee:
        return None
    if {"volumes", "priority"} & set(case.end.pending_pod["spec"]):
        return None
    held, reject = {"expect": {**pod, "is": "held"}}, {"permit": {**pod, "do": "reject"}}
    relabel = patch_step(case.end.nodes[0], metadata={"labels": _PIN})
    first, second = (relabel, reject) if late else (reject, relabel)
    arrive = [merge_patch(step, {"create": {"hold": True}}) for step in script.arrive]
    return script.around_change([], [held, first, {"stays": pod}, second])._replace(arrive=arrive, goal=held)


def _removal_fails(case: GeneratedCase, script: Script) -> Script | None:
    victims = [reference(pod) for pod in case.end.bound_pods]
    if not victims or not case.end.pending_pod["spec"].get("priority"):
        return None
    faults = [_request_fault(_REMOVAL, pod, "fail", status=403, times=1, optional=True) for pod in victims]
    return script.around_change(faults)


def _removal_is_slow(case: GeneratedCase, script: Script) -> Script | None:
    """Adds steps that delay the reply to a preemption's deletion until the only victim is gone."""
    end = case.end
    must_preempt = end.pending_pod["spec"].get("priority") and not _fits_somewhere(end, lenient=True)
    if not must_preempt or len(end.bound_pods) != 1:
        return None
    victim = reference(end.bound_pods[0])
    hold, gone = _hold_once(_REMOVAL, victim, "hold-reply"), {**victim, "is": "gone"}
    return script.around_change([hold], [{"expect": gone}, {"stays": gone}, _RELEASE])


def _blocker(problem: str, case: GeneratedCase, script: Script) -> Script | None:
    """Makes the scheduler itself bind the pod that blocks the pending pod, with `problem` injected."""
    cluster = case.start
    if case.change.kind != "pod-deleted" or case.earlier_changes or cluster.nominee:
        return None
    blocker = cluster.objects[kind_and_name(case.change.steps[0]["delete"])]
    pod, node = reference(blocker), cluster.get("Node", node_of(blocker))
    is_unsuitable = (
        stays_terminating(blocker) or {"schedulerName", "volumes"} & set(blocker["spec"]) or not node
    )
    if is_unsuitable or cluster.pending_pod["spec"].get("priority"):
        return None
    if blocking_rules_now(cluster.with_pod_on(blocker, None), blocker, node, lenient=False):
        return None
    original = next(step for step in script.build if step.get("create", {}).get("pod") == pod["pod"])
    hold = True if problem in ("held", "rejected") else None
    unbound = {"nodeName": None, "hold": hold, "spec": {"nodeSelector": _PIN}}
    create = merge_patch(original, {"create": unbound})
    pin, unpin = (patch_step(node, metadata={"labels": labels}) for labels in (_PIN, dict.fromkeys(_PIN)))
    bound, stays = {"expect": {**pod, "is": "bound"}}, {"stays": pod}
    bind_fault, deletion = partial(_request_fault, "bind", pod), script.change
    binding = [_hold_once("bind", pod), create, _expect_bind_request(pod)]
    held = [create, {"expect": {**pod, "is": "held"}}]
    arrival, change = {
        "bind retried": ([bind_fault("fail", status=504, times=1), create, bound], deletion),
        "reply lost": ([bind_fault("lose-reply", times=1), create, bound, stays], deletion),
        "killed": ([_hold_once("bind", pod, "hold-reply"), create, bound, _STOP, _RELEASE, _START], deletion),
        "deleted": (binding, [*deletion, _RELEASE]),
        "bind fails": (binding, [unpin, stays, bind_fault("fail", optional=True), _RELEASE_WITH_ERROR]),
        "held": (held, deletion),
        "rejected": (held, [unpin, stays, {"permit": {**pod, "do": "reject"}}]),
    }[problem]
    # A scheduler need not count an unbound pod against every rule, so the pod need not become Unschedulable.
    wait = script.wait if bound in arrival else [{"stays": reference(cluster.pending_pod)}]
    throttles = cluster.all(*THROTTLES)
    others = [step for step in script.build if step is not original and ("create" in step or not throttles)]
    statuses = [expect_match(throttle, status={"throttled": {}}) for throttle in throttles]
    return script._replace(build=[*others, *statuses, pin, *arrival], wait=wait, change=change)


class _Fault(NamedTuple):
    """A fault to add to a case. One that hides the change itself has a higher `weight`, to run more often."""

    apply: Callable[[GeneratedCase, Script], Script | None]
    title_ending: str
    features: tuple[str, ...] = ()
    weight: int = 1


_PERMIT, _PREEMPTION = ("permit",), ("preemption",)
FAULTS = {
    "watch-expired": _Fault(
        partial(_watch_gap, "expire"), "in a gap after which the watch has expired", weight=3
    ),
    "bind-error": _Fault(partial(_bind_fails, 500, 1), "and its first bind meets a server error"),
    "blocker-rebound": _Fault(partial(_blocker, "bind retried"), "after its first bind had failed"),
    "watch-cut": _Fault(partial(_watch_gap, "cut"), "just before the watch is cut", weight=2),
    "mid-refusal": _Fault(_during_refusal, "while its refusal is being written"),
    "blocker-mid-bind": _Fault(partial(_blocker, "deleted"), "during its bind"),
    "stopped": _Fault(_stopped, "while the scheduler is stopped", weight=3),
    "bind-refused": _Fault(partial(_bind_fails, 429, 1), "and its first bind is refused"),
    "blocker-reply-lost": _Fault(partial(_blocker, "reply lost"), "after the reply to its bind was lost"),
    "blocker-bind-fails": _Fault(partial(_blocker, "bind fails"), "or rather its bind fails"),
    "blocker-held": _Fault(partial(_blocker, "held"), "while it is held", _PERMIT),
    "blocker-rejected": _Fault(partial(_blocker, "rejected"), "or rather is rejected", _PERMIT),
    "rejected": _Fault(_rejected, "is rejected, and then a node changes", _PERMIT),
    "rejected-late": _Fault(partial(_rejected, late=True), "and is rejected after a node changes", _PERMIT),
    "bind-unechoed": _Fault(partial(_during_bind, "lag"), "and its bind fails while the watch of pods lags"),
    "killed-mid-bind": _Fault(partial(_during_bind, "kill"), "and the scheduler is killed during its bind"),
    "namesake-mid-bind": _Fault(partial(_during_bind, "replace"), "and it is replaced during its bind"),
    "blocker-killed": _Fault(partial(_blocker, "killed"), "after the scheduler was killed during its bind"),
    "outage": _Fault(_outage, "while the API can't be read"),
    "restarted": _Fault(_restarted, "after the scheduler has restarted"),
    "bind-errors": _Fault(partial(_bind_fails, 504, 6), "and six binds in a row fail"),
    "removal-fails": _Fault(_removal_fails, "and its victim's removal fails once", _PREEMPTION),
    "removal-slow": _Fault(_removal_is_slow, "and its victim's removal is answered late", _PREEMPTION),
}


def script_of(case: GeneratedCase) -> Script | None:
    """Returns the case's steps with its fault added, or None if the fault does not suit the case."""
    script = script_without_fault(case)
    return FAULTS[case.fault].apply(case, script) if case.fault else script
