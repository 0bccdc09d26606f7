"""An asynchronous JSON client for the API server."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from typing import Any

import aiohttp
import orjson
from yarl import URL

from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import UnreachableError, error_for
from pytest_schedtest.kube.limits import RateLimit
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import Resource

MERGE = "application/merge-patch+json"
STRATEGIC = "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"
APPLY = "application/apply-patch+yaml"

_PAGE = "500"
_WATCH_SECONDS = 300
_CALL = aiohttp.ClientTimeout(total=60)
# The server ends a watch by itself, so a longer silence means that the connection is dead.
_STREAM = aiohttp.ClientTimeout(sock_connect=30, sock_read=_WATCH_SECONDS + 30)

Params = Mapping[str, str] | None


class Client:
    """One connection pool. Create it inside the event loop that uses it."""

    def __init__(
        self, endpoint: Endpoint, *, agent: str = "schedtest", limit: RateLimit | None = None
    ) -> None:
        self._endpoint = endpoint
        self._limit = limit or RateLimit()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=endpoint.tls, limit=0),
            headers={"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": agent},
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=endpoint.proxy,
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Params = None,
        content_type: str = "application/json",
    ) -> Obj:
        try:
            async with (
                self._limit,
                self._session.request(
                    method,
                    URL(self._endpoint.url + path, encoded=True),
                    params=params,
                    data=None if body is None else orjson.dumps(body),
                    headers={"Content-Type": content_type, **self._endpoint.headers()},
                    timeout=_CALL,
                    server_hostname=self._endpoint.server_name,
                ) as response,
            ):
                reply = _decode(await response.read())
        except (aiohttp.ClientError, OSError) as error:
            raise UnreachableError(f"{method} {path}: {_reason(error)}") from error
        if response.status >= 400:
            raise error_for(response.status, reply)
        return reply

    async def get(self, resource: Resource, key: Key) -> Obj:
        return await self.call("GET", resource.path(*key))

    async def create(self, resource: Resource, obj: Obj, *, params: Params = None) -> Obj:
        return await self.call(
            "POST", resource.path(obj["metadata"].get("namespace", "")), obj, params=params
        )

    async def patch(
        self, resource: Resource, key: Key, patch: Any, *, subresource: str = "", kind: str = MERGE
    ) -> Obj:
        path = resource.path(*key, subresource)
        return await self.call("PATCH", path, patch, content_type=kind, params={"fieldValidation": "Strict"})

    async def delete(self, resource: Resource, key: Key, *, grace: int | None = None, uid: str = "") -> Obj:
        options: Obj = {"propagationPolicy": "Background"}
        if grace is not None:
            options["gracePeriodSeconds"] = grace
        if uid:
            options["preconditions"] = {"uid": uid}
        return await self.call("DELETE", resource.path(*key), options)

    async def read_all(
        self, resource: Resource, namespace: str = "", *, params: Params = None
    ) -> tuple[list[Obj], str]:
        """Every object of a resource, and the version to watch from."""
        items: list[Obj] = []
        query = {**(params or {}), "limit": _PAGE}
        while True:
            page = await self.call("GET", resource.path(namespace), params=query)
            items += page.get("items") or ()
            if not page["metadata"].get("continue"):
                return items, page["metadata"].get("resourceVersion", "")
            query["continue"] = page["metadata"]["continue"]

    async def watch(self, resource: Resource, since: str, *, params: Params = None) -> AsyncGenerator[Obj]:
        """The events of one watch request. An ERROR event is raised."""
        query = {
            **(params or {}),
            "watch": "true",
            "resourceVersion": since,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(_WATCH_SECONDS),
        }
        async with aclosing(self.stream(resource.path(), query)) as pieces:
            async for lines in pieces:
                for line in lines.splitlines():
                    event = orjson.loads(line)
                    if event["type"] == "ERROR":
                        raise error_for(event["object"].get("code", 500), event["object"])
                    yield event

    async def stream(self, path: str, params: Params) -> AsyncGenerator[bytes]:
        """A reply that comes bit by bit, in whole lines."""
        try:
            async with self._session.get(
                URL(self._endpoint.url + path, encoded=True),
                params=params,
                headers=self._endpoint.headers(),
                timeout=_STREAM,
                server_hostname=self._endpoint.server_name,
            ) as response:
                if response.status >= 400:
                    raise error_for(response.status, _decode(await response.read()))
                async for lines in whole_lines(response.content):
                    yield lines
        except (aiohttp.ClientError, OSError) as error:
            raise UnreachableError(f"watch {path.rpartition('/')[2]}: {_reason(error)}") from error


async def whole_lines(stream: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    """A stream in pieces that each end with a newline, however long its lines are."""
    rest = b""
    async for chunk in stream.iter_any():
        lines, newline, rest = (rest + chunk).rpartition(b"\n")
        if newline:
            yield lines + newline


def _reason(error: Exception) -> str:
    return str(error) or type(error).__name__  # A time-out has no text.


def _decode(raw: bytes) -> Obj:
    try:
        value = orjson.loads(raw)
    except orjson.JSONDecodeError:
        value = None
    return value if isinstance(value, dict) else {"message": raw.decode(errors="replace").strip()}
