# ruff: noqa: SLF001
"""The bundled scheduler's hints lose no wake-up, and its cached results never go stale.

Changes are handed straight to its informers. Nothing here makes a request.
"""

import asyncio
import copy
import itertools
import random

import pytest
from generated_clusters import APPS, RandomCluster

from pytest_schedtest.bundled.scheduler.config import SchedulerConfig
from pytest_schedtest.bundled.scheduler.interface import Diagnosis
from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.scheduler.plugins.fit import NodeResourcesFit
from pytest_schedtest.bundled.scheduler.plugins.spread import PodTopologySpread
from pytest_schedtest.bundled.scheduler.queue import QueueState
from pytest_schedtest.bundled.scheduler.resolver import resolve_profiles
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.kube.objects import key_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS

CONFIG = SchedulerConfig.model_construct(pod_initial_backoff_seconds=0, pod_max_backoff_seconds=0)
PROFILES = resolve_profiles(CONFIG, {})


class RandomScheduler:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.cluster = RandomCluster(seed)
        self.scheduler = Scheduler(CONFIG, PROFILES, None, None, Metrics())
        self.profile = self.scheduler.profiles["default-scheduler"]
        self.informers = {scope[0]: pair[0] for scope, pair in self.scheduler.informers._informers.items()}
        self._versions = itertools.count(1)
        for resource, objects in (
            (NAMESPACES, self.cluster.namespaces),
            (NODES, self.cluster.nodes),
            (PODS, self.cluster.occupants + self.cluster.waiting),
        ):
            for obj in objects:
                self.put(resource, obj)

    def put(self, resource, obj):
        version = str(next(self._versions))
        obj["metadata"] = {"uid": version, **obj["metadata"], "resourceVersion": version}
        if resource == PODS:
            obj["spec"] = {
                "schedulerName": "default-scheduler",
                "priority": self.random.choice([0, 0, 1]),
                **obj["spec"],
            }
        self.informers[resource]._store(obj)

    def change(self):
        """One object is added, deleted or altered in one way."""
        pick = self.random.choice
        resource = pick([NODES, NODES, PODS, PODS, PODS, NAMESPACES])
        informer = self.informers[resource]
        name = f"new-{next(self._versions)}"
        fresh = self.cluster.node(name) if resource == NODES else self.cluster.occupant(name)
        if resource != NAMESPACES and (not informer.objects or self.random.random() < 0.15):
            return self.put(resource, fresh)
        obj = copy.deepcopy(pick(list(informer.objects.values())))
        metadata = obj["metadata"]
        match resource.kind, self.random.randrange(4):
            case "Namespace", _:
                metadata["labels"]["team"] = pick(
                    [space["metadata"]["name"] for space in self.cluster.namespaces]
                )
            case _, 0:
                return informer._handler(informer.objects.pop(key_of(obj)), None)
            case "Node", 1:
                metadata["labels"] = fresh["metadata"]["labels"]
            case "Node", way:
                obj[("spec", "status")[way - 2]] = fresh[("spec", "status")[way - 2]]
            case "Pod", 1:
                metadata["labels"] = {"app": pick(APPS)}
            case "Pod", 2:
                obj["spec"]["tolerations"] = fresh["spec"].get("tolerations")
            case "Pod", 3:
                metadata["deletionTimestamp"] = "2030-01-01T00:00:00Z"
        return self.put(resource, obj)

    def judge(self, pod, selector):
        """None if the pod fits, or could preempt; otherwise the plugins that refuse it."""
        state = {}
        answer = selector.select(self.profile, pod, state)
        if not isinstance(answer, Diagnosis):
            return None
        nodes = [
            self.scheduler.cache.nodes[name] for name, refusal in answer.nodes.items() if refusal.resolvable
        ]
        return (
            None
            if self.profile.plugins["DefaultPreemption"]._search(pod, state, nodes, answer)
            else answer.plugins
        )

    async def park(self):
        """Try each active pod. One that fits is nominated or dropped, so that the rest can be asked again."""
        queue = self.scheduler.queue
        while queue.sizes[QueueState.ACTIVE]:
            entry = await queue.pop()
            refused_by = self.judge(entry.pod, self.scheduler.chooser)
            assert (refused_by is None) == (self.judge(entry.pod, NodeChooser(self.scheduler.cache)) is None)
            if refused_by is not None:
                queue.refused(entry, refused_by)
            elif self.scheduler.cache.nodes and self.random.random() < 0.2:
                self.scheduler.cache.nominate(entry.pod, self.random.choice(list(self.scheduler.cache.nodes)))


async def explore(seed):
    """How many pods were freed by a change."""
    world, freed = RandomScheduler(seed), 0
    for step in range(25):
        await world.park()
        parked = [
            entry
            for entry in world.scheduler.queue.entries.values()
            if entry.state is QueueState.UNSCHEDULABLE
        ]
        world.change()
        for entry in parked:
            if (
                entry.state is not QueueState.GONE
                and world.judge(entry.pod, NodeChooser(world.scheduler.cache)) is None
            ):
                assert entry.state is QueueState.ACTIVE, (
                    f"seed {seed}, change {step}: {entry.pod} {entry.refused_by}"
                )
                freed += 1
    return freed


def test_a_pod_that_comes_to_fit_is_woken(caplog):
    """Over random changes to nodes, pods and namespaces. No hint or handler raises."""
    assert sum(asyncio.run(explore(seed)) for seed in range(100)) > 100
    assert caplog.records == []


def test_a_missing_hint_is_noticed(monkeypatch):
    """A wrong hint makes the test above fail."""
    monkeypatch.setattr(PodTopologySpread, "node_matters", lambda *_: False)
    with pytest.raises(AssertionError, match="PodTopologySpread"):
        sum(asyncio.run(explore(seed)) for seed in range(100))


def test_a_bind_is_not_shown_to_pods_that_lack_room(monkeypatch):
    """Otherwise each bind would cost time for every such pod in the cluster."""
    asked = []
    monkeypatch.setattr(NodeResourcesFit, "frees_room", lambda _, __, old, new: asked.append((old, new)))

    async def place_and_remove():
        world = RandomScheduler(0)
        world.scheduler.queue.refused(await world.scheduler.queue.pop(), {"NodeResourcesFit"})
        occupant = world.cluster.occupant("extra")
        world.put(PODS, occupant)
        assert asked == []
        world.informers[PODS]._handler(occupant, None)
        assert [(old.name, new) for old, new in asked] == [("occupant-extra", None)]

    asyncio.run(place_and_remove())
