"""One API request, as the history records it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

import orjson

from pytest_schedtest.kube.objects import Key, Obj, condition_of, dig, version_of
from pytest_schedtest.proxy import protobuf

READS = frozenset({"get", "list", "watch"})
VERBS = READS | {"create", "update", "patch", "delete", "deletecollection"}

_VERBS = {
    "GET": "get",
    "HEAD": "get",
    "POST": "create",
    "PUT": "update",
    "PATCH": "patch",
    "DELETE": "delete",
}
_OF_COLLECTION = {"get": "list", "delete": "deletecollection"}
_FALSE = ("false", "0")
_DENIAL = re.compile(r'User "[^"]*" cannot ')


@dataclass(slots=True, eq=False)
class Call:
    """`resource` is empty for a path like /version. Bodies are not kept, so no secret is."""

    by: str
    verb: str
    path: str
    group: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    uid: str = ""
    """Of the object: as the request gave it, or else as the reply did."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Of the object that a write produced."""
    node: str = ""
    """Where a bind puts its pod."""
    streamed: bool = False
    """A watch that begins with a list."""
    dry_run: bool = False
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
    held_by: object = None
    """The fault that has held it, now or before."""
    held: bool = False
    fault: str = ""
    """What an injected fault did to it."""
    is_blocked: bool = False
    """The proxy refused it, to protect a shared cluster."""
    outcome: int | None = None
    """The API server's answer, if the request got that far."""
    status: int | None = None
    """The answer that the caller was given, if any."""
    version: int = 0
    """The resource version that a write produced."""
    refusal: bool = False
    """It left a pod with PodScheduled=False, and not for its gates."""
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
        """Events and leases go on whatever the component is deciding."""
        return self.resource in ("events", "leases")

    @property
    def is_denied(self) -> bool:
        """Whether RBAC refused it. Quotas, admission and terminating namespaces answer 403 too."""
        return self.outcome == 403 and (self.is_escalation or bool(_DENIAL.search(self.remark)))

    @property
    def is_escalation(self) -> bool:
        return "attempting to grant RBAC permissions not currently held" in self.remark

    @property
    def took_effect(self) -> bool:
        return self.is_write and self.outcome is not None and self.outcome < 300

    @property
    def told_success(self) -> bool:
        return self.took_effect and self.status == self.outcome

    def read_reply(self, outcome: int, reply: Obj) -> None:
        """Keep what checks and findings need from the API server's answer."""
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
            if self.on_pod and self.subresource == "status" and (refusal := refusal_of(reply)):
                self.refusal = True
                self.remark = f"PodScheduled=False {refusal.get('reason', '')}: {refusal.get('message', '')}"


def refusal_of(pod: Obj) -> Obj:
    """The pod's PodScheduled=False condition, unless the API server wrote it for the pod's gates."""
    condition = condition_of(pod, "PodScheduled")
    return (
        condition
        if condition.get("status") == "False" and condition.get("reason") != "SchedulingGated"
        else {}
    )


def parse_call(by: str, method: str, path: str, query: Mapping[str, str], body: bytes) -> Call:
    """Read a request the way the API server's authorizer does."""
    call = Call(by, _VERBS.get(method, method.lower()), path, dry_run=bool(query.get("dryRun")))
    parts = [part for part in unquote(path).split("/") if part]
    if parts[:1] == ["api"]:
        parts = parts[2:]
    elif parts[:1] == ["apis"] and len(parts) > 3:
        call.group, parts = parts[1], parts[3:]
    else:
        return call
    watch = query.get("watch", "false").lower() not in _FALSE
    if old_style_watch := parts[:1] == ["watch"]:
        parts = parts[1:]
    if len(parts) > 2 and parts[0] == "namespaces" and parts[2] not in ("status", "finalize"):
        call.namespace, parts = parts[1], parts[2:]
    call.resource, call.name, call.subresource = [*parts, "", "", ""][:3]
    if call.resource and not call.name:
        call.verb = _OF_COLLECTION.get(call.verb, call.verb)
    if old_style_watch or (watch and call.verb == "list"):
        call.verb = "watch"
        call.streamed = query.get("sendInitialEvents", "false").lower() not in _FALSE
    if call.resource_id == ("", "bindings"):
        call.resource, call.subresource = "pods", "binding"
    with suppress(ValueError):  # The API server will refuse such a body too.
        if call.verb == "create":
            _read_names(call, body)
        if call.is_eviction or call.verb in ("delete", "deletecollection"):
            call.dry_run |= _is_dry_run(call, body)
    return call


def decode(body: bytes) -> Obj:
    """A JSON object, or an empty one for anything else."""
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}


def _is_dry_run(call: Call, body: bytes) -> bool:
    """A removal's options are in its body."""
    if body.startswith(protobuf.MAGIC):
        return protobuf.is_dry_run(body, eviction=call.is_eviction)
    return bool(dig(decode(body), *(["deleteOptions"] if call.is_eviction else []), "dryRun"))


def _read_names(call: Call, body: bytes) -> None:
    obj = protobuf.outline(body, binding=call.is_bind) if body.startswith(protobuf.MAGIC) else decode(body)
    call.name = call.name or str(dig(obj, "metadata", "name") or "")
    call.uid = str(dig(obj, "metadata", "uid") or "")
    if call.is_bind:
        call.node = str(dig(obj, "target", "name") or "")
