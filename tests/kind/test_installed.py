"""The four bundled components, installed with `kubectl apply -k`, at work on real pods on two nodes."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_schedtest.cluster.kind.cluster import KindCluster, KindOptions
from pytest_schedtest.cluster.kind.config import read_config
from pytest_schedtest.cluster.kind.node_images import node_image
from pytest_schedtest.cluster.kind.tools import find_tools
from pytest_schedtest.harness.session.loop_thread import LoopThread

ROOT = Path(__file__).parents[2]
IMAGE = "sched.test/schedtest:local"
COMPONENTS = [f"schedtest-{name}" for name in ("scheduler", "throttler", "operator", "descheduler")]
SCENARIOS = ["placement/node-selector", "preemption/basic", "throttling/count-reached"]


@dataclass
class Kubectl:
    """Runs kubectl on the cluster."""

    kubeconfig: Path
    scale: int

    def __call__(self, *words, send=None):
        command = ["kubectl", f"--kubeconfig={self.kubeconfig}", *words]
        done = subprocess.run(command, input=json.dumps(send), capture_output=True, text=True, check=False)
        if done.returncode:
            state = [*command[:2], "get", "pods,events", "--all-namespaces", "--output=wide"]
            shown = subprocess.run(state, capture_output=True, text=True, check=False).stdout
            pytest.fail(f"{words}: {done.stderr}\n{shown}")
        return done.stdout

    def get(self, *words):
        return json.loads(self("get", *words, "--output=json"))

    def create(self, kind, name, api="v1", **keys):
        self("create", "-f-", send={"apiVersion": api, "kind": kind, "metadata": {"name": name}, **keys})

    def wait(self, condition, *words):
        self("wait", f"--for={condition}", f"--timeout={60 * self.scale}s", *words)


@pytest.fixture(scope="module")
def kubectl(machine, tmp_path_factory):
    config = read_config(None) | {"nodes": [{"role": "control-plane"}, {"role": "worker"}]}
    image = machine.node_image or node_image(None, print).name
    options = KindOptions(find_tools(machine.scale, ()), config, image, tmp_path_factory.mktemp("logs"))
    cluster, loop = KindCluster(options, bin_dir=None, scale=machine.scale, say=print), LoopThread()
    args = {"BASE": machine.base_image} if machine.base_image else {}
    try:
        loop.run(cluster.start())
        host, dockerfile = cluster.pod_host, str(ROOT / "fixtures/image/Dockerfile")
        loop.run(host.build(IMAGE, context=str(ROOT / "pytest_schedtest"), dockerfile=dockerfile, args=args))
        loop.run(host.load(IMAGE))
        kubectl = Kubectl(cluster.kubeconfig, machine.scale)
        kubectl("apply", "-k", str(ROOT / "fixtures"))
        kubectl.wait("condition=Available", "--namespace=kube-system", "deployment", *COMPONENTS)
        yield kubectl
    finally:
        loop.run(cluster.stop())
        loop.close()


@pytest.fixture(scope="module")
def pod_spec(kubectl):
    """Returns the spec of a pod that can run on either node, from an image that every node has."""
    images = kubectl.get("nodes")["items"][0]["status"]["images"]
    pause = next(name for image in images for name in image["names"] if "/pause:" in name)
    return lambda scheduler, **keys: {
        "schedulerName": scheduler,
        "containers": [{"name": "main", "image": pause}],
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}],
        "terminationGracePeriodSeconds": 1,
        **keys,
    }


def test_a_gated_pod_runs_once_it_is_ungated(kubectl, pod_spec):
    kubectl.create("Pod", "gated", spec=pod_spec("schedtest", schedulingGates=[{"name": "sched.test/hold"}]))
    kubectl.create("Pod", "later", spec=pod_spec("schedtest"))
    kubectl.wait("condition=PodScheduled", "pod/later")
    assert "nodeName" not in kubectl.get("pod/gated")["spec"]
    kubectl("patch", "pod/gated", "--type=merge", '--patch={"spec": {"schedulingGates": null}}')
    kubectl.wait("condition=Ready", "pod/gated")
    events = kubectl.get("events", "--field-selector=involvedObject.name=gated,reason=Scheduled")["items"]
    assert [event["source"]["component"] for event in events] == ["schedtest"]


def test_a_throttle_holds_a_pod_back(kubectl, pod_spec):
    spec = {
        "throttlerName": "kube-throttler",
        "selector": {"selectorTerms": [{"podSelector": {"matchLabels": {"app": "batch"}}}]},
        "threshold": {"resourceCounts": {"pod": 1}},
    }

    def create_pod(name):
        metadata = {"name": name, "labels": {"app": "batch"}}
        kubectl.create("Pod", name, metadata=metadata, spec=pod_spec("schedtest-throttled"))

    kubectl.create("Throttle", "one", "schedule.k8s.everpeace.github.com/v1alpha1", spec=spec)
    create_pod("first")
    kubectl.wait("jsonpath={.status.used.resourceCounts.pod}=1", "throttle/one")
    create_pod("second")
    kubectl.wait("condition=PodScheduled=false", "pod/second")
    assert "throttle[active]=default/one" in kubectl.get("pod/second")["status"]["conditions"][0]["message"]
    kubectl("delete", "pod/first")
    kubectl.wait("condition=Ready", "pod/second")


def test_the_operators_scheduler_places_a_pod(kubectl, pod_spec):
    spec = {
        "schedulerName": "second",
        "program": "schedtest",
        "image": IMAGE,
        "resources": {"requests": {"cpu": "10m"}},
    }
    kubectl.create("SecondaryScheduler", "second", "sched.test/v1", spec=spec)
    kubectl.create("Pod", "placed", spec=pod_spec("second"))
    kubectl.wait("condition=Ready", "secondaryscheduler/second", "pod/placed")
    assert kubectl.get("pod/placed")["spec"]["nodeName"]
    kubectl("delete", "secondaryscheduler/second")


def test_the_descheduler_moves_a_pod(kubectl, pod_spec):
    old, new = (node["metadata"]["name"] for node in kubectl.get("nodes")["items"])
    labels = {"app": "moved"}
    template = {"metadata": {"labels": labels}, "spec": pod_spec("schedtest", nodeSelector={"side": "a"})}
    kubectl("label", "node", old, "side=a")
    kubectl.create(
        "Deployment", "moved", "apps/v1", spec={"selector": {"matchLabels": labels}, "template": template}
    )
    kubectl.wait("condition=Available", "deployment/moved")
    [before] = kubectl.get("pods", "--selector=app=moved")["items"]
    assert before["spec"]["nodeName"] == old

    # As shipped, it only says what it would evict.
    config = {"apiVersion": "sched.test/v1", "kind": "Descheduler", "strategies": ["node-affinity"]}
    patch = json.dumps({"data": {"config.yaml": json.dumps(config)}})
    kubectl("--namespace=kube-system", "patch", "configmap/schedtest-descheduler", f"--patch={patch}")
    kubectl("label", "node", old, "side-")
    kubectl("label", "node", new, "side=a")
    kubectl("--namespace=kube-system", "rollout", "restart", "deployment/schedtest-descheduler")
    kubectl.wait("delete", f"pod/{before['metadata']['name']}")
    kubectl.wait("condition=Ready", "pods", "--selector=app=moved")
    assert [pod["spec"]["nodeName"] for pod in kubectl.get("pods", "--selector=app=moved")["items"]] == [new]
    about_it = f"--field-selector=involvedObject.name={before['metadata']['name']}"
    events = kubectl.get("events", about_it)["items"]
    assert "Descheduled" in [event["reason"] for event in events]


def test_the_installed_scheduler_is_judged(kubectl, judge, ids_of):
    # A ClusterThrottle would reach the cluster's own pods, so that case is unsupported here.
    tests = [test for test in ids_of("installed", *SCENARIOS) if "[cluster-" not in test]
    report = judge(
        "--schedtest-cluster=existing",
        f"--schedtest-kubeconfig={kubectl.kubeconfig}",
        f"--schedtest-timeout-scale={kubectl.scale}",
        f"--schedtest-target={Path(__file__).with_name('installed.yaml')}",
        *tests,
    )
    assert report.not_passed(tests) == {}, report.output


def test_no_component_was_restarted_or_refused_anything(kubectl):
    for name in COMPONENTS:
        selected = ["--namespace=kube-system", f"--selector=app.kubernetes.io/name={name}"]
        for pod in kubectl.get("pods", *selected)["items"]:
            assert pod["status"]["containerStatuses"][0]["restartCount"] == 0, name
        assert "forbidden" not in kubectl("logs", *selected, "--tail=-1").lower()
