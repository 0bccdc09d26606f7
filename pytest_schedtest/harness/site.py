"""One running cluster, with everything that the harness keeps attached to it."""

import itertools
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack

from pytest_schedtest.cluster.agent import NodeAgent
from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.harness.errors import HarnessError
from pytest_schedtest.harness.mirror import Mirror
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.discovery import Discovery
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Obj, key_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS, Resource
from pytest_schedtest.kube.schema import ServerSchemas
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.server import Proxy

_PATIENCE = 60.0


class Site:
    """Make one with `open`."""

    def __init__(self, cluster: Cluster, scale: float) -> None:
        self.cluster = cluster
        self.scale = scale
        """Stretches deadlines."""
        self.ownership = cluster.ownership
        self.notifier = ChangeNotifier()
        self.client = Client(cluster.endpoint)
        self.discovery = Discovery(self.client)
        self.schemas = ServerSchemas(self.client)
        self.mirror = Mirror(self.client, self.notifier, self.ownership)
        self.proxy = Proxy(cluster.endpoint, self.notifier, self.ownership)
        self.prefix = f"schedtest-{secrets.token_hex(3)}-"
        """Begins the name of every namespace that it makes."""
        self.controllers_seen: dict[str, bool] = {}
        """Whether each controller that was asked for works, where schedtest does not start them."""
        self.agent: NodeAgent
        self._numbers = itertools.count(1)
        self._exits = AsyncExitStack()

    @classmethod
    async def open(cls, cluster: Cluster, scale: float) -> "Site":
        async with AsyncExitStack() as exits:
            exits.push_async_callback(cluster.stop)
            await cluster.start()
            site = cls(cluster, scale)
            cluster.on_fault = site.notifier.notify
            exits.push_async_callback(site.client.close)
            exits.push_async_callback(site.mirror.drop)
            exits.push_async_callback(site.proxy.stop)
            await site.proxy.start()
            for resource in (PODS, NODES, NAMESPACES):
                await site.mirror.follow(resource)
            site.agent = NodeAgent(
                site.client, site.mirror.objects(PODS), site.mirror.objects(NODES), site.notifier
            )
            exits.push_async_callback(site.agent.stop)
            site.mirror.listeners.append(site._tell_agent)
            site._exits = exits.pop_all()
        return site

    async def close(self) -> None:
        await self._exits.aclose()

    def shown(self, resource: Resource, obj: Obj) -> Obj:
        """An object that came straight from the server, as the scenario wrote it."""
        return (self.ownership and self.ownership.visible_form(resource.id, obj)) or obj

    def new_name(self) -> str:
        """One that was never used here."""
        return f"{self.prefix}{next(self._numbers)}"

    def check(self) -> None:
        if fault := self.cluster.fault():
            raise HarnessError(f"the cluster broke: {fault}")
        if fault := self.mirror.fault:
            raise HarnessError(f"schedtest lost sight of the cluster, which is a bug in schedtest: {fault}")

    async def examine(self) -> None:
        """Like `check`, but it also finds a cluster that has broken and whose processes have yet to exit."""
        self.check()
        try:
            await self.client.call("GET", NAMESPACES.path(name="default"))
        except KubeError as error:
            await self.notifier.until(self.cluster.fault, 1)
            self.check()
            raise HarnessError(f"the cluster broke: {error}") from None

    async def wait(self, reached: Callable[[], object], what: str) -> None:
        """Wait for something that the cluster alone owes."""
        done = await self.notifier.until(
            lambda: self.cluster.fault() or self.mirror.fault or reached(), _PATIENCE * self.scale
        )
        self.check()
        if not done:
            raise HarnessError(f"the cluster is not responding: gave up waiting for {what}")

    async def resource(self, kind: str, api_version: str = "") -> Resource:
        """The resource that serves a kind, followed by the mirror."""
        found = await self.discovery.by_kind(kind, api_version)
        if found is None:
            versions = [r.api_version for r in self.discovery.resources if r.kind == kind]
            remedy = suggest(api_version, versions) if versions else suggest(kind, self._kinds())
            raise InputError(f"the cluster serves no {api_version} {kind}".replace("  ", " ") + f"; {remedy}")
        if "watch" not in found.verbs:
            raise InputError(f"a {kind} is not a stored object; use schedtest.api_client in a Python test")
        await self.mirror.follow(found)
        return found

    async def require_resource(self, name: str, subresource: str | None) -> None:
        """A misspelt resource would match no request, and so pass for good behaviour."""
        plural, dot, group = name.partition(".")
        if not await self.discovery.by_plural(plural or PODS.plural, group if dot else None):
            plurals = [resource.plural for resource in self.discovery.resources]
            raise InputError(f"the cluster serves no resource {name!r}; {suggest(name, plurals)}")
        served = {sub for r in self.discovery.resources if plural in ("", r.plural) for sub in r.subresources}
        if subresource and subresource not in served:
            remedy = suggest(subresource, served) if served else "remove it"
            raise InputError(f"the cluster serves no subresource {name}/{subresource}; {remedy}")

    def _kinds(self) -> list[str]:
        return [resource.kind for resource in self.discovery.resources]

    def _tell_agent(self, resource: Resource, change: Change) -> None:
        if resource == PODS:
            self.agent.notice(key_of(change.new or change.old or {}))
        elif resource == NODES:
            self.agent.review()
