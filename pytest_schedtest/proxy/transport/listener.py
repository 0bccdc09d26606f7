"""Accepts TLS connections, and serves each in the version of HTTP that the caller asks for."""

import asyncio
import ssl
from collections.abc import Callable

from pytest_schedtest.proxy.transport.http1 import make_http1_server
from pytest_schedtest.proxy.transport.http2 import Http2Connection
from pytest_schedtest.proxy.transport.messages import Authenticator, Handler

_BACKLOG = 4096
_SHUTDOWN_SECONDS = 0.1


class Listener:
    """Accepts the proxy's TLS connections, over HTTP/1.1 or HTTP/2. Create it inside the event loop."""

    def __init__(self, handler: Handler, authenticate: Authenticator) -> None:
        self._http1 = make_http1_server(handler, authenticate)
        self._connections: set[Http2Connection] = set()
        self._http2 = lambda: Http2Connection(handler, authenticate, self._connections)
        self._servers: list[asyncio.Server] = []

    async def open(self, address: str, context: ssl.SSLContext) -> int:
        """Listens on a free port of the address, and returns the port."""
        context.set_alpn_protocols(["h2", "http/1.1"])
        server = await asyncio.get_running_loop().create_server(
            lambda: _ProtocolSelector(self._http1, self._http2), address, 0, ssl=context, backlog=_BACKLOG
        )
        self._servers.append(server)
        return int(server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        for server in self._servers:
            server.close()
        await asyncio.gather(*(connection.close() for connection in list(self._connections)))
        self._http1.pre_shutdown()
        await self._http1.shutdown(_SHUTDOWN_SECONDS)


class _ProtocolSelector(asyncio.Protocol):
    """Hands a new connection to the protocol that the TLS handshake has negotiated."""

    def __init__(self, http1: Callable[[], asyncio.Protocol], http2: Callable[[], asyncio.Protocol]) -> None:
        self._http1, self._http2 = http1, http2

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        is_http2 = transport.get_extra_info("ssl_object").selected_alpn_protocol() == "h2"
        protocol = self._http2() if is_http2 else self._http1()
        transport.set_protocol(protocol)
        protocol.connection_made(transport)
