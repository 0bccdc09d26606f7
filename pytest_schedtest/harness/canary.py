"""A pod that fits nowhere. A scheduler's answer to it shows that it has dealt with what came before."""

import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.templates import IMAGE, Templates
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import Obj, key_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import EVENTS, PODS
from pytest_schedtest.proxy.transport.calls import refusal_of

Wait = Callable[[Callable[[], bool]], Awaitable[bool]]

_LOWEST_PRIORITY = -(2**31)
_NOTHING = {"sched.test/canary": "1"}
_TIDY_EVERY = 500


class Canary:
    """Two rules keep it off every node, so that a scheduler with one defect still refuses it."""

    def __init__(self, site: Site) -> None:
        self.namespace = f"{site.new_name()}-canary"  # The last target's may still be terminating.
        self.sent = 0
        self.answerers: set[str] = set()
        """The components that have answered a canary or a trial bind."""
        self.last_answer = 0.0
        self._site = site
        self._round_trips = deque([0.0], maxlen=2)

    @property
    def slowest(self) -> float:
        """Seconds that the slower of the last two took to be answered."""
        return max(self._round_trips)

    async def install(self, writer: Writer) -> None:
        metadata = {"name": self.namespace}
        await writer.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}, "")
        lowest = {"value": _LOWEST_PRIORITY, "preemptionPolicy": "Never", "metadata": metadata}
        await writer.create({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", **lowest}, "")

    def pod(self, name: str, spec: Obj) -> Obj:
        """A pod of the lowest priority, which preempts nothing."""
        plain = {
            "containers": [{"name": "main", "image": IMAGE}],
            "priorityClassName": self.namespace,
            "automountServiceAccountToken": False,
        }
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": plain | spec}

    async def note_answer(self) -> None:
        """Remember when a pod of this namespace was answered, and by which component."""
        self.last_answer, proxy = time.monotonic(), self._site.proxy

        def deciders() -> set[str]:
            return {caller.name for caller in proxy.callers() if self.namespace in caller.decided_in}

        if proxy.callers() and not self.answerers:  # The mirror can show a write before the proxy's reply.
            await self._site.notifier.until(deciders, self._site.scale)
        self.answerers |= deciders()

    async def ask(self, templates: Templates, wait: Wait) -> bool:
        """Whether the scheduler answered before `wait` gave up."""
        self.sent += 1
        container = {"name": "main", "image": IMAGE, "resources": {"requests": _NOTHING, "limits": _NOTHING}}
        spec = {"containers": [container], "nodeSelector": _NOTHING, "tolerations": [{"operator": "Exists"}]}
        manifest = self.pod(f"canary-{self.sent}", spec)
        writer, began = Writer(self._site), time.monotonic()
        pod = await writer.create(templates.apply(manifest), self.namespace)
        pods, key = self._site.mirror.objects(PODS), key_of(pod)
        try:
            answered = await wait(lambda: key in pods and bool(refusal_of(pods[key]) or node_of(pods[key])))
            if answered:
                await self.note_answer()
            return answered
        finally:
            self._round_trips.append(time.monotonic() - began)
            if not self._site.cluster.fault():
                with suppress(NotFoundError):
                    await writer.delete(PODS, pod, grace=0)
                if self.sent % _TIDY_EVERY == 0:
                    await self._site.client.call("DELETE", EVENTS.path(self.namespace))
                await writer.wait_seen()
