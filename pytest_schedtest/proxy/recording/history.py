"""The record of what the proxy sees during one scenario."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pytest_schedtest.proxy.faults.fault import Faults
from pytest_schedtest.proxy.recording.callers import Delivery
from pytest_schedtest.proxy.transport.calls import Call


class History:
    """Holds the requests of one scenario, in order of arrival, and the faults that it has armed."""

    def __init__(self, ignores: Callable[[Call], bool]) -> None:
        self.ignores = ignores
        """Returns true for a request outside the scenario. Such a request gets no record and no fault."""
        self.calls: list[Call] = []
        """The components' requests."""
        self.open: set[Call] = set()
        """The components' requests that have not been answered yet."""
        self.writes: list[Call] = []
        """Every write that took effect, the test's own included, in order of the API server's answers."""
        self.deliveries: list[Delivery] = []
        self.last_write = 0.0
        self.faults = Faults()
        self.listener: Callable[[Call], None] | None = None
        self.inspector: Callable[[Call], Awaitable[None]] | None = None
        """A callback that is awaited before each bind is forwarded."""
        self.before_own_write: Callable[[Call], Awaitable[None]] | None = None
        """A callback that is awaited before each write of the test's own client is forwarded."""

    def begin(self, call: Call) -> None:
        self.calls.append(call)
        self.open.add(call)
        self.changed(call)

    def changed(self, call: Call) -> None:
        if call.ended is not None:
            self.open.discard(call)
        if call.is_write and not call.is_event_or_lease:
            self.last_write = time.monotonic()
        if self.listener:
            self.listener(call)

    def held(self) -> list[Call]:
        return [call for call in self.open if call.held]

    def may_block_scheduler(self) -> bool:
        """Returns whether a fault may keep a correct scheduler from working on its queue."""
        failing = any(fault.armed and fault.fired and fault.times is None for fault in self.faults)
        return failing or bool(self.held())

    def obstructs(self, read: Call) -> bool:
        """Returns whether a fault keeps the caller of `read` from listing or watching the same objects."""
        repeats = [replace(read, verb=verb) for verb in ("list", "watch")]
        return (
            bool(self.faults.pausing(read))
            or any(
                call.held and not call.is_write and (call.by, call.resource_id) == (read.by, read.resource_id)
                for call in self.open
            )
            or any(
                fault.armed and fault.times is None and any(map(fault.pattern.matches, repeats))
                for fault in self.faults
                if not fault.on_watch and read.ended and fault.fired and fault.fired[-1] > read.ended
            )
        )

    def is_writing(self) -> bool:
        """Returns whether a write is in progress. Held writes, Events and Leases don't count."""
        return any(call.is_write and not call.held and not call.is_event_or_lease for call in self.open)
