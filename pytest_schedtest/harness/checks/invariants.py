"""Checks the invariants: what no component may do in any scenario, however stale its cache is.

A new invariant gets a name in `Invariant`. Check it in `_bind_violations` if a single bind request shows it,
or else in `InvariantChecker.find_violations`.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pytest_schedtest.harness.checks.devices import (
    claim_writes,
    find_bind_without_devices,
    find_double_allocation,
)
from pytest_schedtest.harness.checks.overfill import find_overfill
from pytest_schedtest.harness.checks.permissions import find_denials
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import Failure, Invariant, Violation
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.kube.devices import RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Obj, uid_of
from pytest_schedtest.kube.pods import gates_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.transport.calls import Call


@dataclass(eq=False)
class InvariantChecker:
    """Finds violations of the invariants in one scenario, except those that the scenario waives."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    waiter: Waiter

    async def inspect_bind(self, call: Call) -> None:
        """Records a failure if a bind breaks an invariant. The proxy calls this before forwarding it."""
        pod = self.state.pods.get(call.key)
        if pod is None or gates_of(pod) or call.uid not in ("", uid_of(pod)):
            pod = None
            with suppress(KubeError):  # The informer cache may be behind the component.
                pod = await self.cluster.get(PODS, call.key)
        if pod is None or call.dry_run:
            return
        uid = uid_of(pod)
        if call.uid != uid and (call.uid or self.state.log.pod_uids.get(call.key, {uid}) != {uid}):
            return  # The request may be meant for an earlier pod of that name.
        for violation in self._bind_violations(call, pod):
            if violation.invariant not in self.state.header.waive:
                violation.about, violation.moment = [call.key], call.began
                self.waiter.fail(violation)

    async def find_violations(self) -> list[Failure]:
        """Returns the violations that only the whole history shows, once the scenario has ended."""
        state = self.state
        found = [
            *await find_denials(self.cluster.client, self.installed.all_processes(), state),
            *find_overfill(state.log, self.cluster.nodes.values(), state.profiles),
            *await self._device_violations(),
        ]
        return [violation for violation in found if violation.invariant not in state.header.waive]

    async def _device_violations(self) -> list[Violation]:
        cache, log = self.cluster.cache, self.state.log
        followed = [one for one in cache.resources() if one.id in (RESOURCE_CLAIMS.id, RESOURCE_SLICES.id)]
        if not followed:
            return []
        # The watch of claims may be behind that of pods, which has shown a bind.
        newest = max((call.version for call in claim_writes(log)), default=0)
        for resource in (one for one in followed if one.id == RESOURCE_CLAIMS.id):
            self.state.writer.note_version(resource, newest)
        await self.state.writer.wait_until_cached()
        present = [obj for resource in (NODES, *followed) for obj in cache.objects(resource).values()]
        return [*find_double_allocation(log), *find_bind_without_devices(log, present)]

    def _bind_violations(self, call: Call, pod: Obj) -> Iterator[Violation]:
        attempt = f"{call.by} tried to bind pod {call.name} to {call.node or 'a node'}"
        # Gates are only ever removed, so a pod that has one now had it when the request was sent.
        if gates := gates_of(pod):
            yield Violation(
                f"{attempt} while it was gated",
                expected="no bind attempt for a pod with a scheduling gate (invariant no-gated-bind)",
                happened=f"{attempt} while it had the gate {', '.join(gates)}",
                invariant=Invariant.NO_GATED_BIND,
            )
        # A scheduler that an operator has deployed serves a name of its own.
        if call.by in self.installed.components and not self.state.profiles.serves(pod):
            owner, served = pod["spec"].get("schedulerName"), " or ".join(self.state.profiles.names)
            yield Violation(
                f"{attempt}, though it is another scheduler's",
                expected="no bind attempt for another scheduler's pod (invariant no-foreign-bind)",
                happened=f"{attempt}; its schedulerName is {owner}, and the target's is {served}",
                invariant=Invariant.NO_FOREIGN_BIND,
            )
