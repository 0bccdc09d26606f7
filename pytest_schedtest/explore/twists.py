"""The faults that may go with a case's change. Each returns None for a case that it does not suit."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from pytest_schedtest.explore.case import Case, waiting_pods
from pytest_schedtest.explore.fit import NOMINEE, THROTTLES, present_obstacles
from pytest_schedtest.explore.script import Script, plain_script
from pytest_schedtest.explore.world import Step, identity, lingers, reference
from pytest_schedtest.kube.objects import Obj, merge_patch
from pytest_schedtest.kube.pods import gates_of, node_of

_WATCHED = {"Pod": "pods", "Node": "nodes", "Throttle": "throttles", "ClusterThrottle": "clusterthrottles"}
_STOP, _START = {"stop": "scheduler"}, {"start": "scheduler"}
_PIN = {"pinned": "here"}
_REMOVAL = {"verb": ["delete", "create"]}
"""Of a victim: a deletion, or an eviction."""


def watched_resource(case: Case) -> str | None:
    kinds = {identity(body)[0] for step in case.change.steps for body in step.values()}
    return _WATCHED.get(kinds.pop()) if len(kinds) == 1 else None


def _watch(resource: str, action: str, **more: str) -> Step:
    """Optional, since a scheduler need not watch."""
    return {"fault": {"watch": resource, "do": action, "optional": True, **more}}


def _bind_fault(pod: Obj, action: str, **more: Any) -> Step:
    return {"fault": {"request": "bind", **pod, "do": action, **more}}


def _binding(pod: Obj) -> Step:
    return {"expect": {"requests": "bind", **pod}}


def _sole_pod(case: Case, script: Script) -> Obj | None:
    """The waiting pod, if there is one only, and it is to be bound."""
    goal = script.goal["expect"]
    return (
        reference(waiting_pods(case.end)[0])
        if "pod" in goal and case.change.kind != "own-name-reused"
        else None
    )


def _gap(ending: str, case: Case, script: Script) -> Script | None:
    if not (resource := watched_resource(case)):
        return None
    pause = _watch(resource, "pause", **{"as": "gap"})
    return script._replace(change=[pause, *script.change, _watch(resource, ending), {"release": "gap"}])


def _outage(case: Case, script: Script) -> Script | None:
    if (resource := watched_resource(case)) not in ("pods", "nodes"):
        return None
    read = {"verb": ["list", "watch"], "resource": resource}
    fault = {"fault": {"request": read, "do": "fail", "status": 503, "as": "gap"}}
    felt = {"expect": {"requests": {**read, "status": 503}}}
    return script._replace(
        change=[fault, _watch(str(resource), "cut"), felt, *script.change, {"release": "gap"}]
    )


def _stopped(_: Case, script: Script) -> Script:
    return script._replace(change=[_STOP, *script.change, _START])


def _restarted(case: Case, script: Script) -> Script:
    caught_up = {"stays": {**reference(waiting_pods(case.start)[0]), "is": "unbound"}}
    return script._replace(change=[{"restart": "scheduler"}, caught_up, *script.change])


def _mid_refusal(case: Case, script: Script) -> Script | None:
    pod = _sole_pod(case, script)
    if not pod or case.prelude or gates_of(waiting_pods(case.start)[0]):
        return None
    refusal = {"verb": ["patch", "update"], "subresource": "status"}
    return script._replace(
        arrive=[{"fault": {"request": refusal, **pod, "do": "hold", "as": "slow"}}, *script.arrive],
        wait=[{"expect": {"requests": refusal, **pod}}],
        change=[*script.change, {"release": "slow"}],
    )


def _bind_fails(status: int, times: int, case: Case, script: Script) -> Script | None:
    pod = _sole_pod(case, script)
    return (
        script._replace(change=[_bind_fault(pod, "fail", status=status, times=times), *script.change])
        if pod
        else None
    )


def _mid_bind(meanwhile: str, case: Case, script: Script) -> Script | None:
    """The freed pod's bind is held, something happens, and the bind fails."""
    if not (pod := _sole_pod(case, script)):
        return None
    fail = {"release": {"fault": "slow", "do": "fail"}}
    endings: dict[str, list[Step]] = {
        "no echo": [_watch("pods", "pause"), fail],
        "killed": [_STOP, fail, _START],
        "namesake": [{"delete": pod}, {"create": pod}, fail],
    }
    if meanwhile == "namesake" and not _fits_when_plain(case):
        return None
    hold = _bind_fault(pod, "hold", times=1, **{"as": "slow"})
    return script._replace(change=[hold, *script.change, _binding(pod), *endings[meanwhile]])


def _fits_when_plain(case: Case) -> bool:
    pod = reference(waiting_pods(case.end)[0])
    end = case.end.after([{"delete": pod}, {"create": pod}])
    return any(not present_obstacles(end, waiting_pods(end)[0], node, lenient=False) for node in end.nodes)


def _rejected(order: str, case: Case, script: Script) -> Script | None:
    """The freed pod is held and rejected, and a node changes before or after that."""
    pod = _sole_pod(case, script)
    if not pod or case.change.kind != "pod-deleted" or case.start.get("Pod", NOMINEE):
        return None
    if {"volumes", "priority"} & set(waiting_pods(case.end)[0]["spec"]):
        return None
    held, reject = {"expect": {**pod, "is": "held"}}, {"permit": {**pod, "do": "reject"}}
    touch = {"patch": {**reference(case.end.nodes[0]), "merge": {"metadata": {"labels": _PIN}}}}
    return script._replace(
        arrive=[merge_patch(step, {"create": {"hold": True}}) for step in script.arrive],
        change=[
            *script.change,
            held,
            *([touch, {"stays": pod}, reject] if order == "before" else [reject, {"stays": pod}, touch]),
        ],
        goal=held,
    )


def _removal_fails(case: Case, script: Script) -> Script | None:
    victims = [reference(pod) for pod in case.end.placed]
    if not victims or not waiting_pods(case.end)[0]["spec"].get("priority"):
        return None
    faults = [
        {"fault": {"request": _REMOVAL, **victim, "do": "fail", "status": 403, "times": 1, "optional": True}}
        for victim in victims
    ]
    return script._replace(change=[*faults, *script.change])


def _removal_is_slow(case: Case, script: Script) -> Script | None:
    """The one victim has gone before its removal is answered."""
    pod = waiting_pods(case.end)[0]
    if len(case.end.placed) != 1 or not pod["spec"].get("priority"):
        return None
    if any(not present_obstacles(case.end, pod, node, lenient=True) for node in case.end.nodes):
        return None
    victim = reference(case.end.placed[0])
    hold = {"fault": {"request": _REMOVAL, **victim, "do": "hold-reply", "times": 1, "as": "slow"}}
    gone = {**victim, "is": "gone"}
    return script._replace(
        change=[hold, *script.change, {"expect": gone}, {"stays": gone}, {"release": "slow"}]
    )


def _blocker(history: str, case: Case, script: Script) -> Script | None:
    """The pod whose deletion is the change is the scheduler's to place, and that goes wrong."""
    if case.change.kind != "pod-deleted" or case.prelude or case.start.get("Pod", NOMINEE):
        return None
    world = case.start
    blocker = world.objects[identity(case.change.steps[0]["delete"])]
    pod, node = reference(blocker), world.get("Node", node_of(blocker))
    is_odd = lingers(blocker) or {"schedulerName", "volumes"} & set(blocker["spec"]) or not node
    if is_odd or waiting_pods(world)[0]["spec"].get("priority"):
        return None
    if present_obstacles(world.with_pod_on(blocker, None), blocker, node, lenient=False):
        return None
    made = next(step for step in script.build if step.get("create", {}).get("pod") == pod["pod"])
    is_held = history.startswith("held")
    create = merge_patch(
        made, {"create": {"nodeName": None, "hold": is_held or None, "spec": {"nodeSelector": _PIN}}}
    )
    pin, unpin = (
        {"patch": {**reference(node), "merge": {"metadata": {"labels": to}}}}
        for to in (_PIN, dict.fromkeys(_PIN))
    )
    bound, hold = {"expect": {**pod, "is": "bound"}}, _bind_fault(pod, "hold", times=1, **{"as": "slow"})
    arrival, change = {
        "bind failed": ([_bind_fault(pod, "fail", times=1), create, bound], script.change),
        "reply lost": (
            [_bind_fault(pod, "lose-reply", times=1), create, bound, {"stays": pod}],
            script.change,
        ),
        "killed": (
            [
                _bind_fault(pod, "hold-reply", times=1, **{"as": "slow"}),
                create,
                bound,
                _STOP,
                {"release": "slow"},
                _START,
            ],
            script.change,
        ),
        "deleted": ([hold, create, _binding(pod)], [*script.change, {"release": "slow"}]),
        "shut out": (
            [hold, create, _binding(pod)],
            [
                unpin,
                {"stays": pod},
                _bind_fault(pod, "fail", optional=True),
                {"release": {"fault": "slow", "do": "fail"}},
            ],
        ),
        "held and deleted": ([create, {"expect": {**pod, "is": "held"}}], script.change),
        "held and rejected": (
            [create, {"expect": {**pod, "is": "held"}}],
            [unpin, {"stays": pod}, {"permit": {**pod, "do": "reject"}}],
        ),
    }[history]
    # A scheduler need not count a pod that it has yet to bind against every rule, so no refusal is awaited.
    wait = script.wait if bound in arrival else [{"stays": reference(waiting_pods(world)[0])}]
    others = [
        step for step in script.build if step is not made and ("create" in step or not world.all(*THROTTLES))
    ]
    counted = [
        {"expect": {**reference(one), "match": {"status": {"throttled": {}}}}}
        for one in world.all(*THROTTLES)
    ]
    return script._replace(build=[*others, *counted, pin, *arrival], wait=wait, change=change)


class Twist(NamedTuple):
    """`words` end a title. One with more `weight` hides the change itself, so every kind is worth trying."""

    apply: Callable[[Case, Script], Script | None]
    words: str
    features: tuple[str, ...] = ()
    weight: int = 1


TWISTS = {
    "watch-expired": Twist(partial(_gap, "expire"), "in a gap after which the watch has expired", weight=3),
    "bind-error": Twist(partial(_bind_fails, 500, 1), "and its first bind meets a server error"),
    "blocker-rebound": Twist(partial(_blocker, "bind failed"), "after its first bind had failed"),
    "watch-cut": Twist(partial(_gap, "cut"), "just before the watch is cut", weight=2),
    "mid-refusal": Twist(_mid_refusal, "while its refusal is being written"),
    "blocker-mid-bind": Twist(partial(_blocker, "deleted"), "during its bind"),
    "stopped": Twist(_stopped, "while the scheduler is stopped", weight=3),
    "bind-refused": Twist(partial(_bind_fails, 429, 1), "and its first bind is refused"),
    "blocker-reply-lost": Twist(partial(_blocker, "reply lost"), "after the reply to its bind was lost"),
    "blocker-bind-fails": Twist(partial(_blocker, "shut out"), "or rather its bind fails"),
    "blocker-held": Twist(partial(_blocker, "held and deleted"), "while it is held", ("permit",)),
    "blocker-rejected": Twist(partial(_blocker, "held and rejected"), "or rather is rejected", ("permit",)),
    "rejected": Twist(partial(_rejected, "after"), "is rejected, and then a node changes", ("permit",)),
    "rejected-late": Twist(partial(_rejected, "before"), "and is rejected after a node changes", ("permit",)),
    "bind-unechoed": Twist(partial(_mid_bind, "no echo"), "and its bind fails while the watch of pods lags"),
    "killed-mid-bind": Twist(partial(_mid_bind, "killed"), "and the scheduler is killed during its bind"),
    "namesake-mid-bind": Twist(partial(_mid_bind, "namesake"), "and it is replaced during its bind"),
    "blocker-killed": Twist(partial(_blocker, "killed"), "after the scheduler was killed during its bind"),
    "outage": Twist(_outage, "while the API can't be read"),
    "restarted": Twist(_restarted, "after the scheduler has restarted"),
    "bind-errors": Twist(partial(_bind_fails, 500, 6), "and six binds in a row fail"),
    "removal-fails": Twist(_removal_fails, "and its victim's removal fails once", ("preemption",)),
    "removal-slow": Twist(_removal_is_slow, "and its victim's removal is answered late", ("preemption",)),
}


def script_of(case: Case) -> Script | None:
    """None if its twist does not suit it."""
    script = plain_script(case)
    return TWISTS[case.twist].apply(case, script) if case.twist else script
