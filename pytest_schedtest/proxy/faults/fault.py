"""Faults that a scenario injects into requests and watches, such as errors and delays."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.faults.patterns import Pattern, is_resource
from pytest_schedtest.proxy.transport.calls import READS, Call

REQUEST_ACTIONS = ("fail", "hold", "hold-reply", "lose-reply", "rewrite")
WATCH_ACTIONS = ("pause", "cut", "expire")
DEFAULT_STATUS = 500


@dataclass(eq=False, kw_only=True)
class Fault:
    """An error or a delay to inject into the requests that match `pattern`, or into a resource's watches."""

    action: str
    pattern: Pattern
    status: int | None = None
    times: int | None = None
    """How many times the fault fires. With None, it fires until it is released."""
    after: int | None = None
    """How many more matching requests pass before the fault fires."""
    merge: Obj = field(default_factory=dict)
    """The merge patch that a `rewrite` fault applies to the reply."""
    fired: list[float] = field(default_factory=list)
    """The times at which the fault has fired."""
    victims: set[str] = field(default_factory=set)
    """The names of the callers whose requests or watches it has disturbed."""
    released: asyncio.Event = field(default_factory=asyncio.Event)
    released_at: float | None = None
    answer: int | None = None
    """The HTTP error status that held requests get on release. With None, they continue normally."""

    @property
    def on_watch(self) -> bool:
        return self.action in WATCH_ACTIONS

    @property
    def disturbs_reads(self) -> bool:
        """True if the fault can affect a get, list or watch, and so make the client library back off."""
        return self.on_watch or not READS.isdisjoint(self.pattern.verbs or READS)

    @property
    def armed(self) -> bool:
        return not self.released.is_set() and (self.times is None or len(self.fired) < self.times)

    def fire(self, *calls: Call) -> None:
        self.fired.append(time.monotonic())
        self.victims.update(call.by for call in calls)

    def release(self, answer: int | None = None) -> None:
        if not self.released.is_set():
            self.answer, self.released_at = answer, time.monotonic()
            self.released.set()

    def takes(self, call: Call) -> bool:
        """Returns whether the fault fires on this request, and counts a matching request towards `after`."""
        # Events and Leases are written at unpredictable times, so they count only if the pattern names them.
        is_uncounted = self.after is not None and call.is_event_or_lease and not self.pattern.resource
        is_unrewritable = self.action == "rewrite" and call.verb == "watch"
        if not self.pattern.matches(call) or is_uncounted or is_unrewritable:
            return False
        if self.after:
            self.after -= 1
            return False
        return True

    def aims_at_watch(self, call: Call) -> bool:
        by = self.pattern.by
        return self.on_watch and is_resource(self.pattern.resource, call) and (not by or call.by in by)


class Faults(list[Fault]):
    """A scenario's faults, in the order of arming. The first fault that matches a request fires."""

    def take(self, call: Call) -> Fault | None:
        for fault in self:
            if fault.armed and not fault.on_watch and fault.takes(call):
                fault.fire(call)
                return fault
        return None

    def awaits_plain_list(self, call: Call) -> bool:
        """Returns whether the call is a streamed list that a fault would rewrite if it were a plain one."""
        return call.streamed and any(
            fault.action == "rewrite" and fault.armed and fault.pattern.matches(replace(call, verb="list"))
            for fault in self
        )

    def pausing(self, call: Call) -> list[Fault]:
        return [f for f in self if f.action == "pause" and f.armed and f.aims_at_watch(call)]
