"""A component's health and metrics endpoints."""

import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CollectorRegistry, generate_latest


@asynccontextmanager
async def serve(
    address: str,
    port: int,
    registry: CollectorRegistry,
    ready: Callable[[], bool],
    *,
    tls: ssl.SSLContext | None = None,
) -> AsyncIterator[None]:
    """Serves /healthz, /livez, /readyz and /metrics. Raises OSError if the port is in use."""

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path == "/metrics":
            return web.Response(body=generate_latest(registry), content_type="text/plain", charset="utf-8")
        if request.path not in ("/healthz", "/livez", "/readyz"):
            return web.Response(status=404, text="not found")
        if request.path == "/readyz" and not ready():
            return web.Response(status=503, text="still reading the cluster")
        return web.Response(text="ok")

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, address, port, ssl_context=tls).start()
        yield
    finally:
        await runner.cleanup()
