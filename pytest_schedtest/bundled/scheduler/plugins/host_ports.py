"""Host ports."""

from collections.abc import Hashable, Iterable

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Plugin, Refusal, Skip, State, Wake
from pytest_schedtest.bundled.scheduler.pods import HostPort, Pod, gives_back
from pytest_schedtest.kube.resources import NODES, PODS


class NodePorts(Plugin):
    """Two pods can't share a protocol, a port and an address."""

    name = "NodePorts"

    def signature(self, pod: Pod) -> Hashable:
        return pod.host_ports

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES, lambda _, old, __: old is None), Wake(PODS, self.frees_port, when=gives_back)]

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if pod.host_ports else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        taken = _clash(pod.host_ports, node.ports)
        return Refusal("node(s) had a host port of the pod's in use", resolvable=True) if taken else None

    def frees_port(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        return (
            old is not None
            and (new is None or new.node != old.node)
            and _clash(pod.host_ports, old.host_ports)
        )


def _clash(wanted: Iterable[HostPort], taken: Iterable[HostPort]) -> bool:
    return any(port.clashes(other) for port in wanted for other in taken)
