"""The proxy's sockets: TLS, and then the version of HTTP that the caller asks for."""

import asyncio
import ssl
from collections.abc import Callable, Mapping
from typing import cast

from pytest_schedtest.proxy import http1, http2
from pytest_schedtest.proxy.wire import Handler

_BACKLOG = 4096
_LAST_WORDS = 0.1


class Listener:
    """Create it inside the event loop."""

    def __init__(self, handler: Handler, is_admitted: Callable[[Mapping[str, str]], bool]) -> None:
        self._old = http1.make_server(handler, is_admitted)
        self._connections: set[http2.Connection] = set()
        self._new = lambda: http2.Connection(handler, is_admitted, self._connections)
        self._servers: list[asyncio.Server] = []

    async def open(self, address: str, context: ssl.SSLContext) -> int:
        """The port."""
        context.set_alpn_protocols(["h2", "http/1.1"])
        server = await asyncio.get_running_loop().create_server(
            lambda: _Fork(self._old, self._new), address, 0, ssl=context, backlog=_BACKLOG
        )
        self._servers.append(server)
        return int(server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        for server in self._servers:
            server.close()
        await asyncio.gather(*(connection.close() for connection in list(self._connections)))
        self._old.pre_shutdown()
        await self._old.shutdown(_LAST_WORDS)


class _Fork(asyncio.Protocol):
    def __init__(self, old: Callable[[], asyncio.Protocol], new: Callable[[], asyncio.Protocol]) -> None:
        self._old, self._new = old, new

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        is_new = transport.get_extra_info("ssl_object").selected_alpn_protocol() == "h2"
        protocol = self._new() if is_new else self._old()
        transport.set_protocol(protocol)
        protocol.connection_made(cast("asyncio.Transport", transport))
