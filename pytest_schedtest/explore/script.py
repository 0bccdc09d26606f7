"""A case as the steps of a scenario."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_schedtest.explore.case import Case, waiting_pods
from pytest_schedtest.explore.draft import WAITING
from pytest_schedtest.explore.fit import NOMINEE, THROTTLES, throttled_pods
from pytest_schedtest.explore.fit_storage import unbound_claims
from pytest_schedtest.explore.world import Step, World, reference
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import gates_of

SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Script(NamedTuple):
    """Its parts, in order."""

    build: list[Step]
    arrive: list[Step]
    """The waiting pods are created."""
    wait: list[Step]
    """They are refused, and the prelude does not help."""
    change: list[Step]
    goal: Step

    def steps(self) -> list[Step]:
        return [*self.build, *self.arrive, *self.wait, *self.change, self.goal]


def plain_script(case: Case) -> Script:
    """Without its twist."""
    start = case.start
    wait = [_refused(start, first=True)]
    for change in case.prelude:
        wait += [*change.steps, _refused(start, first=False)]
    return Script(
        build=[
            *({"create": thing} for thing in case.things if thing.get("pod") not in WAITING),
            *_settled(start),
        ],
        arrive=[{"create": thing} for thing in case.things if thing.get("pod") in WAITING],
        wait=wait,
        change=case.change.steps,
        goal=_goal(case.end),
    )


def _one_or_all(conditions: list[Obj]) -> Obj | list[Obj]:
    return conditions[0] if len(conditions) == 1 else conditions


def _settled(world: World) -> Iterator[Step]:
    """What a component must have worked out before the pod comes."""
    for throttle in world.all(*THROTTLES):
        used = len(throttled_pods(world, throttle, lenient=True))
        status = {"used": {"resourceCounts": {"pod": used}}} if used else {"throttled": {}}
        yield {"expect": {**reference(throttle), "match": {"status": status}}}
    if world.get("Pod", NOMINEE):
        yield {"expect": {"pod": NOMINEE, "match": {"status": {"nominatedNodeName": {"$regex": ".+"}}}}}


def _refused(world: World, *, first: bool) -> Step:
    pods = waiting_pods(world)
    verb, state = ("expect", "unschedulable") if first and not gates_of(pods[0]) else ("stays", "unbound")
    return {verb: _one_or_all([{**reference(pod), "is": state} for pod in pods])}


def _goal(world: World) -> Step:
    """Nothing provisions a volume, so a pod that needs one gets only as far as choosing its node."""
    pods = waiting_pods(world)
    for claim in unbound_claims(world, pods[0]):
        return {
            "expect": {
                **reference(claim),
                "match": {"metadata": {"annotations": {SELECTED_NODE: {"$regex": ".+"}}}},
            }
        }
    return {"expect": _one_or_all([{**reference(pod), "is": "bound"} for pod in pods])}
