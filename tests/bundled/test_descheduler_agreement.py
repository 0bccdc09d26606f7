"""The descheduler takes a pod to fit on a node only if kube-scheduler would place it there."""

from copy import deepcopy

import pytest
from descheduled_objects import READY, node
from test_agreement import ask_both

from pytest_schedtest.bundled.descheduler.config.loading import settings_of
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan
from pytest_schedtest.bundled.descheduler.snapshot import ClusterObjects, ClusterSnapshot
from pytest_schedtest.kube.objects import condition_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NAMESPACES

pytestmark = pytest.mark.xdist_group("descheduler-agreement")


def fits(probe, nodes, occupants, namespaces):
    """The pod starts on a node that is in no topology domain, so that it counts nowhere."""
    mover = deepcopy(probe)
    mover["spec"] |= {"nodeName": "home", "volumes": []}
    listing = ClusterObjects(nodes=[node("home"), *nodes], pods=[*occupants, mover], namespaces=namespaces)
    plan = EvictionPlan(ClusterSnapshot(listing), settings_of({}))
    return any(plan.propose(plan.snapshot.pods[-1], plan.destinations, ""))


def has_mixed_affinity(probe):
    """The descheduler does not work out where such a pod fits, and keeps it."""
    terms = next(iter(probe["spec"].get("affinity", {}).get("podAffinity", {}).values()), [])
    return any({**term, "topologyKey": ""} != {**terms[0], "topologyKey": ""} for term in terms)


@pytest.mark.slow
def test_it_finds_the_places_that_kube_scheduler_does(live):
    """On seeded random clusters, for every pod and node."""
    pods, by_name = live.run(ask_both(live))
    namespaces, _ = live.run(live.client.read_all(NAMESPACES))
    nodes = [{**obj, "status": obj["status"] | READY} for obj in by_name.values()]
    occupants = list(filter(node_of, pods))
    probes = [pod for pod in pods if name_of(pod).startswith("stock.")]
    said = {name_of(pod): condition_of(pod, "PodScheduled")["message"] for pod in probes}
    # kube-scheduler lets a pod that tolerates every taint onto a cordoned node. We send none there.
    cordoned = {name for name, obj in by_name.items() if obj["spec"].get("unschedulable")}
    wanted = {
        name_of(pod): "no available volume zone" in said[name_of(pod)]
        and name_of(pod).split(".")[1] not in cordoned
        and not has_mixed_affinity(pod)
        for pod in probes
    }
    found = {name_of(pod): fits(pod, nodes, occupants, namespaces) for pod in probes}
    assert {name: said[name] for name in wanted if found[name] != wanted[name]} == {}
    assert 0.1 < sum(found.values()) / len(found) < 0.9
