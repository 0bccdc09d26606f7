"""`schedtest scheduler` on a cluster, with no harness between them."""

import os
import re
import signal
import urllib.request
from pathlib import Path

import pytest

from pytest_schedtest.kube.objects import condition_of, dig
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import EVENTS, LEASES, NODES, PODS
from pytest_schedtest.process.ports import reserve_port

pytestmark = pytest.mark.xdist_group("scheduler-process")

MANUAL = Path(__file__).parents[2] / "docs" / "scheduler.md"
ROOM = {"cpu": "4", "memory": "8Gi", "pods": "100"}


@pytest.fixture(scope="module")
def pods(live):
    for name in ("busy", "idle"):
        live.run(live.client.create(NODES, {"metadata": {"name": name}, "status": {"allocatable": ROOM}}))
    live.run(live.client.create(PODS, pod("load", "nobody", cpu="2", nodeName="busy")))
    return live.run(live.follow(PODS))


def pod(name, scheduler, *, cpu="100m", metadata=None, **spec):
    containers = [
        {"name": "main", "image": "pause", "resources": {"requests": {"cpu": cpu, "memory": "200Mi"}}}
    ]
    metadata = {"name": name, "namespace": "default", **(metadata or {})}
    return {"metadata": metadata, "spec": {"schedulerName": scheduler, "containers": containers, **spec}}


def answer(live, pods, manifest):
    """The pod's node, or why it has none."""
    live.run(live.client.create(PODS, manifest))
    key = "default", manifest["metadata"]["name"]
    live.run(live.wait(lambda: key in pods and condition_of(pods[key], "PodScheduled")))
    return node_of(pods[key]) or condition_of(pods[key], "PodScheduled")["message"]


@pytest.fixture(scope="module")
def port(live):
    """Starts a scheduler with three profiles, and yields its port."""
    packing = {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}
    unbalanced = {"score": {"disabled": [{"name": "NodeResourcesBalancedAllocation"}]}}
    profiles = [
        {"schedulerName": "spreading"},
        {"schedulerName": "packing", "plugins": unbalanced, "pluginConfig": [packing]},
        {
            "schedulerName": "impatient",
            "plugins": {"multiPoint": {"enabled": [{"name": "AnnotationPermit"}, {"name": "Prerequisite"}]}},
            "pluginConfig": [{"name": "AnnotationPermit", "args": {"timeoutSeconds": 0.2}}],
        },
    ]
    reserved = reserve_port()
    live.run(live.start({"profiles": profiles}, f"--port={reserved.number}"))
    yield reserved.number
    reserved.release()


def fetch(port, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}{path}") as response:
        return response.read().decode()


@pytest.mark.usefixtures("port")
def test_each_profile_scores_its_own_way(live, pods):
    """One spreads and one packs. A plugin whose custom resource is not installed holds up neither."""
    assert answer(live, pods, pod("spread", "spreading")) == "idle"
    assert answer(live, pods, pod("packed", "packing")) == "busy"


@pytest.mark.usefixtures("port")
def test_a_wait_at_permit_times_out(live, pods):
    """The pod is reported unschedulable, with the plugin's name."""
    held = pod("held", "impatient", metadata={"annotations": {"sched.test/hold": "true"}})
    assert re.fullmatch(r"AnnotationPermit rejected .*not allowed within 0.2s", answer(live, pods, held))


@pytest.mark.usefixtures("port")
def test_a_field_that_it_cannot_honour(live, pods):
    """The pod is refused, and the message names the field."""
    with_disk = pod("disk", "spreading", volumes=[{"name": "v", "gcePersistentDisk": {"pdName": "d"}}])
    assert re.search("does not support .*gcePersistentDisk", answer(live, pods, with_disk))


def test_it_reports_what_it_does(live, pods, port):
    """In Events, in kube-scheduler's metrics, and in its health."""
    events = live.run(live.follow(EVENTS))
    assert (
        answer(live, pods, pod("huge", "packing", cpu="9")) == "0/2 nodes are available: 2 Insufficient cpu."
    )
    assert answer(live, pods, pod("tiny", "packing")) == "busy"
    wanted = {("huge", "Warning", "FailedScheduling"), ("tiny", "Normal", "Scheduled")}
    live.run(
        live.wait(
            lambda: wanted <= {(e["involvedObject"]["name"], e["type"], e["reason"]) for e in events.values()}
        )
    )
    metrics = fetch(port, "/metrics")
    assert 'scheduler_schedule_attempts_total{profile="packing",result="unschedulable"} 1.0' in metrics
    assert re.search(r'scheduler_pending_pods{queue="unschedulable"} [1-9]', metrics)
    assert [fetch(port, path) for path in ("/healthz", "/livez", "/readyz")] == ["ok"] * 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_cleanly_and_gives_up_its_lease(live, pods, number):
    """With a pod held at Permit, it exits with 0 and logs no error."""
    name, leases = number.name.lower(), live.run(live.follow(LEASES))
    profile = {"schedulerName": name, "plugins": {"multiPoint": {"enabled": [{"name": "AnnotationPermit"}]}}}
    child = live.run(live.start({"profiles": [profile], "leaderElection": {"resourceName": name}}))
    live.run(live.client.create(PODS, pod(name, name, metadata={"annotations": {"sched.test/hold": "true"}})))
    live.run(
        live.wait(lambda: dig(pods.get(("default", name)), "metadata", "annotations", "sched.test/waiting"))
    )
    os.kill(child.pid, number)
    assert live.run(child.wait()) == 0
    live.run(live.wait(lambda: dig(leases.get(("kube-system", name)), "spec", "holderIdentity") == ""))
    assert all(" INFO " in line for line in child.log.tail())


def test_the_manuals_plugin_works_through_its_entry_point(live, pods, tmp_path):
    """It is at most 30 lines, refuses a pod, and wakes it."""
    manual = MANUAL.read_text()
    source = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    group, name, target = re.search(r'\[project.entry-points."(.*)"\]\n(\w+) = "(.*)"', manual).groups()
    assert len(source.splitlines()) <= 30
    (tmp_path / f"{target.partition(':')[0]}.py").write_text(source)
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info" / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    (tmp_path / "acme-1.dist-info" / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    profile = {
        "schedulerName": "acme",
        "plugins": {"multiPoint": {"enabled": [{"name": name}]}},
        "pluginConfig": [{"name": name, "args": {"label": "team"}}],
    }
    live.run(live.start({"profiles": [profile]}, env={"PYTHONPATH": str(tmp_path)}))

    assert "another team's" in answer(live, pods, pod("red", "acme", metadata={"labels": {"team": "red"}}))
    live.run(live.client.patch(NODES, ("", "busy"), {"metadata": {"labels": {"team": "red"}}}))
    live.run(live.wait(lambda: node_of(pods["default", "red"])))
    assert node_of(pods["default", "red"]) == "busy"
