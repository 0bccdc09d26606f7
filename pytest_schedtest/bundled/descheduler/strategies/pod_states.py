"""The strategies that evict a pod because of its own state: its restarts, its age or its failure."""

from collections.abc import Collection, Iterator

from pytest_schedtest.bundled.descheduler.config.args import (
    ConditionFilter,
    FailedArgs,
    LifetimeArgs,
    RestartsArgs,
)
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod, seconds_since
from pytest_schedtest.kube.objects import Obj, dig


def remove_restarting_pods(plan: EvictionPlan, strategy: Strategy[RestartsArgs]) -> Iterator[Move]:
    """Yields evictions of pods that have restarted too often, the most restarts first on each node."""
    args = strategy.args
    for node in plan.sources:
        restarts = {}
        for pod in (*node.pods, *node.finished):
            statuses = _statuses(pod, init=args.including_init_containers)
            count = sum(status.get("restartCount", 0) for status in statuses)
            states = {pod.phase, *_details(statuses, "waiting", "reason")}
            if count >= args.pod_restart_threshold and _allows(args.states, states):
                restarts[pod] = count
        for pod in sorted(restarts, key=restarts.__getitem__, reverse=True):
            if plan.may_evict(pod, strategy):
                yield from plan.propose_removal(pod, f"it has restarted {restarts[pod]} times", strategy)


def remove_old_pods(plan: EvictionPlan, strategy: Strategy[LifetimeArgs]) -> Iterator[Move]:
    """Yields evictions of the pods that match PodLifeTime's filters, the oldest in the cluster first."""
    now = plan.snapshot.now
    pods = [pod for node in plan.sources for pod in (*node.pods, *node.finished)]
    ages = {pod: _age(pod, now) for pod in pods if _has_expired(pod, strategy.args, now)}
    for pod in sorted(ages, key=ages.__getitem__, reverse=True):
        if plan.may_evict(pod, strategy):
            reason = f"it is {ages[pod]}s old and matches the PodLifeTime filters"
            yield from plan.propose_removal(pod, reason, strategy)


def remove_failed_pods(plan: EvictionPlan, strategy: Strategy[FailedArgs]) -> Iterator[Move]:
    args = strategy.args
    for node in plan.sources:
        for pod in node.finished:
            statuses = _statuses(pod, init=args.including_init_containers)
            if (
                pod.phase == "Failed"
                and _age(pod, plan.snapshot.now) >= args.min_pod_lifetime_seconds
                and pod.owner_kinds.isdisjoint(args.exclude_owner_kinds)
                and _allows(args.reasons, _reasons(pod, statuses))
                and _allows(args.exit_codes, _details(statuses, "terminated", "exitCode"))
                and plan.may_evict(pod, strategy)
            ):
                yield from plan.propose_removal(pod, "it has failed", strategy)


def _has_expired(pod: PlacedPod, args: LifetimeArgs, now: float) -> bool:
    init, max_age = args.including_init_containers, args.max_pod_life_time_seconds
    statuses = _statuses(pod, init=init, ephemeral=args.including_ephemeral_containers)
    return (
        (max_age is None or _age(pod, now) > max_age)
        and _allows(args.states, {pod.phase, *_reasons(pod, statuses)})
        # The exit codes of ephemeral containers never count.
        and _allows(args.exit_codes, _details(_statuses(pod, init=init), "terminated", "exitCode"))
        and args.owner_kinds.selects(pod.owner_kinds)
        and (not args.conditions or any(_has_condition(pod, each, now) for each in args.conditions))
    )


def _has_condition(pod: PlacedPod, wanted: ConditionFilter, now: float) -> bool:
    min_age = wanted.min_time_since_last_transition_seconds
    for condition in dig(pod.obj, "status", "conditions") or ():
        changed = condition.get("lastTransitionTime")
        has_lasted = min_age is None or (changed and seconds_since(changed, now) >= min_age)
        if has_lasted and wanted.required_fields().items() <= condition.items():
            return True
    return False


def _allows(wanted: Collection[object], found: set[object]) -> bool:
    """Returns whether any wanted value was found. An empty `wanted` allows every pod."""
    return not wanted or not found.isdisjoint(wanted)


def _age(pod: PlacedPod, now: float) -> int:
    return int(seconds_since(pod.obj["metadata"]["creationTimestamp"], now))


def _statuses(pod: PlacedPod, *, init: bool, ephemeral: bool = False) -> list[Obj]:
    lists = {
        "containerStatuses": True,
        "initContainerStatuses": init,
        "ephemeralContainerStatuses": ephemeral,
    }
    return [status for name in lists if lists[name] for status in dig(pod.obj, "status", name) or ()]


def _details(statuses: list[Obj], state: str, field: str) -> set[object]:
    return {dig(status, "state", state, field) for status in statuses}


def _reasons(pod: PlacedPod, statuses: list[Obj]) -> set[object]:
    waiting, terminated = _details(statuses, "waiting", "reason"), _details(statuses, "terminated", "reason")
    return {dig(pod.obj, "status", "reason"), *waiting, *terminated}
