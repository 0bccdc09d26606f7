"""Checks a pod's PersistentVolumeClaims, and binds those that wait for their first consumer."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from pytest_schedtest.bundled.scheduler.config import Unsupported
from pytest_schedtest.bundled.scheduler.interface import SchedulingError, Skip
from pytest_schedtest.bundled.scheduler.plugins import storage
from pytest_schedtest.bundled.scheduler.plugins import volume_matching as matching
from pytest_schedtest.bundled.scheduler.plugins.storage import VolumePlugin, differs, is_bound
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Handle, Node, Pod, Refusal, State, Wake
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import (
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    name_of,
    uid_of,
    version_of,
)
from pytest_schedtest.kube.resources import CAPACITIES, CLAIMS, CSI_DRIVERS, NODES, PODS, VOLUMES, Resource

SELECTED_NODE = "volume.kubernetes.io/selected-node"


class _Arguments(Model):
    bind_timeout_seconds: Annotated[int, Field(ge=0)] = 600
    shape: Unsupported = None


class VolumeChoice(NamedTuple):
    """The volume chosen for an unbound claim on a node. If `volume` is None, one is to be provisioned."""

    claim: Obj
    volume: Obj | None
    node: str


class VolumeBinding(VolumePlugin):
    """Chooses the volumes of unbound claims together with the node, and waits at PreBind for the claims."""

    name = "VolumeBinding"
    arguments = _Arguments
    args: _Arguments

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._drivers = handle.watch(CSI_DRIVERS)
        self._capacities = handle.watch(CAPACITIES)
        self._reserved: dict[str, list[VolumeChoice]] = {}
        """The volumes chosen for each pod, by UID, until its bind ends. The watch may not show them yet."""

    def wakes_on(self) -> Iterable[Wake]:
        return [
            *storage.STORAGE_WAKES,
            Wake(NODES, self.node_matters),
            Wake(PODS, self.choice_withdrawn),
            Wake(CSI_DRIVERS, differs),
            Wake(CAPACITIES, differs),
        ]

    def node_matters(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        is_relabelled = storage.is_relabelled(pod, old, new)
        return is_relabelled and not any(self._claim_problem(pod, name) for name in pod.claims)

    def choice_withdrawn(self, _: Pod, old: Pod | None, new: Pod | None) -> bool:
        return old is not None and new is None and bool(old.claims)

    def pre_filter(self, pod: Pod, state: State) -> Refusal | Skip | None:
        if not pod.claims:
            return SKIP
        if problem := next(filter(None, (self._claim_problem(pod, name) for name in pod.claims)), None):
            return Refusal(problem)
        claims = list(self._claims_of(pod))
        waiting = sorted((claim for claim in claims if not is_bound(claim)), key=matching.requested_size)
        volumes = [self._volume_of(claim) for claim in claims if is_bound(claim)]
        state[self.name] = volumes, [(claim, *self._options(claim)) for claim in waiting]
        return None

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        if not all(matching.is_reachable(volume, node.obj) for volume in state[self.name][0]):
            return Refusal("node(s) didn't match a volume's node affinity")
        return Refusal("node(s) had no volume for a claim") if self._choose(state, node) is None else None

    def reserve(self, pod: Pod, state: State, node: str) -> None:
        if self.name in state and (choices := self._choose(state, self.handle.cache.nodes[node])):
            self._reserved[pod.uid] = choices

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        self._reserved.pop(pod.uid, None)

    async def pre_bind(self, pod: Pod, state: State, node: str) -> None:
        if choices := self._reserved.get(pod.uid):
            written = [await self._write(choice) for choice in choices]

            def all_bound() -> bool:
                return all([self._is_done(*pair) for pair in zip(choices, written, strict=True)])  # noqa: C419

            if not await self.handle.notifier.until(all_bound, self.args.bind_timeout_seconds):
                raise SchedulingError(f"its claims were not bound within {self.args.bind_timeout_seconds}s")
            del self._reserved[pod.uid]

    def _claim_problem(self, pod: Pod, name: str) -> str:
        """Returns why the claim can't be used on any node, or an empty string."""
        claim = self._claims.get((pod.namespace, name))
        if claim is None or is_terminating(claim) or dig(claim, "status", "phase") == "Lost":
            return f"the claim {name} is missing, lost or being deleted"
        ephemeral = [f"{pod.name}-{v['name']}" for v in pod.spec["volumes"] if "ephemeral" in v]
        owners = [owner["uid"] for owner in claim["metadata"].get("ownerReferences") or ()]
        if name in ephemeral and pod.uid not in owners:
            return f"the claim {name} was not made for this pod"
        if is_bound(claim):
            return "" if self._volume_of(claim) else f"the volume of the claim {name} is missing"
        waits = dig(self._class_of(claim), "volumeBindingMode") == "WaitForFirstConsumer"
        return "" if waits and not claim["spec"].get("volumeName") else f"the claim {name} is not bound yet"

    def _options(self, claim: Obj) -> tuple[list[Obj], str | None, bool]:
        """Returns the claim's candidate volumes, its selected node, and whether provisioning is allowed."""
        others = [choice for choices in self._reserved.values() for choice in choices]
        own = next((choice for choice in others if uid_of(choice.claim) == uid_of(claim)), None)
        if own and own.volume:
            return [own.volume], None, False
        if selected_node := own.node if own else annotations_of(claim).get(SELECTED_NODE):
            return [], selected_node, True
        taken = {name_of(choice.volume) for choice in others if choice.volume}
        free = (volume for volume in self._volumes.values() if name_of(volume) not in taken)
        found = matching.candidates(claim, free)
        return found, None, not any(matching.is_prebound_to(volume, claim) for volume in found)

    def _choose(self, state: State, node: Node) -> list[VolumeChoice] | None:
        choices: list[VolumeChoice] = []
        for claim, volumes, selected_node, may_provision in state[self.name][1]:
            used = [choice.volume for choice in choices]
            volume = next((v for v in volumes if v not in used and matching.is_reachable(v, node.obj)), None)
            if selected_node not in (None, node.name):
                return None
            if not volume and not (may_provision and self._can_provision(claim, node)):
                return None
            choices.append(VolumeChoice(claim, volume, node.name))
        return choices

    def _can_provision(self, claim: Obj, node: Node) -> bool:
        storage_class = self._class_of(claim) or {}
        tracked = dig(self._drivers.get(("", storage_class["provisioner"])), "spec", "storageCapacity")
        return matching.can_provision(storage_class, node.labels) and (
            not tracked or matching.has_capacity(claim, self._capacities.values(), node.labels)
        )

    async def _write(self, choice: VolumeChoice) -> int:
        """Sets the volume's claimRef or the claim's selected node. Returns the new resourceVersion."""
        claim, volume = choice.claim, choice.volume
        if volume is None:
            return await self._patch(CLAIMS, claim, {SELECTED_NODE: choice.node}, {})
        volume = self._volumes.get(key_of(volume), volume)
        if matching.is_prebound_to(volume, claim) and volume["spec"]["claimRef"].get("uid"):
            return version_of(volume)
        if volume["spec"].get("claimRef") and not matching.is_prebound_to(volume, claim):
            raise SchedulingError(f"another claim took the volume {name_of(volume)}")
        namespace, name = key_of(claim)
        reference = {"apiVersion": "v1", "kind": CLAIMS.kind, "namespace": namespace, "name": name}
        ours = {} if volume["spec"].get("claimRef") else {"pv.kubernetes.io/bound-by-controller": "yes"}
        return await self._patch(VOLUMES, volume, ours, {"claimRef": reference | {"uid": uid_of(claim)}})

    async def _patch(self, resource: Resource, obj: Obj, annotations: Obj, spec: Obj) -> int:
        if not spec and annotations.items() <= annotations_of(obj).items():
            return version_of(obj)
        metadata = {"resourceVersion": obj["metadata"]["resourceVersion"], "annotations": annotations}
        patch = {"metadata": metadata, "spec": spec}
        return version_of(await self.handle.client.patch(resource, key_of(obj), patch))

    def _is_done(self, choice: VolumeChoice, written: int) -> bool:
        """Returns whether the claim is bound. Raises SchedulingError if it can't be bound as chosen."""
        claim, node = self._claims.get(key_of(choice.claim)), self.handle.cache.nodes.get(choice.node)
        if claim is None or uid_of(claim) != uid_of(choice.claim) or node is None:
            raise SchedulingError(f"the claim {name_of(choice.claim)} or the node {choice.node} was deleted")
        if is_bound(claim) and (volume := self._volume_of(claim)):
            if not matching.is_reachable(volume, node.obj):
                raise SchedulingError(f"the claim {name_of(claim)} got a volume that {node.name} can't reach")
            return True
        if choice.volume:
            now = self._volumes.get(key_of(choice.volume))
            withdrawn = now is None or (
                version_of(now) >= written and not matching.is_prebound_to(now, claim)
            )
        else:
            withdrawn = version_of(claim) >= written and annotations_of(claim).get(SELECTED_NODE) != node.name
        if withdrawn and not is_bound(claim):
            raise SchedulingError(f"no volume could be had for the claim {name_of(claim)} on {node.name}")
        return False
