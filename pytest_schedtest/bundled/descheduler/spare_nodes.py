"""Emptying spare nodes, so that an autoscaler can remove them."""

from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.busy_nodes import excesses
from pytest_schedtest.bundled.descheduler.node_sets import union
from pytest_schedtest.bundled.descheduler.plan import Move, Plan
from pytest_schedtest.bundled.descheduler.ranking import ranked
from pytest_schedtest.bundled.descheduler.settings import SpareNodes
from pytest_schedtest.bundled.descheduler.snapshot import Resident


def empty_spare_nodes(plan: Plan, strategy: SpareNodes) -> Iterator[Move]:
    """Takes the emptiest node first. A pod goes only if it fits on a node that is not spare."""
    spare = [node for node in plan.sources if not excesses(node, strategy.spare)]
    if len(spare) < strategy.min_spare_nodes:
        return
    others = ~union(node.bit for node in spare)
    for node in sorted(spare, key=lambda node: sorted(map(node.share, strategy.spare), reverse=True)):
        shares = ", ".join(f"{resource} {node.share(resource):.0%}" for resource in strategy.spare)
        pods = [pod for pod in node.pods if _is_wanted(pod, strategy) and plan.may_evict(pod, strategy)]
        for pod in ranked(pods, ["low-priority"], plan):
            yield from plan.propose(pod, others & ~plan.sent_back_from(pod), f"the node is spare ({shares})")


def _is_wanted(pod: Resident, strategy: SpareNodes) -> bool:
    # Every pod takes a pod slot, but none has a request for it.
    requested = pod.requests.keys() - {"pods"}
    return not strategy.only_requesting or not requested.isdisjoint(strategy.spare)
