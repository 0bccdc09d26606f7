"""Forwards one request, records it, and injects the fault that applies to it."""

import time

import aiohttp
import orjson

from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Obj, merge_patch, parse_object
from pytest_schedtest.proxy.faults.fault import DEFAULT_STATUS, Fault
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.proxy.transport.messages import Reply, Request
from pytest_schedtest.proxy.transport.upstream import Upstream


class Exchange:
    """Forwards and records one request, and injects its fault. Finishes even if the caller disconnects."""

    def __init__(self, caller: Caller, call: Call, history: History, notifier: ChangeNotifier) -> None:
        self.abandoned = False
        """True if the caller has disconnected, and so gets no reply."""
        self.decoded: Obj = {}
        """The API server's parsed reply. It is kept only for a write, a list or an error."""
        self._caller = caller
        self._call = call
        self._history = history
        self._notifier = notifier
        self._is_in_scenario = not history.ignores(call)
        self._is_recorded = self._is_in_scenario and caller.judged

    async def run(self, upstream: Upstream, request: Request) -> Reply | None:
        """Returns the reply for the caller, or None if a fault drops the reply."""
        call, reply = self._call, None
        try:
            fault = await self._begin()
            reply = await self._inject_before(fault)
            if reply is None:
                reply = await self._inject_after(fault, await self._forward(upstream, request))
        finally:
            if reply and self.abandoned:
                reply.close()
            elif reply:
                call.status = reply.status
            call.ended = time.monotonic()
            self._caller.note(call)
            self._changed()
        return reply

    async def _begin(self) -> Fault | None:
        if not self._is_recorded:
            if self._is_in_scenario and self._call.is_write and self._history.before_own_write:
                await self._history.before_own_write(self._call)
            return None
        fault = self._history.faults.take(self._call)
        self._history.begin(self._call)
        self._notifier.notify()
        if self._call.is_bind and self._history.inspector:
            await self._history.inspector(self._call)
        return fault

    async def _inject_before(self, fault: Fault | None) -> Reply | None:
        if fault and fault.action == "fail":
            self._call.fault = "injected"
            return Reply.error(fault.status or DEFAULT_STATUS)
        if fault and fault.action == "hold":
            return await self._hold(fault, "held")
        if not fault and self._is_recorded and self._history.faults.awaits_plain_list(self._call):
            # An API server without streamed lists answers the same, and the client falls back to a list.
            self._call.fault = "refused, since only a plain list can be rewritten"
            return Reply.error(422, "sendInitialEvents is forbidden while a fault rewrites this list")
        return None

    async def _forward(self, upstream: Upstream, request: Request) -> Reply:
        call = self._call
        try:
            reply = await upstream.forward(request, call, self._caller.identity)
        except (aiohttp.ClientError, OSError) as error:
            call.remark = f"the API server did not answer: {error}"
            return Reply.error(502, call.remark)
        if call.is_write or call.verb == "list" or reply.status >= 300:
            self.decoded = parse_object(reply.body)
        call.read_reply(reply.status, self.decoded)
        if self._is_in_scenario and call.took_effect:
            self._history.writes.append(call)
        return reply

    async def _inject_after(self, fault: Fault | None, reply: Reply) -> Reply | None:
        if fault and fault.action == "lose-reply":
            self._call.fault = "reply lost"
            reply.close()
            return Reply.error(fault.status) if fault.status else None
        if fault and fault.action == "rewrite" and reply.status < 300:
            self._call.fault = "reply rewritten"
            return reply._replace(body=orjson.dumps(merge_patch(parse_object(reply.body), fault.merge)))
        if fault and fault.action == "hold-reply" and (error := await self._hold(fault, "reply held")):
            reply.close()
            return error
        return reply

    async def _hold(self, fault: Fault, label: str) -> Reply | None:
        self._call.held, self._call.held_by, self._call.fault = True, fault, label
        self._changed()
        await fault.released.wait()
        self._call.held = False
        self._call.fault += ", then injected" if fault.answer else ", then released"
        return Reply.error(fault.answer) if fault.answer else None

    def _changed(self) -> None:
        if self._is_recorded:
            self._history.changed(self._call)
        self._notifier.notify()
