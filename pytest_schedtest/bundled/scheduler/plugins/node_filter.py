"""The base class of filters that read only the pod and the Node object."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.sdk import Node, Plugin, Pod, Refusal, State, Wake
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import NODES


class NodeFilter(Plugin, ABC):
    """The base of plugins that filter by the Node object. A subclass defines only `refusal_reason`."""

    @abstractmethod
    def refusal_reason(self, pod: Pod, node: Obj) -> str:
        """Returns why the pod can't run on the node, or an empty string if it can."""

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        reason = self.refusal_reason(pod, node.obj)
        return Refusal(reason) if reason else None

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES, self.is_lifted)]

    def is_lifted(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        if new is None or self.refusal_reason(pod, new):
            return False
        return old is None or bool(self.refusal_reason(pod, old))
