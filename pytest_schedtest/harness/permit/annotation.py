"""The `annotation` driver, for a scheduler with a Permit plugin that follows this protocol.

The plugin makes a pod annotated `sched.test/hold: "true"` wait, and annotates it `sched.test/waiting` with a
token that is new for each wait. The answer is a ConfigMap beside the pod, so that it is not itself a change
to the pod: it is named `permit-TOKEN`, is labelled `sched.test/permit: answer`, and holds `answer: allow`
or `answer: reject`.
"""

from pytest_schedtest.harness.holding import Driver
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.objects import Obj, annotations_of, key_of, merge_patch
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS

_HOLD = "sched.test/hold"
_WAITING = "sched.test/waiting"


class AnnotationDriver(Driver):
    """A pod is held while it has a token that has had no answer."""

    where = "at Permit"

    def __init__(self, site: Site, writer: Writer) -> None:
        self._site = site
        self._writer = writer
        self._spent: set[str | None] = {None}

    async def prepare(self, pod: Obj) -> Obj:
        held: Obj = merge_patch(pod, {"metadata": {"annotations": {_HOLD: "true"}}})
        return held

    def is_held(self, pod: Obj) -> bool:
        return not node_of(pod) and annotations_of(pod).get(_WAITING) not in self._spent

    async def answer(self, pod: Obj, *, allow: bool) -> None:
        token = annotations_of(pod)[_WAITING]
        self._spent.add(token)
        answer = {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": f"permit-{token}", "labels": {"sched.test/permit": "answer"}},
            "data": {"answer": "allow" if allow else "reject"},
        }
        await self._writer.create(answer, key_of(pod)[0])

    def scheduler_stopped(self) -> None:
        self._spent |= {annotations_of(pod).get(_WAITING) for pod in self._site.mirror.objects(PODS).values()}
