"""Creates the slices, classes and claims that the shorthands of `create` stand for."""

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.device_shorthands import (
    DRIVER,
    ClaimForm,
    DeviceClassForm,
    OwnClaimForm,
    SliceForm,
)
from pytest_schedtest.harness.model.device_versions import for_release
from pytest_schedtest.harness.model.errors import InapplicableError
from pytest_schedtest.harness.model.shorthands import NodeForm, PodForm
from pytest_schedtest.harness.steps.base import StepContext
from pytest_schedtest.kube.devices import DEVICE_CLASSES
from pytest_schedtest.kube.objects import Obj, merge_patch

DeviceObject = SliceForm | DeviceClassForm | ClaimForm


def uses_devices(form: object) -> bool:
    if isinstance(form, NodeForm | PodForm):
        return bool(form.devices if isinstance(form, NodeForm) else form.claims)
    return isinstance(form, DeviceObject)


async def build_device_manifest(form: DeviceObject, context: StepContext) -> Obj:
    """Returns the manifest for the cluster's release. Creates the default class if a claim needs it."""
    manifest = form.manifest()
    if not all(isinstance(manifest.get(part), dict) for part in ("metadata", "spec")):
        raise InputError("merge: 'metadata' and 'spec' must stay mappings")
    if isinstance(form, ClaimForm):
        await _create_default_class(form, context)
        namespace = manifest["metadata"].get("namespace", form.namespace)
        manifest["metadata"]["namespace"] = context.state.namespaces.real_name(namespace)
    return await _served_form(manifest, context)


async def publish_devices(node: NodeForm, context: StepContext) -> None:
    """Creates a node's slice, which has the node's name."""
    form = SliceForm.model_construct(name=node.name, node_name=node.name, devices=node.devices)
    await context.applier.apply(await _served_form(form.manifest(), context), "")
    context.sync.note_change()


async def with_claims(form: PodForm, pod: Obj, context: StepContext) -> Obj:
    """Creates a pod's own claims, named NAME, NAME-1 and so on. Returns the pod with all its claims."""
    context.state.require_feature("devices")
    if not pod["spec"].get("containers"):
        raise InputError("merge: a pod with 'claims' needs a container")
    entries = []
    for index, use in enumerate(form.claims):
        name = use.claim or (f"{form.name}-{index}" if index else form.name)
        if not use.claim:
            await _create_default_class(use, context)
            manifest = await _served_form(use.manifest_named(name), context)
            await context.state.writer.create(manifest, pod["metadata"]["namespace"])
            context.sync.note_change()
        entries.append(
            {"name": f"c{index}", "resourceClaimTemplateName" if use.template else "resourceClaimName": name}
        )
    first, *others = pod["spec"]["containers"]
    first = merge_patch(first, {"resources": {"claims": [{"name": entry["name"]} for entry in entries]}})
    return {**pod, "spec": {**pod["spec"], "resourceClaims": entries, "containers": [first, *others]}}


async def _create_default_class(claim: OwnClaimForm, context: StepContext) -> None:
    if claim.uses_default_class:
        manifest = await _served_form(DeviceClassForm.model_construct(name=DRIVER).manifest(), context)
        resource = await context.cluster.resource(DEVICE_CLASSES.kind, manifest["apiVersion"])
        await context.state.writer.wait_until_cached()
        if ("", DRIVER) not in context.cluster.cache.objects(resource):
            await context.state.writer.create(manifest)


async def _served_form(manifest: Obj, context: StepContext) -> Obj:
    context.state.require_feature("devices")
    served = for_release(context.state.templates.apply(manifest), context.cluster.backend.version)
    if not await context.cluster.discovery.by_kind(served["kind"], served["apiVersion"]):
        raise InapplicableError(
            f"it needs {served['apiVersion']}, which the cluster does not serve; "
            "before Kubernetes 1.34, put `devices` under `requires`"
        )
    return served
