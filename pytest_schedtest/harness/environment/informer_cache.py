"""The harness's cache of the cluster's objects, kept up to date by informers."""

import asyncio
from collections.abc import Callable
from functools import partial

from pytest_schedtest.cluster.ownership import OwnershipPolicy
from pytest_schedtest.cluster.rewriter import content_fingerprint
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Key, Obj, version_of
from pytest_schedtest.kube.resources import Resource
from pytest_schedtest.kube.tasks import cancel_and_wait
from pytest_schedtest.proxy.delivery import Change


class InformerCache:
    """Caches objects with one informer per resource, started on demand. It bypasses the proxy's faults."""

    def __init__(self, client: Client, notifier: ChangeNotifier, ownership: OwnershipPolicy | None) -> None:
        self.listeners: list[Callable[[Change], None]] = []
        self.fault = ""
        """Why an informer died. A cache that no longer changes would make every component fail."""
        self._client = client
        self._notifier = notifier
        self._ownership = ownership
        self._informers: dict[Resource, Informer] = {}
        self._tasks: dict[Resource, asyncio.Task[None]] = {}
        self._starting = asyncio.Lock()

    def objects(self, resource: Resource) -> dict[Key, Obj]:
        """Returns the live mapping of a resource's cached objects, or {} if it has no informer."""
        informer = self._informers.get(resource)
        return informer.objects if informer else {}

    def resources(self) -> list[Resource]:
        return list(self._informers)

    def has_reached(self, resource: Resource, version: int) -> bool:
        """Whether a resource's informer has reached a resourceVersion. True if there is no informer."""
        return resource not in self._informers or self._informers[resource].version >= version

    async def follow(self, resource: Resource) -> None:
        async with self._starting:
            if resource in self._informers:
                return

            def handle(old: Obj | None, new: Obj | None) -> None:
                # On a shared cluster, a change may touch only what the scenario can't see.
                if not (
                    self._ownership and old and new and content_fingerprint(old) == content_fingerprint(new)
                ):
                    change = Change(resource.id, old, new, version_of(new) if new else informer.version)
                    for listener in self.listeners:
                        listener(change)
                self._notifier.notify()

            transform = partial(self._ownership.visible_form, resource.id) if self._ownership else None
            informer = Informer(self._client, resource, handle, transform=transform)
            await informer.load()
            self._informers[resource] = informer
            self._tasks[resource] = asyncio.create_task(self._run(informer), name=f"cache {resource.plural}")

    async def drop(self, resource_id: tuple[str, str] | None = None) -> None:
        """Stops the informer of one resource, or all informers."""
        for resource in [r for r in self._informers if resource_id in (None, r.id)]:
            del self._informers[resource]
            await cancel_and_wait([self._tasks.pop(resource)])

    async def _run(self, informer: Informer) -> None:
        try:
            await informer.run()
        except Exception as error:  # noqa: BLE001 - the next wait reports it
            self.fault = f"{error!r} while following {informer.resource.plural}"
            self._notifier.notify()
