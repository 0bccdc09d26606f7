"""The proxy's callers, and how much of the cluster's state each one has been sent."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_schedtest.kube.objects import Key, Obj, dig, labels_of
from pytest_schedtest.kube.selectors import meets, meets_fields, parse_selector
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.proxy.transport.parsing import is_switched_on


class Subscription:
    """Describes the objects that one list or watch selects, and the resource version sent so far."""

    def __init__(self, call: Call, query: Mapping[str, str]) -> None:
        labels, fields = query.get("labelSelector", ""), query.get("fieldSelector", "")
        self.call = call
        self.scope = (call.resource_id, call.namespace, call.name, labels, fields)
        since = query.get("resourceVersion", "")
        self.is_resumed = call.verb == "watch" and since not in ("", "0") and not call.streamed
        """True for a watch that starts at a resource version. Others start with all objects, unordered."""
        self.is_listing = call.streamed and is_switched_on(query, "allowWatchBookmarks")
        """True until the bookmark that ends a streamed list has been sent. The caller acts only after it."""
        self.position = int(since) if self.is_resumed and since.isdecimal() else 0
        """The caller has been sent every change up to this resource version."""
        self.ended_by = ""
        """How the proxy has ended this watch: `cut` or `expire`. It is empty otherwise."""
        self.ended = asyncio.Event()
        self._labels = parse_selector(labels)
        self._fields = parse_selector(fields)

    def end(self, action: str = "cut") -> None:
        self.ended_by = self.ended_by or action
        self.ended.set()

    def covers(self, obj: Obj | None) -> bool:
        return (
            obj is not None
            and self.call.namespace in ("", dig(obj, "metadata", "namespace"))
            and self.call.name in ("", dig(obj, "metadata", "name"))
            and meets(self._labels, labels_of(obj))
            and meets_fields(self._fields, obj)
        )


class Delivery(NamedTuple):
    """Records that a list or a watch has brought its caller up to a resource version."""

    at: float
    subscription: Subscription
    position: int


@dataclass(eq=False)
class Caller:
    """Represents one process that uses the proxy. Each process has its own token."""

    name: str
    judged: bool = True
    """True for a component under test, and False for the test's own client."""
    identity: str = field(default="", repr=False)
    """The token with which the caller's requests are forwarded. If empty, the administrator's is used."""
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    admitted: float = field(default_factory=time.monotonic)
    watches: set[Subscription] = field(default_factory=set)
    lists: dict[object, Subscription] = field(default_factory=dict)
    """The last list or ended watch for each combination of resource, namespace, name and selectors."""
    leases: set[Key] = field(default_factory=set)
    """The Leases that the caller has written."""
    last_call: Call | None = None
    last_error: Call | None = None
    decided_in: set[str] = field(default_factory=set)
    """The namespaces in which the caller has bound a pod or written a pod's status."""
    denied: dict[object, Call] = field(default_factory=dict)
    """The first of each kind of request that RBAC has refused, and has not allowed since."""
    first_reads: dict[tuple[str, str], float] = field(default_factory=dict)
    """When the caller's first list or watch of each resource was answered."""
    _wants_lease: bool = False
    _won_lease: float | None = None

    @property
    def up_since(self) -> float | None:
        """The time when the caller had both listed or watched and won any leader election, or None."""
        if not self.first_reads or (self._wants_lease and self._won_lease is None):
            return None
        return max(min(self.first_reads.values()), self._won_lease or 0)

    @property
    def has_begun(self) -> bool:
        """True once the caller has started to read the cluster, or to take part in leader election."""
        return bool(self.first_reads) or self._wants_lease

    def note(self, call: Call) -> None:
        """Updates the caller's state with a request that has been answered."""
        self.last_call = call
        if (call.status or 0) >= 400:
            self.last_error = call
        if call.on_pod and call.is_write and call.subresource in ("binding", "status"):
            self.decided_in.add(call.namespace)
        kind = (call.verb, call.resource_id, call.subresource, "" if call.resource else call.path)
        if call.is_denied:
            self.denied.setdefault(kind, call)
        elif call.outcome and kind in self.denied and self.denied[kind].key == call.key:
            del self.denied[kind]
        if call.resource == "leases" and call.verb not in ("list", "watch", "delete"):
            self._wants_lease = True
            if call.took_effect:
                self.leases.add(call.key)
                self._won_lease = self._won_lease or time.monotonic()
        elif call.verb in ("list", "watch"):
            self.first_reads.setdefault(call.resource_id, time.monotonic())

    def end_watches(self) -> None:
        for watch in self.watches:
            watch.end()

    def unwatched(self) -> list[Subscription]:
        """Returns the caller's lists and ended watches that no open watch covers, as when it polls."""
        watched = {watch.scope for watch in self.watches}
        return [subscription for scope, subscription in self.lists.items() if scope not in watched]
