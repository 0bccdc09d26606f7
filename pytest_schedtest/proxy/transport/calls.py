"""The description of one API request and its result."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_schedtest.kube.objects import Key, Obj, condition_of, dig, owner_uids, version_of

READS = frozenset({"get", "list", "watch"})
VERBS = READS | {"create", "update", "patch", "delete", "deletecollection"}

_DENIAL = re.compile(r'User "[^"]*" cannot ')


@dataclass(slots=True, eq=False)
class Call:
    """Describes one API request and its result. Keeps no body, and therefore no secret."""

    by: str
    verb: str
    path: str
    group: str = ""
    resource: str = ""
    """The resource's plural name. Empty for a path like /version."""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    uid: str = ""
    """The object's UID, from the request or from the reply."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The labels of the object that a write produced."""
    owners: frozenset[str] = frozenset()
    """The UIDs of that object's owners."""
    node: str = ""
    """The node to which a bind assigns its pod."""
    streamed: bool = False
    """True for a watch that starts by sending the existing objects (`sendInitialEvents`)."""
    dry_run: bool = False
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
    held_by: object = None
    """The fault that holds the request, or that held it earlier."""
    held: bool = False
    fault: str = ""
    """Text for display that says what a fault or the proxy did to the request."""
    is_blocked: bool = False
    """True if the proxy refused the request in order to protect a shared cluster."""
    outcome: int | None = None
    """The HTTP status from the API server, if the request reached it."""
    status: int | None = None
    """The HTTP status that the caller received, if any."""
    version: int = 0
    """The resource version that a write produced."""
    refusal: bool = False
    """True if the write left a pod with PodScheduled=False, for a reason other than scheduling gates."""
    remark: str = ""

    @property
    def key(self) -> Key:
        return self.namespace, self.name

    @property
    def resource_id(self) -> tuple[str, str]:
        return self.group, self.resource

    @property
    def is_write(self) -> bool:
        return self.verb not in READS and not self.dry_run

    @property
    def on_pod(self) -> bool:
        return self.resource_id == ("", "pods")

    @property
    def is_bind(self) -> bool:
        return self.on_pod and self.subresource == "binding" and self.verb == "create"

    @property
    def is_eviction(self) -> bool:
        return self.on_pod and self.subresource == "eviction" and self.verb == "create"

    @property
    def is_event_or_lease(self) -> bool:
        """True for a request about Events or Leases, which a component writes even when it is idle."""
        return self.resource in ("events", "leases")

    @property
    def is_real_write(self) -> bool:
        """True for a write to anything but an Event or a Lease. Such a write shows the caller at work."""
        return self.is_write and not self.is_event_or_lease

    @property
    def is_denied(self) -> bool:
        """True if RBAC refused the request. Quotas, admission and terminating namespaces answer 403 too."""
        return self.outcome == 403 and (self.is_escalation or bool(_DENIAL.search(self.remark)))

    @property
    def is_escalation(self) -> bool:
        return "attempting to grant RBAC permissions not currently held" in self.remark

    @property
    def took_effect(self) -> bool:
        return self.is_write and self.outcome is not None and self.outcome < 300

    @property
    def made_object(self) -> bool:
        return self.outcome == 201 and not self.subresource and bool(self.version)

    @property
    def told_success(self) -> bool:
        return self.took_effect and self.status == self.outcome

    def read_reply(self, outcome: int, reply: Obj) -> None:
        """Copies the status, and the UID, version, labels or error message, from the API server's reply."""
        self.outcome = outcome
        if outcome >= 300:
            self.remark = str(reply.get("message", ""))
        elif reply.get("kind") == "Status":
            self.uid = self.uid or dig(reply, "details", "uid") or ""
        elif self.is_write and not self.is_eviction:
            self.name = self.name or dig(reply, "metadata", "name") or ""
            self.uid = dig(reply, "metadata", "uid") or self.uid
            self.version = version_of(reply)
            self.labels = dig(reply, "metadata", "labels") or {}
            if dig(reply, "metadata", "ownerReferences"):
                self.owners = frozenset(owner_uids(reply))
            if self.on_pod and self.subresource == "status" and (refusal := refusal_of(reply)):
                self.refusal = True
                self.remark = f"PodScheduled=False {refusal.get('reason', '')}: {refusal.get('message', '')}"


def refusal_of(pod: Obj) -> Obj:
    """Returns the pod's PodScheduled=False condition, unless it is for scheduling gates. Otherwise {}."""
    condition = condition_of(pod, "PodScheduled")
    is_refusal = condition.get("status") == "False" and condition.get("reason") != "SchedulingGated"
    return condition if is_refusal else {}
