"""The proxy's side of the connection to the API server."""

from collections.abc import Mapping
from typing import NamedTuple

import aiohttp
import orjson
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from pytest_schedtest.kube.client import Endpoint
from pytest_schedtest.proxy.calls import Call
from pytest_schedtest.proxy.faults import status_object

_OWN_HEADERS = frozenset(
    {
        "accept-encoding",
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
_BINARY_TYPES = ("application/vnd.kubernetes.protobuf", "application/cbor-seq", "application/cbor")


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
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=endpoint.tls, limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=["Content-Type", "User-Agent"],
        )

    async def close(self) -> None:
        await self._session.close()

    async def forward(self, request: web.BaseRequest, call: Call, body: bytes, identity: str) -> Reply:
        """Raises aiohttp.ClientError or OSError if the API server doesn't answer."""
        headers = _passed_on(request.headers)
        headers.update({"Authorization": f"Bearer {identity}"} if identity else self._endpoint.headers())
        headers["Accept-Encoding"] = "identity"
        if call.resource:
            headers["Accept"] = as_json(headers.get("Accept", ""))
        response = await self._session.request(
            request.method,
            URL(self._endpoint.url + request.rel_url.raw_path_qs, encoded=True),
            headers=headers,
            data=body or None,
            allow_redirects=False,
        )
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
