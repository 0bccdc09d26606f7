"""Works out which rules keep a pod off a node, according to Kubernetes' documentation.

Where the documentation allows two answers, the `lenient` reading lets the pod in and the strict reading keeps
it out. The search uses both readings to discard the cases that have more than one legal result.
"""

from collections.abc import Iterator

from pytest_schedtest.explore.cluster_model import HOSTNAME, THROTTLES, ClusterModel
from pytest_schedtest.explore.fit_devices import device_rules
from pytest_schedtest.explore.fit_relations import inter_pod_rules, matches_node_affinity
from pytest_schedtest.explore.fit_storage import storage_rules
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of
from pytest_schedtest.kube.pods import Amounts, add_to, allocatable_of, gates_of, requests_of
from pytest_schedtest.kube.selectors import selects
from pytest_schedtest.kube.taints import untolerated


def blocking_rules(cluster: ClusterModel, pod: Obj, node: Obj, *, lenient: bool) -> set[str]:
    """Returns the rules that keep the pod off the node even if it preempts all pods of lower priority."""
    if nominee := cluster.nominee:
        cluster = cluster.with_pod_on(nominee, nominee["spec"]["nodeSelector"][HOSTNAME])
    found = blocking_rules_now(cluster, pod, node, lenient=lenient)
    victims = [other for other in cluster.pods_on(node) if _priority(other) < _priority(pod)]
    if not found or not victims:
        return found
    for victim in victims:
        cluster = cluster.with_pod_on(victim, None)
    left = blocking_rules_now(cluster, pod, node, lenient=lenient)
    return found & left if lenient else left


def blocking_rules_now(cluster: ClusterModel, pod: Obj, node: Obj, *, lenient: bool) -> set[str]:
    """Returns the rules that keep the pod off the node if it preempts nothing."""
    throttled = (
        _is_throttled(cluster, pod, throttle, lenient=lenient) for throttle in cluster.all(*THROTTLES)
    )
    return {
        *_basic_rules(cluster, pod, node),
        *inter_pod_rules(cluster, pod, node, lenient=lenient),
        *storage_rules(cluster, pod, node, lenient=lenient),
        *device_rules(cluster, pod, node),
        *(["throttle"] if any(throttled) else []),
    }


def throttled_pods(cluster: ClusterModel, throttle: Obj, *, lenient: bool) -> list[Obj]:
    """Returns the bound pods that count against the throttle."""
    pods = [pod for pod in cluster.bound_pods if _throttle_selects(cluster, throttle, pod)]
    return [pod for pod in pods if not (lenient and (is_terminating(pod) or "schedulerName" in pod["spec"]))]


def _basic_rules(cluster: ClusterModel, pod: Obj, node: Obj) -> Iterator[str]:
    neighbours = cluster.pods_on(node)
    used: Amounts = {}
    for other in (pod, *neighbours):
        add_to(used, requests_of(other))
    room = allocatable_of(node)
    broken = {
        "gates": gates_of(pod),
        "cordon": node["spec"].get("unschedulable"),
        "taint": untolerated(node, pod["spec"].get("tolerations") or ()),
        "selector": not matches_node_affinity(pod, node),
        "resources": any(used[name] > room.get(name, 0) for name in requests_of(pod)),
        "port": any(_host_ports(pod) & _host_ports(other) for other in neighbours),
    }
    return (rule for rule, is_broken in broken.items() if is_broken)


def _priority(pod: Obj) -> int:
    return int(pod["spec"].get("priority", 0))


def _host_ports(pod: Obj) -> set[int]:
    return {port["hostPort"] for one in pod["spec"]["containers"] for port in one.get("ports", ())}


def _throttle_selects(cluster: ClusterModel, throttle: Obj, pod: Obj) -> bool:
    (term,) = throttle["spec"]["selector"]["selectorTerms"]
    if throttle["kind"] == "Throttle" and pod["metadata"].get("namespace"):
        return False
    in_namespace = selects(term.get("namespaceSelector", {}), cluster.namespace_labels(pod))
    return in_namespace and selects(term["podSelector"], labels_of(pod))


def _is_throttled(cluster: ClusterModel, pod: Obj, throttle: Obj, *, lenient: bool) -> bool:
    limit: int = dig(throttle, "spec", "threshold", "resourceCounts", "pod")
    used = len(throttled_pods(cluster, throttle, lenient=lenient))
    return used >= limit and _throttle_selects(cluster, throttle, pod)
