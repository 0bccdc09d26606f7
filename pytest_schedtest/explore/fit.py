"""What keeps a pod off a node, by the documentation.

It chooses which cases are worth running, and vetoes those where two answers are legal. Wherever the
documentation leaves room, a `lenient` reading lets the pod in and a strict one keeps it out.
"""

from collections.abc import Iterator

from pytest_schedtest.explore.fit_relations import is_selected, relation_obstacles
from pytest_schedtest.explore.fit_storage import storage_obstacles
from pytest_schedtest.explore.world import HOSTNAME, World
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, name_of
from pytest_schedtest.kube.pods import Amounts, add_to, allocatable_of, gates_of, node_of, requests_of
from pytest_schedtest.kube.selectors import selects
from pytest_schedtest.kube.taints import untolerated

NOMINEE = "nominee"
"""The name of a pod that has preempted another, and waits for it to go."""
THROTTLES = ("Throttle", "ClusterThrottle")


def obstacles(world: World, pod: Obj, node: Obj, *, lenient: bool) -> set[str]:
    """The rules that it would break there, even after preempting."""
    if nominee := world.get("Pod", NOMINEE):
        world = world.with_pod_on(nominee, nominee["spec"]["nodeSelector"][HOSTNAME])
    found = present_obstacles(world, pod, node, lenient=lenient)
    victims = [other for other in _on(world, node) if _priority(other) < _priority(pod)]
    if not found or not victims:
        return found
    for victim in victims:
        world = world.with_pod_on(victim, None)
    left = present_obstacles(world, pod, node, lenient=lenient)
    return found & left if lenient else left


def present_obstacles(world: World, pod: Obj, node: Obj, *, lenient: bool) -> set[str]:
    return {
        *_own_obstacles(world, pod, node),
        *relation_obstacles(world, pod, node, lenient=lenient),
        *storage_obstacles(world, pod, node, lenient=lenient),
        *(
            "throttle"
            for throttle in world.all(*THROTTLES)
            if _is_throttled(world, pod, throttle, lenient=lenient)
        ),
    }


def throttled_pods(world: World, throttle: Obj, *, lenient: bool) -> list[Obj]:
    """The placed pods that count against it."""
    pods = [pod for pod in world.placed if _covers(world, throttle, pod)]
    return [pod for pod in pods if not (lenient and (is_terminating(pod) or "schedulerName" in pod["spec"]))]


def _own_obstacles(world: World, pod: Obj, node: Obj) -> Iterator[str]:
    neighbours = _on(world, node)
    used: Amounts = {}
    for other in (pod, *neighbours):
        add_to(used, requests_of(other))
    room = allocatable_of(node)
    broken = {
        "gates": gates_of(pod),
        "cordon": node["spec"].get("unschedulable"),
        "taint": untolerated(node, pod["spec"].get("tolerations") or ()),
        "selector": not is_selected(pod, node),
        "resources": any(used[name] > room.get(name, 0) for name in requests_of(pod)),
        "port": any(_ports(pod) & _ports(other) for other in neighbours),
    }
    return (rule for rule, is_broken in broken.items() if is_broken)


def _on(world: World, node: Obj) -> list[Obj]:
    return [pod for pod in world.placed if node_of(pod) == name_of(node)]


def _priority(pod: Obj) -> int:
    return int(pod["spec"].get("priority", 0))


def _ports(pod: Obj) -> set[int]:
    return {
        port["hostPort"] for container in pod["spec"]["containers"] for port in container.get("ports", ())
    }


def _covers(world: World, throttle: Obj, pod: Obj) -> bool:
    (term,) = throttle["spec"]["selector"]["selectorTerms"]
    if throttle["kind"] == "Throttle" and pod["metadata"].get("namespace"):
        return False
    in_namespace = selects(term.get("namespaceSelector", {}), world.namespace_labels(pod))
    return in_namespace and selects(term["podSelector"], labels_of(pod))


def _is_throttled(world: World, pod: Obj, throttle: Obj, *, lenient: bool) -> bool:
    limit: int = dig(throttle, "spec", "threshold", "resourceCounts", "pod")
    return _covers(world, throttle, pod) and len(throttled_pods(world, throttle, lenient=lenient)) >= limit
