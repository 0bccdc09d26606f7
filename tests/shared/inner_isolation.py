"""Run by test_existing.py, against its busy cluster. `api_client` is isolated like a component."""

import json

import pytest
from kubernetes import client, watch
from kubernetes.client import ApiException

POD = {"containers": [{"name": "c", "image": "i"}]}


def test_sees_only_the_scenario(schedtest):
    """In lists, watches and single reads."""
    schedtest.create([{"node": "n1"}, {"pod": "p", "nodeName": "n1"}])
    core = client.CoreV1Api(schedtest.api_client)
    assert [node.metadata.name for node in core.list_node().items] == ["n1"]
    assert [pod.metadata.name for pod in core.list_pod_for_all_namespaces().items] == ["p"]
    events = watch.Watch().stream(core.list_pod_for_all_namespaces, timeout_seconds=1)
    assert {event["object"].metadata.name for event in events} == {"p"}
    with pytest.raises(ApiException, match="404"):
        core.read_node("real")


def test_streams_only_the_scenario(schedtest):
    """The list's closing bookmark still arrives. An API server that can't stream lists refuses them."""
    schedtest.create(node="n1")
    try:
        reply = client.CoreV1Api(schedtest.api_client).list_node(
            watch=True,
            send_initial_events=True,
            resource_version_match="NotOlderThan",
            allow_watch_bookmarks=True,
            timeout_seconds=1,
            _preload_content=False,
        )
    except ApiException as error:
        seen = error.status
    else:
        events = [json.loads(line) for line in reply.data.splitlines()]
        seen = [(event["type"], event["object"]["metadata"].get("name", "")) for event in events[:2]]
    assert seen in (422, [("ADDED", "n1"), ("BOOKMARK", "")])


def test_changes_nothing_else(schedtest):
    """Nor may it put something of its own where that would affect others."""
    schedtest.create(pod="p", spec={"schedulerName": "nobody"})
    core, apps = client.CoreV1Api(schedtest.api_client), client.AppsV1Api(schedtest.api_client)
    label = {"metadata": {"labels": {"a": "b"}}}
    binding = {"metadata": {"name": "p"}, "target": {"name": "real"}}
    for write in (
        lambda: core.patch_node("real", label),
        lambda: core.delete_node("real"),
        core.delete_collection_node,
        lambda: core.patch_namespace("shop", label),
        lambda: core.delete_collection_namespaced_pod("shop"),
        lambda: core.create_namespaced_pod("shop", {"metadata": {"name": "p"}, "spec": POD}),
        lambda: apps.patch_namespaced_deployment_scale("web", "shop", {"spec": {"replicas": 0}}),
        lambda: apps.delete_namespaced_deployment("web", "shop"),
        lambda: core.create_namespaced_pod_binding("p", schedtest.namespace, binding),
        lambda: core.create_namespaced_pod(
            schedtest.namespace, {"metadata": {"name": "q"}, "spec": POD | {"nodeName": "real"}}
        ),
        lambda: client.SchedulingV1Api(schedtest.api_client).create_priority_class(
            {"metadata": {"name": "all"}, "value": 1, "globalDefault": True}
        ),
    ):
        with pytest.raises(ApiException, match="schedtest refused this request"):
            write()


def test_own_nodes_are_as_written(schedtest):
    """Whoever writes them, and whatever the controllers add."""
    core, taint = client.CoreV1Api(schedtest.api_client), {"key": "a", "effect": "NoExecute"}
    core.create_node({"metadata": {"name": "n1"}, "status": {"allocatable": {"pods": "3"}}})
    schedtest.create(pod="p", spec={"schedulerName": "default-scheduler"}, node_name="n1", owner="Job/absent")
    patched = core.patch_node("n1", {"spec": {"unschedulable": True, "taints": [taint]}})
    assert ([t.key for t in patched.spec.taints], patched.status.allocatable) == (["a"], {"pods": "3"})
    schedtest.stays(
        [
            {"node": "n1", "match": {"spec": {"taints": {"$exact": [taint]}}}},
            {"pod": "p", "match": {"metadata": {"ownerReferences": [{"kind": "Job"}]}}, "for": "1s"},
        ]
    )
    assert core.read_namespaced_pod("p", schedtest.namespace).spec.scheduler_name == "default-scheduler"


def test_stale_only_by_a_controller(schedtest):
    """The node controller taints a cordoned node. That is not shown, so an update can't be faulted for it."""
    core = client.CoreV1Api(schedtest.api_client)
    node = core.create_node({"metadata": {"name": "n1"}, "spec": {"unschedulable": True}})
    schedtest.stays(node="n1", for_=1)
    assert core.read_node("n1").metadata.resource_version != node.metadata.resource_version
    node.metadata.labels = {"a": "b"}
    assert core.replace_node("n1", node).metadata.labels == {"a": "b"}
    with pytest.raises(ApiException, match="409"):
        core.replace_node("n1", node)


def test_label_stays(schedtest):
    """An object whose labels are replaced is still the run's, and can't be made to reach everyone."""
    rbac = client.RbacAuthorizationV1Api(schedtest.api_client)
    assert rbac.create_cluster_role({"metadata": {"name": "own"}}).metadata.labels is None
    rbac.patch_cluster_role("own", [{"op": "replace", "path": "/metadata/labels", "value": {"a": "b"}}])
    assert rbac.patch_cluster_role("own", {"metadata": {"labels": {"c": "d"}}}).metadata.labels == {
        "a": "b",
        "c": "d",
    }
    with pytest.raises(ApiException, match="would affect the whole cluster"):
        rbac.patch_cluster_role(
            "own", {"metadata": {"labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}}
        )


def test_binary_update_of_a_pod(schedtest):
    """As client-go sends it: the pod as it was shown, with one more label."""

    def field(number, value):
        value = value.encode() if isinstance(value, str) else value
        return _varint(number * 8 + 2) + _varint(len(value)) + value

    pod = schedtest.create(
        pod="p", gates=["a.test/b"], spec={"schedulerName": "nobody", "tolerations": [{"operator": "Exists"}]}
    )
    container = field(1, "main") + field(2, pod["spec"]["containers"][0]["image"])
    spec = (
        field(2, container)
        + field(19, "nobody")
        + field(22, field(2, "Exists"))
        + field(38, field(1, "a.test/b"))
    )
    spec += _varint(21 * 8) + b"\0"  # automountServiceAccountToken
    spec += field(8, "default")
    metadata = (
        field(1, "p")
        + field(6, pod["metadata"]["resourceVersion"])
        + field(11, field(1, "a") + field(2, "b"))
    )
    body = (
        b"k8s\0" + field(1, field(1, "v1") + field(2, "Pod")) + field(2, field(1, metadata) + field(2, spec))
    )
    api = schedtest.api_client
    reply = api.rest_client.pool_manager.request(
        "PUT",
        f"{api.configuration.host}/api/v1/namespaces/{schedtest.namespace}/pods/p",
        body=body,
        headers={**api.default_headers, "Content-Type": "application/vnd.kubernetes.protobuf"},
    )
    assert reply.status == 200, reply.data
    schedtest.expect(
        pod="p",
        match={"metadata": {"labels": {"a": "b"}}, "spec": {"schedulerName": "nobody", "nodeSelector": None}},
    )


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def test_step_in_anothers_namespace(schedtest):
    """Unsupported."""
    schedtest.create(pod="p", namespace="shop")


def test_taken_name(schedtest):
    """An error."""
    schedtest.create(node="real")


def test_step_on_anothers_object(schedtest):
    """Unsupported."""
    schedtest.delete(kind="Deployment", name="web", namespace="shop")


def test_pod_on_a_real_node(schedtest):
    """Unsupported."""
    schedtest.create(pod="p", node_name="real")


def test_file_with_anothers_object(schedtest, tmp_path):
    """An object that already is as the file says is left alone. The run's own objects are updated."""
    (tmp_path / "m.yaml").write_text(
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n---\n"
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, labels: {a: b}}}"
    )
    schedtest.create(file=tmp_path / "m.yaml")
    schedtest.expect(kind="ServiceAccount", name="default", match={"metadata": {"labels": {"a": "b"}}})


def test_file_that_would_change_anothers_object(schedtest, tmp_path):
    (tmp_path / "m.yaml").write_text(
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: b}}}"
    )
    schedtest.create(file=tmp_path / "m.yaml")
