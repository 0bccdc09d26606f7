"""The proxy's side of a shared cluster: callers see the scenario alone, and may change nothing else."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pytest_schedtest.cluster.shared.ownership import KINDS, OwnershipPolicy
from pytest_schedtest.cluster.shared.rewriter import RUN, is_rewritten, undress
from pytest_schedtest.kube.client import APPLY, JSON_PATCH, MERGE
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import ApiError, KubeError
from pytest_schedtest.kube.objects import Obj, dig, labels_of, merge_patch, name_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS, Resource
from pytest_schedtest.proxy import protobuf
from pytest_schedtest.proxy.calls import READS, Call, decode
from pytest_schedtest.proxy.refusals import absent, check_object, check_path, check_write, error
from pytest_schedtest.proxy.upstream import Outgoing, Reply, Upstream
from pytest_schedtest.proxy.versions import LookAlikes

_REVIEWS = ("authentication.k8s.io", "authorization.k8s.io")
_VEILED_WORDS = (b'"taints"', b'"allocatable"', b'"replicas"', b'"schedulerName"', b'"nodeSelector"')
_PARTS = [
    *(("metadata", key) for key in ("labels", "annotations", "finalizers", "ownerReferences")),
    ("spec",),
    ("status",),
]
_SERVER_FIELDS = dict.fromkeys(["uid", "creationTimestamp", "managedFields", "generation"])


class FencedUpstream(Upstream):
    """Objects are dressed on their way in, and sifted and undressed on their way out."""

    def __init__(self, endpoint: Endpoint, ownership: OwnershipPolicy) -> None:
        super().__init__(endpoint)
        self._ownership = ownership
        self._look_alikes = LookAlikes()

    async def forward(self, request: Outgoing, call: Call, identity: str) -> Reply:
        try:
            check_path(call)
            if call.verb in READS:
                return self._undress(
                    call, await super().forward(await self._read(request, call), call, identity)
                )
            if call.group in _REVIEWS:
                return await super().forward(request, call, identity)
            return self._undress(call, await self._write(request, call, identity))
        except ApiError as refused:
            return Reply(refused.status, {"Content-Type": "application/json"}, orjson.dumps(refused.body))
        except KubeError as failure:
            return Reply.error(502, str(failure))

    def sieve(self, call: Call) -> Callable[[bytes], bytes]:
        """A change that only the cluster's controllers made would be a wake-up that nothing asked for."""

        def sift(line: bytes) -> bytes:
            event = decode(line) if self._is_touched(call, line) else {}
            if event.get("type") not in ("ADDED", "MODIFIED", "DELETED"):
                return line
            obj = self._show(call, event["object"])
            if obj is None or (event["type"] == "MODIFIED" and self._is_like_before(call, obj)):
                return b""
            return orjson.dumps({**event, "object": obj}) + b"\n"

        return lambda lines: b"".join(map(sift, lines.splitlines(keepends=True)))

    def _is_touched(self, call: Call, raw: bytes) -> bool:
        return call.resource_id in KINDS or (bool(call.resource) and RUN.encode() in raw)

    def _is_like_before(self, call: Call, obj: Obj) -> bool:
        is_node = call.resource_id == NODES.id and "spec" in obj and dig(obj, "metadata", "uid")
        return bool(is_node) and self._look_alikes.note(obj)

    def _undress(self, call: Call, reply: Reply) -> Reply:
        if reply.status >= 300 or not self._is_touched(call, reply.body) or not (body := decode(reply.body)):
            return reply
        return reply._replace(body=orjson.dumps(self._show(call, body) or body))

    def _show(self, call: Call, body: Obj) -> Obj | None:
        """Without the run's label, or an operator that wants its labels exact would never rest."""

        def show(obj: Obj | None) -> Obj | None:
            if (obj := obj and self._ownership.visible_form(call.resource_id, obj)) and "metadata" in obj:
                if labels_of(obj).pop(RUN, None) and not labels_of(obj):
                    del obj["metadata"]["labels"]
                self._is_like_before(call, obj)
            return obj

        if body.get("kind") == "Table":
            return {**body, "rows": [row for row in body.get("rows") or () if show(row.get("object"))]}
        if "items" not in body or dig(body, "metadata", "uid"):
            return show(body)
        body["metadata"].pop("remainingItemCount", None)
        return {**body, "items": list(filter(None, map(show, body["items"] or ())))}

    async def _read(self, request: Outgoing, call: Call) -> Outgoing:
        if call.resource_id not in KINDS:
            return request
        if call.name and call.verb == "get":
            stored = await self._ownership.read(_path_of(call))
            if stored and self._ownership.hides(call.resource_id, stored):
                raise absent(call)
        if selector := request.url.query.get("fieldSelector"):
            dressed = self._ownership.rewriter.dress_selector(selector)
            return replace(request, url=request.url.update_query(fieldSelector=dressed))
        return request

    async def _write(self, request: Outgoing, call: Call, identity: str) -> Reply:
        ownership = self._ownership
        is_plain = call.namespace in ownership.namespaces and (
            call.resource_id not in KINDS or bool(call.subresource)
        )
        is_new = call.verb == "create" and not call.subresource
        stored = None if is_new or is_plain or not call.name else await ownership.read(_path_of(call))
        await check_write(ownership, call, stored)
        is_anothers = stored is not None and not ownership.owns(stored)
        if (
            is_plain
            or is_anothers
            or call.verb.startswith("delete")
            or call.subresource not in ("", "status")
        ):
            return await super().forward(request, call, identity)
        if call.verb == "patch" and (
            request.content_type != APPLY or (stored and call.resource_id == NODES.id)
        ):
            request = await self._dress_patch(request, call, stored) if stored else request
        else:
            request = await self._dress_object(request, call, identity, stored)
        reply = await super().forward(request, call, identity)
        return await self._keep_track(call, reply) if reply.status < 300 and not call.dry_run else reply

    async def _keep_track(self, call: Call, reply: Reply) -> Reply:
        ownership, written = self._ownership, decode(reply.body)
        if call.resource_id == NAMESPACES.id and reply.status == 201:
            ownership.namespaces.add(name_of(written))
            ownership.scenario_namespaces.add(name_of(written))
        if call.verb == "patch" and "metadata" in written and RUN not in labels_of(written):
            return reply._replace(body=orjson.dumps(await ownership.relabel(_path_of(call))))
        return reply

    async def _dress_patch(self, request: Outgoing, call: Call, stored: Obj) -> Outgoing:
        """One that may touch what is disguised is worked out here, and sent as a patch of whole parts."""
        try:
            patch = orjson.loads(request.body)
        except orjson.JSONDecodeError:
            return request
        new = self._ownership.patched(stored, patch)
        await check_object(self._ownership, call, new)
        is_veiled = request.content_type == JSON_PATCH or any(word in request.body for word in _VEILED_WORDS)
        is_whole = request.content_type in (JSON_PATCH, MERGE) or call.resource_id == NODES.id
        version = self._version_for(call, stored, str(dig(new, "metadata", "resourceVersion") or ""))
        if not (is_veiled and is_whole and is_rewritten(stored)):
            if (
                isinstance(patch, dict)
                and dig(patch, "metadata", "resourceVersion")
                and request.content_type != APPLY
            ):
                patch["metadata"]["resourceVersion"] = version
                return replace(request, body=orjson.dumps(patch))
            return request
        changes = [(path, dig(new, *path)) for path in _PARTS if dig(new, *path) != dig(stored, *path)]
        changes += [(("metadata", "resourceVersion"), version)] * (b"resourceVersion" in request.body)
        operations = [{"op": "add", "path": "/" + "/".join(path), "value": value} for path, value in changes]
        return replace(request, url=request.url.without_query_params("force")).with_body(operations)

    async def _dress_object(
        self, request: Outgoing, call: Call, identity: str, stored: Obj | None
    ) -> Outgoing:
        obj = None
        if request.is_text:
            with suppress(YAMLError):
                obj = decode(request.body) or YAML(typ="safe", pure=True).load(request.body)
        else:
            obj = await self._transcode(request, call, identity, stored)
        if not isinstance(obj, dict) or not isinstance(obj.get("metadata"), dict):
            raise error(400, "the body is not an object with metadata")
        implied = {"kind": KINDS[call.resource_id]} if call.resource_id in KINDS else {}
        obj = {"apiVersion": _resource_of(call).api_version, **implied, **obj}
        await check_object(self._ownership, call, obj)
        if stored is None:
            return request.with_body(self._ownership.rewriter.to_stored(obj, inert=False))
        if version := obj["metadata"].get("resourceVersion"):
            obj["metadata"]["resourceVersion"] = self._version_for(call, stored, version)
        return request.with_body(self._ownership.redress(stored, obj))

    async def _transcode(self, request: Outgoing, call: Call, identity: str, stored: Obj | None) -> Obj:
        """The server turns a binary body into JSON, in a dry run. What may not change must be as stored."""
        body, version = request.body, ""
        if stored:
            with suppress(ValueError):
                version = self._version_for(call, stored, protobuf.version_in(body))
                body = protobuf.amend(body, version, stored["spec"] if call.resource_id == PODS.id else {})
        trial = replace(request, url=request.url.update_query(dryRun="All"), body=body)
        reply = await super().forward(trial, call, identity)
        if reply.status >= 300:
            raise ApiError(reply.status, decode(reply.body))
        obj = merge_patch(
            decode(reply.body), {"metadata": {**_SERVER_FIELDS, "resourceVersion": version or None}}
        )
        return undress(obj, obj.get("kind", ""))

    def _version_for(self, call: Call, stored: Obj, asked: str) -> str:
        """A caller is not at fault for the versions that were kept from it."""
        shown = self._show(call, deepcopy(stored)) if call.resource_id == NODES.id else None
        return (
            stored["metadata"]["resourceVersion"]
            if shown and self._look_alikes.is_current(asked, shown)
            else asked
        )


def _resource_of(call: Call) -> Resource:
    version = [part for part in call.path.split("/") if part][2 if call.group else 1]
    return Resource(call.group, version, call.resource, "", namespaced=bool(call.namespace))


def _path_of(call: Call) -> str:
    return _resource_of(call).path(*call.key)
