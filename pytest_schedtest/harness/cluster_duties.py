"""Finding out whether a check failed because of the cluster or the scenario's set-up.

Each rule here must be true whatever the components did. Where a component may be at fault, it stays blamed.
"""

from pytest_schedtest.cluster.agent import SWITCH, is_off
from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.harness.conditions import Condition
from pytest_schedtest.harness.deadlines import ALLOWANCE
from pytest_schedtest.harness.errors import Failure, HarnessError
from pytest_schedtest.harness.involvement import may_do_more_than_schedule
from pytest_schedtest.harness.matching import mismatch
from pytest_schedtest.harness.references import Selection
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.states import departure_from
from pytest_schedtest.harness.tenant import CONTROLLED
from pytest_schedtest.harness.unmade_pods import explain_unmade_pods
from pytest_schedtest.kube.objects import Obj, annotations_of, dig, is_terminating, key_of, name_of, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import CLAIMS, NODES, PODS, STORAGE_CLASSES, VOLUMES

_BINDER = "persistentvolume-binder"
_SELECTED_NODE = "volume.kubernetes.io/selected-node"
_STATUS_WRITERS = CONTROLLED | {"ResourceQuota": "resourcequota"}
_FINALIZERS = {
    "kubernetes.io/pvc-protection": "pvc-protection",
    "kubernetes.io/pv-protection": "pv-protection",
    "batch.kubernetes.io/job-tracking": "job",
    "foregroundDeletion": "garbagecollector",
    "orphan": "garbagecollector",
}


async def require_cluster_acted(run: Run, failure: Failure) -> None:
    """Raises HarnessError if all that a step missed was for the cluster or the set-up to bring about."""
    # A count of requests that is too low follows from the objects' state, if that is checked beside it.
    about_objects = [condition for condition in failure.conditions if condition.requests is None]
    if not failure.conditions or (len(about_objects) < len(failure.conditions) and not failure.timed_out):
        return
    reasons = [await _explain(run, condition, timed_out=failure.timed_out) for condition in about_objects]
    reason = reasons[0] if reasons and all(reasons) else ""
    if not reason and failure.timed_out:
        reason = await _explain_stuck_agent(run)
    if reason:
        raise HarnessError(
            f"the scenario can't be judged: {reason}\n\n"
            f"  expected: {failure.expected}\n  happened: {failure.happened}"
        )


async def _explain_stuck_agent(run: Run) -> str:
    """The scheduler may be waiting for a pod to start or to go, as it does for a victim of preemption."""
    site = run.site
    if await site.notifier.until(lambda: site.agent.idle, ALLOWANCE * site.scale):
        return ""
    return "the cluster does not let the node agent start or remove a pod; see its admission rules"


async def _explain(run: Run, condition: Condition, *, timed_out: bool) -> str:
    """Why the cluster or the set-up is at fault for an unmet condition. Empty if a component may be."""
    selection = await run.select(condition)
    live = selection.among(run.site.mirror.objects(selection.resource))
    unmet = [obj for obj in live if not _satisfies(run, condition, obj)]
    if condition.count and condition.count.exceeded_by(len(live) - len(unmet)):
        return ""
    if selection.resource == PODS and (reason := await explain_unmade_pods(run, condition, selection)):
        return reason
    if not (timed_out and unmet):
        return ""
    reasons = [await _explain_object(run, condition, selection, obj) for obj in unmet]
    # With a count, the objects that a component may be at fault for could have been enough.
    within_reach = len(live) - sum(map(bool, reasons))
    is_excused = within_reach < condition.count.min <= len(live) if condition.count else all(reasons)
    return next(filter(None, reasons), "") if is_excused else ""


def _satisfies(run: Run, condition: Condition, obj: Obj) -> bool:
    departs = departure_from(condition, run, obj, gone=False, since=0)
    return not departs and not (condition.match is not None and mismatch(condition.match, obj))


async def _explain_object(run: Run, condition: Condition, selection: Selection, obj: Obj) -> str:
    kind = selection.resource.kind
    if condition.is_ in ("gone", "removed"):
        return _explain_not_gone(run, kind, obj)
    if selection.resource != PODS:
        is_built_in = "." not in selection.resource.group
        return _explain_status(run, condition, kind, obj) if is_built_in else ""
    if not node_of(obj):
        wants_node = condition.bound_to or condition.is_ in ("bound", "running")
        return await _explain_unbound_claim(run, condition, obj) if wants_node else ""
    is_well_placed = not condition.bound_to or node_of(obj) in condition.bound_to
    wants_start = condition.is_ == "running" or dig(condition.match, "status", "phase") == "Running"
    return _explain_not_started(run, obj) if wants_start and is_well_placed else ""


def _explain_not_started(run: Run, pod: Obj) -> str:
    if (
        dig(pod, "status", "phase") != "Pending"
        or is_terminating(pod)
        or run.site.agent.is_run_elsewhere(pod)
    ):
        return ""
    if ("", node_of(pod)) in run.site.mirror.objects(NODES):
        return f"the node agent did not start pod {name_of(pod)}{_agent_hint(run, pod)}"
    if run.record.binds(pod):
        return ""  # The component chose a node that does not exist.
    return f"pod {name_of(pod)} can't start, because its node {node_of(pod)} does not exist; create the node"


def _explain_not_gone(run: Run, kind: str, obj: Obj) -> str:
    what = f"the {kind} {name_of(obj)}"
    if not is_terminating(obj):
        owners = {owner["uid"] for owner in obj["metadata"].get("ownerReferences") or ()}
        departed = {uid_of(one) for objects in run.record.departed.values() for one in objects.values()}
        is_garbage = kind != "Pod" and bool(owners) and owners <= departed
        return _unnamed(run, "garbagecollector", f"removes {what}, whose owner is gone") if is_garbage else ""
    if finalizers := obj["metadata"].get("finalizers"):
        if not all(name in _FINALIZERS for name in finalizers):
            return ""
        reasons = (_unnamed(run, _FINALIZERS[name], f"takes {name} off {what}") for name in finalizers)
        return next(filter(None, reasons), "")
    if kind == "Namespace":
        return _unnamed(run, "namespace", f"removes {what}")
    if kind == "Pod" and not run.site.agent.is_run_elsewhere(obj):
        return f"the node agent did not remove pod {name_of(obj)}{_agent_hint(run, obj)}"
    return ""


def _agent_hint(run: Run, pod: Obj) -> str:
    node = run.site.mirror.objects(NODES).get(("", node_of(pod)))
    if is_off(pod) or (node and is_off(node)):
        return f"; the annotation {SWITCH} turns it off"
    return "; see the cluster's admission rules"


def _explain_status(run: Run, condition: Condition, kind: str, obj: Obj) -> str:
    """Only a controller writes the status of such an object, and only the binder binds a claim."""
    if kind not in _STATUS_WRITERS or condition.is_ or not isinstance(condition.match, dict):
        return ""
    rest = {key: value for key, value in condition.match.items() if key != "status"}
    if kind == CLAIMS.kind and isinstance(rest.get("spec"), dict):
        rest["spec"] = {key: value for key, value in rest["spec"].items() if key != "volumeName"}
    if mismatch(rest, obj):
        return ""
    what, has_helper = f"the {kind} {name_of(obj)}", may_do_more_than_schedule(run)
    is_storage = kind in (CLAIMS.kind, VOLUMES.kind)
    # The API server lowers a budget that a step has filled in, and a helper may provision volumes.
    has_other_writer = bool(dig(obj, "status", "observedGeneration") or (is_storage and has_helper))
    if not has_other_writer and (reason := _unnamed(run, _STATUS_WRITERS[kind], f"acts on {what}")):
        return reason
    # Where a pod is bound has a bearing on its volumes, but not on the status of a workload or a budget.
    writes = [call for call in run.history.calls if call.is_write and not call.is_event_or_lease]
    has_acted = any(is_storage or not (call.is_bind or call.refusal) for call in writes)
    nodes = run.site.mirror.objects(NODES)
    is_awaited = any(run.is_ours(pod) and ("", node_of(pod)) not in nodes for pod in run.pods.values())
    if has_acted or is_awaited or has_helper or not run.target.components:
        return ""
    return f"only the cluster acts on {what}, and nothing that a component does stands in its way"


async def _explain_unbound_claim(run: Run, condition: Condition, pod: Obj) -> str:
    """No scheduler may bind a pod before its claims are bound, and no scheduler binds a claim by itself."""
    names = [dig(volume, "persistentVolumeClaim", "claimName") for volume in pod["spec"].get("volumes") or ()]
    if not any(names) or may_do_more_than_schedule(run) or (run.target.permit and run.driver.is_held(pod)):
        return ""
    claims, _ = await run.site.client.read_all(CLAIMS, key_of(pod)[0])
    classes, _ = await run.site.client.read_all(STORAGE_CLASSES)
    late = {name_of(one) for one in classes if one.get("volumeBindingMode") == "WaitForFirstConsumer"}
    for claim in claims:
        if name_of(claim) not in names or claim["spec"].get("volumeName"):
            continue
        what = f"the claim {name_of(claim)} of pod {name_of(pod)}"
        if claim["spec"].get("storageClassName") not in late:
            return _unnamed(run, _BINDER, f"binds {what}") or f"the cluster has found no volume for {what}"
        node = annotations_of(claim).get(_SELECTED_NODE)
        if node and (not condition.bound_to or node in condition.bound_to):
            return f"the scheduler chose {node} for {what}, but nothing provisions a volume there"
        if not node and await _has_chosen_volume(run, claim) and CLAIMS.id not in run.writer.altered:
            return _unnamed(run, _BINDER, f"binds {what}")
    return ""


async def _has_chosen_volume(run: Run, claim: Obj) -> bool:
    volumes, _ = await run.site.client.read_all(VOLUMES)
    return any(dig(volume, "spec", "claimRef", "uid") == uid_of(claim) for volume in volumes)


def _unnamed(run: Run, controller: str, duty: str) -> str:
    """Empty if the scenario names the controller."""
    if loop_name(controller) in map(loop_name, run.spec.controllers):
        return ""
    return f"only the controller {controller} {duty}; add it to the scenario's 'controllers'"
