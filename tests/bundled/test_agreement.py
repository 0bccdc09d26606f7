"""The bundled scheduler and kube-scheduler agree on which pods fit where.

Each pod is offered to each scheduler once for each node, tied to it by a resource that only that node has.
None may be placed, or it would change the answer for the rest. So each has a volume in a zone without nodes,
and that filter runs last: a pod that is refused for the zone has passed every other rule.

SCHEDTEST_AGREEMENT_CLUSTERS sets the number of clusters.
"""

import copy
import os
import re
from itertools import product

import pytest
from generated_clusters import RandomCluster
from generated_devices import RandomDevices

from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.kube.devices import DEVICE_CLASSES, RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.objects import condition_of, name_of
from pytest_schedtest.kube.pods import add_to, allocatable_of, node_of, requests_of
from pytest_schedtest.kube.resources import CLAIMS, NAMESPACES, NODES, PODS, VOLUMES, Resource

pytestmark = pytest.mark.xdist_group("agreement")

CLUSTERS = int(os.environ.get("SCHEDTEST_AGREEMENT_CLUSTERS", "10"))
RUNTIME_CLASSES = Resource("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", namespaced=False)
ZONE_LAST = {
    "multiPoint": {"disabled": [{"name": "DefaultPreemption"}]},
    "filter": {"disabled": [{"name": "VolumeZone"}], "enabled": [{"name": "VolumeZone"}]},
}
STORAGE = {"accessModes": ["ReadWriteMany"]}


def probe(pod, node, scheduler):
    made = copy.deepcopy(pod)
    made["metadata"]["name"] = f"{scheduler}.{node}.{name_of(pod)}"
    made["spec"]["schedulerName"] = scheduler
    made["spec"]["volumes"] = [{"name": "far", "persistentVolumeClaim": {"claimName": "far"}}]
    for amounts in made["spec"]["containers"][0]["resources"].values():
        amounts[f"sched.test/{node}"] = "1"
    return made


async def create_namespace(client, namespace):
    """Creates it with the claim of a volume in a zone without nodes."""
    name = name_of(await client.create(NAMESPACES, namespace))
    metadata = {"name": name, "labels": {"topology.kubernetes.io/zone": "far"}}
    spec = {"capacity": {"storage": "1"}, "nfs": {"server": "nowhere", "path": "/"}, **STORAGE}
    await client.create(VOLUMES, {"metadata": metadata, "spec": spec})
    metadata = {"name": "far", "namespace": name, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
    spec = {"resources": {"requests": {"storage": "1"}}, "volumeName": name, **STORAGE}
    await client.create(CLAIMS, {"metadata": metadata, "spec": spec})


async def create_probes(client, pods, nodes):
    for pod, node, scheduler in product(pods, map(name_of, nodes), ("stock", "bundled")):
        await client.create(PODS, probe(pod, node, scheduler))


async def populate_devices(client, cluster):
    await create_namespace(client, {"metadata": {"name": cluster.name}})
    for resource, objects in (
        (NODES, cluster.nodes),
        (DEVICE_CLASSES, cluster.classes),
        (RESOURCE_SLICES, cluster.slices),
        (RESOURCE_CLAIMS, [cluster.holder, *cluster.claims]),
    ):
        for obj in objects:
            await client.create(resource, obj)
    allocated = {"status": {"allocation": cluster.allocation}}
    await client.patch(RESOURCE_CLAIMS, (cluster.name, "holder"), allocated, subresource="status")
    container = {"name": "main", "image": "pause", "resources": {"limits": {}}}
    pods = [
        {
            "metadata": {"name": f"p{number}", "namespace": cluster.name},
            "spec": {
                "containers": [container],
                "resourceClaims": [{"name": c, "resourceClaimName": c} for c in claims],
            },
        }
        for number, claims in enumerate(cluster.pods)
    ]
    await create_probes(client, pods, cluster.nodes)


async def populate(client, cluster):
    for namespace in cluster.namespaces:
        await create_namespace(client, namespace)
    for node in cluster.nodes:
        await client.create(NODES, node)
    for pod in cluster.occupants:
        await client.create(PODS, pod)
    await create_probes(client, cluster.waiting, cluster.nodes)


async def ask_both(live, device_clusters=0):
    heavy = {"metadata": {"name": "heavy"}, "handler": "heavy", "overhead": {"podFixed": {"cpu": "500m"}}}
    await live.client.create(RUNTIME_CLASSES, heavy)
    await run_concurrently(populate(live.client, RandomCluster(seed)) for seed in range(CLUSTERS))
    await run_concurrently(
        populate_devices(live.client, RandomDevices(seed)) for seed in range(device_clusters)
    )
    pods, nodes = await live.follow(PODS), await live.follow(NODES)
    for name in ("stock", "bundled"):
        await live.start({"profiles": [{"schedulerName": name, "plugins": ZONE_LAST}]}, stock=name == "stock")
    await live.wait(lambda: all(node_of(pod) or condition_of(pod, "PodScheduled") for pod in pods.values()))
    return list(pods.values()), {name_of(node): node for node in nodes.values()}


def has_room(pod, node, pods):
    """By the arithmetic that the overfill invariant uses."""
    asked = requests_of(pod)
    total = dict(asked)
    for other in pods:
        if node_of(other) == name_of(node):
            add_to(total, requests_of(other))
    return all(total[name] <= allocatable_of(node).get(name, 0) for name in asked)


@pytest.fixture(scope="module")
def answers(live):
    return live.run(ask_both(live, CLUSTERS))


def compare(pods):
    """Checks that the schedulers agree. Returns each pod's message, whether it fits, and the stock pods."""
    said = {name_of(pod): condition_of(pod, "PodScheduled").get("message", "") for pod in pods}
    fits = {
        name: bool(re.search(r"no available volume zone|outside a volume's zone", said[name]))
        for name in said
    }
    stock = [pod for pod in pods if name_of(pod).startswith("stock.")]
    twins = {name_of(pod): name_of(pod).replace("stock.", "bundled.") for pod in stock}
    assert {name: (said[name], said[twin]) for name, twin in twins.items() if fits[name] != fits[twin]} == {}
    assert 0.1 < sum(fits[name] for name in twins) / len(twins) < 0.9
    return said, fits, stock


def test_both_schedulers_can_allocate_the_same_claims(answers):
    said, fits, stock = compare([pod for pod in answers[0] if "resourceClaims" in pod["spec"]])
    assert all(fits[name] or "cannot allocate all claims" in said[name] for name in map(name_of, stock))


def test_both_schedulers_find_the_same_places(answers):
    """They agree on every pod and node, and our pod arithmetic agrees with kube-scheduler's."""
    pods, nodes = [pod for pod in answers[0] if "resourceClaims" not in pod["spec"]], answers[1]
    said, fits, stock = compare(pods)
    names = list(map(name_of, stock))
    for rule in (
        "ports",
        "affinity rules",
        "anti-affinity",
        "spread",
        "taint",
        "Insufficient cpu",
        "Too many",
    ):
        assert any(rule in said[name] for name in names), rule

    occupants = [pod for pod in pods if node_of(pod)]
    roomy = {name_of(pod): has_room(pod, nodes[name_of(pod).split(".")[1]], occupants) for pod in stock}
    assert [name for name in names if fits[name] and not roomy[name]] == []
    # Pod affinity and spread are asked after resources, so a node that fails them had room.
    late = [name for name in names if re.search(r"pod (anti-)?affinity rules|topology spread", said[name])]
    assert late
    assert [name for name in late if not roomy[name]] == []
