"""Renews the Leases of a scenario's nodes as kubelets would, so that the nodes stay healthy."""

from contextlib import suppress

from pytest_schedtest.cluster.ownership import OwnershipPolicy
from pytest_schedtest.cluster.rewriter import RUN
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.limits import back_off
from pytest_schedtest.kube.objects import Obj, micro_time, name_of, uid_of
from pytest_schedtest.kube.resources import LEASES, NODES

_NAMESPACE = "kube-node-lease"
_PERIOD = 10.0


async def renew_node_leases(client: Client, ownership: OwnershipPolicy) -> None:
    """Renews the Leases of the run's nodes until cancelled. Most nodes are gone before a Lease's 40 s end."""
    query = {"labelSelector": f"{RUN}={ownership.rewriter.run}"}
    while True:
        await back_off(_PERIOD)
        with suppress(KubeError):
            nodes, _ = await client.read_all(NODES, params=query)
            for node in nodes:
                with suppress(KubeError):
                    await _renew(client, ownership, node)


async def _renew(client: Client, ownership: OwnershipPolicy, node: Obj) -> None:
    name = name_of(node)
    owner = {"apiVersion": "v1", "kind": "Node", "name": name, "uid": uid_of(node)}
    lease = {
        "metadata": {"namespace": _NAMESPACE, "name": name, "ownerReferences": [owner]},
        "spec": {"holderIdentity": name, "leaseDurationSeconds": 40, "renewTime": micro_time()},
    }
    found = await ownership.read(LEASES.path(_NAMESPACE, name))
    if found is None:
        await client.create(LEASES, ownership.rewriter.label(lease))
    elif ownership.owns(found):
        await client.patch(LEASES, (_NAMESPACE, name), lease)
