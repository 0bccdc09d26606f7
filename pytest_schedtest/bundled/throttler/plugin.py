"""The scheduler plugin, with the watches and timers that keep the usage of the throttles current."""

import asyncio
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from pytest_schedtest.bundled.scheduler.sdk import (
    UNFINISHED,
    Arguments,
    Handle,
    Plugin,
    Pod,
    Refusal,
    State,
    Wake,
)
from pytest_schedtest.bundled.throttler.amounts import ThrottleVerdict, amount_of
from pytest_schedtest.bundled.throttler.state import PodProgress, ThrottleState
from pytest_schedtest.bundled.throttler.status import CLUSTER_THROTTLES, THROTTLES, write_status
from pytest_schedtest.bundled.throttler.usage import UsageTracker
from pytest_schedtest.kube.objects import Key, Obj, dig, key_of, labels_of, name_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS
from pytest_schedtest.kube.workqueue import WorkQueue

TOO_BIG = "ResourceRequestsExceedsThrottleThreshold"

# This is kube-throttler's exact text, because users' alerts match on it.
_TOO_BIG_TEXT = (
    "It won't be scheduled unless decreasing resource requests or increasing ClusterThrottle/Throttle "
    "threshold because its resource requests exceeds their thresholds: "
)
_WRITERS = 4
_LONGEST_TIMER = 60.0
"""The most seconds between checks of a threshold override, since the wall clock may be changed."""


class _Arguments(Arguments):
    """The plugin's args. The last four have no effect, but let kube-throttler's configurations load."""

    name: Annotated[str, Field(min_length=1)]
    target_scheduler_name: Annotated[str, Field(min_length=1)]
    kubeconfig: str = ""
    controller_threadiness: int = Field(0, alias="controllerThrediness")
    num_key_mutex: int = 0
    reconcile_temporary_threshold_interval: int | str = 0


class Throttler(Plugin):
    """Refuses a pod that would take any throttle that selects it past its threshold."""

    name = "kube-throttler"
    arguments = _Arguments
    args: _Arguments

    def __init__(self, handle: Handle, args: _Arguments) -> None:
        super().__init__(handle, args)
        self._statuses: WorkQueue[Key] = WorkQueue("the status of throttle")
        self._timers: WorkQueue[Key] = WorkQueue("the threshold of throttle")
        self.usage = UsageTracker(wake=handle.wake, report=self._statuses.add)
        handle.watch(PODS, self._on_pod, params=UNFINISHED)
        handle.watch(NAMESPACES, self._on_namespace)
        handle.watch(THROTTLES, self._on_throttle)
        handle.watch(CLUSTER_THROTTLES, self._on_throttle)
        handle.spawn(self._run_workers(), "throttles")

    def wakes_on(self) -> Iterable[Wake]:
        """Returns a queueing hint for nodes only. UsageTracker requeues pods after all other changes."""
        return [Wake(NODES, when=lambda old, new: bool(new) and (not old or old["spec"] != new["spec"]))]

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        usage, amount = self.usage, amount_of(pod.obj)
        usage.drop_pod(pod.uid)
        if pod.namespace in usage.namespaces:
            verdicts = {throttle: throttle.verdict(amount) for throttle in usage.selecting(pod)}
            reason = self._explain(pod, verdicts) if any(verdicts.values()) else ""
        else:  # A pod may arrive before its namespace, whose labels a ClusterThrottle may select.
            reason = f"the namespace {pod.namespace} is not known yet"
        if not reason:
            return None
        usage.set_pod(pod, PodProgress.REFUSED)
        return Refusal(reason)

    def reserve(self, pod: Pod, state: State, node: str) -> None:
        if self._counts(pod):
            self.usage.set_pod(pod, PodProgress.RESERVED)

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        if self._progress(pod) is PodProgress.RESERVED:
            self.usage.drop_pod(pod.uid)

    def _explain(self, pod: Pod, verdicts: Mapping[ThrottleState, ThrottleVerdict | None]) -> str:
        """Returns the refusal's message, and records a Warning if the pod alone exceeds a threshold."""
        reasons, exceeded = [], []
        for verdict in ThrottleVerdict:
            for kind in ("clusterthrottle", "throttle"):
                names = sorted(str(t) for t in verdicts if verdicts[t] is verdict and t.kind == kind)
                if names:
                    reasons.append(f"{kind}[{verdict}]={','.join(names)}")
                if verdict is ThrottleVerdict.EXCEEDS:
                    exceeded += names
        if exceeded:
            message = _TOO_BIG_TEXT + ",".join(exceeded)
            self.handle.record(pod.obj, TOO_BIG, message, warning=True, action=self.name)
        return ", ".join(reasons)

    def _counts(self, pod: Pod) -> bool:
        return bool(pod.spec.get("schedulerName") == self.args.target_scheduler_name)

    def _progress(self, pod: Pod) -> PodProgress | None:
        tracked = self.usage.pods.get(pod.uid)
        return tracked.progress if tracked else None

    def _on_pod(self, old: Obj | None, new: Obj | None) -> None:
        pod = Pod(new or old or {})
        if new and pod.node and self._counts(pod):
            self.usage.set_pod(pod, PodProgress.BOUND)
        elif new is None or pod.node:
            self.usage.drop_pod(pod.uid)
        elif self._progress(pod) is PodProgress.RESERVED:
            self.usage.set_pod(pod, PodProgress.RESERVED)

    def _on_namespace(self, old: Obj | None, new: Obj | None) -> None:
        self.usage.set_namespace(name_of(new or old or {}), labels_of(new) if new else None)

    def _on_throttle(self, old: Obj | None, new: Obj | None) -> None:
        key = key_of(new or old or {})
        self.usage.set_throttle(key, new if dig(new, "spec", "throttlerName") == self.args.name else None)
        self._timers.add(key)

    async def _run_workers(self) -> None:
        await self.handle.wait_synced()  # An earlier status would leave out pods that are not listed yet.
        write = partial(write_status, self.handle.client, self.usage.throttles)
        await asyncio.gather(self._timers.run(self._recalculate), self._statuses.run(write, workers=_WRITERS))

    async def _recalculate(self, key: Key) -> float | None:
        throttle = self.usage.throttles.get(key)
        if throttle is None or throttle.threshold.changes_in is None:
            return None
        self.usage.set_throttle(key, throttle.obj)
        left = throttle.threshold.changes_in
        return None if left is None else min(left, _LONGEST_TIMER)
