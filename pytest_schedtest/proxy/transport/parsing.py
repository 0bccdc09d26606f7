"""Works out the verb, the resource and the object of a request, as the API server's authorizer does."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from pytest_schedtest.kube.objects import Obj, dig, parse_object
from pytest_schedtest.proxy.transport import protobuf
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.proxy.transport.messages import Request

_VERB_OF_METHOD = {"HEAD": "get", "POST": "create", "PUT": "update"}
"""The API verb of each HTTP method. For any other method, the verb is the method in lower case."""
_COLLECTION_VERBS = {"get": "list", "delete": "deletecollection"}


def is_switched_on(query: Mapping[str, str], name: str) -> bool:
    return query.get(name, "false").lower() not in ("false", "0")


def parse_call(by: str, request: Request) -> Call:
    path, query = request.url.raw_path, request.url.query
    verb = _VERB_OF_METHOD.get(request.method, request.method.lower())
    call = Call(by, verb, path, dry_run=bool(query.get("dryRun")))
    parts = [part for part in unquote(path).split("/") if part]
    if parts[:1] == ["api"]:
        parts = parts[2:]
    elif parts[:1] == ["apis"] and len(parts) > 3:
        call.group, parts = parts[1], parts[3:]
    else:
        return call
    watch = is_switched_on(query, "watch")
    if old_style_watch := parts[:1] == ["watch"]:
        parts = parts[1:]
    if len(parts) > 2 and parts[0] == "namespaces" and parts[2] not in ("status", "finalize"):
        call.namespace, parts = parts[1], parts[2:]
    call.resource, call.name, call.subresource = [*parts, "", "", ""][:3]
    if call.resource and not call.name:
        call.verb = _COLLECTION_VERBS.get(call.verb, call.verb)
    if old_style_watch or (watch and call.verb == "list"):
        call.verb = "watch"
        call.streamed = is_switched_on(query, "sendInitialEvents")
    if call.resource_id == ("", "bindings"):
        call.resource, call.subresource = "pods", "binding"
    with suppress(ValueError):  # The API server will refuse an invalid body too.
        _read_body(call, request.body)
    return call


def _read_body(call: Call, body: bytes) -> None:
    if call.verb in ("delete", "deletecollection"):
        call.dry_run |= bool(_decode(body, "DeleteOptions").get("dryRun"))
    elif call.verb == "create":
        obj = _decode(body, "Binding" if call.is_bind else "Eviction" if call.is_eviction else "Object")
        call.name = call.name or str(dig(obj, "metadata", "name") or "")
        call.uid = str(dig(obj, "metadata", "uid") or "")
        if call.is_bind:
            call.node = str(dig(obj, "target", "name") or "")
        if call.is_eviction:
            call.dry_run |= bool(dig(obj, "deleteOptions", "dryRun"))


def _decode(body: bytes, kind: str) -> Obj:
    return protobuf.decode(body, kind) if body.startswith(protobuf.MAGIC) else parse_object(body)
