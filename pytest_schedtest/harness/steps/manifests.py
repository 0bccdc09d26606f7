"""Turns what a `create` step names into the manifest that is sent to the API server."""

from typing import Any, NamedTuple

from pytest_schedtest.cluster.controllers import GARBAGE_COLLECTOR, loop_name
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.errors import UnsupportedError
from pytest_schedtest.harness.model.shorthands import SYSTEM_CLASSES, NamespaceForm, NodeForm, Owner, PodForm
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.harness.steps.base import StepContext
from pytest_schedtest.harness.steps.devices import (
    DeviceObject,
    build_device_manifest,
    publish_devices,
    with_claims,
)
from pytest_schedtest.harness.sync.synchronizer import Progress
from pytest_schedtest.kube.objects import Obj, dig, merge_patch
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PRIORITY_CLASSES


class Manifest(NamedTuple):
    """A whole manifest, written in the step or read from a file."""

    body: Obj
    namespace: str | None = None
    in_file: bool = False

    @property
    def name(self) -> Any:
        return dig(self.body, "metadata", "name")


NewObject = PodForm | NodeForm | NamespaceForm | DeviceObject | Manifest


def is_unbound_pod(manifest: Obj) -> bool:
    return manifest["kind"] == "Pod" and not dig(manifest, "spec", "nodeName")


async def build_manifest(item: NewObject, context: StepContext) -> Any:
    """Returns an object's manifest with templates applied. Creates the other objects that it needs."""
    state, namespaces = context.state, context.state.namespaces
    is_node = isinstance(item, NodeForm) or (isinstance(item, Manifest) and item.body["kind"] == NODES.kind)
    if is_node and item.name and context.permit_driver:
        await context.permit_driver.prepare_node(item.name)
    if isinstance(item, DeviceObject):
        return await build_device_manifest(item, context)
    if isinstance(item, NodeForm):
        if item.devices:
            await publish_devices(item, context)
        return merge_patch(item.manifest(state.templates.node), item.merge)
    if isinstance(item, NamespaceForm):
        namespaces.aliases[item.name] = f"{namespaces.own}-{item.name}"
        return item.manifest(namespaces.aliases[item.name])
    if isinstance(item, PodForm):
        return await _build_pod(item, context)
    if item.body["kind"] == NAMESPACES.kind and item.name:
        namespaces.aliases[item.name] = item.name
        # The name may be used again, so nothing may be left under it.
        state.writer.cleanup.searches_namespaces = True
    namespace = namespaces.real_name(item.body["metadata"].get("namespace") or item.namespace)
    return merge_patch(state.templates_in(namespace).apply(item.body), {"metadata": {"namespace": namespace}})


async def _build_pod(form: PodForm, context: StepContext) -> Obj:
    state = context.state
    namespace = state.namespaces.real_name(dig(form.merge, "metadata", "namespace") or form.namespace)
    pod: Obj = merge_patch(
        form.with_containers(state.templates_in(namespace).apply(form.manifest())), form.merge
    )
    if not isinstance(pod.get("metadata"), dict) or not isinstance(pod.get("spec"), dict):
        raise InputError("merge: a pod's 'metadata' and 'spec' must stay mappings")
    pod["metadata"]["namespace"] = namespace
    if form.priority is not None:
        pod["spec"]["priorityClassName"] = await _priority_class(form.priority, context)
    if form.owner:
        pod["metadata"]["ownerReferences"] = [await _owner_reference(form.owner, namespace, context)]
    if form.claims:
        pod = await with_claims(form, pod, context)
    if form.hold:
        pod = await context.permit.prepare(pod)
        context.sync.note_change()
    return pod


async def _owner_reference(owner: Owner, namespace: str, context: StepContext) -> Obj:
    cluster, state = context.cluster, context.state
    resource = await cluster.discovery.by_kind(owner.kind, owner.api_version)
    if resource is None:
        return owner.reference(namespace, None)
    await cluster.cache.follow(resource)
    found = cluster.cache.objects(resource).get((namespace if resource.namespaced else "", owner.name))
    is_collected = state.has_garbage_collector and GARBAGE_COLLECTOR not in map(loop_name, state.controllers)
    if found is None and is_collected and not cluster.ownership:
        raise UnsupportedError(
            "it needs a pod with an absent owner, which the target's garbage collector deletes"
        )
    return owner.reference(namespace, dig(found, "metadata", "uid")) | {"apiVersion": resource.api_version}


async def _priority_class(value: int, context: StepContext) -> str:
    state = context.state
    if value in SYSTEM_CLASSES:
        return SYSTEM_CLASSES[value]
    name = f"{state.namespaces.own}-priority-{str(value).replace('-', 'minus-')}"
    if not state.writer.cleanup.owns(PRIORITY_CLASSES, ("", name)):
        await state.writer.create(new_manifest(PRIORITY_CLASSES, name, value=value))
        await state.writer.wait_until_cached()
        watches = (watch.call for caller in context.cluster.proxy.callers() for watch in caller.watches)
        if any(call.resource_id == PRIORITY_CLASSES.id for call in watches):
            # This component looks the class up, so it must have it before it sees the pod.
            context.sync.note_change()
            await context.sync.wait(Progress.SEEN)
    return name
