"""Binds a pod to its node."""

from pytest_schedtest.bundled.scheduler.sdk import Plugin, Pod, State
from pytest_schedtest.kube.resources import PODS


class DefaultBinder(Plugin):
    """Creates a pod's Binding. It names the UID, so a slow bind can't bind a new pod of the same name."""

    name = "DefaultBinder"

    async def bind(self, pod: Pod, state: State, node: str) -> bool:
        binding = {
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"namespace": pod.namespace, "name": pod.name, "uid": pod.uid},
            "target": {"kind": "Node", "name": node},
        }
        await self.handle.client.call("POST", PODS.path(*pod.key, "binding"), binding)
        return True
