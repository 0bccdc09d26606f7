"""Finds out whether a check failed because of the cluster or the scenario's set-up.

Each rule here must be true whatever the components did. Where a component may be at fault, it stays blamed.
"""

from dataclasses import dataclass

from pytest_schedtest.cluster.agent import SWITCH, is_off
from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.harness.checks.monitor import UnmetConditions
from pytest_schedtest.harness.checks.pod_states import explain_mismatch
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.shared_cluster_writer import CONTROLLER_OF_KIND
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.errors import HarnessError
from pytest_schedtest.harness.model.matching import mismatch
from pytest_schedtest.harness.permit.volume import SELECTED_NODE
from pytest_schedtest.harness.results.missing_pods import explain_missing_pods
from pytest_schedtest.harness.state.component_activity import may_do_more_than_schedule
from pytest_schedtest.harness.state.deadlines import WORK_SECONDS
from pytest_schedtest.harness.state.resolver import Resolver
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import (
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    name_of,
    owner_uids,
    uid_of,
)
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import CLAIMS, PODS, STORAGE_CLASSES, VOLUMES, Resource

_BINDER = "persistentvolume-binder"
_STATUS_WRITERS = CONTROLLER_OF_KIND | {"ResourceQuota": "resourcequota"}
_FINALIZER_OWNERS = {
    "kubernetes.io/pvc-protection": "pvc-protection",
    "kubernetes.io/pv-protection": "pv-protection",
    "batch.kubernetes.io/job-tracking": "job",
    "foregroundDeletion": "garbagecollector",
    "orphan": "garbagecollector",
}


@dataclass(eq=False)
class SetupProblemFinder:
    """Finds out whether the cluster or the set-up caused a failure. `_explain*` return a reason, or ""."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    resolver: Resolver

    async def check(self, failure: UnmetConditions) -> None:
        """Raises HarnessError if the cluster or the scenario's set-up explains the unmet conditions."""
        # A count of requests that is too low follows from the objects' state, if that is checked beside it.
        about_objects = [condition for condition in failure.conditions if condition.requests is None]
        if len(about_objects) < len(failure.conditions) and not failure.timed_out:
            return
        reasons = [await self._explain(condition, timed_out=failure.timed_out) for condition in about_objects]
        reason = reasons[0] if reasons and all(reasons) else ""
        if not reason and failure.timed_out and not await self._agent_finishes():
            reason = "the cluster does not let the node agent start or remove a pod; see its admission rules"
        if reason:
            raise HarnessError(
                f"the scenario can't be judged: {reason}\n\n"
                f"  expected: {failure.expected}\n  happened: {failure.happened}"
            )

    async def _agent_finishes(self) -> bool:
        """Returns whether the node agent starts and removes its pods in time. Preemption waits for that."""
        cluster = self.cluster
        return await cluster.notifier.until(lambda: cluster.agent.idle, WORK_SECONDS * cluster.scale)

    @property
    def _has_other_duties(self) -> bool:
        return may_do_more_than_schedule(self.installed, self.state.log)

    async def _explain(self, condition: Condition, *, timed_out: bool) -> str:
        selection = await self.resolver.select(condition)
        live = selection.among(self.cluster.cache.objects(selection.resource))
        unmet = [obj for obj in live if explain_mismatch(condition, obj, self.state)]
        if condition.count and condition.count.exceeded_by(len(live) - len(unmet)):
            return ""
        if selection.resource == PODS and (
            reason := await explain_missing_pods(
                self.cluster, self.installed, self.state, condition, selection
            )
        ):
            return reason
        if not (timed_out and unmet):
            return ""
        reasons = [await self._explain_object(condition, selection.resource, obj) for obj in unmet]
        # With a count, the objects that a component may be at fault for could have been enough.
        within_reach = len(live) - sum(map(bool, reasons))
        is_excused = within_reach < condition.count.min <= len(live) if condition.count else all(reasons)
        return next(filter(None, reasons), "") if is_excused else ""

    async def _explain_object(self, condition: Condition, resource: Resource, obj: Obj) -> str:
        if condition.is_ in ("gone", "removed"):
            return self._explain_not_gone(resource.kind, obj)
        if resource != PODS:
            return "" if "." in resource.group else self._explain_status(condition, resource.kind, obj)
        if not node_of(obj):
            return await self._explain_unbound_claim(condition, obj) if condition.wants_node else ""
        is_well_placed = not condition.bound_to or node_of(obj) in condition.bound_to
        wants_start = condition.is_ == "running" or dig(condition.match, "status", "phase") == "Running"
        return self._explain_not_started(obj) if wants_start and is_well_placed else ""

    def _explain_not_started(self, pod: Obj) -> str:
        if (
            dig(pod, "status", "phase") != "Pending"
            or is_terminating(pod)
            or self.cluster.agent.is_run_elsewhere(pod)
        ):
            return ""
        if ("", node_of(pod)) in self.cluster.nodes:
            return self._blame_agent("start", pod)
        if self.state.log.binds(pod):
            return ""  # The component chose a node that does not exist.
        return (
            f"pod {name_of(pod)} can't start, because its node {node_of(pod)} does not exist; create the node"
        )

    def _explain_not_gone(self, kind: str, obj: Obj) -> str:
        what = f"the {kind} {name_of(obj)}"
        if not is_terminating(obj):
            deleted = {uid_of(one) for objects in self.state.log.deleted.values() for one in objects.values()}
            is_garbage = kind != "Pod" and bool(owners := owner_uids(obj)) and owners <= deleted
            return (
                self._needs_controller("garbagecollector", f"removes {what}, whose owner is gone")
                if is_garbage
                else ""
            )
        if finalizers := obj["metadata"].get("finalizers"):
            if not all(name in _FINALIZER_OWNERS for name in finalizers):
                return ""
            reasons = (
                self._needs_controller(_FINALIZER_OWNERS[one], f"takes {one} off {what}")
                for one in finalizers
            )
            return next(filter(None, reasons), "")
        if kind == "Namespace":
            return self._needs_controller("namespace", f"removes {what}")
        return (
            self._blame_agent("remove", obj)
            if kind == "Pod" and not self.cluster.agent.is_run_elsewhere(obj)
            else ""
        )

    def _explain_status(self, condition: Condition, kind: str, obj: Obj) -> str:
        """Returns why the cluster is at fault for an unmet `match` on a controller's status, or ""."""
        # Only a controller writes the status of these kinds, and only the binder binds a claim.
        if kind not in _STATUS_WRITERS or condition.is_ or not isinstance(condition.match, dict):
            return ""
        rest = {key: value for key, value in condition.match.items() if key != "status"}
        if kind == CLAIMS.kind and isinstance(rest.get("spec"), dict):
            rest["spec"] = {key: value for key, value in rest["spec"].items() if key != "volumeName"}
        if mismatch(rest, obj):
            return ""
        state, what, is_storage = (
            self.state,
            f"the {kind} {name_of(obj)}",
            kind in (CLAIMS.kind, VOLUMES.kind),
        )
        # The API server lowers a budget that a step has filled in, and a helper may provision volumes.
        has_other_writer = dig(obj, "status", "observedGeneration") or (is_storage and self._has_other_duties)
        if not has_other_writer and (
            reason := self._needs_controller(_STATUS_WRITERS[kind], f"acts on {what}")
        ):
            return reason
        # Where a pod is bound has a bearing on its volumes, but not on the status of a workload or a budget.
        writes = [call for call in state.history.calls if call.is_real_write]
        has_acted = any(is_storage or not (call.is_bind or call.refusal) for call in writes)
        nodes = self.cluster.nodes
        is_awaited = any(
            state.is_ours(pod) and ("", node_of(pod)) not in nodes for pod in state.pods.values()
        )
        if has_acted or is_awaited or self._has_other_duties or not state.target.components:
            return ""
        return f"only the cluster acts on {what}, and nothing that a component does stands in its way"

    async def _explain_unbound_claim(self, condition: Condition, pod: Obj) -> str:
        """Returns why the cluster is at fault for a pod's unbound PersistentVolumeClaim, or ""."""
        names = [
            dig(volume, "persistentVolumeClaim", "claimName") for volume in pod["spec"].get("volumes") or ()
        ]
        # No scheduler may bind a pod before its claims are bound, and none binds a claim by itself.
        if not any(names) or self._has_other_duties or self.state.is_held(pod):
            return ""
        claims, _ = await self.cluster.client.read_all(CLAIMS, key_of(pod)[0])
        classes, _ = await self.cluster.client.read_all(STORAGE_CLASSES)
        volumes, _ = await self.cluster.client.read_all(VOLUMES)
        late = {name_of(one) for one in classes if one.get("volumeBindingMode") == "WaitForFirstConsumer"}
        for claim in claims:
            if name_of(claim) not in names or claim["spec"].get("volumeName"):
                continue
            what = f"the claim {name_of(claim)} of pod {name_of(pod)}"
            if claim["spec"].get("storageClassName") not in late:
                return (
                    self._needs_controller(_BINDER, f"binds {what}")
                    or f"the cluster has found no volume for {what}"
                )
            node = annotations_of(claim).get(SELECTED_NODE)
            if node and (not condition.bound_to or node in condition.bound_to):
                return f"the scheduler chose {node} for {what}, but nothing provisions a volume there"
            has_volume = any(dig(volume, "spec", "claimRef", "uid") == uid_of(claim) for volume in volumes)
            if not node and has_volume and CLAIMS.id not in self.state.writer.altered:
                return self._needs_controller(_BINDER, f"binds {what}")
        return ""

    def _blame_agent(self, verb: str, pod: Obj) -> str:
        node = self.cluster.nodes.get(("", node_of(pod)))
        is_turned_off = is_off(pod) or (node and is_off(node))
        hint = (
            f"the annotation {SWITCH} turns it off" if is_turned_off else "see the cluster's admission rules"
        )
        return f"the node agent did not {verb} pod {name_of(pod)}; {hint}"

    def _needs_controller(self, controller: str, duty: str) -> str:
        """Returns advice to add the controller to `controllers`, or "" if the scenario lists it already."""
        if loop_name(controller) in map(loop_name, self.state.all_controllers):
            return ""
        return f"only the controller {controller} {duty}; add it to the scenario's 'controllers'"
