"""Why the pods that a check is about were never made. A scheduler can't place a pod that does not exist."""

from collections.abc import Iterable

from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.harness.conditions import Condition
from pytest_schedtest.harness.involvement import may_do_more_than_schedule
from pytest_schedtest.harness.references import Selection
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.tenant import CONTROLLED
from pytest_schedtest.kube.objects import Obj, condition_of, dig, key_of, labels_of, name_of, uid_of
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
_MAKES = {DEPLOYMENTS: REPLICA_SETS, CRON_JOBS: JOBS}


async def explain_unmade_pods(run: Run, condition: Condition, selection: Selection) -> str:
    """Empty if enough pods were made, or if a component may be the reason that they were not."""
    everyone = {**run.record.departed[PODS.id], **run.pods}
    made = selection.among(everyone)
    needed = condition.count.min if condition.count else 1
    if condition.is_ in ("gone", "removed") and not condition.count:
        needed = 0
    if workloads := await _workloads_of(run, selection):
        reasons = (
            _explain_workload(run, condition, family, everyone.values(), is_short=len(made) < needed)
            for family in _families(workloads)
        )
        return next(filter(None, reasons), "")
    is_about_a_state = bool(condition.is_ or condition.bound_to)
    creates = (call.on_pod and call.verb == "create" and not call.subresource for call in run.history.calls)
    if len(made) < needed and is_about_a_state and not may_do_more_than_schedule(run) and not any(creates):
        return f"its set-up made {len(made) or 'none'} of the {condition.subject()} that this step is about"
    return ""


def _explain_workload(
    run: Run, condition: Condition, workloads: Workloads, pods: Iterable[Obj], *, is_short: bool
) -> str:
    """`pods` is all that have ever existed. `is_short` says that they are too few for the check."""
    resource, workload = workloads[0]
    own = [pod for pod in pods if _is_made_by(pod, workload)]
    what = f"the {resource.kind} {name_of(workload)}"
    lacks_pods = is_short and len(own) < _wanted(workload)
    if lacks_pods and (unnamed := _unnamed_controllers(run, resource)):
        return f"no controller makes the pods of {what}; add {unnamed} to the scenario's 'controllers'"
    written = {call.uid for call in run.history.calls if call.took_effect}
    if any(uid_of(one) in written for _, one in workloads):
        return ""  # A component wrote the workload, so it answers for what becomes of it.
    refusals = (condition_of(one, "ReplicaFailure").get("message") for _, one in workloads)
    is_waiting = any(not node_of(pod) and key_of(pod) in run.pods for pod in own)
    # A count of bound pods can also be short because the replacement for a removed pod was refused.
    lacks_replacement = any(key_of(pod) not in run.pods for pod in own) and not is_waiting
    needs_more = is_short or (lacks_replacement and bool(condition.count) and condition.is_ not in _REMOVALS)
    if needs_more and (refusal := next(filter(None, refusals), "")):
        return f"the cluster refuses the pods of {what}: {refusal}"
    # A StatefulSet makes its next pod only when the last one runs, so a waiting pod may be the cause.
    if lacks_pods and not is_waiting:
        return f"the cluster made {len(own) or 'none'} of the pods of {what}; see its quotas and admission"
    return ""


async def _workloads_of(run: Run, selection: Selection) -> Workloads:
    """Those whose pods the selection would select."""
    found = []
    for resource in _WORKLOADS:
        for stored in (await run.site.client.read_all(resource, selection.namespace))[0]:
            workload = run.site.shown(resource, stored)
            if selection.key:
                is_selected = resource == STATEFUL_SETS and selection.key[1].startswith(
                    f"{name_of(workload)}-"
                )
            else:
                is_selected = has_labels(selection.reference.selector, _pod_labels(workload))
            if is_selected:
                found.append((resource, workload))
    return found


def _families(workloads: Workloads) -> list[Workloads]:
    """Each workload that no other one owns, followed by those that it owns."""
    uids = {uid_of(workload) for _, workload in workloads}
    return [
        [(resource, workload), *(entry for entry in workloads if uid_of(workload) in _owners(entry[1]))]
        for resource, workload in workloads
        if not _owners(workload) & uids
    ]


def _owners(obj: Obj) -> set[str]:
    return {owner["uid"] for owner in obj["metadata"].get("ownerReferences") or ()}


def _pod_labels(workload: Obj) -> dict[str, str]:
    holder = dig(workload, "spec", "jobTemplate") or workload
    return dig(holder, "spec", "template", "metadata", "labels") or {}


def _is_made_by(pod: Obj, workload: Obj) -> bool:
    return key_of(pod)[0] == key_of(workload)[0] and has_labels(_pod_labels(workload), labels_of(pod))


def _wanted(workload: Obj) -> int:
    """A suspended Job wants no pods. It may be for a component to admit it."""
    spec = workload["spec"]
    return 0 if spec.get("suspend") else int(spec.get("replicas", spec.get("parallelism", 1)))


def _unnamed_controllers(run: Run, resource: Resource) -> str:
    needed = [CONTROLLED[one.kind] for one in (resource, _MAKES.get(resource)) if one]
    named = set(map(loop_name, run.spec.controllers))
    return " and ".join(name for name in needed if loop_name(name) not in named)
