"""Binds the pods of a PodGroup together, or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from pytest_schedtest.bundled.scheduler.plugins.batch.gang_plan import GangPlan, plan_gang
from pytest_schedtest.bundled.scheduler.sdk import (
    NODES,
    PODS,
    UNFINISHED,
    Arguments,
    Diagnosis,
    Handle,
    Key,
    Obj,
    Plugin,
    Pod,
    Preemptor,
    Refusal,
    Resource,
    State,
    Wait,
    Wake,
    frees_resources,
    node_changed,
    spec_changed,
)

POD_GROUPS = Resource("scheduling.x-k8s.io", "v1alpha1", "podgroups", "PodGroup", namespaced=True)
MEMBER_OF = "scheduling.x-k8s.io/pod-group"

_BINDING = "Coscheduling/binding"


class _Arguments(Arguments):
    permit_waiting_time_seconds: Annotated[float, Field(gt=0)] = 60


@dataclass(eq=False)
class Gang:
    """The pods that name one PodGroup. The sets hold UIDs."""

    key: Key
    members: dict[str, Pod] = field(default_factory=dict)
    """The pods that are neither finished nor terminating, by UID."""
    planned: set[str] = field(default_factory=set)
    """The members that a plan has nominated to a node with room, and that have not reached Permit."""
    waiting: set[str] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)
    """The members that have been rejected at Permit, and are about to give up their nodes."""
    failed: tuple[int, GangPlan] | None = None
    """The last plan that failed, with the count of changes. It spares each member the same search."""


def gang_key(pod: Pod) -> Key | None:
    name = pod.labels.get(MEMBER_OF)
    return (pod.namespace, name) if name else None


class Coscheduling(Plugin):
    """Plans a whole gang in a trial, nominates its members, and holds each at Permit until enough are there.

    So a gang that does not fit reserves nothing and preempts nothing.
    """

    name = "Coscheduling"
    arguments = _Arguments
    args: _Arguments

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self.gangs: dict[Key, Gang] = {}
        self._preemptor = Preemptor(handle, self.name)
        self._groups = handle.watch(POD_GROUPS, self._on_group)
        handle.watch(PODS, self._on_pod, params=UNFINISHED)
        handle.watch(NODES, self._on_node)

    def wakes_on(self) -> Iterable[Wake]:
        """Returns queueing hints for room. The watches requeue members when their gang changes."""
        return [Wake(NODES, when=node_changed), Wake(PODS, _is_outsider, when=frees_resources)]

    def protects(self, victim: Pod, pod: Pod) -> bool:
        return gang_key(pod) is not None and gang_key(pod) == gang_key(victim)

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        gang = self._gang_of(pod)
        if gang is None or self.handle.current_trial:
            return None
        if gang.rejected:
            self.handle.wake(pod.uid)
            return Refusal(f"the members of the PodGroup {gang.key[1]} are giving up their nodes")
        if refusal := self._check_quorum(gang):
            self._give_up(gang)
            return refusal
        if self._lacking(gang) <= 0 or (pod.uid in gang.planned and self._fits(pod)):
            return None
        plan = state[self.name] = self._plan(gang, pod)
        if plan.obstacle:
            if gang.waiting:  # The gang may fit once these have given up their nodes.
                self.handle.wake(pod.uid)
            self._give_up(gang)
            return Refusal(f"the PodGroup {gang.key[1]} does not fit: {plan.obstacle}")
        self._carry_out(gang, plan, pod)
        return (
            None
            if pod.uid in gang.planned
            else Refusal(f"room is being found for the PodGroup {gang.key[1]}")
        )

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str | None:
        plan: GangPlan = state.get(self.name) or GangPlan()
        diagnosis.plugins |= plan.plugins
        return next((member.node for member in plan.placed if member.uid == pod.uid), None)

    def permit(self, pod: Pod, state: State, node: str) -> Wait | None:
        gang = self._gang_of(pod)
        if gang is None:
            return None
        gang.planned.discard(pod.uid)
        if self._allow_if_complete(gang):
            return None
        gang.waiting.add(pod.uid)
        return Wait(self._spec(gang).get("scheduleTimeoutSeconds") or self.args.permit_waiting_time_seconds)

    async def pre_bind(self, pod: Pod, state: State, node: str) -> None:
        state[_BINDING] = True

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        gang = self._gang_of(pod)
        if gang is None:
            return
        if pod.uid in gang.rejected:
            gang.rejected.discard(pod.uid)
        elif _BINDING in state:  # The others are bound by now, so this member keeps its room.
            self.handle.cache.nominate(pod, node)
        else:
            self._give_up(gang)

    def _gang_of(self, pod: Pod) -> Gang | None:
        key = gang_key(pod)
        return self.gangs.get(key) if key else None

    def _spec(self, gang: Gang) -> Obj:
        return self._groups.get(gang.key, {}).get("spec") or {}

    def _size(self, gang: Gang) -> int:
        return int(self._spec(gang).get("minMember") or 0)

    def _lacking(self, gang: Gang) -> int:
        """Returns how many more members must have a node."""
        return self._size(gang) - len(gang.members.keys() & self.handle.cache.pods.keys())

    def _check_quorum(self, gang: Gang) -> Refusal | None:
        if gang.key not in self._groups:
            return Refusal(f"the PodGroup {gang.key[1]} does not exist")
        ready = sum(not member.spec.get("schedulingGates") for member in gang.members.values())
        if ready < self._size(gang):
            return Refusal(f"the PodGroup {gang.key[1]} has {ready} of its {self._size(gang)} members")
        return None

    def _fits(self, pod: Pod) -> bool:
        with self.handle.trial([pod]) as trial:
            return trial.place(pod) is None

    def _plan(self, gang: Gang, pod: Pod) -> GangPlan:
        if gang.failed and gang.failed[0] == self.handle.count_changes():
            return gang.failed[1]
        waiting = [
            member
            for member in gang.members.values()
            if member.uid not in self.handle.cache.pods
            and member.spec["schedulerName"] == pod.spec["schedulerName"]
            and not member.spec.get("schedulingGates")
        ]
        # If the gang needs members of other schedulers, all of ours take a node and wait for them.
        plan = plan_gang(self.handle, waiting, min(self._lacking(gang), len(waiting)))
        gang.failed = (self.handle.count_changes(), plan) if plan.obstacle else None
        return plan

    def _carry_out(self, gang: Gang, plan: GangPlan, pod: Pod) -> None:
        """Keeps each member's room by a nomination. They go ahead only when no victim is left to wait for."""
        cache, nodes = self.handle.cache, {member.uid: member.node for member in plan.placed}
        gang.planned = set() if plan.victims else set(nodes)
        for member in gang.members.values():
            nominee = cache.nominees.get(member.uid)
            if (nominee.node if nominee else "") != nodes.get(member.uid, ""):
                cache.nominate(member, nodes.get(member.uid, ""))
        for member in plan.placed:
            if member.uid in plan.victims:
                self._preemptor.make_room(member, member.node, plan.victims[member.uid])
        for uid in gang.planned - {pod.uid}:
            self.handle.wake(uid)

    def _allow_if_complete(self, gang: Gang) -> bool:
        if self._lacking(gang) > 0 or gang.key not in self._groups:
            return False
        while gang.waiting:
            self.handle.allow(gang.waiting.pop(), self.name)
        return True

    def _give_up(self, gang: Gang) -> None:
        """Frees all the room that is kept for members which have not been allowed."""
        gang.planned.clear()
        for uid in gang.members.keys() & self.handle.cache.nominees.keys():
            self.handle.cache.nominate(gang.members[uid], "")
        while gang.waiting:
            uid = gang.waiting.pop()
            if self.handle.reject(uid, self.name, f"the PodGroup {gang.key[1]} can't be completed"):
                gang.rejected.add(uid)

    def _reconsider(self, gang: Gang) -> None:
        """Acts on a change to a gang's members or to its PodGroup."""
        gang.failed = None
        if self._check_quorum(gang):
            self._give_up(gang)
            return
        self._allow_if_complete(gang)
        for uid in gang.members.keys() - self.handle.cache.pods.keys():
            self.handle.wake(uid)

    def _on_group(self, old: Obj | None, new: Obj | None) -> None:
        metadata = (new or old or {})["metadata"]
        gang = self.gangs.get((metadata["namespace"], metadata["name"]))
        if gang and spec_changed(old, new):
            self._reconsider(gang)

    def _on_pod(self, old: Obj | None, new: Obj | None) -> None:
        before, now = _as_member(old), _as_member(new)
        if before and not (now and gang_key(now) == gang_key(before)):
            self._leave(before)
            before = None
        if now and (key := gang_key(now)):
            gang = self.gangs.setdefault(key, Gang(key))
            gang.members[now.uid] = now
            if before is None or (before.spec, before.labels) != (now.spec, now.labels):
                self._reconsider(gang)

    def _leave(self, member: Pod) -> None:
        if gang := self._gang_of(member):
            if gang.planned or gang.waiting:
                self._give_up(gang)
            del gang.members[member.uid]
            gang.rejected.discard(member.uid)
            self._reconsider(gang)
            if not gang.members:
                del self.gangs[gang.key]

    def _on_node(self, old: Obj | None, new: Obj | None) -> None:
        if old and not new:
            pods, name = self.handle.cache.pods, old["metadata"]["name"]
            for gang in self.gangs.values():
                if any(pods[uid].node == name for uid in gang.waiting & pods.keys()):
                    self._give_up(gang)
                    self._reconsider(gang)


def _as_member(obj: Obj | None) -> Pod | None:
    if obj is None or MEMBER_OF not in (obj["metadata"].get("labels") or ()):
        return None
    pod = Pod(obj)
    return pod if gang_key(pod) and not pod.terminating else None


def _is_outsider(pod: Pod, old: Pod, _: Pod | None) -> bool:
    """Queueing hint: the room that a gang gives up must not wake that gang, or it would never rest."""
    return gang_key(old) != gang_key(pod) or bool(old.spec.get("nodeName"))
