"""Waits until the controllers on a pod's path have dealt with each of a scenario's pods.

A canary takes the same path, but a controller with several workers can let it overtake an earlier pod.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.components.pod_path import WriteKind, is_about
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.state.event_log import LogEvent
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.kube.objects import Obj, is_terminating, owner_uids, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.proxy.transport.calls import Call


@dataclass(eq=False)
class ControllerProgress:
    """Tracks what the controllers still owe. They may skip a pod, so each wait ends after `settle`."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    waiter: Waiter
    _writes: defaultdict[str, list[Call]] = field(default_factory=lambda: defaultdict(list))
    """The components' answered writes, by the UID of the pod that was written, or of the object's owner."""
    _decided: set[str] = field(default_factory=set)
    """The UIDs of the pods that the scheduler has answered."""
    _given_up: set[object] = field(default_factory=set)
    """The pod versions, orders and dependents that have been waited for in vain."""

    def on_event(self, event: LogEvent) -> None:
        if isinstance(event, Call) and event.is_real_write and event.ended:
            for uid in (event.uid,) if event.on_pod else event.owners:
                self._writes[uid].append(event)

    def wait_again(self) -> None:
        """Forgets the waits that timed out, because a fault or a stopped process may have been the cause."""
        self._given_up.clear()

    async def wait_for_preparations(self) -> bool:
        """Waits until new pods are prepared and deleted pods' dependents are gone. False with no path."""
        if has_path := bool(self.installed.pod_path.controllers):
            await self._wait(lambda: [*self._unprepared(), *self._uncollected()])
        return has_path

    async def wait_for_binds(self) -> None:
        """Waits until the binder has tried to carry out each order of the scheduler."""
        if self._can_work(self.installed.pod_path.binder):
            await self._wait(lambda: list(self._open_orders()))

    async def _wait(self, owed: Callable[[], list[object]]) -> None:
        seconds = self.state.target.settle * self.cluster.scale
        await self.waiter.within(seconds, lambda: self._given_up.issuperset(owed()))
        self._given_up.update(owed())

    def _pods(self) -> Iterator[Obj]:
        return (
            pod for pod in self.state.pods.values() if self.state.is_ours(pod) and not is_terminating(pod)
        )

    def _writes_about(self, pod: Obj) -> list[Call]:
        calls = (call for uid in (uid_of(pod), *owner_uids(pod)) for call in self._writes.get(uid, ()))
        return [call for call in calls if call.took_effect and is_about(call, pod)]

    def _unprepared(self) -> Iterator[tuple[str, str]]:
        needed = {kind for kind in self.installed.pod_path.preparations if self._can_work(kind.by)}
        for pod in self._pods():
            if uid_of(pod) not in self._decided:
                writes = self._writes_about(pod)
                if any(call.is_bind or call.refusal for call in writes):
                    self._decided.add(uid_of(pod))
                elif needed - set(map(WriteKind.of, writes)):
                    yield uid_of(pod), pod["metadata"]["resourceVersion"]

    def _uncollected(self) -> Iterator[str]:
        if not self.state.has_garbage_collector:
            return
        cache, path = self.cluster.cache, self.installed.pod_path
        for resource in (one for one in cache.resources() if one.id in path.resource_ids and one != PODS):
            for obj in cache.objects(resource).values():
                owners = owner_uids(obj)
                if owners and owners <= self.state.log.deleted_pod_uids:
                    yield uid_of(obj)

    def _open_orders(self) -> Iterator[Call]:
        kinds = self.installed.pod_path.bind_orders
        for pod in (pod for pod in self._pods() if not node_of(pod)):
            orders = [
                one for one in self._writes_about(pod) if WriteKind.of(one) in kinds and not one.subresource
            ]
            if orders and not self.state.log.binds(pod, orders[-1].began):
                yield orders[-1]

    def _can_work(self, name: str) -> bool:
        component, faults = self.installed.components.get(name), self.state.history.faults
        if component is None or not component.running:
            return False
        return not any(faults.pausing(watch.call) for watch in component.caller.watches if watch.call.on_pod)
