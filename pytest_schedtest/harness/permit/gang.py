"""The `gang` permit driver: a pod waits at Permit because its PodGroup of two lacks the other member."""

import time
from dataclasses import dataclass, field

from pytest_schedtest.harness.model.errors import HarnessError, UnsupportedError
from pytest_schedtest.harness.model.shorthands import NodeForm
from pytest_schedtest.harness.model.templates import GANG_DRIVER_PREFIX, plain_pod
from pytest_schedtest.harness.permit.base import PermitDriver
from pytest_schedtest.harness.sync.synchronizer import Progress
from pytest_schedtest.kube.objects import Obj, key_of, labels_of, merge_patch, name_of, uid_of
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.transport.calls import refusal_of
from pytest_schedtest.target.batch_steps import MEMBER_OF, pod_group

_OWN_NODE = "sched.test/gang"
_SHORTEST_WAIT = 60
_LONGEST_WAIT = 900  # The scheduling framework allows no more.


@dataclass
class _Hold:
    seconds: int
    ends: float
    """The earliest time, on the monotonic clock, at which the scheduler's Permit wait can time out."""
    uid: str = ""
    """The pod's UID, set once the pod is known to wait at Permit."""
    answered: bool = False


@dataclass(eq=False)
class GangDriver(PermitDriver):
    """Holds a pod at Permit in an incomplete PodGroup. It counts as held if neither bound nor refused."""

    location = "at Permit, by the gang driver"
    _holds: dict[str, _Hold] = field(default_factory=dict)

    async def prepare(self, pod: Obj) -> Obj:
        gang, namespace = f"{GANG_DRIVER_PREFIX}{len(self._holds) + 1}", pod["metadata"]["namespace"]
        seconds = min(max(round(10 * self.waiter.deadlines.answer_seconds()), _SHORTEST_WAIT), _LONGEST_WAIT)
        await self.state.writer.create(pod_group(gang, 2, seconds), namespace)
        # A group that has too few pods is refused before any node is reserved, so a decoy fills it up.
        await self._create_member(gang, "decoy", namespace, {"schedulerName": "sched.test"})
        self._holds[gang] = _Hold(seconds, time.monotonic() + seconds)
        held: Obj = merge_patch(pod, {"metadata": {"labels": {MEMBER_OF: gang}}})
        return held

    async def confirm_holds(self, pods: list[Obj]) -> None:
        unconfirmed = [
            (pod, hold)
            for pod in pods
            if (hold := self._hold(pod)) and not (node_of(pod) or self.is_held(pod))
        ]
        for pod, hold in unconfirmed:
            calls = self.state.log.pod_writes.get(key_of(pod), ())
            if hold.answered or any(call.refusal and call.began < self.sync.window_start for call in calls):
                raise UnsupportedError("the gang driver can't show that a pod is held again after a refusal")
        if unconfirmed:
            await self.sync.catch_up()
        for pod, hold in unconfirmed:
            if not gates_of(pod):
                hold.uid = uid_of(pod)

    def is_held(self, pod: Obj) -> bool:
        hold = self._hold(pod)
        waits = hold is not None and hold.uid == uid_of(pod) and not hold.answered
        return waits and not node_of(pod) and not refusal_of(pod)

    def check(self) -> None:
        for hold in self._holds.values():
            if time.monotonic() > hold.ends and not hold.answered:
                waiting = (pod for pod in self.state.pods.values() if self._hold(pod) is hold)
                if any(
                    not node_of(pod) and not name_of(pod).startswith(GANG_DRIVER_PREFIX) for pod in waiting
                ):
                    raise HarnessError(
                        f"the gang driver holds a pod for at most {hold.seconds}s; answer it sooner, "
                        "or raise --schedtest-timeout-scale"
                    )

    async def answer(self, pod: Obj, *, allow: bool) -> None:
        """Allows or rejects a held pod by creating its gang's last member, with a node only to allow it."""
        writer, gang = self.state.writer, labels_of(pod)[MEMBER_OF]
        hold = self._holds[gang]
        hold.answered = True
        spec = {"nodeSelector": {_OWN_NODE: gang}, "tolerations": [{"key": _OWN_NODE, "operator": "Exists"}]}
        node = await self._create_node(gang) if allow else None
        last = await self._create_member(gang, "last", key_of(pod)[0], spec)
        await writer.wait_until_cached()

        def is_over() -> bool:
            now = self.state.pods.get(key_of(last if allow else pod))
            return now is None or bool(node_of(now) or (refusal_of(now) and not allow))

        # A scheduler that does not give up on such a gang at once does so at its time-out.
        await self.waiter.within(
            self.waiter.deadlines.answer_seconds() + (0 if allow else hold.seconds), is_over
        )
        await writer.delete(PODS, last, grace=0)
        if node:
            await writer.delete(NODES, node)

    def note_scheduler_stopped(self) -> None:
        for hold in self._holds.values():
            hold.uid = ""

    def _hold(self, pod: Obj) -> _Hold | None:
        return self._holds.get(labels_of(pod).get(MEMBER_OF, ""))

    async def _create_member(self, gang: str, role: str, namespace: str, spec: Obj) -> Obj:
        pod = plain_pod(f"{gang}-{role}", spec)
        pod["metadata"]["labels"] = {MEMBER_OF: gang}
        return await self.state.writer.create(self.state.templates.apply(pod), namespace)

    async def _create_node(self, gang: str) -> Obj:
        keys = {"node": gang, "labels": {_OWN_NODE: gang}, "taints": [{"key": _OWN_NODE}]}
        node = await self.state.writer.create(
            NodeForm.model_validate(keys).manifest(self.state.templates.node)
        )
        self.sync.note_change()
        await self.sync.wait(Progress.SEEN)
        return node
