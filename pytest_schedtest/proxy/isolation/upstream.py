"""Forwards requests to a shared cluster, and translates between visible and stored objects."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pytest_schedtest.cluster.ownership import ISOLATED_KINDS, OwnershipPolicy
from pytest_schedtest.cluster.rewriter import RUN, is_rewritten, to_visible
from pytest_schedtest.kube.client import APPLY, JSON_PATCH, MERGE
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import ApiError, KubeError
from pytest_schedtest.kube.objects import Obj, dig, labels_of, merge_patch, name_of, parse_object
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS, Resource
from pytest_schedtest.proxy.isolation.checks import check_object, check_path, check_write, not_found
from pytest_schedtest.proxy.isolation.node_versions import NodeVersions
from pytest_schedtest.proxy.transport import protobuf
from pytest_schedtest.proxy.transport.calls import READS, Call
from pytest_schedtest.proxy.transport.messages import Reply, Request, api_error
from pytest_schedtest.proxy.transport.upstream import Upstream

_REVIEW_GROUPS = ("authentication.k8s.io", "authorization.k8s.io")
_REWRITTEN_FIELDS = {"taints", "allocatable", "replicas", "schedulerName", "nodeSelector"}
_PATCHABLE_PARTS = [
    *(("metadata", key) for key in ("labels", "annotations", "finalizers", "ownerReferences")),
    ("spec",),
    ("status",),
]
_SERVER_FIELDS = dict.fromkeys(["uid", "creationTimestamp", "managedFields", "generation"])


class IsolatingUpstream(Upstream):
    """Forwards requests to a shared cluster. Rewrites the run's objects, and hides foreign pods and nodes."""

    def __init__(self, endpoint: Endpoint, ownership: OwnershipPolicy) -> None:
        super().__init__(endpoint)
        self._ownership = ownership
        self._node_versions = NodeVersions()

    async def forward(self, request: Request, call: Call, identity: str) -> Reply:
        try:
            check_path(call)
            if call.verb in READS:
                reply = await super().forward(await self._rewrite_read(request, call), call, identity)
            elif call.group in _REVIEW_GROUPS:
                return await super().forward(request, call, identity)
            else:
                reply = await self._write(request, call, identity)
        except ApiError as error:
            return Reply.from_exception(error)
        except KubeError as error:
            return Reply.error(502, str(error))
        if reply.status < 300 and (body := _parse_if_relevant(call, reply.body)):
            return reply._replace(body=orjson.dumps(self._visible_body(call, body) or body))
        return reply

    def filter_events(self, call: Call, lines: bytes) -> bytes:
        return b"".join(self._filter_event(call, line) for line in lines.splitlines(keepends=True))

    def _filter_event(self, call: Call, line: bytes) -> bytes:
        """Returns a watch event as the caller may see it, or b"" if the object or the change is hidden."""
        # A node's event with no visible change is dropped, because it could wake a scheduler.
        event = _parse_if_relevant(call, line)
        if event.get("type") not in ("ADDED", "MODIFIED", "DELETED"):
            return line
        obj = self._visible_body(call, event["object"])
        if obj is None or (event["type"] == "MODIFIED" and self._record_node(call, obj)):
            return b""
        return orjson.dumps({**event, "object": obj}) + b"\n"

    def _record_node(self, call: Call, obj: Obj) -> bool:
        """Records the object if it is a node. Returns whether it is a node with no visible change."""
        is_node = call.resource_id == NODES.id and "spec" in obj and dig(obj, "metadata", "uid")
        return bool(is_node) and self._node_versions.record(obj)

    def _visible_body(self, call: Call, body: Obj) -> Obj | None:
        """Returns an object, a list or a Table with hidden objects removed and the rewriting undone."""
        if body.get("kind") == "Table":
            rows = [row for row in body.get("rows") or () if self._visible_object(call, row.get("object"))]
            return {**body, "rows": rows}
        if "items" not in body or dig(body, "metadata", "uid"):
            return self._visible_object(call, body)
        body["metadata"].pop("remainingItemCount", None)
        items = (self._visible_object(call, item) for item in body["items"] or ())
        return {**body, "items": list(filter(None, items))}

    def _visible_object(self, call: Call, stored: Obj | None) -> Obj | None:
        """Returns the object without its rewriting and the run's label, or None if the object is hidden."""
        # If the label stayed, an operator that enforces exact labels would update the object for ever.
        obj = stored and self._ownership.visible_form(call.resource_id, stored)
        if obj and "metadata" in obj:
            if labels_of(obj).pop(RUN, None) and not labels_of(obj):
                del obj["metadata"]["labels"]
            self._record_node(call, obj)
        return obj

    async def _rewrite_read(self, request: Request, call: Call) -> Request:
        if call.resource_id not in ISOLATED_KINDS:
            return request
        if call.name and call.verb == "get":
            stored = await self._ownership.read(_path_of(call))
            if stored and self._ownership.hides(call.resource_id, stored):
                raise not_found(call)
        if selector := request.url.query.get("fieldSelector"):
            rewritten = self._ownership.rewriter.stored_selector(selector)
            return replace(request, url=request.url.update_query(fieldSelector=rewritten))
        return request

    async def _write(self, request: Request, call: Call, identity: str) -> Reply:
        ownership = self._ownership
        is_never_rewritten = call.resource_id not in ISOLATED_KINDS or bool(call.subresource)
        is_plain = is_never_rewritten and call.namespace in ownership.namespaces
        is_new = call.verb == "create" and not call.subresource
        stored = None if is_new or is_plain or not call.name else await ownership.read(_path_of(call))
        await check_write(ownership, call, stored)
        is_foreign = stored is not None and not ownership.owns(stored)
        if is_plain or is_foreign or call.verb.startswith("delete") or call.subresource not in ("", "status"):
            return await super().forward(request, call, identity)
        is_whole_object = request.content_type == APPLY and not (stored and call.resource_id == NODES.id)
        if call.verb != "patch" or is_whole_object:
            request = await self._rewrite_object(request, call, identity, stored)
        elif stored:
            request = await self._rewrite_patch(request, call, stored)
        reply = await super().forward(request, call, identity)
        return await self._keep_ownership(call, reply) if reply.status < 300 and not call.dry_run else reply

    async def _keep_ownership(self, call: Call, reply: Reply) -> Reply:
        """Registers a new namespace as the run's, and restores the run's label if a patch has removed it."""
        written = parse_object(reply.body)
        if call.resource_id == NAMESPACES.id and reply.status == 201:
            self._ownership.namespaces.add(name_of(written))
            self._ownership.scenario_namespaces.add(name_of(written))
        if call.verb == "patch" and "metadata" in written and RUN not in labels_of(written):
            return reply._replace(body=orjson.dumps(await self._ownership.relabel(_path_of(call))))
        return reply

    async def _rewrite_patch(self, request: Request, call: Call, stored: Obj) -> Request:
        """Returns the patch request to forward. A patch of rewritten fields becomes a new JSON patch."""
        try:
            patch = orjson.loads(request.body)
        except orjson.JSONDecodeError:
            return request
        new = self._ownership.patched(stored, patch)
        await check_object(self._ownership, call, new)
        version = self._version_to_send(call, stored, str(dig(new, "metadata", "resourceVersion") or ""))
        touches_rewritten = request.content_type == JSON_PATCH or _REWRITTEN_FIELDS & _keys_in(patch)
        can_apply_here = request.content_type in (JSON_PATCH, MERGE) or call.resource_id == NODES.id
        if touches_rewritten and can_apply_here and is_rewritten(stored):
            parts = [path for path in _PATCHABLE_PARTS if dig(new, *path) != dig(stored, *path)]
            changes = {"/" + "/".join(path): dig(new, *path) for path in parts}
            if _has_precondition(patch):
                changes["/metadata/resourceVersion"] = version
            operations = [{"op": "add", "path": path, "value": value} for path, value in changes.items()]
            return replace(request, url=request.url.without_query_params("force")).with_body(operations)
        if dig(patch, "metadata", "resourceVersion") and request.content_type != APPLY:
            patch["metadata"]["resourceVersion"] = version
            return replace(request, body=orjson.dumps(patch))
        return request

    async def _rewrite_object(
        self, request: Request, call: Call, identity: str, stored: Obj | None
    ) -> Request:
        obj = None
        if request.content_type.endswith(("protobuf", "cbor")):
            obj = await self._decode_by_dry_run(request, call, identity, stored)
        else:
            with suppress(YAMLError):
                obj = parse_object(request.body) or YAML(typ="safe", pure=True).load(request.body)
        if not isinstance(obj, dict) or not isinstance(obj.get("metadata"), dict):
            raise api_error(400, "the body is not an object with metadata")
        obj.setdefault("apiVersion", _resource_of(call).api_version)
        if call.resource_id in ISOLATED_KINDS:
            obj.setdefault("kind", ISOLATED_KINDS[call.resource_id])
        await check_object(self._ownership, call, obj)
        if stored is None:
            return request.with_body(self._ownership.rewriter.to_stored(obj, inert=False))
        if version := obj["metadata"].get("resourceVersion"):
            obj["metadata"]["resourceVersion"] = self._version_to_send(call, stored, version)
        return request.with_body(self._ownership.rewriter.to_stored_update(stored, obj))

    async def _decode_by_dry_run(
        self, request: Request, call: Call, identity: str, stored: Obj | None
    ) -> Obj:
        """Returns a protobuf or CBOR body as JSON, by sending the request to the API server as a dry run."""
        body, version = request.body, ""
        if stored and body.startswith(protobuf.MAGIC):
            with suppress(ValueError):
                given = dig(protobuf.decode(body), "metadata", "resourceVersion") or ""
                version = self._version_to_send(call, stored, given)
                # An update must carry the stored values of immutable fields.
                body = protobuf.amend(body, version, stored["spec"] if call.resource_id == PODS.id else {})
        dry_run = replace(request, url=request.url.update_query(dryRun="All"), body=body)
        reply = await super().forward(dry_run, call, identity)
        obj = parse_object(reply.body)
        if reply.status >= 300:
            raise ApiError(reply.status, obj)
        obj = merge_patch(obj, {"metadata": {**_SERVER_FIELDS, "resourceVersion": version or None}})
        return to_visible(obj, obj.get("kind", ""))

    def _version_to_send(self, call: Call, stored: Obj, given: str) -> str:
        """Returns the resource version to send: `given`, or a node's latest if only hidden fields changed."""
        node = self._visible_object(call, deepcopy(stored)) if call.resource_id == NODES.id else None
        is_current = node and self._node_versions.is_current(given, node)
        return stored["metadata"]["resourceVersion"] if is_current else given


def _parse_if_relevant(call: Call, raw: bytes) -> Obj:
    """Parses a reply that may hold a kind in ISOLATED_KINDS or the run's label. Returns {} for any other."""
    is_relevant = call.resource_id in ISOLATED_KINDS or (call.resource and RUN.encode() in raw)
    return parse_object(raw) if is_relevant else {}


def _keys_in(value: Any) -> set[str]:
    """Returns the keys of a mapping and of all mappings that are nested in it."""
    return set(value).union(*map(_keys_in, value.values())) if isinstance(value, dict) else set()


def _has_precondition(patch: Any) -> bool:
    """Returns whether a valid merge patch or JSON patch names a resource version."""
    if isinstance(patch, dict):
        return bool(dig(patch, "metadata", "resourceVersion"))
    return any(op["path"] == "/metadata/resourceVersion" or "resourceVersion" in _keys_in(op) for op in patch)


def _resource_of(call: Call) -> Resource:
    version = [part for part in call.path.split("/") if part][2 if call.group else 1]
    return Resource(call.group, version, call.resource, "", namespaced=bool(call.namespace))


def _path_of(call: Call) -> str:
    return _resource_of(call).path(*call.key)
