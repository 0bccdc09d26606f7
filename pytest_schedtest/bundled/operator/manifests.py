"""Defines the operands of a secondary scheduler, and their manifests."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pytest_schedtest.bundled.operator import rbac, workload
from pytest_schedtest.bundled.operator.operands import Operand, OperandGraph, Requeue
from pytest_schedtest.bundled.operator.resource import DesiredScheduler
from pytest_schedtest.bundled.operator.store import ObjectStore
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, dig
from pytest_schedtest.kube.resources import (
    ACCOUNTS,
    CLUSTER_BINDINGS,
    CLUSTER_ROLES,
    CONFIG_MAPS,
    DEPLOYMENTS,
    LEASES,
    ROLE_BINDINGS,
    ROLES,
    Resource,
)

BODIES: dict[Resource, Callable[[DesiredScheduler], Obj]] = {
    ACCOUNTS: rbac.account,
    CLUSTER_ROLES: rbac.cluster_role,
    CLUSTER_BINDINGS: rbac.cluster_binding,
    ROLES: rbac.lease_role,
    ROLE_BINDINGS: rbac.lease_binding,
    CONFIG_MAPS: workload.configuration,
    DEPLOYMENTS: workload.deployment,
}


def key_for(resource: Resource, desired: DesiredScheduler) -> Key:
    return (desired.namespace, desired.name) if resource.namespaced else ("", desired.cluster_name)


def manifest_of(resource: Resource, desired: DesiredScheduler) -> Obj:
    namespace, name = key_for(resource, desired)
    metadata = {"name": name, "labels": desired.labels, **({"namespace": namespace} if namespace else {})}
    header = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata}
    return header | BODIES[resource](desired)


def is_available(store: ObjectStore, desired: DesiredScheduler) -> bool:
    return bool(dig(store.get(DEPLOYMENTS, key_for(DEPLOYMENTS, desired)), "status", "availableReplicas"))


def make_operands(store: ObjectStore) -> OperandGraph[DesiredScheduler]:
    """Returns the scheduler's operands. The Deployment is created after the rest, and deleted first."""

    def operand(*kinds: Resource, **rules: Any) -> Operand[DesiredScheduler]:
        async def ensure(desired: DesiredScheduler) -> bool:
            return any([await store.apply(kind, manifest_of(kind, desired)) for kind in kinds])

        async def delete(desired: DesiredScheduler) -> None:
            for kind in reversed(kinds):
                if kind == ROLES:
                    await _remove_lease(store, desired)
                await store.remove(kind, key_for(kind, desired))

        return Operand(ensure=ensure, delete=delete, **rules)

    return OperandGraph(
        {
            "account": operand(ACCOUNTS, cleanup_requires=("access",)),
            "access": operand(
                *(CLUSTER_ROLES, CLUSTER_BINDINGS, ROLES, ROLE_BINDINGS),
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


async def _remove_lease(store: ObjectStore, desired: DesiredScheduler) -> None:
    """Deletes the scheduler's Lease, unless its Role is gone. The Role is deleted only after the Lease."""
    if await store.find(ROLES, key_for(ROLES, desired)):
        with suppress(NotFoundError):
            await store.client.delete(LEASES, key_for(LEASES, desired))
