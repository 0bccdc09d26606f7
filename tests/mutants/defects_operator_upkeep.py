"""Defects in how the operator reconciles: status, drift, failed writes, restarts and deletion."""

from contextlib import suppress

from mutation import IGNORED_FIELD, LEAK, MISSED_WAKE_UP, OTHER, around, mutant, replace

from pytest_schedtest.bundled.operator import controller, manifests, store
from pytest_schedtest.bundled.operator.controller import Controller
from pytest_schedtest.bundled.operator.manifests import key_for
from pytest_schedtest.bundled.operator.operands import OperandGraph, ReconcileResult
from pytest_schedtest.bundled.operator.resource import SCHEDULERS, DesiredScheduler, owner_of
from pytest_schedtest.bundled.operator.store import ObjectStore
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import annotations_of, condition_of, dig, key_of
from pytest_schedtest.kube.resources import (
    ACCOUNTS,
    CLUSTER_BINDINGS,
    CONFIG_MAPS,
    DEPLOYMENTS,
    ROLE_BINDINGS,
)


def never_removes(kind):
    @around(ObjectStore, "remove")
    async def _(original, self, resource, key):
        if resource != kind:
            await original(self, resource, key)


def available_if(is_available):
    replace(
        controller,
        "is_available",
        lambda known, desired: is_available(dig(known.get(DEPLOYMENTS, key_for(desired)), "status") or {}),
    )


def sweeps_no_orphans():
    """Only a resource that is still there is cleaned up after."""

    @around(Controller, "_finalize")
    async def _(original, self, key):
        if self._store.get(SCHEDULERS, key):
            await original(self, key)


@mutant(OTHER, "operator-ready-needs-a-replica")
def no_replicas_count_as_ready():
    """It is ready when as many replicas are ready as exist, even if that is none."""
    available_if(lambda status: status.get("readyReplicas") == status.get("replicas"))


@mutant(OTHER, "operator-ready-needs-a-replica")
def unready_replica_counts():
    """A replica need only exist."""
    available_if(lambda status: bool(status.get("replicas")))


@mutant(OTHER, "operator-ready-withdrawn")
def ready_never_withdrawn():
    """Once ready, always ready."""

    @around(controller, "status_of")
    def _(original, obj, desired, result, *, available):
        return original(
            obj, desired, result, available=available or condition_of(obj, "Ready").get("status") == "True"
        )


@mutant(OTHER, "operator-invalid-spec")
def refusal_only_logged():
    """A Deployment that the server refuses shows in no condition."""
    around(controller, "status_of")(
        lambda original, obj, desired, _, **rest: original(obj, desired, ReconcileResult(), **rest)
    )


@mutant(OTHER, "operator-invalid-spec")
def refusal_never_cleared():
    """The condition outlasts the mistake."""

    @around(controller, "status_of")
    def _(original, obj, *rest, **keywords):
        is_invalid = condition_of(obj, "Ready").get("reason") == "InvalidSpec"
        return obj["status"] if is_invalid else original(obj, *rest, **keywords)


@mutant(IGNORED_FIELD, "operator-created-disabled")
def disabling_only_reported():
    """A disabled resource says so, and gets its scheduler all the same."""

    @around(OperandGraph, "clean_up")
    def _(original, self, desired):
        return (
            self.ensure(DesiredScheduler(desired.key, desired.spec, "sched.test/any:1"))
            if desired.spec
            else original(self, desired)
        )


@mutant(LEAK, "operator-disabled-and-enabled")
def disabling_removes_nothing():
    """Disabling only stops the upkeep."""

    @around(OperandGraph, "clean_up")
    async def _(original, self, desired):
        return ReconcileResult() if desired.spec else await original(self, desired)


@mutant(OTHER, "operator-disabled-and-enabled", "operator-deletion-removes-all")
def removed_never_made_again():
    """What the operator has once removed, it does not make a second time."""
    removed = set()
    around(ObjectStore, "remove")(lambda original, self, *which: removed.add(which) or original(self, *which))

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        return (resource, key_of(manifest)) not in removed and await original(self, resource, manifest)


@mutant(MISSED_WAKE_UP, "operator-deleted-object-returns")
def object_deletion_unheard():
    """A deleted object returns only with the next pass, whenever that is."""

    @around(Informer, "__init__")
    def _(original, self, client, resource, handler, **rest):
        deaf = lambda old, new: new and handler(old, new)  # noqa: E731
        original(self, client, resource, handler if resource == SCHEDULERS else deaf, **rest)


@mutant(OTHER, "operator-one-deleted-binding-returns")
def one_binding_stands_for_all():
    """No ClusterRoleBinding is made for a scheduler that has any."""

    @around(manifests, "_ensure_kind")
    async def _(original, objects, kind, desired):
        owners = map(owner_of, objects.informers[CLUSTER_BINDINGS].objects.values())
        if kind == CLUSTER_BINDINGS and desired.key in owners:
            return False
        return await original(objects, kind, desired)


@mutant(OTHER, "operator-one-deleted-binding-returns[stopped]")
def bindings_found_at_start_are_trusted():
    """A new process takes a scheduler's ClusterRoleBindings to be complete if it finds any."""
    had_bindings = {}

    @around(manifests, "_ensure_kind")
    async def _(original, objects, kind, desired):
        owners = map(owner_of, objects.informers[CLUSTER_BINDINGS].objects.values())
        if kind == CLUSTER_BINDINGS and had_bindings.setdefault(desired.key, desired.key in owners):
            return False
        return await original(objects, kind, desired)


@mutant(OTHER, "operator-edited-object-restored")
def only_digest_compared():
    """An object is taken to be right while it has the digest of what was applied."""
    replace(
        store,
        "matches",
        lambda wanted, found: found and annotations_of(wanted).items() <= annotations_of(found).items(),
    )


@mutant(OTHER, "operator-others-fields-kept")
def others_labels_wiped():
    """Each change to the Deployment replaces its labels."""

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        changed = await original(self, resource, manifest)
        if changed and resource == DEPLOYMENTS:
            patch = [{"op": "add", "path": "/metadata/labels", "value": manifest["metadata"]["labels"]}]
            await self.client.patch(resource, key_of(manifest), patch, kind="application/json-patch+json")
        return changed


@mutant(OTHER, "operator-idle-pass-writes-nothing")
def every_pass_applies():
    """It leaves it to the server to see that nothing has changed."""
    replace(store, "matches", lambda *_: False)


@mutant(OTHER, "operator-failed-write-retried[account, binding, configuration, deployment]")
def failed_write_counts_as_made():
    """An object whose write failed is not tried again."""
    failed = set()

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        if (resource, key_of(manifest)) not in failed:
            with suppress(KubeError):
                return await original(self, resource, manifest)
            failed.add((resource, key_of(manifest)))
        return False


@mutant(OTHER, "operator-failed-write-retried[reply-lost]")
def unconfirmed_object_disowned():
    """An object that is there after its write seemed to fail is taken for someone else's."""
    failed = set()

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        key = key_of(manifest)
        if (resource, key) in failed and await self.find(resource, key):
            raise store.NameTakenError(f"{key[1]} exists")
        try:
            return await original(self, resource, manifest)
        except KubeError:
            failed.add((resource, key))
            raise


@mutant(OTHER, "operator-failed-status-write-retried")
def failed_status_write_dropped():
    """The error is ignored, so nothing asks for another pass."""

    @around(Controller, "_report")
    async def _(original, *arguments):
        with suppress(KubeError):
            await original(*arguments)


@mutant(OTHER, "operator-killed-while-deploying[after-2, after-7]")
def account_stands_for_all():
    """A new process that finds a resource's account takes all its objects for made."""
    begun = set()

    @around(Controller, "_reconcile")
    async def _(original, self, key):
        if key in begun or not self._store.get(ACCOUNTS, key_for(DesiredScheduler(key, {}))):
            begun.add(key)
            return await original(self, key)
        return await self._finalize(key)


@mutant(LEAK, "operator-killed-while-cleaning-up[after-1, after-6]")
def deployment_stands_for_all():
    """Cleaning up is taken for done once the Deployment is gone."""

    @around(Controller, "__init__")
    def _(original, self, *arguments):
        original(self, *arguments)

        @around(self._operands, "clean_up")
        async def _(clean_up, desired):
            is_due = await self._store.find(DEPLOYMENTS, key_for(desired))
            return await clean_up(desired) if is_due else ReconcileResult()


@mutant(LEAK, "operator-killed-then-deleted")
def finalizer_added_last():
    """The finalizer comes only after the objects."""
    sweeps_no_orphans()

    @around(Controller, "_set_finalizers")
    async def _(original, self, key, obj, names):
        return obj if names and "status" not in obj else await original(self, key, obj, names)


@mutant(LEAK, "operator-deleted-while-stopped[untouched]")
def no_finalizer():
    """Only a running operator learns of a deletion."""

    async def unchanged(_self, _key, obj, _names):
        return obj

    replace(Controller, "_set_finalizers", unchanged)


@mutant(OTHER, "operator-deleted-while-stopped[object-gone-already]")
def missing_object_blocks_clean_up():
    """A ConfigMap that is gone already is an error."""

    @around(ObjectStore, "remove")
    async def _(original, self, resource, key):
        if resource == CONFIG_MAPS and not await self.find(resource, key):
            raise NotFoundError(404, {})
        await original(self, resource, key)


@mutant(LEAK, "operator-deletion-removes-all", "operator-deleted-while-stopped[untouched]")
def cluster_bindings_left():
    """The ClusterRoleBindings outlive their resource."""
    never_removes(CLUSTER_BINDINGS)


@mutant(LEAK, "operator-deletion-removes-all")
def role_binding_left():
    """The RoleBinding outlives its resource."""
    never_removes(ROLE_BINDINGS)


@mutant(LEAK, "operator-failed-deletion-retried")
def failed_deletion_ignored():
    """The finalizer comes off though an object could not be deleted."""

    @around(Client, "delete")
    async def _(original, *arguments, **keywords):
        with suppress(KubeError):
            await original(*arguments, **keywords)
