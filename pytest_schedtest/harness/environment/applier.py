"""Writes the objects of manifest files as `kubectl apply` would."""

from contextlib import suppress
from typing import Any

from pytest_schedtest.cluster.rewriter import RUN
from pytest_schedtest.files.dumps import is_dump, without_server_fields
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.kube.errors import ApiError, ConflictError, NotFoundError
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of, labels_of, merge_patch, uid_of
from pytest_schedtest.kube.resources import DEFINITIONS, NODES, Resource


class Applier:
    """Creates or updates objects as `kubectl apply` does. The writer's clean-up undoes the changes."""

    def __init__(self, cluster: ClusterContext, writer: Writer) -> None:
        self._cluster = cluster
        self._writer = writer
        self._last_applied: dict[str, Obj] = {}
        """The manifest that each object was last given, by the object's UID."""
        self._new_uids: dict[str, str] = {}
        """Maps each UID in a manifest exported from another cluster to the object's UID in this one."""

    async def apply(self, written: Obj, namespace: str) -> Obj:
        """Creates or updates an object, in `namespace` if it names none. Raises ApiError on a refusal."""
        resource = await self._cluster.resource(written["kind"], written["apiVersion"])
        home = (written["metadata"].get("namespace") or namespace) if resource.namespaced else None
        manifest = merge_patch(without_server_fields(written), {"metadata": {"namespace": home}})
        manifest = self._with_new_uids(manifest)
        if resource == DEFINITIONS:
            manifest.pop("status", None)
        dumped_status = manifest.pop("status", None) if is_dump(written) and resource != NODES else None
        try:
            obj = await self._create_or_update(resource, manifest)
        except ConflictError:  # A controller may have just made it, as with a namespace's ServiceAccount.
            obj = await self._create_or_update(resource, manifest)
        if dumped_status and self._writer.cleanup.owns(resource, key_of(obj)):
            with suppress(ApiError):  # kubectl leaves the status out, so the object is good without it.
                obj = await self._writer.patch(resource, obj, {"status": dumped_status}, subresource="status")
        self._last_applied[uid_of(obj)] = manifest
        if isinstance(old_uid := written["metadata"].get("uid"), str):
            self._new_uids[old_uid] = uid_of(obj)
        return obj

    async def _create_or_update(self, resource: Resource, manifest: Obj) -> Obj:
        metadata, ownership = manifest["metadata"], self._cluster.ownership
        stored = None
        if "name" in metadata:
            with suppress(NotFoundError):
                stored = await self._cluster.client.get(
                    resource, (metadata.get("namespace", ""), metadata["name"])
                )
        # If the existing object can't be updated, try a create, which fails with the reason.
        if stored is None or is_terminating(stored) or (ownership and ownership.hides(resource.id, stored)):
            return await self._writer.create(manifest)
        if ownership and ownership.protects(resource.id, stored):
            if RUN not in labels_of(stored) and _contains(stored, merge_patch(manifest, {"status": None})):
                return stored
            return await self._writer.create(manifest)
        obj = self._cluster.visible_form(resource, stored)
        patch = _difference(self._last_applied.get(uid_of(obj), {}), manifest)
        status = patch.pop("status", None) if "status" in resource.subresources else None
        if merge_patch(obj, patch) != obj:
            obj = await self._writer.patch(resource, obj, patch)
        if status:
            obj = await self._writer.patch(resource, obj, {"status": status}, subresource="status")
        return obj

    def _with_new_uids(self, value: Any) -> Any:
        """Returns a copy in which exported UIDs, as in `ownerReferences`, are those of this cluster."""
        if isinstance(value, list):
            return [self._with_new_uids(item) for item in value]
        if not isinstance(value, dict):
            return value
        copy = {key: self._with_new_uids(member) for key, member in value.items()}
        if isinstance(uid := dig(value, "uid"), str):
            copy["uid"] = self._new_uids.get(uid, uid)
        return copy


def _difference(old: Obj, new: Obj) -> Obj:
    """Returns the merge patch that turns `old` into `new`."""
    patch: Obj = {
        key: _difference(value, {}) if key in ("labels", "annotations") else None
        for key, value in old.items()
        if key not in new
    }
    for key, value in new.items():
        if value != old.get(key):
            is_mapping = isinstance(value, dict) and isinstance(old.get(key), dict)
            patch[key] = _difference(old[key], value) if is_mapping else value
    return patch


def _contains(stored: Any, wanted: Any) -> bool:
    """Whether a stored value differs from the wanted one only by fields that were added, such as defaults."""
    if isinstance(wanted, dict):
        return all(_contains(dig(stored, key), member) for key, member in wanted.items())
    if isinstance(wanted, list) and isinstance(stored, list):
        return len(stored) == len(wanted) and all(map(_contains, stored, wanted))
    return bool(stored == wanted or (stored is None and not wanted))
