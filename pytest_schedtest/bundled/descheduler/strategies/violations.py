"""The strategies that evict pods which violate their node affinity, a taint or their pod anti-affinity."""

from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.config.args import (
    AntiAffinityArgs,
    NodeAffinityArgs,
    NodeTaintsArgs,
)
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.fit.node_sets import union
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.strategies.ranking import ranked
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.taints import untolerated


def enforce_node_affinity(plan: EvictionPlan, strategy: Strategy[NodeAffinityArgs]) -> Iterator[Move]:
    for node in plan.sources:
        violating = [
            pod
            for pod in node.pods
            if (plan.settings.checks_node_selector or pod.required("nodeAffinity"))
            and not node.bit & plan.index.matching_affinity_of(pod)
            and plan.may_evict(pod, strategy)
        ]
        for pod in ranked(violating, plan):
            yield from plan.propose(pod, plan.destinations, "the node no longer has the labels that it needs")


def enforce_node_taints(plan: EvictionPlan, strategy: Strategy[NodeTaintsArgs]) -> Iterator[Move]:
    args = strategy.args
    soft = ("PreferNoSchedule",) if args.include_prefer_no_schedule else ()
    tainted = [node for node in plan.sources if node.obj["spec"].get("taints")]
    # A PreferNoSchedule taint blocks no pod, but a pod that landed on such a node would be evicted again.
    avoided = union(node.bit for node in tainted if _first_enforced(untolerated(node.obj, (), soft), args))
    for node in tainted:
        found = {
            pod: _first_enforced(untolerated(node.obj, pod.tolerations, ("NoSchedule", *soft)), args)
            for pod in node.pods
        }
        violating = [pod for pod, taint in found.items() if taint and plan.may_evict(pod, strategy)]
        for pod in ranked(violating, plan):
            reason = f"it does not tolerate the taint {found[pod]}"
            yield from plan.propose_removal(pod, reason, strategy, ~avoided)


def enforce_pod_anti_affinity(plan: EvictionPlan, strategy: Strategy[AntiAffinityArgs]) -> Iterator[Move]:
    """Yields evictions of pods that violate their anti-affinity. Of two conflicting pods, only one goes."""
    pods = [pod for node in plan.sources for pod in node.pods if pod.required("podAntiAffinity")]
    for pod in ranked(pods, plan):
        home = plan.snapshot.by_name[pod.node]
        if plan.may_evict(pod, strategy) and home.bit & plan.fit.topology.own_conflicts(pod):
            yield from plan.propose_removal(pod, "it breaks its required pod anti-affinity", strategy)


def _first_enforced(taints: list[Obj], args: NodeTaintsArgs) -> str:
    """Returns the first taint that the args include, as `key=value:effect`, or an empty string."""
    for taint in taints:
        name = f"{taint['key']}={taint['value']}" if taint.get("value") else taint["key"]
        names = {name, taint["key"]}
        is_included = args.included_taints is None or not names.isdisjoint(args.included_taints)
        if is_included and names.isdisjoint(args.excluded_taints):
            return f"{name}:{taint['effect']}"
    return ""
