"""A correct scheduler for the core features, which works very differently from kube-scheduler.

It keeps no state and watches nothing: every period it lists the cluster and tries each waiting pod. It binds
one pod at a time, writes no Events, uses its own refusal texts, and writes them with PUT.
"""

import asyncio
import logging
import sys
from collections import defaultdict

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.kubeconfig import load_endpoint
from pytest_schedtest.kube.objects import condition_of, dig, is_terminating, key_of, labels_of, name_of
from pytest_schedtest.kube.pods import allocatable_of, gates_of, is_finished, is_sidecar, node_of, requests_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.kube.selectors import has_labels, selects_node
from pytest_schedtest.kube.taints import tolerates, untolerated

CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
REFUSAL = {"type": "PodScheduled", "status": "False", "reason": "NoPlace", "message": "nowhere to put it"}
ANY_ADDRESS = "0.0.0.0"  # noqa: S104 - nothing listens on it here

log = logging.getLogger("timer")


def host_ports(pod):
    spec = pod["spec"]
    return [
        (port["protocol"], port["hostPort"], port.get("hostIP") or ANY_ADDRESS)
        for container in (*filter(is_sidecar, spec.get("initContainers", ())), *spec["containers"])
        for port in container.get("ports", ())
        if port.get("hostPort")
    ]


def has_ports(pod, occupants):
    return not any(
        wanted[:2] == taken[:2] and (wanted[2] == taken[2] or ANY_ADDRESS in (wanted[2], taken[2]))
        for wanted in host_ports(pod)
        for other in occupants
        for taken in host_ports(other)
    )


def has_room(pod, node, occupants):
    offered, used = allocatable_of(node), [requests_of(other) for other in occupants]
    return all(
        amount + sum(each.get(name, 0) for each in used) <= offered.get(name, 0)
        for name, amount in requests_of(pod).items()
    )


def suits(pod, node):
    spec = pod["spec"]
    tolerations = spec.get("tolerations", ())
    affinity = dig(spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    return (
        has_labels(spec.get("nodeSelector", {}), labels_of(node))
        and selects_node(affinity, node)
        and not untolerated(node, tolerations)
        and (not node["spec"].get("unschedulable") or any(tolerates(each, CORDON) for each in tolerations))
    )


async def bind(client, pod, node):
    binding = {
        "apiVersion": "v1",
        "kind": "Binding",
        "metadata": {"name": name_of(pod), "uid": pod["metadata"]["uid"]},
        "target": {"kind": "Node", "name": node},
    }
    await client.call("POST", PODS.path(*key_of(pod), "binding"), binding)


async def refuse(client, pod):
    if condition_of(pod, "PodScheduled").get("reason") != REFUSAL["reason"]:
        others = [each for each in pod["status"].get("conditions", ()) if each["type"] != "PodScheduled"]
        status = pod["status"] | {"conditions": [*others, REFUSAL]}
        await client.call("PUT", PODS.path(*key_of(pod), "status"), pod | {"status": status})


async def make_pass(client, scheduler_name):
    """Pods are listed first, so that the nodes are at least as new as any pod that is tried."""
    pods, _ = await client.read_all(PODS)
    nodes, _ = await client.read_all(NODES)
    occupants = defaultdict(list)
    for pod in pods:
        if not is_finished(pod):
            occupants[node_of(pod)].append(pod)
    for pod in sorted(occupants[""], key=lambda pod: pod["metadata"]["creationTimestamp"]):
        if pod["spec"]["schedulerName"] != scheduler_name or gates_of(pod) or is_terminating(pod):
            continue
        fitting = [
            name_of(node)
            for node in nodes
            if suits(pod, node)
            and has_room(pod, node, occupants[name_of(node)])
            and has_ports(pod, occupants[name_of(node)])
        ]
        try:
            if fitting:
                # A bind that reports an error may have taken effect. The next list will tell.
                occupants[fitting[0]].append(pod)
                await bind(client, pod, fitting[0])
            else:
                await refuse(client, pod)
        except KubeError as error:
            log.warning("pod %s waits for the next pass: %s", name_of(pod), error)


async def main(scheduler_name, period):
    client = Client(load_endpoint(), agent="timer-scheduler")
    while True:
        try:
            await make_pass(client, scheduler_name)
        except KubeError as error:
            log.warning("can't list the cluster: %s", error)
        await asyncio.sleep(float(period))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
