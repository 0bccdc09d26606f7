"""The faults that a scenario has armed."""

import asyncio
import time
from dataclasses import dataclass, field
from http import HTTPStatus

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.calls import READS, Call
from pytest_schedtest.proxy.patterns import Pattern, is_resource

REQUEST_ACTIONS = ("fail", "hold", "hold-reply", "lose-reply", "rewrite")
WATCH_ACTIONS = ("pause", "cut", "expire")
DEFAULT_STATUS = 500

_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    409: "Conflict",
    410: "Expired",
    422: "Invalid",
    429: "TooManyRequests",
    500: "InternalError",
    503: "ServiceUnavailable",
    504: "Timeout",
}


def status_object(code: int, message: str = "") -> Obj:
    """An error as the API server words it. It has no retry hint, on which clients would retry unseen."""
    phrase = next((status.phrase for status in HTTPStatus if status == code), "Error")
    return {
        "kind": "Status",
        "apiVersion": "v1",
        "metadata": {},
        "status": "Failure",
        "message": message or f"{phrase} (injected by schedtest)",
        "reason": _REASONS.get(code, ""),
        "code": code,
    }


@dataclass(eq=False, kw_only=True)
class Fault:
    """Acts on the requests that match `pattern`, or on the watches of `pattern.resource`."""

    action: str
    pattern: Pattern
    status: int | None = None
    times: int | None = None
    """None: until released."""
    after: int | None = None
    """How many more requests it lets by first."""
    merge: Obj = field(default_factory=dict)
    """For `rewrite`: a merge patch for the reply."""
    fired: list[float] = field(default_factory=list)
    """When it acted."""
    released: asyncio.Event = field(default_factory=asyncio.Event)
    released_at: float | None = None
    answer: int | None = None
    """The error that held requests get on release, in place of going on."""

    @property
    def on_watch(self) -> bool:
        return self.action in WATCH_ACTIONS

    @property
    def disturbs_reads(self) -> bool:
        """Such a fault leaves a back-off in the client that is no part of the scheduler's own."""
        return self.on_watch or not READS.isdisjoint(self.pattern.verbs or READS)

    @property
    def armed(self) -> bool:
        return not self.released.is_set() and (self.times is None or len(self.fired) < self.times)

    def fire(self) -> None:
        self.fired.append(time.monotonic())

    def release(self, answer: int | None = None) -> None:
        if not self.released.is_set():
            self.answer, self.released_at = answer, time.monotonic()
            self.released.set()

    def takes(self, call: Call) -> bool:
        """Events and leases come when they like, so a fault that counts its way to a request spares them."""
        if not self.pattern.matches(call) or (
            self.after is not None and call.is_event_or_lease and not self.pattern.resource
        ):
            return False
        if self.action == "rewrite" and call.verb == "watch":
            return False
        if self.after:
            self.after -= 1
            return False
        return True

    def aims_at_watch(self, call: Call) -> bool:
        by = self.pattern.by
        return self.on_watch and is_resource(self.pattern.resource, call) and (not by or call.by in by)


class Faults(list[Fault]):
    """In the order they were armed; the first that matches takes a request."""

    def take(self, call: Call) -> Fault | None:
        for fault in self:
            if fault.armed and not fault.on_watch and fault.takes(call):
                fault.fire()
                return fault
        return None

    def pausing(self, call: Call) -> list[Fault]:
        return [f for f in self if f.action == "pause" and f.armed and f.aims_at_watch(call)]
