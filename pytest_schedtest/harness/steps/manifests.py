"""Turns what a `create` step names into the manifest that is sent to the API server."""

from typing import Any, NamedTuple

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.shorthands import SYSTEM_CLASSES, NamespaceForm, NodeForm, Owner, PodForm
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.steps.base import StepContext
from pytest_schedtest.kube.objects import Obj, dig, merge_patch
from pytest_schedtest.kube.resources import NAMESPACES, PRIORITY_CLASSES


class Manifest(NamedTuple):
    """A whole manifest, written in the step or read from a file."""

    body: Obj
    namespace: str | None = None
    in_file: bool = False

    @property
    def name(self) -> Any:
        return dig(self.body, "metadata", "name")


NewObject = PodForm | NodeForm | NamespaceForm | Manifest


def is_unbound_pod(manifest: Obj) -> bool:
    return manifest["kind"] == "Pod" and not dig(manifest, "spec", "nodeName")


async def build_manifest(item: NewObject, context: StepContext) -> Any:
    """Returns an object's manifest with templates applied. Creates any PriorityClass or hold it needs."""
    state, namespaces = context.state, context.state.namespaces
    if isinstance(item, NodeForm):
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
    return merge_patch(state.templates.apply(item.body), {"metadata": {"namespace": namespace}})


async def _build_pod(form: PodForm, context: StepContext) -> Obj:
    state = context.state
    pod: Obj = merge_patch(form.with_containers(state.templates.apply(form.manifest())), form.merge)
    if not isinstance(pod.get("metadata"), dict) or not isinstance(pod.get("spec"), dict):
        raise InputError("merge: a pod's 'metadata' and 'spec' must stay mappings")
    namespace = state.namespaces.real_name(pod["metadata"].get("namespace", form.namespace))
    pod["metadata"]["namespace"] = namespace
    if form.priority is not None:
        pod["spec"]["priorityClassName"] = await _priority_class(form.priority, state)
    if form.owner:
        pod["metadata"]["ownerReferences"] = [await _owner_reference(form.owner, namespace, context.cluster)]
    if form.hold:
        pod = await context.permit.prepare(pod)
        context.sync.note_change()
    return pod


async def _owner_reference(owner: Owner, namespace: str, cluster: ClusterContext) -> Obj:
    resource = await cluster.discovery.by_kind(owner.kind, owner.api_version)
    if resource is None:
        return owner.reference(namespace, None)
    await cluster.cache.follow(resource)
    found = cluster.cache.objects(resource).get((namespace if resource.namespaced else "", owner.name))
    return owner.reference(namespace, dig(found, "metadata", "uid")) | {"apiVersion": resource.api_version}


async def _priority_class(value: int, state: ScenarioState) -> str:
    if value in SYSTEM_CLASSES:
        return SYSTEM_CLASSES[value]
    name = f"{state.namespaces.own}-priority-{str(value).replace('-', 'minus-')}"
    if not state.writer.cleanup.owns(PRIORITY_CLASSES, ("", name)):
        await state.writer.create(new_manifest(PRIORITY_CLASSES, name, value=value))
        await state.writer.wait_until_cached()
    return name
