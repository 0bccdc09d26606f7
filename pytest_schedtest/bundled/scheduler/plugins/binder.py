"""The bind itself."""

from pytest_schedtest.bundled.scheduler.plugin import Plugin, State
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.resources import PODS


class DefaultBinder(Plugin):
    """The UID keeps a slow bind from placing another pod that has taken the name."""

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
