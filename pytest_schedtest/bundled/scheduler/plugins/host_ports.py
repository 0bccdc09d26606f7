"""Keeps pods with conflicting host ports off the same node."""

from collections.abc import Hashable, Iterable

from pytest_schedtest.bundled.scheduler.interface import NODE_ADDED, Skip
from pytest_schedtest.bundled.scheduler.pods import HostPort, frees_resources, has_left_node
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Node, Plugin, Pod, Refusal, State, Wake
from pytest_schedtest.kube.resources import PODS


class NodePorts(Plugin):
    """Refuses a node where another pod uses the same protocol, port and address."""

    name = "NodePorts"

    def signature(self, pod: Pod) -> Hashable:
        return pod.host_ports

    def wakes_on(self) -> Iterable[Wake]:
        return [NODE_ADDED, Wake(PODS, self.frees_port, when=frees_resources)]

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if pod.host_ports else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        taken = _clash(pod.host_ports, node.ports)
        return Refusal("node(s) had a host port of the pod's in use", resolvable=True) if taken else None

    def frees_port(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        return has_left_node(old, new) and _clash(pod.host_ports, old.host_ports)


def _clash(wanted: Iterable[HostPort], taken: Iterable[HostPort]) -> bool:
    return any(port.clashes(other) for port in wanted for other in taken)
