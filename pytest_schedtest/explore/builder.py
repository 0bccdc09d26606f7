"""Collects the objects of a random cluster while the rules generate them."""

from random import Random
from typing import Any, TypeVar

from pytest_schedtest.cluster.agent import SWITCH
from pytest_schedtest.explore.cluster_model import ALIASES, PENDING
from pytest_schedtest.kube.objects import Obj, merge_patch

LABEL_VALUES = ("a", "b")

T = TypeVar("T")


class ClusterBuilder:
    """Collects a random cluster's objects as bodies of `create` steps. `pod` is the pod to keep pending."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.nodes: list[Obj] = [{"node": f"n{n + 1}"} for n in range(random.choice([1, 1, 2, 2, 2, 3]))]
        self.pod: Obj = {"pod": PENDING[0]}
        self.has_second_pod = False
        self.may_resize = False
        self.namespaces: dict[str, Obj] = {}
        self.manifests: list[Obj] = []
        self.missing: list[Obj] = []
        """Objects that don't exist at first, and that a change may create."""
        self.pods: list[Obj] = []
        self.variants: list[str] = []
        """The names of the random choices made for this cluster, so that the planner can prefer new ones."""

    def objects(self) -> list[Obj]:
        """Returns the objects in an order in which they can be created."""
        pending = [self.pod, self.pod | {"pod": PENDING[1]}] if self.has_second_pod else [self.pod]
        return [*self.namespaces.values(), *self.nodes, *self.manifests, *self.pods, *pending]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def variant(self, *names: str) -> str:
        """Picks one of the names, and records the choice."""
        self.variants.append(self.pick(*names))
        return self.variants[-1]

    def some_nodes(self) -> list[Obj]:
        """Returns a random selection of the nodes, which is often all of them and never empty."""
        return [node for node in self.nodes if self.chance(0.8)] or self.nodes[:1]

    def namespace(self) -> str:
        alias = self.pick(*ALIASES)
        if alias not in self.namespaces:
            labels = {"labels": {"team": self.pick(*LABEL_VALUES)}} if self.chance(0.7) else {}
            self.namespaces[alias] = {"namespace": alias, **labels}
        return alias

    def add_bound_pod(self, node: Obj, **keys: Any) -> Obj:
        """Adds a pod on the node. Some of these pods stay terminating when they are deleted."""
        pod = {"pod": f"other{len(self.pods) + 1}", "nodeName": node["node"], **keys}
        if self.chance(0.3):
            finalizer = {"merge": {"metadata": {"finalizers": ["sched.test/keep"]}}}
            pod |= self.pick({"annotations": {SWITCH: "off"}}, finalizer)
        self.pods.append(pod)
        return pod

    def add_gated(self, **keys: Any) -> None:
        """Adds a gated pod first, while there is still room that a scheduler might wrongly reserve for it."""
        self.pods.insert(0, {"pod": f"gated{len(self.pods) + 1}", "gates": ["sched.test/never"], **keys})

    def add_manifest(self, manifest: Obj, *, missing: bool = False) -> None:
        (self.missing if missing else self.manifests).append(manifest)


def merge_into(body: Obj, **keys: Any) -> None:
    body.update(merge_patch(body, keys))
