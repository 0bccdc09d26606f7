"""An asynchronous JSON client for the API server."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any, TypeVar

import aiohttp
import orjson
from multidict import CIMultiDict
from yarl import URL

from pytest_schedtest.kube.credentials import Login
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import ApiError, UnreachableError, error_for
from pytest_schedtest.kube.limits import RateLimit, back_off
from pytest_schedtest.kube.objects import Key, Obj, dig
from pytest_schedtest.kube.resources import Resource

JSON = "application/json"
MERGE = "application/merge-patch+json"
STRATEGIC = "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"
APPLY = "application/apply-patch+yaml"

_PAGE = "500"
_MAX_RETRIES = 10
_MAX_RETRY_SECONDS = 60
"""The total time that all the retries of one request may wait."""
_WATCH_SECONDS = 300
_CALL = aiohttp.ClientTimeout(total=60)
# The server ends a watch by itself, so a longer silence means that the connection is dead.
_STREAM = aiohttp.ClientTimeout(sock_connect=30, sock_read=_WATCH_SECONDS + 30)

Params = Mapping[str, str] | None
T = TypeVar("T")


class Client:
    """Calls the API server over one connection pool. Create it inside the event loop that uses it."""

    def __init__(
        self, endpoint: Endpoint, *, agent: str = "schedtest", limit: RateLimit | None = None
    ) -> None:
        self._endpoint = endpoint
        self._limit = limit or RateLimit()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={"Accept": JSON, "Accept-Encoding": "identity", "User-Agent": agent},
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(  # noqa: PLR0913
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Params = None,
        content_type: str = JSON,
        accept: str = JSON,
    ) -> Obj:
        options = {
            "params": params,
            "data": None if body is None else orjson.dumps(body),
            "headers": {"Content-Type": content_type, "Accept": accept},
            "timeout": _CALL,
        }

        async def attempt() -> Obj:
            async with self._limit, await self._open(method, path, **options) as response:
                return _decode(await response.read())

        try:
            return await _with_retries(method, path, attempt)
        except (aiohttp.ClientError, OSError) as error:
            raise UnreachableError(f"{method} {path}: {_reason(error)}") from error

    async def get(self, resource: Resource, key: Key) -> Obj:
        return await self.call("GET", resource.path(*key))

    async def create(self, resource: Resource, obj: Obj, *, params: Params = None) -> Obj:
        path = resource.path(obj["metadata"].get("namespace", ""))
        return await self.call("POST", path, obj, params=params)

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
        """Lists all objects of a resource. Also returns the resource version to watch from."""
        items: list[Obj] = []
        query = {**(params or {}), "limit": _PAGE}
        while True:
            page = await self.call("GET", resource.path(namespace), params=query)
            items += page.get("items") or ()
            if not page["metadata"].get("continue"):
                return items, page["metadata"].get("resourceVersion", "")
            query["continue"] = page["metadata"]["continue"]

    async def watch(self, resource: Resource, since: str, *, params: Params = None) -> AsyncGenerator[Obj]:
        """Yields the events of one watch request. An ERROR event is raised as ApiError."""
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
                        status = event["object"]
                        retry_after = dig(status, "details", "retryAfterSeconds")
                        raise error_for(status.get("code", 500), status, retry_after)
                    yield event

    async def stream(self, path: str, params: Params) -> AsyncGenerator[bytes]:
        """Yields a streamed reply in pieces that consist of whole lines."""
        attempt = partial(self._open, "GET", path, params=params, headers={}, timeout=_STREAM)
        try:
            async with await _with_retries("GET", path, attempt) as response:
                async for lines in whole_lines(response.content):
                    yield lines
        except (aiohttp.ClientError, OSError) as error:
            raise UnreachableError(f"watch {path.rpartition('/')[2]}: {_reason(error)}") from error

    async def _open(self, method: str, path: str, **options: Any) -> aiohttp.ClientResponse:
        response = await send(self._session, self._endpoint, method, path, **options)
        if response.status < 400:
            return response
        async with response:
            seconds = response.headers.get("Retry-After", "")
            retry_after = int(seconds) if seconds.isdecimal() else None
            raise error_for(response.status, _decode(await response.read()), retry_after)


async def send(
    session: aiohttp.ClientSession,
    endpoint: Endpoint,
    method: str,
    path: str,
    *,
    headers: Mapping[str, str],
    **options: Any,
) -> aiohttp.ClientResponse:
    """Sends a request with the endpoint's credential. Raises CredentialError, ClientError or OSError."""
    # After a 401, the request is sent once more if a newer credential is available.

    async def send_as(login: Login) -> aiohttp.ClientResponse:
        identity = [*endpoint.impersonation]
        if login.authorization:
            identity.append(("Authorization", login.authorization))
        return await session.request(
            method,
            URL(endpoint.url + path, encoded=True),
            headers=CIMultiDict([*headers.items(), *identity]),
            ssl=login.tls,
            server_hostname=endpoint.server_name,
            proxy=endpoint.proxy,
            **options,
        )

    login = await endpoint.login()
    response = await send_as(login)
    if response.status != 401 or endpoint.credentials is None:
        return response
    await response.read()  # This frees its connection.
    renewed = await endpoint.credentials.replace(login)
    return response if renewed == login else await send_as(renewed)


async def _with_retries(method: str, path: str, attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeats a request after the pause that the server's Retry-After asks for, within limits."""
    waited = 0
    for _ in range(_MAX_RETRIES):
        try:
            return await attempt()
        except ApiError as error:
            if error.retry_after is None or not _may_repeat(method, path, error.status):
                raise
            waited += error.retry_after
            if waited > _MAX_RETRY_SECONDS:
                raise
            await back_off(error.retry_after)
    return await attempt()


def _may_repeat(method: str, path: str, status: int) -> bool:
    if method == "POST" and path.endswith("/eviction"):
        return False  # A disruption budget answers with 429, and the choice of pod may be stale later.
    return status == 429 or (status >= 500 and method == "GET")  # After a 5xx, a write may have taken effect.


async def whole_lines(stream: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    """Yields a stream in pieces that each end with a newline, however long its lines are."""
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
