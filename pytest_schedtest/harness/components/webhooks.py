"""Leads the API server's webhook calls to the components that serve them, as envtest does."""

import asyncio
import base64
import time
from contextlib import suppress
from dataclasses import dataclass, field

from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.target.component import Component, Variables
from pytest_schedtest.target.model import Target

_CONFIGURATIONS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_POLL_SECONDS = 0.02  # Nothing tells us when another process begins to listen.


@dataclass(eq=False)
class Webhooks:
    """Rewrites a target's webhook configurations, and keeps them in the cluster while its processes run.

    Without the processes, a configuration would refuse the harness's own writes, such as its clean-up.
    """

    cluster: ClusterContext
    target: Target
    configurations: list[Obj] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._writer = Writer(self.cluster, is_installing=True)

    def route(self, manifest: Obj, variables: Variables) -> Obj | None:
        """Replaces Services by components' addresses. Returns the manifest, or None if it is for later."""
        is_configuration = manifest["kind"] in _CONFIGURATIONS
        if is_configuration:
            hooks = manifest.get("webhooks")
        else:
            is_definition = manifest["kind"] == "CustomResourceDefinition"
            hooks = [dig(manifest, "spec", "conversion", "webhook")] if is_definition else []
        is_routed = False
        for hook in hooks if isinstance(hooks, list) else ():
            service = dig(hook, "clientConfig", "service")
            if isinstance(service, dict) and (server := self.target.webhook_server(service.get("name", ""))):
                path = str(service.get("path") or "").lstrip("/")
                hook["clientConfig"] = {
                    "url": f"https://{LOOPBACK}:{variables.webhook_port(server)}/{path}",
                    "caBundle": base64.b64encode(self.cluster.proxy.authority.pem).decode(),
                }
                is_routed = True
        if is_configuration and is_routed:
            self.configurations.append(manifest)
            return None
        return manifest

    async def unregister(self) -> None:
        await self._writer.cleanup.undo()

    async def register(self, manifest: Obj) -> None:
        await self._writer.create(manifest)
        await self._writer.wait_until_cached()


async def wait_until_listening(cluster: ClusterContext, component: Component, seconds: float) -> bool:
    """Waits until a component accepts connections on its webhook port, or exits. False on a time-out."""
    end = time.monotonic() + seconds
    while component.running:
        with suppress(OSError):
            _, writer = await asyncio.open_connection(
                LOOPBACK, component.webhook_port, ssl=cluster.proxy.authority.client_context()
            )
            writer.transport.abort()
            break
        if time.monotonic() > end:
            return False
        await cluster.notifier.until(lambda: not component.running, _POLL_SECONDS)
    return True
