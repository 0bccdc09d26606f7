"""Which pods to preempt on one node, and which node is cheapest. Pure decisions."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Refusal
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, dig, key_of
from pytest_schedtest.kube.selectors import selects

_NOT_STARTED = "~"  # Sorts after any timestamp.


class Candidate(NamedTuple):
    """A node where the pod would fit without the victims. Pods that are leaving anyway are not among them."""

    node: str
    victims: list[Pod]
    breaches: int
    """How many of the victims a disruption budget would have kept."""

    def cost(self) -> tuple[float, ...]:
        priorities = [victim.priority for victim in self.victims]
        # Counted from the lowest possible priority, so that every victim adds to the sum.
        return self.breaches, max(priorities, default=float("-inf")), sum(p + 2**31 for p in priorities)


def importance(pod: Pod) -> tuple[int, str]:
    """Sorts first the pod that is most worth keeping: high priority, then long running."""
    return -pod.priority, dig(pod.obj, "status", "startTime") or _NOT_STARTED


def covers(budget: Obj, pod: Pod) -> bool:
    """An empty selector covers the whole namespace. A pod already counted as disrupted is free."""
    return (
        key_of(budget)[0] == pod.namespace
        and selects(budget["spec"].get("selector"), pod.labels)
        and pod.name not in (dig(budget, "status", "disruptedPods") or ())
    )


def guarded(pods: Iterable[Pod], budgets: list[Obj]) -> set[str]:
    """The UIDs of the pods that would break a budget, if all went in this order."""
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
    ask: Callable[[Node], Refusal | None],
) -> Candidate | Refusal:
    """Take away all pods of lower priority, then put back as many as can stay, the most worthy first."""
    staying = sorted((pod for pod in lower if not leaving(pod)), key=importance)
    trial = node.supposing(removed=lower)
    if refusal := ask(trial):
        return refusal
    protected = guarded(reversed(staying), budgets)
    victims = []
    for pod in sorted(staying, key=lambda pod: pod.uid not in protected):
        spared = trial.supposing(added=[pod])
        if ask(spared):
            victims.append(pod)
        else:
            trial = spared
    return Candidate(node.name, victims, len(guarded(victims, budgets)))
