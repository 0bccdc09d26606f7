"""Turns a generated case into the steps of a scenario."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.cluster_model import PENDING, THROTTLES, ClusterModel, Step, reference
from pytest_schedtest.explore.fit import throttled_pods
from pytest_schedtest.explore.fit_storage import unbound_claims
from pytest_schedtest.kube.devices import claim_names
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import gates_of

SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Script(NamedTuple):
    """Holds a scenario's steps in five phases, so that a fault can be added to any of them."""

    build: list[Step]
    arrive: list[Step]
    """The steps that create the pending pods."""
    wait: list[Step]
    """The steps that check that the pods stay pending, before and after the case's earlier changes."""
    change: list[Step]
    goal: Step

    def steps(self) -> list[Step]:
        return [*self.build, *self.arrive, *self.wait, *self.change, self.goal]

    def around_change(self, before: Sequence[Step], after: Sequence[Step] = ()) -> "Script":
        return self._replace(change=[*before, *self.change, *after])


def script_without_fault(case: GeneratedCase) -> Script:
    start = case.start
    build = [{"create": body} for body in case.objects if body.get("pod") not in PENDING]
    arrive = [{"create": body} for body in case.objects if body.get("pod") in PENDING]
    wait = [_refused(start, first=True)]
    for change in case.earlier_changes:
        wait += [*change.steps, _refused(start, first=False)]
    return Script([*build, *_await_statuses(start)], arrive, wait, case.change.steps, _goal(case.end))


def expect_match(obj: Obj, **fields: Obj) -> Step:
    return {"expect": {**reference(obj), "match": fields}}


def _one_or_all(conditions: list[Obj]) -> Obj | list[Obj]:
    return conditions[0] if len(conditions) == 1 else conditions


def _await_statuses(cluster: ClusterModel) -> Iterator[Step]:
    """Yields `expect` steps for the throttle and nomination statuses that precede the pending pod."""
    for throttle in cluster.all(*THROTTLES):
        used = len(throttled_pods(cluster, throttle, lenient=True))
        status = {"used": {"resourceCounts": {"pod": used}}} if used else {"throttled": {}}
        yield expect_match(throttle, status=status)
    if cluster.nominee:
        yield expect_match(cluster.nominee, status={"nominatedNodeName": {"$regex": ".+"}})


def _refused(cluster: ClusterModel, *, first: bool) -> Step:
    pods = cluster.pending_pods
    # A scheduler need not say anything about a pod that is gated, or whose ResourceClaim is missing.
    is_tried = not gates_of(pods[0]) and all(
        cluster.get("ResourceClaim", one) for one in claim_names(pods[0])
    )
    verb, state = ("expect", "unschedulable") if first and is_tried else ("stays", "unbound")
    return {verb: _one_or_all([{**reference(pod), "is": state} for pod in pods])}


def _goal(cluster: ClusterModel) -> Step:
    """Returns the last `expect`: the pending pods are bound, or an unbound claim has a selected node."""
    pods = cluster.pending_pods
    for claim in unbound_claims(cluster, pods[0]):  # Nothing provisions volumes, so the pod can't be bound.
        return expect_match(claim, metadata={"annotations": {SELECTED_NODE: {"$regex": ".+"}}})
    return {"expect": _one_or_all([{**reference(pod), "is": "bound"} for pod in pods])}
