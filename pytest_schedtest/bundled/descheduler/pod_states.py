"""Evicting pods for their own state: their restarts, their age or their failure."""

from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.plan import Move, Plan
from pytest_schedtest.bundled.descheduler.settings import Condition, FailedPods, Lifetime, Restarts
from pytest_schedtest.bundled.descheduler.snapshot import Resident, owner_kinds_of, seconds_since
from pytest_schedtest.kube.objects import Obj, dig


def remove_restarting_pods(plan: Plan, strategy: Restarts) -> Iterator[Move]:
    """On each node, the pod with the most restarts goes first."""
    for node in plan.sources:
        restarts = {}
        for pod in (*node.pods, *node.finished):
            statuses = _statuses(pod, strategy.status_lists)
            count = sum(status.get("restartCount", 0) for status in statuses)
            states = {dig(pod.obj, "status", "phase"), *_details(statuses, "waiting", "reason")}
            if count >= strategy.threshold and _allows(strategy.states, states):
                restarts[pod] = count
        for pod in sorted(restarts, key=restarts.__getitem__, reverse=True):
            if plan.may_evict(pod, strategy):
                yield from plan.propose_removal(pod, ~0, f"it has restarted {restarts[pod]} times", strategy)


def remove_old_pods(plan: Plan, strategy: Lifetime) -> Iterator[Move]:
    """The oldest pod of the cluster goes first."""
    now = plan.snapshot.now
    pods = [pod for node in plan.sources for pod in (*node.pods, *node.finished)]
    ages = {pod: _age(pod, now) for pod in pods if _has_expired(pod, strategy, now)}
    for pod in sorted(ages, key=ages.__getitem__, reverse=True):
        if plan.may_evict(pod, strategy):
            reason = f"it is {ages[pod]}s old and matches the PodLifeTime filters"
            yield from plan.propose_removal(pod, ~0, reason, strategy)


def remove_failed_pods(plan: Plan, strategy: FailedPods) -> Iterator[Move]:
    for node in plan.sources:
        for pod in node.finished:
            statuses = _statuses(pod, strategy.status_lists)
            if (
                dig(pod.obj, "status", "phase") == "Failed"
                and _age(pod, plan.snapshot.now) >= strategy.min_age
                and strategy.spared_kinds.isdisjoint(owner_kinds_of(pod.obj))
                and _allows(strategy.reasons, _reasons(pod, statuses))
                and _allows(strategy.exit_codes, _details(statuses, "terminated", "exitCode"))
                and plan.may_evict(pod, strategy)
            ):
                yield from plan.propose_removal(pod, ~0, "it has failed", strategy)


def _has_expired(pod: Resident, strategy: Lifetime, now: float) -> bool:
    statuses, kinds = _statuses(pod, strategy.status_lists), owner_kinds_of(pod.obj)
    # The exit codes of ephemeral containers never count.
    lasting = _statuses(pod, strategy.status_lists - {"ephemeralContainerStatuses"})
    return (
        (strategy.max_age is None or _age(pod, now) > strategy.max_age)
        and _allows(strategy.states, {dig(pod.obj, "status", "phase"), *_reasons(pod, statuses)})
        and _allows(strategy.exit_codes, _details(lasting, "terminated", "exitCode"))
        and _allows(strategy.kinds, kinds)
        and strategy.spared_kinds.isdisjoint(kinds)
        and (not strategy.conditions or any(_has_condition(pod, each, now) for each in strategy.conditions))
    )


def _has_condition(pod: Resident, wanted: Condition, now: float) -> bool:
    for condition in dig(pod.obj, "status", "conditions") or ():
        changed = condition.get("lastTransitionTime")
        has_lasted = wanted.min_age is None or (changed and seconds_since(changed, now) >= wanted.min_age)
        if has_lasted and wanted.fields.items() <= condition.items():
            return True
    return False


def _allows(wanted: frozenset[object], found: set[object] | set[str]) -> bool:
    """An empty filter allows every pod."""
    return not wanted or not wanted.isdisjoint(found)


def _age(pod: Resident, now: float) -> int:
    return int(seconds_since(pod.obj["metadata"]["creationTimestamp"], now))


def _statuses(pod: Resident, lists: frozenset[str]) -> list[Obj]:
    return [status for name in lists for status in dig(pod.obj, "status", name) or ()]


def _details(statuses: list[Obj], state: str, field: str) -> set[object]:
    return {dig(status, "state", state, field) for status in statuses}


def _reasons(pod: Resident, statuses: list[Obj]) -> set[object]:
    waiting, terminated = _details(statuses, "waiting", "reason"), _details(statuses, "terminated", "reason")
    return {dig(pod.obj, "status", "reason"), *waiting, *terminated}
