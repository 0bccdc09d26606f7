"""Keeps a shared cluster's own pods off a scenario's nodes when those nodes show their real capacity."""

from pytest_schedtest.cluster.ownership import COMPONENT, OwnershipPolicy
from pytest_schedtest.cluster.rewriter import NO_TRAFFIC, RUN, SCENARIO_TAINT
from pytest_schedtest.harness.environment.cleanup_tracker import CleanupTracker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.templates import plain_pod
from pytest_schedtest.kube.objects import key_of, timestamp, uid_of
from pytest_schedtest.kube.resources import NODES, PODS


async def create_anti_affinity_pod(
    cluster: ClusterContext, ownership: OwnershipPolicy, cleanup: CleanupTracker, namespace: str
) -> None:
    """Creates a pod whose anti-affinity keeps the cluster's own pods off the run's nodes.

    A taint would not stop a pod that tolerates everything. The topology key is a label that all the run's
    nodes share, so one pod, on a node with no capacity, is enough.
    """
    name, labels = (
        f"{cluster.prefix}repeller",
        {RUN: ownership.rewriter.run, COMPONENT: "true", NO_TRAFFIC: ""},
    )
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": timestamp()}
    others = {"matchExpressions": [{"key": RUN, "operator": "NotIn", "values": [ownership.rewriter.run]}]}
    term = {"labelSelector": others, "namespaceSelector": others, "topologyKey": RUN}
    node = {
        "spec": {"unschedulable": True, "taints": [{"key": SCENARIO_TAINT, "effect": "NoSchedule"}]},
        "status": {"capacity": {"pods": "0"}, "conditions": [ready]},
    }
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    pod = plain_pod(name, {"nodeName": name, "tolerations": [{"operator": "Exists"}], "affinity": affinity})
    for resource, home, body in ((NODES, "", node), (PODS, namespace, pod)):
        metadata = {"namespace": home, "name": name, "labels": labels}
        made = await cluster.client.create(resource, {**body, "metadata": metadata})
        cleanup.note_created(resource, key_of(made), uid_of(made))
