"""The `gang` driver: a PodGroup of two, whose other member the harness keeps back."""

import time
from contextlib import suppress
from dataclasses import dataclass

from pytest_schedtest.harness.deadlines import patience
from pytest_schedtest.harness.errors import HarnessError, UnsupportedError
from pytest_schedtest.harness.holding import Driver
from pytest_schedtest.harness.pacing import Pacer
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.steps.shorthands import NodeForm
from pytest_schedtest.harness.templates import HELPER, IMAGE
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import Obj, key_of, labels_of, merge_patch, name_of, uid_of
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.transport.calls import refusal_of
from pytest_schedtest.target.gangs import MEMBER_OF, pod_group

_ONLY = "sched.test/gang"
_SHORTEST_WAIT = 60
_LONGEST_WAIT = 900  # The framework allows no more.


@dataclass
class _Hold:
    seconds: int
    ends: float
    """The scheduler's own timer starts later than this one."""
    uid: str = ""
    """The pod's, from when it is shown to wait."""
    answered: bool = False


class GangDriver(Driver):
    """A wait at Permit leaves no mark. So a pod is held once the scheduler has got past it without a word."""

    where = "at Permit, by the gang driver"

    def __init__(self, run: Run, pacer: Pacer) -> None:
        self._run = run
        self._pacer = pacer
        self._writer = run.writer
        self._holds: dict[str, _Hold] = {}
        self._pods = run.pods

    async def prepare(self, pod: Obj) -> Obj:
        gang, namespace = f"{HELPER}{len(self._holds) + 1}", pod["metadata"]["namespace"]
        seconds = min(max(round(10 * patience(self._run)), _SHORTEST_WAIT), _LONGEST_WAIT)
        await self._writer.create(pod_group(gang, 2, seconds), namespace)
        # A group that is merely short of pods is refused before any node is reserved.
        await self._writer.create(self._member(gang, "decoy", {"schedulerName": "sched.test"}), namespace)
        self._holds[gang] = _Hold(seconds, time.monotonic() + seconds)
        held: Obj = merge_patch(pod, {"metadata": {"labels": {MEMBER_OF: gang}}})
        return held

    async def prove(self, pods: list[Obj]) -> None:
        unproven = [pod for pod in pods if self._hold(pod) and not node_of(pod) and not self.is_held(pod)]
        for pod in unproven:
            calls = self._run.record.pod_calls.get(key_of(pod), ())
            was_refused = any(call.refusal and call.began < self._pacer.window for call in calls)
            if was_refused or self._holds[labels_of(pod)[MEMBER_OF]].answered:
                raise UnsupportedError("the gang driver can't show that a pod is held again after a refusal")
        if unproven:
            await self._pacer.catch_up()
        for pod in unproven:
            if not gates_of(pod):
                self._holds[labels_of(pod)[MEMBER_OF]].uid = uid_of(pod)

    def is_held(self, pod: Obj) -> bool:
        hold = self._hold(pod)
        waits = hold is not None and hold.uid == uid_of(pod) and not hold.answered
        return waits and not node_of(pod) and not refusal_of(pod)

    def check(self) -> None:
        for hold in self._holds.values():
            if time.monotonic() > hold.ends and not hold.answered:
                waiting = (pod for pod in self._pods.values() if self._hold(pod) is hold)
                if any(not node_of(pod) and not name_of(pod).startswith(HELPER) for pod in waiting):
                    raise HarnessError(
                        f"the gang driver holds a pod for at most {hold.seconds}s; answer it sooner, "
                        "or raise --schedtest-timeout-scale"
                    )

    async def answer(self, pod: Obj, *, allow: bool) -> None:
        """The last member comes: with a node of its own, or with none that it fits on."""
        gang, namespace = labels_of(pod)[MEMBER_OF], key_of(pod)[0]
        hold = self._holds[gang]
        hold.answered = True
        spec = {"nodeSelector": {_ONLY: gang}, "tolerations": [{"key": _ONLY, "operator": "Exists"}]}
        node = await self._make_node(gang) if allow else None
        last = await self._writer.create(self._member(gang, "last", spec), namespace)
        await self._writer.wait_seen()

        def is_over() -> bool:
            now = self._pods.get(key_of(last if allow else pod))
            return now is None or bool(node_of(now) or (refusal_of(now) and not allow))

        # A scheduler that does not give up on such a gang at once does so at its time-out.
        await self._run.wait_for(is_over, patience(self._run) + (0 if allow else hold.seconds))
        with suppress(NotFoundError):
            await self._writer.delete(PODS, last, grace=0)
        if node:
            await self._writer.delete(NODES, node)

    def scheduler_stopped(self) -> None:
        for hold in self._holds.values():
            hold.uid = ""

    def _hold(self, pod: Obj) -> _Hold | None:
        return self._holds.get(labels_of(pod).get(MEMBER_OF, ""))

    def _member(self, gang: str, role: str, spec: Obj) -> Obj:
        plain = {"containers": [{"name": "main", "image": IMAGE}], "automountServiceAccountToken": False}
        metadata = {"name": f"{gang}-{role}", "labels": {MEMBER_OF: gang}}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": plain | spec}
        return self._run.templates.apply(pod)

    async def _make_node(self, gang: str) -> Obj:
        form = NodeForm.model_validate({"node": gang, "labels": {_ONLY: gang}, "taints": [{"key": _ONLY}]})
        node = await self._writer.create(form.manifest(self._run.templates.node), "")
        self._pacer.changed()
        await self._pacer.barrier()
        return node
