"""The base of filters that look at nothing but the pod and the Node object."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Plugin, Refusal, State, Wake
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import NODES


class NodeRule(Plugin, ABC):
    """Its hint is the rule itself, asked before and after, so the two can't disagree."""

    @abstractmethod
    def objection(self, pod: Pod, node: Obj) -> str:
        """Empty if the pod may go there."""

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        reason = self.objection(pod, node.obj)
        return Refusal(reason) if reason else None

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES, self.is_lifted)]

    def is_lifted(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        return (
            new is not None
            and not self.objection(pod, new)
            and (old is None or bool(self.objection(pod, old)))
        )
