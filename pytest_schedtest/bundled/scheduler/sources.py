"""The informers that the scheduler and its plugins share."""

import asyncio
import logging

from pytest_schedtest.bundled.tasks import Tasks
from pytest_schedtest.kube.client import Client, Params
from pytest_schedtest.kube.informer import Handler, Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import Resource

UNFINISHED = {"fieldSelector": "status.phase!=Succeeded,status.phase!=Failed"}
"""To a watch of these pods, one that finishes is deleted."""

_log = logging.getLogger(__name__)


class Sources:
    """One informer for each resource and query, however many ask for it."""

    def __init__(self, client: Client) -> None:
        self.notifier = ChangeNotifier()
        self.synced = asyncio.Event()
        self._client = client
        self._informers: dict[object, tuple[Informer, list[Handler]]] = {}

    def follow(
        self, resource: Resource, handler: Handler | None = None, *, params: Params = None
    ) -> dict[Key, Obj]:
        """Handlers are called in the order in which they came."""
        scope = (resource, frozenset((params or {}).items()))
        if scope not in self._informers:
            handlers: list[Handler] = []

            def handle(old: Obj | None, new: Obj | None) -> None:
                for each in handlers:
                    try:
                        each(old, new)
                    except Exception:  # noqa: BLE001 - one plugin's mistake must not blind the rest
                        _log.exception("can't handle a change to %s", resource.plural)
                self.notifier.notify()

            self._informers[scope] = Informer(self._client, resource, handle, params=params), handlers
        informer, handlers = self._informers[scope]
        handlers += [handler] if handler else []
        return informer.objects

    async def start(self, tasks: Tasks) -> None:
        """Returns when every first list has been applied. No decision is safe before that."""
        informers = [informer for informer, _ in self._informers.values()]
        for informer in informers:
            tasks.spawn(informer.run(), f"watch {informer.resource.plural}")
        await asyncio.gather(*(informer.synced.wait() for informer in informers))
        self.synced.set()
