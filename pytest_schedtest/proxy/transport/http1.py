"""Serves HTTP/1.1."""

import logging
from collections.abc import Mapping

from aiohttp import web

from pytest_schedtest.proxy.transport.messages import MAX_HEADER_BYTES, Authenticator, Handler, Reply, Request


def make_http1_server(handler: Handler, authenticate: Authenticator) -> web.Server:
    """Returns an HTTP/1.1 server for `handler`. The bodies of unauthenticated requests are not read."""

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        body = b""
        if authenticate(request.headers):
            if request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            body = await request.content.read()
        responder = _Http1Responder(request)
        await handler(Request(request.method, request.rel_url, request.headers, body), responder)
        return web.Response() if responder.response is None else responder.response

    return web.Server(
        handle,
        handler_cancellation=True,
        access_log=None,
        logger=logging.getLogger(__name__),
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
    )


class _Http1Responder:
    def __init__(self, request: web.BaseRequest) -> None:
        self.response: web.StreamResponse | None = None
        self._request = request

    async def respond(self, reply: Reply) -> None:
        self.response = web.Response(status=reply.status, headers=reply.headers, body=reply.body)

    async def open(self, headers: Mapping[str, str]) -> None:
        self.response = web.StreamResponse(headers=headers)
        await self.response.prepare(self._request)

    async def write(self, data: bytes) -> None:
        if self.response is not None:
            await self.response.write(data)

    def abort(self) -> None:
        if self._request.transport:
            self._request.transport.abort()
