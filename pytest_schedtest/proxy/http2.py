"""Serving HTTP/2. Without it, a Go client makes a TLS handshake for each bind of a burst."""

import asyncio
from collections.abc import Callable, Mapping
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

from pytest_schedtest.proxy.http1 import LONGEST_LINE
from pytest_schedtest.proxy.upstream import Outgoing, Reply
from pytest_schedtest.proxy.wire import Handler

_WINDOW = 16 * 1024 * 1024
_TIDY_EVERY = 200
_SETTINGS = {
    SettingCodes.MAX_CONCURRENT_STREAMS: 2**31 - 1,
    SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW,
    SettingCodes.MAX_HEADER_LIST_SIZE: LONGEST_LINE,
}
# The API server checks what is passed on to it, and wrote what is passed back.
_CONFIGURATION = H2Configuration(
    client_side=False,
    validate_inbound_headers=False,
    normalize_inbound_headers=False,
    validate_outbound_headers=False,
    normalize_outbound_headers=False,
)


class _Machine(H2Connection):
    """It sets no limit on streams, not even h2's 100 for a caller that has yet to accept our settings."""

    _asked = 0

    @property
    def open_inbound_streams(self) -> int:
        self._asked += 1
        if self._asked % _TIDY_EVERY == 0:  # Counting is slow, but is when h2 forgets the closed ones.
            _ = super().open_inbound_streams
        return 0


class Connection(asyncio.Protocol):
    """One caller's. It is in `everyone` for as long as it is open."""

    def __init__(
        self, handler: Handler, is_admitted: Callable[[Mapping[str, str]], bool], everyone: set["Connection"]
    ) -> None:
        self.machine = _Machine(_CONFIGURATION)
        self.has_room = asyncio.Event()
        """Set when a window may have widened."""
        self.is_full = False
        self._handler = handler
        self._is_admitted = is_admitted
        self._everyone = everyone
        self._streams: dict[int, _Stream] = {}
        self._is_flushing = False
        self._transport: asyncio.Transport

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        self._everyone.add(self)
        self.machine.initiate_connection()
        self.machine.update_settings(dict(_SETTINGS.items()))
        self.machine.increment_flow_control_window(_WINDOW)
        self.flush()

    def connection_lost(self, _: Exception | None) -> None:
        self._everyone.discard(self)
        for number in list(self._streams):
            self._drop(number)

    def pause_writing(self) -> None:
        self.is_full = True

    def resume_writing(self) -> None:
        self.is_full = False
        self.has_room.set()

    def data_received(self, data: bytes) -> None:
        try:
            for event in self.machine.receive_data(data):
                self._take(event)
        except H2Error:
            self._transport.abort()
        self.flush()

    async def close(self) -> None:
        tasks = [stream.task for stream in self._streams.values() if stream.task]
        self._transport.abort()
        self.connection_lost(None)
        await asyncio.gather(*tasks, return_exceptions=True)

    def flush(self) -> None:
        """What is sent in one turn of the loop goes out in one piece."""
        if not self._is_flushing:
            self._is_flushing = True
            asyncio.get_running_loop().call_soon(self._write)

    def _write(self) -> None:
        self._is_flushing = False
        if (data := self.machine.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)

    def _take(self, event: events.Event) -> None:
        match event:
            case events.RequestReceived():
                headers = CIMultiDict((k.decode("latin-1"), v.decode("latin-1")) for k, v in event.headers)
                self._streams[event.stream_id] = stream = _Stream(self, event.stream_id, headers)
                if not self._is_admitted(headers):  # A stranger's body is not kept.
                    self._serve(stream)
            case events.DataReceived():
                self.machine.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                if (open_stream := self._streams.get(event.stream_id)) and not open_stream.task:
                    open_stream.body += event.data
            case events.StreamEnded() if event.stream_id in self._streams:
                self._serve(self._streams[event.stream_id])
            case events.StreamReset():
                self._drop(event.stream_id)
            case events.WindowUpdated() | events.RemoteSettingsChanged():
                self.has_room.set()
            case events.ConnectionTerminated():
                self._transport.close()

    def _serve(self, stream: "_Stream") -> None:
        if not stream.task:
            stream.task = asyncio.create_task(stream.serve(self._handler))
            stream.task.add_done_callback(partial(self._streams.pop, stream.number))

    def _drop(self, number: int) -> None:
        if (stream := self._streams.get(number)) and stream.task:
            stream.task.cancel()
        elif stream:
            del self._streams[number]


class _Stream:
    def __init__(self, connection: Connection, number: int, headers: CIMultiDict[str]) -> None:
        self.number = number
        self.body = bytearray()
        self.task: asyncio.Task[None] | None = None
        self._connection = connection
        self._machine = connection.machine
        self._headers = headers
        self._is_open = self._is_over = False

    async def serve(self, handler: Handler) -> None:
        headers = self._headers
        method, url = headers.get(":method", ""), URL(headers.get(":path", "/"), encoded=True)
        plain = CIMultiDict(item for item in headers.items() if item[0][:1] != ":")
        try:
            with suppress(H2Error):  # The caller has closed the stream.
                await handler(Outgoing(method, url, plain, bytes(self.body)), self)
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

    def hang_up(self) -> None:
        """A watch just ends. client-go takes that as it takes a lost connection, and a reset as worse."""
        (self._end if self._is_open else self._reset)()

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        fields = [(name.lower(), value) for name, value in headers.items()]
        self._machine.send_headers(self.number, [(":status", str(status)), *fields])
        self._is_open = True
        self._connection.flush()

    async def _send(self, data: bytes, *, last: bool) -> None:
        connection, machine, sent = self._connection, self._machine, 0
        while sent < len(data):
            room = min(machine.local_flow_control_window(self.number), machine.max_outbound_frame_size)
            if room <= 0 or connection.is_full:
                connection.has_room.clear()
                await connection.has_room.wait()
                continue
            self._is_over = last and sent + room >= len(data)
            machine.send_data(self.number, data[sent : sent + room], end_stream=self._is_over)
            connection.flush()
            sent += room

    def _end(self) -> None:
        if self._is_open and not self._is_over:
            self._is_over = True
            self._machine.end_stream(self.number)
            self._connection.flush()

    def _reset(self) -> None:
        if not self._is_over:
            self._is_over = True
            with suppress(H2Error):
                self._machine.reset_stream(self.number, ErrorCodes.INTERNAL_ERROR)
            self._connection.flush()
