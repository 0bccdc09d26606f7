"""A local copy of one resource, kept current by listing and watching."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing

from pytest_schedtest.kube.client import Client, Params
from pytest_schedtest.kube.errors import ApiError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off
from pytest_schedtest.kube.objects import Key, Obj, key_of, uid_of, version_of
from pytest_schedtest.kube.resources import Resource

Handler = Callable[[Obj | None, Obj | None], None]
"""A callback that gets the old and the new object. Old is None for an addition, and new for a deletion."""
Transform = Callable[[Obj], Obj | None]
"""Returns an object in the form in which it is to be cached, or None to leave it out."""

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0
_BUILT_IN = ("storage.k8s.io", "authorization.k8s.io")
_log = logging.getLogger(__name__)


class Informer:
    """Lists and watches a resource into a cache. An object whose UID changes is a delete and then an add."""

    def __init__(
        self,
        client: Client,
        resource: Resource,
        handler: Handler,
        *,
        params: Params = None,
        transform: Transform | None = None,
    ) -> None:
        self.resource = resource
        self.objects: dict[Key, Obj] = {}
        self.version = 0
        """Every change up to this resource version has been handled."""
        self.synced = asyncio.Event()
        self._client = client
        self._handler = handler
        self._params = params
        self._transform = transform
        self._since = ""
        self._last_error = ""

    async def run(self) -> None:
        """Lists and watches the resource until cancelled, and recovers from lost watches and outages."""
        pause = _FIRST_PAUSE
        clock = asyncio.get_running_loop().time
        while True:
            began, retry_after = clock(), 0
            try:
                if not self._since:
                    await self.load()
                await self._watch()
            except KubeError as error:
                self._report(error)
                if isinstance(error, ApiError):
                    retry_after = error.retry_after or 0
                    if error.status != 429:  # A list would cost a busy server far more than the watch did.
                        self._since = ""
            pause = _FIRST_PAUSE if clock() - began > _LONGEST_PAUSE else min(pause * 2, _LONGEST_PAUSE)
            await back_off(max(pause, retry_after))

    async def load(self) -> None:
        """Lists the resource, and reports to the handler how it differs from the cache."""
        items, since = await self._client.read_all(self.resource, params=self._params)
        listed = {key_of(item): item for item in items}
        self.version = int(since) if since.isdecimal() else 0
        for key in [key for key in self.objects if key not in listed]:
            self._handler(self.objects.pop(key), None)
        for item in items:
            self._store({"apiVersion": self.resource.api_version, "kind": self.resource.kind, **item})
        self._since, self._last_error = since, ""
        self.synced.set()

    def _report(self, error: KubeError) -> None:
        is_custom = "." in self.resource.group and not self.resource.group.endswith(_BUILT_IN)
        if is_custom and isinstance(error, NotFoundError):  # Its CRD does not exist yet.
            while self.objects:
                self._handler(self.objects.popitem()[1], None)
            self.synced.set()
        if str(error) != self._last_error:
            _log.warning("can't follow %s: %s", self.resource.plural, error)
        self._last_error = str(error)

    async def _watch(self) -> None:
        async with aclosing(self._client.watch(self.resource, self._since, params=self._params)) as events:
            async for event in events:
                obj = event["object"]
                self._since = obj["metadata"]["resourceVersion"]
                self.version = version_of(obj)
                if event["type"] == "DELETED":
                    if old := self.objects.pop(key_of(obj), None):
                        self._handler(old, None)
                elif event["type"] != "BOOKMARK":
                    self._store(obj)

    def _store(self, obj: Obj) -> None:
        obj["metadata"].pop("managedFields", None)
        key = key_of(obj)
        old = self.objects.get(key)
        kept = self._transform(obj) if self._transform else obj
        if old and (kept is None or uid_of(old) != uid_of(obj)):
            self._handler(self.objects.pop(key), None)
            old = None
        if kept and (old is None or version_of(old) != version_of(obj)):
            self.objects[key] = kept
            self._handler(old, kept)
