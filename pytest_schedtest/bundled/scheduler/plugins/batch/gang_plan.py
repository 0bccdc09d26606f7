"""Decides where the waiting members of a gang go, before any of them reserves a node."""

from dataclasses import dataclass, field

from pytest_schedtest.bundled.scheduler.sdk import Diagnosis, Handle, Pod

_MOST_ORDERS = 4


@dataclass
class GangPlan:
    """The outcome of a trial. It has succeeded if `obstacle` is empty."""

    placed: list[Pod] = field(default_factory=list)
    """The members to place. The `node` of each is where it goes."""
    victims: dict[str, list[Pod]] = field(default_factory=dict)
    """By the UID of each member that must wait for other pods to go, those that must be deleted for it."""
    obstacle: str = ""
    plugins: set[str] = field(default_factory=set)
    """The plugins that refused a member."""


def plan_gang(handle: Handle, waiting: list[Pod], needed: int) -> GangPlan:
    """Returns a plan for `needed` of the waiting members, with preemption only if there is none without."""
    plan = _search(handle, waiting, needed, preempt=False)
    return _search(handle, waiting, needed, preempt=True) if plan.obstacle else plan


def _search(handle: Handle, waiting: list[Pod], needed: int, *, preempt: bool) -> GangPlan:
    """Tries the largest members first, and then again with those first that found no node."""
    order = sorted(waiting, key=lambda pod: (-pod.priority, -pod.requests.get("cpu", 0), pod.name))
    failed = GangPlan()
    for _ in range(_MOST_ORDERS):
        refused: dict[Pod, Diagnosis] = {}
        with handle.trial(order) as trial:
            for pod in order:
                if len(trial.placed) < needed and (diagnosis := trial.place(pod, preempt=preempt)):
                    refused[pod] = diagnosis
        if len(trial.placed) >= needed:
            return GangPlan(trial.placed, trial.victims)
        failed.obstacle = failed.obstacle or _explain(*next(iter(refused.items())))
        failed.plugins.update(*(diagnosis.plugins for diagnosis in refused.values()))
        tried, order = order, sorted(order, key=lambda pod: pod not in refused)
        if [pod.spec for pod in order] == [pod.spec for pod in tried]:
            break
    return failed


def _explain(pod: Pod, diagnosis: Diagnosis) -> str:
    refusals = [diagnosis.outright] if diagnosis.outright else diagnosis.nodes.values()
    reasons = ", ".join(sorted({refusal.reason for refusal in refusals})) or "the cluster has no nodes"
    return f"its member {pod.name} would find no node ({reasons})"
