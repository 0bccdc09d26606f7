"""Keeping the cluster's own pods off the scenario's nodes, where those are stored with their real room."""

from pytest_schedtest.cluster.shared.ownership import COMPONENT, OwnershipPolicy
from pytest_schedtest.cluster.shared.rewriter import NO_TRAFFIC, RUN, SCENARIO_TAINT
from pytest_schedtest.harness.ledger import Ledger
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.templates import IMAGE
from pytest_schedtest.kube.objects import key_of, timestamp, uid_of
from pytest_schedtest.kube.resources import NODES, PODS


async def post_sentry(site: Site, ownership: OwnershipPolicy, ledger: Ledger, namespace: str) -> None:
    """A taint does not stop a pod that tolerates everything, but another pod's anti-affinity does.

    It holds for every node with the run's label, so one pod, on a node that offers nothing, is enough.
    """
    name, labels = f"{site.prefix}sentry", {RUN: ownership.rewriter.run, COMPONENT: "true", NO_TRAFFIC: ""}
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": timestamp()}
    others = {"matchExpressions": [{"key": RUN, "operator": "NotIn", "values": [ownership.rewriter.run]}]}
    term = {"labelSelector": others, "namespaceSelector": others, "topologyKey": RUN}
    node = {
        "spec": {"unschedulable": True, "taints": [{"key": SCENARIO_TAINT, "effect": "NoSchedule"}]},
        "status": {"capacity": {"pods": "0"}, "conditions": [ready]},
    }
    pod = {
        "nodeName": name,
        "automountServiceAccountToken": False,
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}},
        "containers": [{"name": "main", "image": IMAGE}],
    }
    for resource, home, body in ((NODES, "", node), (PODS, namespace, {"spec": pod})):
        made = await site.client.create(
            resource, {"metadata": {"namespace": home, "name": name, "labels": labels}, **body}
        )
        ledger.made(resource, key_of(made), uid_of(made))
