"""A running cluster, with the harness's client, informer cache, proxy and node agent for it."""

import itertools
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Self

from pytest_schedtest.cluster.agent import NodeAgent
from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.harness.environment.default_objects import provide_default_objects
from pytest_schedtest.harness.environment.informer_cache import InformerCache
from pytest_schedtest.harness.model.errors import HarnessError
from pytest_schedtest.harness.model.stopwatch import Stopwatch
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.devices import DEVICE_GROUP, RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.discovery import Discovery
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS, Resource
from pytest_schedtest.kube.schema import ServerSchemas
from pytest_schedtest.proxy.delivery import BY_WATCH, Change, wait_delivered
from pytest_schedtest.proxy.server import Proxy

_CLUSTER_SECONDS = 60.0
_LIST_SECONDS = 1.0


class ClusterContext:
    """Holds a cluster's client, informer cache, proxy and node agent. Make one with `open`."""

    def __init__(self, backend: Cluster, scale: float, stopwatch: Stopwatch) -> None:
        self.backend = backend
        self.stopwatch = stopwatch
        self.scale = scale
        """The factor by which deadlines are stretched."""
        self.ownership = backend.ownership
        """Tells the run's objects from the cluster's own objects. None on the local cluster."""
        self.notifier = ChangeNotifier()
        self.client = Client(backend.endpoint)
        self.discovery = Discovery(self.client)
        self.schemas = ServerSchemas(self.client)
        self.cache = InformerCache(self.client, self.notifier, self.ownership)
        self.proxy = Proxy(backend.endpoint, self.notifier, self.ownership)
        self.prefix = f"schedtest-{secrets.token_hex(3)}-"
        """The prefix of every name that `new_name` returns."""
        self.working_controllers: dict[str, bool] = {}
        """Whether each controller checked so far works, by name, on a cluster with its own controllers."""
        self.agent: NodeAgent
        self._numbers = itertools.count(1)
        self._exits = AsyncExitStack()

    @classmethod
    async def open(cls, backend: Cluster, scale: float, stopwatch: Stopwatch) -> Self:
        async with AsyncExitStack() as exits:
            exits.push_async_callback(backend.stop)
            await backend.start()
            cluster = cls(backend, scale, stopwatch)
            backend.on_fault = cluster.notifier.notify
            for close in (cluster.client.close, cluster.cache.drop, cluster.proxy.stop):
                exits.push_async_callback(close)
            await provide_default_objects(backend, cluster.client)
            await cluster.proxy.start()
            for resource in (PODS, NODES, NAMESPACES):
                await cluster.cache.follow(resource)
            cluster.agent = NodeAgent(cluster.client, cluster.pods, cluster.nodes, cluster.notifier)
            exits.push_async_callback(cluster.agent.stop)
            cluster.cache.listeners.append(cluster._tell_agent)
            cluster._exits = exits.pop_all()
        return cluster

    async def close(self) -> None:
        await self._exits.aclose()

    @property
    def pods(self) -> dict[Key, Obj]:
        return self.cache.objects(PODS)

    @property
    def nodes(self) -> dict[Key, Obj]:
        return self.cache.objects(NODES)

    def new_name(self) -> str:
        """Returns a name that has never been used on this cluster."""
        return f"{self.prefix}{next(self._numbers)}"

    def visible_form(self, resource: Resource, stored: Obj) -> Obj:
        """Returns an object as the scenario wrote it, without the rewrites made for a shared cluster."""
        return (self.ownership and self.ownership.visible_form(resource.id, stored)) or stored

    async def get(self, resource: Resource, key: Key) -> Obj:
        """Reads an object from the API server, not the cache, and undoes any shared-cluster rewrites."""
        return self.visible_form(resource, await self.client.get(resource, key))

    def is_broken(self) -> bool:
        return bool(self.backend.fault() or self.cache.fault)

    def check(self) -> None:
        """Raises HarnessError if the cluster is known to be broken."""
        if fault := self.backend.fault():
            raise HarnessError(f"the cluster broke: {fault}")
        if fault := self.cache.fault:
            raise HarnessError(f"schedtest lost sight of the cluster, which is a bug in schedtest: {fault}")

    async def check_responds(self) -> None:
        """Raises HarnessError if the cluster is broken or its API server does not answer a request."""
        self.check()
        try:
            await self.client.call("GET", NAMESPACES.path(name="default"))
        except KubeError as error:
            await self.notifier.until(self.backend.fault, 1)
            self.check()
            raise HarnessError(f"the cluster broke: {error}") from None

    async def wait(self, reached: Callable[[], object], what: str) -> None:
        """Waits until `reached` is true. Raises HarnessError on a time-out, which is the cluster's fault."""
        done = await self.notifier.until(lambda: self.is_broken() or reached(), _CLUSTER_SECONDS * self.scale)
        self.check()
        if not done:
            raise HarnessError(f"the cluster is not responding: gave up waiting for {what}")

    async def wait_until_delivered(
        self, changes: list[Change], retry_period: float, *, reconnect: float = 0
    ) -> None:
        """Waits, for a limited time, until the proxy has sent these changes to the components."""
        by_watch, by_list = BY_WATCH * self.scale + reconnect, (retry_period + _LIST_SECONDS) * self.scale
        await wait_delivered(self.proxy, changes, by_watch=by_watch, by_list=by_list)

    async def resource(self, kind: str, api_version: str = "") -> Resource:
        """Returns the API resource of a kind, and starts an informer for it. Raises InputError."""
        found, served = await self.discovery.by_kind(kind, api_version), self.discovery.resources
        if found is None:
            versions = [r.api_version for r in served if r.kind == kind]
            remedy = suggest(api_version, versions) if versions else suggest(kind, [r.kind for r in served])
            raise InputError(f"the cluster serves no {f'{api_version} {kind}'.strip()}; {remedy}")
        if "watch" not in found.verbs:
            raise InputError(f"a {kind} is not a stored object; use schedtest.api_client in a Python test")
        await self.cache.follow(found)
        if found.group == DEVICE_GROUP:
            await self.follow_devices()
        return found

    async def follow_devices(self) -> None:
        """Starts informers for the claims and slices that the invariants read, whoever writes them."""
        for plural in (RESOURCE_CLAIMS.plural, RESOURCE_SLICES.plural):
            if preferred := await self.discovery.by_plural(plural, DEVICE_GROUP):
                await self.cache.follow(preferred)

    async def require_resource(self, name: str, subresource: str | None) -> None:
        """Raises InputError for a misspelt resource, which would match no request and so never fail."""
        plural, dot, group = name.partition(".")
        if not await self.discovery.by_plural(plural or PODS.plural, group if dot else None):
            plurals = [resource.plural for resource in self.discovery.resources]
            raise InputError(f"the cluster serves no resource {name!r}; {suggest(name, plurals)}")
        served = {sub for r in self.discovery.resources if plural in ("", r.plural) for sub in r.subresources}
        if subresource and subresource not in served:
            remedy = suggest(subresource, served) if served else "remove it"
            raise InputError(f"the cluster serves no subresource {name}/{subresource}; {remedy}")

    def _tell_agent(self, change: Change) -> None:
        if change.resource_id == PODS.id:
            self.agent.on_pod(change.old, change.new)
        elif change.resource_id == NODES.id:
            self.agent.review()
