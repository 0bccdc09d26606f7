"""The informers that the scheduler and its plugins share."""

import asyncio
import logging

from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.kube.client import Client, Params
from pytest_schedtest.kube.devices import DEVICE_GROUP, RESOURCE_CLAIMS
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.informer import Handler, Informer
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import Resource

UNFINISHED = {"fieldSelector": "status.phase!=Succeeded,status.phase!=Failed"}
"""Selects the pods that have not finished. The watch reports a pod that finishes as deleted."""

_log = logging.getLogger(__name__)


class SharedInformers:
    """Runs one informer for each resource and query, and passes its events to every handler."""

    def __init__(self, client: Client) -> None:
        self.notifier = ChangeNotifier()
        self.synced = asyncio.Event()
        self._client = client
        self._informers: dict[object, tuple[Informer, list[Handler]]] = {}

    def watch(
        self, resource: Resource, handler: Handler | None = None, *, params: Params = None
    ) -> dict[Key, Obj]:
        """Watches a resource, and returns its live objects. Handlers run in the order they were added."""
        scope = (resource, frozenset((params or {}).items()))
        if scope not in self._informers:
            handlers: list[Handler] = []

            def handle(old: Obj | None, new: Obj | None) -> None:
                for each in handlers:
                    try:
                        each(old, new)
                    except Exception:  # noqa: BLE001 - the other handlers must still get the event
                        _log.exception("can't handle a change to %s", resource.plural)
                self.notifier.notify()

            self._informers[scope] = Informer(self._client, resource, handle, params=params), handlers
        informer, handlers = self._informers[scope]
        if handler:
            handlers.append(handler)
        return informer.objects

    async def start(self, tasks: BackgroundTasks) -> None:
        """Starts the informers and waits for their first lists. No pod may be scheduled before that."""
        informers = [informer for informer, _ in self._informers.values()]
        if any(one.resource.group == DEVICE_GROUP for one in informers) and not await self._serves_devices():
            informers = [one for one in informers if one.resource.group != DEVICE_GROUP]
        for informer in informers:
            tasks.spawn(informer.run(), f"watch {informer.resource.plural}")
        await asyncio.gather(*(informer.synced.wait() for informer in informers))
        self.synced.set()

    async def _serves_devices(self) -> bool:
        """Asks discovery. Before 1.34 a list would get a 403 under most roles, and never a 404."""
        waits = pauses()
        while True:
            try:
                return bool(await self._client.call("GET", f"/apis/{RESOURCE_CLAIMS.api_version}"))
            except NotFoundError:
                return False
            except KubeError as error:
                _log.warning("can't tell whether the cluster serves devices: %s", error)
                await back_off(next(waits))
