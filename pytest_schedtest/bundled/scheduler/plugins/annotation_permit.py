"""A Permit plugin that lets a test hold pods, through schedtest's `annotation` permit driver."""

import secrets
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from pytest_schedtest.bundled.scheduler.sdk import Handle, Plugin, Pod, State, Wait, Wake
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Key, Obj, annotations_of, dig, key_of, labels_of
from pytest_schedtest.kube.resources import CONFIG_MAPS, NODES, PODS

HOLD = "sched.test/hold"
WAITING = "sched.test/waiting"


class _Arguments(Model):
    timeout_seconds: Annotated[float, Field(gt=0)] = 900


class AnnotationPermit(Plugin):
    """Holds a pod at Permit and annotates it with a token, until the ConfigMap `permit-TOKEN` answers."""

    name = "AnnotationPermit"
    arguments = _Arguments
    args: _Arguments

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._awaited: dict[Key, str] = {}
        """The UIDs of the held pods, by the key of the ConfigMap that will answer."""
        handle.watch(CONFIG_MAPS, self._on_answer, params={"labelSelector": "sched.test/permit=answer"})

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES, self.node_matters)]

    def node_matters(self, _: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Queueing hint: returns whether a node has joined, or its labels or spec have changed."""
        if old is None or new is None:
            return new is not None
        return (labels_of(old), old["spec"]) != (labels_of(new), new["spec"])

    def permit(self, pod: Pod, state: State, node: str) -> Wait | None:
        if annotations_of(pod.obj).get(HOLD) != "true":
            return None
        token = secrets.token_hex(8)
        state[self.name] = pod.namespace, f"permit-{token}"
        self._awaited[state[self.name]] = pod.uid
        self.handle.spawn(self._mark(pod, token), f"mark {pod}")
        return Wait(self.args.timeout_seconds)

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        self._awaited.pop(state.get(self.name, ("", "")), None)

    async def _mark(self, pod: Pod, token: str) -> None:
        patch = {"metadata": {"uid": pod.uid, "annotations": {WAITING: token}}}
        try:
            await self.handle.client.patch(PODS, pod.key, patch)
        except KubeError as error:
            if (pod.namespace, f"permit-{token}") in self._awaited:
                self.handle.reject(pod.uid, self.name, f"can't mark it as waiting: {error}", retry=True)

    def _on_answer(self, _: Obj | None, new: Obj | None) -> None:
        answer = dig(new, "data", "answer")
        uid = self._awaited.pop(key_of(new), None) if new and answer in ("allow", "reject") else None
        if uid and answer == "allow":
            self.handle.allow(uid, self.name)
        elif uid:
            self.handle.reject(uid, self.name, "the answer was no")
