"""Scenarios that run in this order on one rig. Each looks at what those before it left behind."""

import os
import signal

import pytest
from kubernetes import client

FINALIZED = {"finalizers": ["a.test/stuck"]}
WIDGET = {"apiVersion": "a.test/v1", "kind": "Widget", "metadata": {"name": "w", **FINALIZED}}
SCHEMA = {"openAPIV3Schema": {"type": "object"}}
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.a.test"},
    "spec": {
        "group": "a.test",
        "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": SCHEMA}],
    },
}

seen = {}


def inventory(schedtest):
    """What is in the cluster, but for the scenario's own namespace."""
    core, api = client.CoreV1Api(schedtest.api_client), schedtest.api_client
    listings = [
        core.list_namespace,
        core.list_node,
        core.list_pod_for_all_namespaces,
        core.list_config_map_for_all_namespaces,
        core.list_persistent_volume_claim_for_all_namespaces,
        client.AppsV1Api(api).list_replica_set_for_all_namespaces,
        client.ApiextensionsV1Api(api).list_custom_resource_definition,
        client.CoordinationV1Api(api).list_lease_for_all_namespaces,
        client.NodeV1Api(api).list_runtime_class,
        client.SchedulingV1Api(api).list_priority_class,
    ]
    return {
        (listing.__name__, item.metadata.namespace, item.metadata.name): item.metadata.labels
        for listing in listings
        for item in listing().items
        if item.metadata.name != schedtest.namespace and item.metadata.namespace != "kube-system"
    }


def process(schedtest):
    schedtest.create([{"node": "n1"}, {"pod": "p", "labels": {"toy": "sign"}}])
    return schedtest.expect(pod="p", bound_to="n1")["metadata"]["annotations"]["pid"]


def test_first(schedtest):
    """Takes stock."""
    seen["inventory"], seen["process"] = inventory(schedtest), process(schedtest)
    assert ("list_namespace", None, "default") in seen["inventory"]


@pytest.mark.parametrize("round_", [1, 2])
def test_mess_by_steps(schedtest, round_):
    """The second round needs the same names to be free, and the definition to work again."""
    assert inventory(schedtest) == seen["inventory"], round_
    schedtest.create([DEFINITION, WIDGET, {"node": "n1", "merge": {"metadata": FINALIZED}}])
    schedtest.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "fixed", **FINALIZED}})
    schedtest.create(pod="p", namespace="fixed", priority=5, merge={"metadata": FINALIZED})
    schedtest.create(pod="p", namespace="default")
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1"}}}
    schedtest.create(apiVersion="v1", kind="PersistentVolumeClaim", metadata={"name": "c"}, spec=claim)
    schedtest.patch(namespace="default", merge={"metadata": {"labels": {"touched": "yes"}}})
    schedtest.delete(kind="ConfigMap", name="installed", namespace="default")
    schedtest.expect(kind="Widget", name="w")


def test_mess_by_the_component(schedtest):
    """One of its objects is patched by a step, which must not pass it off as having been there before."""
    assert inventory(schedtest) == seen["inventory"]
    schedtest.create([{"node": "n1"}, {"pod": "p", "labels": {"toy": "litter"}}])
    schedtest.expect(pod="p", is_="bound")
    schedtest.patch(kind="RuntimeClass", name="litter", merge={"metadata": {"labels": {"a": "b"}}})


def test_mess_by_the_client(schedtest):
    """Faults spare it, and its requests are not the component's."""
    assert inventory(schedtest) == seen["inventory"]
    core = client.CoreV1Api(schedtest.api_client)
    schedtest.fault(request={"resource": "configmaps"}, do="fail", optional=True)
    core.create_namespace({"metadata": {"name": "own"}})
    core.create_namespaced_config_map("own", {"metadata": {"name": "m", **FINALIZED}})
    core.create_node({"metadata": {"name": "n1"}})
    core.patch_node("n1", {"metadata": {"labels": {"a": "b"}}})
    core.patch_namespace("default", {"metadata": {"labels": {"touched": "yes"}}})
    core.delete_namespaced_config_map("installed", "default")
    client.ApiextensionsV1Api(schedtest.api_client).create_custom_resource_definition(DEFINITION)
    schedtest.stays([{"node": "n1"}, {"requests": {"resource": "configmaps"}, "count": 0}])


@pytest.mark.schedtest(controllers=["deployment", "replicaset"])
def test_mess_by_controllers(schedtest):
    """Their pods get the target's scheduler, in a shared namespace as in the scenario's own."""
    assert inventory(schedtest) == seen["inventory"]
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "x"}]}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template}
    schedtest.create(node="n1")
    for namespace in (schedtest.namespace, "default"):
        metadata = {"name": "d", "namespace": namespace}
        schedtest.create(apiVersion="apps/v1", kind="Deployment", metadata=metadata, spec=spec)
        schedtest.expect(pods={"a": "b"}, namespace=namespace, is_="running")


def test_reused(schedtest):
    """Passing scenarios share a process."""
    assert inventory(schedtest) == seen["inventory"]
    assert process(schedtest) == seen["process"]


@pytest.mark.parametrize("cause", ["failure", "watch-fault", "none"])
def test_restarted(schedtest, cause):
    """Each finds a new process if the one before it gave cause for one."""
    previous, seen["process"] = seen["process"], process(schedtest)
    assert (seen["process"] == previous) == (cause == "failure")
    if cause == "failure":
        schedtest.expect(node="absent", may_not_exist=True, within=0.001)
    elif cause == "watch-fault":
        schedtest.fault(watch="nodes", do="cut")


@pytest.mark.schedtest(params={"flavour": "other"})
def test_other_params(schedtest):
    """They take a new process."""
    before, seen["process"] = seen["process"], process(schedtest)
    assert seen["process"] != before


@pytest.mark.schedtest(params={"flavour": "other", "status": 0})
def test_one_shot_params(schedtest):
    """They reach the pass, and take no new process."""
    assert process(schedtest) == seen["process"]
    schedtest.run("broken")


@pytest.mark.parametrize("daemon", [0, 1], ids=["etcd", "kube-apiserver"])
def test_killed(schedtest, daemon):
    """The cluster dies while a bind is awaited."""
    schedtest.create(pod="p")
    os.kill(schedtest._runner.cluster.backend._daemons[daemon].child.pid, signal.SIGKILL)  # noqa: SLF001
    schedtest.expect(pod="p", is_="bound")


def test_blinded(schedtest):
    """A bug of the harness's own stops its view of the cluster."""
    schedtest._runner.cluster.cache.listeners.append(lambda *_: 1 / 0)  # noqa: SLF001
    schedtest.create(node="n1")


def test_last(schedtest):
    """The run goes on."""
    assert process(schedtest)
