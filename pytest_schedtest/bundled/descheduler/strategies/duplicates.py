"""The strategy `duplicates`, or RemoveDuplicates, which spreads a workload's pods over the nodes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from math import ceil

from pytest_schedtest.bundled.descheduler.config.args import DuplicatesArgs
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeSet, union
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod, owner_of
from pytest_schedtest.bundled.descheduler.strategies.ranking import ranked

Duplicates = Strategy[DuplicatesArgs]


def remove_duplicates(plan: EvictionPlan, strategy: Duplicates) -> Iterator[Move]:
    """Yields moves from nodes with more than their share of a workload's pods to nodes with less."""
    groups: dict[Hashable, list[PlacedPod]] = defaultdict(list)
    moved = {move.pod.uid: move.destination.name for move in plan.moves if move.destination}
    removed = {move.pod.uid for move in plan.moves if not move.destination}
    for node in plan.sources:
        for pod in node.pods:
            is_leaving = pod.terminating or pod.uid in removed
            if not is_leaving and owner_of(pod.obj).get("kind") not in strategy.args.exclude_owner_kinds:
                images = sorted(container.get("image", "") for container in pod.spec["containers"])
                groups[pod.workload, *images].append(pod)
    for pods in groups.values():
        counts = Counter(moved.get(pod.uid, pod.node) for pod in pods)
        if len(counts) < len(pods):
            yield from _spread(pods, counts, plan, strategy)


def fair_share(pods: int, nodes: NodeSet) -> int:
    return ceil(pods / nodes.bit_count())


def _spread(
    pods: list[PlacedPod], counts: Counter[str], plan: EvictionPlan, strategy: Duplicates
) -> Iterator[Move]:
    nodes, index = plan.snapshot.by_name, plan.index
    feasible = plan.destinations & index.matching_affinity_of(pods[0]) & index.tolerated_by(pods[0])
    share = fair_share(len(pods), feasible | union(nodes[name].bit for name in counts))
    filled = union(nodes[name].bit for name, count in counts.items() if count >= share)
    surplus = [pod for pod in pods if counts[pod.node] > share and plan.may_evict(pod, strategy)]
    for pod in ranked(surplus, plan):
        if counts[pod.node] > share:
            excluded = filled | plan.would_be_undone_on(pod)
            reason = f"the node has {counts[pod.node]} of {len(pods)} replicas, and its share is {share}"
            yield from plan.propose(pod, ~excluded, reason)
            if plan.is_last(pod) and (destination := plan.moves[-1].destination):
                counts.update({pod.node: -1, destination.name: 1})
                filled |= destination.bit if counts[destination.name] >= share else 0
