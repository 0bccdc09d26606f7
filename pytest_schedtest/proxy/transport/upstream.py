"""Forwards requests to the API server."""

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext

import aiohttp
from multidict import CIMultiDict

from pytest_schedtest.kube.client import JSON, send
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import CredentialError
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.proxy.transport.messages import Reply, Request, block

_UNFORWARDED_HEADERS = frozenset(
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
_MAX_PARALLEL_WRITES = 32
"""The most writes in flight. Without a limit, each bind of a burst would cost a TLS handshake."""
_MAX_PARALLEL_EVENTS = 16
"""The most Event writes in flight. The limit is separate, so that no bind waits behind Events."""
_MAX_EVENTS_BESIDE_WRITES = 2
"""The same while other writes are in flight, which would have to share the API server with them."""
_BINARY_TYPES = ("application/vnd.kubernetes.protobuf", "application/cbor-seq", "application/cbor")


class Upstream:
    """Forwards requests to the API server, changing only the credential and asking for JSON."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._write_slots = asyncio.Semaphore(_MAX_PARALLEL_WRITES)
        self._event_slots = asyncio.Semaphore(_MAX_PARALLEL_EVENTS)
        self._slots_beside_writes = asyncio.Semaphore(_MAX_EVENTS_BESIDE_WRITES)
        self._writes = 0
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=["Content-Type", "User-Agent"],
        )

    async def close(self) -> None:
        await self._session.close()

    def filter_events(self, _: Call, lines: bytes, /) -> bytes:
        """Returns the watch events in `lines` that the caller may see. This base class hides none."""
        return lines

    async def forward(self, request: Request, call: Call, identity: str) -> Reply:
        """Sends the request to the API server. Raises aiohttp.ClientError or OSError if there is no reply."""
        if not call.is_write:
            return await self._send(request, call, identity)
        if call.resource == "events":
            async with self._event_slots, self._slots_beside_writes if self._writes else nullcontext():
                return await self._send(request, call, identity)
        self._writes += 1
        try:
            async with self._write_slots:
                return await self._send(request, call, identity)
        finally:
            self._writes -= 1

    async def _send(self, request: Request, call: Call, identity: str) -> Reply:
        endpoint = self._endpoint.with_token(identity) if identity else self._endpoint
        headers = _forwardable(request.headers)
        if endpoint.impersonation and any(name.lower().startswith("impersonate-") for name in headers):
            # The server would check these headers against the rights of the kubeconfig's real user.
            reason = "it impersonates somebody, and so does the cluster's kubeconfig"
            return Reply.from_exception(block(call, reason))
        headers["Accept-Encoding"] = "identity"
        if call.resource:
            headers["Accept"] = _accept_json(headers.get("Accept", ""))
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
            return Reply(200, _forwardable(response.headers), stream=response)
        async with response:
            return Reply(response.status, _forwardable(response.headers), await response.read())


def _accept_json(accept: str) -> str:
    """Returns an Accept header with protobuf and CBOR replaced by JSON, which clients and proxy can read."""
    for binary in _BINARY_TYPES:
        accept = accept.replace(binary, JSON)
    return accept or JSON


def _forwardable(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict(
        (name, value) for name, value in headers.items() if name.lower() not in _UNFORWARDED_HEADERS
    )
