"""Finds out why the pods that a check is about were never made. No scheduler can place such a pod."""

from collections.abc import Iterable

from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.shared_cluster_writer import CONTROLLER_OF_KIND
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.references import Selection
from pytest_schedtest.harness.state.component_activity import may_do_more_than_schedule
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import (
    Obj,
    condition_of,
    dig,
    key_of,
    labels_of,
    name_of,
    owner_uids,
    uid_of,
)
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import (
    CRON_JOBS,
    DAEMON_SETS,
    DEPLOYMENTS,
    JOBS,
    PODS,
    REPLICA_SETS,
    REPLICATION_CONTROLLERS,
    STATEFUL_SETS,
    Resource,
)
from pytest_schedtest.kube.selectors import has_labels

Workloads = list[tuple[Resource, Obj]]

_WORKLOADS = (DEPLOYMENTS, CRON_JOBS, REPLICA_SETS, JOBS, STATEFUL_SETS, DAEMON_SETS, REPLICATION_CONTROLLERS)
_REMOVALS = ("evicted", "terminating", "gone", "removed")
_CREATES = {DEPLOYMENTS: REPLICA_SETS, CRON_JOBS: JOBS}


async def explain_missing_pods(
    cluster: ClusterContext,
    installed: InstalledTarget,
    state: ScenarioState,
    condition: Condition,
    selection: Selection,
) -> str:
    """Returns why the set-up or the cluster created too few pods, or "" if a component may be at fault."""
    ever = {**state.log.deleted[PODS.id], **state.pods}
    made = selection.among(ever)
    needed = condition.count.min if condition.count else 0 if condition.is_ in ("gone", "removed") else 1
    if workloads := await _workloads_of(cluster, selection):
        reasons = (
            _explain_workload(state, condition, family, ever.values(), is_short=len(made) < needed)
            for family in _group_by_owner(workloads)
        )
        return next(filter(None, reasons), "")
    creates = (call.on_pod and call.verb == "create" and not call.subresource for call in state.history.calls)
    may_be_blamed = any(creates) or may_do_more_than_schedule(installed, state.log)
    if len(made) < needed and (condition.is_ or condition.bound_to) and not may_be_blamed:
        return f"its set-up made {len(made) or 'none'} of the {condition.subject()} that this step is about"
    return ""


def _explain_workload(
    state: ScenarioState, condition: Condition, family: Workloads, pods: Iterable[Obj], *, is_short: bool
) -> str:
    """Returns why a workload lacks pods, or "". `is_short` says that the check needs more than exist."""
    resource, workload = family[0]
    own = [pod for pod in pods if _is_made_by(pod, workload)]
    what = f"the {resource.kind} {name_of(workload)}"
    lacks_pods = is_short and len(own) < _wanted_pods(workload)
    needed = [CONTROLLER_OF_KIND[one.kind] for one in (resource, _CREATES.get(resource)) if one]
    named = set(map(loop_name, state.all_controllers))
    if lacks_pods and (unnamed := " and ".join(name for name in needed if loop_name(name) not in named)):
        return f"no controller makes the pods of {what}; add {unnamed} to the scenario's 'controllers'"
    written = {call.uid for call in state.history.calls if call.took_effect}
    if any(uid_of(one) in written for _, one in family):
        return ""  # A component wrote the workload, so it is responsible for the pods.
    refusals = (condition_of(one, "ReplicaFailure").get("message") for _, one in family)
    is_waiting = any(not node_of(pod) and key_of(pod) in state.pods for pod in own)
    # A count of bound pods can also be short because the replacement for a removed pod was refused.
    lacks_replacement = any(key_of(pod) not in state.pods for pod in own) and not is_waiting
    needs_more = is_short or (lacks_replacement and bool(condition.count) and condition.is_ not in _REMOVALS)
    if needs_more and (refusal := next(filter(None, refusals), "")):
        return f"the cluster refuses the pods of {what}: {refusal}"
    # A StatefulSet makes its next pod only when the last one runs, so a waiting pod may be the cause.
    if lacks_pods and not is_waiting:
        return f"the cluster made {len(own) or 'none'} of the pods of {what}; see its quotas and admission"
    return ""


async def _workloads_of(cluster: ClusterContext, selection: Selection) -> Workloads:
    """Returns the workloads whose pods the selection would select."""

    def makes_selected_pods(resource: Resource, workload: Obj) -> bool:
        if selection.key:
            return resource == STATEFUL_SETS and selection.key[1].startswith(f"{name_of(workload)}-")
        return has_labels(selection.reference.selector, _pod_labels(workload))

    found = [
        (resource, cluster.visible_form(resource, stored))
        for resource in _WORKLOADS
        for stored in (await cluster.client.read_all(resource, selection.namespace))[0]
    ]
    return [entry for entry in found if makes_selected_pods(*entry)]


def _group_by_owner(workloads: Workloads) -> list[Workloads]:
    """Groups workloads by owner: each top-level workload, followed by the workloads that it owns."""
    uids = {uid_of(workload) for _, workload in workloads}
    return [
        [(resource, workload), *(entry for entry in workloads if uid_of(workload) in owner_uids(entry[1]))]
        for resource, workload in workloads
        if not owner_uids(workload) & uids
    ]


def _pod_labels(workload: Obj) -> dict[str, str]:
    holder = dig(workload, "spec", "jobTemplate") or workload
    return dig(holder, "spec", "template", "metadata", "labels") or {}


def _is_made_by(pod: Obj, workload: Obj) -> bool:
    return key_of(pod)[0] == key_of(workload)[0] and has_labels(_pod_labels(workload), labels_of(pod))


def _wanted_pods(workload: Obj) -> int:
    """Returns the workload's `replicas` or `parallelism`, or 0 if it is suspended."""
    spec = workload["spec"]
    # A suspended Job may be waiting for a component to admit it.
    return 0 if spec.get("suspend") else int(spec.get("replicas", spec.get("parallelism", 1)))
