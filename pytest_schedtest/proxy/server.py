"""The proxy's server, which ties transport, recording, faults and isolation together."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pytest_schedtest.cluster.base import Route
from pytest_schedtest.cluster.ownership import OwnershipPolicy
from pytest_schedtest.cluster.pki import Authority
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import dig, parse_object, version_of
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.kube.resources import SECRETS
from pytest_schedtest.kube.tasks import cancel_and_wait
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.proxy.exchange import Exchange
from pytest_schedtest.proxy.faults.fault import Fault
from pytest_schedtest.proxy.isolation.upstream import IsolatingUpstream
from pytest_schedtest.proxy.recording.callers import Caller, Delivery, Subscription
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.relay import WatchRelay
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.proxy.transport.listener import Listener
from pytest_schedtest.proxy.transport.messages import Reply, Request, Responder
from pytest_schedtest.proxy.transport.parsing import parse_call
from pytest_schedtest.proxy.transport.upstream import Upstream


class Proxy:
    """The HTTPS proxy between the components and the API server. Records requests and injects faults.

    Every caller needs a token. The proxy listens on loopback, unless pods must reach it. Create it inside the
    event loop. `notifier` is notified of every request and every delivery.
    """

    def __init__(
        self, endpoint: Endpoint, notifier: ChangeNotifier, ownership: OwnershipPolicy | None = None
    ) -> None:
        self.notifier = notifier
        self.url = ""
        self.authority = Authority()
        self.history = History(ignores=lambda _: True)
        self._is_recording = False
        self.redactor = Redactor()
        """Hides every caller's credential, and the data of each Secret that passed through the proxy."""
        self.redactor.add(endpoint.token)
        self.on_created: Callable[[Call], None] = lambda _: None
        """A callback for each object that a caller creates, even while no scenario is being recorded."""
        self.namespace_without_events: str | None = None
        """Events in this namespace are forwarded as dry runs, which spares storing and deleting them."""
        self._upstream = IsolatingUpstream(endpoint, ownership) if ownership else Upstream(endpoint)
        self._urls: dict[Route, str] = {}
        self._callers: dict[str, Caller] = {}
        self._exchanges: set[asyncio.Task[Reply | None]] = set()
        self._listener = Listener(self._handle, self._caller_of)

    async def start(self) -> None:
        self.url = await self.listen(Route(LOOPBACK, LOOPBACK))

    async def listen(self, route: Route) -> str:
        """Starts to listen on the route if necessary, and returns the proxy's URL on that route."""
        if route not in self._urls:
            context = self.authority.server_context(route.dial)
            self._urls[route] = f"https://{route.dial}:{await self._listener.open(route.listen, context)}"
        return self._urls[route]

    async def stop(self) -> None:
        for caller in self._callers.values():
            caller.end_watches()
        await cancel_and_wait(self._exchanges)
        await self._listener.close()
        await self._upstream.close()

    def admit(self, caller: Caller) -> None:
        self._callers[f"Bearer {caller.token}"] = caller
        self.redactor.add(caller.token)
        self.redactor.add(caller.identity)

    def dismiss(self, caller: Caller) -> None:
        self._callers.pop(f"Bearer {caller.token}", None)
        caller.end_watches()

    def callers(self) -> list[Caller]:
        """Returns the callers that are under test."""
        return [caller for caller in self._callers.values() if caller.judged]

    def record(self, history: History | None) -> None:
        """Starts recording requests into `history`, or stops if None. Held requests get a 503."""
        for fault in self.history.faults:
            fault.release(503)
        self.history = history or History(ignores=lambda _: True)
        self._is_recording = history is not None
        self.notifier.notify()

    def arm(self, fault: Fault) -> None:
        self.history.faults.append(fault)
        _apply_to_watches(fault, [watch for caller in self.callers() for watch in caller.watches])

    def _caller_of(self, headers: Mapping[str, str]) -> Caller | None:
        return self._callers.get(headers.get("Authorization", ""))

    async def _handle(self, request: Request, responder: Responder) -> None:
        caller = self._caller_of(request.headers)
        if caller is None:
            problem = "Unauthorized: use the kubeconfig that schedtest wrote"
            return await responder.respond(Reply.error(401, problem))
        call = parse_call(caller.name, request)
        if (call.verb, call.resource, call.namespace) == ("create", "events", self.namespace_without_events):
            request, call.dry_run = replace(request, url=request.url.update_query(dryRun="All")), True
        exchange = Exchange(caller, call, self.history, self.notifier)
        task = asyncio.create_task(exchange.run(self._upstream, request), name=f"{call.verb} {call.path}")
        self._exchanges.add(task)
        task.add_done_callback(self._exchanges.discard)
        if call.is_real_write:
            task.add_done_callback(lambda _: call.made_object and self.on_created(call))
        try:
            reply = await asyncio.shield(task)
        except asyncio.CancelledError:
            exchange.abandoned = True
            if task.done() and not task.cancelled() and (unsent := task.result()):
                call.status = None
                unsent.close()
            raise
        if reply is None:
            return responder.abort()
        if reply.stream:
            return await self._watch(responder, caller, Subscription(call, request.url.query), reply)
        if call.resource_id == SECRETS.id:
            self._learn_secrets(reply.body)
        if call.verb == "list" and reply.status == 200 and not dig(exchange.decoded, "metadata", "continue"):
            subscription = Subscription(call, request.url.query)
            subscription.position = version_of(exchange.decoded)
            caller.lists[subscription.scope] = subscription
            self._note_sent(caller, subscription)
        return await responder.respond(reply)

    def _note_sent(self, caller: Caller, subscription: Subscription) -> None:
        if self._is_recording and caller.judged:
            self.history.deliveries.append(Delivery(time.monotonic(), subscription, subscription.position))
        self.notifier.notify()

    def _learn_secrets(self, document: bytes) -> None:
        self.redactor.without_data(parse_object(document), in_secret=True)

    def _filter_events(self, call: Call, lines: bytes) -> bytes:
        if call.resource_id == SECRETS.id:
            for line in lines.splitlines():
                self._learn_secrets(line)
        return self._upstream.filter_events(call, lines)

    async def _watch(self, responder: Responder, caller: Caller, watch: Subscription, reply: Reply) -> None:
        def is_unpaused() -> bool:
            return not (caller.judged and self.history.faults.pausing(watch.call))

        relay = WatchRelay(
            watch,
            responder,
            filter_events=partial(self._filter_events, watch.call),
            wait_until_unpaused=partial(self.notifier.until, is_unpaused),
            on_sent=partial(self._note_sent, caller, watch),
        )
        caller.watches.add(watch)
        try:
            if caller.judged:
                for fault in self.history.faults:
                    _apply_to_watches(fault, [watch])
            self.notifier.notify()
            with suppress(OSError):
                await responder.open(reply.headers)
                if reply.stream:
                    await relay.run(reply.stream.content)
        finally:
            reply.close()
            caller.watches.discard(watch)
            caller.lists[watch.scope] = watch
            self.notifier.notify()
        if watch.ended_by == "cut":
            responder.abort()


def _apply_to_watches(fault: Fault, watches: list[Subscription]) -> None:
    affected = [watch for watch in watches if fault.aims_at_watch(watch.call) and not watch.ended_by]
    if affected and fault.armed:
        fault.fire(*(watch.call for watch in affected))
        if fault.action != "pause":
            for watch in affected:
                watch.end(fault.action)
