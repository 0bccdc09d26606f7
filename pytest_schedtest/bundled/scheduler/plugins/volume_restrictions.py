"""Claims that only one pod may use."""

from collections.abc import Iterable
from typing import Any

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Plugin, Refusal, Skip, State, Wake
from pytest_schedtest.bundled.scheduler.plugins.storage import Storage, is_own_claim
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.resources import CLAIMS, NODES, PODS


class VolumeRestrictions(Plugin):
    """A ReadWriteOncePod claim in use keeps a pod off every node, until its user is gone."""

    name = "VolumeRestrictions"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._storage = Storage(handle)

    def wakes_on(self) -> Iterable[Wake]:
        return [
            Wake(PODS, self.user_left),
            Wake(CLAIMS, is_own_claim),
            Wake(NODES, lambda _, old, __: old is None),
        ]

    def user_left(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        return (
            old is not None
            and (new is None or new.node != old.node)
            and _uses(old, pod.namespace, pod.claims)
        )

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        claims = self._storage.claims_of(pod)
        sole = [
            c["metadata"]["name"] for c in claims if "ReadWriteOncePod" in c["spec"].get("accessModes", ())
        ]
        if not sole:
            return SKIP
        users = sum(_uses(other, pod.namespace, sole) for other in self.handle.cache.with_claims.values())
        state[self.name] = sole, users
        return None

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        sole, users = state[self.name]
        users += sum(sign for other, sign in node.supposed if _uses(other, pod.namespace, sole))
        return (
            Refusal("node(s) can't share a ReadWriteOncePod claim in use", resolvable=True) if users else None
        )


def _uses(pod: Pod, namespace: str, claims: Iterable[str]) -> bool:
    return pod.namespace == namespace and any(claim in pod.claims for claim in claims)
