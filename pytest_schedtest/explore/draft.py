"""A cluster while it is being made up."""

from random import Random
from typing import Any, TypeVar

from pytest_schedtest.cluster.agent import SWITCH
from pytest_schedtest.kube.objects import Obj, merge_patch

WAITING = ("p", "q")
"""The pod that a case is about, and the twin that it may have."""
VALUES = ("a", "b")
"""Of every label."""
ALIASES = ("red", "blue")

T = TypeVar("T")


class Draft:
    """Objects are the bodies of `create` steps. `pod` is the one that is to wait."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.nodes: list[Obj] = [{"node": f"n{n + 1}"} for n in range(random.choice([1, 1, 2, 2, 2, 3]))]
        self.pod: Obj = {"pod": WAITING[0]}
        self.namespaces: dict[str, Obj] = {}
        self.manifests: list[Obj] = []
        self.withheld: list[Obj] = []
        """Objects that a change may create."""
        self.pods: list[Obj] = []
        self.flavour: list[str] = []
        """Words for the choices that were made, so that the search can seek out new ones."""

    def things(self) -> list[Obj]:
        """In an order in which they can be created."""
        return [*self.namespaces.values(), *self.nodes, *self.manifests, *self.pods, self.pod]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def variant(self, *names: str) -> str:
        self.flavour.append(self.pick(*names))
        return self.flavour[-1]

    def most_nodes(self) -> list[Obj]:
        """Often all, and never none."""
        return [node for node in self.nodes if self.chance(0.8)] or self.nodes[:1]

    def namespace(self) -> str:
        alias = self.pick(*ALIASES)
        if alias not in self.namespaces:
            labels = {"labels": {"team": self.pick(*VALUES)}} if self.chance(0.7) else {}
            self.namespaces[alias] = {"namespace": alias, **labels}
        return alias

    def place(self, node: Obj, **keys: Any) -> Obj:
        """Some linger when they are deleted."""
        pod = {"pod": f"other{len(self.pods) + 1}", "nodeName": node["node"], **keys}
        if self.chance(0.3):
            pod |= self.pick(
                {"annotations": {SWITCH: "off"}}, {"merge": {"metadata": {"finalizers": ["sched.test/keep"]}}}
            )
        self.pods.append(pod)
        return pod

    def add_gated(self, **keys: Any) -> None:
        """It comes first, while there is still room that a scheduler might set aside for it."""
        self.pods.insert(0, {"pod": f"gated{len(self.pods) + 1}", "gates": ["sched.test/never"], **keys})

    def offer(self, manifest: Obj, *, withheld: bool = False) -> None:
        (self.withheld if withheld else self.manifests).append(manifest)


def add(thing: Obj, **keys: Any) -> None:
    thing.update(merge_patch(thing, keys))
