"""Who uses the proxy, and how much of the cluster each has been sent."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_schedtest.kube.objects import Key, Obj, dig, labels_of
from pytest_schedtest.kube.selectors import meets, meets_fields, parse_selector
from pytest_schedtest.proxy.calls import Call


class Subscription:
    """The part of a resource that one list or watch asks for."""

    def __init__(self, call: Call, query: Mapping[str, str]) -> None:
        labels, fields = query.get("labelSelector", ""), query.get("fieldSelector", "")
        self.call = call
        self.scope = (call.resource_id, call.namespace, call.name, labels, fields)
        self.position = 0
        """The caller has been sent every change up to this resource version."""
        self.ending = ""
        """How a fault wants this watch to end: `cut` or `expire`."""
        self._labels = parse_selector(labels)
        self._fields = parse_selector(fields)

    def covers(self, obj: Obj | None) -> bool:
        return (
            obj is not None
            and self.call.namespace in ("", dig(obj, "metadata", "namespace"))
            and self.call.name in ("", dig(obj, "metadata", "name"))
            and meets(self._labels, labels_of(obj))
            and meets_fields(self._fields, obj)
        )


class Delivery(NamedTuple):
    """A list or a watch has brought its caller up to a resource version."""

    at: float
    subscription: Subscription
    position: int


@dataclass(eq=False)
class Caller:
    """One process, with a credential of its own."""

    name: str
    judged: bool = True
    """False for the test's own client."""
    identity: str = field(default="", repr=False)
    """The token that its requests are forwarded with. By default, the administrator's."""
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    admitted: float = field(default_factory=time.monotonic)
    watches: set[Subscription] = field(default_factory=set)
    lists: dict[object, Subscription] = field(default_factory=dict)
    """By scope, the last list or ended watch."""
    leases: set[Key] = field(default_factory=set)
    """Those that it has written."""
    last_call: Call | None = None
    last_error: Call | None = None
    decided_in: set[str] = field(default_factory=set)
    """The namespaces in which it has bound a pod or written a pod's status."""
    denied: dict[object, Call] = field(default_factory=dict)
    """The first of each kind of request that RBAC has refused, and has not allowed since."""
    _first_read: float | None = None
    _wants_lease: bool = False
    _won_lease: float | None = None

    @property
    def up_since(self) -> float | None:
        """When it had read the cluster and won its election, if it holds one. None until then."""
        if self._first_read is None or (self._wants_lease and self._won_lease is None):
            return None
        return max(self._first_read, self._won_lease or 0)

    @property
    def has_begun(self) -> bool:
        """Whether it has started to read the cluster, or to stand for election."""
        return self._first_read is not None or self._wants_lease

    def note(self, call: Call) -> None:
        """Take account of an answered request."""
        self.last_call = call
        if (call.status or 0) >= 400:
            self.last_error = call
        if call.on_pod and call.is_write and call.subresource in ("binding", "status"):
            self.decided_in.add(call.namespace)
        kind = (call.verb, call.resource_id, call.subresource, call.path * (not call.resource))
        if call.is_denied:
            self.denied.setdefault(kind, call)
        elif call.outcome and kind in self.denied and self.denied[kind].key == call.key:
            del self.denied[kind]
        if call.resource == "leases" and call.verb not in ("list", "watch", "delete"):
            self._wants_lease = True
            if call.took_effect:
                self.leases.add(call.key)
                self._won_lease = self._won_lease or time.monotonic()
        elif call.verb in ("list", "watch") and self._first_read is None:
            self._first_read = time.monotonic()

    def unwatched(self) -> list[Subscription]:
        """What it has read and is not watching: it polls these, or is about to watch them again."""
        watched = {subscription.scope for subscription in self.watches}
        return [subscription for scope, subscription in self.lists.items() if scope not in watched]
