"""The invariant `no-overfill`: no node is filled past its allocatable resources."""

from collections import defaultdict
from collections.abc import Iterable

from pytest_schedtest.harness.model.errors import Invariant, Violation
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.kube.objects import Key, Obj, dig, key_of, name_of, uid_of
from pytest_schedtest.kube.pods import (
    Amounts,
    add_to,
    allocatable_of,
    is_finished,
    least_requests_of,
    node_of,
    raise_to,
)
from pytest_schedtest.kube.quantity import format_milli
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.profiles import Profiles


def find_overfill(log: EventLog, nodes: Iterable[Obj], profiles: Profiles) -> list[Violation]:
    """Returns a violation for the first bind that filled a node past its highest allocatable.

    Only binds that the component was told succeeded count, because it knows of those without any watch.
    A resource that a pod's profile ignores, or that a claim provides, is not counted for that pod.
    """
    offered: defaultdict[str, Amounts] = defaultdict(dict)
    earlier = (node for c in log.changes if c.resource_id == NODES.id for node in (c.old, c.new) if node)
    for known in (*nodes, *earlier):
        raise_to(offered[name_of(known)], allocatable_of(known))
    usage: defaultdict[str, _NodeUsage] = defaultdict(_NodeUsage)
    smallest: dict[str, Amounts] = {}
    for change in sorted(log.changes, key=lambda change: change.version):
        if change.resource_id == NODES.id and not change.new:
            usage.pop(name_of(change.obj), None)
        if change.resource_id != PODS.id:
            continue
        pod = change.obj
        key, node = key_of(pod), node_of(pod)
        mapped = dig(pod, "status", "extendedResourceClaimStatus", "requestMappings") or ()
        from_devices = {mapping["resourceName"] for mapping in mapped}
        asked = {
            name: amount
            for name, amount in least_requests_of(pod).items()
            if not profiles.ignores(pod, name) and name not in from_devices
        }
        asked = smallest[uid_of(pod)] = {
            name: min(n, asked.get(name, 0)) for name, n in smallest.get(uid_of(pod), asked).items()
        }
        was_counted = usage[node].remove(key)
        if not change.new or is_finished(pod):
            continue
        bind = _confirmed_bind(log, pod) if node and change.old and not node_of(change.old) else None
        if was_counted or bind:
            usage[node].add(key, asked)
        if bind and node in offered:
            for name in asked:
                if usage[node].total[name] > offered[node].get(name, 0):
                    return [_violation(bind, node, name, usage[node], offered[node].get(name, 0))]
    return []


class _NodeUsage:
    def __init__(self) -> None:
        self.pods: dict[Key, Amounts] = {}
        self.total: Amounts = {}

    def add(self, key: Key, asked: Amounts) -> None:
        self.pods[key] = asked
        add_to(self.total, asked)

    def remove(self, key: Key) -> bool:
        """Subtracts a pod's requests from the node's total. Returns whether the pod had been counted."""
        asked = self.pods.pop(key, None)
        add_to(self.total, asked or {}, -1)
        return asked is not None


def _confirmed_bind(log: EventLog, pod: Obj) -> Call | None:
    """Returns the request that bound the pod, if the component saw it succeed and it is unambiguous."""
    is_name_reused = len(log.pod_uids[key_of(pod)]) > 1
    accepted = [call for call in log.binds(pod) if call.took_effect and (call.uid or not is_name_reused)]
    return accepted[0] if len(accepted) == 1 and accepted[0].told_success else None


def _violation(bind: Call, node: str, resource: str, usage: _NodeUsage, offered: int) -> Violation:
    keys = [key for key, asked in usage.pods.items() if asked.get(resource)]
    names = ", ".join(key[1] for key in keys[-10:])
    return Violation(
        f"node {node} was filled past its allocatable {resource}",
        expected="no node filled past its allocatable (invariant no-overfill)",
        happened=f"{node} offers {format_milli(offered)} {resource}, "
        f"and the pods bound to it ({names}) ask for {format_milli(usage.total[resource])}",
        about=keys,
        moment=bind.began,
        invariant=Invariant.NO_OVERFILL,
    )
