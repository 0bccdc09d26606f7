"""Chooses a preemption's victims on one node, and compares nodes by their victims. It makes no requests."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.sdk import Node, Pod, Refusal
from pytest_schedtest.kube.objects import Obj, dig, key_of
from pytest_schedtest.kube.selectors import selects

_NOT_STARTED = "~"  # This sorts after any timestamp.


class Candidate(NamedTuple):
    """A node where the pod would fit without the victims. Pods that are already leaving are not victims."""

    node: str
    victims: list[Pod]
    pdb_violations: int
    """The number of victims whose deletion would violate a PodDisruptionBudget."""

    def cost(self) -> tuple[float, ...]:
        priorities = [victim.priority for victim in self.victims]
        # Each priority is counted from the lowest possible one, so that every victim adds to the sum.
        total = sum(priority + 2**31 for priority in priorities)
        return self.pdb_violations, max(priorities, default=float("-inf")), total


def importance(pod: Pod) -> tuple[int, str]:
    """Returns a sort key that puts high priority first, and then the pod that has run longest."""
    return -pod.priority, dig(pod.obj, "status", "startTime") or _NOT_STARTED


def covers(budget: Obj, pod: Pod) -> bool:
    """Returns whether a PodDisruptionBudget selects the pod, and does not list it in `disruptedPods`."""
    return (
        key_of(budget)[0] == pod.namespace
        and selects(budget["spec"].get("selector"), pod.labels)
        and pod.name not in (dig(budget, "status", "disruptedPods") or ())
    )


def violating_budgets(pods: Iterable[Pod], budgets: list[Obj]) -> set[str]:
    """Returns the UIDs of the pods that would violate a budget, if all were deleted in this order."""
    allowed = [dig(budget, "status", "disruptionsAllowed") or 0 for budget in budgets]
    found = set()
    for pod in pods:
        for index in (index for index, budget in enumerate(budgets) if covers(budget, pod)):
            allowed[index] -= 1
            if allowed[index] < 0:
                found.add(pod.uid)
    return found


def find_victims(
    node: Node,
    lower: list[Pod],
    budgets: list[Obj],
    leaving: Callable[[Pod], bool],
    run_filters: Callable[[Node], Refusal | None],
) -> Candidate | Refusal:
    """Chooses victims: removes all the `lower` pods, then puts back those that fit, most important first."""
    staying = sorted((pod for pod in lower if not leaving(pod)), key=importance)
    trial = node.supposing(removed=lower)
    if refusal := run_filters(trial):
        return refusal
    protected = violating_budgets(reversed(staying), budgets)
    victims = []
    for pod in sorted(staying, key=lambda pod: pod.uid not in protected):
        spared = trial.supposing(added=[pod])
        if run_filters(spared):
            victims.append(pod)
        else:
            trial = spared
    return Candidate(node.name, victims, len(violating_budgets(victims, budgets)))
