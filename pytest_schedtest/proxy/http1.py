"""Serving HTTP/1.1."""

import logging
from collections.abc import Callable, Mapping

from aiohttp import web

from pytest_schedtest.proxy.upstream import Outgoing, Reply
from pytest_schedtest.proxy.wire import Handler

LONGEST_LINE = 1024 * 1024


def make_server(handler: Handler, is_admitted: Callable[[Mapping[str, str]], bool]) -> web.Server:
    """A stranger's body is not read."""

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        body = b""
        if is_admitted(request.headers):
            if request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            body = await request.content.read()
        wire = _Wire(request)
        await handler(Outgoing(request.method, request.rel_url, request.headers, body), wire)
        return web.Response() if wire.response is None else wire.response

    return web.Server(
        handle,
        handler_cancellation=True,
        access_log=None,
        logger=logging.getLogger(__name__),
        max_line_size=LONGEST_LINE,
        max_field_size=LONGEST_LINE,
    )


class _Wire:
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

    def hang_up(self) -> None:
        if self._request.transport:
            self._request.transport.abort()
