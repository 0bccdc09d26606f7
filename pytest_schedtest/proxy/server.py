"""The proxy: on loopback unless pods must reach it, for callers with a credential."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from pytest_schedtest.cluster.base import Route
from pytest_schedtest.cluster.pki import Authority
from pytest_schedtest.cluster.shared.ownership import OwnershipPolicy
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import dig, version_of
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.proxy.callers import Caller, Delivery, Subscription
from pytest_schedtest.proxy.calls import Call, decode, parse_call
from pytest_schedtest.proxy.exchange import Exchange
from pytest_schedtest.proxy.faults import Fault
from pytest_schedtest.proxy.fenced import FencedUpstream
from pytest_schedtest.proxy.history import History
from pytest_schedtest.proxy.listener import Listener
from pytest_schedtest.proxy.relay import Relay, Sieve
from pytest_schedtest.proxy.upstream import Outgoing, Reply, Upstream
from pytest_schedtest.proxy.wire import Wire


class Proxy:
    """Create it inside the event loop. It fires `notifier` on every request and delivery."""

    def __init__(
        self, endpoint: Endpoint, notifier: ChangeNotifier, ownership: OwnershipPolicy | None = None
    ) -> None:
        self.notifier = notifier
        self.url = ""
        self.authority = Authority()
        self.history = History(ignores=lambda _: True)
        self._is_recording = False
        self.redactor = Redactor()
        """It knows every credential here, and each Secret that has passed through."""
        self.redactor.add(endpoint.token)
        self._upstream = FencedUpstream(endpoint, ownership) if ownership else Upstream(endpoint)
        self._urls: dict[Route, str] = {}
        self._callers: dict[str, Caller] = {}
        self._relays: dict[Subscription, Relay] = {}
        self._exchanges: set[asyncio.Task[Reply | None]] = set()
        self._listener = Listener(self._handle, lambda headers: self._caller_of(headers) is not None)

    async def start(self) -> None:
        self.url = await self.listen(Route(LOOPBACK, LOOPBACK))

    async def listen(self, route: Route) -> str:
        """The URL by that route. Every listener asks for a credential."""
        if route not in self._urls:
            context = self.authority.server_context(route.dial)
            self._urls[route] = f"https://{route.dial}:{await self._listener.open(route.listen, context)}"
        return self._urls[route]

    async def stop(self) -> None:
        for relay in self._relays.values():
            relay.end()
        for exchange in self._exchanges:
            exchange.cancel()
        await asyncio.gather(*self._exchanges, return_exceptions=True)
        await self._listener.close()
        await self._upstream.close()

    def admit(self, caller: Caller) -> None:
        self._callers[f"Bearer {caller.token}"] = caller
        self.redactor.add(caller.token)
        self.redactor.add(caller.identity)

    def dismiss(self, caller: Caller) -> None:
        self._callers.pop(f"Bearer {caller.token}", None)
        for subscription in caller.watches:
            self._relays[subscription].end()

    def callers(self) -> list[Caller]:
        """The processes that are being judged."""
        return [caller for caller in self._callers.values() if caller.judged]

    def record(self, history: History | None) -> None:
        """Start a scenario's history, or end it with None. Requests that are still held get an error."""
        for fault in self.history.faults:
            fault.release(503)
        self.history = history or History(ignores=lambda _: True)
        self._is_recording = history is not None
        self.notifier.notify()

    def arm(self, fault: Fault) -> None:
        self.history.faults.append(fault)
        self._strike(fault, [subscription for caller in self.callers() for subscription in caller.watches])

    def _strike(self, fault: Fault, watches: list[Subscription]) -> None:
        hit = [
            subscription
            for subscription in watches
            if fault.aims_at_watch(subscription.call) and not subscription.ending
        ]
        if hit and fault.armed:
            fault.fire()
            if fault.action != "pause":
                for subscription in hit:
                    self._relays[subscription].end(fault.action)

    def _caller_of(self, headers: Mapping[str, str]) -> Caller | None:
        return self._callers.get(headers.get("Authorization", ""))

    async def _handle(self, request: Outgoing, wire: Wire) -> None:
        caller, query = self._caller_of(request.headers), request.url.query
        if caller is None:
            return await wire.respond(
                Reply.error(401, "Unauthorized: use the kubeconfig that schedtest wrote")
            )
        call = parse_call(caller.name, request.method, request.url.raw_path, query, request.body)
        exchange = Exchange(caller, call, self.history, self.notifier)
        task = asyncio.create_task(exchange.run(self._upstream, request), name=f"{call.verb} {call.path}")
        self._exchanges.add(task)
        task.add_done_callback(self._exchanges.discard)
        try:
            reply = await asyncio.shield(task)
        except asyncio.CancelledError:
            exchange.abandoned = True
            if task.done() and not task.cancelled() and (unsent := task.result()):
                call.status = None
                unsent.close()
            raise
        if reply is None:
            return wire.hang_up()
        if reply.stream:
            return await self._watch(
                wire, caller, Subscription(call, query), query.get("resourceVersion", ""), reply
            )
        self._learn_secrets(call, reply.body)
        if call.verb == "list" and reply.status == 200 and not dig(exchange.decoded, "metadata", "continue"):
            subscription = Subscription(call, query)
            subscription.position = version_of(exchange.decoded)
            caller.lists[subscription.scope] = subscription
            self._note_sent(caller, subscription)
        return await wire.respond(reply)

    def _note_sent(self, caller: Caller, subscription: Subscription) -> None:
        if self._is_recording and caller.judged:
            self.history.deliveries.append(Delivery(time.monotonic(), subscription, subscription.position))
        self.notifier.notify()

    def _learn_secrets(self, call: Call, body: bytes) -> None:
        if call.resource_id == ("", "secrets"):
            self.redactor.without_data(decode(body), in_secret=True)

    def _sieve(self, call: Call) -> Sieve:
        sieve = self._upstream.sieve(call)

        def learning(lines: bytes) -> bytes:
            for line in lines.splitlines():
                self._learn_secrets(call, line)
            return sieve(lines)

        return learning if call.resource == "secrets" else sieve

    async def _watch(
        self, wire: Wire, caller: Caller, subscription: Subscription, since: str, reply: Reply
    ) -> None:
        relay = Relay(
            subscription,
            since,
            self.notifier,
            lambda: caller.judged and self.history.faults.pausing(subscription.call),
            partial(self._note_sent, caller, subscription),
        )
        self._relays[subscription] = relay
        caller.watches.add(subscription)
        try:
            for fault in self.history.faults if caller.judged else ():
                self._strike(fault, [subscription])
            self.notifier.notify()
            with suppress(OSError):
                await wire.open(reply.headers)
                if reply.stream:
                    await relay.run(reply.stream.content, wire, self._sieve(subscription.call))
        finally:
            reply.close()
            del self._relays[subscription]
            caller.watches.discard(subscription)
            caller.lists[subscription.scope] = subscription
            self.notifier.notify()
        if subscription.ending == "cut":
            wire.hang_up()
