# ruff: noqa: SLF001
"""The bundled scheduler honours a node's declared features and the CSI drivers that it must have.

API servers before 1.35 drop these fields, so the objects are handed straight to the scheduler's informers.
"""

import asyncio
import itertools

import pytest

from pytest_schedtest.bundled.scheduler.config import SchedulerConfig
from pytest_schedtest.bundled.scheduler.interface import Diagnosis
from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.queue import QueueState
from pytest_schedtest.bundled.scheduler.resolver import resolve_profiles
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.kube.resources import (
    CLAIMS,
    CSI_DRIVERS,
    CSI_NODES,
    NODES,
    PODS,
    STORAGE_CLASSES,
    VOLUMES,
)

CONFIG = SchedulerConfig.model_construct(pod_initial_backoff_seconds=0, pod_max_backoff_seconds=0)
RESTART_ALL = "RestartAllContainersOnContainerExits"
RESTARTS_ALL = {"name": "c", "restartPolicyRules": [{"action": "RestartAllContainers"}]}
MOUNTS = {"name": "c", "volumeMounts": [{"name": "v", "bindMountOptions": ["noexec"]}]}
IN_USER_NAMESPACE = {"hostNetwork": True, "hostUsers": False}
WITH_CLAIM = {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}
DRIVER = "disk.sched.test"


class OneNode:
    """A scheduler with the node n1 and one waiting pod."""

    def __init__(self, spec, **status):
        self.scheduler = Scheduler(CONFIG, resolve_profiles(CONFIG, {}), None, None, Metrics())
        self._informers = {scope[0]: pair[0] for scope, pair in self.scheduler.informers._informers.items()}
        self._versions = itertools.count(1)
        self.set_node(**status)
        self.put(
            PODS, "p", spec={"schedulerName": "default-scheduler", "containers": [{"name": "c"}], **spec}
        )
        self.entry = self.scheduler.queue.entries["p"]

    def put(self, resource, name, metadata=(), **body):
        identity = {"name": name, "uid": name, "resourceVersion": str(next(self._versions))}
        place = {"namespace": "default"} if resource.namespaced else {}
        self._informers[resource]._store({"metadata": identity | place | dict(metadata), **body})

    def set_node(self, **status):
        self.put(NODES, "n1", spec={}, status={"allocatable": {"pods": "10"}, **status})

    def set_driver(self, **spec):
        self.put(CSI_DRIVERS, DRIVER, spec=spec)

    def install(self, *drivers):
        self.put(CSI_NODES, "n1", spec={"drivers": [{"name": name, "nodeID": "n1"} for name in drivers]})

    def add_bound_claim(self):
        self.put(VOLUMES, "disk", spec={"csi": {"driver": DRIVER, "volumeHandle": "disk"}})
        bound = {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        self.put(CLAIMS, "data", bound, spec={"volumeName": "disk"})

    def add_waiting_claim(self):
        self.put(STORAGE_CLASSES, "late", provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer")
        self.put(
            CLAIMS, "data", spec={"storageClassName": "late", "resources": {"requests": {"storage": "1"}}}
        )

    def attempt(self):
        """Returns the node's name, or else the reason for refusing it. A refused pod is parked."""
        assert self.is_awake()
        asyncio.run(self.scheduler.queue.pop())
        answer = self.scheduler.chooser.select(self.entry.profile, self.entry.pod, {})
        if not isinstance(answer, Diagnosis):
            return answer
        asyncio.run(self._park(answer.plugins))
        return answer.nodes["n1"].reason

    def is_awake(self):
        return self.entry.state is QueueState.ACTIVE

    async def _park(self, plugins):
        self.scheduler.queue.refused(self.entry, plugins)


@pytest.mark.parametrize(
    ("spec", "feature"),
    [
        ({"containers": [RESTARTS_ALL]}, RESTART_ALL),
        ({"initContainers": [RESTARTS_ALL]}, RESTART_ALL),
        (IN_USER_NAMESPACE, "UserNamespacesHostNetworkSupport"),
        ({"containers": [MOUNTS]}, "VolumeBindMountOptions"),
        ({"ephemeralContainers": [MOUNTS]}, "VolumeBindMountOptions"),
    ],
)
def test_pod_waits_for_its_feature(spec, feature):
    """Another feature does not wake it, and its own does."""
    world = OneNode(spec)
    assert world.attempt() == f"node(s) didn't declare the feature {feature}"
    world.set_node(declaredFeatures=["Other"])
    assert not world.is_awake()
    world.set_node(declaredFeatures=["Other", feature])
    assert world.attempt() == "n1"


def test_pod_needs_all_its_features():
    world = OneNode({"containers": [RESTARTS_ALL | MOUNTS]}, declaredFeatures=[RESTART_ALL])
    assert world.attempt() == "node(s) didn't declare the feature VolumeBindMountOptions"


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"hostNetwork": True},
        {"hostNetwork": True, "hostUsers": True},
        {"hostUsers": False},
        {"containers": [{"name": "c", "restartPolicyRules": [{"action": "Restart"}]}]},
        {"containers": [{"name": "c", "volumeMounts": [{"name": "v"}]}]},
    ],
)
def test_other_pods_need_no_declaration(spec):
    assert OneNode(spec).attempt() == "n1"


@pytest.mark.parametrize(("kubelet", "fits"), [("v1.34.3", False), ("v1.35.3", True), ("v1.36.0", False)])
def test_feature_that_one_release_has_without_declaring_it(kubelet, fits):
    assert (OneNode(IN_USER_NAMESPACE, nodeInfo={"kubeletVersion": kubelet}).attempt() == "n1") == fits


def test_nominee_is_woken_when_its_node_loses_a_feature():
    """It would otherwise keep its room on a node that can't run it."""
    world = OneNode({"containers": [RESTARTS_ALL]}, declaredFeatures=[RESTART_ALL], allocatable={})
    assert world.attempt() != "n1"
    world.scheduler.cache.nominate(world.entry.pod, "n1")
    assert not world.is_awake()
    world.set_node(allocatable={})
    assert world.is_awake()


@pytest.mark.parametrize("add_claim", [OneNode.add_bound_claim, OneNode.add_waiting_claim])
def test_pod_waits_for_a_required_driver(add_claim):
    """Neither a node with no CSINode nor one with another driver will do."""
    world = OneNode(WITH_CLAIM)
    add_claim(world)
    world.set_driver(preventPodSchedulingIfMissing=True)
    assert world.attempt() == f"node(s) didn't have the CSI driver {DRIVER}"
    world.install("other.sched.test")
    assert world.attempt() == f"node(s) didn't have the CSI driver {DRIVER}"
    world.install("other.sched.test", DRIVER)
    assert world.attempt() == "n1"


def test_pod_is_woken_when_its_driver_is_no_longer_required():
    world = OneNode(WITH_CLAIM)
    world.add_bound_claim()
    world.set_driver(preventPodSchedulingIfMissing=True)
    assert world.attempt() != "n1"
    world.set_driver(preventPodSchedulingIfMissing=False)
    assert world.attempt() == "n1"


@pytest.mark.parametrize("has_csi_driver", [False, True])
def test_driver_is_not_required_by_default(has_csi_driver):
    world = OneNode(WITH_CLAIM)
    world.add_bound_claim()
    world.install("other.sched.test")
    if has_csi_driver:
        world.set_driver()
    assert world.attempt() == "n1"
