"""The proxy's side of the connection to the API server."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import aiohttp
import orjson
from multidict import CIMultiDict
from yarl import URL

from pytest_schedtest.kube.client import APPLY, JSON_PATCH, send
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import CredentialError
from pytest_schedtest.proxy.calls import Call
from pytest_schedtest.proxy.faults import status_object
from pytest_schedtest.proxy.refusals import refusal

_OWN_HEADERS = frozenset(
    {
        "accept-encoding",
        "audit-id",
        "authorization",
        "connection",
        "content-encoding",
        "content-length",
        "expect",
        "host",
        "keep-alive",
        "te",
        "transfer-encoding",
        "upgrade",
    }
)
_MOST_WRITES = 32
"""At one time. A burst of binds would otherwise cost a TLS handshake each."""
_MOST_EVENTS = 2
"""They have a narrow lane of their own, so that no bind queues behind them."""
_BINARY_TYPES = ("application/vnd.kubernetes.protobuf", "application/cbor-seq", "application/cbor")


@dataclass(frozen=True, slots=True)
class Outgoing:
    """A request as it is to be forwarded. `url` has only a path and a query."""

    method: str
    url: URL
    headers: Mapping[str, str]
    body: bytes

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip()

    @property
    def is_text(self) -> bool:
        return not self.content_type.endswith(("protobuf", "cbor"))

    def with_body(self, value: Any) -> "Outgoing":
        """A list is a JSON patch."""
        headers = CIMultiDict(self.headers)
        kind = (
            JSON_PATCH if isinstance(value, list) else APPLY if self.method == "PATCH" else "application/json"
        )
        headers["Content-Type"] = kind
        return replace(self, headers=headers, body=orjson.dumps(value))


class Reply(NamedTuple):
    """An answer. A watch has a `stream` in place of a body."""

    status: int
    headers: Mapping[str, str]
    body: bytes = b""
    stream: aiohttp.ClientResponse | None = None

    @classmethod
    def error(cls, status: int, message: str = "") -> "Reply":
        return cls(status, {"Content-Type": "application/json"}, orjson.dumps(status_object(status, message)))

    def close(self) -> None:
        if self.stream:
            self.stream.close()


class Upstream:
    """Forwards requests unchanged, but for their credential and asking for JSON."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._writing = asyncio.Semaphore(_MOST_WRITES)
        self._noting = asyncio.Semaphore(_MOST_EVENTS)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=["Content-Type", "User-Agent"],
        )

    async def close(self) -> None:
        await self._session.close()

    def sieve(self, _: Call, /) -> Callable[[bytes], bytes]:
        """For one watch: what the caller gets of some whole lines."""
        return lambda lines: lines

    async def forward(self, request: Outgoing, call: Call, identity: str) -> Reply:
        """Raises aiohttp.ClientError or OSError if the API server doesn't answer."""
        if not call.is_write:
            return await self._send(request, call, identity)
        async with self._noting if call.resource == "events" else self._writing:
            return await self._send(request, call, identity)

    async def _send(self, request: Outgoing, call: Call, identity: str) -> Reply:
        endpoint = self._endpoint.with_token(identity) if identity else self._endpoint
        headers = _passed_on(request.headers)
        if endpoint.impersonation and any(name.lower().startswith("impersonate-") for name in headers):
            # The server would check these headers against the rights of the kubeconfig's real user.
            refused = refusal(call, "it impersonates somebody, and so does the cluster's kubeconfig")
            return Reply(refused.status, {"Content-Type": "application/json"}, orjson.dumps(refused.body))
        headers["Accept-Encoding"] = "identity"
        if call.resource:
            headers["Accept"] = as_json(headers.get("Accept", ""))
        try:
            response = await send(
                self._session,
                endpoint,
                request.method,
                request.url.raw_path_qs,
                headers=headers,
                data=request.body or None,
                allow_redirects=False,
            )
        except CredentialError as error:
            raise ConnectionError(str(error)) from None
        if call.verb == "watch" and response.status == 200:
            return Reply(200, _passed_on(response.headers), stream=response)
        async with response:
            return Reply(response.status, _passed_on(response.headers), await response.read())


def as_json(accept: str) -> str:
    """An Accept header with JSON for each binary type. Every client reads JSON, and so the proxy can."""
    for binary in _BINARY_TYPES:
        accept = accept.replace(binary, "application/json")
    return accept or "application/json"


def _passed_on(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _OWN_HEADERS)
