"""Defines the operands of a secondary scheduler, and their manifests."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pytest_schedtest.bundled.operator import rbac, workload
from pytest_schedtest.bundled.operator.operands import Operand, OperandGraph, Requeue
from pytest_schedtest.bundled.operator.resource import DesiredScheduler, owner_of
from pytest_schedtest.bundled.operator.store import ObjectStore
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, dig
from pytest_schedtest.kube.resources import (
    ACCOUNTS,
    CLUSTER_BINDINGS,
    CONFIG_MAPS,
    DEPLOYMENTS,
    LEASES,
    ROLE_BINDINGS,
    ROLES,
    Resource,
)

BODIES: dict[Resource, Callable[[DesiredScheduler], Obj]] = {
    ACCOUNTS: rbac.account,
    ROLES: rbac.lease_role,
    ROLE_BINDINGS: rbac.lease_binding,
    CONFIG_MAPS: workload.configuration,
    DEPLOYMENTS: workload.deployment,
}
"""The kinds of which a scheduler has one object, in its namespace."""
KINDS = (*BODIES, CLUSTER_BINDINGS)


def key_for(desired: DesiredScheduler) -> Key:
    """Returns the key that the scheduler's namespaced objects and its Lease share."""
    return desired.namespace, desired.name


def manifests_of(resource: Resource, desired: DesiredScheduler) -> list[Obj]:
    is_binding = resource == CLUSTER_BINDINGS
    bodies = rbac.cluster_bindings(desired) if is_binding else {desired.name: BODIES[resource](desired)}
    header = {"apiVersion": resource.api_version, "kind": resource.kind}
    metadata = {"labels": desired.labels, **({} if is_binding else {"namespace": desired.namespace})}
    return [{**header, "metadata": {"name": name, **metadata}, **body} for name, body in bodies.items()]


def _keys_of(resource: Resource, desired: DesiredScheduler) -> set[Key]:
    if resource == CLUSTER_BINDINGS:
        return {("", name) for name in rbac.cluster_bindings(desired)}
    return {key_for(desired)}


def is_available(store: ObjectStore, desired: DesiredScheduler) -> bool:
    return bool(dig(store.get(DEPLOYMENTS, key_for(desired)), "status", "availableReplicas"))


def make_operands(store: ObjectStore) -> OperandGraph[DesiredScheduler]:
    """Returns the scheduler's operands. The Deployment is created after the rest, and deleted first."""

    def operand(*kinds: Resource, **rules: Any) -> Operand[DesiredScheduler]:
        async def ensure(desired: DesiredScheduler) -> bool:
            return any([await _ensure_kind(store, kind, desired) for kind in kinds])

        async def delete(desired: DesiredScheduler) -> None:
            for kind in reversed(kinds):
                if kind == ROLES:
                    await _remove_lease(store, desired)
                for key in sorted(_keys_of(kind, desired) | _strays(store, kind, desired)):
                    await store.remove(kind, key)

        return Operand(ensure=ensure, delete=delete, **rules)

    return OperandGraph(
        {
            "account": operand(ACCOUNTS, cleanup_requires=("access",)),
            "access": operand(
                *(CLUSTER_BINDINGS, ROLES, ROLE_BINDINGS),
                requires=("account",),
                cleanup_requires=("scheduler",),
                requeue=Requeue.ON_CHANGE,
            ),
            "configuration": operand(CONFIG_MAPS, cleanup_requires=("scheduler",)),
            "scheduler": operand(
                DEPLOYMENTS,
                requires=("access", "configuration"),
                is_ready=lambda desired: is_available(store, desired),
            ),
        }
    )


async def _ensure_kind(store: ObjectStore, kind: Resource, desired: DesiredScheduler) -> bool:
    """Applies the scheduler's objects of one kind. Returns whether that changed any."""
    changes = [await store.apply(kind, manifest) for manifest in manifests_of(kind, desired)]
    for key in sorted(_strays(store, kind, desired)):  # They go last, so the scheduler never lacks a role.
        await store.remove(kind, key)
    return any(changes)


def _strays(store: ObjectStore, kind: Resource, desired: DesiredScheduler) -> set[Key]:
    """Returns the scheduler's ClusterRoleBindings that it should not have, since each one grants a role."""
    if kind != CLUSTER_BINDINGS:
        return set()
    owned = {key for key, obj in store.informers[kind].objects.items() if owner_of(obj) == desired.key}
    return owned - _keys_of(kind, desired)


async def _remove_lease(store: ObjectStore, desired: DesiredScheduler) -> None:
    """Deletes the scheduler's Lease, unless its Role is gone. The Role is deleted only after the Lease."""
    if await store.find(ROLES, key_for(desired)):
        with suppress(NotFoundError):
            await store.client.delete(LEASES, key_for(desired))
