"""Serves HTTP/2. With only HTTP/1.1, a Go client makes a TLS handshake for each bind of a burst."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import cast

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from h2.exceptions import H2Error
from h2.settings import SettingCodes
from multidict import CIMultiDict
from yarl import URL

from pytest_schedtest.proxy.transport.messages import MAX_HEADER_BYTES, Authenticator, Handler, Reply, Request

_WINDOW = 16 * 1024 * 1024
_MAX_STREAMS = 256
"""The most streams on a connection, since h2 counts them on each request. Go then opens more connections."""
_SETTINGS: dict[int, int] = {
    SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW,
    SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEADER_BYTES,
}
# The API server validates the requests' headers, and has written those of the replies.
_CONFIGURATION = H2Configuration(
    client_side=False,
    validate_inbound_headers=False,
    normalize_inbound_headers=False,
    validate_outbound_headers=False,
    normalize_outbound_headers=False,
)


class Http2Connection(asyncio.Protocol):
    """Serves one HTTP/2 connection, and keeps itself in `open_connections` while open."""

    def __init__(
        self, handler: Handler, authenticate: Authenticator, open_connections: set["Http2Connection"]
    ) -> None:
        self.h2 = H2Connection(_CONFIGURATION)
        self.may_write = asyncio.Event()
        """An event that is set when a flow-control window may have grown, or the socket is writable."""
        self.is_paused = False
        self._handler = handler
        self._authenticate = authenticate
        self._open_connections = open_connections
        self._streams: dict[int, _Http2Stream] = {}
        self._is_flushing = False
        self._transport: asyncio.Transport

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        self._open_connections.add(self)
        # The limit must apply at once: a client may send a burst before it has acknowledged our settings.
        self.h2.local_settings.max_concurrent_streams = _MAX_STREAMS
        self.h2.local_settings.acknowledge()
        self.h2.initiate_connection()
        self.h2.update_settings(_SETTINGS)
        self.h2.increment_flow_control_window(_WINDOW)
        self.flush()

    def connection_lost(self, _: Exception | None) -> None:
        self._open_connections.discard(self)
        for stream_id in list(self._streams):
            self._drop(stream_id)

    def pause_writing(self) -> None:
        self.is_paused = True

    def resume_writing(self) -> None:
        self.is_paused = False
        self.may_write.set()

    def data_received(self, data: bytes) -> None:
        try:
            for event in self.h2.receive_data(data):
                self._handle_event(event)
        except H2Error:
            self._transport.abort()
        self.flush()

    async def close(self) -> None:
        tasks = [stream.task for stream in self._streams.values() if stream.task]
        self._transport.abort()
        self.connection_lost(None)
        await asyncio.gather(*tasks, return_exceptions=True)

    def flush(self) -> None:
        """Schedules one write for all frames that are sent in this iteration of the event loop."""
        if not self._is_flushing:
            self._is_flushing = True
            asyncio.get_running_loop().call_soon(self._write)

    def _write(self) -> None:
        self._is_flushing = False
        if (data := self.h2.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)

    def _handle_event(self, event: events.Event) -> None:
        match event:
            case events.RequestReceived():
                headers = CIMultiDict((k.decode("latin-1"), v.decode("latin-1")) for k, v in event.headers)
                self._streams[event.stream_id] = stream = _Http2Stream(self, event.stream_id, headers)
                if not self._authenticate(headers):
                    self._serve(stream)  # Answer at once, so that the body is not buffered.
            case events.DataReceived():
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                if (open_stream := self._streams.get(event.stream_id)) and not open_stream.task:
                    open_stream.body += event.data
            case events.StreamEnded() if event.stream_id in self._streams:
                self._serve(self._streams[event.stream_id])
            case events.StreamReset():
                self._drop(event.stream_id)
            case events.WindowUpdated() | events.RemoteSettingsChanged():
                self.may_write.set()
            case events.ConnectionTerminated():
                self._transport.close()

    def _serve(self, stream: "_Http2Stream") -> None:
        if not stream.task:
            stream.task = asyncio.create_task(stream.serve(self._handler))
            stream.task.add_done_callback(partial(self._streams.pop, stream.stream_id))

    def _drop(self, stream_id: int) -> None:
        if (stream := self._streams.get(stream_id)) and stream.task:
            stream.task.cancel()
        elif stream:
            del self._streams[stream_id]


class _Http2Stream:
    def __init__(self, connection: Http2Connection, stream_id: int, headers: CIMultiDict[str]) -> None:
        self.stream_id = stream_id
        self.body = bytearray()
        self.task: asyncio.Task[None] | None = None
        self._connection = connection
        self._h2 = connection.h2
        self._headers = headers
        self._is_open = self._is_closed = False

    async def serve(self, handler: Handler) -> None:
        headers = self._headers
        method, url = headers.get(":method", ""), URL(headers.get(":path", "/"), encoded=True)
        plain = CIMultiDict(item for item in headers.items() if item[0][:1] != ":")
        try:
            with suppress(H2Error):  # The caller has closed the stream.
                await handler(Request(method, url, plain, bytes(self.body)), self)
                self._end()
        finally:
            self._reset()

    async def respond(self, reply: Reply) -> None:
        self._begin(reply.status, reply.headers)
        await self._send(reply.body, last=True)

    async def open(self, headers: Mapping[str, str]) -> None:
        self._begin(200, headers)

    async def write(self, data: bytes) -> None:
        try:
            await self._send(data, last=False)
        except H2Error:
            raise ConnectionResetError from None

    def abort(self) -> None:
        """Resets the stream, but ends a watch normally: client-go treats that like a lost connection."""
        (self._end if self._is_open else self._reset)()

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        fields = [(name.lower(), value) for name, value in headers.items()]
        self._h2.send_headers(self.stream_id, [(":status", str(status)), *fields])
        self._is_open = True
        self._connection.flush()

    async def _send(self, data: bytes, *, last: bool) -> None:
        connection, h2, sent = self._connection, self._h2, 0
        while sent < len(data):
            room = min(h2.local_flow_control_window(self.stream_id), h2.max_outbound_frame_size)
            if room <= 0 or connection.is_paused:
                connection.may_write.clear()
                await connection.may_write.wait()
                continue
            self._is_closed = last and sent + room >= len(data)
            h2.send_data(self.stream_id, data[sent : sent + room], end_stream=self._is_closed)
            connection.flush()
            sent += room

    def _end(self) -> None:
        if self._is_open and not self._is_closed:
            self._is_closed = True
            self._h2.end_stream(self.stream_id)
            self._connection.flush()

    def _reset(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            with suppress(H2Error):
                self._h2.reset_stream(self.stream_id, ErrorCodes.INTERNAL_ERROR)
            self._connection.flush()
