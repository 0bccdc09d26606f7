"""The harness's own view of the cluster."""

import asyncio
from collections.abc import Callable
from functools import partial

from pytest_schedtest.cluster.shared.ownership import OwnershipPolicy
from pytest_schedtest.cluster.shared.rewriter import content_fingerprint
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Key, Obj, version_of
from pytest_schedtest.kube.resources import Resource
from pytest_schedtest.proxy.delivery import Change

Listener = Callable[[Resource, Change], None]


class Mirror:
    """Informers, each started when its resource is first needed. They bypass the proxy and its faults."""

    def __init__(
        self, client: Client, notifier: ChangeNotifier, ownership: OwnershipPolicy | None = None
    ) -> None:
        self.listeners: list[Listener] = []
        self.fault = ""
        """What an informer died of. A view that no longer moves would fail every component."""
        self._client = client
        self._notifier = notifier
        self._ownership = ownership
        self._informers: dict[Resource, Informer] = {}
        self._tasks: dict[Resource, asyncio.Task[None]] = {}
        self._starting = asyncio.Lock()

    def objects(self, resource: Resource) -> dict[Key, Obj]:
        """Those of a resource that is being followed."""
        informer = self._informers.get(resource)
        return informer.objects if informer else {}

    def resources(self) -> list[Resource]:
        return list(self._informers)

    def version(self, resource: Resource) -> int:
        return self._informers[resource].version

    def follows(self, resource: Resource) -> bool:
        return resource in self._informers

    async def follow(self, resource: Resource) -> None:
        async with self._starting:
            if resource in self._informers:
                return

            def handle(old: Obj | None, new: Obj | None) -> None:
                change = Change(resource.id, old, new, version_of(new) if new else informer.version)
                is_unseen = (
                    self._ownership and old and new and content_fingerprint(old) == content_fingerprint(new)
                )
                for listener in () if is_unseen else self.listeners:
                    listener(resource, change)
                self._notifier.notify()

            informer = Informer(
                self._client,
                resource,
                handle,
                transform=partial(self._ownership.visible_form, resource.id) if self._ownership else None,
            )
            await informer.load()
            self._informers[resource] = informer
            self._tasks[resource] = asyncio.create_task(self._run(informer), name=f"mirror {resource.plural}")

    async def drop(self, resource_id: tuple[str, str] | None = None) -> None:
        """Stop following one resource, or all."""
        for resource in [r for r in self._informers if resource_id in (None, r.id)]:
            del self._informers[resource]
            task = self._tasks.pop(resource)
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _run(self, informer: Informer) -> None:
        try:
            await informer.run()
        except Exception as error:  # noqa: BLE001 - reported by the next wait
            self.fault = f"{error!r} while following {informer.resource.plural}"
            self._notifier.notify()
