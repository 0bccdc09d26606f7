"""Applies the access mode ReadWriteOncePod."""

from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.interface import NODE_ADDED, Skip
from pytest_schedtest.bundled.scheduler.plugins.storage import VolumePlugin, is_own_claim
from pytest_schedtest.bundled.scheduler.pods import has_left_node
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Node, Pod, Refusal, State, Wake
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.kube.resources import CLAIMS, PODS


class VolumeRestrictions(VolumePlugin):
    """Refuses every node while another pod uses one of the pod's ReadWriteOncePod claims."""

    name = "VolumeRestrictions"

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(PODS, self.user_left), Wake(CLAIMS, is_own_claim), NODE_ADDED]

    def user_left(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        return has_left_node(old, new) and _uses(old, pod.namespace, pod.claims)

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        claims = self._claims_of(pod)
        exclusive = [name_of(c) for c in claims if "ReadWriteOncePod" in c["spec"].get("accessModes", ())]
        if not exclusive:
            return SKIP
        others = self.handle.cache.with_claims.values()
        state[self.name] = exclusive, sum(_uses(other, pod.namespace, exclusive) for other in others)
        return None

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        exclusive, users = state[self.name]
        users += sum(sign for other, sign in node.supposed if _uses(other, pod.namespace, exclusive))
        if users:
            return Refusal("node(s) can't share a ReadWriteOncePod claim in use", resolvable=True)
        return None


def _uses(pod: Pod, namespace: str, claims: Iterable[str]) -> bool:
    return pod.namespace == namespace and any(claim in pod.claims for claim in claims)
