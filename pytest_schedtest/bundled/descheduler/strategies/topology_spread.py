"""The strategy `topology-spread`, which brings topology spread constraints back within their maxSkew."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.config.args import SpreadArgs
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.fit.topology import SpreadRule
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod
from pytest_schedtest.bundled.descheduler.strategies.ranking import ranked

TopologySpread = Strategy[SpreadArgs]


def enforce_topology_spread(plan: EvictionPlan, strategy: TopologySpread) -> Iterator[Move]:
    """Yields moves that restore maxSkew. Only pods with the constraint move, as no others are spread."""
    groups: dict[SpreadRule, list[PlacedPod]] = defaultdict(list)
    for node in plan.sources:
        for pod in node.pods:
            for constraint in pod.spec.get("topologySpreadConstraints") or ():
                if constraint["whenUnsatisfiable"] in (strategy.args.constraints or ["DoNotSchedule"]):
                    spread = plan.fit.topology.spread(pod, constraint)
                    if spread.includes(pod, node):
                        groups[spread].append(pod)
    for spread, pods in groups.items():
        yield from _rebalance(spread, pods, plan, strategy)


def is_skewed(count: int, least: int, spread: SpreadRule) -> bool:
    return count - least > spread.max_skew


def _rebalance(
    spread: SpreadRule, pods: list[PlacedPod], plan: EvictionPlan, strategy: TopologySpread
) -> Iterator[Move]:
    """Moves one pod at a time from the fullest domain to the emptiest one in which it fits."""
    counts = spread.counts()
    nodes_by_count = spread.nodes_by_count(counts)
    if not is_skewed(max(counts.values(), default=0), min(nodes_by_count), spread):
        return
    queues: dict[str, list[PlacedPod]] = defaultdict(list)
    for pod in reversed(ranked(pods, plan)):
        queues[plan.snapshot.by_name[pod.node].labels[spread.key]].append(pod)
    while queues:
        domain = max(queues, key=counts.__getitem__)
        count, least = counts[domain], min(nodes_by_count)
        if not is_skewed(count, least, spread):
            return
        pod = queues[domain].pop()
        if not queues[domain]:
            del queues[domain]
        reason = (
            f"{spread.key}={domain} has {count} matching pods, another domain has {least}, "
            f"and maxSkew is {spread.max_skew}"
        )
        # A hard constraint keeps other strategies from undoing the move, but a soft one does not.
        excluded = 0 if spread.is_hard else plan.would_be_undone_on(pod)
        # A move to a domain that has only one pod less would just swap the two counts.
        for lower in sorted(other for other in nodes_by_count if other < count - 1):
            if plan.may_evict(pod, strategy):
                yield from plan.propose(pod, nodes_by_count[lower] & ~excluded, reason)
        if plan.is_last(pod):
            counts = spread.counts()
            nodes_by_count = spread.nodes_by_count(counts)
