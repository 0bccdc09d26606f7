"""The `annotation` driver, for a scheduler with a Permit plugin that follows this protocol.

The plugin makes a pod annotated `sched.test/hold: "true"` wait, and annotates it `sched.test/waiting` with a
token that is new for each wait. The answer is a ConfigMap beside the pod, so that it is not itself a change
to the pod: it is named `permit-TOKEN`, is labelled `sched.test/permit: answer`, and holds `answer: allow`
or `answer: reject`.
"""

from dataclasses import dataclass, field

from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.harness.permit.base import PermitDriver
from pytest_schedtest.kube.objects import Obj, annotations_of, key_of, merge_patch
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import CONFIG_MAPS

_HOLD = "sched.test/hold"
_WAITING = "sched.test/waiting"


@dataclass(eq=False)
class AnnotationDriver(PermitDriver):
    """Holds pods at Permit with an annotation, and allows or rejects them with a ConfigMap."""

    location = "at Permit"
    _ended_waits: set[str | None] = field(default_factory=lambda: {None})

    async def prepare(self, pod: Obj) -> Obj:
        held: Obj = merge_patch(pod, {"metadata": {"annotations": {_HOLD: "true"}}})
        return held

    def is_held(self, pod: Obj) -> bool:
        return not node_of(pod) and annotations_of(pod).get(_WAITING) not in self._ended_waits

    async def answer(self, pod: Obj, *, allow: bool) -> None:
        token = annotations_of(pod)[_WAITING]
        self._ended_waits.add(token)
        answer = new_manifest(CONFIG_MAPS, f"permit-{token}", data={"answer": "allow" if allow else "reject"})
        answer["metadata"]["labels"] = {"sched.test/permit": "answer"}
        await self.state.writer.create(answer, key_of(pod)[0])

    def note_scheduler_stopped(self) -> None:
        self._ended_waits |= {annotations_of(pod).get(_WAITING) for pod in self.state.pods.values()}
