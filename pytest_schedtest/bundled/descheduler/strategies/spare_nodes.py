"""The strategy `spare-nodes`, or HighNodeUtilization, which empties nodes for an autoscaler to remove."""

from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.config.args import HighUtilizationArgs
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.fit.node_sets import union
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod
from pytest_schedtest.bundled.descheduler.strategies.busy_nodes import excesses
from pytest_schedtest.bundled.descheduler.strategies.ranking import ranked


def empty_spare_nodes(plan: EvictionPlan, strategy: Strategy[HighUtilizationArgs]) -> Iterator[Move]:
    """Yields moves from spare (underused) nodes, the emptiest first, to nodes that are not spare."""
    args = strategy.args
    spare = [node for node in plan.sources if not excesses(node, args.thresholds)]
    if len(spare) <= args.number_of_nodes:
        return
    others = ~union(node.bit for node in spare)
    for node in sorted(spare, key=lambda node: sorted(map(node.share, args.thresholds), reverse=True)):
        shares = ", ".join(f"{resource} {node.share(resource):.0%}" for resource in args.thresholds)
        pods = [pod for pod in node.pods if _mode_allows(pod, args) and plan.may_evict(pod, strategy)]
        for pod in ranked(pods, plan):
            yield from plan.propose(
                pod, others & ~plan.would_be_undone_on(pod), f"the node is spare ({shares})"
            )


def _mode_allows(pod: PlacedPod, args: HighUtilizationArgs) -> bool:
    """Applies `evictionModes`: with OnlyThresholdingResources, a pod must request a listed resource."""
    return not args.eviction_modes or any(name in pod.requests for name in args.thresholds if name != "pods")
