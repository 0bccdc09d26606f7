"""Removes what a scenario, its components and the test's own client have created."""

from contextlib import suppress
from dataclasses import dataclass, field

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.harness.components.canary import Canary
from pytest_schedtest.harness.environment.cleanup_tracker import CleanupTracker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.devices import DEVICE_GROUP
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.proxy.delivery import BY_WATCH
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.transport.calls import Call

_MOST_ROUNDS = 3


@dataclass(eq=False)
class ScenarioCleanup:
    """Removes the objects that a scenario, its components and the test's API client have created."""

    cluster: ClusterContext
    state: ScenarioState
    canary: Canary
    _test_client: Caller = field(default_factory=lambda: Caller("test", judged=False))

    def admit_test_client(self) -> Caller:
        self.cluster.proxy.admit(self._test_client)
        self.state.history.before_own_write = self._before_own_write
        return self._test_client

    async def remove_objects(self, lasting: CleanupTracker | None) -> bool:
        """Ends the scenario's faults and controllers, and removes its objects.

        Objects that components created outside its namespaces are kept, and tracked by `lasting`. Returns
        False if a component keeps recreating objects: stop it, and call `remove_leftovers`.
        """
        cluster, state = self.cluster, self.state
        cluster.proxy.dismiss(self._test_client)
        for fault in state.history.faults:
            fault.release(503)
        with suppress(ClusterError):
            await cluster.backend.run_controllers(state.target.controllers)
        cluster.agent.put_off_starts()
        cluster.check()
        await self._track_created(lasting)
        for _ in range(_MOST_ROUNDS):
            seen = len(state.log.changes)
            await state.writer.cleanup.undo()
            await self.canary.remove_leftovers()
            await cluster.wait_until_delivered(state.log.changes[seen:], state.target.retry_period)
            # A component may create objects in response.
            if not await self._track_created(lasting) and not self.canary.leftovers:
                return True
        return False

    async def remove_leftovers(self, lasting: CleanupTracker | None) -> None:
        await self._track_created(lasting)
        await self.state.writer.cleanup.undo()
        await self.canary.remove_leftovers()

    async def _before_own_write(self, call: Call) -> None:
        """Keeps a copy of an object that the test's own client is about to change or delete."""
        tracker = self.state.writer.cleanup
        if call.group == DEVICE_GROUP:  # The invariants need every version of a claim.
            await self.cluster.follow_devices()
        if call.name and (call.verb != "create" or call.is_bind or call.is_eviction):
            with suppress(KubeError):
                resource = await self.cluster.discovery.by_plural(call.resource, call.group)
                if resource and not tracker.owns(resource, call.key):
                    tracker.keep_original(resource, await self.cluster.get(resource, call.key))

    async def _track_created(self, lasting: CleanupTracker | None) -> bool:
        """Tracks the objects that were created through the proxy. Returns whether any must be removed now."""
        history, tracker, has_more = self.state.history, self.state.writer.cleanup, False
        await self.cluster.notifier.until(
            lambda: not any(call.is_write for call in history.open), BY_WATCH * self.cluster.scale
        )
        writes, history.writes = history.writes, []
        watched = {one.call.resource_id for caller in self.cluster.proxy.callers() for one in caller.watches}
        for call in writes:
            if not call.made_object:
                continue
            resource = await self.cluster.discovery.by_plural(call.resource, call.group)
            if resource is None:
                continue  # The object was deleted with its CRD.
            is_inside = tracker.owns(resource, call.key)
            if call.resource == "leases" and call.by != self._test_client.name and not is_inside:
                continue  # A running process holds the Lease.
            if call.resource_id in watched and not call.is_event_or_lease:
                await self.cluster.cache.follow(resource)  # The clean-up can then see the deletion delivered.
            (lasting if lasting and not is_inside else tracker).note_created(resource, call.key, call.uid)
            tracker.searches_namespaces |= call.resource == "namespaces"
            has_more |= is_inside or not lasting
        return has_more
