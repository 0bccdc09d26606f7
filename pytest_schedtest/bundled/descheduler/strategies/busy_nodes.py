"""The strategy `busy-nodes`, or LowNodeUtilization, which moves pods from busy nodes to spare ones."""

from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.config.args import LowUtilizationArgs
from pytest_schedtest.bundled.descheduler.config.fields import Percentages
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeSet, union
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move, ceiling
from pytest_schedtest.bundled.descheduler.snapshot import NodeInfo
from pytest_schedtest.bundled.descheduler.strategies.ranking import ranked, ranking_reason

BusyNodes = Strategy[LowUtilizationArgs]


def relieve_busy_nodes(plan: EvictionPlan, strategy: BusyNodes) -> Iterator[Move]:
    """Yields moves off each busy node, fullest first, until it is not busy. No node is made busy."""
    spare = spare_nodes(plan, strategy.args.thresholds)
    if spare.bit_count() > strategy.args.number_of_nodes:
        for node in busy_nodes(plan, strategy.args.target_thresholds):
            yield from _relieve(node, spare, plan, strategy)


def excesses(node: NodeInfo, thresholds: Percentages) -> list[str]:
    """Returns the resources whose load is above the threshold. It ignores those that the node lacks."""
    offered = filter(node.allocatable.get, thresholds)
    return [name for name in offered if node.load.get(name, 0) > ceiling(node, name, thresholds)]


def spare_nodes(plan: EvictionPlan, thresholds: Percentages) -> NodeSet:
    return plan.destinations & union(node.bit for node in plan.sources if not excesses(node, thresholds))


def busy_nodes(plan: EvictionPlan, thresholds: Percentages) -> list[NodeInfo]:
    busy = [node for node in plan.sources if excesses(node, thresholds)]
    return sorted(busy, key=lambda node: sorted(map(node.share, thresholds), reverse=True), reverse=True)


def _relieve(node: NodeInfo, spare: NodeSet, plan: EvictionPlan, strategy: BusyNodes) -> Iterator[Move]:
    busy, limit = strategy.args.target_thresholds, strategy.args.eviction_limits.node
    pods, before = [pod for pod in node.pods if plan.may_evict(pod, strategy)], len(plan.moves)
    while pods and (over := excesses(node, busy)) and len(plan.moves) - before != limit:
        # Each eviction changes which pods are duplicates and which have ready replicas.
        queue = iter(ranked(pods, plan, plan.settings.ranking))
        for pod in queue:
            freed = [resource for resource in over if resource in pod.requests]
            if freed and (among := spare & ~plan.made_busy_by(pod, strategy.args)):
                shares = ", ".join(f"{resource} {node.share(resource):.0%}" for resource in freed)
                reason = f"the node is busy ({shares}) and {ranking_reason(pod, plan)}"
                yield from plan.propose(pod, among, reason)
                if plan.is_last(pod):
                    break
        pods = list(queue)
